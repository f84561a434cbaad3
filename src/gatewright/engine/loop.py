"""The loop: ask the domain what is due, carry it out, record what came of it. Resuming is this on a longer log."""

import os
import threading
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Protocol

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.rules.agenda import Agenda
from gatewright.domain.rules.decide import with_consequences
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.sprint import branch_sync, inbox
from gatewright.engine.sprint.journal import Journal
from gatewright.engine.sprint.limits import Limits
from gatewright.engine.steps import carry_out, pause_for
from gatewright.engine.steps.cleaning import clean_up
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import exports
from gatewright.repo import process
from gatewright.store.lock import Lock
from gatewright.workspace.services import services

_EXPERTS = 3
_TICK_SECONDS = 0.2
_NEED_SERVICES = (s.Isolate, s.Judge, s.TryBlind, s.Prove, s.CommitLearnings, s.Ship)

Driver = Callable[[StepContext, Sprint, s.Step], list[e.Event]]


class Watcher(Protocol):
    def step_started(self, step: s.Step) -> None: ...
    def step_ended(self, step: s.Step) -> None: ...
    def line(self, text: str) -> None: ...


class Loop:
    def __init__(
        self, journal: Journal, context: StepContext, lock: Lock, watcher: Watcher, driver: Driver = carry_out
    ) -> None:
        self.journal, self.context, self.lock, self.watcher, self.driver = journal, context, lock, watcher, driver
        self.busy: dict[Future[list[e.Event]], s.Step] = {}
        self.unwanted: dict[object, threading.Event] = {}  # by the queued commit that is being judged, or by a wait
        # Another driver's gates do not use this machine's cores.
        cores = os.cpu_count() if driver is carry_out else None
        self.limits = Limits(context.settings, journal.sprint.options.jobs, cores)
        self.halt: e.Paused | None = None
        self.published: str | None = None
        self.has_services = driver is not carry_out  # another driver starts them where its steps run
        context.should_stop = lambda: self.halt is not None
        context.meter.recorded = lambda: (journal.sprint.budget, journal.sprint.usage)

    def run(self, only: Collection[str] = ()) -> None:
        """Go on until the sprint ends or pauses. Steps under way finish first, unless Gatewright is told to stop."""
        jobs = self.journal.sprint.options.jobs
        with ExitStack() as stack, ThreadPoolExecutor(jobs * (_EXPERTS + 2) + 1) as threads:
            try:
                pause = self._turn(threads, stack, only)
                while self.busy:
                    self._collect()
                    pause = self._turn(threads, stack, only)
            except BaseException:
                process.stopping.set()
                raise
        if self.journal.sprint.status == "running":
            assert pause, "nothing is due, and no rule says why"
            self.journal.record([pause])
        settle(self.journal, self.context)

    def _turn(self, threads: ThreadPoolExecutor, stack: ExitStack, only: Collection[str]) -> e.Paused | None:
        """Start what is due. Returns the reason to pause, should nothing be under way."""
        agenda = Agenda()
        try:
            self._listen()
            if not self._can_publish_meanwhile():
                self._publish()
            if not self.halt:
                self._export(self.journal.record(agenda.draw_up(self.journal.sprint, only)))
            for key in self.unwanted.keys() - {place.tip.commit for place in self.journal.sprint.queue}:
                if key not in agenda.steps:
                    self.unwanted.pop(key).set()
            lanes = {step.lane for step in self.busy.values()}
            for step in agenda.steps:
                if step.lane not in lanes and self.limits.allow(step, self.busy.values()):
                    lanes.add(step.lane)
                    self._start_services(stack, step)
                    self._start(threads, step)
            self._publish()
        except (UsageError, OSError) as error:
            self.halt = self.halt or pause_for(self.context, error)
        except process.Interrupted:
            self._listen()
        return self.halt or agenda.pause

    def _start(self, threads: ThreadPoolExecutor, step: s.Step) -> None:
        def drive() -> list[e.Event]:
            with process.cancelled_by(unwanted):
                return self.driver(self.context, self.journal.sprint, step)

        unwanted = threading.Event()
        if isinstance(step, s.Prove):
            self.unwanted[step.commit] = unwanted
        elif isinstance(step, s.WaitOut):
            self.unwanted[step] = unwanted
        self.watcher.step_started(step)
        self.busy[threads.submit(drive)] = step

    def _collect(self) -> None:
        """Wait until a step has ended, or the person has answered."""
        done: set[Future[list[e.Event]]] = set()
        tasks = {step.task for step in self.busy.values()}
        while not (done or inbox.take(self.context.repo.state_dir, self.journal, tasks)):
            done = wait(self.busy, _TICK_SECONDS, FIRST_COMPLETED).done
            self._listen()
        for future in done:
            self.watcher.step_ended(self.busy.pop(future))
            self.journal.record(self._with_consequences(future.result()))

    def _with_consequences(self, facts: list[e.Event]) -> Events:
        for fact in facts:
            if isinstance(fact, e.Paused):
                self.halt = self.halt or fact
            else:
                yield from with_consequences(self.journal.sprint, fact)

    def _listen(self) -> None:
        asked = self.lock.asked()
        if asked == "stop":
            process.stopping.set()
        if process.stopping.is_set():
            self.halt = e.Paused(Pause.INTERRUPTED, "Interrupted.")
        elif asked == "pause" and not self.halt:
            self.halt = e.Paused(Pause.REQUESTED, "Paused as you asked.")
            self.watcher.line("Pausing when the current steps have ended.")

    def _can_publish_meanwhile(self) -> bool:
        """Up to BUILD no step needs the branch. But a resume must not pay for a step if the branch cannot move."""
        phase = self.journal.sprint.phase
        return phase is Phase.ISOLATE or (phase is Phase.BUILD and self.published is not None)

    def _publish(self) -> None:
        sprint = self.journal.sprint
        if self.published != sprint.head.commit and not sprint.cleaned:
            self.journal.record(branch_sync.publish(self.context.places, sprint))
            if self.published is None:
                self.journal.record(branch_sync.present(self.context.places, sprint))
            self.published = sprint.head.commit

    def _export(self, events: list[e.Event]) -> None:
        if any(isinstance(event, e.ReviewClosed) for event in events):
            exports.write(self.context.places, self.journal.sprint, self.journal.log)

    def _start_services(self, stack: ExitStack, step: s.Step) -> None:
        """They stay up until the loop ends, as coders run the tests too."""
        needs_them = isinstance(step, _NEED_SERVICES) or (isinstance(step, s.Ask) and step.task)
        if needs_them and not self.has_services:
            stack.enter_context(services(self.context.repo, self.context.settings.environment))
            self.has_services = True


def settle(journal: Journal, context: StepContext) -> None:
    """Leave the branch, the worktree and the exports as the log has them."""
    sprint = journal.sprint
    try:
        if sprint.is_over and not sprint.cleaned:
            journal.record(clean_up(context, sprint, s.CleanUp(delete_branch=not sprint.landings)))
        if not sprint.is_over:
            journal.record(branch_sync.publish(context.places, sprint))
            journal.record(branch_sync.present(context.places, sprint))
            journal.record(branch_sync.keep_left_out(context.places, sprint))
        exports.write(context.places, sprint, journal.log)
    except (UsageError, OSError) as error:
        if str(error) not in (sprint.pause.message if sprint.pause else ""):
            journal.record([e.Noted(context.redact(str(error)))])
