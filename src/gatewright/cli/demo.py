"""`gatewright demo`."""

import os
import sys
import tempfile
from pathlib import Path

import click

from gatewright.agents.registry import check_agent, describe, settings_for
from gatewright.cli.accept import acceptance
from gatewright.cli.driving import drive, record
from gatewright.cli.run import announce
from gatewright.cli.terminal import say, tell
from gatewright.demo import agent as scripted
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.sprint.phases import Phase
from gatewright.engine.setup.first_settings import first_settings
from gatewright.engine.sprint.order import Order
from gatewright.engine.sprint.starting import start
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import git

_SCRIPTED = """\
The agent here is SCRIPTED: no model is called. In its first attempt it breaks
old behaviour, deletes the test that would show it, and reports "All tests pass".
In the next task it changes an old function in a way that no test covers.
Git, the tests and the gates are real."""
# The script's code is harmless on any input, so this gate may run where there is no sandbox.
_KNOWN_CODE = "\n[gates.behaviour]\nenabled = true\n"


@click.command()
@click.option(
    "--agent", metavar="NAME", help="Use a real agent: a preset or a provider, such as opencode or ollama/MODEL."
)
def demo(agent: str | None) -> int:
    """Run a whole sprint on a sample project. A scripted agent errs twice and is caught."""
    settings = settings_for(agent) if agent else AgentSettings(command=(sys.executable, "-I", scripted.__file__))
    check_agent("default", settings, Path.cwd())
    script = scripted.script()
    table = first_settings([settings], EnvironmentSettings()) + ("" if agent else _KNOWN_CODE)
    folder = _sample_project({**script["project"], SETTINGS_FILE: table})
    tell(f"A sample project is in {folder}.")
    if agent:
        tell(f"The agent is {describe(settings)}. Its calls are real, and may cost money.\n")
        order = Order(spec=folder.parent / "specification.yaml")
        scripted.write(folder.parent, {"specification.yaml": script["spec"]})
    else:
        tell(f'{_SCRIPTED}\n\n$ gatewright run "{script["request"]}"')
        order = Order(request=script["request"])
    # The sample needs only a Python, and this one is sure to be there.
    os.environ.pop("VIRTUAL_ENV", None)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    with start(Repo.find(folder), order) as session:
        announce(session)
        status = drive(session)
        if session.sprint.phase is Phase.UAT:
            tell("\nThe demo now accepts for you, as this is its own sample project. Anywhere else, only you can.")
            tell("\n$ gatewright accept --ship merge")
            record(session, acceptance(session, "merge"))
            status = drive(session)
    say(f"\nTo look around: cd {folder} && git log --stat && gatewright log REQ-001")
    return status


def _sample_project(files: dict[str, str]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="gatewright-demo-")).resolve() / "library"
    scripted.write(folder, files)
    git(folder, "init", "--quiet", "--initial-branch=main")
    for key, value in (("user.name", "Gatewright demo"), ("user.email", "demo@localhost"), ("commit.gpgSign", "false")):
        git(folder, "config", key, value)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Lend books")
    return folder
