"""Runs the steps of a test script, and gathers what each came to."""

import posixpath
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gatewright.languages.javascript import ava, jest_like, lines, manifest, mocha, node_test, playwright
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.script import Command, Launch, Runner, Step
from gatewright.languages.javascript.session import Live, Session, env_of, probe
from gatewright.languages.reports.junit import with_unique_ids
from gatewright.languages.runs import Problem, Result, Selection, TestCase
from gatewright.languages.shared.running import NoResults, result_of, run_runner
from gatewright.workspace.project import Checkout

_RUNNERS: dict[Runner, Callable[[Session], list[TestCase]]] = {
    "node:test": node_test.run,
    "vitest": jest_like.run_vitest,
    "jest": jest_like.run_jest,
    "mocha": mocha.run,
    "ava": ava.run,
    "playwright": playwright.run,
}


@dataclass
class ScriptRun:
    checkout: Checkout
    layout: Layout
    selection: Selection
    deadline: float
    live: Live | None = None
    tests: dict[str, TestCase] = field(default_factory=dict)
    commands: list[TestCase] = field(default_factory=list)
    records: list[lines.Record] = field(default_factory=list)
    is_measured: bool = True
    is_partly_seen: bool = False  # a server, or a bundle with no source map, may have run lines that no record has

    def run(self) -> None:
        """Raises NoResults. Checks come last, as one that reformats would move the lines that are measured."""
        steps = sorted(self.layout.steps, key=lambda step: isinstance(step, Command) and step.kind == "check")
        wanted = [at for at, step in enumerate(steps) if self._is_wanted(step)]
        for at, step in enumerate(steps[: wanted[-1] + 1] if wanted else []):
            with tempfile.TemporaryDirectory(dir=self.checkout.scratch) as scratch:
                (measured := Path(scratch, "lines")).mkdir()
                if isinstance(step, Launch) and at in wanted:
                    self._launch(step, Path(scratch))
                elif isinstance(step, Command) and step.makes:
                    build = partial(self._command, step, measured, counts=False)
                    self.layout.outputs.provide(self.checkout, step, build)
                elif isinstance(step, Command) and (at in wanted or step.kind != "check"):  # it may prepare a later one
                    self._command(step, measured, counts=at in wanted)
                self.records += (records := list(lines.records(measured)))
                if isinstance(step, Launch) and step.runner == "playwright" and at in wanted:
                    is_a_plain_page = posixpath.join(step.folder, "index.html") in self.checkout.tree
                    self.is_partly_seen |= not (is_a_plain_page and any(each.lines for each in records))

    def _is_wanted(self, step: Step) -> bool:
        if isinstance(step, Launch):
            return self.selection.is_whole or bool(self._files_of(step))
        if self._is_a_test(step):
            return self.selection.is_whole or step.file in self._chosen()
        is_named = any(test.id == _id_of(step) for test in self.selection.tests)
        return is_named or (self.selection.is_whole and self.selection.commands)

    def _is_a_test(self, command: Command) -> bool:
        return command.file is not None and command.file in self.checkout.tree

    def _chosen(self) -> list[str]:
        named = dict.fromkeys([*self.selection.files, *(test.file for test in self.selection.tests if test.file)])
        return [path for path in named if (self.checkout.folder / path).is_file()]

    def _files_of(self, launch: Launch) -> list[str]:
        others = {manifest.NAME, *(step.file for step in self.layout.steps if isinstance(step, Command))}
        chosen = (path for path in self._chosen() if not {path, posixpath.basename(path)} & others)
        return [path for path in chosen if _serves(self.layout, launch, path)]

    def _launch(self, launch: Launch, scratch: Path) -> None:
        session = Session(
            self.checkout,
            self.layout,
            launch,
            self.selection,
            self._files_of(launch),
            scratch,
            self.deadline,
            self.live,
        )
        self.is_measured &= jest_like.can_be_measured(session)
        for test in with_unique_ids(_RUNNERS[launch.runner](session)):
            self._add(test)

    def _add(self, test: TestCase) -> None:
        """A script may run one test several times, as in two time zones. It has failed if it failed once."""
        earlier, weight = self.tests.get(test.id, test), (Result.SKIPPED, Result.PASSED, Result.FAILED).index
        if earlier is not test and earlier.complaints and test.complaints:
            earlier = replace(earlier, complaints=earlier.complaints + test.complaints)
        self.tests[test.id] = max(earlier, test, key=lambda each: weight(each.result))

    def _command(self, command: Command, measured: Path, *, counts: bool) -> None:
        env = env_of(self.checkout, command)
        if self.selection.coverage and self._is_a_test(command):
            env |= probe(self.checkout, env, measured)
        left = self.deadline - time.monotonic()
        outcome = run_runner(self.checkout, command.text, left, env, command.folder, may_be_missing=True)
        if command.kind == "build":
            if not outcome.ok:
                text = f"`{command.text}`, which the test script runs first, failed. Correct what it reports."
                raise NoResults(Problem("report", text, outcome.tail()))
        elif counts and self._is_a_test(command):
            self._add(replace(result_of(str(command.file), command.text, outcome), name="", file=command.file, line=1))
        elif counts:
            place = posixpath.join(command.folder, manifest.NAME)
            result = result_of(_id_of(command), command.text, outcome)
            self.commands.append(replace(result, file=place if place in self.checkout.tree else None))


def _id_of(command: Command) -> str:
    return f"{posixpath.join(command.folder, manifest.NAME)}: {command.text}"


def _serves(layout: Layout, launch: Launch, path: str) -> bool:
    """Whether this start of a runner is the one for a test file. Jest and Vitest pass over what is not theirs."""
    near = [each for each in layout.launches if Path(path).is_relative_to(each.folder)]
    near = [each for each in near if (each.runner == "playwright") == (path in layout.browser_tests)]
    if len({each.runner for each in near}) > 1:
        near = [each for each in near if (each.runner == "node:test") == ("node:test" in layout.tree.text(path))]
    # These two run, or refuse, whatever they are given.
    patterns = [word for word in launch.arguments if "/" in word and not word.startswith("-")]
    if len(near) > 1 and launch.runner in ("mocha", "ava") and patterns:
        starts = (posixpath.normpath(posixpath.join(launch.folder, re.split(r"[*{]", word)[0])) for word in patterns)
        return launch in near and any(path.startswith(start) or start == "." for start in starts)
    return launch in near
