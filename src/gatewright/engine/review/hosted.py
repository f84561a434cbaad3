"""The host agent as an expert, in a review outside a sprint. Between its commands, a file keeps the answers so far."""

from hashlib import sha256
from typing import NamedTuple

import msgspec

from gatewright.domain.delphi.review import Review
from gatewright.domain.errors import UsageError
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.steps import Ask
from gatewright.engine.steps.agent_work import prompt_for, unanswered
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.reading_reply import with_reading
from gatewright.repo.saved_files import write_durably


class HostTurn(NamedTuple):
    step: str
    text: str  # the prompt on the way out, and the reply on the way back


class SavedReview:
    """The answers hold for one panel and one material. If either changes, the review starts again."""

    def __init__(self, context: StepContext, review: Review) -> None:
        self.context, self.review = context, review
        self._name = sha256(msgspec.json.encode((review.topic, review.panel, review.parts))).hexdigest()[:12]
        self._file = context.repo.state_dir / "reviews" / f"{self._name}.json"
        self._answers: list[e.Answered] = []
        if self._file.exists():
            for answered in msgspec.json.decode(self._file.read_bytes(), type=list[e.Answered]):
                self.hear(answered)

    def hear(self, answered: e.Answered) -> None:
        assert answered.seat
        self._answers.append(answered)
        problem = answered.unreadable or answered.failure
        self.review.hear(answered.seat, answered.opinion, problem, answered.model, answered.provider)

    def is_for_host(self, step: Ask) -> bool:
        return self.context.settings.agents[step.agent].host

    def offer(self, step: Ask) -> HostTurn:
        write_durably(self._file, msgspec.json.encode(self._answers))
        return HostTurn(self._step_name(step), prompt_for(self.context, step, self.context.repo.project))

    def take(self, reply: HostTurn, due: list[Ask]) -> None:
        offered = [each for each in due if self.is_for_host(each)][:1] if self._file.exists() else []
        if [self._step_name(each) for each in offered] != [reply.step]:
            raise UsageError(
                f"`{reply.step}` is not due: it was answered already, or what is reviewed has changed.",
                "ask for the review again, without a reply. Keep the reply's file outside the checkout.",
            )
        text = self.context.redact_reply(offered[0], reply.text)
        self.hear(with_reading(unanswered(offered[0], ""), text, offered[0].briefing))

    def close(self) -> None:
        self._file.unlink(missing_ok=True)

    def _step_name(self, step: Ask) -> str:
        assert step.seat
        return f"review-{self._name}-{len(self._answers) + 1}-expert-{step.seat.expert}"
