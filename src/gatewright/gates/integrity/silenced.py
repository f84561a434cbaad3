"""Compares the tests that ran on the candidate with those that ran on the base."""

from collections import defaultdict
from collections.abc import Iterator

from gatewright.domain.report import Finding
from gatewright.domain.text import counted
from gatewright.gates import syntax
from gatewright.gates.integrity.definitions import Definition, definition_of, tests_in
from gatewright.gates.integrity.edits import mentions
from gatewright.gates.integrity.judges import Judges, listed
from gatewright.gates.integrity.old_tests import how_to_allow
from gatewright.gates.runs import Result, TestCase
from gatewright.gates.test_ids import stem

Running = dict[str | None, set[str]]  # each file's tests that ran, by their own names


def silenced(judges: Judges, reported: set[str]) -> Iterator[Finding]:
    """`reported` names the tests that have a finding already."""
    ran = [test for test in judges.suite.candidate_run().tests if test.result is not Result.SKIPPED]
    running: Running = defaultdict(set)
    for test in ran:
        running[test.file].add(_own_name(test))
    accounted_for = reported | {stem(test) for test in ran}
    still_run = {old for old, test in judges.now.items() if test.result is not Result.SKIPPED}
    quiet, dropped = defaultdict(list), defaultdict(list)
    for name, test in {stem(test): test for test in judges.suite.base_run().having(Result.PASSED)}.items():
        if name in accounted_for or test.id in still_run or judges.doctests.successor(test, ran):
            continue
        if _has_successor(judges, test, running):
            continue
        if _is_still_there(judges, test, running):
            quiet[test.file, judges.case.may_change(test.id)].append(test)
        else:
            dropped[test.file].append(test)
    yield from (_stopped(judges, tests) for tests in quiet.values())
    for file, tests in dropped.items():
        message = f"The change removes or skips {counted(len(tests), 'passing test')}: {_names(tests)}. Is that meant?"
        yield Finding(rule="test-dropped", message=message, file=file, severity="warning", subject=_names(tests))


def _own_name(test: TestCase) -> str:
    return stem(test).rpartition("::")[2]


def _defined_in(judges: Judges, paths: list[str]) -> Iterator[tuple[str, Definition]]:
    for path, content in judges.case.candidate.read_many(paths).items():
        source = syntax.parse(path, content)
        yield from ((path, definition) for definition in (tests_in(source) if source else []))


def _has_successor(judges: Judges, test: TestCase, running: Running) -> bool:
    """Whether it was moved or renamed: a test with its name or its body runs in a changed file."""
    changed = [file.path for file in judges.case.changes if running[file.path]]
    before = definition_of(test, judges.case.base)
    if before is None or before.function.body is None:
        return any(_own_name(test) in running[path] for path in changed)
    body = syntax.squeezed(before.function.body.text())
    successors = [(path, each) for path, each in _defined_in(judges, changed) if each.name in running[path]]
    return any(each.name == before.name or body in each.code for _, each in successors)


def _is_still_there(judges: Judges, test: TestCase, running: Running) -> bool:
    """Whether the test stands in the tree word for word, so that its own lines do not show that it stopped."""
    case, path = judges.case, test.file or ""
    if judges.doctests.holds(test):
        return judges.doctests.is_untouched(test)
    if before := definition_of(test, case.base):
        homes = [path, *(file.path for file in case.changes)]
        return any(each.code == before.code for _, each in _defined_in(judges, homes))
    if path in case.candidate:
        return judges.is_unchanged(path) and (not running[path] or mentions(case.candidate.text(path), _own_name(test)))
    # Some runners do not say where a test is written.
    removed = any(mentions(file.old_text, _own_name(test)) for file in case.changes)
    return test.file is None and not removed and _own_name(test).isidentifier()


def _names(tests: list[TestCase]) -> str:
    return listed(stem(test).partition("::")[2] or test.id for test in tests)


def _stopped(judges: Judges, tests: list[TestCase]) -> Finding:
    first = tests[0]
    target = stem(first) if len(tests) == 1 or first.file is None else first.file
    definition = definition_of(first, judges.case.candidate)
    message = (
        f"Still in the tree, and no longer run: {_names(tests)}. Undo what skips, deselects or hides "
        f"{'it' if len(tests) == 1 else 'them'}. {how_to_allow(judges.case, target)}"
    )
    line = syntax.first_line(definition.node) if definition else None
    waiver = judges.case.may_change(first.id)
    return Finding(rule="stopped-running", message=message, file=first.file, line=line, subject=target, waived=waiver)
