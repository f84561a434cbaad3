"""One checkout with its warm worker, whose answers are held against an unchanged control."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from gatewright.gates.suites.suite import Suite, results_of, without_secrets
from gatewright.languages.runs import Result, Selection, TestRun
from gatewright.languages.shared.failures import BUSY
from gatewright.languages.shared.test_ids import with_ids_of
from gatewright.languages.warm import Limits, Patch, Plan, Warming, Worker, on_disk
from gatewright.workspace import services
from gatewright.workspace.project import CannotRun, Checkout

_PATIENCE = 3  # tests hang if they take this many times too long,
_GRACE_SECONDS, _GRACE_CPU_SECONDS = 3, 0.5  # and this much more
_MARGIN = 2  # a limit was fair if it was this many times what the unchanged tests take now
_MEMORY = 2**30


class OutOfTime(Exception):
    """The deadline came before an answer."""


@dataclass
class Lessons:
    """What all lanes know. The sets hold ids of tests."""

    deadline: float = math.inf
    must_be_alone: bool = False  # two runs have met, as on a port
    must_go_on: bool = False  # a test that fails anyway has stopped a run
    trusted: set[str] = field(default_factory=set)  # they have passed in a warm run
    cold: set[str] = field(default_factory=set)  # they need a fresh process
    unreliable: set[str] = field(default_factory=set)  # they fail with nothing changed, and are not run again

    def forget(self) -> None:
        self.cold.clear()
        self.unreliable.clear()


class Lane(ExitStack):
    def __init__(self, suite: Suite, plan: Plan, lessons: Lessons, number: int) -> None:
        super().__init__()
        self._suite, self._plan, self._lessons, self._number = suite, plan, lessons, number
        self._known = suite.candidate_run()
        self._known_ids = self._known.by_id().keys()
        self._failing = {test.id for test in self._known.tests if test.result is Result.FAILED or test.flaky}
        self.loading = max(self._known.seconds - sum(test.seconds for test in self._known.tests), 1)
        self.start_up = 0.0  # how long its first answer took

    def run(self, patches: Sequence[Patch], selection: Selection) -> TestRun:
        """What a fresh process would say. A `problem` is the patches' doing. Raises OutOfTime and CannotRun.

        The selection's tests come from the candidate's whole run, and the answer has their ids.
        """
        lessons, began = self._lessons, time.monotonic()
        selection = replace(
            selection,
            tests=tuple(test for test in selection.tests if test.id not in lessons.unreliable),
            stop_at_failure=selection.stop_at_failure and not lessons.must_go_on,
        )
        if selection.is_whole:
            return TestRun()
        limits = self._limits(sum(test.seconds for test in selection.tests))
        run, is_warm = self._attempt(patches, selection, limits, lessons.cold.isdisjoint(_ids(selection)))
        self.start_up = self.start_up or time.monotonic() - began
        in_doubt = _odd(run, selection) - lessons.trusted if is_warm else set()
        lessons.trusted |= {test.id for test in run.having(Result.PASSED)} if is_warm else set()
        if not in_doubt and not (run.problem and (is_warm or run.problem.kind == "timeout")):
            return run
        ran = run.by_id()
        tried = [test for test in selection.tests if run.problem or test.id in ran or test.id in in_doubt]
        if (control := self._control(replace(selection, tests=tuple(tried)), is_warm)) is None:
            return self.run(patches, selection) if tried else TestRun()
        lessons.trusted |= in_doubt
        # The machine may be busier than it was, or these tests may need a slow fixture that another test paid for.
        allowed = limits.seconds if run.problem and run.problem.kind == "timeout" else limits.cpu_seconds
        if run.problem and allowed < _MARGIN * control.seconds:
            return self._attempt(patches, selection, self._limits(control.seconds), is_warm)[0]
        return run

    @property
    def runs_a_few_cheaply(self) -> bool:
        toolchain = self._suite.toolchain
        return isinstance(toolchain, Warming) and not getattr(toolchain, "runs_whole_files", False)

    def _control(self, selection: Selection, is_warm: bool) -> TestRun | None:
        """None if the tests do not do as they did in the whole run, with nothing changed. That is then a lesson."""
        patience = self._suite.patience()
        limits = Limits(patience, patience, _MEMORY)
        if is_warm:  # one that hangs in a fork must not hold up the fresh one for long
            limits = limits._replace(seconds=self._limits(_PATIENCE * self._known.seconds).seconds)
        run, is_warm = self._attempt((), selection, limits, is_warm)
        if not run.problem and not _odd(run, selection):
            return run
        fresh = self._attempt((), selection, Limits(patience, patience, _MEMORY), False)[0] if is_warm else run
        self._lessons.unreliable |= _blamed(fresh, selection)
        self._lessons.cold |= _blamed(run, selection) - self._lessons.unreliable
        return None

    def _limits(self, seconds: float) -> Limits:
        slow = _PATIENCE * seconds
        return Limits(slow + _PATIENCE * self.loading + _GRACE_SECONDS, slow + _GRACE_CPU_SECONDS, _MEMORY)

    def _attempt(
        self, patches: Sequence[Patch], selection: Selection, limits: Limits, is_warm: bool
    ) -> tuple[TestRun, bool]:
        """The run, and whether a warm worker made it."""
        project, checkout, alone = self._suite.project, self.checkout, self._lessons.must_be_alone
        if (left := self._lessons.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        within = limits._replace(seconds=min(limits.seconds, left))
        with services.turn(project, checkout, alone=alone, slot=self._number):
            worker, began = self._worker if is_warm else None, time.monotonic()
            warm = worker.run(patches, selection, within) if worker else None
            with on_disk(checkout, () if warm else patches):
                run = warm or results_of(self._suite.toolchain, checkout, selection, within.seconds)
            run = self._tidied(run, time.monotonic() - began)
        if run.problem and run.problem.kind == "timeout" and within != limits:
            raise OutOfTime
        if run.problem and run.problem.kind in ("tool", "foreign"):
            raise CannotRun(run.problem.text)
        if run.problem or run.failures:
            services.ensure_ready(project.whole.repo, project.policy.environment)
        if not alone and any(BUSY.search(test.message) for test in run.failures):
            self._lessons.must_be_alone = True
            return self._attempt(patches, selection, limits, is_warm)
        # Many runners run whole files. What fails there anyway, and was not asked for, says nothing of the patches.
        strays = (self._failing | self._lessons.unreliable) - _ids(selection)
        if run.stopped_short_of(selection) and all(test.id in strays for test in run.failures):
            self._lessons.must_go_on = True
            return self._attempt(patches, replace(selection, stop_at_failure=False), limits, is_warm)
        return replace(run, tests=tuple(test for test in run.tests if test.id not in strays)), bool(warm)

    def _tidied(self, run: TestRun, seconds: float) -> TestRun:
        if not all(test.id in self._known_ids for test in run.tests):
            run = with_ids_of(self._known, run)
        return without_secrets(replace(run, seconds=seconds), self._suite.project.secrets)

    @cached_property
    def checkout(self) -> Checkout:
        return self.enter_context(self._suite.checkout(self._suite.project.candidate))

    @cached_property
    def _worker(self) -> Worker | None:
        toolchain = self._suite.toolchain
        return self.enter_context(toolchain.warm(self.checkout, self._plan)) if isinstance(toolchain, Warming) else None


def _ids(selection: Selection) -> set[str]:
    return {test.id for test in selection.tests}


def _odd(run: TestRun, selection: Selection) -> set[str]:
    """The tests that did not do as they did in the whole run."""
    ran, was_cut_short = run.by_id(), run.problem or (selection.stop_at_failure and run.failures)
    differ = {test.id for test in selection.tests if test.id in ran and ran[test.id].result is not test.result}
    return differ if was_cut_short else differ | (_ids(selection) - ran.keys())


def _blamed(control: TestRun, selection: Selection) -> set[str]:
    """If it died, those that it did not get to; or all of them, if it died at the very end."""
    unfinished = (_ids(selection) - control.by_id().keys() or _ids(selection)) if control.problem else set()
    return _odd(control, selection) | unfinished
