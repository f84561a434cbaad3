"""Sorts the tasks by what a person wants to know of each. A task's state does not say whether anything runs."""

from typing import Literal

from gatewright.domain.rules.decide import decide
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.holdups import needing_an_answer
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask

Lane = Literal["stuck", "working", "limited", "paused", "interrupted", "waiting", "landed", "skipped", "unfinished"]
_SETTLED: dict[State, Lane] = {State.COMPLETED: "landed", State.SKIPPED: "skipped"}


def lanes(sprint: Sprint) -> dict[str, Lane]:
    """By the task's id."""
    begun, idle = _open_lanes(sprint)
    found = {task.id: _SETTLED.get(task.state, begun if task.active else idle) for task in sprint.tasks.values()}
    found.update(dict.fromkeys(_at_a_limit(sprint), "limited"))
    return found | {task.id: "stuck" for task in needing_an_answer(sprint)}


def limits_waited_out(sprint: Sprint) -> dict[str, float]:
    """When each lifts, by the agent's name."""
    if sprint.status != "running":
        return {}
    return {agent: limit.until for agent, limit in sprint.limits.items() if sprint.limit_on(agent)}


def _at_a_limit(sprint: Sprint) -> list[str]:
    due = decide(sprint) if (limited := limits_waited_out(sprint)) else ()
    return [step.task for step in due if isinstance(step, Ask) and step.task and step.agent in limited]


def _open_lanes(sprint: Sprint) -> tuple[Lane, Lane]:
    if sprint.is_over:
        return "unfinished", "unfinished"
    if sprint.pause is None or sprint.pause.reason is Pause.HOST:
        return "working", "waiting"
    return "interrupted" if sprint.pause.reason is Pause.INTERRUPTED else "paused", "waiting"
