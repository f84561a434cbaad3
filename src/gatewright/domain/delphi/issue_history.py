"""What became of each issue of a review, round by round."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.delphi.consensus import Round, identity, standing
from gatewright.domain.delphi.opinions import Issue, Position, Verdict

# accepted: by every expert. outvoted: the review approved while some expert did not accept it. noted: a minor one.
Closing = Literal["accepted", "outvoted", "open", "noted"]
Held = dict[int, dict[str, Position | Literal["noted"] | None]]


class IssueHistory(Struct, frozen=True):
    issue: Issue
    held: Held  # by round, then by expert
    closing: Closing
    closed_in: int | None = None  # the round from which every expert accepted it


def histories(rounds: Sequence[Round], verdict: Verdict | None) -> list[IssueHistory]:
    return [*_numbered(rounds, verdict), *_minor(rounds)] if rounds else []


def _numbered(rounds: Sequence[Round], verdict: Verdict | None) -> Iterator[IssueHistory]:
    after = {count: standing(rounds[:count]) for count in range(1, len(rounds) + 1)}
    for number, issue in after[len(rounds)].issues.items():
        held: Held = {count: {**now.positions[number]} for count, now in after.items() if number in now.issues}
        last_open = max(count for count, positions in held.items() if set(positions.values()) != {"acceptable"})
        if last_open < len(rounds):
            yield IssueHistory(issue, held, "accepted", last_open + 1)
        else:
            yield IssueHistory(issue, held, "outvoted" if verdict == "APPROVED" else "open")


def _minor(rounds: Sequence[Round]) -> Iterator[IssueHistory]:
    """They have no number, so no expert takes a position on them."""
    found: dict[str, IssueHistory] = {}
    for count, opinions in enumerate(rounds, 1):
        for expert, opinion in opinions.items():
            for issue in (each for each in opinion.issues if each.severity == "minor"):
                history = found.setdefault(identity(issue), IssueHistory(replace(issue, id=""), {}, "noted"))
                history.held.setdefault(count, {})[expert] = "noted"
    yield from found.values()
