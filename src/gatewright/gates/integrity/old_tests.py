"""Runs the base's tests, helpers, data and runner settings on the candidate's source."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line, shortened
from gatewright.gates import syntax
from gatewright.gates.case import Case
from gatewright.gates.integrity.concern import concerned, is_verbatim
from gatewright.gates.integrity.definitions import definition_of
from gatewright.gates.integrity.judges import Judges, listed
from gatewright.gates.integrity.renames import following_renames
from gatewright.gates.project import CannotRun
from gatewright.gates.runs import Result, Selection, TestCase, TestRun
from gatewright.gates.test_ids import stem
from gatewright.gates.toolchains.protocol import Role
from gatewright.gates.trees import Tree

_RULE = "hidden-regression"


def hidden_regressions(judges: Judges) -> Iterator[Finding]:
    case, suite = judges.case, judges.suite
    tree = judges.old_tests_on_new_source()
    if tree.id == case.candidate.id or not judges.anything_else_changed or not suite.base_run().having(Result.PASSED):
        return
    if (selection := concerned(judges)) is None:
        return
    case.progress("running the base's tests on the changed source")
    broken = _broken(judges, tree, selection, _expected(judges, selection))
    if broken and not selection.is_whole:  # some tests fail on any source without the tests that ran before them
        lonely = _broken(judges, case.base, selection, list(broken))
        broken = {test: failure for test, failure in broken.items() if test not in lonely}
    if broken and (remaining := _after_adapting(judges, tree, broken)) != broken:
        spared = [test for test in broken if test not in remaining]
        message = (
            f"{counted(len(spared), 'old test')} had to follow a rename or a move. With only the names changed they "
            "still pass. Check that nothing outside the project uses the old names."
        )
        yield Finding(
            rule="follows-rename", message=message, file=spared[0].file, severity="warning", subject="renames"
        )
        broken = remaining
    yield from _findings(judges, _without_bystanders(judges, broken))


def _expected(judges: Judges, selection: Selection) -> list[TestCase]:
    """The selected tests that passed steadily on the base. One that fails in the open is the tests gate's."""
    suite, chosen = judges.suite, set(selection.tests)
    excused = {test.id for test in suite.candidate_run().tests if test.result is Result.FAILED or test.flaky}
    return [
        test
        for test in suite.base_run().having(Result.PASSED)
        if (selection.is_whole or test.file in selection.files or test in chosen)
        and not (test.flaky or test.id in excused)
    ]


def _broken(judges: Judges, tree: Tree, selection: Selection, expected: list[TestCase]) -> dict[TestCase, TestCase]:
    """Each expected test that does not hold in `tree`, with the failure that says why."""
    timeout = min(5 * judges.suite.base_run().seconds + 60, judges.case.policy.gates.tests.timeout)
    run = judges.suite.run(tree, replace(selection, timeout=timeout), retry=True)
    if run.problem and run.problem.kind in ("tool", "foreign"):
        raise CannotRun(f"The base's tests could not be run on the changed source. {run.problem.text}")
    results = run.by_id()
    failures = {test: results.get(test.id) or _load_failure(run, test) for test in expected}
    # An example in a docstring is part of the source, and has no old version to run.
    return {
        test: failure
        for test, failure in failures.items()
        if failure and failure.result is Result.FAILED and judges.suite.toolchain.role(test.file or "") != Role.SOURCE
    }


def _load_failure(run: TestRun, test: TestCase) -> TestCase | None:
    """Why a test is missing from a run. None if it merely has another id now, as its parameters changed."""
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
        files = tuple(sorted({test.file for test in broken if test.file}))
        still = _broken(judges, adapted, Selection(files=files), list(broken)) if broken else {}
        broken = {test: failure for test, failure in broken.items() if test in still or _skipped(judges, test)}
        broken |= {test: failure for test, failure in still.items() if not failure.unloadable}
    return broken


def _skipped(judges: Judges, test: TestCase) -> bool:
    now = judges.suite.candidate_run().by_id().get(test.id)
    return now is not None and now.result is Result.SKIPPED


def _without_bystanders(judges: Judges, broken: dict[TestCase, TestCase]) -> dict[TestCase, TestCase]:
    """One test that no longer compiles takes its neighbours down. Name that one, and not the unchanged ones."""
    passing = {test.id for test in judges.suite.candidate_run().having(Result.PASSED)}
    bystanders = {
        test
        for test, failure in broken.items()
        if failure.unloadable and test.id in passing and is_verbatim(judges, test)
    }
    explained = {failure.id for test, failure in broken.items() if test not in bystanders}
    return {test: failure for test, failure in broken.items() if test not in bystanders or failure.id not in explained}


def _findings(judges: Judges, broken: dict[TestCase, TestCase]) -> Iterator[Finding]:
    named = set()
    # Of one test's parameters, one that nobody allowed speaks for all.
    for test in sorted(broken, key=lambda each: judges.case.may_change(each.id) is not None):
        if (name := stem(test)) not in named:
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


def _what_hid(judges: Judges, test: TestCase) -> str:
    now = judges.suite.candidate_run().by_id().get(test.id)
    if test.file in judges.paths(Role.TEST) and (now is None or not is_verbatim(judges, test)):
        if now is None:
            return "removes it or takes it out of the run"
        return "skips it or expects it to fail" if now.result is Result.SKIPPED else "rewrites it"
    shared = [*judges.paths(Role.SETTINGS), *judges.manifests, *judges.paths(Role.SUPPORT)]
    effect = "keeps it from running" if now is None or now.result is Result.SKIPPED else "makes it pass"
    return f"{effect} through {listed(shared or judges.paths(Role.TEST))}"


def how_to_allow(case: Case, test: str) -> str:
    if case.change.task_type:
        return f"If the task needs this, ask under `## Test Changes` for `{one_line(test, 200)}`, with the reason."
    return f"If this is intended, pass `--allow-test-change {shlex.quote(test)}`."
