"""`gatewright reject`."""

from itertools import chain

import click

from gatewright.cli import options
from gatewright.cli.driving import drive, record
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import person
from gatewright.engine.sprint.manual_edits import take_edits
from gatewright.engine.sprint.session import open_session


@click.command()
@click.argument("why", nargs=-1, required=True)
@options.sprint
def reject(why: tuple[str, ...]) -> int:
    """Send the sprint back from UAT. WHY becomes a fix task, behind the same gates."""
    if not (reason := " ".join(why).encode(errors="replace").decode().strip()):
        raise UsageError("the reason is empty.", "say what must change; a coder will read it.")
    with open_session(options.here(), options.named_sprint()) as session:
        sprint = session.sprint
        record(session, chain(take_edits(session.context, sprint), person.reject(sprint, reason), session.resumption()))
        return drive(session)
