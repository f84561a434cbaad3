"""Waits for a step that is out: shows what its worker is doing, or that no worker takes it."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import nullcontext
from dataclasses import dataclass, field

from msgspec.structs import replace

from gatewright.domain.sprint.steps import Ask, Step
from gatewright.engine.sprint.live_output import Ears, published
from gatewright.engine.steps.context import StepContext
from gatewright.engine.workers.messages import Kind, Pulse, kind_of, queue_of
from gatewright.engine.workers.server import Lost, Server
from gatewright.repo import process
from gatewright.workspace.services import NotReady

LOOK_SECONDS = 2.0
_TICK_SECONDS = 0.1
_QUIET_SECONDS = 3.0  # for this long, a step may wait for a worker without a word
# A server under load can lose a step as it hands it over. A worker that has one beats at once.
_HANDOVER_SECONDS = 10.0


class NoWorker(NotReady):
    pass


@dataclass
class _Out:
    step: Step
    name: str
    hear: Callable[[str], None]
    sent_at: float = field(default_factory=time.monotonic)
    taken_at: float | None = None
    shown: Pulse = field(default_factory=Pulse)


class Watch:
    def __init__(self, context: StepContext, server: Server) -> None:
        self.context, self.server = context, server
        self._served_at: dict[Kind, float] = {}
        self._missed: set[Kind] = set()

    def result(self, step: Step, name: str) -> bytes:
        speaking = published(self.context, step) if isinstance(step, Ask) else nullcontext(Ears())
        with self.server.awaiting(name) as outcome, speaking as ears:
            out, looked, is_ending = _Out(step, name, ears.output), time.monotonic(), False
            while not wait([outcome], _TICK_SECONDS).done and not outcome.cancelled():
                process.wait(0)
                if self.context.should_stop() and not is_ending:
                    self.server.wind_down(name)
                    is_ending = True
                if time.monotonic() - looked > LOOK_SECONDS:
                    self._look(out)
                    looked = time.monotonic()
            try:
                result = self.server.result(outcome)
            except Lost as how:
                raise Lost(f"worker {self.server.look(name)[0]} {how}") from None
        self._served(step)
        return result

    def _look(self, out: _Out) -> None:
        worker, pulse = self.server.look(out.name)
        if not worker:
            self._mind_the_queue(out)
            return
        self._served(out.step)
        out.taken_at = out.taken_at or time.monotonic()
        if pulse:
            pulse = replace(pulse, progress=pulse.progress or f"on worker {worker}")
            if pulse.progress != out.shown.progress:
                (self.context.waits if pulse.is_waiting else self.context.progress)(out.step.task, pulse.progress)
            out.hear(pulse.output_since(out.shown))
            out.shown = pulse
        elif time.monotonic() - out.taken_at > _HANDOVER_SECONDS and self.server.give_up(out.name):
            raise Lost(f"worker {worker} never answered")

    def _served(self, step: Step) -> None:
        self._served_at[kind_of(step)] = time.monotonic()
        self._missed.discard(kind_of(step))

    def _mind_the_queue(self, out: _Out) -> None:
        """Workers that are busy with this sprint's other steps are not missing."""
        kind, settings = kind_of(out.step), self.context.settings
        if (waited := time.monotonic() - max(out.sent_at, self._served_at.get(kind, 0))) < _QUIET_SECONDS:
            return
        queue = queue_of(settings.workers, kind)
        command = f"`gatewright worker --temporal {self.server.address} --only {kind}`"
        if kind not in self._missed:
            self._missed.add(kind)
            self.context.waits(out.step.task, f"waiting for a free worker on the queue {queue}: {command} starts one")
        if waited > settings.sprint.outage_wait and self.server.give_up(out.name):
            raise NoWorker(f"no worker takes steps from the queue {queue}.", f"run {command} in a clone.")
