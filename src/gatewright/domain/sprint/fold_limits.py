"""Folds what agents say of their usage limits."""

from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import usage_limits
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint


def hear_of_limit(sprint: Sprint, event: e.Answered) -> None:
    if event.until:
        sprint.limits[event.agent] = usage_limits.after(sprint.limits.get(event.agent), event.until, sprint.last_at)
    elif not (event.outage or sprint.limit_on(event.agent)):
        sprint.limits.pop(event.agent, None)


def forget_limits(sprint: Sprint, event: e.Resumed) -> None:
    """After such a pause, the person may have bought more or logged in anew. After a crash, the wait goes on."""
    asks_again = sprint.pause is not None and sprint.pause.reason in (Pause.REQUESTED, Pause.UNAVAILABLE)
    for agent in list(sprint.limits):
        if asks_again or event.settings.agents.get(agent) != sprint.settings.agents.get(agent):
            del sprint.limits[agent]


def seconds_spent(sprint: Sprint, event: e.Event | None, at: float) -> float:
    """Since the last event. While a limit is waited out, only the calls of other agents use the budget's time."""
    lifted = max([sprint.last_at, *(limit.until for limit in sprint.limits.values())])
    called = event.seconds if isinstance(event, e.Answered) else 0.0
    return max(0.0, at - lifted, min(called, at - sprint.last_at))
