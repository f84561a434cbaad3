"""Runs one test program. Its results come from a file of their own, as any test can write to the output."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from gatewright.domain.text import ending
from gatewright.languages.runs import Result, TestCase, has_failed
from gatewright.languages.rust import manifests
from gatewright.languages.rust.cargo import Cargo, Target
from gatewright.languages.rust.modules import place_of
from gatewright.languages.shared.running import outside_tests, result_of
from gatewright.repo.process import Outcome

_LONGEST_FILTER = 50_000
_MOST_CRASHES = 20
_ENDS_THE_PROGRAM = "The test program ended in this test. Look for `process::exit`, an abort or a stack overflow."
_NOT_REACHED = "Earlier tests ended the test program, again and again, before this one ran."
_OUTPUT = re.compile(r"^---- (.+) stdout ----\n((?s:.*?))(?=^---- .+ stdout ----$|^failures:$|\Z)", re.MULTILINE)
_PANIC = re.compile(r"thread '.*' panicked at (.*):\n")
# A thread's number, and a note that only the first panic gets.
_INCIDENTAL = re.compile(
    r"(?<=') \(\d+\)(?= panicked| has overflowed)|note: run with `RUST_BACKTRACE=1`.*\n"
    r"|warning: `--logfile` is deprecated"
)


@dataclass(frozen=True, eq=False)
class Program:
    cargo: Cargo
    target: Target
    path: str
    env: Mapping[str, str]  # as cargo would start it

    @property
    def root(self) -> str:
        return self.cargo.relative(self.target.src_path) or self.target.name

    @cached_property
    def has_harness(self) -> bool:
        return manifests.has_harness(self.cargo.manifest, self.target.kind, self.target.name)

    @cached_property
    def tests(self) -> list[TestCase]:
        """All that it has, in its own order, before any has run. Without a list, it counts as one test."""
        whole = TestCase(id=f"{self.root}::{self.target.name}", file=self.root, result=Result.FAILED)
        if not self.has_harness or not (outcome := self._start(["--list"])).ok:
            return [whole]
        names = re.findall(r"(?m)^(.+): (?:test|benchmark)$", outcome.stdout)
        places = {name: place_of(self.cargo.checkout.tree, self.root, name) for name in names}
        return [
            TestCase(
                id=f"{place.file}::{place.name}", name=name, file=place.file, line=place.line, result=Result.FAILED
            )
            for name, place in places.items()
        ]

    def run(self, tests: Sequence[TestCase], *, stop_at_failure: bool) -> list[TestCase]:
        if not tests[0].name:
            return [self._as_one(tests[0], self._start([]))]
        done, outcome = self._attempt(tests)
        has_crashed = len(done) < len(tests)
        if has_crashed and not (stop_at_failure and has_failed(done.values())):
            done = self._one_by_one(tests, done, stop_at_failure=stop_at_failure)
        results = [done[test.name] for test in tests if test.name in done]
        is_explained = has_failed(done.values()) or (outcome.ok and not has_crashed)
        return results if is_explained else [*results, replace(outside_tests(self.root, outcome), result=Result.FAILED)]

    def _one_by_one(
        self, tests: Sequence[TestCase], first: dict[str, TestCase], *, stop_at_failure: bool
    ) -> dict[str, TestCase]:
        """A test has ended the program, and with it went what the failed ones printed. So those run again, too."""
        done = {name: test for name, test in first.items() if test.result is not Result.FAILED}
        for _ in range(_MOST_CRASHES):
            if not (left := [test for test in tests if test.name not in done]):
                return done
            found, outcome = self._attempt(left, "--test-threads=1")
            if not (culprit := next((test for test in left if test.name not in found), None)):
                return done | found
            done |= {name: test for name, test in found.items() if test.result is not Result.FAILED}
            done[culprit.name] = _ended(culprit, Result.FAILED, f"{_ENDS_THE_PROGRAM}\n{ending(outcome.stderr, 1000)}")
            if stop_at_failure:
                return done
        return {test.name: _ended(test, Result.FAILED, _NOT_REACHED) for test in tests} | done

    def _as_one(self, test: TestCase, outcome: Outcome) -> TestCase:
        result = replace(result_of(test.id, self.root, outcome), name="", file=test.file)
        return replace(result, result=Result.FAILED, unloadable=True) if self.has_harness else result

    def _attempt(self, tests: Sequence[TestCase], *options: str) -> tuple[dict[str, TestCase], Outcome]:
        names = [test.name for test in tests]
        chosen = [] if len(tests) == len(self.tests) or len("".join(names)) > _LONGEST_FILTER else ["--exact", *names]
        with tempfile.NamedTemporaryFile(dir=self.cargo.checkout.scratch) as log:
            outcome = self._start(["--logfile", log.name, "--color=never", *options, *chosen])
            results = _logged(log.read().decode(errors="replace"), {*names})
        said, seconds = outputs(outcome.stdout), outcome.seconds / len(tests)
        return {
            test.name: _ended(test, results[test.name][0], said.get(test.name) or results[test.name][1], seconds)
            for test in tests
            if test.name in results
        }, outcome

    def _start(self, arguments: Sequence[str]) -> Outcome:
        return self.cargo.start([*self.cargo.limits, *self.cargo.runner, self.path, *arguments], self.env)


def outputs(stdout: str) -> dict[str, str]:
    """What each failed test printed."""
    return dict(_OUTPUT.findall(stdout))


def message(text: str) -> str:
    return _PANIC.sub(r"\1: ", _INCIDENTAL.sub("", text)).strip()


def _ended(test: TestCase, result: Result, said: str, seconds: float = 0.0) -> TestCase:
    return replace(test, result=result, message="" if result is Result.PASSED else message(said), seconds=seconds)


def _logged(log: str, names: set[str]) -> dict[str, tuple[Result, str]]:
    """An entry is a result, maybe a reason of several lines, and a name. A reason cannot undo a failure."""
    found: dict[str, tuple[Result, str]] = {}
    for entry in re.split(r"(?m)^(?=(?:ok|failed|ignored)[ :])", log):
        said, _, name = entry.rstrip("\n").rpartition(" ")
        word, _, reason = said.partition(": ")
        result = {"ok": Result.PASSED, "ignored": Result.SKIPPED}.get(word, Result.FAILED)
        if name in names and (name not in found or result is Result.FAILED):
            found[name] = result, reason
    return found
