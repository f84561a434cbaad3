"""What a role has noted without blocking, and what later roles have said to it."""

from typing import Literal

from msgspec import Struct

from gatewright.domain.delphi.review import REVIEW_NAMES
from gatewright.domain.replies.concerns import Stance


class Speaker(Struct, frozen=True, omit_defaults=True):
    """Of an expert, only the review is kept, as the experts are anonymous."""

    role: str
    task: str = ""
    review: Literal["", "design", "code-walkthrough", "test-changes"] = ""

    def __str__(self) -> str:
        return f"the {REVIEW_NAMES[self.review] if self.review else self.role}{self.task and f' of {self.task}'}"

    @property
    def precedes_the_code(self) -> bool:
        return not self.task and self.review != "code-walkthrough"


class Remark(Struct, frozen=True):
    by: Speaker
    stance: Stance
    reason: str
    settles: bool

    def __str__(self) -> str:
        said = {Stance.FIXED: "calls it fixed", Stance.FINE: "finds no fault", Stance.STANDS: "confirms it"}
        return f"{self.by} {said[self.stance]}{self.reason and ': '}{self.reason}"


class Concern(Struct, frozen=True, omit_defaults=True):
    id: str
    by: Speaker
    text: str
    remarks: tuple[Remark, ...] = ()  # the latest of each speaker, oldest first

    def __str__(self) -> str:
        return "\n  ".join([f"{self.id}, from {self.by}: {self.text}", *(f"({each})" for each in self.remarks)])
