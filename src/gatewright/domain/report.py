"""What the gates are asked, and what they answer."""

import hashlib
import re
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from gatewright.domain.pictures import Screenshots
from gatewright.domain.spec import Requirement, TaskType

EMPTY_CHANGE, HIDDEN_REGRESSION = "empty-change", "hidden-regression"
WAIVED = "WAIVED"  # shown in place of PASS
_IMPORT = re.compile(r"(import|from) |.*\b(require|import)\(")


class Depth(StrEnum):
    QUICK = "quick"  # the cheap gates and the affected tests; stops before the whole suite
    SUITE = "suite"  # L1 and L2: the cheap gates, then every test
    FULL = "full"  # every gate; the only depth that lets a tree land


class Status(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    SKIP = "SKIP"
    ERROR = "ERROR"


class Waiver(Struct, frozen=True):
    target: str  # a finding's id, or for a test change a pattern of test ids
    reason: str
    by: Literal["person", "spec", "delphi", "trailer", "history"] = "person"
    about: str = ""  # the finding's message

    @property
    def shown(self) -> str:
        return self.about or self.target


class Change(Struct, frozen=True, kw_only=True):
    """One question to the gates: may `candidate` follow `base`?"""

    base: str  # a commit or tree id
    candidate: str  # a tree id
    depth: Depth = Depth.FULL
    requirements: tuple[Requirement, ...] = ()  # whose criteria need tagged tests
    base_requirements: tuple[Requirement, ...] = ()  # what the tags already in the base were written for
    superseded: tuple[Requirement, ...] = ()  # of an unfinished spec that the change replaces with the next one
    landed: tuple[str, ...] = ()  # the requirements that were each proven on a change of their own
    spec_file: str = ""  # the one that holds the tasks, from the top of the repository
    head: str = ""  # the last commit on the way to the candidate, where tags are to be traced through it
    commits: tuple[str, ...] = ()  # on that way, and kept in the history with all that they hold
    task_type: TaskType | None = None  # set in a sprint's task, where an empty diff fails
    test_changes: tuple[Waiver, ...] = ()  # old tests that may change
    waivers: tuple[Waiver, ...] = ()


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    rule: str
    message: str  # what is wrong, and what to do about it
    file: str | None = None  # relative to the project's folder
    line: int | None = None
    severity: Literal["error", "warning"] = "error"
    subject: str = ""  # a test, function or criterion; tells apart findings of one rule in one file
    detail: str = ""  # a tool's own words, such as a traceback
    waived: Waiver | None = None

    @property
    def id(self) -> str:
        """Stays the same when lines move, so that a waiver outlives an edit."""
        identity = f"{self.file}\0{self.subject or self.message}".encode(errors="replace")
        return f"{self.rule}:{hashlib.sha256(identity).hexdigest()[:8]}"

    @property
    def blocks(self) -> bool:
        return self.severity == "error" and self.waived is None

    @property
    def waivable(self) -> bool:
        """No waiver makes an empty change land."""
        return self.blocks and self.rule != EMPTY_CHANGE

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    @property
    def placed(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


# failed: in an assertion. crashed: in another way. missing: it did not load, or what it calls is not there.
OnBase = Literal["passed", "failed", "crashed", "missing", "unknown"]


class Evidence(Struct, frozen=True, kw_only=True):
    """What the experiments showed of one tagged test."""

    test: str
    assertions: tuple[str, ...] = ()
    on_base: OnBase = "unknown"
    fault: str = ""  # one that it caught, with its place
    flaw: str = ""  # why it is no proof, and what to do


class Proof(Struct, frozen=True):
    """A criterion, and the tagged tests that speak for it."""

    requirement: str
    criterion: str
    text: str
    result: Literal["passed", "failed", "untested", "unproven", "manual"]  # unproven: its tests pass, and show nothing
    tests: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # the best first
    basis: Literal["", "experiment", "tagged only"] = ""  # of one that passed
    untried: str = ""  # why it is tagged only


class Difference(Struct, frozen=True, kw_only=True):
    """An input to which the base and the candidate give other answers."""

    function: str
    file: str
    line: int
    input: str  # code that stands alone; its last expression gives the result
    before: str
    after: str
    intended: bool
    test: tuple[str, ...] = ()  # what a test file needs at its top, and last a test of the new result

    @property
    def call(self) -> str:
        """The input without its imports."""
        return "; ".join(line.strip().removesuffix(";") for line in self.input.split("\n") if not _IMPORT.match(line))


class GateResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    status: Status
    summary: str = ""  # one line; for SKIP the reason, for ERROR the cause and the fix
    tool: str | None = None
    metric: float | None = None
    threshold: float | None = None
    findings: tuple[Finding, ...] = ()
    caveats: tuple[str, ...] = ()  # what it excused or did not see; shown beside the verdict
    out_of_time: bool = False  # a caveat says so, and it is never a PASS
    seconds: float = 0.0
    # The runner moves these to the report.
    figures: dict[str, float] = {}  # by the name of the report's field
    proofs: tuple[Proof, ...] = ()
    behaviour: tuple[Difference, ...] = ()
    screenshots: tuple[Screenshots, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def is_waived(self) -> bool:
        """Whether it passes only because a person let a finding stand."""
        waivers = (each.waived for each in self.findings if each.severity == "error")
        return self.status is Status.PASS and any(waiver and waiver.by in ("person", "trailer") for waiver in waivers)

    @property
    def shown_status(self) -> str:
        return WAIVED if self.is_waived else self.status


class Report(Struct, frozen=True, kw_only=True, omit_defaults=True):
    base: str
    tree: str
    depth: Depth
    gates: tuple[GateResult, ...]
    language: str = ""
    tests_passed: int | None = None
    tests_failed: int | None = None
    coverage_pct: float | None = None
    alignment_pct: float | None = None
    proofs: tuple[Proof, ...] = ()
    behaviour: tuple[Difference, ...] = ()
    screenshots: tuple[Screenshots, ...] = ()
    notes: tuple[str, ...] = ()  # such as a settings file that the change edits

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveat for gate in self.gates for caveat in gate.caveats)

    @property
    def secret_places(self) -> set[tuple[str, str, int]]:
        """The tree, file and line of each that the secrets gate is sure of, waived or not."""
        found = (each for gate in self.gates if gate.name == "secrets" for each in gate.findings)
        return {(self.tree, f.file, f.line) for f in found if f.severity == "error" and f.file and f.line}

    @property
    def verdict(self) -> Status:
        statuses = {gate.status for gate in self.gates}
        return next((status for status in (Status.FAIL, Status.ERROR) if status in statuses), Status.PASS)
