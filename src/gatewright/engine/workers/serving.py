"""A worker: takes steps from Temporal's queues, and beats its heart while each runs in a thread."""

import asyncio
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

import msgspec
from msgspec.structs import replace
from temporalio import activity
from temporalio.client import AsyncActivityCancelledError, Client
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.schema import SETTINGS_FILE, Settings, WorkersSettings
from gatewright.domain.sprint.events import Event, Noted, Paused
from gatewright.engine.setup.configuration import load_settings, read_settings
from gatewright.engine.views import narration
from gatewright.engine.workers import connection
from gatewright.engine.workers.executor import Executors, RunningStep, clear_up_after
from gatewright.engine.workers.messages import ACTIVITY, HANDED_BACK, Kind, Order, kind_of, queue_of
from gatewright.engine.workers.transfer import opened
from gatewright.repo import process, remote_refs
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock

_BEAT_SECONDS = 2.0
_IDLE_SECONDS = 600
_CHORE_SECONDS = 30
_FOR_GOOD = timedelta(days=30)


def serve(repo: Repo, address: str, kinds: Sequence[Kind], jobs: int, tell: Callable[[str], None]) -> None:
    """Until a signal. The first lets the steps under way finish, and the second hands them back."""
    if "agents" in kinds:
        settings = load_settings(repo)
    else:
        settings = read_settings(repo) if (repo.project / SETTINGS_FILE).is_file() else Settings()
    remote_refs.check(repo, settings.workers.remote, writing="agents" in kinds)
    lock = Lock(repo.state_dir / "worker")
    if lock.is_held():
        raise UsageError("a worker is running in this clone.", "give it more --jobs, or make another clone.")
    with lock.held(process.RUN_MARK) as left_by:
        if left_by:
            clear_up_after(repo, left_by, tell)
        executors = Executors(repo, settings.workers.remote)
        try:
            asyncio.run(_serve(address, settings.workers, kinds, jobs, executors, tell))
        finally:
            executors.close_idle(0)


async def _serve(
    address: str,
    settings: WorkersSettings,
    kinds: Sequence[Kind],
    jobs: int,
    executors: Executors,
    tell: Callable[[str], None],
) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(jobs * len(kinds) + 1))  # one for the chores
    client = await connection.connect(address)
    connection.forget_credentials()
    leaving = _on_signals(tell)
    workers = [
        Worker(
            client,
            task_queue=queue_of(settings, kind),
            activities=[_Desk(client, kind, executors, leaving, tell).take],
            max_concurrent_activities=jobs,
            # Each open poll of a worker that hangs swallows a step, until its heartbeat is missed.
            activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
            max_heartbeat_throttle_interval=timedelta(seconds=min(_BEAT_SECONDS, settings.heartbeat_timeout / 4)),
            graceful_shutdown_timeout=_FOR_GOOD,
        )
        for kind in kinds
    ]
    running = [asyncio.create_task(worker.run()) for worker in workers]
    queues = " and ".join(worker.task_queue for worker in workers)
    tell(f"Worker {connection.own_name()} takes steps from {queues} at {address}.")
    chores = asyncio.create_task(_chores(client, address, executors, tell))
    await asyncio.wait([*running, asyncio.create_task(leaving.wait())], return_when=asyncio.FIRST_COMPLETED)
    chores.cancel()
    await asyncio.gather(*(each.shutdown() for each, run in zip(workers, running, strict=True) if not run.done()))
    for ending in await asyncio.gather(*running, return_exceptions=True):
        if ending:
            raise UsageError(f"Temporal at {address} ended this worker: {ending.__cause__ or ending}")


def _on_signals(tell: Callable[[str], None]) -> asyncio.Event:
    def leave() -> None:
        if leaving.is_set():
            process.stopping.set()
        else:
            leaving.set()
            tell("Stopping once the steps under way have ended. Press Ctrl-C again to hand them back.")

    leaving = asyncio.Event()
    for number in process.stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, leave)
    return leaving


async def _chores(client: Client, address: str, executors: Executors, tell: Callable[[str], None]) -> None:
    """The SDK polls through an outage without a word."""
    said = ""
    while True:
        await asyncio.sleep(_CHORE_SECONDS)
        try:
            await asyncio.to_thread(executors.close_idle, _IDLE_SECONDS)
            await connection.check_namespace(client, address)
            trouble = ""
        except (UsageError, OSError) as error:
            trouble = str(error)
        if bool(trouble) != bool(said):
            tell(trouble or "All is well again.")
        said = trouble


def _signed(trouble: str) -> str:
    return f"On worker {connection.own_name()}: {trouble}"


def _placed(event: Event) -> Event:
    """Words about a service, a disk or a checkout must say whose."""
    if isinstance(event, Noted):
        return replace(event, message=f"{event.message} (On worker {connection.own_name()}.)")
    return replace(event, message=_signed(event.message)) if isinstance(event, Paused) else event


@dataclass
class _Desk:
    """Serves one queue."""

    client: Client
    kind: Kind
    executors: Executors
    leaving: asyncio.Event
    tell: Callable[[str], None]

    @activity.defn(name=ACTIVITY)
    async def take(self, payload: bytes) -> bytes:
        running, label = RunningStep(), f"from-{activity.info().activity_id[-12:]}"
        work = asyncio.get_running_loop().run_in_executor(None, self._work, payload, label, running)
        await self._beat_until(work, running)
        if running.may_have_pushed and (running.unwanted.is_set() or not await self._is_wanted()):
            running.unwanted.set()
            with suppress(asyncio.CancelledError, UsageError, process.Interrupted):
                await asyncio.to_thread(self._withdraw, payload, label)
        if running.unwanted.is_set():
            work.exception()  # or asyncio reports that nobody looked
            self.tell(f"{running.title}: the coordinator has given up on it, so its result is dropped.")
        if running.unwanted.is_set() or (result := work.result()) is None:
            raise ApplicationError("the worker was stopped", type=HANDED_BACK)
        return result

    async def _beat_until(self, work: asyncio.Future[bytes | None], running: RunningStep) -> None:
        """Temporal's cancel asks a step to wind down. Its other endings mean that nobody waits for the result."""
        timeout = activity.info().heartbeat_timeout
        beat, was_cancelled = min(_BEAT_SECONDS, timeout.total_seconds() / 4) if timeout else _BEAT_SECONDS, False
        while not work.done():
            activity.heartbeat(msgspec.msgpack.encode(running.pulse))
            try:
                await asyncio.wait([work], timeout=beat)
                # The SDK passes on only the first ending.
                if was_cancelled and not work.done() and not await self._is_wanted(running):
                    running.unwanted.set()
            except asyncio.CancelledError:
                details = activity.cancellation_details()
                if was_cancelled := bool(details and details.cancel_requested):
                    self.tell(f"{running.title} is to wind down, as the sprint pauses.")
                else:
                    running.unwanted.set()
            if was_cancelled or self.leaving.is_set():
                running.ending.set()

    async def _is_wanted(self, running: RunningStep | None = None) -> bool:
        handle = self.client.get_async_activity_handle(task_token=activity.info().task_token)
        pulse = [msgspec.msgpack.encode(running.pulse)] if running else []
        try:
            await asyncio.shield(handle.heartbeat(*pulse, rpc_timeout=connection.CALL_TIMEOUT))
        except RPCError as error:
            return error.status is not RPCStatusCode.NOT_FOUND
        except AsyncActivityCancelledError:
            pass
        except asyncio.CancelledError:
            details = activity.cancellation_details()
            return bool(details and details.cancel_requested)
        return True

    def _work(self, payload: bytes, label: str, running: RunningStep) -> bytes | None:
        try:
            with process.cancelled_by(running.unwanted):
                return self._carry_out(payload, label, running)
        except process.Interrupted:
            return None
        except (UsageError, OSError) as error:
            problem = str(error)
        except Exception:
            problem = f"this is a bug in Gatewright.\n{traceback.format_exc()}"
        self.tell(f"error: {running.redact(problem)}")
        raise ApplicationError(_signed(running.redact(problem)))

    def _carry_out(self, payload: bytes, label: str, running: RunningStep) -> bytes:
        envelope = opened(payload)
        with self.executors.of(envelope.channel) as executor:
            order: Order = executor.transfer.unpack(envelope, Order)
            if kind_of(order.step) != self.kind:
                raise UsageError(f"a step for {kind_of(order.step)} came on the queue for {self.kind}.")
            running.title = f"{order.step.task} {narration.step_name(order.step)}".lstrip()
            self.tell(f"{running.title} ...")
            events = list(map(_placed, executor.carry_out(order, running)))
            if running.kept_on:
                self.tell(f"{running.title} was cut off. What it had written is kept on the branch {running.kept_on}.")
            process.wait(0)
            running.may_have_pushed = True
            # The work has been paid for, and is worth waiting for the remote.
            result = executor.transfer.pack(events, label, dict(envelope.refs), order.settings.sprint.outage_wait)
            running.may_have_pushed = bool(result.refs.keys() - envelope.refs.keys())
        return msgspec.msgpack.encode(result)

    def _withdraw(self, payload: bytes, label: str) -> None:
        """The coordinator may have swept the remote already."""
        with self.executors.of(opened(payload).channel) as executor:
            executor.transfer.sweep(label)
