"""One task's place on the board, and how far its work has come."""

from msgspec import Struct, field

from gatewright.domain.replies.reply import Reply
from gatewright.domain.report import Report, Waiver
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint.blind import Blind
from gatewright.domain.sprint.board import STUCK, State
from gatewright.domain.sprint.events import Origin, Work
from gatewright.domain.sprint.gateways import Route, Stage, authors
from gatewright.domain.sprint.learnings import Learning


class Effort(Struct):
    """The attempts at one job: a task, or the plan."""

    attempt: int = 1
    escalated: bool = False
    feedback: str = ""  # why the last attempt failed
    failed_by: str = ""  # a role, or what else refused it
    unreadable: str = ""  # why the last reply is asked for once more


class Task(Struct):
    requirement: Requirement
    origin: Origin = "spec"
    merges: str | None = None
    start: Work | None = None
    state: State = State.PENDING
    reason: str = ""
    by_dependency: bool = False
    anyway: bool = False
    active: bool = False  # it is at work, or in the merge queue
    route: Route = ()
    cursor: int = 0
    work: Work | None = None
    by_hand: bool = False
    own_commit: str | None = None  # the person's, as they handed it in
    handed_in: bool = False  # whether its author called this work done
    must_hear_of_ignored: bool = False  # its last answer left the first ignored files
    effort: Effort = field(default_factory=Effort)
    note: str = ""
    agent: str | None = None
    replies: dict[str, Reply] = field(default_factory=dict)  # the latest of each role
    blind: Blind = field(default_factory=Blind)
    asked_changes: tuple[Waiver, ...] = ()
    granted_changes: tuple[Waiver, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    report: Report | None = None
    refused_by_gates: bool = False  # and nothing has been done about it since
    conflicted: tuple[str, ...] = ()  # commits of earlier work, part of which a conflict took out
    behind: str | None = None  # a queued commit that it conflicts with
    turn: int = 0  # if it was taken off the branch and is to be put back: the number of its landing
    learnings: list[Learning] = field(default_factory=list)
    commit: str | None = None
    kept_on: str | None = None

    @property
    def id(self) -> str:
        return self.requirement.id

    @property
    def is_stuck(self) -> bool:
        """By itself, and not behind another."""
        return self.state in STUCK and not self.by_dependency

    @property
    def stage(self) -> Stage:
        return self.route[self.cursor]

    @property
    def has_author_started(self) -> bool:
        return any(stage.is_author for stage in self.route[: self.cursor + 1])

    @property
    def author_at(self) -> int:
        """Where refused work returns to: the author of the phase under way, or else the first."""
        places = authors(self.route)
        return max((index for index in places if index <= self.cursor), default=places[0])

    @property
    def test_changes(self) -> tuple[Waiver, ...]:
        listed = (Waiver(pattern, f"listed by {self.id}", by="spec") for pattern in self.requirement.changes_tests)
        return (*listed, *self.granted_changes)

    @property
    def has_untried_tests(self) -> bool:
        return bool(self.work and (self.work.blind or self.blind.tests) and self.work.tree != self.blind.tried)

    @property
    def to_renew(self) -> tuple[str, ...]:
        """The criteria that are due fresh blind cases."""
        return self.blind.to_renew([each.id for each in self.requirement.criteria] or [self.id])

    @property
    def has_work(self) -> bool:
        return bool(self.files or self.conflicted)

    @property
    def files(self) -> list[str]:
        return [path for path, _ in self.work.files] if self.work else []
