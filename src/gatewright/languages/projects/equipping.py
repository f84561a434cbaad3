"""Fits out a worktree, so that an agent or a person can run the tests there."""

from contextlib import suppress
from pathlib import Path

from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.languages.projects.listing import Projects
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace import environment, variables
from gatewright.workspace.project import CannotRun


def equip(
    projects: Projects, folder: Path, sandbox: Sandbox | None = None, *, is_persons: bool = False
) -> tuple[dict[str, str], Sandbox | None]:
    """`folder` is the project's, in a worktree of these projects. Returns the variables that its test runs need.

    An agent also gets all that the commands in its prompt need, and so its `sandbox` back with what that must show.
    """
    whole = projects.whole
    whole.failed_installs.clear()  # each turn tries again
    env = variables.passed_on(whole.policy.environment)
    # The agent may be there to mend what fails here, and the gates will say what is wrong.
    with (
        suppress(CannotRun),
        environment.worktree(whole, folder.resolve(), projects.installers(whole), is_persons=is_persons) as worktree,
    ):
        inherited = variables.minimal(EnvironmentSettings())
        for project in projects.judged.values():
            with suppress(CannotRun):
                own = projects.prepare(project, worktree)
                for toolchain in () if is_persons else projects.toolchains(project):
                    sandbox = toolchain.lend(own, sandbox)
                env = {name: value for name, value in worktree.env.items() if inherited.get(name) != value}
    return env, sandbox
