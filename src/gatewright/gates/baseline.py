"""What is asked of a base before a sprint starts: that its tests and tools run, whatever they say."""

from collections.abc import Callable
from functools import partial

from gatewright.domain.report import GateResult, Status
from gatewright.gates import analysis, coverage, tests, unowned
from gatewright.gates.case import Case
from gatewright.gates.excuses import NOT_THE_CHANGE
from gatewright.gates.results import conclude, errored, skipped
from gatewright.gates.runs import Result
from gatewright.gates.toolchains.protocol import Purpose, Role


def _tools_run(purpose: Purpose, case: Case) -> GateResult:
    names = []
    for suite in case.suites:
        for analyser in suite.toolchain.analysers(purpose):
            case.progress(f"running {analyser.name} on the base")
            sample = [
                path for path in case.base.paths if analyser.reads(path) and suite.toolchain.role(path) is Role.SOURCE
            ]
            analysis.said_by(case, suite, analyser, case.base, sample[:1])
            names.append(analyser.name)
    return conclude(purpose, [], tool=", ".join(names)) if names else skipped(purpose, "none is configured")


def _tests_run(case: Case) -> GateResult:
    """Tests that fail were run, and empty test files are as good as none. A task may be there to change either."""
    if paths := unowned.without_a_runner(case, case.base):
        return errored(tests.NAME, unowned.why(paths))
    result, runs = tests.check(case), [suite.base_run() for suite in case.suites]
    if result.status is not Status.ERROR:
        if runs and case.policy.gates.coverage.enabled:
            coverage.check(case)
        return result
    if any(finding.rule == NOT_THE_CHANGE for finding in result.findings):
        return result
    for run in runs:
        if run.problem or (run.having(Result.FAILED) and all(test.unloadable for test in run.having(Result.FAILED))):
            return result
    return skipped(tests.NAME, result.summary)


CHECKS: dict[str, Callable[[Case], GateResult]] = {
    "types": partial(_tools_run, "types"),
    "lint": partial(_tools_run, "lint"),
    "tests": _tests_run,
}
