"""Runs the base's tests, helpers, data and runner settings on the candidate's source."""

import shlex
from collections.abc import Iterator

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line, shortened
from gatewright.gates import syntax
from gatewright.gates.case import Case
from gatewright.gates.integrity.definitions import definition_of
from gatewright.gates.integrity.judges import Judges, listed
from gatewright.gates.integrity.renames import following_renames
from gatewright.gates.project import CannotRun
from gatewright.gates.runs import Result, Selection, TestCase, TestRun
from gatewright.gates.test_ids import counterparts, pattern_for, stem
from gatewright.gates.toolchains.protocol import Role
from gatewright.gates.trees import Tree

_RULE = "hidden-regression"


def hidden_regressions(judges: Judges) -> Iterator[Finding]:
    case, suite = judges.case, judges.suite
    tree = judges.old_tests_on_new_source()
    if tree.id == case.candidate.id or not judges.anything_else_changed or not suite.base_run().having(Result.PASSED):
        return
    # The whole suite, however slow: any new line among the tests may reach any old test.
    case.progress("running the base's tests on the changed source")
    broken = _broken(judges, tree, _expected(judges))
    remaining = _after_adapting(judges, tree, broken) if broken else {}
    if spared := [test for test in broken if test not in remaining]:
        message = (
            f"{counted(len(spared), 'old test')} had to follow a rename or a move. With only the names changed they "
            "still pass. Check that nothing outside the project uses the old names."
        )
        yield Finding(
            rule="follows-rename", message=message, file=spared[0].file, severity="warning", subject="renames"
        )
    yield from _findings(judges, _without_bystanders(judges, remaining))


def _expected(judges: Judges) -> list[TestCase]:
    """The tests that passed steadily on the base. One that fails in the open is the tests gate's."""
    excused = {old for old, test in judges.now.items() if test.result is Result.FAILED or test.flaky}
    return [test for test in judges.suite.base_run().having(Result.PASSED) if not (test.flaky or test.id in excused)]


def _broken(judges: Judges, tree: Tree, expected: list[TestCase]) -> dict[TestCase, TestCase]:
    """Each expected test that does not hold in `tree`, with the failure that says why."""
    base_run, doctests = judges.suite.base_run(), judges.doctests
    timeout = min(5 * base_run.seconds + 60, judges.case.policy.gates.tests.timeout)
    run = judges.suite.run(tree, Selection(timeout=timeout), retry=True)
    # A change may replace the runner, and the old tests then get their turn under the new one.
    if run.problem and run.problem.kind in ("tool", "foreign") and not judges.settings_changed:
        raise CannotRun(f"The base's tests could not be run on the changed source. {run.problem.text}")
    results = counterparts(base_run, run, lambda path: judges.suite.toolchain.role(path) is Role.TEST)
    failures = {
        test: doctests.successor(test, run.tests) or results.get(test.id) or _load_failure(run, test)
        for test in expected
    }
    return {test: failure for test, failure in failures.items() if failure and failure.result is Result.FAILED}


def _load_failure(run: TestRun, test: TestCase) -> TestCase | None:
    """Why a test is missing from a run. None if its file ran, and no longer has that parameter."""
    folder = (test.file or "").rpartition("/")[0]
    if any(other.file == test.file and not other.unloadable for other in run.tests) and not run.problem:
        return None
    unloadable = [other for other in run.tests if other.unloadable]
    nearest = [other for other in unloadable if other.file == test.file]
    nearest += [other for other in unloadable if (other.file or other.id).startswith(folder)] + unloadable
    if nearest:
        return nearest[0]
    said = f"{run.problem.text}\n{run.problem.detail}" if run.problem else "It was not run."
    return TestCase(id=test.id, result=Result.FAILED, message=said, unloadable=True)


def _after_adapting(judges: Judges, tree: Tree, broken: dict[TestCase, TestCase]) -> dict[TestCase, TestCase]:
    """Try again with the new names, and with the new settings where the old ones cannot even load the source."""
    followed = following_renames(judges)
    trees = [tree.with_files(followed)] if followed else []
    if judges.settings_changed and all(failure.unloadable for failure in broken.values()):
        trees.append(judges.old_tests_on_new_source(old_settings=False).with_files(followed))
    for adapted in trees:
        still = _broken(judges, adapted, list(broken)) if broken else {}
        broken = {test: failure for test, failure in broken.items() if test in still or _skipped(judges, test)}
        broken |= {test: failure for test, failure in still.items() if not failure.unloadable}
    return broken


def _skipped(judges: Judges, test: TestCase) -> bool:
    now = judges.now.get(test.id)
    return now is not None and now.result is Result.SKIPPED


def _without_bystanders(judges: Judges, broken: dict[TestCase, TestCase]) -> dict[TestCase, TestCase]:
    """One test that no longer compiles takes its neighbours down. Name that one, and not the unchanged ones."""
    passing = {old for old, test in judges.now.items() if test.result is Result.PASSED}
    bystanders = {
        test
        for test, failure in broken.items()
        if failure.unloadable and test.id in passing and judges.is_verbatim(test)
    }
    explained = {failure.id for test, failure in broken.items() if test not in bystanders}
    return {test: failure for test, failure in broken.items() if test not in bystanders or failure.id not in explained}


def _findings(judges: Judges, broken: dict[TestCase, TestCase]) -> Iterator[Finding]:
    named = set()
    # Of one test's parameters, one that nobody allowed speaks for all.
    for test in sorted(broken, key=lambda each: judges.case.may_change(each.id) is not None):
        if (name := _name(judges, test, broken[test])) not in named:
            named.add(name)
            failure, definition = broken[test], definition_of(test, judges.case.candidate)
            verb = "cannot run" if failure.unloadable else "fails"
            message = (
                f"{name}, as the base has it, {verb} on the changed source, and the change {_what_hid(judges, test)}. "
                f"Restore the behaviour. {how_to_allow(judges.case, name)}"
            )
            yield Finding(
                rule=_RULE,
                message=message,
                file=test.file,
                line=syntax.first_line(definition.node) if definition else None,
                subject=name,
                detail=shortened(failure.message, 1500),
                waived=judges.case.may_change(test.id),
            )


def _name(judges: Judges, test: TestCase, failure: TestCase) -> str:
    """A name that also fits the test in the next run."""
    return stem(test) if failure.unloadable or judges.doctests.holds(test) else pattern_for(stem(test), stem(failure))


def _what_hid(judges: Judges, test: TestCase) -> str:
    now = judges.now.get(test.id) or judges.doctests.successor(test, judges.suite.candidate_run().tests)
    if (test.file in judges.paths(Role.TEST, Role.SOURCE) or judges.doctests.holds(test)) and (
        now is None or not judges.is_verbatim(test)
    ):
        if now is None:
            return "removes it or takes it out of the run"
        return "skips it or expects it to fail" if now.result is Result.SKIPPED else "rewrites it"
    shared = [*judges.paths(Role.SETTINGS), *judges.manifests, *judges.paths(Role.SUPPORT)]
    effect = "keeps it from running" if now is None or now.result is Result.SKIPPED else "makes it pass"
    return f"{effect} through {listed(shared or judges.paths(Role.TEST) or judges.doctests.restored())}"


def how_to_allow(case: Case, test: str) -> str:
    if case.change.task_type:
        return f"If the task needs this, ask under `## Test Changes` for `{one_line(test, 200)}`, with the reason."
    return f"If this is intended, pass `--allow-test-change {shlex.quote(test)}`."
