"""`gatewright pause`."""

import time

import click

from gatewright.cli import options
from gatewright.cli.terminal import say, tell
from gatewright.domain.errors import UsageError
from gatewright.engine.sprint.history import read_sprint
from gatewright.store.lock import Lock
from gatewright.store.log import Log


@click.command()
@click.option("--wait", is_flag=True, help="Return only when it has paused.")
def pause(wait: bool) -> None:
    """Ask the running sprint to stop after its current steps."""
    repo = options.here()
    sprint, lock = read_sprint(repo, Log(repo.state_dir).last_written()), Lock(repo.state_dir)
    if sprint is None or sprint.is_over:
        raise UsageError("no sprint is under way here.", "start one with `gatewright run`.")
    lock.ask("pause")  # a command that waits for CI holds no lock
    if not lock.is_held():
        say(f"Sprint {sprint.id} is paused already.")
        return
    tell(f"Sprint {sprint.id} pauses when its current steps have ended.")
    while wait and lock.is_held():
        time.sleep(0.1)
