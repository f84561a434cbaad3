"""What the account holds, as plain data."""

from typing import Literal

from msgspec import Struct

from gatewright.domain.pictures import Picture, Screenshots
from gatewright.domain.report import Difference, Proof


class Noted(Struct, frozen=True, kw_only=True):
    """A concern."""

    id: str
    by: str  # such as "the reviewer of REQ-1"
    task: str
    text: str
    remarks: tuple[str, ...]  # what later roles said to it; of a settled one, what settled it
    fix: str  # the task that was made of it
    is_settled: bool = False


class Decision(Struct, frozen=True):
    """What else wants the person's judgement."""

    kind: Literal["stuck", "gates", "review", "behaviour", "unproven", "by hand", "edits"]
    text: str
    task: str = ""


class OldTest(Struct, frozen=True, kw_only=True):
    test: str  # or a file, for what changed outside its tests
    before: str
    after: str  # empty if it was removed
    allowed: str  # by whom and why; empty if it needed no leave


class Proven(Struct, frozen=True, kw_only=True):
    """A criterion of a task that has landed."""

    proof: Proof
    title: str  # its task's
    standing: str  # the result in words, and "waived" where a person let it stand
    checked: str  # whose tests speak for it
    commit: str


class Excuse(Struct, frozen=True):
    kind: Literal["waived", "allowed", "skipped", "dropped", "not seen", "degraded"]
    text: str
    reason: str = ""
    task: str = ""


class File(Struct, frozen=True):
    path: str  # from the top of the repository
    kind: str  # added, deleted, renamed or changed
    added: int | None  # lines; None in a binary file
    removed: int | None


class Edits(Struct, frozen=True, kw_only=True):
    """The person's own."""

    task: str  # empty until `accept` or `resume` takes them up
    has_landed: bool  # and so has passed the gates
    base: str
    tree: str
    files: tuple[File, ...]


class Account(Struct, frozen=True, kw_only=True):
    title: str
    base: str
    commit: str
    verdict: str  # of the gates on the whole branch: PASS, WAIVED, SKIP, FAIL or ERROR; empty until they have run
    gates: str  # the same in a sentence
    reviews: tuple[str, ...]
    # The rest is in the order in which it is shown.
    concerns: tuple[Noted, ...]
    decisions: tuple[Decision, ...]
    behaviour: tuple[Difference, ...]
    screenshots: tuple[Screenshots, ...]
    pictures: tuple[Picture, ...]  # that a role named
    old_tests: tuple[OldTest, ...]
    criteria: tuple[Proven, ...]
    excuses: tuple[Excuse, ...]
    settled: tuple[Noted, ...]
    warnings: tuple[str, ...]
    files: tuple[File, ...]
    edits: tuple[Edits, ...]
    learnings: tuple[str, ...]  # that go into AGENTS.md
