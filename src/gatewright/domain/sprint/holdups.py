"""What keeps a sprint's work from going on: tasks that others wait for, and the findings that block."""

from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Report
from gatewright.domain.sprint.blind import BLIND_TESTS, Outcome
from gatewright.domain.sprint.board import SETTLED, State
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import one_line

_MESSAGE_LIMIT = 300


class Waivable(NamedTuple):
    id: str
    gate: str
    message: str  # with its place


def needing_an_answer(sprint: Sprint) -> list[Task]:
    """The tasks that are stuck, and the skipped ones that others still wait for."""
    if sprint.is_over:
        return []
    tasks = sprint.tasks.values()
    awaited = {name for task in tasks if task.state not in SETTLED for name in task.requirement.depends_on}
    return [task for task in tasks if task.is_stuck or (_was_skipped_alone(task) and task.id in awaited)]


def causes(sprint: Sprint, task: Task) -> list[Task]:
    """The stuck or skipped tasks behind which this one waits, however far."""
    found: list[Task] = []
    reached, seen = [task], {task.id}
    for each in reached:
        for needed in sprint.unfinished_dependencies(each):
            if needed.id not in seen:
                seen.add(needed.id)
                (found if needed.is_stuck or _was_skipped_alone(needed) else reached).append(needed)
    return found


def waiting_for(sprint: Sprint, task: Task) -> list[Task]:
    """The tasks that cannot be built without this one, the nearest first."""
    unsettled = (each for each in sprint.tasks.values() if each.state not in SETTLED)
    followers = grouped((needed, each) for each in unsettled for needed in each.requirement.depends_on)
    reached, seen = [task], {task.id}
    for each in reached:
        reached += (news := [follower for follower in followers.get(each.id, ()) if follower.id not in seen])
        seen.update(follower.id for follower in news)
    return reached[1:]


def waivable(sprint: Sprint, task: Task | None) -> list[Waivable]:
    """What blocks a stuck task, or without one the whole branch."""
    if task is None:
        return _findings(sprint.branch_report)
    if not task.is_stuck or task.work is None:
        return []
    if not task.has_untried_tests and (failing := task.blind.having(Outcome.FAILED)):
        return [Waivable(test.waiver_id, BLIND_TESTS, one_line(test.gist, _MESSAGE_LIMIT)) for test in failing]
    return _findings(task.report)


def _findings(report: Report | None) -> list[Waivable]:
    found = {
        each.id: Waivable(each.id, gate.name, one_line(f"{each.place}: {each.message}".lstrip(": "), _MESSAGE_LIMIT))
        for gate in (report.gates if report else ())
        for each in gate.findings
        if each.waivable
    }
    return list(found.values())


def _was_skipped_alone(task: Task) -> bool:
    return task.state is State.SKIPPED and not task.anyway
