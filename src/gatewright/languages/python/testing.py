"""Runs pytest or unittest in the project's interpreter, and reads what `inside/` reports."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gatewright.domain.grouping import grouped
from gatewright.domain.text import counted, printable
from gatewright.languages.python.bytecode import kept_bytecode
from gatewright.languages.python.interpreter import INSIDE
from gatewright.languages.runs import Coverage, FileCoverage, Problem, Result, Selection, TestCase, TestRun, has_failed
from gatewright.languages.shared.running import outside_tests
from gatewright.repo import browsers
from gatewright.repo.folders import remove
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

_NOTHING_COLLECTED = 5  # pytest's exit status


class _Event(msgspec.Struct):
    event: str
    id: str = ""
    result: str = ""
    message: str = ""
    line: int | None = None
    seconds: float = 0.0
    count: int = 0


@dataclass(frozen=True)
class Runner:
    name: str
    checkout: Checkout
    sources: Sequence[str]
    test_files: Sequence[str]
    options: Sequence[str] = ()
    home: str = ""  # the subfolder to run in

    def run(self, selection: Selection, timeout: float) -> TestRun:
        if not selection.is_whole and not self.asked(selection)["paths"]:
            return TestRun()
        folder = Path(tempfile.mkdtemp(dir=self.checkout.scratch))
        try:
            command, env = self.prepared(folder, selection)
            with kept_bytecode(self.checkout, self.sources if selection.coverage else ()):
                outcome = self.checkout.run(command, timeout=timeout, env=env)
            return self.read(folder, outcome, selection, timeout)
        finally:
            remove(folder)

    def asked(self, selection: Selection) -> dict[str, object]:
        paths = dict.fromkeys([*(test.file for test in selection.tests if test.file), *selection.files])
        return {
            "paths": [path for path in paths if (self.checkout.folder / path).exists()],
            "files": [*selection.files, *(test.id for test in selection.tests if "::" not in test.id)],
            "tests": [test.id for test in selection.tests],
            "stop_at_failure": selection.stop_at_failure,
        }

    def prepared(self, folder: Path, selection: Selection, fork_when: str = "") -> tuple[list[str], dict[str, str]]:
        """The command and the variables of a run that reports to this folder."""
        request = {
            "runner": self.name,
            "options": self.options,
            "project": str(self.checkout.folder),
            "home": self.home,
            "sources": self.sources,
            "test_files": self.test_files,
            "coverage": selection.coverage,
            "fork_when": fork_when,
            "browser": browsers.installed(),
        }
        (folder / "request.json").write_text(json.dumps(request | self.asked(selection)))
        env = {"GATEWRIGHT_PYTHON_RUN": str(folder), "PYTHONHASHSEED": "0"}
        if selection.coverage:
            listing = "\0".join([str(self.checkout.folder), *self.sources])
            (folder / "sources").write_bytes(listing.encode(errors="surrogateescape"))
            env["GATEWRIGHT_PYTHON_COVERAGE"] = str(folder)
        return [self.checkout.env["GATEWRIGHT_PYTHON"], str(INSIDE / "_gatewright_tests.py")], env

    def read(self, folder: Path, outcome: Outcome, selection: Selection, timeout: float) -> TestRun:
        events = list(_events(folder / "report.jsonl"))
        tests = _tests(events)
        problem = self._problem(events, tests, outcome, selection, timeout)
        # A plugin's verdict on the run, such as a count of unused snapshots, holds only for the whole suite.
        # Failed tests do not count in the exit status, so an old one hides nothing.
        if tests and selection.is_whole and not problem and outcome.code not in (0, _NOTHING_COLLECTED):
            tests += [] if selection.stop_at_failure and has_failed(tests) else [outside_tests(self.name, outcome)]
        measured = selection.coverage and not problem
        return TestRun(tests=tuple(tests), problem=problem, coverage=_coverage(folder) if measured else None)

    def _problem(
        self, events: list[_Event], tests: list[TestCase], outcome: Outcome, selection: Selection, timeout: float
    ) -> Problem | None:
        kinds = {event.event: event for event in events}
        detail = outcome.tail().replace(f"{self.checkout.folder}/", "")
        reported = {test.id for test in tests}
        unfinished = [event.id for event in events if event.event == "start" and event.id not in reported]
        during = f" during {unfinished[0]}" if unfinished else ""
        if outcome.timed_out:
            fix = "Make it end, or raise `timeout` under [gates.tests]."
            return Problem("timeout", f"{self.name} was stopped{during}, after {timeout:.0f} s. {fix}", detail)
        if foreign := kinds.get("foreign"):
            cause = f"The tests imported {foreign.id} from {foreign.message}, which is not the tree under test."
            return Problem("foreign", f"{cause} Remove the fixed path from the tests or their settings.")
        if selection.stop_at_failure and has_failed(tests):
            return None
        if "end" not in kinds or "interrupted" in kinds:
            cause = f"{self.name} exited with {outcome.code}{during}, before it had reported on every test."
            return Problem(
                "report", f"{cause} Nothing that the tests import may end the process or fail to load.", detail
            )
        ran = sum("::" in test.id for test in tests)
        if (missing := kinds.get("collected", _Event("")).count - ran) > 0:
            cause = f"{self.name} collected {counted(missing, 'test')} that it never ran."
            return Problem("report", f"{cause} Remove the setting or hook that holds them back.", detail)
        return None


def _events(report: Path) -> Iterator[_Event]:
    for line in report.read_bytes().split(b"\n")[:-1] if report.exists() else ():
        try:  # not with msgspec's decoder, which refuses the lone surrogates that a failure's text may hold
            yield msgspec.convert(json.loads(line), _Event)
        except (ValueError, msgspec.ValidationError):
            yield _Event("interrupted")


def _tests(events: list[_Event]) -> list[TestCase]:
    by_id = grouped((printable(event.id), event) for event in events if event.event in ("file", "result"))
    return [test for test_id, parts in by_id.items() if (test := _test(test_id, parts))]


def _test(test_id: str, parts: list[_Event]) -> TestCase | None:
    """A test has several parts: its set-up, call, subtests and tear-down. It failed if any of them did."""
    results = [part.result for part in parts]
    result = next((result for result in (Result.FAILED, Result.PASSED, Result.SKIPPED) if result in results), None)
    if result is None:
        return None
    messages = dict.fromkeys(part.message for part in parts if part.result == result and part.message)
    file, _, name = test_id.partition("::")
    return TestCase(
        id=test_id,
        result=result,
        name=name,
        file=file,
        line=parts[0].line,
        message=printable("\n".join(messages)),
        seconds=sum(part.seconds for part in parts),
        unloadable=parts[0].event == "file" and result is Result.FAILED,
        flaky="rerun" in results and result is Result.PASSED,
    )


def _coverage(folder: Path) -> Coverage:
    statements: dict[str, dict[str, list[int]]] = json.loads((folder / "statements.json").read_bytes())
    places = {f"{line}:{path}": (path, int(line)) for path, lines in statements.items() for line in lines}
    ran: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    log = folder / "hits"
    for record in log.read_bytes().decode(errors="replace").split("\n") if log.exists() else ():
        test, *keys = record.split("\0")
        for path, line in filter(None, map(places.get, keys)):
            ran[path][test].add(line)
    return {
        path: FileCoverage(
            executable=frozenset(map(int, lines)),
            covered=frozenset().union(*ran[path].values()),
            by_test={test: frozenset(hit) for test, hit in ran[path].items() if test},
            continued={
                other: int(line) for line, others in lines.items() for other in others if str(other) not in lines
            },
        )
        for path, lines in statements.items()
    }
