"""The driver that sends agents' and gates' steps to workers. Every other step stays on the coordinator."""

import secrets
import time
from typing import Union

import msgspec

from gatewright.agents.prompting import override
from gatewright.domain.errors import UsageError
from gatewright.domain.report import Change, Report
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.setup.configuration import for_the_log
from gatewright.engine.steps import carry_out, pause_for
from gatewright.engine.steps.context import StepContext
from gatewright.engine.workers.connection import Unreachable
from gatewright.engine.workers.messages import RESULTS, Order, Sent, kind_of, queue_of
from gatewright.engine.workers.server import Gone, Lost, Refused, Server
from gatewright.engine.workers.tickets import Tickets
from gatewright.engine.workers.transfer import Transfer, opened
from gatewright.engine.workers.watching import LOOK_SECONDS, NoWorker, Watch
from gatewright.repo import process
from gatewright.workspace.services import NotReady

_EVENTS = list[Union[e.EVENT_TYPES]]  # type: ignore[valid-type] # noqa: UP007
_LOSSES = 5


class Dispatcher:
    def __init__(self, context: StepContext, server: Server) -> None:
        self.context, self.server, self.tickets = context, server, Tickets(context.places)
        self.transfer = Transfer(context.places, context.blobs, context.settings.workers.remote, self.tickets.channel)
        self._sent: dict[str, str] = {}
        self._delivered: dict[str, list[e.Event]] = {}  # agents' answers by ticket, until the log holds them
        self._watch = Watch(context, server)

    def __call__(self, context: StepContext, sprint: Sprint, step: s.Step) -> list[e.Event]:
        return self._send(step) if isinstance(step, Sent) else carry_out(context, sprint, step)

    def judge(self, change: Change, task: str) -> Report:
        """For a step that stays here and needs the gates, such as a merge with a base that has moved."""
        for event in self._send(s.Judge(task=task, change=change)):
            if isinstance(event, e.Judged):
                return event.report
            if isinstance(event, e.Paused):
                raise (NotReady if event.reason is Pause.UNAVAILABLE else UsageError)(event.message)
        raise process.Interrupted

    def recorded(self, event: e.Event) -> None:
        for name, events in list(self._delivered.items()):
            if any(each is event for each in events):
                self._drop(name)

    def tidy(self) -> None:
        """The remote keeps the refs only while a step that needs them may yet be picked up."""
        for name in list(self._delivered):
            self._drop(name)
        if (
            self._sent
            and self.tickets.folder.exists()
            and not (self.tickets.outstanding() or process.stopping.is_set())
        ):
            self.transfer.sweep()

    def _drop(self, name: str) -> None:
        self._delivered.pop(name, None)
        self.tickets.drop(name)

    def _send(self, step: Sent) -> list[e.Event]:
        notes: list[e.Event] = []
        began = time.monotonic()
        try:
            while True:
                try:
                    return [*notes, *self._try(step)]
                except Lost as lost:
                    notes.append(e.Noted(f"{step.task} {lost}, so its step was sent again.".lstrip()))
                    if len(notes) == _LOSSES:
                        problem = f"{_LOSSES} workers in turn were lost during one step."
                        fix = "see what ends them, or raise `heartbeat_timeout` under [workers]."
                        raise NotReady(problem, fix) from None
                    self.context.waits(step.task, f"waiting for another worker, as {lost}")
                except Gone:
                    pass
                except Unreachable as outage:
                    self._wait_out(step, outage, max(began, self.server.answered_at))
                if self.context.should_stop():
                    return notes
        except process.Interrupted:
            return notes
        except (UsageError, OSError) as error:
            return [*notes, pause_for(self.context, error)]

    def _wait_out(self, step: Sent, outage: Unreachable, since: float) -> None:
        if time.monotonic() - since > self.context.settings.sprint.outage_wait:
            raise outage
        self.context.waits(step.task, f"waiting: {outage.problem}")
        process.wait(LOOK_SECONDS)

    def _try(self, step: Sent) -> list[e.Event]:
        """The ticket stays only if the activity may still bring a result."""
        if (name := self.tickets.find(step)) in self._delivered:
            self._drop(str(name))
            name = None
        is_new, name = name is None, name or f"{self.tickets.channel}-{secrets.token_hex(6)}"
        try:
            if is_new:
                self._start(step, name)
            return self._receive(step, name, self._watch.result(step, name))
        except process.Interrupted:
            if self.server.give_up(name):
                self._drop(name)
            raise
        except (Lost, NoWorker, Gone):
            self._drop(name)
            raise
        except Refused as refusal:
            self._drop(name)
            raise UsageError(str(refusal)) from None

    def _start(self, step: Sent, name: str) -> None:
        repo, settings = self.context.repo, self.context.settings
        told = override(step.role, repo.project) if isinstance(step, s.Ask) else None
        order = Order(step, for_the_log(settings), repo.prefix, told, self.context.meter.recorded())
        payload = msgspec.msgpack.encode(self.transfer.pack(order, f"to-{name[-12:]}", self._sent))
        self.tickets.issue(step, name)
        self.server.start(name, queue_of(settings.workers, kind_of(step)), payload, settings.workers.heartbeat_timeout)

    def _receive(self, step: Sent, name: str, payload: bytes) -> list[e.Event]:
        try:
            envelope = opened(payload)
        except UsageError as error:
            raise Refused(error) from None
        try:
            events: list[e.Event] = self.transfer.unpack(envelope, _EVENTS)
        except UsageError as error:
            if self.transfer.is_there(envelope):
                raise  # the result is kept for `resume`
            raise Refused(f"a worker's commits are not on the remote. {error}") from None
        for event in events:
            if not isinstance(event, RESULTS[type(step)]) or getattr(event, "task", step.task) != step.task:
                raise Refused(f"a worker reported `{type(event).__name__}`, which is no result of its step.")
        self._sent.update(envelope.refs)
        if isinstance(step, s.Ask):
            self._delivered[name] = events
        else:  # the log does not take every verdict, and one that is lost in a crash costs no money
            self._drop(name)
        return events
