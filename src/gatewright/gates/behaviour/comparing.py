"""One language's part of the gate: from its changed functions to their differences."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.domain.likeness import key_words
from gatewright.domain.report import Difference
from gatewright.gates.behaviour import intent
from gatewright.gates.behaviour.differences import Group, Kind, cause_of, confirmed, groups_of, kind_of, sides
from gatewright.gates.behaviour.exploring import Exploration, Trial, differs
from gatewright.gates.behaviour.new_options import with_new_options_last
from gatewright.gates.behaviour.taking_back import taken_back, unpinned
from gatewright.gates.behaviour.targets import Hunk, Target, callers, watched
from gatewright.gates.behaviour.variation import Input, Variation, in_turns
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.new_tests import new_passing_tests
from gatewright.gates.shared.edits import Edits
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.gates.suites.suite import Suite
from gatewright.languages.behaviour import Explorer, Observer
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.syntax import Function
from gatewright.workspace import isolation
from gatewright.workspace.sealed import sealed_checkout
from gatewright.workspace.trees import Tree

_MOST_TESTS = 80


class Found(NamedTuple):
    difference: Difference
    kind: Kind
    is_doubtful: bool  # nothing says that anybody may give this input or would mind, or a test may pin it
    is_tested: bool  # a new test has just such a difference
    is_second_look: bool


class Comparison(ExitStack):
    def __init__(self, context: GateContext, suite: Suite, explorer: Explorer, targets: Sequence[Target]) -> None:
        super().__init__()
        self._context, self._suite, self._explorer, self._targets = context, suite, explorer, targets
        self._assets = TestAssets(context, suite)
        self._new_tests = new_passing_tests(self._assets, Edits(context))
        self.found: list[Found] = []
        self.tried = self.passed_over = self.untried = 0
        self.undecided: list[Target] = []  # it is not known whether a test depends on each of their edits
        self.unreached: list[Target] = []

    def run(self) -> None:
        if not (is_sealed := isolation.can_seal(self._context.policy)):
            self.enter_context(self._context.alone)
        beside = self.enter_context(ThreadPoolExecutor(1))
        # The tests' helpers are the same on both sides, so that only the source differs.
        old = self._assets.new_tests_on_old_source()
        base = self._observer(old, [each.old for each in self._targets])
        candidate = self._observer(self._context.candidate, [each.new for each in self._targets])
        variation = Variation(self._explorer, self._targets, self._context.candidate)
        exploration = Exploration(base, candidate, variation, beside)
        exploration.run(self._seeds(candidate))
        if is_sealed and not self._suite.may_overlap:  # from here on, it also runs tests
            self.enter_context(self._context.alone)
        trials = with_new_options_last(exploration.plainest_first(), self._context)
        self.untried, reached = exploration.untried, _reached(trials)
        self.unreached = [
            each for number, each in enumerate(self._targets) if each.had_behaviour and number not in reached
        ]
        self.tried = len(trials)
        self.passed_over = sum(
            differs(trial.before, trial.after) and not kind_of(trial) and bool(trial.before.reached) for trial in trials
        )
        caused = {trial: cause for trial in trials if kind_of(trial) and (cause := cause_of(trial, self._targets))}
        pins = intent.Pins(self._assets, self._new_tests, self._targets, exploration)
        if groups := groups_of(caused, self._pinned(caused, pins)):
            self.found = [self._found(each, pins) for each in confirmed(groups, exploration, self._observer(old, []))]

    def _observer(self, tree: Tree, functions: Sequence[Function | None]) -> Observer:
        toolchains = [suite.toolchain for suite in self._context.suites]
        checkout = self.enter_context(
            sealed_checkout(self._suite.project, tree, toolchains, self._suite.toolchain.prepare)
        )
        return self.enter_context(self._explorer.observer(checkout, watched(functions)))

    def _seeds(self, observer: Observer) -> Iterator[Input]:
        new, asserted = set(map(stem, self._new_tests)), self._explorer.from_tests(self._tests(), observer)
        by_test = grouped((stem(test), Input(code, test, stem(test) in new)) for code, test in asserted.items())
        functions = {
            each.node: each for target in self._targets if target.had_behaviour for each in callers(target.new)
        }
        calls = [list(map(Input, self._explorer.from_signature(function))) for function in functions.values()]
        return in_turns([*by_test.values(), *calls])

    def _tests(self) -> list[TestCase]:
        """One case of each test that reaches a changed function: the new ones, then those nearest to an edit."""
        run, added = self._suite.candidate_run(), {file.path: file.added for file in self._context.changes}
        old = [target for target in self._targets if target.had_behaviour]
        near = (run.covering(each.path, added.get(each.path, frozenset()) & set(each.new.lines)) for each in old)
        around = [run.covering(each.path, each.new.lines) for each in old]
        if None in around:
            files = self._suite.toolchain.affected(self._context.candidate, [each.path for each in old])
            around = [[test for test in run.tests if test.file in files]]
        named = key_words(" ".join(each.new.short_name for each in old))
        reaching = [*in_turns(each or () for each in near), *in_turns(each or () for each in around)]
        # A helper may be reached by hundreds of tests, of which few are about it.
        ordered = (
            *self._new_tests,
            *sorted(reaching, key=lambda test: named.isdisjoint(key_words(stem(test).rpartition("::")[2]))),
        )
        return list({stem(test): test for test in ordered if test.result is Result.PASSED}.values())[:_MOST_TESTS]

    def _pinned(self, caused: dict[Trial, Target], pins: intent.Pins) -> set[Trial]:
        """With every edit that no new test depends on taken back, a pinned difference is still there."""
        trials = [
            trial
            for trial, target in caused.items()
            if pins.tests_of(target) and not pins.is_second_effect(trial, target)
        ]
        involved = [self._targets[number] for number in sorted(_reached(trials))]
        tests: dict[Hunk, list[TestCase]] = {}
        for target in involved:
            for hunk in target.hunks:
                tests.setdefault(hunk, []).extend(pins.tests_of(target))
        loose, untried = unpinned(self._suite, tests)
        self.undecided = [each for each in involved if not set(each.hunks).isdisjoint(untried)]
        if not loose:
            return set(trials)
        tree = self._context.candidate
        patches = {patch.path: patch.text.encode() for patch in taken_back(loose, tree)}
        seen = self._observer(tree.with_files(patches), []).observe([trial.input.code for trial in trials])
        self.untried += sum(now.is_untried for now in seen)
        return {trial for trial, now in zip(trials, seen, strict=True) if differs(trial.before, now)}

    def _found(self, group: Group, pins: intent.Pins) -> Found:
        _, kind, is_pinned, (example, *_) = group
        target = cause_of(example, self._targets) or group.target  # shrinking may have left that one out
        ran = (self._targets[number] for number in _reached([example]))
        is_open = is_pinned and not group.is_tested and any(each in self.undecided for each in ran)
        # Where a new test shows what was asked of a function, the rest was not asked.
        is_asked_for = not pins.tests_of(target) and intent.is_asked_for(target, self._context.change.requirements)
        is_meant = (is_pinned and not is_open) or is_asked_for
        before, after = sides(example)
        difference = Difference(
            function=target.name,
            file=target.path,
            line=target.new.lines[0],
            input=example.input.code,
            before=before,
            after=after,
            intended=is_meant and (group.is_tested or kind is not Kind.CRASH),
            test=self._explorer.as_test(target.name, example.input.code, example.after),
        )
        # An input that a test needs let in, as with a new flag, never worked: its crash takes nothing from anybody.
        is_unclear = is_pinned and bool(example.before.error) if kind is Kind.CRASH else is_open
        is_doubtful = example.input.is_odd or kind is Kind.NOTATION or is_unclear
        return Found(difference, kind, is_doubtful, group.is_tested, example.input.is_second_look)


def _reached(trials: Iterable[Trial]) -> set[int]:
    return {number for trial in trials for number, _ in (*trial.before.reached, *trial.after.reached)}
