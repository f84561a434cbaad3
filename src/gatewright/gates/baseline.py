"""What is asked of a base before a sprint starts: that its tests and tools run, whatever they say."""

from collections.abc import Callable
from functools import partial

from gatewright.domain.report import GateResult, Status
from gatewright.gates import tests
from gatewright.gates.browser import gate as browser
from gatewright.gates.context import GateContext
from gatewright.gates.coverage import gate as coverage
from gatewright.gates.shared.results import conclude, errored, skipped
from gatewright.gates.static import analysis
from gatewright.gates.suites import unowned
from gatewright.gates.suites.excuses import NOT_THE_CHANGE
from gatewright.languages.protocol import Purpose, Role
from gatewright.languages.runs import Result


def _tools_run(purpose: Purpose, context: GateContext) -> GateResult:
    names = []
    for suite in context.suites:
        for analyser in suite.toolchain.analysers(purpose):
            context.progress(f"running {analyser.name} on the base")
            sample = list(filter(analyser.reads, suite.files(context.base, Role.SOURCE)))
            if analyser.is_enforced and not analyser.absence:  # a tool that nothing runs cannot fail this trial
                analysis.said_by(context, suite, analyser, context.base, sample[:1])
            names.append(analyser.name)
    return conclude(purpose, [], tool=", ".join(names)) if names else skipped(purpose, "none is configured")


def _tests_run(context: GateContext) -> GateResult:
    """Tests that fail were run, and empty test files are as good as none. A task may be there to change either."""
    if paths := unowned.without_a_runner(context, context.base):
        return errored(tests.NAME, unowned.why(context.base, paths))
    result, runs = tests.check(context), [suite.base_run() for suite in context.suites]
    if result.status is not Status.ERROR:
        if runs and context.policy.gates.coverage.enabled:
            coverage.check(context)
        return result
    if any(finding.rule == NOT_THE_CHANGE for finding in result.findings):
        return result
    for run in runs:
        if run.problem or (run.having(Result.FAILED) and all(test.unloadable for test in run.having(Result.FAILED))):
            return result
    return skipped(tests.NAME, result.summary)


CHECKS: dict[str, Callable[[GateContext], GateResult]] = {
    "types": partial(_tools_run, "types"),
    "lint": partial(_tools_run, "lint"),
    "tests": _tests_run,
    "browser": browser.starts,
}
