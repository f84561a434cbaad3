"""Finds each mutant's fate, by running the tests that may notice it."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from enum import Enum
from functools import cache
from itertools import count

from gatewright.gates.suites.experiments import Experiments
from gatewright.gates.suites.experiments.lane import Lane
from gatewright.gates.suites.suite import Suite
from gatewright.languages.mutants.mutator import Mutant
from gatewright.languages.runs import Result, Selection, TestCase, TestRun
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.warm import Patch, Plan, Unreached

# These limits count tests, not seconds, so a slow suite or a busy machine gets the same report.
_AHEAD, _FIRST_TESTS = 8, 200
_AFFORDABLE_TESTS = 2000  # or one run of the suite, for all the survivors of their first tests together
_SLOW = 0.2  # seconds. It only decides which tests run last.


class Fate(Enum):
    KILLED = "killed"
    SURVIVED = "survived"
    UNDECIDED = "undecided"  # it survived its first tests, and has not met the others
    VOID = "void"  # it does not compile, changes nothing, or fell to a test that fails anyway


Fates = dict[Mutant, Fate]


class Trials(ExitStack):
    """The mutants of one suite. One that is not in `fates` was left when the time ran out."""

    def __init__(self, suite: Suite, mutants: list[Mutant], new_tests: set[str], budget: float | None) -> None:
        super().__init__()
        self._suite, self._mutants, self._new_tests = suite, mutants, new_tests
        self._deadline = time.monotonic() + (budget or math.inf)
        self._tables = {test.id: stem(test) for test in suite.candidate_run().tests}
        self._rounds_at = cache(self._find_rounds)
        self._affected = cache(lambda path: set(suite.toolchain.affected(suite.project.candidate, [path])))
        tests = {test.id for mutant in mutants for each in self._rounds(mutant) for test in each}
        selection = Selection(tests=tuple(test for test in suite.candidate_run().tests if test.id in tests))
        patches = [patch for mutant in mutants for patch in (mutant.patch, mutant.witness) if patch]
        self._experiments = self.enter_context(Experiments(suite, Plan(selection, patches)))
        self._killers: dict[Mutant, list[TestCase]] = {}
        self.lessons = self._experiments.lessons
        self.fates: Fates = {}

    def run(self) -> None:
        """Each meets its first tests. As many survivors as are affordable then meet the rest, the cheapest first."""
        self._judge(self._mutants, _FIRST_TESTS)
        affordable = max(_AFFORDABLE_TESTS, len(self._suite.candidate_run().tests))
        undecided = sorted(self.undecided, key=self._cost)
        self.decide([mutant for mutant in undecided if (affordable := affordable - self._cost(mutant)) >= 0])

    @property
    def undecided(self) -> list[Mutant]:
        return [mutant for mutant, fate in self.fates.items() if fate is Fate.UNDECIDED]

    def decide(self, mutants: Sequence[Mutant]) -> None:
        self._judge(mutants, math.inf)
        while falsely_killed := self._falsely_killed():
            self._judge(falsely_killed, math.inf)

    def _judge(self, mutants: Sequence[Mutant], most: float) -> None:
        numbers = count(1)

        def judge(lane: Lane, mutant: Mutant) -> Fate:
            self._suite.project.progress(f"mutant {min(next(numbers), len(mutants))} of {len(mutants)}")
            fate = self._fate(lane, mutant, math.inf if mutant.witness else most)
            self.lessons.deadline = self._deadline  # the first is judged whatever it takes
            return fate

        for mutant in mutants:
            self.fates.pop(mutant, None)
        self.fates |= self._experiments.each(mutants, judge)

    def _fate(self, lane: Lane, mutant: Mutant, most: float) -> Fate:
        if killers := self._suite.kills.pop(mutant.patch, None):
            self._killers[mutant] = killers
            return Fate.KILLED
        if not (rounds := [each for each in self._rounds(mutant) if each]):
            return Fate.SURVIVED
        has_survived, witness = False, mutant.witness  # None once it has shown that a value really is changed
        for tests in rounds:
            for batch in _batches(tests, lane):
                if (most := most - len(batch)) < 0:
                    return Fate.UNDECIDED
                if has_survived and witness and not _dies(lane, witness, batch):
                    continue  # these tests get the same values from the mutant as from the original
                if (fate := self._attempt(lane, mutant, batch)) in (Fate.KILLED, Fate.VOID):
                    return fate
                if fate and witness and (has_survived or _dies(lane, witness, batch)):
                    witness = None
                has_survived |= fate is Fate.SURVIVED
            if (has_survived and witness) or (not has_survived and _ids(tests) <= self.lessons.unreliable):
                return Fate.VOID
        return Fate.SURVIVED if has_survived else Fate.VOID

    def _attempt(self, lane: Lane, mutant: Mutant, tests: list[TestCase]) -> Fate | None:
        """None if these tests have nothing to say."""
        run = _run(lane, mutant.patch, tests)
        wanted = _ids(tests) - self.lessons.unreliable
        failed = [test for test in run.failures if test.id in wanted or test.unloadable]
        if failed and all(test.unloadable for test in failed):
            return Fate.VOID
        if isinstance(run, Unreached):
            return None
        if failed:
            self._killers[mutant] = failed
        if failed or run.problem:
            return Fate.KILLED
        # Another test of the same file may have cut the run short.
        return None if run.failures or wanted.isdisjoint(run.by_id()) else Fate.SURVIVED

    def _falsely_killed(self) -> list[Mutant]:
        """Try the killers on a harmless edit. One that fails then, by itself or at any edit, has proved nothing."""
        killed, self._killers = self._killers, {}
        if not killed:
            return []
        tests = {test.id: test for killers in killed.values() for test in killers}
        known = tuple(test for test in self._suite.candidate_run().tests if test.id in tests)
        patch = next(mutant.patch for mutant in self._mutants if mutant in killed)
        harmless = Patch(patch.path, patch.original, ((len(patch.original), len(patch.original), "\n\n"),))
        lessons = self.lessons
        deadline, lessons.deadline = lessons.deadline, math.inf
        run = self._experiments.lane.run([harmless], Selection(tests=known))
        lessons.unreliable |= {test.id for test in run.failures}
        lessons.deadline = deadline
        return [mutant for mutant in self._mutants if mutant in killed and _ids(killed[mutant]) <= lessons.unreliable]

    def _cost(self, mutant: Mutant) -> int:
        """How many tests must run to show that it survives."""
        return sum(map(len, self._rounds(mutant)))

    def _rounds(self, mutant: Mutant) -> list[list[TestCase]]:
        return self._rounds_at(mutant.path, mutant.lines)

    def _find_rounds(self, path: str, lines: tuple[int, ...]) -> list[list[TestCase]]:
        """The tests that may notice it, and then those that may reach it unseen, as through a child or a cache."""
        run = self._suite.candidate_run()
        if tests := run.covering(path, lines):
            unseen = self._new_tests - _ids(tests)
            return list(map(self._likeliest_first, (tests, [test for test in run.tests if test.id in unseen])))
        # The tool cannot tell, or the line ran on import.
        files = self._affected(path)
        near = [test for test in run.tests if test.file in files]
        rest = [test for test in run.tests if test.file not in files]
        return [self._likeliest_first(near), self._likeliest_first(rest)]

    def _likeliest_first(self, tests: list[TestCase]) -> list[TestCase]:
        """The change's own tests and the quick ones come first. No table of cases crowds the others out."""
        cases, ranks = Counter[str](), dict[str, tuple[bool, int]]()
        steady = [test for test in tests if test.result is Result.PASSED and not test.flaky]
        for test in steady:
            cases[table := self._tables[test.id]] += 1
            ranks[test.id] = test.id not in self._new_tests, cases[table]
        first = set(sorted(ranks, key=ranks.__getitem__)[:_FIRST_TESTS])
        return sorted(steady, key=lambda test: (test.id not in first, test.seconds > _SLOW, ranks[test.id][0]))


def _ids(tests: list[TestCase]) -> set[str]:
    return {test.id for test in tests}


def _batches(tests: list[TestCase], lane: Lane) -> list[list[TestCase]]:
    """Where a run is cheap, a few go ahead: most mutants that hang do so at once, and their limit is then short."""
    ahead = _AHEAD if lane.runs_a_few_cheaply and len(tests) > 2 * _AHEAD else 0
    return [batch for batch in (tests[:ahead], tests[ahead:_FIRST_TESTS], tests[_FIRST_TESTS:]) if batch]


def _dies(lane: Lane, witness: Patch, tests: list[TestCase]) -> bool:
    run = _run(lane, witness, tests)
    return bool(run.problem or run.failures)


def _run(lane: Lane, patch: Patch, tests: list[TestCase]) -> TestRun:
    return lane.run([patch], Selection(tests=tuple(tests), stop_at_failure=True))
