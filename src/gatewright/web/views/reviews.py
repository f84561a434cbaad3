"""Every Delphi review of the sprint, newest first, round by round."""

from typing import Any

from msgspec import to_builtins

from gatewright.domain.delphi.issue_history import histories
from gatewright.domain.delphi.review import Review
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.views import review as result_view
from gatewright.web.sprint_index import SprintIndex


def reviews(indexed: SprintIndex) -> dict[str, Any]:
    return {"reviews": [_review(each) | _subject(indexed.sprint, each) for each in reversed(indexed.reviews)]}


def _subject(sprint: Sprint, review: Review) -> dict[str, Any]:
    topic = review.topic
    current = (sprint.reviews.get(each) for each in (sprint.design_topic, sprint.walkthrough_topic))
    return {
        "subject": topic.subject,
        "commit": next((each.tip.commit for each in sprint.landings if each.tip.tree == topic.subject), None),
        "superseded": topic.mode != "test-changes" and not any(review is each for each in current),
    }


def _review(review: Review) -> dict[str, Any]:
    under_way = {
        "mode": review.topic.mode,
        "threshold": review.panel.rules.consensus_threshold,
        "experts": [{"id": each.id, "role": each.role, "model": each.model} for each in review.panel.experts],
        "degraded": bool(review.panel.degradation),
        "degradation_reason": review.panel.degradation,
        "error": review.error,
    }
    verdict = review.result.verdict if review.result else None
    return (result_view.as_dict(review.result) if review.result else under_way) | {
        "parts": len(review.parts),
        "opinions": [
            {"expert": seat.expert, "part": seat.part, "round": seat.round, "verdict": said.verdict}
            # The histories hold only the rounds that every expert has answered.
            | {"issues": to_builtins(said.issues) if seat.round > len(review.rounds(seat.part)) else []}
            for seat, said in review.opinions.items()
        ],
        "histories": [
            to_builtins(each) | {"part": part}
            for part in range(len(review.parts))
            for each in histories(review.rounds(part), verdict)
        ],
    }
