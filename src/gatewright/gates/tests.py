"""The tests gate: nothing newly fails."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Depth, Finding, GateResult, Status
from gatewright.domain.text import counted
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.old_tests import how_to_allow
from gatewright.gates.shared.results import conclude, errored, skipped
from gatewright.gates.suites import unowned
from gatewright.gates.suites.affected import affected
from gatewright.gates.suites.excuses import Verdict, about, compared
from gatewright.gates.suites.suite import WHOLE, Suite
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, Selection, TestCase, TestRun
from gatewright.languages.shared.test_ids import with_ids_of

NAME = "tests"
# A first run of the affected tests pays only where the whole suite is slow, and they are a small part of it.
_SLOW_SECONDS = 20
_FIRST_RUN_SHARE = 0.1
_MANY_FILES = 30
_FIRST_RUN_FILES = 3
_CONFIRMATIONS = 2


def check(context: GateContext) -> GateResult:
    """Code that no runner owns makes it an ERROR, unless a test has failed or a person waives that."""
    result, (files, caveats) = _of_the_runners(context), unowned.not_run(context)
    result = replace(result, findings=(*result.findings, *files), caveats=(*result.caveats, *caveats))
    open_ones = [finding for finding in files if not context.waiver_of(finding)]
    if broken := [finding for finding in open_ones if finding.rule != unowned.RULE]:
        return replace(result, status=Status.FAIL, summary=f"{broken[0].file} does not parse")
    if open_ones and result.status in (Status.PASS, Status.SKIP):
        summary = unowned.why(context.candidate, [str(each.file) for each in open_ones])
        return replace(result, status=Status.ERROR, summary=summary)
    return result


def _of_the_runners(context: GateContext) -> GateResult:
    verdicts = {suite.toolchain.runner: verdict for suite in context.suites if (verdict := _judge(context, suite))}
    if not verdicts:
        return skipped(NAME, _why_none(context), _untested(context, context.suites))
    tool, findings = ", ".join(verdicts), [finding for verdict in verdicts.values() for finding in verdict.findings]
    errors = [verdict.error for verdict in verdicts.values() if verdict.error]
    if errors and not any(verdict.stops for verdict in verdicts.values()):
        return errored(NAME, " ".join(errors), findings, tool=tool)
    counts = Counter(test.result for verdict in verdicts.values() for test in verdict.run.tests)
    figures: dict[str, float] = {"tests_passed": counts[Result.PASSED], "tests_failed": counts[Result.FAILED]}
    summary = ", ".join(f"{counts[result]:,} {result}" for result in Result if counts[result]) or "none ran"
    if commands := sum(len(verdict.run.commands) for verdict in verdicts.values()):
        summary += f"; {counted(commands, 'other command')} of the test script ran"
    if any(verdict.partial for verdict in verdicts.values()):
        summary += " (the affected tests only)"
    caveats = [caveat for verdict in verdicts.values() for caveat in (*verdict.caveats, *verdict.run.caveats)]
    caveats += _untested(context, [suite for suite in context.suites if suite.toolchain.runner not in verdicts])
    if flaky := sum(finding.rule == "flaky-test" for finding in findings):
        caveats.append(f"{counted(flaky, 'flaky test')} passed only at the second try.")
    return replace(
        conclude(NAME, findings, summary, tool=tool, metric=counts[Result.PASSED], caveats=caveats), figures=figures
    )


def _untested(context: GateContext, suites: list[Suite]) -> Iterator[str]:
    for suite in suites:
        written = (file.path for file in context.changes if not file.deleted)
        if paths := [path for path in written if suite.toolchain.role(path) is Role.SOURCE]:
            whose = " of its own project" * bool(context.projects.users_of(context.project.root))
            yield f"No test{whose} ran for {counted(len(paths), 'changed source file')}, such as {paths[0]}."


def _why_none(context: GateContext) -> str:
    if not context.suites and context.base.hidden:
        return "no project's code changed"
    if not context.suites:
        return "no language with built-in support was found; to run tests, set `command` under [gates.tests]"
    if context.base.id != context.candidate.id and all(suite.unaffected for suite in context.suites):
        return "only documentation changed"
    return "no test is affected" if context.change.depth is Depth.QUICK else "the project has no tests"


def _judge(context: GateContext, suite: Suite) -> Verdict | None:
    if context.base.id != context.candidate.id and suite.unaffected and not suite.known(context.base):
        return None
    if not suite.unaffected and not suite.known(context.candidate):
        first = _judge_affected(context, suite)
        if context.change.depth is Depth.QUICK or (first and first.stops):
            return first
    elif context.change.depth is Depth.QUICK and not (suite.known(context.candidate) or suite.known(context.base)):
        return None
    run = suite.candidate_run()
    if run.problem:
        return _unreported(run, suite.base_run())
    if not run.having(Result.PASSED) and not (run.failures and not suite.unaffected):
        return _nothing_passed(context, suite, run)
    verdict = compared(context, suite, run, WHOLE)
    verdict.findings.extend(_flaky(context, suite, run, suite.base_run()))
    return (
        verdict if verdict.stops or verdict.error or run.having(Result.PASSED) else _nothing_passed(context, suite, run)
    )


def _judge_affected(context: GateContext, suite: Suite) -> Verdict | None:
    known, is_quick = suite.guide, context.change.depth is Depth.QUICK
    is_slow = known.seconds >= _SLOW_SECONDS if known else len(suite.files(context.candidate, Role.TEST)) >= _MANY_FILES
    selection = affected(context, suite) if is_quick or is_slow else None
    if not (selection := selection if is_quick or not selection else _first_run(selection, known)):
        return None
    chosen = {*selection.files, *(test.file for test in selection.tests)}
    context.progress(f"running {counted(len(chosen), 'affected test file')}")
    run = suite.run(context.candidate, replace(selection, timeout=suite.patience()), retry=True)
    if not run.problem and not run.having(Result.FAILED):
        return (
            Verdict(run, [_flaky_warning(test) for test in run.tests if test.flaky], partial=True)
            if run.tests
            else None
        )
    # The same tests alone, as some tests pass only in the company of others.
    old_names = {file.path: file.old_path for file in context.all_changes}
    old_files = tuple(old for path in selection.files if (old := old_names.get(path, path)))
    on_the_base = Selection(files=old_files, tests=selection.tests) if old_files or selection.tests else None
    if run.problem:
        return _unreported(run, suite.run(context.base, on_the_base, retry=True) if on_the_base else TestRun())
    return replace(compared(context, suite, run, on_the_base), partial=True)


def _first_run(selection: Selection, known: TestRun | None) -> Selection | None:
    """Of the affected files, as many as take a small part of the whole suite's time."""
    files = list(dict.fromkeys([*selection.files, *(test.file for test in selection.tests if test.file)]))
    if known is None:
        return Selection(files=tuple(files[:_FIRST_RUN_FILES]))
    chosen, spare = [], known.seconds * _FIRST_RUN_SHARE
    # Loading a file often takes longer than its tests, so each bears a share of what they do not account for.
    by_file = grouped((test.file, test.seconds) for test in known.tests)
    loading = max(known.seconds - sum(test.seconds for test in known.tests), 0) / max(len(by_file), 1)
    for path in files:
        if (seconds := loading + sum(by_file.get(path, ()))) <= spare:
            chosen.append(path)
            spare -= seconds
    return Selection(files=tuple(chosen)) if chosen else None


def _unreported(run: TestRun, before: TestRun) -> Verdict:
    """The change is to blame unless the base has the same trouble, or a tool was never there."""
    assert run.problem
    kind, text = run.problem.kind, run.problem.text
    if before.problem or (not before.tests and kind in ("tool", "foreign")):
        said = " ".join(run.problem.detail.split("\n")[-6:])
        return Verdict(run, [], error=" ".join([*run.caveats, text]) + (f" It said: {said}" if said else ""))
    rule = "tests-hang" if kind == "timeout" else "no-test-report"
    lead = "The tests report on the base, and not on this change. " if before.tests else ""
    return Verdict(run, [Finding(rule=rule, message=lead + text, subject=kind, detail=run.problem.detail)])


def _nothing_passed(context: GateContext, suite: Suite, run: TestRun) -> Verdict | None:
    runner, passed = suite.toolchain.runner, suite.base_run().having(Result.PASSED)
    if any(not context.may_change(test.id) for test in passed):
        message = (
            f"{counted(len(passed), 'test')} passed on the base, and on this change {runner} runs none. "
            "Restore the tests, or the setting that collects them."
        )
        if context.project.root and not context.candidate.entries:
            way = how_to_allow(context, context.project.root.rstrip("/"))
            message = f"The change deletes or moves this project, where {counted(len(passed), 'test')} passed. {way}"
        return Verdict(run, [Finding(rule="no-tests-ran", message=message, subject=runner)])
    if not run.tests and suite.base_run().problem and (unseen := compared(context, suite, run, WHOLE)).error:
        return unseen
    has_a_command = context.policy.gates.tests.command and context.candidate.entries
    if not run.tests and not suite.files(context.candidate, Role.TEST) and not has_a_command:
        return None
    return Verdict(run, [], error=why_nothing_passed(runner, run))


def why_nothing_passed(runner: str, run: TestRun) -> str:
    if not run.tests:
        return f"{runner} collected no test. Check the names of the test files, and the runner's settings."
    first = (run.having(Result.FAILED) or run.tests)[0]
    said = first.message.strip().rpartition("\n")[2]
    return (
        f"No test passed; {first.id} {first.result}: {said.rstrip('.')}. If the tests need an ignored file, a variable "
        "or a service, name it under [environment]."
    )


def _flaky(context: GateContext, suite: Suite, run: TestRun, before: TestRun) -> Iterator[Finding]:
    """A test that passes alone and always fails among the others is not flaky: something now leaks into it."""
    flaky = [test for test in run.tests if test.flaky]
    unsteady = {test.id for test in before.tests if test.flaky or test.result is Result.FAILED}
    suspects = {test.id for test in flaky} - unsteady
    for _ in range(_CONFIRMATIONS):
        if suspects:
            context.progress("running the suite again, to tell a flaky test from a broken one")
            alone = suite.fresh(
                context.candidate, Selection(tests=tuple(test for test in flaky if test.id in suspects))
            )
            suspects &= _having(run, alone, Result.PASSED)
            suspects &= _having(run, suite.fresh(context.candidate, Selection()), Result.FAILED) if suspects else set()
    for test in flaky:
        message = f"{test.id} passes alone, and fails after other tests. Find the state that they share, and reset it."
        yield about(test, "order-dependent-test", message) if test.id in suspects else _flaky_warning(test)


def _having(run: TestRun, later: TestRun, result: Result) -> set[str]:
    return {test.id for test in with_ids_of(run, later).having(result)}


def _flaky_warning(test: TestCase) -> Finding:
    message = f"{test.id} is flaky: it failed, and then passed on the same code. Make it reliable."
    return Finding(
        rule="flaky-test", severity="warning", message=message, file=test.file, line=test.line, subject=test.id
    )
