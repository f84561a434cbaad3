"""Records what a role notes without blocking, and decides whose answer settles it."""

from collections.abc import Iterable, Mapping

from gatewright.domain.delphi.anonymity import unsigned
from gatewright.domain.delphi.review import Review, ReviewResult
from gatewright.domain.replies.concerns import Response, Stance
from gatewright.domain.replies.reply import Reply
from gatewright.domain.replies.sections import key_of
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import open_concerns
from gatewright.domain.sprint.concerns import Concern, Remark, Speaker
from gatewright.domain.sprint.roles import EXPERT, ROLES, Next
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line

_Powers = tuple[Stance, ...]  # the stances by which somebody settles a concern
_OF_FINISHED_WORK: _Powers = (Stance.FIXED, Stance.FINE)
_BEFORE_CODING: _Powers = (Stance.FINE,)


def after_reply(sprint: Sprint, answer: e.Answered, reply: Reply) -> Events:
    """Before the verdict moves the task on. Nobody vouches for their own work, or for work that they cannot see."""
    task, by = sprint.tasks.get(answer.task), Speaker(answer.role, answer.task)
    if task and answer.role != task.stage.name:  # it only rules on blind tests
        return
    # What comes with a refusal is no concern: it sends the work back.
    goes_on = ROLES[answer.role].verdicts.get(reply.verdict, Next.ON) is Next.ON
    if not task:
        yield from _answered(open_concerns.for_planner(sprint), by, reply.responses, ())
    elif not task.stage.is_blind:
        powers = _OF_FINISHED_WORK if task.has_author_started else _BEFORE_CODING
        shown = open_concerns.for_stage(sprint, task, task.stage)
        yield from _answered(shown, by, reply.responses, powers if goes_on and not task.stage.is_author else ())
    yield from _raised(sprint, by, reply.concerns if goes_on else ())


def after_review(sprint: Sprint, review: Review, result: ReviewResult, shown: Iterable[Concern], task: str) -> Events:
    by, is_approved = Speaker(EXPERT, task, result.mode), result.verdict == "APPROVED"
    powers = _OF_FINISHED_WORK if result.mode == "code-walkthrough" else _BEFORE_CODING
    yield from _answered(shown, by, _of_the_panel(review), powers if is_approved else ())
    left = (each for each in result.issues if is_approved or each.severity == "minor")
    texts = (str(each).removeprefix("[minor] ") for each in left)
    yield from _raised(sprint, by, (one_line(unsigned(review, text), 1000) for text in texts))


def _of_the_panel(review: Review) -> dict[str, Response]:
    """One expert can confirm a concern. It takes all who read one part of the material to settle it."""
    last_rounds = [list(review.rounds(part)[-1].values()) for part in range(len(review.parts))]
    said = [(name, each, last) for last in last_rounds for one in last for name, each in one.responses.items()]
    agreed = {name: each for name, each, last in said if all(name in one.responses for one in last)}
    confirmed = {name: each for name, each, _ in said if each.stance is Stance.STANDS}
    return {name: Response(each.stance, unsigned(review, each.reason)) for name, each in (agreed | confirmed).items()}


def _answered(shown: Iterable[Concern], by: Speaker, responses: Mapping[str, Response], powers: _Powers) -> Events:
    for concern in shown:
        if said := responses.get(concern.id):
            settles = said.stance in powers and concern.by.role != by.role
            yield e.ConcernAnswered(concern.id, Remark(by, said.stance, said.reason, settles))


def _raised(sprint: Sprint, by: Speaker, texts: Iterable[str]) -> Events:
    if not (new := {key_of(text): text for text in texts}):
        return
    own = (each for each in open_concerns.open_concerns(sprint) if (each.by.role, each.by.task) == (by.role, by.task))
    repeated = {key_of(each.text) for each in own}
    for number, text in enumerate(
        (text for key, text in new.items() if key not in repeated), sprint.concerns_raised + 1
    ):
        yield e.ConcernRaised(Concern(f"C{number}", by, text))
