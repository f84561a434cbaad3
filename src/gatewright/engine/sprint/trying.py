"""Runs a sprint's result for the person, in a checkout that is thrown away, so that nothing it writes can ship."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.app import PORT, AppSettings
from gatewright.domain.settings.policy import Policy
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.settings.section import Command
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.setup.configuration import read_settings
from gatewright.engine.sprint.branch_sync import handed_over, persons_tree
from gatewright.engine.sprint.places import Places
from gatewright.languages.projects.listing import Projects
from gatewright.languages.projects.running_app import checkout_at
from gatewright.repo import ports, process
from gatewright.workspace import services
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree

Tell = Callable[[str], None]
_OF_A_TERMINAL = ("TERM", "COLORTERM", "NO_COLOR", "COLUMNS", "LINES")


def run(places: Places, sprint: Sprint, command: Command, folder: str, tell: Tell, *, sandboxed: bool) -> int:
    """`command` runs in `folder` of the project. Without one, the application starts. Returns its exit status."""
    policy, env = read_settings(places.repo).policy, dict[str, str]()
    tree, address = _result(places, sprint, tell), ""
    if not command:
        app, port = _app_and_port(policy)
        command, folder, address = app.command(port), app.root, app.address(port) + app.pages[0]
        env = {"PORT": str(port), "BROWSER": "none"}
    with _prepared(Project(places.repo, policy, tree, tree, tell), folder) as checkout:
        # The person's browser is outside, and must reach it.
        sandbox = structs.replace(checkout.sandbox, network=True) if checkout.sandbox and sandboxed else None
        tell(f"It runs in a copy{', in the sandbox' if sandbox else ''}. Nothing that it writes there is kept.")
        if address:
            tell(f"Open {address} once it has started. Ctrl-C ends it.")
        return _attached(replace(checkout, sandbox=sandbox, env=checkout.env | env), command)


def _result(places: Places, sprint: Sprint, tell: Tell) -> Tree:
    """With the person's own edits, which would ship too."""
    repo, tree = places.repo, sprint.head.tree
    handed = handed_over(folder := places.found_worktree())
    if handed and (handed == sprint.head.commit or sprint.pending_edit()):
        tree = persons_tree(places, sprint, folder)
    if tree == sprint.start.base.tree:
        raise UsageError(f"the sprint {sprint.id} has built nothing yet.", "see `gatewright status`.")
    if not repo.resolve(tree, "tree"):
        raise UsageError(f"git no longer has the result of the sprint {sprint.id}.", "start another sprint.")
    tell(f"Trying {sprint.branch}{'' if tree == sprint.head.tree else ', with your edits'}.")
    return Tree(repo, tree)


def _app_and_port(policy: Policy) -> tuple[AppSettings, int]:
    if not (app := policy.app):
        fix = "name a command, as in `gatewright try make run`, or set `start` under [app]."
        raise UsageError(f"{SETTINGS_FILE} does not say how the application starts.", fix)
    if app.fixed_port and ports.answers(app.fixed_port):
        fix = f"stop it, or write {PORT} for the port in `start` and `url` under [app]."
        raise UsageError(f"another server has port {app.fixed_port}, and you would be looking at that.", fix)
    return app, app.fixed_port or ports.free()


@contextmanager
def _prepared(project: Project, folder: str) -> Iterator[Checkout]:
    try:
        with (
            services.services(project.repo, project.policy.environment),
            checkout_at(Projects(project), project.base, folder) as checkout,
        ):
            if not checkout.folder.is_dir():
                raise UsageError(f"the sprint's result has no folder {folder}.", "run this from the project's top.")
            # Only for `reset`. To keep the turn would hold up the gates of a sprint that goes on meanwhile.
            with services.turn(project, replace(checkout, folder=checkout.outer_folder)):
                pass
            yield checkout
    except CannotRun as error:
        raise UsageError(str(error)) from None


def _attached(checkout: Checkout, command: Command) -> int:
    """It has the person's terminal. However it ends, all that it started ends with it."""
    env = checkout.env | {name: os.environ[name] for name in _OF_A_TERMINAL if name in os.environ}
    argv, env = checkout.sandbox.launch(command, checkout.folder, env) if checkout.sandbox else (command, env)
    with process.family(env) as marked:
        child = subprocess.Popen(process.as_argv(argv), cwd=checkout.folder, env=marked)
        try:
            code = child.wait()
        finally:
            for number in process.stop_signals():  # a second Ctrl-C must not cut the tidying short
                signal.signal(number, signal.SIG_IGN)
            child.kill()
            child.wait()
    return code if code >= 0 else 128 - code
