"""The steps that a driver carries out. Each is plain data, safe to repeat, and ends in events."""

import hashlib

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.delphi.review import Seat, Topic
from gatewright.domain.files import Kind, kind_of
from gatewright.domain.report import Change, Waiver
from gatewright.domain.spec import Criterion, Item, Requirement
from gatewright.domain.sprint.blind import BlindTest, Dropped
from gatewright.domain.sprint.briefing import Briefing
from gatewright.domain.sprint.concerns import Concern
from gatewright.domain.sprint.events import LandCheck, Shipping, Tip, Work
from gatewright.domain.sprint.learnings import Learning


class Step(Struct, frozen=True, kw_only=True, tag=True):
    task: str = ""

    @property
    def lane(self) -> object:
        """Steps in one lane never run side by side."""
        return self.task


class Isolate(Step, frozen=True, kw_only=True):
    base: Tip


class Ask(Step, frozen=True, kw_only=True):
    role: str
    agent: str
    attempt: int
    timeout: float
    work: Work  # what the agent finds in its folder; if it is blind, only the interface of that
    briefing: Briefing
    seat: Seat | None = None
    conflicted: tuple[str, ...] = ()  # the commit in which its feedback says to find earlier work
    changes: tuple[Kind, ...] = ()  # what its stage may write
    protected: tuple[str, ...] = ()  # paths that even a coder may not change

    def may_change(self, path: str) -> bool:
        """`path` is relative to the project's folder, and nothing outside that folder may change."""
        return not path.startswith("../") and kind_of(path) in self.changes and path not in self.protected

    @property
    def lane(self) -> object:
        return self.seat or self.task

    @property
    def key(self) -> str:
        """Stays the same while this step is due, though other tasks may add to what it is told."""
        steady = replace(self.briefing, learnings=(), other_learnings=(), dependencies=(), concerns=(), fix=None)
        return hashlib.sha256(msgspec.json.encode(replace(self, briefing=steady, timeout=0))).hexdigest()[:16]


class Offer(Step, frozen=True, kw_only=True):
    ask: Ask
    name: str
    displaces: bool = False  # a writer's step that the host never submitted, in the same worktree

    @property
    def lane(self) -> object:
        """One at a time, as each takes the next number."""
        return Offer


class WaitOut(Step, frozen=True, kw_only=True):
    """In place of every step that is due for an agent at its usage limit."""

    agent: str
    until: float

    @property
    def lane(self) -> object:
        return WaitOut, self.agent


class Convene(Step, frozen=True, kw_only=True):
    topic: Topic
    work: Work
    requirements: tuple[Requirement, ...]
    request: str = ""
    concerns: tuple[Concern, ...] = ()
    shared_criteria: tuple[Criterion, ...] = ()
    approved_before: tuple[Requirement, ...] = ()
    test_changes: tuple[Waiver, ...] = ()
    is_light: bool = False


class Ticks(Struct, frozen=True):
    checklist: str  # the spec's file
    items: tuple[Item, ...]


class Judge(Step, frozen=True, kw_only=True):
    change: Change
    ticks: Ticks | None = None  # made first, so that the result also holds for the commit that lands


class TryBlind(Step, frozen=True, kw_only=True):
    work: Work
    criteria: tuple[str, ...]
    sound: tuple[BlindTest, ...] = ()  # one of these that no longer runs has failed
    dropped: tuple[Dropped, ...] = ()  # to take out first
    ticks: Ticks | None = None  # so that a runner which can only run everything does not do so twice


class Enqueue(Step, frozen=True, kw_only=True):
    work: Work
    head: Tip
    onto: Tip  # the end of the queue
    merges: str | None  # a second parent
    has_forked: bool = False  # whether the work's commit leaves the branch at its base
    message: str
    as_it_is: bool = False  # the person's own commit
    ticks: Ticks | None = None

    @property
    def lane(self) -> object:
        """One at a time, as each builds on the one before."""
        return Enqueue


class Prove(Step, frozen=True, kw_only=True):
    commit: str
    change: Change
    head: str | None = None  # what has landed, if the change builds on more

    @property
    def lane(self) -> object:
        return Prove, self.commit


class KeepWork(Step, frozen=True, kw_only=True):
    work: Work
    conflicted: tuple[str, ...] = ()


class CommitLearnings(Step, frozen=True, kw_only=True):
    head: Tip
    learnings: tuple[Learning, ...]
    message: str
    waivers: tuple[Waiver, ...] = ()  # what stands on the branch already


class Ship(Step, frozen=True, kw_only=True):
    how: Shipping
    head: Tip
    change: Change  # to judge again if the base has moved


class Look(Step, frozen=True, kw_only=True):
    """At the pull request."""

    thorough: bool = False  # if not, only at whether it is still open


class CheckLanding(Step, frozen=True, kw_only=True):
    check: LandCheck


class CleanUp(Step, frozen=True, kw_only=True):
    delete_branch: bool
