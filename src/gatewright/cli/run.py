"""`gatewright run`."""

from pathlib import Path
from typing import Any, get_args

import click

from gatewright.cli import options
from gatewright.cli.driving import drive
from gatewright.cli.terminal import has_person, tell
from gatewright.domain.spec import TaskType
from gatewright.domain.sprint.events import Options
from gatewright.domain.sprint.phases import Phase
from gatewright.engine.sprint.order import Order
from gatewright.engine.sprint.session import Session
from gatewright.engine.sprint.starting import start
from gatewright.engine.views import narration
from gatewright.engine.workers import coordinating


@click.command()
@click.argument("request", nargs=-1)
@click.option("--spec", type=click.Path(path_type=Path), help="Build this spec or plan, in place of a request.")
@click.option("--issue", metavar="NUMBER", help="Resolve this GitHub or GitLab issue. Its address will do too.")
@click.option("--ticket", metavar="ID", default="", help="The ticket that the commits and the pushed branch name.")
@click.option("--base", metavar="REF", help="Start from here. The default is HEAD.")
@click.option("--type", type=click.Choice(get_args(TaskType)), help="Triage the request yourself.")
@click.option("--tier", type=click.IntRange(0, 3), help="0 the light path, 1 usual, 2 across modules, 3 only answer.")
@click.option("--by-agent", is_flag=True, hidden=True)  # from the MCP server
@options.stop_at
@options.jobs
@options.budget
@options.yes
@click.option("--temporal", metavar="ADDRESS", help="Send the steps to workers, through this Temporal server.")
def run(
    request: tuple[str, ...],
    stop_at: Phase | None,
    jobs: int | None,
    budget: str | None,
    yes: bool,
    temporal: str | None,
    **what: Any,
) -> int:
    """Start a sprint, from a REQUEST in your own words, a spec or an issue."""
    chosen = Options(
        stop_at=stop_at, jobs=jobs or 1, budget=budget, confirm=has_person() and not yes, temporal=temporal
    )
    order = Order(request=" ".join(request), is_confirmed=yes, options=chosen, **what)
    repo = options.here()
    if temporal is not None:
        coordinating.check(repo, temporal)
    with start(repo, order) as session:
        announce(session)
        return drive(session)


def announce(session: Session) -> None:
    sprint = session.sprint
    tell(f"Sprint {sprint.id} starts from {sprint.start.target or sprint.base[:8]}, on the branch {sprint.branch}.")
    tell("\n".join([*map(narration.told, sprint.notes), f"== {sprint.phase.name}"]))
