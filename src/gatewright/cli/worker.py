"""`gatewright worker`."""

import click

from gatewright.cli import options
from gatewright.cli.terminal import tell
from gatewright.domain.errors import Exit
from gatewright.engine.workers import require_temporal
from gatewright.engine.workers.messages import Kind


@click.command()
@click.option("--temporal", "address", metavar="ADDRESS", required=True, help="The Temporal server, as HOST:PORT.")
@click.option("--only", type=click.Choice(["agents", "gates"]), help="Take only this kind of step.")
@click.option(
    "--jobs",
    type=click.IntRange(1, options.MAX_JOBS),
    default=2,
    metavar="N",
    help="Take up to N steps of each kind at once. The default is 2.",
)
def worker(address: str, only: Kind | None, jobs: int) -> int:
    """Carry out the steps of --temporal sprints, in this clone."""
    repo = options.here()
    require_temporal()
    from gatewright.engine.workers.serving import serve

    serve(repo, address, [only] if only else ["agents", "gates"], jobs, tell)
    return Exit.OK
