"""Follows a running sprint on a terminal: finished steps scroll by above a board that stays."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from gatewright.cli.following import PlainView
from gatewright.domain.sprint.board import SETTLED, STUCK, State
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.fold_limits import seconds_spent
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.steps import Step
from gatewright.domain.text import one_line, printable
from gatewright.engine.sprint.journal import Journal
from gatewright.engine.views import narration, status

_ROWS = 10
_STYLES = {State.COMPLETED: "green", State.FAILED: "red", State.BLOCKED: "yellow", State.SKIPPED: "dim"}


class LiveView(PlainView):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self.console = Console(stderr=True, highlight=False)
        self.running: dict[object, tuple[Step, float]] = {}
        self.latest: dict[str, str] = {}

    @contextmanager
    def shown(self) -> Iterator[None]:
        with Live(console=self.console, get_renderable=self._board, refresh_per_second=4, transient=True):
            yield

    def line(self, text: str) -> None:
        shown = Text(printable(text), style="bold" if text.startswith("== ") else "")
        shown.highlight_regex(r"\b(PASS|APPROVED|landed)\b", "green")
        shown.highlight_regex(r"\b(FAIL|ERROR|REJECT(ED)?|REQUEST_CHANGES|BLOCKED)\b", "red")
        self.console.print(shown, soft_wrap=True)

    def step_started(self, step: Step) -> None:
        self.running[step.lane] = (step, time.monotonic())

    def step_ended(self, step: Step) -> None:
        del self.running[step.lane]
        self.latest.pop(step.task, None)

    def progress(self, task: str, text: str) -> None:
        self.latest[task] = f"\n{text}"

    waits = progress

    def output(self, task: str, text: str) -> None:
        self.latest[task] = (self.latest.get(task, "") + text)[-300:]

    def _board(self) -> Group:
        sprint = self.journal.sprint
        track = Text(" ", no_wrap=True).join(
            Text(f"[{phase.name}]", "bold") if phase == sprint.phase else Text(phase.name.lower(), "dim")
            for phase in Phase
        )
        tasks = list(sprint.tasks.values())
        urgent_first = sorted(tasks, key=lambda task: (not task.active, task.state not in STUCK, task.state in SETTLED))
        shown = {task.id for task in urgent_first[:_ROWS]}
        table = Table.grid(padding=(0, 2))
        for task in (task for task in tasks if task.id in shown):
            state = Text(task.state, _STYLES.get(task.state, "cyan" if task.active else ""))
            table.add_row(Text(task.id), state, Text(task.requirement.title, no_wrap=True, overflow="ellipsis"))
        done = sum(task.state is State.COMPLETED for task in tasks)
        seconds = sprint.seconds + seconds_spent(sprint, None, time.time())
        totals = f"{done} of {len(tasks)} tasks done; {status.spent(sprint, seconds)}; budget {sprint.budget}"
        return Group("", track, table, *map(self._step, list(self.running.values())), Text(totals, "dim"))

    def _step(self, running: tuple[Step, float]) -> Text:
        step, since = running
        doing = f"> {step.task} {narration.step_name(step)} {duration(time.monotonic() - since)}".replace(">  ", "> ")
        latest = one_line(self.latest.get(step.task, "").strip().rpartition("\n")[2], 200)
        return Text.assemble((doing, "cyan"), (f"  {latest}", "dim"), no_wrap=True, overflow="ellipsis")
