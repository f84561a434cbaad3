"""The facts that the log holds. Their names and fields are a stored format: add to them, and change none.

Decisions are events too, so a later version with other rules still reads an old log as it happened.
"""

from typing import Literal

from msgspec import Struct

from gatewright.domain.convention import Convention
from gatewright.domain.delphi.opinions import Opinion
from gatewright.domain.delphi.panel import Panel
from gatewright.domain.delphi.review import ReviewResult, Seat, Topic
from gatewright.domain.replies.reply import Reply
from gatewright.domain.replies.rulings import Ruling
from gatewright.domain.report import Report, Waiver
from gatewright.domain.settings.schema import Settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint.blind import BlindTest, Dropped, Mistake
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.concerns import Concern, Remark
from gatewright.domain.sprint.forge import Check, Comment, Issue, RequestState
from gatewright.domain.sprint.gateways import Route
from gatewright.domain.sprint.learnings import Learning
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.risks import Risk
from gatewright.domain.sprint.usage import Usage

Shipping = Literal["merge", "pr", "keep", "discard"]
Ending = Literal["completed", "merged", "failed"]
Origin = Literal["spec", "review", "person", "edit", "forge", "push"]  # the last two are from a pull request
LandCheck = Literal["push", "ci", "deploy", "canary", "rollback", "revert"]


class Tip(Struct, frozen=True):
    commit: str
    tree: str


class LeftOut(Struct, frozen=True):
    """New files that look like work, and cannot land because git ignores them."""

    commit: str  # holds them and nothing else
    names: tuple[str, ...]  # the first few, to show


class Work(Struct, frozen=True, omit_defaults=True):
    """A task's files so far: `commit` holds `tree`, on top of `base`."""

    base: str
    commit: str
    tree: str
    files: tuple[tuple[str, int], ...] = ()  # path, and lines changed
    left_out: LeftOut | None = None
    blind: tuple[str, ...] = ()  # those of the files that are the blind tester's
    risk: Risk | None = None  # looked for only in small work

    @classmethod
    def none_yet(cls, tip: Tip) -> "Work":
        return cls(tip.commit, tip.commit, tip.tree)


class Options(Struct, frozen=True, kw_only=True, omit_defaults=True):
    stop_at: Phase | None = None
    jobs: int = 1
    budget: str | None = None
    confirm: bool = False  # whether the person wants to see the plan first
    temporal: str | None = None  # the server's address, if workers carry out the steps


class Event(Struct, frozen=True, tag=True, tag_field="event", omit_defaults=True):
    pass


class Started(Event, frozen=True, kw_only=True):
    id: str
    request: str
    base: Tip
    target: str | None  # the branch to ship to
    prefix: str
    checkout: str = ""  # the top of the person's own
    settings: Settings
    options: Options
    tier: int | None = None
    learnings: tuple[Learning, ...] = ()  # of earlier sprints
    base_requirements: tuple[Requirement, ...] = ()
    convention: Convention = Convention()
    must_confirm: bool = False  # what the planner makes of a plan in prose, even with nobody at a terminal
    issue: Issue | None = None


class Resumed(Event, frozen=True):
    settings: Settings
    options: Options


class Paused(Event, frozen=True):
    reason: Pause
    message: str


class Ended(Event, frozen=True):
    status: Ending
    message: str


class Noted(Event, frozen=True):
    message: str
    kept: str = ""  # a commit of ignored files that is now on a branch
    branch: str = ""  # with the person's own changes, which were rescued
    is_warning: bool = False  # it is shown again at UAT


class PhaseEntered(Event, frozen=True):
    phase: Phase


class Isolated(Event, frozen=True):
    report: Report


class Offered(Event, frozen=True, kw_only=True):
    """A step that is laid out for the host agent."""

    step: str  # the name that the host submits it under
    key: str
    role: str
    task: str
    folder: str
    prompt: str  # by hash


class Answered(Event, frozen=True, kw_only=True):
    """One call of an agent, whatever came of it."""

    role: str
    agent: str
    task: str = ""
    attempt: int = 1
    prompt: str = ""  # by hash, as is the next
    text: str = ""
    usage: Usage = Usage()
    seconds: float = 0.0
    model: str | None = None
    provider: str | None = None
    step: str = ""  # if it was offered to the host
    seat: Seat | None = None
    reply: Reply | None = None
    opinion: Opinion | None = None
    spec: Spec | None = None
    work: Work | None = None
    left_behind: tuple[str, ...] = ()  # to show: scratch files, secrets and tools' changes, of which nothing is kept
    asked_again: bool = False
    unreadable: str = ""
    failure: str = ""  # it crashed, ran out of time, or changed what it may not
    outage: str = ""  # which is not the agent's fault
    until: float | None = None  # when the outage ends, if that is known and worth telling
    exposure: str = ""  # why a tester that was to work blind could have seen the code


class Briefed(Event, frozen=True):
    brief: str


class Questioned(Event, frozen=True):
    questions: str


class QuestionsAnswered(Event, frozen=True):
    answer: str


class Inspected(Event, frozen=True):
    answer: str


class SpecSet(Event, frozen=True):
    spec: Spec
    by_planner: bool = False
    files: tuple[str, ...] = ()  # in the project, where no agent may change them; the first takes the ticks
    light: bool = False  # the person's triage stands for its approval, until a spec is set again


class PlanConfirmed(Event, frozen=True):
    digest: str


class ReviewOpened(Event, frozen=True):
    topic: Topic
    panel: Panel
    parts: tuple[str, ...]


class ReviewClosed(Event, frozen=True):
    result: ReviewResult


class ConcernRaised(Event, frozen=True):
    concern: Concern


class ConcernAnswered(Event, frozen=True):
    concern: str
    remark: Remark


class TaskAdded(Event, frozen=True):
    requirement: Requirement
    origin: Origin
    merges: str | None = None  # a moved base that this task brings in
    start: Work | None = None  # what its coder starts from, if not the head
    concerns: tuple[str, ...] = ()  # the ids of those that it is to fix


class TaskMoved(Event, frozen=True):
    task: str
    state: State
    reason: str = ""
    by_dependency: bool = False
    anyway: bool = False  # for a skip: its dependents may go on


class TaskStarted(Event, frozen=True):
    task: str


class TaskRouted(Event, frozen=True):
    task: str
    route: Route
    cursor: int
    work: Work
    by_hand: bool = False


class StagePassed(Event, frozen=True):
    task: str


class SetBack(Event, frozen=True, kw_only=True):
    task: str  # empty for the brainstormer and the planner
    by: str
    reason: str
    cursor: int = 0
    attempt: int = 1
    escalated: bool = False


class Judged(Event, frozen=True):
    task: str  # empty for the whole branch
    report: Report
    findings: str = ""  # what blocks, in words for a coder


class BlindTried(Event, frozen=True):
    task: str
    work: Work  # without what was dropped
    tests: tuple[BlindTest, ...]
    dropped: tuple[Dropped, ...] = ()


class BlindRuled(Event, frozen=True):
    task: str
    rulings: dict[str, Ruling]  # by test


class BlindRefused(Event, frozen=True):
    """The gates have nothing but the blind tester's files against the work, which goes back to that stage."""

    task: str
    cursor: int
    mistakes: tuple[Mistake, ...]


class Rebased(Event, frozen=True):
    task: str
    work: Work
    conflicts: str = ""


class Queued(Event, frozen=True):
    """A task's commit takes the last place in the merge queue."""

    task: str
    work: Work  # on top of the commit before it
    tip: Tip


class HeldBack(Event, frozen=True):
    """The work conflicts with a commit in the queue, which may yet be refused."""

    task: str
    behind: str


class JudgedAhead(Event, frozen=True):
    """Counts, as `Judged`, only once all that is ahead of this commit has landed."""

    task: str
    commit: str
    report: Report
    findings: str = ""


class Landed(Event, frozen=True):
    task: str
    tip: Tip


class WorkKept(Event, frozen=True):
    task: str
    branch: str


class TaskReset(Event, frozen=True):
    task: str
    note: str = ""
    agent: str | None = None


class Waived(Event, frozen=True):
    task: str  # empty for the whole branch
    findings: tuple[Waiver, ...] = ()
    test_changes: tuple[Waiver, ...] = ()


class Rewound(Event, frozen=True):
    landings: int  # how many stay


class Accepted(Event, frozen=True):
    tree: str
    ship: Shipping


class LearningsCommitted(Event, frozen=True):
    tip: Tip


class BaseMerged(Event, frozen=True):
    tip: Tip
    base: str
    report: Report
    rebased: tuple[tuple[str, str], ...] = ()  # each commit and its copy, if the base had been rewritten


class BaseClashed(Event, frozen=True):
    """The base moved, and the branch conflicts with it or fails the gates on it."""

    base: str
    work: Work  # the merge, with each file in conflict as the base has it
    reason: str
    to_redo: str = ""  # the sprint's changes to those files


class Shipped(Event, frozen=True):
    how: Shipping
    url: str = ""


class PullRequestPushed(Event, frozen=True):
    """It was opened, or brought up to date."""

    number: int
    url: str
    remote: str  # that has its branch
    upstream: str  # the remote that has the pull request
    branch: str
    commit: str


class PullRequestSeen(Event, frozen=True):
    state: RequestState
    head: str
    merged_as: str = ""
    conflicts: bool = False
    checks: tuple[Check, ...] = ()  # on the commit that was pushed last
    log: str = ""  # of those that failed
    comments: tuple[Comment, ...] = ()  # that have had no task yet
    unheeded: int = 0  # comments of people with no known write access


class FixRoundBegan(Event, frozen=True):
    """What of a pull request the tasks just added are to answer."""

    red: str = ""  # the commit on which CI failed
    comments: tuple[str, ...] = ()
    for_comments: str = ""  # their task


class PushFound(Event, frozen=True):
    """Somebody else has pushed to the pull request's branch."""

    commit: str


class LandChecked(Event, frozen=True):
    check: LandCheck
    ok: bool
    detail: str


class CleanedUp(Event, frozen=True):
    pass


EVENT_TYPES = tuple(Event.__subclasses__())
