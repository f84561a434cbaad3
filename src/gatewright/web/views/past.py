"""One row for each sprint of the repository."""

from collections import Counter
from typing import Any

from gatewright.engine.views import phrases
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import tasks


def summary(indexed: SprintIndex) -> dict[str, Any]:
    sprint = indexed.sprint
    attempts = [len(tasks.attempts(history)) for history in indexed.by_task.values()]
    return {
        "id": sprint.id,
        "title": phrases.title(sprint),
        "status": sprint.outcome,
        "started": indexed.started_at,
        "done": len(sprint.completed()),
        "total": len(sprint.tasks),
        "attempts": sum(attempts),
        "attempted": sum(map(bool, attempts)),
        "catches": Counter(gate.name for _, gate in indexed.catches),
        "tokens": sprint.usage.tokens,
        "cost_usd": sprint.usage.cost_usd,
        "seconds": sprint.seconds,
    }
