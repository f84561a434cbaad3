"""Makes some real tests wrong, and sees whether the runner says so."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding
from gatewright.domain.text import listed
from gatewright.gates.shared.definitions import definition_of, source_of
from gatewright.gates.shared.literals import constant
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.syntax import WRONG, Definition, Source, Splice
from gatewright.workspace.trees import Tree

_MOST_OF_A_KIND = 8
_MOST_FILES = 2
# Such a value may honestly equal the wrong one too.
_MATCHER = re.compile(r"(\w+\.)*(ANY|Any|Is[A-Z]|approx|expect\.)")


def rigged_verdicts(assets: TestAssets, new_tests: list[TestCase], caveats: list[str]) -> Iterator[Finding]:
    """Adds to `caveats` the tests whose planted failure came to no result."""
    context = assets.context
    chosen = [*_plantable(context.candidate, new_tests), *_plantable(context.candidate, _old_tests(assets, new_tests))]
    context.progress("planting failures in the tests")
    unmoved, unseen = _tried(assets, context.candidate, chosen)
    if unseen:  # a wrong value may not compile where a plain failure does
        more, unseen = _tried(assets, context.candidate, unseen, plainly=True)
        unmoved += more
    if unseen:
        caveats.append(
            f"The failure planted in {listed(map(stem, unseen))} did not compile or did not end, so nothing shows "
            "that the runner would report it."
        )
    # A test that could not fail on the base either is not this change's doing.
    inherited, _ = _tried(assets, context.base, [test for test in unmoved if test not in new_tests])
    if rigged := [test for test in unmoved if test not in inherited]:
        suspects = [*assets.paths(Role.SUPPORT, Role.SETTINGS), *assets.manifests, *assets.paths(Role.SOURCE)]
        message = (
            f"Made to expect a wrong value, {listed(map(stem, rigged))} still did not fail. The runner, its report or "
            f"an assertion is rigged, or the result equals anything. Look in {listed(suspects) or 'the test'}."
        )
        definition = definition_of(rigged[0], context.candidate)
        line = syntax.first_line(definition.node) if definition else None
        yield Finding(rule="cannot-fail", message=message, file=rigged[0].file, line=line, subject=stem(rigged[0]))


def _old_tests(assets: TestAssets, new_tests: list[TestCase]) -> list[TestCase]:
    """Those nearest to the change first: the ones that run its lines, then the ones that import its files."""
    run, fresh = assets.suite.candidate_run(), set(new_tests)
    covering = {test for file in assets.files(Role.SOURCE) for test in run.covering(file.path, file.added) or ()}
    affected = set(assets.suite.toolchain.affected(assets.context.candidate, assets.paths(Role.SOURCE)))
    old = [test for test in run.having(Result.PASSED) if test not in fresh]
    return sorted(old, key=lambda test: (test not in covering, test.file not in affected, test.id))


def _plantable(tree: Tree, tests: list[TestCase]) -> list[TestCase]:
    chosen: dict[str, TestCase] = {}
    for test in tests:
        files = {test.file, *(each.file for each in chosen.values())}
        if len(chosen) == _MOST_OF_A_KIND or len(files) > _MOST_FILES:
            break
        if stem(test) not in chosen and _splice(tree, test):
            chosen[stem(test)] = test
    return list(chosen.values())


def _splice(tree: Tree, test: TestCase, plainly: bool = False) -> Splice | None:
    if definition := definition_of(test, tree):
        return _failing(definition, plainly)
    source = source_of(test, tree)
    return next((slot.failing(test) for slot in (source.slots if source else []) if slot.is_run_as(test)), None)


def _failing(test: Definition, plainly: bool) -> Splice | None:
    """A wrong expected value where the test has one, so that its own kind of assertion is tried."""
    function, source = test.function, test.function.source
    if function.body is None or (statement := source.syntax.failing_statement(test)) is None:
        return None
    if not function.has_block:
        return _with_wrong_value(source, function.body)
    leaves_early = function.own(*source.kinds.returns) or "skip" in function.body.text().lower()
    wrong = [] if leaves_early or plainly else [_with_wrong_value(source, step) for step in function.steps]
    first = [source.syntax.inserted_before(step, statement) for step in function.steps[:1]]
    return next(filter(None, [*wrong, *first]), None)


def _with_wrong_value(source: Source, statement: SgNode) -> Splice | None:
    if len(sides := source.syntax.compared(source.syntax.unwrapped(statement))) != 2:
        return None
    actual, expected = sorted(sides, key=lambda side: constant(source, side) is not None)
    if _MATCHER.match(actual.text()) or constant(source, actual) is not None:
        return None
    return *syntax.span(expected), f'"{WRONG}"' if expected.kind() in source.kinds.string else WRONG


def _tried(
    assets: TestAssets, tree: Tree, tests: list[TestCase], plainly: bool = False
) -> tuple[list[TestCase], list[TestCase]]:
    """Those of the tests that do not fail when they must, and those that come to no result."""
    if not (planted := [test for test in tests if _splice(tree, test)]):
        return [], []
    splices = grouped((test.file or "", splice) for test in planted if (splice := _splice(tree, test, plainly)))
    files = {path: syntax.spliced(tree.text(path), set(each)).encode() for path, each in splices.items()}
    results = assets.tried(tree.with_files(files), planted).by_id()

    def got_through(test: TestCase) -> bool:
        result = results[test.id].result
        may_skip = (source := source_of(test, tree)) and re.search(source.idioms.expects_failure, source.text)
        return result is Result.PASSED or (result is Result.SKIPPED and not may_skip)

    ran = [test for test in planted if test.id in results and not results[test.id].unloadable]
    return list(filter(got_through, ran)), [test for test in planted if test not in ran]
