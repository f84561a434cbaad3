"""Python's warm worker. It forks after the collection where that is sound, and else just before it."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from gatewright.languages.python.bytecode import kept_bytecode
from gatewright.languages.python.leftovers import Leftovers
from gatewright.languages.python.testing import Runner
from gatewright.languages.runs import Selection, TestRun
from gatewright.languages.shared.resident import resident
from gatewright.languages.warm import Limits, Patch, Plan, on_disk
from gatewright.repo import process

Point = Literal["collected", "started"]
_SECONDS_TO_END = 30
_PATIENCE = 10  # the process keeps the limit itself, by a clock that stands still while a fork waits for a core
_SLOWDOWN = 3


class _Server(ExitStack):
    """A process that waits at one point of a run. Once closed, it declines everything."""

    def __init__(self, runner: Runner, point: Point, tests: Selection) -> None:
        super().__init__()
        self._runner, self._is_open, self.cpu_seconds = runner, False, 0.0
        self._folder = Path(tempfile.mkdtemp(dir=runner.checkout.scratch))
        self._command, self._env = runner.prepared(self._folder, tests, fork_when=point)

    def open(self, timeout: float) -> None:
        self._process = self.enter_context(resident(self._runner.checkout, self._command, self._env))
        with suppress(EOFError, TimeoutError):
            ready = self._process.answer(timeout)
            self.callback(self._end)
            self.cpu_seconds, self._is_open = ready["cpu_seconds"], ready["can_fork"]
        if not self._is_open:
            self.close()

    def run(self, patches: Sequence[Patch], selection: Selection, limits: Limits) -> TestRun | None:
        if not self._is_open:
            return None
        self._report.write_bytes(b"")
        try:
            with on_disk(self._runner.checkout, patches), process.family({}) as env:
                texts = [(patch.path, patch.original, patch.text) for patch in patches]
                request = self._runner.asked(selection) | limits._asdict() | {"patches": texts, "env": env}
                ended = request["paths"] and self._process.ask(request, _PATIENCE * (limits.seconds + 1))
        except (EOFError, TimeoutError):
            self.close()
            return None
        if not ended:
            return None
        outcome = process.Outcome(ended["code"], "", "", ended["timed_out"])
        return self._runner.read(self._folder, outcome, selection, limits.seconds)

    @property
    def _report(self) -> Path:
        return self._folder / "report.jsonl"

    def _end(self) -> None:
        """In good order, so that what the tests' hooks set up is taken down."""
        self._is_open = False
        with suppress(EOFError, TimeoutError):
            self._process.ask(None, _SECONDS_TO_END)


class Forks:
    def __init__(self, runner: Runner, plan: Plan, timeout: float, stack: ExitStack) -> None:
        self._runner, self._timeout, self._stack = runner, timeout, stack
        self._files = Selection(files=(*plan.tests.files, *{test.file: None for test in plan.tests.tests if test.file}))
        self._collected = self._opened("collected")
        self._started: _Server | None = None

    def run(self, patches: Sequence[Patch], selection: Selection, limits: Limits) -> TestRun | None:
        if not self._leftovers.clear():
            self._collected.close()
        if selection.is_whole or not all(patch.path.endswith(".py") for patch in patches):
            return None
        if run := self._collected.run(patches, selection, limits):
            return run
        self._started = self._started or self._opened("started")
        more = _SLOWDOWN * self._collected.cpu_seconds
        return self._started.run(patches, selection, limits._replace(cpu_seconds=limits.cpu_seconds + more))

    def _opened(self, point: Point) -> _Server:
        server = self._stack.enter_context(_Server(self._runner, point, self._files))
        server.open(self._timeout)
        self._leftovers = Leftovers(self._runner.checkout)
        return server


@contextmanager
def forks(runner: Runner, plan: Plan, timeout: float) -> Iterator[Forks]:
    with kept_bytecode(runner.checkout), ExitStack() as stack:
        yield Forks(runner, plan, timeout, stack)
