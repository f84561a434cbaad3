"""`gatewright resume`."""

from pathlib import Path

import click
from msgspec.structs import replace

from gatewright.cli import options, watching
from gatewright.cli.driving import drive, record
from gatewright.cli.main import INTERRUPTED
from gatewright.cli.terminal import has_person
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events, person
from gatewright.domain.rules.decide import stop_is_spent
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.engine.sprint.history import read_sprint, with_pull_requests
from gatewright.engine.sprint.manual_edits import take_edits
from gatewright.engine.sprint.order import read_open_spec
from gatewright.engine.sprint.session import Session, open_session
from gatewright.engine.sprint.starting import files_of
from gatewright.engine.workers import coordinating
from gatewright.repo import process
from gatewright.repo.git import Repo


@click.command()
@click.option("--spec", type=click.Path(path_type=Path), help="Go on with this spec. The difference is reviewed.")
@click.option("--answer", metavar="TEXT", help="Your answer to the brainstormer's questions.")
@options.stop_at
@options.jobs
@options.budget
@options.yes
@click.option("--temporal", metavar="ADDRESS", help="From now on, send the steps to workers through this server.")
@click.option("--local", is_flag=True, help="From now on, carry out the steps on this machine.")
@click.option("--watch", is_flag=True, help="Keep mending open pull requests, until they are merged or need you.")
@options.sprint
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
    watch: bool,
    attended: bool,
) -> int:
    """Go on after a pause or a crash, or with open pull requests. It uses the agents and the budget set now."""
    Budget.parse(budget)
    if local and temporal is not None:
        raise UsageError("--local and --temporal contradict each other.", "give one of them.")
    repo, codes = options.here(), {}
    for name in _meant(repo, options.named_sprint(), watch):
        with open_session(repo, name) as session:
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
            codes[session.sprint.id] = drive(session)
        if process.stopping.is_set():
            return INTERRUPTED
    if watch:
        return watching.watch(repo, codes)
    return max(watching.await_ci(repo, name, code) for name, code in codes.items())


def _meant(repo: Repo, named: str | None, watch: bool) -> list[str | None]:
    """The sprint that is under way, or else all that have a pull request."""
    if named or not (following := with_pull_requests(repo)):
        return [named]
    latest = read_sprint(repo)
    return [None] if latest and not (watch or latest.is_over or latest.pull_request) else [*following]


def _resumption(session: Session, spec: Path | None, answer: str | None, chosen: e.Options) -> Events:
    sprint = session.sprint
    if answer is not None:
        yield from person.reply(sprint, answer.encode(errors="replace").decode())
    if sprint.pause and sprint.pause.reason is Pause.CONFIRM and not (chosen.confirm or spec):
        yield e.PlanConfirmed(sprint.digest)
    yield from take_edits(session.context, sprint)
    if spec:
        read = read_open_spec(session.context.repo, sprint.start.base.tree, spec)
        yield from person.change_spec(sprint, read, files_of(session.context.repo, read))
    if chosen.stop_at is None and not stop_is_spent(sprint):
        chosen = replace(chosen, stop_at=sprint.options.stop_at)
    if sprint.options.temporal and not chosen.temporal:
        yield from coordinating.wind_up(session.context, sprint)
    yield from session.resumption(chosen)
