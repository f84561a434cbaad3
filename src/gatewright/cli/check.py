"""`gatewright check`."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from gatewright.domain.errors import Exit
from gatewright.domain.report import Status
from gatewright.domain.text import counted
from gatewright.engine.check.formats import FORMATS, Origin, render

_EXITS = {Status.PASS: Exit.OK, Status.FAIL: Exit.FAILED, Status.ERROR: Exit.USAGE}


@click.command()
@click.option(
    "--base", metavar="REF", help="Judge what came after REF. [default: where this branch left the default one]"
)
@click.option("--settled", multiple=True, hidden=True)  # the pre-push hook's
@click.option("--staged", is_flag=True, help="Judge the index against HEAD.")
@click.option("--commit", metavar="REV", help="Judge this commit instead of the working tree.")
@click.option("--spec", type=click.Path(path_type=Path), help="Ask for a tagged test for each criterion of this spec.")
@click.option("--quick", is_flag=True, help="Run only the cheap gates and the affected tests.")
@click.option("--format", "output", type=click.Choice([*FORMATS, "html"]), default="text", show_default=True)
@click.option(
    "--config", type=click.Path(path_type=Path), help="Use these settings instead of the base's gatewright.toml."
)
@click.option("--no-cache", is_flag=True, help="Ignore earlier results.")
@click.option(
    "--allow-test-change", "test_changes", metavar="PATTERN", multiple=True, help="Let these old tests change."
)
@click.option("--waive", "waivers", metavar="ID", multiple=True, help="Accept the finding with this id.")
@click.option(
    "--behaviour-tests",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write each difference in behaviour to this new file, as a test of the new result.",
)
def check(output: str, no_cache: bool, behaviour_tests: Path | None, **options: Any) -> Exit:
    """Run the gates on a change. Needs no agent, model or settings.

    The project is the nearest folder with settings, or else with a manifest.

    Exit status: 0 PASS, 1 FAIL, 2 a gate could not run.
    """
    from gatewright.cli.ticker import ticker
    from gatewright.engine.check import behaviour_tests as keeping
    from gatewright.engine.check import request as engine
    from gatewright.languages.projects.around import project_around
    from gatewright.repo import pictures

    if options["staged"] and (options["base"] or options["commit"]):
        raise click.UsageError("--staged compares the index with HEAD, so it goes with neither --base nor --commit.")
    if behaviour_tests:
        keeping.refuse_to_overwrite(behaviour_tests)
    repo = project_around(Path.cwd())
    # So that the tests' processes are ended and `down` is run, as after Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ticker(sys.stderr) as progress:
        report = engine.check(repo, engine.Request(use_cache=not no_cache, **options), progress)
    commit = repo.resolve(options["commit"] or "HEAD")
    origin = Origin(
        project=repo.project.name,
        commit=commit,
        prefix=repo.prefix,
        file_of=partial(pictures.path_of, repo),
        is_uncommitted=not commit or repo.tree_of(commit) != report.tree,
    )
    if output == "html":
        from gatewright.web.report import of_check

        click.echo(of_check(repo, report, origin).encode(errors="replace"))
    else:
        click.echo(render(output, report, origin))
    if behaviour_tests:
        written = keeping.write(report, behaviour_tests)
        said = f"Wrote {counted(written, 'test')} to {behaviour_tests}."
        click.echo(said if written else "There is no difference to write.", err=True)
    return _EXITS[report.verdict]
