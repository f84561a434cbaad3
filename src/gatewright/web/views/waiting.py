"""What the sprint waits for and what is under way, with all that the dialog of each open answer shows."""

from typing import Any

from gatewright.domain.rules.answers import WHOLE_BRANCH, Answer, needs_the_person, ways_to_ship
from gatewright.domain.rules.lanes import lanes, limits_waited_out
from gatewright.domain.sprint import holdups
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import tasks

_LISTED = 5


def waiting(indexed: SprintIndex) -> dict[str, Any]:
    sprint = indexed.sprint
    stuck, lane_of, offered = holdups.needing_an_answer(sprint), lanes(sprint), tasks.answers(sprint)
    planned = sprint.tasks.values() if Answer.CONFIRM in offered["actions"] else ()
    return offered | {
        "needs_person": needs_the_person(sprint),
        "whole_branch": WHOLE_BRANCH,
        "ways_to_ship": ways_to_ship(sprint),
        "limits": limits_waited_out(sprint),
        "digest": sprint.digest,
        "plan": [tasks.card(task, lane_of) | {"criteria": tasks.criteria(task)} for task in planned],
        "stuck": [tasks.with_answers(sprint, task, lane_of) for task in stuck[:_LISTED]],
        "stuck_count": len(stuck),
        "working": [
            tasks.card(task, lane_of) | {"since": tasks.step_began(indexed, task)}
            for task in sprint.tasks.values()
            if task.active and not sprint.is_over
        ],
    }
