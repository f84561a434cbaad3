"""Fits out a worktree, so that an agent or a person can run the tests there."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.languages.projects.listing import Projects
from gatewright.languages.protocol import Toolchain
from gatewright.repo.git import Repo
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace import environment, variables
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree


def equip(repo: Repo, folder: Path, policy: Policy, head: str, *, is_persons: bool = False) -> dict[str, str]:
    """`folder` is the project's, in a worktree at `head`. Returns the variables that its test runs need."""
    return _equip(repo, folder, policy, head, is_persons, lambda *_: None)


def equip_agent(
    repo: Repo, folder: Path, policy: Policy, head: str, sandbox: Sandbox | None
) -> tuple[dict[str, str], Sandbox | None]:
    """Also with all that the commands in its prompt need, for which its sandbox may have to show more."""

    def lend(toolchain: Toolchain, worktree: Checkout) -> None:
        nonlocal sandbox
        sandbox = toolchain.lend(worktree, sandbox)

    return _equip(repo, folder, policy, head, False, lend), sandbox


def _equip(
    repo: Repo, folder: Path, policy: Policy, head: str, is_persons: bool, then: Callable[[Toolchain, Checkout], None]
) -> dict[str, str]:
    tree = Tree(repo, repo.tree_of(head))
    projects = Projects(whole := Project(repo, policy, tree, tree))
    env = variables.passed_on(policy.environment)
    # The agent may be there to mend what fails here, and the gates will say what is wrong.
    with (
        suppress(CannotRun),
        environment.worktree(whole, folder.resolve(), projects.installers(whole), is_persons=is_persons) as worktree,
    ):
        inherited = variables.minimal(EnvironmentSettings())
        for project in projects.judged.values():
            with suppress(CannotRun):
                own = projects.prepare(project, worktree)
                for toolchain in projects.toolchains(project):
                    then(toolchain, own)
                env = {name: value for name, value in worktree.env.items() if inherited.get(name) != value}
    return env
