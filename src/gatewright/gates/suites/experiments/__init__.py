"""Many runs of a tree's tests with files changed: warm where that is sound, and on every core where that pays."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from gatewright.gates.suites.experiments.lane import Lane, Lessons, OutOfTime
from gatewright.gates.suites.suite import Suite
from gatewright.languages.warm import Plan
from gatewright.repo import process
from gatewright.workspace.services import is_shared
from gatewright.workspace.side_by_side import free_cores, most_threads

Item = TypeVar("Item", bound=Hashable)
Answer = TypeVar("Answer")
_MOST_LANES = 8
_LEAST_SECONDS = 0.02  # that an experiment takes


class Experiments(ExitStack):
    """On the candidate. Use it in a `with` block, and from one thread, with which its first lane's sandbox ends."""

    def __init__(self, suite: Suite, plan: Plan) -> None:
        super().__init__()
        self._suite, self._plan, self.lessons = suite, plan, Lessons()
        self.lane = self.enter_context(Lane(suite, plan, self.lessons, 0))

    def each(self, items: Sequence[Item], experiment: Callable[[Lane, Item], Answer]) -> dict[Item, Answer]:
        """In the order given. An item is left out if the deadline comes first."""
        answers: dict[Item, Answer] = {}
        waiting, unwanted, helpers = deque(items), threading.Event(), list[Future[None]]()

        def step(lane: Lane) -> None:
            try:
                item = waiting.popleft()
            except IndexError:  # another lane took the last
                return
            try:
                answers[item] = experiment(lane, item)
            except OutOfTime:
                waiting.clear()

        def help_out(number: int) -> None:
            with process.cancelled_by(unwanted), Lane(self._suite, self._plan, self.lessons, number) as lane:
                while waiting and not self.lessons.must_be_alone:
                    step(lane)

        with ThreadPoolExecutor(_MOST_LANES) as threads:
            try:
                began, done = time.monotonic() - self.lane.start_up, 0
                while waiting:
                    for number in range(len(helpers) + 1, self._lanes(len(waiting), began, done)):
                        helpers.append(threads.submit(help_out, number))
                    step(self.lane)
                    done += 1
                for helper in helpers:
                    helper.result()
            finally:
                unwanted.set()
        if helpers and self.lessons.must_be_alone:  # what they found side by side cannot be trusted
            self.lessons.forget()
            return self.each(items, experiment)
        return {item: answers[item] for item in items if item in answers}

    def _lanes(self, left: int, began: float, done: int) -> int:
        """As many as have more work before them than it takes to start them, and a core that no other gate has."""
        if self.lessons.must_be_alone:
            return 1
        if done and (start_up := self.lane.start_up):
            work = left * (time.monotonic() - began - start_up) / done
        else:  # nothing has been timed yet
            start_up, work = self.lane.loading, left * _LEAST_SECONDS
        settings = self._suite.project.policy.environment
        slots = settings.slots or (1 if is_shared(settings) else _MOST_LANES)
        return int(min(most_threads(), 1 + free_cores(), _MOST_LANES, slots, left, work / start_up))
