"""`gatewright report`."""

import click

from gatewright.cli import options
from gatewright.cli.terminal import say, say_json
from gatewright.engine.sprint.history import NoSprint


@click.command()
@click.argument("sprint_id", metavar="[SPRINT]", required=False)
@click.option(
    "--format", "output", type=click.Choice(["html", "markdown", "json"]), default="markdown", show_default=True
)
def report(sprint_id: str | None, output: str) -> None:
    """Print a report of the latest sprint, or the one named. As HTML, it is the dashboard in one file."""
    from gatewright.engine.views import report as view
    from gatewright.web.archive import Archive
    from gatewright.web.report import render

    archive = Archive(options.here())
    if (indexed := archive.indexed(sprint_id)) is None:
        raise NoSprint
    if output == "html":
        click.echo(render(archive, indexed).encode(errors="replace"))
    elif output == "json":
        say_json(view.as_dict(indexed.places, indexed.sprint))
    else:
        say(view.as_markdown(indexed.places, indexed.sprint))
