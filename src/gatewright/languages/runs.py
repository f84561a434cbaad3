"""What is asked of a test runner, and what it answers."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct, field, structs

from gatewright.domain.text import shortened

# The id of the failure that stands for a runner which failed though none of its tests did.
OUTSIDE_TESTS = "errors outside any test"
_MESSAGE_LIMIT = 4000


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # also an error in a fixture, or a test file that cannot be loaded
    SKIPPED = "skipped"  # also an expected failure, or a to-do


class TestCase(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str  # unique, and the same on every tree and machine: "FILE::GROUP::NAME[PARAMETERS]"
    result: Result
    name: str = ""  # as the runner selects it, without the file
    file: str | None = None  # relative to the project's folder
    line: int | None = None  # where its definition starts, counted from 1
    message: str = ""  # why it failed, or was skipped
    seconds: float = 0.0
    unloadable: bool = False  # this stands for a whole file or package that could not be imported or compiled
    flaky: bool = False  # it failed, and then passed on the same tree
    varies: bool = False  # it failed twice on one tree, in other words
    complaints: tuple[str, ...] = ()  # for a command with no report: see `failures.complaints`
    is_cut: bool = False  # the middle of a long message is left out

    def __post_init__(self) -> None:
        if len(self.message) > _MESSAGE_LIMIT and not self.is_cut:
            structs.force_setattr(self, "message", shortened(self.message, _MESSAGE_LIMIT))
            structs.force_setattr(self, "is_cut", True)


def not_loaded(file: str | None, message: str, *, called: str = "", line: int | None = None) -> TestCase:
    """The failure of a file that could not be compiled, or of a package that is only `called` something."""
    return TestCase(id=file or called, result=Result.FAILED, file=file, line=line, message=message, unloadable=True)


def has_failed(tests: Iterable[TestCase]) -> bool:
    return any(test.result is Result.FAILED for test in tests)


class FileCoverage(Struct, frozen=True, omit_defaults=True):
    executable: frozenset[int]
    covered: frozenset[int]
    # Test id to the lines that it ran. Empty where the tool cannot tell. Lines that ran on import belong to no test.
    by_test: dict[str, frozenset[int]] = field(default_factory=dict)
    # The line of a suppression to the executable lines under it. They count if the change wrote the suppression.
    suppressed: dict[int, frozenset[int]] = field(default_factory=dict)
    # Where a statement has several lines, each of the others to the one that stands for it.
    continued: dict[int, int] = field(default_factory=dict)

    def statements(self, lines: Iterable[int]) -> frozenset[int]:
        """The executable lines that these lines are, or belong to."""
        return self.executable & {self.continued.get(line, line) for line in lines}


Coverage = dict[str, FileCoverage]


class Selection(Struct, frozen=True, kw_only=True):
    """With neither `files` nor `tests`, the whole suite; with both, their union. What the tree lacks is left out."""

    files: tuple[str, ...] = ()
    tests: tuple[TestCase, ...] = ()  # from an earlier run; in this order where the runner allows. More may run.
    stop_at_failure: bool = False
    coverage: bool = False
    commands: bool = False  # also the test script's other commands, such as its linters
    is_cut_off: bool = False  # from the network and the machine's services, so that it can meet no other run
    timeout: float | None = None  # `[gates.tests] timeout` if None

    @property
    def is_whole(self) -> bool:
        return not self.files and not self.tests


class Problem(Struct, frozen=True):
    """Why a run's results are missing or incomplete."""

    # tool: a program or dependency is missing. report: the runner ended without a whole report.
    # foreign: the tests imported another copy of the project.
    kind: Literal["tool", "timeout", "report", "foreign"]
    text: str  # the cause and the fix
    detail: str = ""  # the end of the runner's output


class TestRun(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tests: tuple[TestCase, ...] = ()  # empty, and with no problem, if the runner collected nothing
    coverage: Coverage | None = None  # of source files only, with those that no test loaded; None if not measured
    problem: Problem | None = None
    seconds: float = 0.0
    commands: tuple[TestCase, ...] = ()  # what else the test script runs; no experiment counts on these
    caveats: tuple[str, ...] = ()  # what the run had to do without

    @property
    def failures(self) -> list[TestCase]:
        return [each for each in (*self.tests, *self.commands) if each.result is Result.FAILED]

    def having(self, result: Result) -> list[TestCase]:
        return [test for test in self.tests if test.result is result]

    def by_id(self) -> dict[str, TestCase]:
        return {test.id: test for test in self.tests}

    def stopped_short_of(self, selection: Selection) -> bool:
        """Whether it ended at the failure of a test that was not asked for, as where only whole files can run."""
        asked, failed = {test.id for test in selection.tests}, {test.id for test in self.failures}
        is_stray = failed and failed.isdisjoint(asked) and not any(test.unloadable for test in self.failures)
        return bool(selection.stop_at_failure and is_stray)

    def covering(self, path: str, lines: Iterable[int]) -> list[TestCase] | None:
        """The tests that ran any of these lines, or None where the tool cannot tell."""
        if not self.coverage or not any(file.by_test for file in self.coverage.values()):
            return None
        if (file := self.coverage.get(path)) is None:
            return []
        wanted = file.statements(lines)
        return [test for test in self.tests if not wanted.isdisjoint(file.by_test.get(test.id, ()))]
