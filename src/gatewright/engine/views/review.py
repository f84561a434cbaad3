"""A Delphi review's result, as JSON and as text."""

import msgspec

from gatewright.domain.delphi.panel import ADVICE
from gatewright.domain.delphi.review import REVIEW_NAMES, ReviewResult
from gatewright.domain.sprint.state import Sprint


def results(sprint: Sprint) -> list[ReviewResult]:
    """Of this plan and this tree."""
    return list(filter(None, map(sprint.result_of, (sprint.design_topic, sprint.walkthrough_topic))))


def as_dict(result: ReviewResult) -> dict[str, object]:
    fields: dict[str, object] = msgspec.to_builtins(result)
    del fields["degradation_reason"]
    fields["degraded"] = bool(result.degradation_reason)
    if result.degradation_reason:
        fields |= {"degradation_reason": result.degradation_reason, "model": "single"}
    return fields


def lines(result: ReviewResult) -> list[str]:
    experts = [
        f"  Expert {each.id} ({', '.join(filter(None, [each.role, each.model]))}): {each.verdict}"
        for each in result.experts
    ]
    issues = [f"  {f'{issue.id} ' if issue.id else ''}{issue}" for issue in result.issues]
    disagreement = [f"  {line}" for line in result.disagreement.splitlines()]
    degraded = [f"  [DEGRADED] {result.degradation_reason}.", f"  {ADVICE}"] if result.degradation_reason else []
    return [title(result), *experts, *issues, *disagreement, *degraded]


def title(result: ReviewResult) -> str:
    return f"{REVIEW_NAMES[result.mode].capitalize()}: {result.headline}"
