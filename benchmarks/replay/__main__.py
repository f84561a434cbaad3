"""python -m benchmarks.replay CLONE --out FOLDER [--setup COMMAND] [--test COMMAND]"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.replay import faults, summary
from benchmarks.replay.clone import Clone
from benchmarks.replay.commits import last_with_code
from benchmarks.replay.verdicts import judge, judge_by_every_gate
from gatewright.domain.errors import UsageError
from gatewright.domain.text import printable
from gatewright.repo.git import Repo


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("origin", metavar="CLONE", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where results are kept.")
@click.option("--setup", metavar="COMMAND", help="What the contributors' guide says to run after a checkout.")
@click.option("--test", metavar="COMMAND", help="The project's own test command. Without it, no fault is planted.")
@click.option("--last", default=10, show_default=True, type=click.IntRange(1), help="How many code commits to judge.")
@click.option("--until", default="HEAD", show_default=True, metavar="REV", help="Where to start looking for them.")
@click.option("--seed", default=0, show_default=True, help="Chooses the faults.")
@click.option("--prepare", is_flag=True, help="Only run --test and find the faults. Gatewright judges nothing.")
def main(
    origin: Path, out: Path, setup: str | None, test: str | None, last: int, until: str, seed: int, prepare: bool
) -> None:
    """Run `gatewright check`, with default settings, on the last code commits of CLONE, and on a fault in each.

    The work is done in a clone of its own under --out. A step that has a result there is not done again, so an
    interrupted run goes on where it stopped. Exit status 1 means that a fault got PASS, or that Gatewright crashed.
    """
    if prepare and not test:
        raise click.UsageError("--prepare needs --test.")
    results = []
    try:
        repo = Repo.find(origin)
        if not (tip := repo.resolve(until)):
            raise UsageError(f"--until {until}: git knows no such commit in {origin}.")
        if not (commits := last_with_code(repo.project, tip, last)):
            raise UsageError(f"No commit up to {until} changes a source file, apart from the first.")
        replay = _Replay(Clone(repo, tip, out.resolve() / "clone", setup), out, test, seed, prepare)
        for commit in commits:
            results.append(result := replay.measure(commit))
            subject = repo.git("log", "-1", "--no-show-signature", "--format=%h %s", commit)
            click.echo(printable("\n      ".join(summary.of_commit(subject, result))))
    except UsageError as error:
        raise click.UsageError(str(error)) from None
    click.echo("\n".join(["", *summary.totals(results)]))
    sys.exit(any(result.is_wrong for result in results))


@dataclass
class _Replay:
    clone: Clone
    out: Path
    test: str | None
    seed: int
    prepare: bool

    def measure(self, commit: str) -> summary.Result:
        result, seeded = summary.Result({}, {}, {}), f"{commit}-{self.seed}"
        if not self.prepare:
            result.honest = self._once(commit, f"verdicts/{commit}", lambda: judge_by_every_gate(self.clone, "HEAD^"))
        if test := self.test:
            result.search = self._once(
                commit, f"faults/{seeded}", lambda: faults.find(self.clone, commit, test, self.seed)
            )
        if (fault := result.search.get("fault")) and not self.prepare:
            result.faulty = self._once(commit, f"verdicts/{seeded}", lambda: self._judge_fault(fault))
        return result

    def _judge_fault(self, fault: dict) -> dict:
        """Against the commit itself, so that an alarm about the commit cannot stand in for one about the fault."""
        faults.plant(self.clone, fault)
        return judge(self.clone, "HEAD")

    def _once(self, commit: str, name: str, step: Callable[[], dict]) -> dict:
        file = self.out / f"{name}.json"
        if not file.exists():
            self.clone.go_to(commit)
            file.parent.mkdir(exist_ok=True)
            aside = file.with_suffix(".part")
            aside.write_text(json.dumps(step(), indent=1))
            aside.replace(file)
        return json.loads(file.read_text())


main()
