"""What an expert is shown of the round before. Round 1 shows nothing."""

import random
import re

import msgspec
from msgspec import Struct

from gatewright.domain.delphi.consensus import standing
from gatewright.domain.delphi.opinions import Opinion
from gatewright.domain.delphi.review import Review, Seat


class EarlierRound(Struct, frozen=True):
    own: str
    others: tuple[str, ...]
    issues: tuple[str, ...]


def earlier_round(review: Review, seat: Seat) -> EarlierRound | None:
    if not (rounds := review.rounds(seat.part)):
        return None
    names = _names(review)

    def shown(opinion: Opinion) -> str:
        return names.sub("[an expert]", msgspec.json.encode(opinion).decode())

    others = [shown(opinion) for expert, opinion in rounds[-1].items() if expert != seat.expert]
    random.Random(repr(seat)).shuffle(others)
    issues = [f"{number}: {names.sub('[an expert]', str(issue))}" for number, issue in standing(rounds).issues.items()]
    return EarlierRound(shown(rounds[-1][seat.expert]), tuple(others), tuple(issues))


def unsigned(review: Review, text: str) -> str:
    return _names(review).sub("[an expert]", text)


def _names(review: Review) -> re.Pattern[str]:
    """Experts sign their text too: "As expert A", "as the architecture reviewer", "I am deepseek-v4"."""
    experts = review.panel.experts
    makers = {name for by in review.answered_by.values() for name in by}
    makers.update(name for expert in experts for name in (expert.model, expert.provider))
    roles = "|".join(re.escape(expert.role) for expert in experts)
    spellings = [
        rf"(?:expert|reviewer)[ _-]?(?-i:[{''.join(expert.id for expert in experts)}])(?: \((?:{roles})\))?",
        rf"(?:{roles}) (?:expert|reviewer|specialist)",
        *(re.escape(name) for name in sorted(filter(None, makers), key=len, reverse=True) if len(name) > 2),
    ]
    # JSON writes a line break as a backslash and an n, which would otherwise join the word after it.
    return re.compile(rf"(?:\b|(?<=\\n))(?:{'|'.join(spellings)})(?!\w)", re.IGNORECASE)
