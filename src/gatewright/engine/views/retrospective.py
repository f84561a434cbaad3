"""What a sprint took, computed from its log."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gatewright.domain.grouping import grouped
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.usage import Usage
from gatewright.engine.check.formats.markdown import escaped
from gatewright.engine.views.status import spent


def render(sprint: Sprint, history: Iterable[tuple[float, e.Event]]) -> str:
    events = [event for _, event in history]
    blocks = [
        f"# Retrospective of sprint {sprint.id}",
        f"{len(sprint.completed())} of {len(sprint.tasks)} tasks completed. Spent: {spent(sprint)}.",
        _table("Attempts", ("Task", "State", "Attempts", "Sent back by"), _attempts(sprint, events)),
        _table("What the gates caught", ("Gate", "Rule", "Times", "In"), _catches(events)),
        _table("Time and spend by role", ("Role", "Calls", "Time", "Tokens", "USD"), _by_role(events)),
    ]
    return "\n\n".join(blocks) + "\n"


def _attempts(sprint: Sprint, events: list[e.Event]) -> list[Sequence[object]]:
    setbacks = grouped((event.task, event.by) for event in events if isinstance(event, e.SetBack))
    return [
        (task.id, task.state, len(senders) + bool(task.route and task.state != "failed"), ", ".join(senders))
        for task in sprint.tasks.values()
        for senders in [setbacks.get(task.id, [])]
    ]


def _catches(events: list[e.Event]) -> list[Sequence[object]]:
    caught: dict[tuple[str, str], list[str]] = {}
    for judged in (event for event in events if isinstance(event, e.Judged)):
        rules = ((gate.name, each.rule) for gate in judged.report.gates for each in gate.findings if each.blocks)
        for key in dict.fromkeys(rules):
            caught.setdefault(key, []).append(judged.task or "the whole branch")
    return [(*key, len(tasks), ", ".join(Counter(tasks))) for key, tasks in caught.items()]


def _by_role(events: list[e.Event]) -> list[Sequence[object]]:
    calls = grouped((event.role, event) for event in events if isinstance(event, e.Answered))
    rows: list[Sequence[object]] = []
    for role, answers in calls.items():
        usage = sum((answer.usage for answer in answers), Usage())
        cost = "not reported" if usage.cost_usd is None else f"{usage.cost_usd:.2f}"
        tokens = f"{usage.tokens:,}" if usage.tokens else "not reported"
        rows.append((role, len(answers), duration(sum(answer.seconds for answer in answers)), tokens, cost))
    return rows


def _table(heading: str, heads: Sequence[str], rows: list[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *([escaped(str(cell)) for cell in row] for row in rows)]
    return f"## {heading}\n\n" + ("\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else "Nothing.")
