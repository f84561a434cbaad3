"""A Delphi review: who is asked next, and how it ends. Material that was split is settled part by part."""

from typing import Literal

from msgspec import Struct, field

from gatewright.domain.delphi.consensus import Round, Standing, outcome, standing
from gatewright.domain.delphi.opinions import Issue, Opinion, Verdict
from gatewright.domain.delphi.panel import Panel, shortfall

Mode = Literal["design", "code-walkthrough", "test-changes"]
REVIEW_NAMES = {"design": "design review", "code-walkthrough": "code walkthrough", "test-changes": "test change review"}
_BEST_FIRST = ("APPROVED", "REQUEST_CHANGES", "REJECTED")
_ASKS = 2


class Topic(Struct, frozen=True):
    mode: Mode
    subject: str  # a spec's digest, or a tree: the approval holds for this and nothing else


class Seat(Struct, frozen=True):
    """One expert's turn."""

    topic: Topic
    part: int
    round: int
    expert: str


class ExpertResult(Struct, frozen=True, omit_defaults=True):
    id: str
    role: str
    verdict: Verdict
    model: str | None = None
    provider: str | None = None


class ReviewResult(Struct, frozen=True, kw_only=True):
    mode: Mode
    subject: str
    verdict: Verdict
    consensus: float
    threshold: float
    rounds: int
    experts: tuple[ExpertResult, ...]
    issues: tuple[Issue, ...]
    suggestions: tuple[str, ...] = ()
    disagreement: str = ""
    degradation_reason: str = ""

    @property
    def headline(self) -> str:
        label = " [DEGRADED]" if self.degradation_reason else ""
        if len(self.experts) == 1:
            return f"{self.verdict}{label} by one expert (the light path, with no design review)"
        return f"{self.verdict}{label} in round {self.rounds}, consensus {self.consensus:.0%}"

    @property
    def objections(self) -> str:
        points = [str(issue) for issue in self.issues] or list(self.suggestions)
        return "\n".join([f"- {point}" for point in points] + [self.disagreement]).strip()


class Review(Struct):
    topic: Topic
    panel: Panel
    parts: tuple[str, ...]  # the material, by hash
    opinions: dict[Seat, Opinion] = field(default_factory=dict)
    answered_by: dict[Seat, tuple[str | None, str | None]] = field(default_factory=dict)  # model and provider
    problems: dict[Seat, list[str]] = field(default_factory=dict)
    result: ReviewResult | None = None

    def hear(self, seat: Seat, opinion: Opinion | None, problem: str, model: str | None, provider: str | None) -> None:
        if opinion is None:
            self.problems.setdefault(seat, []).append(problem)
        else:
            self.opinions[seat], self.answered_by[seat] = opinion, (model, provider)

    def rounds(self, part: int) -> list[Round]:
        """The rounds in which every expert has answered."""
        done: list[Round] = []
        while all(seat in self.opinions for seat in self._seats(part, len(done) + 1)):
            done.append({seat.expert: self.opinions[seat] for seat in self._seats(part, len(done) + 1)})
        return done

    def due(self) -> list[Seat]:
        unsettled = [] if self.error else [part for part in range(len(self.parts)) if not self._verdict(part)]
        seats = (seat for part in unsettled[:1] for seat in self._seats(part, len(self.rounds(part)) + 1))
        return [seat for seat in seats if seat not in self.opinions]

    @property
    def error(self) -> str:
        """Why the review cannot end in a verdict. The other experts never approve alone."""
        for seat, problems in self.problems.items():
            if len(problems) >= _ASKS and seat not in self.opinions:
                return f"expert {seat.expert} gave no usable reply, though asked again: {problems[-1]}"
        for seat, (model, provider) in self.answered_by.items():
            if provider in self.panel.rules.forbidden_providers:
                return f"expert {seat.expert} was answered by {model}, and {provider} is a forbidden provider"
        if not self.panel.rules.allow_degraded and (reason := self._degradation()):
            return f"{reason}, and allow_degraded is false"
        return ""

    def conclude(self) -> ReviewResult:
        """Call this when nothing is due and there is no error."""
        rounds = [self.rounds(part) for part in range(len(self.parts))]
        standings = [standing(each) for each in rounds]
        verdicts = [verdict for part in range(len(self.parts)) if (verdict := self._verdict(part))]
        answered = {seat.expert: by for seat, by in self.answered_by.items()}
        return ReviewResult(
            mode=self.topic.mode,
            subject=self.topic.subject,
            verdict=_worst(verdicts),
            consensus=min(now.consensus for now in standings),
            threshold=self.panel.rules.consensus_threshold,
            rounds=max(map(len, rounds)),
            experts=tuple(
                ExpertResult(e.id, e.role, _worst([now.opinions[e.id].verdict for now in standings]), *answered[e.id])
                for e in self.panel.experts
            ),
            issues=tuple(issue for now in standings for issue in now.open_issues),
            suggestions=tuple(
                dict.fromkeys(text for now in standings for said in now.opinions.values() for text in said.suggestions)
            ),
            disagreement="\n".join(
                _disagreement(now) for now, verdict in zip(standings, verdicts, strict=True) if verdict == "REJECTED"
            ),
            degradation_reason=self._degradation(),
        )

    def _seats(self, part: int, number: int) -> list[Seat]:
        return [Seat(self.topic, part, number, expert.id) for expert in self.panel.experts]

    def _verdict(self, part: int) -> Verdict | None:
        rules, rounds = self.panel.rules, self.rounds(part)
        return outcome(standing(rounds), rules.consensus_threshold, len(rounds) >= rules.max_rounds) if rounds else None

    def _degradation(self) -> str:
        """The providers that count are those of the models that really answered, in every round."""
        if self.panel.degradation or self.panel.is_one_expert:
            return self.panel.degradation
        for part in range(len(self.parts)):
            for number in range(1, len(self.rounds(part)) + 1):
                models, providers = zip(*(self.answered_by[seat] for seat in self._seats(part, number)), strict=True)
                named = sorted(set(filter(None, models)))
                if reason := shortfall(providers, self.panel.rules.providers_required):
                    return f"{reason} (answered by {', '.join(named)})"
                if all(models) and len(named) == 1:
                    return f"one model, {named[0]}, answered for every expert"
        return ""


def _worst(verdicts: list[Verdict]) -> Verdict:
    return max(verdicts, key=_BEST_FIRST.index)


def _disagreement(now: Standing) -> str:
    said = ", ".join(f"{expert} says {opinion.verdict}" for expert, opinion in now.opinions.items())
    points = [
        f"{number}: " + ", ".join(f"{expert} {held or 'no position'}" for expert, held in now.positions[number].items())
        for number in now.issues
        if number in now.disputed or now.holders(number)
    ]
    return "; ".join([f"No approval by the last round: {said}", *points]) + "."
