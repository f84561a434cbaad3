"""Sorts the tasks by what a person wants to know of each. A task's state does not say whether anything runs."""

from typing import Literal

from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.holdups import needing_an_answer
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint

Lane = Literal["stuck", "working", "paused", "interrupted", "waiting", "landed", "skipped", "unfinished"]
_SETTLED: dict[State, Lane] = {State.COMPLETED: "landed", State.SKIPPED: "skipped"}


def lanes(sprint: Sprint) -> dict[str, Lane]:
    """By the task's id."""
    begun, idle = _open_lanes(sprint)
    found = {task.id: _SETTLED.get(task.state, begun if task.active else idle) for task in sprint.tasks.values()}
    return found | {task.id: "stuck" for task in needing_an_answer(sprint)}


def _open_lanes(sprint: Sprint) -> tuple[Lane, Lane]:
    if sprint.is_over:
        return "unfinished", "unfinished"
    if sprint.pause is None or sprint.pause.reason is Pause.HOST:
        return "working", "waiting"
    return "interrupted" if sprint.pause.reason is Pause.INTERRUPTED else "paused", "waiting"
