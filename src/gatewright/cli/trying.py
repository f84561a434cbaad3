"""`gatewright try`."""

import signal
from pathlib import Path

import click

from gatewright.cli import options
from gatewright.cli.terminal import tell
from gatewright.engine.sprint import trying as result
from gatewright.engine.sprint.history import NoSprint, places_of, read_sprint
from gatewright.repo import process


@click.command("try", context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
@click.option("--no-sandbox", is_flag=True, help="Let it read and write your own files.")
@options.sprint
def trying(command: tuple[str, ...], no_sandbox: bool) -> int:
    """Run COMMAND on the sprint's result, with its dependencies and services. The default is `start` under [app].

    A COMMAND of one word goes to the shell, so quote one that has pipes. Its exit status is passed on.
    """
    repo = options.here()
    if not (sprint := read_sprint(repo, options.named_sprint())):
        raise NoSprint
    for number in process.stop_signals():
        signal.signal(number, signal.default_int_handler)
    here, top = Path.cwd().resolve(), repo.top / sprint.start.prefix
    folder = here.relative_to(top).as_posix() if here.is_relative_to(top) else ""
    words = command[0] if len(command) == 1 else command
    return result.run(places_of(repo, sprint), sprint, words, folder, tell, sandboxed=not no_sandbox)
