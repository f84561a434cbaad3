"""The faults that a tagged test is tried on, the likeliest first."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import PurePosixPath

from gatewright.gates.proof.claims import TaggedTest
from gatewright.gates.shared.edited_settings import edited_settings
from gatewright.gates.shared.edits import Edit, Edits, inline_test_lines, words
from gatewright.gates.shared.literals import name_and_value
from gatewright.gates.shared.restated import Comparison
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.mutants import mutants
from gatewright.languages.mutants.mutator import Mutant, mutator_for
from gatewright.languages.mutants.values import other_types, other_values
from gatewright.languages.protocol import Role
from gatewright.languages.syntax import Source
from gatewright.languages.warm import Patch

_MOST_OLD_FILES, _MOST_AHEAD = 6, 3


class Reach(IntEnum):
    RAN = 0  # or the coverage cannot tell
    LOADED = 1  # a constant, a default or a data file
    UNSEEN = 2  # it may still get there, as through a server that another test started


_MOST = {Reach.RAN: 60, Reach.LOADED: 16, Reach.UNSEEN: 10}


@dataclass(frozen=True)
class Fault:
    mutant: Mutant
    rank: int  # 0 for the mutation gate's own, 1 for another value, 2 for another type
    is_loaded: bool = False
    is_raise: bool = False
    words: frozenset[str] = frozenset()  # of its line

    @property
    def is_blunt(self) -> bool:
        """A test notices it without looking at the value."""
        return self.rank == 2

    @property
    def function(self) -> str:
        """As its callers spell it."""
        return self.mutant.function.rpartition(".")[2]

    def is_named_in(self, test: TaggedTest) -> bool:
        """Whether the test spells out the value that it alters."""
        start, end, _ = self.mutant.patch.splices[0]
        return words(self.mutant.patch.original[start:end]) <= test.words


class Faults:
    """Of one suite."""

    def __init__(self, edits: Edits, suite: Suite) -> None:
        self._edits, self._context, self._suite, self._run = edits, edits.context, suite, suite.candidate_run()
        self._own = [
            edit
            for edit in edits.source
            if suite.toolchain.role(edit.file.path) is Role.SOURCE and mutator_for(edit.source)
        ]
        self._covering = cache(self._find_covering)
        self._in_file = cache(_faults_in)

    @cached_property
    def written(self) -> list[Fault]:
        code = Comparison([file for file in self._context.changes if self._is_source(file.path)])
        lines = {edit.source: edit.lines - code.restated_lines(edit.file.path) for edit in self._own}
        found = [fault for source, own in lines.items() for fault in _faults_in(source, own)]
        return [*found, *self._settings_undone(), *self._data_undone()]

    @cached_property
    def functions(self) -> set[str]:
        """The names of those that the change wrote in."""
        return {fault.function for fault in self.written} - {""}

    @cached_property
    def is_incomplete(self) -> bool:
        """Whether the change has code into which this suite's tests can get no fault: another project's, say."""
        context, own = self._context, {edit.file.path for edit in self._own}
        here = [file.path for file in context.all_changes if file.added and file.path not in own]
        around = [context.project.from_the_top(path) for path in context.changed_around]
        is_tests_only = {file.path for file in context.changes if file.added <= inline_test_lines(file)}
        return any(self._is_source(path) and path not in is_tests_only for path in here) or any(
            context.projects.classify(path).role is Role.SOURCE for path in around
        )

    @cached_property
    def bare_classes(self) -> set[str]:
        """The change's classes that are only declarations, as of an enum or a model. A library does their work."""
        return {
            edit.source.syntax.name_of(node)
            for edit in self._own
            for node in edit.source.find(*edit.source.kinds.classes)
            if edit.wrote(node) and not edit.source.find(*edit.source.kinds.function, within=node)
        }

    def in_new_function(self, name: str) -> list[Fault]:
        homes = {edit.file.path for edit in self._own if name not in words(edit.file.old_text)}
        own = (fault for fault in self.written if fault.function == name)
        return [fault for fault in own if fault.mutant.path in homes]

    def in_what_it_runs(self, test: TaggedTest) -> list[Fault]:
        """Old code too."""
        tree, text = self._context.candidate, words(test.source.text) if test.source else set()
        ran = self._lines_run(test)
        named = {path for path in ran if {PurePosixPath(path).stem, PurePosixPath(path).parent.name} & text}
        likeliest = sorted(
            ran, key=lambda path: (not ran[path], PurePosixPath(path).stem not in text, path not in named)
        )
        return [
            fault
            for source in syntax.sources_in(tree, likeliest[:_MOST_OLD_FILES])
            for fault in self._in_file(source, _near(source, ran[source.path], test.words))
        ]

    def in_order(self, faults: Iterable[Fault], test: TaggedTest, *, raises_first: bool) -> tuple[list[Fault], bool]:
        """As many as are worth trying, and whether those are all that lie in its way."""

        def likelihood(fault: Fault) -> tuple[object, ...]:
            is_called = fault.function in test.words
            is_its_kind = fault.is_raise if raises_first else bool(fault.mutant.witness)
            shared, others = len(fault.words & test.words), len(self._covering(fault.mutant) or ())
            if fault.is_loaded:
                return (-shared,)
            return fault.is_blunt, not is_its_kind, not is_called, fault.rank, others, -shared

        tiers = {reach: list[Fault]() for reach in Reach}
        distinct = {each.mutant.patch: each for each in sorted(faults, key=lambda each: -each.rank)}
        for fault in distinct.values():
            tiers[self.reach(fault, test)].append(fault)
        chosen = [fault for reach, own in tiers.items() for fault in sorted(own, key=likelihood)[: _MOST[reach]]]
        expected = [fault for fault in chosen if fault.is_loaded and fault.is_named_in(test)][:_MOST_AHEAD]
        return list(dict.fromkeys([*chosen[:1], *expected, *chosen])), len(tiers[Reach.RAN]) <= _MOST[Reach.RAN]

    def reach(self, fault: Fault, test: TaggedTest) -> Reach:
        if fault.is_loaded:
            return Reach.LOADED
        ids = self._covering(fault.mutant)
        return Reach.RAN if ids is None or any(case.id in ids for case in test.cases) else Reach.UNSEEN

    def raises_in_the_way(self, test: TaggedTest) -> bool:
        """Whether a line that it runs raises an error, also an old one. True where nothing was measured."""
        if self._run.coverage is None:
            return True
        ran = self._lines_run(test)
        sources = syntax.sources_in(self._context.candidate, filter(ran.get, ran))
        return any(syntax.first_line(each) in ran[own.path] for own in sources for each in own.find(*own.kinds.throw))

    def functions_run(self, test: TaggedTest) -> set[str]:
        """By name. Old ones too."""
        ran = self._lines_run(test)
        sources = syntax.sources_in(self._context.candidate, filter(ran.get, ran))
        bodies = ((each, each.body) for own in sources for each in own.functions() if each.name)
        return {each.short_name for each, body in bodies if body and ran[each.source.path] & {*syntax.lines_of(body)}}

    def raises_never_run(self, test: TaggedTest) -> list[Mutant]:
        """New ones that no test gets to, in the functions that this one runs."""
        coverage, ran = self._run.coverage or {}, self.functions_run(test)
        near = (each.mutant for each in self.written if each.is_raise and each.function in ran)
        return [each for each in near if each.path in coverage and coverage[each.path].covered.isdisjoint(each.lines)]

    def bodies_undone(self, test: TaggedTest) -> list[Fault]:
        """Each function that it runs, with its old body under its new heading. Steps that only moved have no faults."""
        found = (fault for edit in self._own for fault in _bodies_undone(edit))
        return [fault for fault in found if self.reach(fault, test) is Reach.RAN]

    def runs_the_change(self, test: TaggedTest) -> bool:
        """Whether it runs a function that the change added to or took from. True where the coverage cannot tell."""
        ids = {case.id for case in test.cases}
        covering = [self._run.covering(path, lines) for path, lines in self._altered.items() if lines]
        return any(tests is None or any(each.id in ids for each in tests) for tests in covering)

    @cached_property
    def _altered(self) -> dict[str, set[int]]:
        found = {}
        for file in (file for file in self._context.changes if self._is_source(file.path)):
            before, source = (syntax.parse(file.path, content or b"") for content in (file.old, file.new))
            if before and source:
                old = syntax.squeezed(file.old_text)
                altered = [each for each in source.functions() if syntax.squeezed(each.node.text()) not in old]
                cut = {each.qualified_name for each in before.functions() if file.removed & {*each.lines}}
                altered += [each for each in source.functions() if each.name and each.qualified_name in cut]
                found[file.path] = {line for each in altered for line in each.lines} - source.test_lines
        return found

    def _settings_undone(self) -> Iterable[Fault]:
        """A pattern that was narrowed, or a table that lost a row, may have no other fault that its test notices."""
        for edit in self._own:
            for name, node, old in edited_settings(edit):
                if node.kind() not in edit.source.kinds.imports:
                    patch = Patch(edit.file.path, edit.source.text, ((*syntax.span(node), old),))
                    mutant = Mutant(patch, (syntax.first_line(node),), "", f"`{name}` is as it was")
                    yield Fault(mutant, 1, is_loaded=True, words=frozenset(words(node.text())))

    def _data_undone(self) -> Iterable[Fault]:
        """Each other file as the base has it. So is source that only lost lines."""
        own = {edit.file.path for edit in self._own}
        for file in self._context.changes:
            role = self._context.classify(file.path).role
            is_data = role in (None, Role.MANIFEST, Role.PROSE) or (role is Role.SOURCE and not file.added)
            if is_data and file.is_text and file.new and file.path not in own and file.path != self._context.spec_path:
                patch = Patch.whole(file.path, file.new_text, file.old_text)
                change = "the file is as it was" if file.old else "the file is empty"
                mutant = Mutant(patch, (min(file.added, default=1),), "", change)
                yield Fault(mutant, 1, is_loaded=True, words=frozenset(words(file.path)))

    def _is_source(self, path: str) -> bool:
        return self._context.classify(path).role is Role.SOURCE

    def _lines_run(self, test: TaggedTest) -> dict[str, frozenset[int]]:
        return {path: self._lines_in(path, test) for path in self._suite.files(self._context.candidate, Role.SOURCE)}

    def _lines_in(self, path: str, test: TaggedTest) -> frozenset[int]:
        if not (file := (self._run.coverage or {}).get(path)):
            return frozenset()
        if self._run.covering(path, ()) is None:
            return file.covered
        return frozenset().union(*(file.by_test.get(case.id, ()) for case in test.cases))

    def _find_covering(self, mutant: Mutant) -> frozenset[str] | None:
        tests = self._run.covering(mutant.path, mutant.lines)
        return None if tests is None else frozenset(test.id for test in tests)


def _bodies_undone(edit: Edit) -> Iterable[Fault]:
    old = {each.qualified_name: each.body for each in edit.before.functions() if each.name} if edit.before else {}
    for each in edit.functions():
        if each.body and (body := old.get(each.qualified_name)):
            patch = Patch(edit.file.path, edit.source.text, ((*syntax.span(each.body), body.text()),))
            lines = tuple(syntax.lines_of(each.body))
            yield Fault(Mutant(patch, lines, each.qualified_name, f"`{each.name}` is as it was"), 1)


def _near(source: Source, ran: Collection[int], named: set[str]) -> frozenset[int]:
    """The functions that a test runs or names, and the constants that it or they name."""
    functions = [each for each in source.functions() if each.short_name in named or any(n in ran for n in each.lines)]
    used = named.union(*(words(each.node.text()) for each in functions))
    outside = (node for node in source.find(*source.kinds.binding) if not source.function_around(node))
    constants = [node for node in outside if name_and_value(node)[0] in used]
    nodes = [*constants, *(each.node for each in functions)]
    return frozenset(line for node in nodes for line in syntax.lines_of(node)) - source.test_lines


def _faults_in(source: Source, lines: frozenset[int]) -> list[Fault]:
    if not lines or not (mutator := mutator_for(source)):
        return []
    text, bodies = source.text.split("\n"), mutator.code_lines()
    raises = {syntax.span(each) for each in source.find(*source.kinds.throw)}
    kinds = (mutants(source, lines), other_values(mutator, lines), other_types(mutator, lines))
    return [
        Fault(
            mutant,
            rank,
            is_loaded=mutant.lines[0] not in bodies,
            is_raise=mutant.patch.splices[0][:2] in raises,
            words=frozenset(words(text[mutant.lines[0] - 1])),
        )
        for rank, own in enumerate(kinds)
        for mutant in own
    ]
