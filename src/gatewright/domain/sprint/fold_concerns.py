"""Folds the events of concerns."""

from msgspec.structs import replace

from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.state import Sprint


def apply_to_concerns(event: e.ConcernRaised | e.ConcernAnswered, sprint: Sprint) -> None:
    if isinstance(event, e.ConcernRaised):
        sprint.concerns[event.concern.id] = event.concern
        sprint.concerns_raised += 1
    else:
        concern = sprint.concerns[event.concern]
        earlier = (each for each in concern.remarks if each.by != event.remark.by)
        sprint.concerns[concern.id] = replace(concern, remarks=(*earlier, event.remark))


def forget_task(sprint: Sprint, task: str) -> None:
    """What was said in a task that starts afresh goes with its work, unless that stays on the branch."""
    if not any(landing.requirement.id == task for landing in sprint.landings):
        sprint.concerns = {
            name: replace(concern, remarks=tuple(each for each in concern.remarks if each.by.task != task))
            for name, concern in sprint.concerns.items()
            if concern.by.task != task
        }
