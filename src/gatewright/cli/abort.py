"""`gatewright abort`."""

import click

from gatewright.cli import options
from gatewright.cli.terminal import say, tell
from gatewright.domain.sprint import events as e
from gatewright.engine.loop import settle
from gatewright.engine.sprint import branch_sync
from gatewright.engine.sprint.history import meant
from gatewright.engine.sprint.session import open_session, refuse_an_agent
from gatewright.engine.views import narration
from gatewright.store.lock import Lock
from gatewright.store.log import Log

_STOP_SECONDS = 120


@click.command()
@options.sprint
def abort() -> None:
    """End the sprint for good, also while it runs. Its worktrees go, and its work stays on branches."""
    refuse_an_agent()
    repo = options.here()
    name = meant(log := Log(repo.state_dir), options.named_sprint())
    if (lock := Lock(repo.state_dir)).is_held() and name == log.last_written():
        lock.ask("stop")
    with open_session(repo, name, patience=_STOP_SECONDS) as session:
        sprint, journal = session.sprint, session.journal
        journal.listeners.append(lambda event: tell(said) if (said := narration.told(event)) else None)
        kept = f" Its commits stay on the branch {sprint.branch}." if sprint.landings else ""
        kept += f" Its pull request is left as it is: {request.pushed.url}" if (request := sprint.open_request) else ""
        journal.record(branch_sync.catch_up(session.context.places, sprint))
        journal.record([e.Ended("failed", f"Aborted by you.{kept}")])
        settle(journal, session.context)
        say(f"Sprint {sprint.id} is aborted.{kept}")
