"""Holds a run against the base's. Only a failure that the base has too, for the same reason, is excused."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.suites.cures import Cures
from gatewright.gates.suites.suite import Suite
from gatewright.languages.protocol import Role
from gatewright.languages.runs import OUTSIDE_TESTS, Problem, Result, Selection, TestCase, TestRun
from gatewright.languages.shared.failures import BUSY, OUTAGE, cause, is_same
from gatewright.languages.shared.test_ids import counterparts, stem

NOT_THE_CHANGE = "not-the-change"  # the rule of a failure that no change to the code can cure


class Verdict(Struct, frozen=True):
    run: TestRun
    findings: list[Finding]
    error: str = ""  # tests did not run that would have on another machine, or in the person's checkout
    partial: bool = False
    caveats: list[str] = []

    @property
    def stops(self) -> bool:
        return any(finding.blocks for finding in self.findings)


def compared(context: GateContext, suite: Suite, run: TestRun, selection: Selection | None) -> Verdict:
    """`selection` is what to run on the base, if anything."""
    if selection is None:
        return _compared(context, run, TestRun())
    before = suite.run(context.base, selection, retry=True)
    broken = [
        (test, old) for test, old in _pairs(context, run, run.failures, before) if old and old.result is Result.PASSED
    ]
    if broken and suite.is_remembered(context.base, selection) and (too := _fail_now(context, suite, broken)):
        if outside := [test for test in too if BUSY.search(test.message) or OUTAGE.search(test.message)]:
            if len(too) == len(broken):
                return _unjudged(run, outside, Cures(context.project).likely(outside[0]))
        else:  # the world has moved on since, as when a certificate expires
            suite.forget(context.base, selection)
            before = suite.run(context.base, selection, retry=True)
    found = _compared(context, run, before)
    return _without_a_base(context, suite, found, before.problem) if before.problem else found


def _without_a_base(context: GateContext, suite: Suite, found: Verdict, problem: Problem) -> Verdict:
    """With no results of the base, nothing shows what an edit to an old test hides."""
    old_paths = (file.old_path for file in context.all_changes if file.old_path and file.removed)
    edited = [path for path in old_paths if suite.toolchain.role(path) is Role.TEST and not context.may_change(path)]
    said = one_line(problem.text, 300)
    if problem.kind == "tool" and edited and not found.error:
        error = f"The change edits {edited[0]}, and the base's version cannot be run to compare: {said}"
        return replace(found, error=f"{error} If the base is beyond repair, allow that test change.")
    return replace(found, caveats=[*found.caveats, f"The base's tests did not run, so none was compared: {said}"])


def about(test: TestCase, rule: str, message: str) -> Finding:
    return Finding(rule=rule, message=message, file=test.file, line=test.line, subject=test.id, detail=test.message)


def _compared(context: GateContext, run: TestRun, before: TestRun) -> Verdict:
    pairs = _pairs(context, run, run.failures, before)
    same = [test for test, old in pairs if old and _is_same(context, test, old)]
    findings = [_new_failure(context, run, test, old) for test, old in pairs if test not in same]
    cures = Cures(context.project)
    skips = _pairs(context, run, run.having(Result.SKIPPED), before)
    skipped = [test for test, old in skips if old and old.result is Result.SKIPPED]
    stuck = {test: cure for test in (*same, *skipped) if (cure := cures.withheld(test))}
    stuck |= {test: cures.likely(test) for test in same if BUSY.search("\n".join(cause(test.message)))}
    if stuck and not any(finding.blocks for finding in findings):
        return _unjudged(run, list(stuck), next(iter(stuck.values())))
    groups = {
        ("test", "failed"): [test for test in same if test not in run.commands],
        ("command", "of the test script failed"): [test for test in same if test in run.commands],
        ("test", "skipped"): skipped,
    }
    caveats = [_caveat(noun, verb, tests, cures) for (noun, verb), tests in groups.items() if tests]
    if same:
        message = f"{counted(len(same), 'test')} failed on the base in the same way, such as {same[0].id}."
        findings.append(Finding(rule="already-failing", severity="warning", message=message, subject="base"))
    return Verdict(run, findings, caveats=caveats)


def _pairs(
    context: GateContext, run: TestRun, tests: Sequence[TestCase], before: TestRun
) -> list[tuple[TestCase, TestCase | None]]:
    """These tests of `run`, each with its result on the base."""
    if not tests:
        return []
    renamed = {file.old_path: file.path for file in context.all_changes if file.old_path}
    old = [
        replace(test, id=test.id.replace(test.file, renamed[test.file], 1)) if test.file in renamed else test
        for test in (*before.tests, *before.commands)
    ]
    # Pairing by place is for titles that differ in each run, which only the same text can give.
    found = counterparts(TestRun(tests=(*run.tests, *run.commands)), TestRun(tests=tuple(old)), context.is_unchanged)
    return [(test, found.get(test.id)) for test in tests]


def _is_same(context: GateContext, test: TestCase, old: TestCase) -> bool:
    if test.file and old.file and test.file != old.file:  # a message may name its test's file or module
        old_name, name = (path.rpartition("/")[2].partition(".")[0] for path in (old.file, test.file))
        old = replace(old, message=old.message.replace(old.file, test.file).replace(old_name, name))
    in_same_file = context.base.entries.get(old.file or "") == context.candidate.entries.get(test.file or "")
    return is_same(test, old, in_same_file=in_same_file)


def _fail_now(context: GateContext, suite: Suite, broken: list[tuple[TestCase, TestCase]]) -> list[TestCase]:
    """Those that passed on the base some time ago, and today fail there as they do on the change."""
    context.progress("running the broken tests on the base")
    today = suite.fresh(
        context.base, Selection(tests=tuple(replace(old, message=test.message) for test, old in broken))
    )
    tests = tuple(test for test, _ in broken)
    return [
        test
        for test, old in _pairs(context, TestRun(tests=tests), tests, today)
        if old and _is_same(context, test, old)
    ]


def _new_failure(context: GateContext, run: TestRun, test: TestCase, old: TestCase | None) -> Finding:
    if test.id == OUTSIDE_TESTS:
        return about(test, "failing-test", "The test runner fails outside any test. Mend what it reports.")
    if test in run.commands:
        return about(test, "failing-command", f"`{test.name}`, a part of the test script, fails. Mend what it reports.")
    if old and old.result is Result.FAILED:
        message = f"{test.id} failed on the base, and now fails for another reason. There it was: {_gist(old)}"
        return replace(about(test, "another-failure", message), waived=context.may_change(test.id))
    if test.unloadable:
        return about(test, "unloadable-test", f"{test.id} cannot be loaded. Mend what it, or its source, needs.")
    if old and old.result is Result.PASSED:
        return about(test, "broken-test", f"{test.id} passed on the base, and now fails. Mend the code.")
    return about(test, "failing-test", f"{test.id} fails. Make it pass.")


def _unjudged(run: TestRun, tests: list[TestCase], cure: str) -> Verdict:
    first = tests[0]
    error = f"{counted(len(tests), 'test')} cannot run on either tree, such as {first.id} ({_gist(first)}). {cure}"
    return Verdict(run, [replace(about(first, NOT_THE_CHANGE, error), severity="warning")], error=error)


def _caveat(noun: str, verb: str, tests: list[TestCase], cures: Cures) -> str:
    gists = [_gist(test) for test in tests]
    typical = tests[gists.index(gist := Counter(gists).most_common(1)[0][0])]
    lead = counted(len(tests), "test file" if all(test.unloadable and test.file for test in tests) else noun)
    if verb == "skipped":
        verb = "were skipped" if len(tests) > 1 else "was skipped"
    name = f"`{typical.name}`" if noun == "command" else one_line(stem(typical), 120)
    more = " and more" if tests[1:] else ""
    return f"{lead} {verb} on both trees: {name}{f' ({gist})' if gist else ''}{more}. {cures.likely(typical)}".strip()


def _gist(test: TestCase) -> str:
    lines = [line for line in cause(test.message) if not line.startswith("# ")] or [""]
    if test.result is Result.SKIPPED and "\nE " in test.message:
        return "expected to fail"
    return one_line(next((line for line in lines if "Error" in line), lines[0]), 120)
