"""The roles: what each may answer, what its reply must hold, and what it may change and see.

A role is one row here, and one template of its name in `agents/prompts/`.
"""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from gatewright.domain.files import Kind
from gatewright.domain.sprint.board import State


class Next(Enum):
    """Where a verdict leads."""

    ON = auto()
    BACK = auto()  # rejected; it uses an attempt
    ESCALATE = auto()
    BLOCK = auto()


class Sight(StrEnum):
    """What may be shown beside the task. The author's report never is, so that a checker forms its own view."""

    REPORTS = auto()  # of the roles that brief the author
    FEEDBACK = auto()  # why the last attempt failed
    FILES = auto()  # which files the work has changed
    PATCH = auto()
    GATES = auto()  # what they found
    INTERFACE = auto()  # in place of the work, also in the folder: the base, with the work's names and signatures


class Access(Struct, frozen=True):
    changes: tuple[Kind, ...] = ()
    sees: tuple[Sight, ...] = (Sight.REPORTS, Sight.FEEDBACK, Sight.FILES, Sight.PATCH, Sight.GATES)


def authoring(*kinds: Kind) -> Access:
    return Access(kinds, (Sight.REPORTS, Sight.FEEDBACK, Sight.FILES))


class Role(Struct, frozen=True):
    verdicts: dict[str, Next]
    sections: tuple[str, ...]  # where there are verdicts, the first section holds one
    access: Access = Access()  # the most that a stage of this role has
    state: State = State.IN_TEST  # of a task that waits for it, unless it is the author
    briefs_author: bool = False
    phases_in: str = ""  # the section that may divide the work
    notes_in: tuple[str, ...] = ()  # the sections in which every point is a concern


def _coding(sections: tuple[str, ...], *kinds: Kind) -> Role:
    verdicts = {"DONE": Next.ON, "ESCALATE": Next.ESCALATE, "BLOCKED": Next.BLOCK}
    access = authoring(Kind.CODE, Kind.TESTS, Kind.DOCS, *kinds)
    return Role(verdicts, ("Verdict", *sections, "Review"), access, notes_in=("Review",))


# These are also called on outside any gateway.
BRAINSTORMER, PLANNER, CODER, EXPERT = "brainstormer", "planner", "coder", "expert"

ROLES = {
    BRAINSTORMER: Role({"BRIEF": Next.ON, "QUESTIONS": Next.BLOCK}, ("Verdict", "Brief")),
    PLANNER: Role({f"TIER {tier}": Next.ON for tier in range(4)}, ("Triage", "Plan", "Route", "Verification Gates")),
    "architect": Role(
        {"RECOMMENDED DIRECTION": Next.ON, "NEEDS MORE RESEARCH": Next.BACK, "REJECTED": Next.BLOCK},
        ("Verdict", "Trade-offs", "Implementation Brief", "Risks"),
        state=State.PLANNED,
        briefs_author=True,
        phases_in="Implementation Brief",
        notes_in=("Risks",),
    ),
    "scout": Role({}, ("Files", "Patterns", "Open Questions"), briefs_author=True, notes_in=("Open Questions",)),
    "auditor": Role(
        {"PASS": Next.ON, "FAIL (HIGH)": Next.BACK, "FAIL (MEDIUM)": Next.BACK, "FAIL (LOW)": Next.ON},
        ("Verdict", "Gaps Found", "Missing Gates"),
        briefs_author=True,
        notes_in=("Gaps Found", "Missing Gates"),
    ),
    CODER: _coding(("Files", "Verification")),
    "ui-coder": _coding(("Files", "Visual Behavior")),
    "sec-coder": _coding(("Security Analysis", "Attack Surface")),
    "ops-coder": _coding(("Files", "Validation"), Kind.INFRASTRUCTURE),
    "tester": Role(
        {"PASS": Next.ON, "FAIL": Next.BACK, "GAPS": Next.BACK},
        ("Verdict", "Test Files", "Coverage", "Findings"),
        Access((Kind.TESTS,)),
        notes_in=("Findings",),
    ),
    "reviewer": Role(
        {"OKAY": Next.ON, "REJECT": Next.BACK},
        ("Verdict", "Findings", "Verification"),
        state=State.IN_REVIEW,
        notes_in=("Findings",),
    ),
    "docmaster": Role({"DONE": Next.ON, "REJECTED": Next.BLOCK}, ("Verdict", "Changed Paths"), authoring(Kind.DOCS)),
    EXPERT: Role({}, ()),  # it answers in JSON; see `delphi/opinions.py`
}
