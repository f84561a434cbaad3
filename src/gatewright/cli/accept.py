"""`gatewright accept`."""

from typing import get_args

import click

from gatewright.cli import options, watching
from gatewright.cli.driving import drive, record
from gatewright.cli.terminal import has_person
from gatewright.domain.rules import Events, person
from gatewright.domain.sprint.events import Shipping
from gatewright.domain.text import printable
from gatewright.engine.shipping.forges import forge_for
from gatewright.engine.sprint.manual_edits import take_edits
from gatewright.engine.sprint.session import Session, open_session


@click.command()
@click.option(
    "--ship",
    type=click.Choice(get_args(Shipping)),
    help="Merge into the branch that it started from (the default), open a pull request, keep the branch, or drop it.",
)
@options.sprint
def accept(ship: Shipping | None) -> int:
    """Accept the sprint at UAT, and ship it. Your edits in its worktree are gated and reviewed first."""
    with open_session(options.here(), options.named_sprint()) as session:
        record(session, acceptance(session, ship))
        code = drive(session)
    return watching.await_ci(session.context.repo, session.sprint.id, code)


def acceptance(session: Session, ship: Shipping | None) -> Events:
    sprint = session.sprint
    person.check_may_accept(sprint, ship)
    if ship != "discard":
        yield from take_edits(session.context, sprint)
    if (edit := sprint.pending_edit()) and has_person():
        click.confirm(printable(f"Ship your edits to {', '.join(edit.files)} too?"), default=True, abort=True, err=True)
    yield from person.accept(sprint, ship)
    yield from session.resumption()
    if ship == "pr" and not sprint.pull_request:
        forge_for(session.context.repo, session.context.settings.land)
