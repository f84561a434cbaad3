"""One row for each sprint of the repository."""

from collections import Counter
from typing import Any

from gatewright.web.chronicle import Chronicle
from gatewright.web.views import overview, tasks


def summary(chronicle: Chronicle) -> dict[str, Any]:
    sprint = chronicle.sprint
    attempts = [len(tasks.attempts(history)) for history in chronicle.by_task.values()]
    return {
        "id": sprint.id,
        "title": overview.title(sprint),
        "status": sprint.status,
        "started": chronicle.started_at,
        "done": len(sprint.completed()),
        "total": len(sprint.tasks),
        "attempts": sum(attempts),
        "attempted": sum(map(bool, attempts)),
        "catches": Counter(gate.name for _, gate in chronicle.catches),
        "tokens": sprint.usage.tokens,
        "cost_usd": sprint.usage.cost_usd,
        "seconds": sprint.seconds,
    }
