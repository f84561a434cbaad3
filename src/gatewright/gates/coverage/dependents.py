"""Finds the lines that only the tests of dependent projects run, by planting failures that say where they are.

Those tests may get the code through a build or an installation, where no tool measures it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.gates.context import GateContext
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.conventions import of_language
from gatewright.languages.conventions.reach import Reach
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Selection

Place = tuple[str, int]
_MOST_ROUNDS = 5  # a test stops at the first failure, and comes to the next only in another round
_MARK = re.compile(r"reached-(\d+)")


class _Plant(NamedTuple):
    path: str
    splice: syntax.Splice
    places: set[Place]  # what has run, or is about to, when it fails


def run_by_dependents(context: GateContext, missed: set[Place]) -> set[Place]:
    if context.change.task_type:  # an agent can add a test where mutants will try it
        return set()
    users = [context.whole.part(root) for root in context.projects.users_of(context.project.root)]
    left, found = dict(_plants(context, missed)) if users else {}, set[Place]()
    for suite, files in _trials(users):
        for _ in range(_MOST_ROUNDS):
            if not left or not (reached := _reached(context, suite, files, list(left.values())) & left.keys()):
                break
            found.update(place for number in reached for place in left.pop(number).places)
    return found


def _trials(users: Sequence[GateContext]) -> Iterator[tuple[Suite, tuple[str, ...]]]:
    """The test files that the change writes, which are the likeliest and quick. Then the whole suites."""
    for user in users:
        for suite in user.suites:
            written = (file.path for file in user.changes if file.added)
            if files := tuple(path for path in written if suite.toolchain.role(path) is Role.TEST):
                yield suite, files
    yield from ((suite, ()) for user in users for suite in user.suites)


def _reached(context: GateContext, suite: Suite, files: tuple[str, ...], plants: Sequence[_Plant]) -> set[int]:
    context.progress("looking for the changed lines that other projects' tests run")
    tree, splices = context.candidate, grouped((each.path, each.splice) for each in plants)
    planted = tree.with_files({path: syntax.spliced(tree.text(path), own).encode() for path, own in splices.items()})
    run = suite.fresh(suite.project.candidate.at(planted.id), Selection(files=files, timeout=suite.patience()))
    return {int(number) for test in run.failures for number in _MARK.findall(test.message)}


def _plants(context: GateContext, missed: set[Place]) -> Iterator[tuple[int, _Plant]]:
    """One for each block, before the last of its missed statements."""
    sources = syntax.sources_in(context.candidate, sorted({path for path, _ in missed}))
    blocks = ((source, block) for source in sources for block in source.find(*source.kinds.block))
    for number, (source, block) in enumerate(blocks):
        failure = of_language(source.language, Reach).failure.replace("NUMBER", str(number))
        steps = source.syntax.statements(block) if failure and source.function_around(block) else []
        own = {step: {(source.path, line) for line in _own_lines(source, step)} & missed for step in steps}
        if last := next((step for step in reversed(steps) if own[step]), None):
            yield number, _Plant(source.path, source.syntax.inserted_before(last, failure), set().union(*own.values()))


def _own_lines(source: syntax.Source, step: SgNode) -> set[int]:
    """Without those of the statements inside it."""
    inner = (
        each for block in source.find(*source.kinds.block, within=step) for each in source.syntax.statements(block)
    )
    return set(syntax.lines_of(step)).difference(*map(syntax.lines_of, inner)) | {syntax.first_line(step)}
