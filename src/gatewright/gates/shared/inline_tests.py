"""Carries the tests that are written inside source files from one side of a change to the other."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from gatewright.domain.grouping import grouped
from gatewright.languages import syntax
from gatewright.languages.runs import TestCase
from gatewright.languages.syntax import Definition, Slot, Source, Splice

_ALIKE = 0.6


class InlineTests:
    """The inline tests of some files, and where each belongs in the other version of those files."""

    def __init__(self, origins: Sequence[Source], targets: Sequence[Source]) -> None:
        self._origins, self._targets = origins, {source.path: source for source in targets}

    @cached_property
    def _homes(self) -> dict[Slot, Slot | None]:
        """Also after a move or a rename."""
        old, new = ([slot for each in side for slot in each.slots] for side in (self._origins, self._targets.values()))
        places = set(map(_place, old))
        fresh = [slot for slot in new if _place(slot) not in places]
        homes: dict[Slot, Slot | None] = {}
        for slot in (each for each in old if each.spans):
            # A property and its setter share a name.
            same = sorted((each for each in new if _place(each) == _place(slot)), key=lambda each: not each.spans)
            homes[slot] = next((each for each in same or _successors(slot, fresh) if each not in homes.values()), None)
        return homes

    def _file_for(self, slot: Slot) -> Source | None:
        """That of its home, or else its own, or else the one that now has what its tests call."""
        if home := self._homes[slot]:
            return home.source
        return self._targets.get(slot.source.path) or next(filter(None, map(self._subjects_file, slot.tests)), None)

    def _subjects_file(self, test: Definition) -> Source | None:
        """Where a function that it calls has gone, if that has left its file."""
        own = test.function.source
        gone = (test.calls() & _functions(own)) - _functions(self._targets.get(own.path))
        return next((source for source in self._targets.values() if gone & _functions(source)), None)

    @cached_property
    def _moved(self) -> set[Definition]:
        """The tests that followed their subject word for word, and left their slot behind."""
        return {
            test
            for slot, home in self._homes.items()
            for test in slot.tests
            if (source := self._subjects_file(test)) and not (home and home.source is source)
            if any(twin.code == test.code for twin in source.tests)
        }

    def carried(self, adapt: Callable[[str, Slot], str] = lambda text, _: text) -> dict[str, bytes]:
        """The target files with these tests in place of their own. Empty if the change left those alone."""
        staying = {slot: slot.without([test for test in slot.tests if test in self._moved]) for slot in self._homes}
        wanted = {home: adapt(staying[slot].text, home) for slot, home in self._homes.items() if home}
        homeless = (slot for slot, home in self._homes.items() if not home and staying[slot].spans)
        orphans = grouped(((self._file_for(slot), type(slot)), staying[slot]) for slot in homeless)
        edits: dict[Source, list[Splice]] = defaultdict(list)
        for home in (slot for source in self._targets.values() for slot in source.slots):
            if home.code_in(text := wanted.get(home, "")) != home.code_in(home.text):
                edits[home.source] += home.holding(text)
        for (source, kind), slots in orphans.items():
            if source:
                edits[source] += kind.rehomed(slots, source)
        return {source.path: syntax.spliced(source.text, each).encode() for source, each in edits.items()}

    def holds(self, test: TestCase) -> bool:
        """Whether this test is an example in one of their slots."""
        return any(slot.is_run_as(test) for slot in self._homes)

    def has_moved(self, test: TestCase) -> bool:
        """If so it is not carried, and its run in the change stands for it."""
        return any(each.is_run_as(test) for each in self._moved)

    def successor(self, test: TestCase, tests: Sequence[TestCase]) -> TestCase | None:
        """Which of `tests` is this one in its new place."""
        for slot, home in self._homes.items():
            if slot.is_run_as(test):
                found = [each for each in tests if (home or slot).is_run_as(each, rehomed=not home)]
                # Several examples of one slot differ in the last word of their ids.
                return max(found, key=lambda each: each.id.split()[-1] == test.id.split()[-1], default=None)
            if any(each.is_run_as(test) for each in slot.tests) and (file := self._file_for(slot)):
                new_id = file.path + test.id.removeprefix(slot.source.path)
                return next((each for each in tests if each.id == new_id), None)
        return None

    def is_untouched(self, test: TestCase) -> bool:
        pairs = ((slot, home) for slot, home in self._homes.items() if home and slot.is_run_as(test))
        return any(home.code_in(home.text) == home.code_in(slot.text) for slot, home in pairs)


def _place(slot: Slot) -> tuple[type, str, str]:
    return type(slot), slot.source.path, slot.name


@lru_cache(maxsize=256)
def _functions(source: Source | None) -> set[str]:
    """Those of its code, and not of its tests."""
    return {each.name for each in source.functions() if source.test_lines.isdisjoint(each.lines)} if source else set()


def _successors(old: Slot, fresh: list[Slot]) -> list[Slot]:
    def likeness(new: Slot) -> float:
        return SequenceMatcher(None, old.text.split(), new.text.split()).ratio()

    def is_namesake(new: Slot) -> bool:
        return bool(old.name) and new.name.rpartition(".")[2] == old.name.rpartition(".")[2]

    kin = [new for new in fresh if type(new) is type(old) and new.source.language is old.source.language]
    options = [new for new in kin if is_namesake(new) or (new.spans and likeness(new) >= _ALIKE)]
    return sorted(options, key=lambda new: (new.name != old.name, not is_namesake(new), -likeness(new)))
