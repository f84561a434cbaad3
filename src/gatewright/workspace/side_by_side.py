"""Does independent jobs at once, on the cores that no other run of the gates is using."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Generic, Self, TypeVar

from gatewright.repo import process

T = TypeVar("T")
_limit = ContextVar[int | None]("limit", default=None)
_counting = threading.Lock()
_busy: set[int] = set()  # the threads at work
_POLL_SECONDS = 0.02


def most_threads() -> int:
    """For this run of the gates: the cores, or the sprint's limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(_limit.get() or cores, cores)


@contextmanager
def at_most(threads: int | None) -> Iterator[None]:
    """Surrounds a run of the gates. It gets help while fewer threads than this work, in all runs together."""
    token = _limit.set(threads)
    _busy.add(threading.get_ident())
    try:
        yield
    finally:
        _busy.discard(threading.get_ident())
        _limit.reset(token)


def side_by_side(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """The answers in the jobs' order. The caller works too, so with no free core this is a plain loop."""
    if min(len(jobs), most_threads()) < 2:
        return [job() for job in jobs]
    with _Batch(jobs, helpers=min(len(jobs), most_threads()) - 1) as batch:
        return batch.finish()


@contextmanager
def started_early(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Starts the job once a core is free, and yields a function that finishes it. On the way out it is interrupted."""
    with _Batch([job], helpers=int(most_threads() > 1)) as batch:
        yield lambda: batch.finish()[0]


@contextmanager
def idle() -> Iterator[None]:
    """Surrounds a wait for another thread, during which a helper may have a use for this one's core."""
    own = {threading.get_ident()} & _busy
    _busy.difference_update(own)
    try:
        yield
    finally:
        _busy.update(own)


class _Batch(Generic[T]):
    def __init__(self, jobs: Sequence[Callable[[], T]], helpers: int) -> None:
        self._size, self._waiting, self._unwanted = len(jobs), deque(enumerate(jobs)), threading.Event()
        self._answers: dict[int, T] = {}
        self._error: BaseException | None = None
        self._helpers = [threading.Thread(target=copy_context().run, args=[self._help_out]) for _ in range(helpers)]

    def __enter__(self) -> Self:
        for helper in self._helpers:
            helper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.clear()
        self._unwanted.set()
        for helper in self._helpers:
            helper.join()

    def finish(self) -> list[T]:
        self._work()
        with idle():
            for helper in self._helpers:
                while len(self._answers) < self._size and helper.is_alive():
                    helper.join(_POLL_SECONDS)
                    process.wait(0)
        if self._error:
            raise self._error
        return [self._answers[number] for number in range(self._size)]

    def _work(self) -> None:
        while True:
            try:
                number, job = self._waiting.popleft()
            except IndexError:
                return
            self._answers[number] = job()

    def _help_out(self) -> None:
        try:
            while self._waiting and not _takes_a_core():
                self._unwanted.wait(_POLL_SECONDS)
            with process.cancelled_by(self._unwanted):
                self._work()
        except BaseException as error:  # the caller raises it
            self._error = self._error or error
            self._waiting.clear()
        finally:
            _busy.discard(threading.get_ident())


def free_cores() -> int:
    return max(most_threads() - len(_busy), 0)


def _takes_a_core() -> bool:
    with _counting:
        if is_free := free_cores() > 0:
            _busy.add(threading.get_ident())
    return is_free
