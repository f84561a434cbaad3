"""A second look at what failed: at once, to tell a flaky test, and later, before a cached failure is believed."""

from collections.abc import Callable

from msgspec.structs import replace

from gatewright.languages.runs import Result, Selection, TestCase, TestRun
from gatewright.languages.shared.failures import OUTAGE, cause, is_same
from gatewright.languages.shared.test_ids import counterparts

Again = Callable[[Selection], TestRun]
# More failures than this are no accident, and are not all tried again.
_MOST_RETRIED = 50


def retried(run: TestRun, selection: Selection, again: Again) -> TestRun:
    """A test that passes the second time has passed. It is flaky, unless it fails just when lines are measured.

    One that reads the compiled code, as a type checker or a snapshot of a function does, finds the probes in it.
    """
    failed = tuple(test for test in run.having(Result.FAILED) if not test.unloadable)
    if run.problem or not 0 < len(failed) <= _MOST_RETRIED:
        return run
    second = _second_results(failed, again(Selection(tests=failed, timeout=selection.timeout)))

    mended = tuple(test for test in failed if test.id in second and second[test.id].result is Result.PASSED)
    third = {}
    if mended and selection.coverage:
        third = _second_results(mended, again(Selection(tests=mended, coverage=True, timeout=selection.timeout)))

    def settled(test: TestCase, later: TestCase) -> TestCase:
        if later.result is Result.PASSED:
            sees_the_probes = test.id in third and is_same(third[test.id], test)
            return replace(test, result=Result.PASSED, flaky=not sees_the_probes)
        return replace(test, varies=not is_same(later, test))

    return replace(
        run, tests=tuple(settled(test, second[test.id]) if test.id in second else test for test in run.tests)
    )


def doubtful(run: TestRun) -> list[TestCase]:
    """The results that may be the machine's doing, and so are not believed without another look."""
    return [*run.failures, *(test for test in run.having(Result.SKIPPED) if OUTAGE.search(test.message))]


def still_holds(run: TestRun, again: Again) -> bool:
    """Of many doubtful results, one of each cause is tried."""
    if len(tests := doubtful(run)) > _MOST_RETRIED:
        tests = list({"".join(cause(test.message)[:1]): test for test in tests}.values())[:_MOST_RETRIED]
    if not tests:
        return True
    second = _second_results(tuple(tests), again(Selection(tests=tuple(tests))))
    return all(test.id in second and is_same(second[test.id], test) for test in tests)


def _second_results(asked: tuple[TestCase, ...], run: TestRun) -> dict[str, TestCase]:
    return counterparts(TestRun(tests=asked), TestRun(tests=(*run.tests, *run.commands)), lambda _: True)
