"""Measure Gatewright's own share of a sprint's time, with an instant scripted agent.

    python -m benchmarks.overhead [--orkestra PROGRAM] [--repeat N]

Orkestra is installed into a temporary folder with uv, which needs a Python 3.12 or later, unless PROGRAM names one.
It exits with 1 if a figure misses its target.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.overhead import runs
from benchmarks.overhead.prompts import prompt_bytes
from benchmarks.overhead.suite_runs import whole_runs

ORKESTRA = "orkestra-runtime==0.5.5"
ORKESTRA_JOBS = 2  # its default
BARE_START = [sys.executable, "-c", "import argparse, json, sqlite3, subprocess"]
Run = Callable[[Path], runs.Cost]
Row = tuple[str, str, bool | None]  # what was measured, the figures, and whether they meet a target


class Timer:
    def __init__(self, scratch: Path, repeat: int) -> None:
        self.scratch, self.repeat = scratch, repeat

    def home(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def medians(self, *rivals: Run, repeat: int = 0) -> list[float]:
        """They take turns, so that a change in the machine's load meets all of them."""
        rounds = [[run(self.home()).seconds for run in rivals] for _ in range(repeat or self.repeat)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def compared(name: str, ours: float, theirs: float, limit: float | None) -> Row:
    target = f" (at most {limit:g})" if limit else ""
    return name, f"{ours:.3f} s against {theirs:.3f} s: {ours / theirs:.2f}{target}", limit and ours <= limit * theirs


def against_orkestra(timer: Timer, program: Path) -> Iterator[Row]:
    for count in (1, 10):
        ours = partial(runs.gatewright, count=count, single_gate=True, jobs=ORKESTRA_JOBS)
        theirs = partial(runs.orkestra, count=count, program=program, jobs=ORKESTRA_JOBS)
        least = partial(runs.floor, count=count, jobs=ORKESTRA_JOBS)
        as_docs, as_features, floor, other = timer.medians(
            ours, partial(ours, kind="feature"), least, theirs, repeat=3 * timer.repeat
        )
        yield compared(f"{count} of one page each, against Orkestra", as_docs, other, 0.5)
        yield compared(
            "  the same as features, with a tester and a reviewer", as_features, other, 0.5 if count > 1 else None
        )
        yield compared("  only their agents, git and gate, from a shell", floor, other, None)


def at_length(timer: Timer) -> Iterator[Row]:
    fifty, bare = timer.medians(partial(runs.gatewright, count=50), partial(runs.bare_loop, count=50))
    yield compared("50 documentation tasks, against a bare loop", fifty, bare, 2)
    # As much time goes to the short sprints as to the long one, half before it and half after.
    costs = [runs.gatewright(timer.home(), count) for count in (*[50] * 5, 500, *[50] * 5)]
    many = costs.pop(5)
    yield compared("500 tasks, against 50", many.seconds, statistics.mean(cost.seconds for cost in costs), 12)
    yield "  their memory", f"{many.megabytes:.0f} MB (under 200)", many.megabytes < 200


def status(timer: Timer) -> Iterator[Row]:
    runs.gatewright(home := timer.home(), 50)
    commands = ([runs.GATEWRIGHT, "status", "--json"], BARE_START)
    rivals = [lambda _, command=command: runs.timed(command, home / "repo") for command in commands]
    yield compared("status --json after 50 tasks, against a bare start", *timer.medians(*rivals, repeat=30), 4)


def overlap(timer: Timer) -> Iterator[Row]:
    seconds = runs.gatewright(timer.home(), 8, kind="feature", jobs=8, seconds=10).seconds
    figures = f"{seconds:.2f} s: {80 / seconds:.1f} times faster (6 or more)"
    yield "8 features of 10 s with --jobs 8, against 80 s", figures, 6 * seconds <= 80


def prompts(timer: Timer) -> Iterator[Row]:
    runs.gatewright(home := timer.home(), 20, kind="feature")
    ours, theirs = prompt_bytes(home / "repo")
    yield "Prompt bytes for 20 features, against one conversation", f"{ours:,} against {theirs:,}", None


def suite_runs(timer: Timer) -> Iterator[Row]:
    count = whole_runs(timer.home(), 5)
    yield "Whole-suite runs in a BUILD of five tasks", f"{count} (at most 6)", count <= 6


def install_orkestra(folder: Path) -> Path:
    uv = str(Path(sys.executable).with_name("uv"))
    subprocess.run([uv, "venv", "-q", "--python", os.environ.get("UV_PYTHON", ">=3.12"), folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder, ORKESTRA], check=True)
    return folder / "bin/orkestra"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--orkestra", type=Path, metavar="PROGRAM")
    parser.add_argument("--repeat", type=int, default=5, metavar="N")
    options, has_missed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        program = options.orkestra or install_orkestra(scratch / "orkestra")
        (scratch / "gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n")
        os.environ.update(GIT_CONFIG_GLOBAL=f"{scratch}/gitconfig", XDG_CACHE_HOME=f"{scratch}/cache")
        os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        timer = Timer(scratch, options.repeat)
        runs.gatewright(timer.home(), 1, single_gate=True)  # writes the bytecode
        rivals = partial(against_orkestra, program=program.absolute())
        for measure in (rivals, at_length, status, overlap, prompts, suite_runs):
            for what, figures, holds in measure(timer):
                print(f"{what:56}{figures}{'  MISSED' if holds is False else ''}", flush=True)
                has_missed |= holds is False
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
