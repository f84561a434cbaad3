"""Runs the files of a blind tester, and tells a test that disagrees with the code from one that is merely broken."""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename, splitext

from msgspec.structs import replace

from gatewright.domain.sprint.blind import BlindTest, Outcome
from gatewright.gates.context import GateContext
from gatewright.gates.merging import lifted_test
from gatewright.gates.proof.tags import criteria_in_name, tags_in_comments
from gatewright.gates.shared.definitions import definition_around
from gatewright.gates.suites.suite import Suite
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, Selection, TestCase
from gatewright.languages.shared.outline import Outline, bare_name
from gatewright.languages.syntax import Definition, Source, parse

_NOT_RUN = "It ran before, and now it is skipped or not collected."
_NEVER_RUN = (
    "The project's runner runs no test of this file. Give the file and its tests the kind of name and place that the "
    "project's own have, skip none, and delete what you move."
)


def run_blind(
    context: GateContext,
    files: Sequence[str],
    criteria: Sequence[str],
    sound: Sequence[BlindTest],
    given: Callable[[], str],
) -> tuple[BlindTest, ...]:
    """`sound` tests have run before. It is not the tester's doing if one of them now does not.

    `given` makes the tree that the tester sees, with its files and without the new code.
    """
    ran = [
        lifted_test(test, part.project)
        for part in (context.parts if files else ())
        for suite in part.suites
        for test in _tried(suite, [path for path in part.candidate.paths if part.project.root + path in files], given)
    ]
    tests = {each.id: each for path in files for each in _of_file(context, path, ran, criteria)}
    errors = {test.file: test.message for test in tests.values() if test.id == test.file}
    for old in sound:
        now = tests.get(old.id) or replace(old, outcome=Outcome.BROKEN, message=errors.get(old.file, _NOT_RUN))
        if now.outcome is Outcome.BROKEN and old.id != old.file:
            tests.pop(old.file, None)
            tests[old.id] = replace(now, outcome=Outcome.FAILED)
    return (*tests.values(), *_unrun(context, files, {test.file for test in tests.values()}))


def _unrun(context: GateContext, files: Sequence[str], running: set[str]) -> Iterator[BlindTest]:
    """The files that hold tests, of which none ran. One that a running file imports is a helper."""
    tree = context.candidate
    sources = {path: parse(path, tree.read(path) or b"") for path in files}
    users = filter(None, map(sources.get, running))
    imported = {
        word for each in users for node in each.syntax.imports(each) for word in re.findall(r"[\w-]+", node.text())
    }
    for path, source in sources.items():
        if _should_run(context, path, source) and path not in running and splitext(basename(path))[0] not in imported:
            yield BlindTest(path, path, Outcome.UNRUN, message=_NEVER_RUN)


def _should_run(context: GateContext, path: str, source: Source | None) -> bool:
    is_tagged = "@covers" in context.candidate.text(path)
    if not source:  # its runner may not say which file a test is in, so one that it takes may well have run
        return is_tagged and context.classify(path).role is not Role.TEST
    # A fixture may be named like a test, but checks nothing.
    return any(is_tagged or source.syntax.assertions(test.function) for test in source.tests)


def written_as(test: Definition) -> str:
    return f"{test.group}::{test.name}"


def _tried(suite: Suite, paths: list[str], given: Callable[[], str]) -> list[TestCase]:
    """A file that runs without the new code was stopped by that code, as by an exit or a crash."""
    files = [path for path in paths if suite.toolchain.role(path) is Role.TEST]
    tests = list(_run(suite, files)) if files else []
    # One of its own lines may clash with a name that the tester was not shown.
    unexplained = [test for test in tests if test.unloadable and basename(test.file or "") not in _places(test)]
    if not unexplained:
        return tests
    tree = suite.project.candidate
    tree = tree.taking(suite.files(tree, Role.SOURCE), tree.at(given()))
    run = suite.run(tree, Selection(files=tuple(files), timeout=suite.patience()))
    sound = {test.file for test in run.tests if not run.problem} - {test.file for test in run.tests if test.unloadable}
    return [replace(test, unloadable=False) if test in unexplained and test.file in sound else test for test in tests]


def _run(suite: Suite, files: list[str]) -> Iterator[TestCase]:
    tree, toolchain = suite.project.candidate, suite.toolchain
    if toolchain.affected(tree, files):
        run = suite.run(tree, Selection(files=tuple(files), timeout=suite.patience()), retry=True)
    else:  # it can only run everything, which the gates need next
        run = suite.candidate_run()
    if problem := run.problem:  # it may be the code that never ends
        said, unloadable = f"{problem.text}\n{problem.detail}", problem.kind != "timeout"
        yield from (TestCase(id=f, file=f, result=Result.FAILED, message=said, unloadable=unloadable) for f in files)
        return
    old = suite.base_run().by_id() if any((test.file or "") not in tree for test in run.tests) else {}
    for test in run.tests:
        if test.file and test.file in tree:
            yield test
        elif test.id not in old:  # the runner names only a package, or no place
            named = (path for path in files if _is_in(test, path, tree.text(path)))
            yield from (replace(test, file=path) for path in named)


def _is_in(test: TestCase, path: str, text: str) -> bool:
    if test.unloadable:
        return basename(path) in test.message
    return bool(re.search(rf"(?<!\w){re.escape(bare_name(test))}(?!\w)", text))


def _of_file(context: GateContext, path: str, ran: list[TestCase], criteria: Sequence[str]) -> Iterator[BlindTest]:
    tests = [test for test in ran if test.file == path and test.result is not Result.SKIPPED]
    tags = list(tags_in_comments(path, Outline(context.candidate.text(path)), tests, criteria))
    source = parse(path, context.candidate.read(path) or b"")
    for test in tests:
        covered = {*(tag.criterion for tag in tags if tag.test == test), *criteria_in_name(test, criteria)}
        definition = None if test.unloadable else definition_around(test, context.candidate)
        yield BlindTest(
            id=path if test.unloadable else test.id,
            file=path,
            outcome=_outcome(context, test, source),
            criteria=tuple(sorted(covered)),
            message=test.message,
            written_as=written_as(definition) if definition else "",
        )


def _outcome(context: GateContext, test: TestCase, source: Source | None) -> Outcome:
    if test.result is Result.PASSED:
        return Outcome.PASSED
    is_miscall = source and re.search(source.idioms.miscall, test.message) and not _reached_the_code(context, test)
    return Outcome.BROKEN if test.unloadable or is_miscall else Outcome.FAILED


def _places(test: TestCase) -> set[str]:
    """The names of the files at whose lines its failure points."""
    return set(re.findall(r"([\w.@-]+\.\w+)(?::|\", line )\d", test.message))


def _reached_the_code(context: GateContext, test: TestCase) -> bool:
    """Whether its traceback has a line of the project's source. The same error in there is the code's."""
    places = _places(test)
    suspects = (path for path in context.candidate.paths if basename(path) in places)
    return any(context.classify(path).role is Role.SOURCE for path in suspects)
