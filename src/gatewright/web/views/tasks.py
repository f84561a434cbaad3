"""The board, and one task's attempts."""

from collections.abc import Mapping
from typing import Any

from gatewright.domain.rules.lanes import Lane, lanes
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import holdups
from gatewright.domain.sprint.board import STUCK, State
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import shortened
from gatewright.engine.check.formats import Origin, json, wording
from gatewright.engine.views import hints, narration
from gatewright.engine.views.phrases import short_reason
from gatewright.store.log import History
from gatewright.web.sprint_index import SprintIndex

_REASON_LIMIT = 4000
_LISTED = 8


def board(indexed: SprintIndex) -> dict[str, Any]:
    sprint, lane_of = indexed.sprint, lanes(indexed.sprint)
    return {
        "tasks": [
            card(task, lane_of) | {"waits_for": [each.id for each in sprint.unfinished_dependencies(task)]}
            for task in sprint.tasks.values()
        ]
    }


def card(task: Task, lane_of: Mapping[str, Lane]) -> dict[str, Any]:
    return {
        "id": task.id,
        "title": task.requirement.title,
        "state": task.state,
        "lane": lane_of[task.id],
        "depends_on": task.requirement.depends_on,
        "attempt": task.effort.attempt,
        "stage": task.stage.name if task.active and task.cursor < len(task.route) else None,
        "commit": task.commit if task.state is State.COMPLETED else None,
    }


def answers(sprint: Sprint, task: Task | None = None) -> dict[str, Any]:
    """What the person may answer for the task, or without one for the sprint."""
    offered = hints.of(sprint, task)
    return {
        "answers": [hint._asdict() for hint in offered],
        "actions": [hint.answer for hint in offered],
        "waivable": [each._asdict() for each in holdups.waivable(sprint, task)],
    }


def with_answers(sprint: Sprint, task: Task, lane_of: Mapping[str, Lane]) -> dict[str, Any]:
    """A card, with why the task stands where it does and what the person may answer."""
    held_up = holdups.waiting_for(sprint, task) if task.by_dependency or lane_of[task.id] == "stuck" else []
    return (card(task, lane_of) | answers(sprint, task)) | {
        "reason": shortened(short_reason(task), _REASON_LIMIT),
        "kept_on": task.kept_on,
        "by_gates": task.refused_by_gates,
        "holds_up": {"first": [card(each, lane_of) for each in held_up[:_LISTED]], "count": len(held_up)},
    }


def criteria(task: Task) -> list[dict[str, str]]:
    return [{"id": each.id, "text": each.text} for each in task.requirement.criteria]


def step_began(indexed: SprintIndex, task: Task) -> float:
    return max([indexed.sprint.resumed_at, *(at for at, _ in indexed.by_task.get(task.id, [])[-1:])])


def attempts(history: History) -> list[History]:
    """A task's events, cut where work begins again after it was sent back or started afresh."""
    found: list[History] = []
    is_closed = True
    for at, event in history:
        if is_closed and (isinstance(event, e.Answered | e.Judged) or getattr(event, "by_hand", False)):
            found.append([])
            is_closed = False
        if found:
            found[-1].append((at, event))
        has_stopped = isinstance(event, e.TaskMoved) and event.state in STUCK
        is_closed |= has_stopped or isinstance(event, e.SetBack | e.TaskReset)
    return found


def detail(indexed: SprintIndex, task: Task) -> dict[str, Any]:
    sprint, requirement, lane_of = indexed.sprint, task.requirement, lanes(indexed.sprint)
    causes = holdups.causes(sprint, task) if task.by_dependency else []
    return with_answers(sprint, task, lane_of) | {
        "description": requirement.description,
        "type": requirement.type,
        "criteria": criteria(task),
        "needed_by": [other.id for other in sprint.tasks.values() if task.id in other.requirement.depends_on],
        "causes": [with_answers(sprint, each, lane_of) for each in causes[:_LISTED]],
        "since": step_began(indexed, task),
        "attempts": [_attempt(each) for each in attempts(indexed.by_task.get(task.id, []))],
    }


def _attempt(history: History) -> dict[str, Any]:
    outcomes = filter(None, (_outcome(event) for _, event in reversed(history)))
    steps = ({"at": at, **step} for at, event in history if (step := _step(event)))
    return {"outcome": next(outcomes, None), "steps": list(steps)}


def _outcome(event: e.Event) -> dict[str, str] | None:
    match event:
        case e.Landed():
            return {"kind": "landed", "text": "Landed"}
        case e.SetBack():
            return {"kind": "failed", "text": f"Sent back by the {event.by}"}
        case e.TaskMoved(state=State.BLOCKED):
            return {"kind": "blocked", "text": "Blocked"}
    return None


def _step(event: e.Event) -> dict[str, Any] | None:
    match event:
        case e.Answered():
            return _answer(event)
        case e.Judged(report=report):
            gates = json.as_dict(report, Origin(""))["gates"].values()
            noteworthy = [gate for gate in gates if gate["findings"] or gate["status"] in ("FAIL", "ERROR")]
            verdict, summary = wording.shown_verdict(report), wording.conclusion(report)
            return {"kind": "gates", "verdict": verdict, "summary": summary, "gates": noteworthy}
        case e.TaskMoved(state=state) if state in STUCK:
            return None  # the outcome says so, and the step before it says why
    said = narration.told(event)
    return {"kind": "note", "text": said} if said else None


def _answer(event: e.Answered) -> dict[str, Any]:
    unreadable = event.unreadable and f"The reply could not be read: {event.unreadable}"
    return {
        "kind": "answer",
        "role": event.role,
        "agent": event.model or event.agent,
        "verdict": event.reply and event.reply.verdict,
        "problem": event.outage or event.failure or unreadable,
        "seconds": event.seconds,
        "tokens": event.usage.tokens,
        "cost_usd": event.usage.cost_usd,
        "files": len(event.work.files) if event.work else 0,
        # Keys under which the page asks for them.
        "prompt": event.prompt and f"text/{event.prompt}",
        "reply": event.text and f"text/{event.text}",
        "diff": event.work and f"diff/{event.work.base}/{event.work.tree}",
    }
