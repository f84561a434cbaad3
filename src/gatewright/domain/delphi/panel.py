"""The experts of a Delphi review, and the rules on their providers."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from gatewright.domain.settings.schema import DelphiSettings
from gatewright.domain.spec import Requirement

EXPERTS = {
    "A": ("architecture", "design, scale, maintainability and SOLID"),
    "B": ("implementation", "code quality, tests, error handling and speed"),
    "C": ("feasibility", "constraints, time and risk; you also weigh the points on which the others disagree"),
}
ADVICE = "Review again with experts on two providers: set `agent` under [delphi.experts.B] in gatewright.toml."


class Expert(Struct, frozen=True):
    id: str
    role: str
    focus: str
    agent: str
    provider: str | None = None
    model: str | None = None


class Panel(Struct, frozen=True):
    experts: tuple[Expert, ...]
    rules: DelphiSettings
    degradation: str = ""  # why it falls short of the providers required

    @property
    def is_one_expert(self) -> bool:
        return len(self.experts) == 1


def needs_third_expert(requirements: Iterable[Requirement]) -> bool:
    return any(each.tier == 2 or each.type in ("security", "refactor") for each in requirements)


def shortfall(providers: Sequence[str | None], required: int) -> str:
    """Why these providers are too few, or nothing. One that is unknown may be any, so it does not count."""
    known = sorted({provider for provider in providers if provider})
    if len(known) >= required:
        return ""
    found = f"the experts come from {' and '.join(known)} only" if known else "no expert's provider is known"
    return f"{required} providers are required, and {found}"
