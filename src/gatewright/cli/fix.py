"""`gatewright fix`."""

from itertools import chain

import click

from gatewright.cli import options
from gatewright.cli.driving import drive, record
from gatewright.domain.rules import fixes
from gatewright.engine.sprint.manual_edits import take_edits
from gatewright.engine.sprint.session import open_session


@click.command()
@click.argument("concerns", metavar="CONCERN...", nargs=-1, required=True)
@click.option("--note", default="", metavar="TEXT", help="What you want done about it.")
@options.sprint
def fix(concerns: tuple[str, ...], note: str) -> int:
    """Turn concerns that `status` lists, such as C2, into one fix task, behind the same gates."""
    with open_session(options.here(), options.named_sprint()) as session:
        sprint = session.sprint
        fixing = fixes.from_concerns(sprint, concerns, note.encode(errors="replace").decode().strip())
        record(session, chain(take_edits(session.context, sprint), fixing, session.resumption()))
        return drive(session)
