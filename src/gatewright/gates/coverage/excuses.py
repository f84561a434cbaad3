"""Which of the changed lines that no test runs are not held against the change, and why."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cached_property
from pathlib import PurePosixPath

from gatewright.domain.grouping import grouped, pair_up
from gatewright.domain.settings.gates import CoverageSettings
from gatewright.gates.context import GateContext
from gatewright.gates.coverage.dependents import Place
from gatewright.gates.coverage.out_of_reach import has_no_logic, is_for_another_platform, starts_the_program
from gatewright.gates.shared.restated import Comparison, Statement
from gatewright.languages import syntax
from gatewright.languages.runs import Coverage

# Statements in the whole change: how many count as a few, and how many of those may be additions to untested code.
_FEW, _FEW_ADDED = 10, 5
_PLACEHOLDER = re.compile(r"pass$|\.\.\.$|(raise|throw|panic)\b.*(not ?implemented|todo)", re.IGNORECASE)
# A file or folder of this many statements shows a habit. Importing a module alone may run a third of it.
_TELLING_SIZE, _TESTED_SHARE = 60, 0.5


class Excuse(Enum):
    RESTATED = "only reformatted, renamed or moved"
    NO_LOGIC = "imports, declarations, logging or errors passed on"
    PLATFORM = "for another platform or version"
    START_UP = "in the program's start-up"
    SMALL_EDIT = "small edits to code that no test ran before either"
    UNTESTED_PART = "in a part of the project that its tests mostly leave out"


class Excuses:
    def __init__(self, context: GateContext, now: Coverage, before: Coverage) -> None:
        self._context, self._now, self._before = context, now, before
        self._files = {
            file.path: file for file in context.changes if file.path in now or file.old_path in before or file.deleted
        }
        self._code = Comparison(list(self._files.values()))

    def granted(self, missed: set[Place], *, some_ran: bool) -> dict[Excuse, set[Place]]:
        change, found = self._context.change, {}
        finders: dict[Excuse, Callable[[set[Place]], set[Place]]] = {
            Excuse.RESTATED: self._restated,
            Excuse.NO_LOGIC: lambda left: self._where(left, has_no_logic),
            Excuse.PLATFORM: lambda left: self._where(
                left, lambda each: is_for_another_platform(each, self._now[each.path])
            ),
            Excuse.START_UP: self._start_up,
        }
        # Who raises the threshold wants old gaps closed. And a feature or a fix must show some of its work.
        if self._context.policy.gates.coverage.threshold <= CoverageSettings().threshold:
            if some_ran or change.task_type not in ("feature", "bugfix"):
                finders[Excuse.SMALL_EDIT] = self._small_edits
            if not change.task_type and not change.requirements:
                finders[Excuse.UNTESTED_PART] = lambda left: {each for each in left if self._is_left_out(each[0])}
        for excuse, finder in finders.items():
            if missed and (places := finder(missed)):
                found[excuse], missed = places, missed - places
        return found

    @cached_property
    def _at(self) -> dict[Place, list[Statement]]:
        return grouped(((each.path, line), each) for each in self._code.new for line in each.lines)

    def _where(self, places: set[Place], holds: Callable[[Statement], bool]) -> set[Place]:
        """The lines on which it holds for every statement that the change wrote."""
        return {
            place
            for place in places
            if place in self._at and all(each in self._code.origins or holds(each) for each in self._at[place])
        }

    def _restated(self, places: set[Place]) -> set[Place]:
        """By its text alone for a language with no grammar, and for a callback within a longer statement."""
        removed = {
            line for file in self._files.values() for line in _squeezed_lines(file.old_text, file.removed).values()
        }
        added = {
            path: _squeezed_lines(self._files[path].new_text, self._files[path].added)
            for path in {path for path, _ in places}
        }
        inner = (place for place in places if all(min(each.lines) < place[1] for each in self._at.get(place, ())))
        return self._where(places, lambda _: False) | {
            (path, line) for path, line in inner if added[path].get(line) in removed
        }

    def _start_up(self, places: set[Place]) -> set[Place]:
        found = self._where(places, lambda each: starts_the_program(each, self._now[each.path]))
        return found if len(found) <= _FEW else set()

    def _small_edits(self, places: set[Place]) -> set[Place]:
        """Any number of statements that keep their logic, as when a call's arguments change, and a few others."""
        code, old_paths = self._code, {file.path: file.old_path for file in self._files.values()}
        unrun = [each for each in code.old if self._never_ran(each) and not _PLACEHOLDER.match(each.node.text())]
        new = [each for each in code.new if any((each.path, line) in places for line in each.lines)]

        def home(statement: Statement) -> tuple[str, str]:
            return old_paths.get(statement.path) or statement.path, statement.owner

        pairs = dict(code.origins)
        pair_up(pairs, new, unrun, lambda each: (home(each), each.signs))
        reworded = self._where(places, pairs.__contains__)
        pair_up(pairs, new, unrun, home)
        never_run = set(unrun)
        blocks = {each.node.parent() for each, origin in pairs.items() if origin in never_run and self._is_missed(each)}
        edited = self._where(
            places - reworded, lambda each: each in pairs or not blocks.isdisjoint(_within_its_function(each))
        )
        is_small = len(edited) <= _FEW and len(edited - self._where(edited, pairs.__contains__)) <= _FEW_ADDED
        return reworded | edited if is_small else reworded

    def _never_ran(self, old: Statement) -> bool:
        """Also one that the base left out of the count: rewording it, or its marker, makes nothing less tested."""
        if (measured := self._before.get(old.path)) is None:
            return False
        left_out = old.lines & frozenset().union(*measured.suppressed.values())
        return not (measured.statements(old.lines) | left_out) <= measured.covered

    def _is_missed(self, new: Statement) -> bool:
        measured = self._now.get(new.path)
        return measured is not None and measured.covered.isdisjoint(measured.statements(new.lines))

    def _is_left_out(self, path: str) -> bool:
        """By the file on the base, or by the nearest folder that is large enough to tell."""
        start = PurePosixPath(self._files[path].old_path or path)
        telling = [counts for part in (start, *start.parents) if (counts := self._sizes[part])[0] >= _TELLING_SIZE]
        return any(ran < size * _TESTED_SHARE for size, ran in telling[:1])

    @cached_property
    def _sizes(self) -> defaultdict[PurePosixPath, list[int]]:
        """For each file and folder of the base, its statements, and how many of them ran."""
        sizes: defaultdict[PurePosixPath, list[int]] = defaultdict(lambda: [0, 0])
        for path, file in self._before.items():
            for part in (PurePosixPath(path), *PurePosixPath(path).parents):
                sizes[part][0] += len(file.executable)
                sizes[part][1] += len(file.executable & file.covered)
        return sizes


def _squeezed_lines(text: str, numbers: frozenset[int]) -> dict[int, str]:
    return {number: syntax.squeezed(line) for number, line in enumerate(text.split("\n"), 1) if number in numbers}


def _within_its_function(statement: Statement) -> Sequence[object]:
    """The nodes around it, up to the outermost function that has a name. One inside that is a part of it."""
    source, around = statement.source, statement.node.ancestors()
    named = (
        at for at, node in enumerate(around) if node.kind() in source.kinds.function and source.syntax.name_of(node)
    )
    return around[: max(named, default=None)]
