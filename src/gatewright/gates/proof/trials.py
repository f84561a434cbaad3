"""The experiments on one suite's tagged tests, on the warm runner."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.gates.proof import bounds
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.faults import Fault, Faults, Reach
from gatewright.gates.proof.on_base import OldSource, kind_of_failure
from gatewright.gates.proof.overrides import Override, defined_values, overrides_in
from gatewright.gates.proof.wiring import functions_named
from gatewright.gates.shared.edits import Edits
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.gates.suites.experiments import Experiments
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, Selection, TestRun
from gatewright.languages.syntax import Source, Splice
from gatewright.languages.warm import Patch, Plan, Unreached

_MOST_COMPARED = 40


@dataclass
class Sightings:
    """What one test made of the faults that it met."""

    caught: list[Fault] = field(default_factory=list)  # by an assertion
    stumbled: list[Fault] = field(default_factory=list)  # it only crashed or hung, or the fault was blunt
    missed: list[Fault] = field(default_factory=list)
    met: set[Fault] = field(default_factory=set)  # also those that did not compile

    def has_noticed(self, fault: Fault) -> bool:
        return fault in self.caught or fault in self.stumbled


class Trials(ExitStack):
    def __init__(self, tests: Sequence[TaggedTest]) -> None:
        super().__init__()
        self._tests, self._context, self._suite = tests, tests[0].project, tests[0].suite
        self.edits, self._assets = Edits(self._context), TestAssets(self._context, self._suite)
        self.faults, self.old_source = Faults(self.edits, self._suite), OldSource(self._assets, self.edits)
        self.seen = defaultdict[TaggedTest, Sightings](Sightings)
        self._fails_with = cache(lambda patches, test: bool(self._failing(patches, [test])))

    def put_in(self, fault: Fault, test: TaggedTest, waiting: Collection[TaggedTest]) -> None:
        """The other tests that still need a fault and run its line come along."""
        if fault in self.seen[test].met:
            return
        near = [each for each in self._tests if each in waiting and self.faults.reach(fault, each) is Reach.RAN]
        tests = [each for each in dict.fromkeys([test, *near]) if fault not in self.seen[each].met]
        run = self._run([fault.mutant.patch], tests)
        if run.problem and len(tests) > 1:  # any of them may have hung
            self.put_in(fault, test, ())
            return
        ran = run.by_id()
        for each in tests:
            seen, own = self.seen[each], [ran[case.id] for case in each.cases if case.id in ran]
            seen.met.add(fault)
            if failed := [case for case in own if case.result is Result.FAILED and not case.unloadable]:
                self._suite.kills[fault.mutant.patch] = failed
                is_sharp = kind_of_failure(each, failed) == "failed" and not fault.is_blunt
                (seen.caught if is_sharp else seen.stumbled).append(fault)
            elif run.problem and not fault.is_loaded:
                seen.stumbled.append(fault)
            elif own and not isinstance(run, Unreached):
                seen.missed.append(fault)

    def notices_more(self, test: TaggedTest, others: Sequence[TaggedTest]) -> bool:
        """Whether it notices a fault in the change that none of the others does."""
        faults = [] if test in others else self.faults.in_order(self.faults.written, test, raises_first=False)[0]

        def is_noticed(fault: Fault, by: TaggedTest) -> bool:
            self.put_in(fault, by, others)
            return self.seen[by].has_noticed(fault)

        return any(
            is_noticed(fault, test) and not any(is_noticed(fault, other) for other in others)
            for fault in faults[:_MOST_COMPARED]
        )

    def bound_never_met(self, claim: Claim) -> str:
        """One that can be moved out of the way with no tagged or new test failing."""
        named = set[str]().union(*(each.words for each in self._tests))
        cases = {*self.old_source.new_tests, *(case for test in self._tests for case in test.cases)}
        selection = Selection(tests=tuple(sorted(cases, key=lambda case: case.id)), stop_at_failure=True)
        for figure, patches in bounds.lifted(claim, self.edits, named):
            run = self._experiments.lane.run(patches, selection)
            if run.tests and not (run.problem or run.failures):
                return figure
        return ""

    def never_calls(self, name: str, test: TaggedTest) -> bool:
        """Whether it passes when every function of this name only fails."""
        found = () if name in test.words else functions_named(name, self._context, self._context.candidate)
        bodies = ((each.source, each.body) for each in found if each.has_block and each.body)
        patches = _patches((source, (*syntax.span(body), source.idioms.withheld_body)) for source, body in bodies)
        return bool(patches) and self._passes_with(patches, test)

    def _passes_with(self, patches: Sequence[Patch], test: TaggedTest) -> bool:
        run = self._run(patches, [test])
        return bool(run.tests) and not (run.problem or run.failures)

    def stays_out_of(self, function: str, test: TaggedTest) -> bool:
        """Of one that the change added. Faults decide, as coverage may be by file, or miss another process."""
        faults, are_all = self.faults.in_order(self.faults.in_new_function(function), test, raises_first=False)
        if not (faults and are_all) or function in test.words:
            return False
        for fault in faults:
            self.put_in(fault, test, ())
            if self.seen[test].has_noticed(fault):
                return False
        return not self.fails_by_itself(test)

    @cached_property
    def asserting_nothing(self) -> set[TaggedTest]:
        """Those that still pass when each of their assertions fails as soon as it has held."""
        suspects = [test for test in self._tests if test.doubtful_checks]
        patches = _patches(
            (source, _then_failing(source, each))
            for test in suspects
            if (source := test.source)
            for each in test.doubtful_checks
        )
        passed = {case.id for case in self._run(patches, suspects).having(Result.PASSED)} if suspects else set()
        return {test for test in suspects if passed.issuperset(case.id for case in test.cases)}

    def ignores_the_outcome(self, test: TaggedTest) -> bool:
        """Whether it passed though a function that it calls lost an effect, or really gave it another value."""
        missed = (each.mutant for each in self.seen[test].missed if self.faults.reach(each, test) is Reach.RAN)
        names = {name for each in test.functions for name in each.source.syntax.names_called(each.source, each.node)}
        called = [each for each in missed if each.function.rpartition(".")[2] in names]
        runs = (self._run([each.witness], [test]) for each in called if each.witness)
        return any(each.is_effect for each in called) or any(run.problem or run.failures for run in runs)

    def fails_by_itself(self, test: TaggedTest) -> bool:
        return all(case.flaky or case.id in self._experiments.lessons.unreliable for case in test.cases)

    @cached_property
    def raising_their_own_errors(self) -> set[TaggedTest]:
        """Those that fail when the errors that the tests' own code raises no longer count as expected."""
        files = sorted({source.path for source in self._test_code})
        suspects = [test for test in self._tests if test.source and self._sieves(files, test)]
        failing = self._failing(self._sieves(files, *suspects), suspects)
        return failing - self._failing(self._sieves([], *failing), list(failing))  # a sieve that lets all through

    def mended_by(self, test: TaggedTest, claim: Claim) -> Override | None:
        """A value of the new code that the tests set, if the test fails with the code's own."""
        others = {each.node for source in self._test_code for each in source.tests if each != test.definition}
        unfair = tuple(
            each
            for each in self._overrides
            if not each.is_fair_for(claim) and others.isdisjoint(each.given.ancestors())
        )
        outermost = (each for each in unfair if not any(other.given in each.given.ancestors() for other in unfair))
        patches = _patches((each.source, each.undone) for each in outermost)
        return unfair[0] if unfair and self._fails_with(patches, test) else None

    @cached_property
    def _overrides(self) -> list[Override]:
        defined = defined_values(self.edits)
        return [each for source in self._test_code for each in overrides_in(source, defined)]

    @cached_property
    def _test_code(self) -> list[Source]:
        """The tagged tests' files, and whatever else the change wrote among the tests."""
        tree, changed = self._context.candidate, self._assets.paths(Role.TEST, Role.SUPPORT, Role.SETTINGS)
        sources = [*(test.source for test in self._tests), *syntax.sources_in(tree, changed)]
        return [each for each in {each.path: each for each in sources if each}.values() if not each.test_lines]

    def _sieves(self, files: list[str], *tests: TaggedTest) -> list[Patch]:
        """For those of their files in which they expect an error."""
        patches = {}
        for test in tests:
            if (source := test.source) and not source.test_lines:
                splices = tuple(source.syntax.without_own_errors(source, [f"/{path}" for path in files]))
                spans = [syntax.span(each.node) for each in test.functions]
                if any(start <= at <= end for at, _, _ in splices for start, end in spans):
                    patches[source.path] = Patch(source.path, source.text, splices)
        return list(patches.values())

    def _failing(self, patches: Sequence[Patch], tests: Sequence[TaggedTest]) -> set[TaggedTest]:
        failed = {case.id for case in self._run(patches, tests).failures if not case.unloadable} if tests else set()
        return {test for test in tests if any(case.id in failed for case in test.cases)}

    def _run(self, patches: Sequence[Patch], tests: Sequence[TaggedTest]) -> TestRun:
        lane = self._experiments.lane
        return lane.run(
            patches, Selection(tests=tuple(case for test in tests for case in test.cases if not case.flaky))
        )

    @cached_property
    def _experiments(self) -> Experiments:
        self._context.progress("trying the tagged tests on faults")
        selection = Selection(tests=tuple(case for test in self._tests for case in test.cases))
        patches = [fault.mutant.patch for fault in self.faults.written if fault.rank == 0]
        return self.enter_context(Experiments(self._suite, Plan(selection, patches)))


def _then_failing(source: Source, check: SgNode) -> Splice:
    """What is asked of each item is only replaced, as it may stop short of its end."""
    (start, end), name = syntax.span(check), source.idioms.undefined_name
    if check.kind() in source.kinds.assertion:
        return end, end, source.idioms.separator + name
    return (end, end, f" + {name}") if source.syntax.is_assertion(check) else (start, end, name)


def _patches(splices: Iterable[tuple[Source, Splice]]) -> tuple[Patch, ...]:
    return tuple(Patch(source.path, source.text, tuple(sorted(set(own)))) for source, own in grouped(splices).items())
