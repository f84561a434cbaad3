"""Starts a test runner, and names what kept it from reporting."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from gatewright.domain.text import printable
from gatewright.languages.runs import OUTSIDE_TESTS, Problem, Result, TestCase, has_failed
from gatewright.languages.shared.failures import complaints
from gatewright.repo.process import NOT_FOUND, Outcome
from gatewright.workspace.project import CannotRun, Checkout


class NoResults(CannotRun):
    def __init__(self, cause: Problem) -> None:
        super().__init__(cause.text)
        self.cause = cause


def run_runner(
    checkout: Checkout,
    command: str | Sequence[str],
    timeout: float,
    env: Mapping[str, str] | None = None,
    folder: str = "",
    *,
    may_be_missing: bool = False,
) -> Outcome:
    """Raises NoResults if the program hangs or is missing."""
    outcome = checkout.run(command, timeout=timeout, env=env, at=folder)
    name = command if isinstance(command, str) else command[0]
    if outcome.timed_out:
        fix = "Look for a test that hangs, or raise `timeout` under [gates.tests]."
        raise NoResults(Problem("timeout", f"`{name}` did not end in time. {fix}", outcome.tail()))
    if outcome.code == NOT_FOUND and not may_be_missing:
        fix = "Install it, or name a command that does as `setup` under [environment]."
        raise NoResults(Problem("tool", f"`{name}` could not be started. {fix}", outcome.tail()))
    return outcome


def no_report(runner: str, outcome: Outcome) -> NoResults:
    text = (
        f"{runner} exited with {outcome.code} and left no whole report. "
        "Look for code that ends the process, or a mistake in the runner's settings."
    )
    return NoResults(Problem("report", text, outcome.tail()))


def agreeing_with_exit(tests: list[TestCase], runner: str, outcome: Outcome) -> list[TestCase]:
    """A runner that fails while its report shows no failure has not passed."""
    if outcome.ok or has_failed(tests):
        return tests
    if not tests:
        raise no_report(runner, outcome)
    return [*tests, outside_tests(runner, outcome)]


def outside_tests(runner: str, outcome: Outcome) -> TestCase:
    return structs.replace(result_of(OUTSIDE_TESTS, runner, outcome), name="", unloadable=True)


def result_of(case_id: str, command: str, outcome: Outcome) -> TestCase:
    """A command that has no report, as one test."""
    if outcome.ok:
        return TestCase(id=case_id, name=command, result=Result.PASSED, seconds=outcome.seconds)
    said = f"{command} exited with {outcome.code}.\n{printable(outcome.tail())}".strip()
    marks = (f"status {outcome.code}", *complaints(f"{outcome.stdout}\n{outcome.stderr}"))
    return TestCase(id=case_id, name=command, result=Result.FAILED, message=said, complaints=marks)
