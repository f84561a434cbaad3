"""Starts a test runner, and names what kept it from reporting."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gatewright.gates.project import Site
from gatewright.gates.runs import OUTSIDE_TESTS, Problem, Result, TestCase
from gatewright.repo.process import NOT_FOUND, Outcome


class NoResults(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.text)
        self.problem = problem


def run_runner(
    site: Site, command: str | Sequence[str], timeout: float, env: Mapping[str, str] | None = None, folder: str = ""
) -> Outcome:
    """Raises NoResults if the program is missing or hangs."""
    outcome = replace(site, folder=site.folder / folder).run(command, timeout=timeout, env=env)
    name = command if isinstance(command, str) else command[0]
    if outcome.timed_out:
        text = f"`{name}` did not end in time. Look for a test that hangs, or raise `timeout` under [gates.tests]."
        raise NoResults(Problem("timeout", text, outcome.tail()))
    if outcome.code == NOT_FOUND:
        text = f"`{name}` could not be started. Install it, or name a command that does as `setup` under [environment]."
        raise NoResults(Problem("tool", text, outcome.tail()))
    return outcome


def no_report(runner: str, outcome: Outcome) -> NoResults:
    text = (
        f"{runner} exited with {outcome.code} and left no whole report. "
        "Look for code that ends the process, or a mistake in the runner's settings."
    )
    return NoResults(Problem("report", text, outcome.tail()))


def agreeing_with_exit(tests: list[TestCase], runner: str, outcome: Outcome) -> list[TestCase]:
    """A runner that fails while its report shows no failure has not passed."""
    if outcome.ok or any(test.result is Result.FAILED for test in tests):
        return tests
    if not tests:
        raise no_report(runner, outcome)
    said = f"{runner} exited with {outcome.code}.\n{outcome.tail()}".strip()
    return [*tests, TestCase(id=OUTSIDE_TESTS, result=Result.FAILED, message=said, unloadable=True)]
