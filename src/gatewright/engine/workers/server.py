"""The coordinator's calls to Temporal, for plain threads. Each try at a step is one standalone activity."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import CancelledError as Dropped
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from temporalio import exceptions
from temporalio.client import ActivityFailureError, ActivityHandle, Client
from temporalio.common import RetryPolicy
from temporalio.service import RPCError, RPCStatusCode

from gatewright.domain.errors import UsageError
from gatewright.engine.workers.connection import CALL_TIMEOUT, Unreachable, connect, explained
from gatewright.engine.workers.messages import ACTIVITY, HANDED_BACK, Pulse
from gatewright.repo import process

T = TypeVar("T")
# Temporal wants some limit. A step keeps its own timeouts, and heartbeats show that its worker lives.
_LONGEST_STEP = timedelta(days=30)
_PARTING_SECONDS = 3


class Gone(Exception):
    """The activity was cancelled or terminated, or the server has none of that name."""


class Lost(Exception):
    """Its worker went away. The text says how."""


class Refused(Exception):
    """Its worker could not carry it out. The text says why."""


class Server:
    def __init__(self, address: str) -> None:
        self.address, self.answered_at = address, time.monotonic()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._connected: Client | None = None
        self._connecting = asyncio.Lock()

    def connect(self) -> None:
        """Any other call does so too, if it is the first."""
        self._call(self._client())

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._runner.close()  # which ends the calls under way

    def start(self, name: str, queue: str, payload: bytes, heartbeat_timeout: float) -> None:
        """Temporal does not retry it. So one name has one worker, and a late result has nowhere to go."""

        async def start() -> None:
            await (await self._client()).start_activity(
                ACTIVITY,
                payload,
                id=name,
                task_queue=queue,
                start_to_close_timeout=_LONGEST_STEP,
                heartbeat_timeout=timedelta(seconds=heartbeat_timeout),
                retry_policy=RetryPolicy(maximum_attempts=1),
                rpc_timeout=CALL_TIMEOUT,
            )

        try:
            self._call(start())
        except Gone:
            raise UsageError(f"Temporal at {self.address} no longer has the namespace.", "create it.") from None

    @contextmanager
    def awaiting(self, name: str) -> Iterator[Future[bytes]]:
        """Once the future is done, `result` reads it."""
        future = self._submit(self._with_handle(name, lambda handle: handle.result()))
        try:
            yield future
        finally:
            future.cancel()

    def result(self, future: Future[T]) -> T:
        try:
            value = future.result()
        except ActivityFailureError as failure:
            raise _ending(failure.cause) from None
        except RPCError as error:
            raise (Gone() if error.status is RPCStatusCode.NOT_FOUND else explained(self.address, error)) from None
        except Dropped:
            raise Unreachable(self.address, "the call was dropped") from None
        self.answered_at = time.monotonic()
        return value

    def look(self, name: str) -> tuple[str, Pulse | None]:
        """The worker that took it, if any has, and its last heartbeat."""

        async def describe(handle: ActivityHandle[bytes]) -> tuple[str, Pulse | None]:
            seen = await handle.describe(include_heartbeat_details=True, rpc_timeout=CALL_TIMEOUT)
            beats = await seen.heartbeat_details([bytes])
            return seen.last_worker_identity or "", msgspec.msgpack.decode(beats[0], type=Pulse) if beats else None

        return self._call(self._with_handle(name, describe))

    def wind_down(self, name: str) -> None:
        """One that no worker has taken ends now. One that is under way may finish, but waits for no provider."""

        async def cancel(handle: ActivityHandle[bytes]) -> None:
            try:
                await handle.cancel(rpc_timeout=CALL_TIMEOUT)
            except RPCError as error:
                if error.status is not RPCStatusCode.FAILED_PRECONDITION:  # it has ended, or was asked before
                    raise

        self._call(self._with_handle(name, cancel))

    def give_up(self, name: str) -> bool:
        """Its worker hears at its next heartbeat. False if it had ended, or if the server could not be told."""
        with suppress(RPCError, TimeoutError, UsageError):
            self._submit(self._with_handle(name, lambda handle: handle.terminate())).result(_PARTING_SECONDS)
            return True
        return False

    async def _client(self) -> Client:
        async with self._connecting:
            self._connected = self._connected or await connect(self.address)
            return self._connected

    async def _with_handle(self, name: str, use: Callable[[ActivityHandle[bytes]], Awaitable[T]]) -> T:
        return await use((await self._client()).get_activity_handle(name, result_type=bytes))

    def _submit(self, call: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(call, self._loop)

    def _call(self, call: Coroutine[Any, Any, T]) -> T:
        future = self._submit(call)
        try:
            while not wait([future], 1).done and not future.cancelled():
                process.wait(0)
        finally:
            future.cancel()
        return self.result(future)


def _ending(cause: BaseException | None) -> Exception:
    if isinstance(cause, exceptions.CancelledError | exceptions.TerminatedError):
        return Gone()
    if isinstance(cause, exceptions.TimeoutError):
        return Lost("stopped answering")
    if isinstance(cause, exceptions.ApplicationError) and cause.type == HANDED_BACK:
        return Lost("was stopped")
    return Refused(cause.message if isinstance(cause, exceptions.FailureError) else str(cause))
