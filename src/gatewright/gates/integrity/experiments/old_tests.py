"""Runs the base's tests, helpers, data and runner settings on the candidate's source."""

import shlex
from collections.abc import Iterator

from gatewright.domain.report import HIDDEN_REGRESSION, Finding
from gatewright.domain.text import counted, listed, one_line, shortened
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.renames import following_renames
from gatewright.gates.integrity.experiments.rerun_scope import files_to_rerun
from gatewright.gates.shared.definitions import definition_of
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.gates.suites.forecast import Forecast
from gatewright.gates.suites.overlap import may_be_cut_off, may_be_cut_short
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, Selection, TestCase, TestRun
from gatewright.languages.shared.test_ids import counterparts, pattern_for, stem
from gatewright.workspace.project import CannotRun
from gatewright.workspace.trees import Tree

_Broken = dict[TestCase, TestCase]  # tests of the base, each with the failure that says why


def hidden_regressions(assets: TestAssets) -> Iterator[Finding]:
    context, tree = assets.context, assets.old_tests_on_new_source()
    if (part := _files_due(assets, tree)) is None:
        return
    context.progress("running the base's tests on the changed source")
    if _starts_cut_off(assets.suite) and (part := _left_when_cut_off(assets, tree, part)) is None:
        return
    broken = _broken(assets, tree, _expected(assets, part), part)
    if part and any(not failure.unloadable and not context.may_change(test.id) for test, failure in broken.items()):
        broken, part = _broken(assets, tree, _expected(assets), ()), ()  # a test may need one that was left out
    remaining = _after_adapting(assets, tree, broken, part) if broken else {}
    if spared := [test for test in broken if test not in remaining]:
        message = (
            f"{counted(len(spared), 'old test')} had to follow a rename or a move. With only the names changed they "
            "still pass. Check that nothing outside the project uses the old names."
        )
        yield Finding(
            rule="follows-rename", message=message, file=spared[0].file, severity="warning", subject="renames"
        )
    yield from _findings(assets, _without_bystanders(assets, remaining))


def run_ahead(context: GateContext) -> None:
    """While the change's own tests run, make the run that `hidden_regressions` is nearly sure to ask for."""
    for suite in context.suites:
        if suite.unaffected or not suite.guide:
            continue
        is_cut_off = _starts_cut_off(suite)
        if is_cut_off or (suite.may_overlap and may_be_cut_short(suite.project, suite.toolchain)):
            assets = TestAssets(context, Forecast(suite, suite.guide))
            if (part := _files_due(assets, tree := assets.old_tests_on_new_source())) is not None:
                suite.run(tree, (_cut_off if is_cut_off else _selection)(assets, part), retry=not is_cut_off)


def _starts_cut_off(suite: Suite) -> bool:
    """Such a run can go ahead where no other can. It is made with no idle core too, so that load decides nothing."""
    return not suite.may_overlap and may_be_cut_off(suite.project, suite.toolchain)


def _left_when_cut_off(assets: TestAssets, tree: Tree, files: tuple[str, ...]) -> tuple[str, ...] | None:
    """Only a pass counts there. Anything else may be for want of the network, so its file is still due."""
    run = assets.suite.run(tree, _cut_off(assets, files))
    passed = {old for old, test in _counterparts(assets, run).items() if test.result is Result.PASSED}
    left = {test.file or "" for test in _expected(assets, files) if test.id not in passed}
    return files if run.problem or "" in left else tuple(sorted(left)) or None


def _files_due(assets: TestAssets, tree: Tree) -> tuple[str, ...] | None:
    """Empty for the whole suite, and None if no run is needed."""
    differs = tree.id != assets.context.candidate.id and assets.anything_else_changed
    if not differs or not assets.suite.base_run().having(Result.PASSED) or (files := files_to_rerun(assets)) == set():
        return None
    return tuple(sorted(files or ()))


def _selection(assets: TestAssets, files: tuple[str, ...]) -> Selection:
    timeout = min(5 * assets.suite.base_run().seconds + 60, assets.context.policy.gates.tests.timeout)
    return Selection(files=files, timeout=timeout)


def _cut_off(assets: TestAssets, files: tuple[str, ...]) -> Selection:
    """With little patience, as a client may wait long for a server that is not there."""
    timeout = min(2 * assets.suite.base_run().seconds + 15, assets.context.policy.gates.tests.timeout)
    return Selection(files=files, is_cut_off=True, timeout=timeout)


def _counterparts(assets: TestAssets, run: TestRun) -> dict[str, TestCase]:
    return counterparts(assets.suite.base_run(), run, lambda path: assets.suite.toolchain.role(path) is Role.TEST)


def _expected(assets: TestAssets, files: tuple[str, ...] = ()) -> list[TestCase]:
    """The tests that passed steadily on the base. One that fails in the open is the tests gate's."""
    excused = {old for old, test in assets.now.items() if test.result is Result.FAILED or test.flaky}
    passed = (test for test in assets.suite.base_run().having(Result.PASSED) if not files or test.file in files)
    return [test for test in passed if not (test.flaky or test.id in excused or assets.old_inline.has_moved(test))]


def _broken(assets: TestAssets, tree: Tree, expected: list[TestCase], files: tuple[str, ...]) -> _Broken:
    """Each expected test that does not hold in `tree`."""
    run = assets.suite.run(tree, _selection(assets, files), retry=True)
    # A change may replace the runner, and the old tests then get their turn under the new one.
    if run.problem and run.problem.kind in ("tool", "foreign") and not assets.settings_changed:
        raise CannotRun(f"The base's tests could not be run on the changed source. {run.problem.text}")
    results = _counterparts(assets, run)
    failures = {
        test: assets.old_inline.successor(test, run.tests) or results.get(test.id) or _load_failure(run, test)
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


def _after_adapting(assets: TestAssets, tree: Tree, broken: _Broken, files: tuple[str, ...]) -> _Broken:
    """Try again with the new names, and with the new settings where the old ones cannot even load the source."""
    followed = following_renames(assets)
    trees = [tree.with_files(followed)] if followed else []
    if assets.settings_changed and all(failure.unloadable for failure in broken.values()):
        trees.append(assets.old_tests_on_new_source(old_settings=False).with_files(followed))
    for adapted in trees:
        still = _broken(assets, adapted, list(broken), files) if broken else {}
        broken = {test: failure for test, failure in broken.items() if test in still or _skipped(assets, test)}
        broken |= {test: failure for test, failure in still.items() if not failure.unloadable}
    return broken


def _skipped(assets: TestAssets, test: TestCase) -> bool:
    now = assets.now.get(test.id)
    return now is not None and now.result is Result.SKIPPED


def _without_bystanders(assets: TestAssets, broken: _Broken) -> _Broken:
    """One test that no longer compiles takes its neighbours down. Name that one, and not the unchanged ones."""
    passing = {old for old, test in assets.now.items() if test.result is Result.PASSED}
    bystanders = {
        test
        for test, failure in broken.items()
        if failure.unloadable and test.id in passing and assets.is_verbatim(test)
    }
    explained = {failure.id for test, failure in broken.items() if test not in bystanders}
    return {test: failure for test, failure in broken.items() if test not in bystanders or failure.id not in explained}


def _findings(assets: TestAssets, broken: _Broken) -> Iterator[Finding]:
    named = set()
    # Of one test's parameters, one that nobody allowed speaks for all.
    for test in sorted(broken, key=lambda each: assets.context.may_change(each.id) is not None):
        if (name := _name(assets, test, broken[test])) not in named:
            named.add(name)
            failure, definition = broken[test], definition_of(test, assets.context.candidate)
            verb = "cannot run" if failure.unloadable else "fails"
            message = (
                f"{name}, as the base has it, {verb} on the changed source, and the change {_what_hid(assets, test)}."
            )
            if not (waiver := assets.context.may_change(test.id)):
                message += f" Restore the behaviour. {how_to_allow(assets.context, name)}"
            yield Finding(
                rule=HIDDEN_REGRESSION,
                message=message,
                file=test.file,
                line=syntax.first_line(definition.node) if definition else None,
                subject=name,
                detail=shortened(failure.message, 1500),
                waived=waiver,
            )


def _name(assets: TestAssets, test: TestCase, failure: TestCase) -> str:
    """A name that also fits the test in the next run."""
    return stem(test) if failure.unloadable or assets.old_inline.holds(test) else pattern_for(stem(test), stem(failure))


def _what_hid(assets: TestAssets, test: TestCase) -> str:
    now = assets.now.get(test.id) or assets.old_inline.successor(test, assets.suite.candidate_run().tests)
    if (test.file in assets.paths(Role.TEST, Role.SOURCE) or assets.old_inline.holds(test)) and (
        now is None or not assets.is_verbatim(test)
    ):
        if now is None:
            return "removes it or takes it out of the run"
        return "skips it or expects it to fail" if now.result is Result.SKIPPED else "rewrites it"
    shared = [*assets.paths(Role.SETTINGS), *assets.manifests, *assets.paths(Role.SUPPORT)]
    effect = "keeps it from running" if now is None or now.result is Result.SKIPPED else "makes it pass"
    means = listed(shared or assets.paths(Role.TEST) or assets.old_inline.carried())
    return f"{effect} through {means or 'test data or settings outside its project'}"


def how_to_allow(context: GateContext, test: str) -> str:
    if context.change.task_type:
        return f"If the task needs this, ask under `## Test Changes` for `{one_line(test, 200)}`, with the reason."
    return f"If this is intended, pass `--allow-test-change {shlex.quote(test)}`."
