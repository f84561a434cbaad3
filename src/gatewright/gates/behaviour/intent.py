"""Whether somebody meant a difference: a new test shows one like it, or the spec asks for it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from gatewright.domain.spec import Requirement
from gatewright.gates.behaviour.exploring import Exploration, Trial, differs
from gatewright.gates.behaviour.lost_copies import looks_at_an_argument, with_fewer_copies
from gatewright.gates.behaviour.lost_flags import no_longer_asked
from gatewright.gates.behaviour.targets import Target, outermost
from gatewright.gates.integrity.experiments.new_tests import run_on_old_source
from gatewright.gates.proof import wording
from gatewright.gates.shared.edits import Edits, mentions, words
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase, TestRun
from gatewright.languages.shared.test_ids import stem, with_ids_of

_MOST_ALONE = 20
_SENTENCE = re.compile(r"[.;]\s|\n\s*\n|\n\s*[-*]")


def is_asked_for(target: Target, requirements: Sequence[Requirement]) -> bool:
    """The spec names it as code, and not to say that it stays, or is to be used."""
    name = re.escape(target.new.short_name)
    is_code_anyway = re.search(r"_|[a-z][A-Z]", target.new.short_name)
    named = re.compile(rf"(?<!\w){name}(?!\w)" if is_code_anyway else rf"(?<!\w){name}(\(|`)")
    changing = (each for each in requirements if not wording.changes_nothing(each))
    sentences = (sentence for task in changing for sentence in _untested_asks(task))
    return any(named.search(each) and not wording.leaves_code_alone(each) for each in sentences)


def _untested_asks(task: Requirement) -> list[str]:
    """Where tested criteria say what is to change, the description adds to that only in so many words."""
    manual = [each.text for each in task.criteria if task.goes_to_uat(each)]
    is_tested = len(manual) < len(task.criteria)
    described = (each for each in _SENTENCE.split(task.description) if not is_tested or wording.asks_for_a_change(each))
    return [*described, *(part for text in manual for part in _SENTENCE.split(text))]


class Pins:
    """What the new tests say about old behaviour."""

    def __init__(
        self, assets: TestAssets, new_tests: list[TestCase], targets: Sequence[Target], exploration: Exploration
    ) -> None:
        self._assets, self._new_tests, self._targets = assets, new_tests, targets
        self._candidate, self._lost_flags = exploration.candidate, no_longer_asked(targets)
        self._given = [each for each in exploration.trials.values() if each.input.test and not each.input.is_varied]
        self._seeds = [each for each in self._given if each.after.reached]
        self._shown = [each for each in self._seeds if differs(each.before, each.after)]
        self._tests, self._neighbours = cache(self._find_tests), cache(self._find_neighbours)

    def tests_of(self, target: Target) -> list[TestCase]:
        """The new tests that reach it, without those that hold on the base."""
        return self._tests(target)

    def is_second_effect(self, trial: Trial, target: Target) -> bool:
        """Whether it differs where no test does, though a test may need the very edit that causes it."""
        flags = (each for each in self._lost_flags if mentions(trial.input.code, each))
        if any(not any(mentions(each.input.code, flag) for each in self._given) for flag in flags):
            return True  # no test sets it
        ends_well = not (trial.before.error or trial.after.error)
        if ends_well and with_fewer_copies([target]) and looks_at_an_argument(trial.input.code):
            return not any(looks_at_an_argument(each.input.code) for each in self._shown)
        if not _stems(self._shown).issuperset(map(stem, self.tests_of(target))):
            return False  # a test could not be made into inputs, so what it shows is not known
        ran = dict(trial.before.reached).keys()
        ways = [set(each.before.lines) for each in self._shown if not ran.isdisjoint(dict(each.before.reached))]
        own = set(trial.before.lines)
        is_lost = any(line in self._targets[at].lost_lines for at, line in own.difference(*ways))
        takes_its_own_way = is_lost and not any(way <= own for way in ways) if ways else bool(ran)
        return takes_its_own_way or not self._neighbours(target).isdisjoint(_called([trial]))

    def _find_tests(self, target: Target) -> list[TestCase]:
        covering = self._assets.suite.candidate_run().covering(target.path, target.new.lines)
        ids = {test.id for test in covering or ()}
        found = [test for test in self._pinning if covering is None or test.id in ids]
        number = self._targets.index(target)
        return found or [test for test in self._pinning if (stem(test), number) in self._reached_alone]

    @cached_property
    def _reached_alone(self) -> set[tuple[str, int]]:
        """By each new test. Among others, only the first runs a function whose result is kept, such as a set-up."""
        inputs = [each.input for each in self._given if each.input.is_new][:_MOST_ALONE]
        seen = self._candidate.observe([each.code for each in inputs], alone=True)
        return {
            (stem(each.test), at) for each, now in zip(inputs, seen, strict=True) if each.test for at, _ in now.reached
        }

    @cached_property
    def _pinning(self) -> list[TestCase]:
        """Where a test cannot load on the base, its inputs tell whether it would hold there."""
        on_base = run_on_old_source(self._assets, self._new_tests) if self._new_tests else TestRun()
        alike = _stems(self._seeds) - _stems(self._shown)
        ran = with_ids_of(self._assets.suite.candidate_run(), on_base).by_id()
        return [
            test
            for test in self._new_tests
            if (ran[test.id].result is Result.FAILED if test.id in ran else stem(test) not in alike)
        ]

    def _find_neighbours(self, helper: Target) -> set[str]:
        """Where the spec and the tests are about one user of a helper, its other users."""
        context, name = self._assets.context, helper.new.short_name
        tested, asked = _called(self._shown), words(Edits(context).asked)
        files = context.candidate.read_many(self._assets.suite.files(context.candidate, Role.SOURCE))
        sources = (syntax.parse(path, code) for path, code in files.items() if name.encode() in code)
        users = [each for source in sources for each in outermost(source) if mentions(each.node.text(), name)]
        meant = {each.short_name for each in users} & tested & asked
        if not meant or name in tested or is_asked_for(helper, context.change.requirements):
            return set()
        others = (each for each in users if meant.isdisjoint(words(each.node.text())))
        return {each.short_name for each in others} - tested - asked - {name}


def _stems(trials: Iterable[Trial]) -> set[str]:
    return {stem(each.input.test) for each in trials if each.input.test}


def _called(trials: Iterable[Trial]) -> set[str]:
    return {name for each in trials for name in re.findall(r"([\w$]+)\(", each.input.code)}
