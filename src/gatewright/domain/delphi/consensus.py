"""What the experts' rounds add up to: numbered issues, consensus, and the table of outcomes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.delphi.opinions import Issue, Opinion, Position, Verdict
from gatewright.domain.replies.sections import key_of

Round = Mapping[str, Opinion]  # by expert


class Standing(Struct, frozen=True):
    """Where things stand after the last of some rounds."""

    opinions: Round
    issues: dict[str, Issue]  # every critical or major one so far, by its number
    positions: dict[str, dict[str, Position | None]]  # by issue, then by expert

    def holders(self, number: str) -> list[str]:
        return [expert for expert, position in self.positions[number].items() if position == "must_fix"]

    @property
    def disputed(self) -> list[str]:
        return [
            number for number, held in self.positions.items() if None in held.values() or len(set(held.values())) > 1
        ]

    @property
    def consensus(self) -> float:
        return (len(self.issues) - len(self.disputed)) / len(self.issues) if self.issues else 1.0

    @property
    def open_issues(self) -> list[Issue]:
        """The numbered issues that not everyone accepts, then the minor ones of the last round."""
        numbered = [issue for number, issue in self.issues.items() if self.holders(number) or number in self.disputed]
        minor = {identity(i): i for opinion in self.opinions.values() for i in opinion.issues if i.severity == "minor"}
        return sorted(numbered, key=lambda issue: issue.severity) + [replace(i, id="") for i in minor.values()]


def identity(issue: Issue) -> str:
    return key_of(issue.description) or issue.description


def standing(rounds: Sequence[Round]) -> Standing:
    issues: dict[str, Issue] = {}
    numbers: dict[str, str] = {}
    raised: set[tuple[str, str]] = set()
    for opinions in rounds:
        shown, raised = set(issues), set()
        for expert, opinion in opinions.items():
            for issue in (issue for issue in opinion.issues if issue.severity != "minor"):
                number = issue.id if issue.id in shown else numbers.get(identity(issue), f"I{len(issues) + 1}")
                numbers[identity(issue)] = number
                if number not in issues or (issue.severity, issues[number].severity) == ("critical", "major"):
                    issues[number] = replace(issue, id=number)
                raised.add((expert, number))

    def position(expert: str, number: str) -> Position | None:
        """One on a number that the expert was never shown is a guess, and does not count."""
        if (expert, number) in raised:
            return "must_fix"
        return rounds[-1][expert].positions.get(number) if number in shown else None

    positions = {number: {expert: position(expert, number) for expert in rounds[-1]} for number in issues}
    return Standing(rounds[-1], issues, positions)


def outcome(now: Standing, threshold: float, is_last_round: bool) -> Verdict | None:
    """The first row that fits. None asks for another round."""
    verdicts = {opinion.verdict for opinion in now.opinions.values()}
    holding = {number: now.holders(number) for number in now.issues}
    hold_critical = [e for number, held in holding.items() if now.issues[number].severity == "critical" for e in held]
    most_hold_one = any(2 * len(held) > len(now.opinions) for held in holding.values())
    agreed = now.consensus >= threshold and not hold_critical and not most_hold_one
    rows: tuple[tuple[bool, Verdict], ...] = (
        (any(now.opinions[expert].verdict == "REJECTED" for expert in hold_critical), "REQUEST_CHANGES"),
        (verdicts == {"REQUEST_CHANGES"}, "REQUEST_CHANGES"),
        (verdicts == {"APPROVED"} and agreed, "APPROVED"),
        (is_last_round, "REJECTED"),
    )
    return next((verdict for fits, verdict in rows if fits), None)
