"""`gatewright resume`."""

from pathlib import Path

import click
from msgspec.structs import replace

from gatewright.cli import options
from gatewright.cli.driving import drive, record
from gatewright.cli.terminal import has_person
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events, person
from gatewright.domain.rules.decide import stop_is_spent
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.phases import Phase
from gatewright.engine.sprint.manual_edits import take_edits
from gatewright.engine.sprint.session import Session, open_session
from gatewright.engine.sprint.starting import files_of, read_open_spec
from gatewright.engine.workers import coordinating


@click.command()
@click.option("--spec", type=click.Path(path_type=Path), help="Go on with this spec. The difference is reviewed.")
@click.option("--answer", metavar="TEXT", help="Your answer to the brainstormer's questions.")
@options.stop_at
@options.jobs
@options.budget
@options.yes
@click.option("--temporal", metavar="ADDRESS", help="From now on, send the steps to workers through this server.")
@click.option("--local", is_flag=True, help="From now on, carry out the steps on this machine.")
# The dashboard's: a person is there to confirm a plan, though not at a terminal.
@click.option("--attended", is_flag=True, hidden=True)
def resume(
    spec: Path | None,
    answer: str | None,
    stop_at: Phase | None,
    jobs: int | None,
    budget: str | None,
    yes: bool,
    temporal: str | None,
    local: bool,
    attended: bool,
) -> int:
    """Go on after a pause or a crash. The agents and the budget are those that are set now."""
    Budget.parse(budget)
    if local and temporal is not None:
        raise UsageError("--local and --temporal contradict each other.", "give one of them.")
    with open_session(options.here()) as session:
        before = session.sprint.options
        address = None if local else before.temporal if temporal is None else temporal
        if address is not None:
            coordinating.check(session.context.repo, address)
        chosen = replace(
            before,
            stop_at=stop_at,
            jobs=jobs or before.jobs,
            budget=budget or before.budget,
            temporal=address,
            confirm=(attended or has_person()) and not yes and (before.confirm or spec is not None),
        )
        record(session, _resumption(session, spec, answer, chosen))
        return drive(session)


def _resumption(session: Session, spec: Path | None, answer: str | None, chosen: e.Options) -> Events:
    sprint = session.sprint
    if answer is not None:
        yield from person.reply(sprint, answer.encode(errors="replace").decode())
    yield from take_edits(session.context, sprint)
    if spec:
        read = read_open_spec(spec)
        yield from person.change_spec(sprint, read, files_of(session.context.repo, read))
    if chosen.stop_at is None and not stop_is_spent(sprint):
        chosen = replace(chosen, stop_at=sprint.options.stop_at)
    if sprint.options.temporal and not chosen.temporal:
        yield from coordinating.wind_up(session.context, sprint)
    yield from session.resumption(chosen)
