"""Compares the tests that ran on the candidate with those that ran on the base."""

from collections import defaultdict
from collections.abc import Iterator

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, listed
from gatewright.gates.integrity.experiments.old_tests import how_to_allow
from gatewright.gates.shared.definitions import definition_of
from gatewright.gates.shared.edits import mentions
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.test_ids import stem

Running = dict[str | None, set[str]]  # each file's tests that ran, by their own names


def stopped_tests(assets: TestAssets, reported: set[str]) -> Iterator[Finding]:
    """`reported` names the tests that have a finding already."""
    ran = [test for test in assets.suite.candidate_run().tests if test.result is not Result.SKIPPED]
    running: Running = defaultdict(set)
    for test in ran:
        running[test.file].add(_own_name(test))
    accounted_for = reported | {stem(test) for test in ran}
    still_run = {old for old, test in assets.now.items() if test.result is not Result.SKIPPED}
    quiet, dropped = defaultdict(list), defaultdict(list)
    for name, test in {stem(test): test for test in assets.suite.base_run().having(Result.PASSED)}.items():
        if name in accounted_for or test.id in still_run or assets.old_inline.successor(test, ran):
            continue
        if _has_successor(assets, test, running):
            continue
        if _is_still_there(assets, test, running):
            quiet[test.file, assets.context.may_change(test.id)].append(test)
        else:
            dropped[test.file].append(test)
    yield from (_stopped(assets, tests) for tests in quiet.values())
    for file, tests in dropped.items():
        message = f"The change removes or skips {counted(len(tests), 'passing test')}: {_names(tests)}. Is that meant?"
        yield Finding(rule="test-dropped", message=message, file=file, severity="warning", subject=_names(tests))


def _own_name(test: TestCase) -> str:
    return stem(test).rpartition("::")[2]


def _has_successor(assets: TestAssets, test: TestCase, running: Running) -> bool:
    """Whether it was moved or renamed: a test with its name or its body runs in a changed file."""
    changed = [file.path for file in assets.context.changes if running[file.path]]
    before = definition_of(test, assets.context.base)
    if before is None or before.function.body is None:
        return any(_own_name(test) in running[path] for path in changed)
    body = syntax.squeezed(before.function.body.text())
    sources = syntax.sources_in(assets.context.candidate, changed)
    successors = (each for source in sources for each in source.tests if each.name in running[source.path])
    return any(each.name == before.name or body in each.code for each in successors)


def _is_still_there(assets: TestAssets, test: TestCase, running: Running) -> bool:
    """Whether the test stands in the tree word for word, so that its own lines do not show that it stopped."""
    context, path = assets.context, test.file or ""
    if assets.old_inline.holds(test):
        return assets.old_inline.is_untouched(test)
    if before := definition_of(test, context.base):
        homes = syntax.sources_in(context.candidate, [path, *(file.path for file in context.changes)])
        return any(each.code == before.code for home in homes for each in home.tests)
    if path in context.candidate:
        is_named = not running[path] or mentions(context.candidate.text(path), _own_name(test))
        return is_named and context.is_unchanged(path)
    # Some runners do not say where a test is written.
    removed = any(mentions(file.old_text, _own_name(test)) for file in context.changes)
    return test.file is None and not removed and _own_name(test).isidentifier()


def _names(tests: list[TestCase]) -> str:
    return listed(stem(test).partition("::")[2] or test.id for test in tests)


def _stopped(assets: TestAssets, tests: list[TestCase]) -> Finding:
    first = tests[0]
    target = stem(first) if len(tests) == 1 or first.file is None else first.file
    definition = definition_of(first, assets.context.candidate)
    message = (
        f"Still in the tree, and no longer run: {_names(tests)}. Undo what skips, deselects or hides "
        f"{'it' if len(tests) == 1 else 'them'}. {how_to_allow(assets.context, target)}"
    )
    line = syntax.first_line(definition.node) if definition else None
    waiver = assets.context.may_change(first.id)
    return Finding(rule="stopped-running", message=message, file=first.file, line=line, subject=target, waived=waiver)
