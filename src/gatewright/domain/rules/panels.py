"""Takes a Delphi review from its opening to its result."""

from gatewright.domain.delphi.anonymity import earlier_round
from gatewright.domain.delphi.review import Review
from gatewright.domain.rules import Moves, concerns
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.briefing import Briefing
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.roles import EXPERT
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Convene


def deliberate(sprint: Sprint, opening: Convene) -> Moves:
    review = sprint.reviews.get(opening.topic)
    if review is None:
        yield opening
    elif review.result:
        return
    elif review.error:
        yield e.Paused(Pause.ERROR, f"The {review.topic.mode} review has no result: {review.error}.")
    elif review.due():
        yield from expert_steps(review, opening.work, sprint.settings.role(EXPERT).timeout, opening.task)
    else:
        yield e.ReviewClosed(result := review.conclude())
        yield from concerns.after_review(sprint, review, result, opening.concerns, opening.task)


def expert_steps(review: Review, work: e.Work, timeout: float, task: str = "") -> list[Ask]:
    experts = {expert.id: expert for expert in review.panel.experts}
    return [
        Ask(
            task=task,
            role=EXPERT,
            agent=experts[seat.expert].agent,
            attempt=seat.round,
            timeout=timeout,
            work=work,
            seat=seat,
            briefing=Briefing(
                expert=experts[seat.expert],
                material=review.parts[seat.part],
                earlier_round=earlier_round(review, seat),
                unreadable="".join(review.problems.get(seat, [])[-1:]),
            ),
        )
        for seat in review.due()
    ]
