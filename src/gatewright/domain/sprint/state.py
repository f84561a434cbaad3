"""The state of a sprint. Only `fold` changes it."""

from typing import NamedTuple

from msgspec import Struct, field

from gatewright.domain.branch_names import BRANCH_PREFIX
from gatewright.domain.delphi.review import Review, ReviewResult, Topic
from gatewright.domain.report import Report, Status, Waiver
from gatewright.domain.settings.schema import Settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import SETTLED, State
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.concerns import Concern
from gatewright.domain.sprint.gateways import is_cut_short, is_small
from gatewright.domain.sprint.learnings import Learning, without_repeats
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.domain.sprint.task import Effort, Task
from gatewright.domain.sprint.usage import Usage
from gatewright.domain.sprint.usage_limits import UsageLimit


class Landing(NamedTuple):
    requirement: Requirement  # as it read then
    tip: e.Tip
    base: str
    test_changes: tuple[Waiver, ...]
    waivers: tuple[Waiver, ...]


class Place(Struct):
    """In the merge queue."""

    task: str
    work: e.Work
    tip: e.Tip
    judged: e.JudgedAhead | None = None


class Sprint(Struct):
    start: e.Started
    settings: Settings
    options: e.Options
    base: str  # moves when the target branch is merged in
    head: e.Tip
    last_at: float
    resumed_at: float  # or started
    status: str = "running"
    is_pausing: bool = False  # the log cannot know; see `as_of_now`
    phase: Phase = Phase.ISOLATE
    pause: e.Paused | None = None
    stopped_at: Phase | None = None
    ending: str = ""
    seconds: float = 0.0
    usage: Usage = field(default_factory=Usage)
    limits: dict[str, UsageLimit] = field(default_factory=dict)  # by agent, until it answers again
    notes: list[e.Noted] = field(default_factory=list)
    baseline: Report | None = None
    latest_report: Report | None = None

    effort: Effort = field(default_factory=Effort)
    questions: str = ""
    interview: list[tuple[str, str]] = field(default_factory=list)
    brief: str = ""
    inspection: str | None = None
    spec: Spec | None = None
    digest: str = ""
    by_planner: bool = False
    is_light: bool = False  # see `light_path.py`
    must_revise: bool = False
    spec_files: tuple[str, ...] = ()
    approved_spec: Spec | None = None  # the last one, which a changed spec is compared with
    confirmed: str = ""
    reviews: dict[Topic, Review] = field(default_factory=dict)

    offers: dict[str, tuple[e.Offered, float]] = field(default_factory=dict)  # open ones by key, with their time
    submitted: set[str] = field(default_factory=set)
    offers_made: int = 0

    tasks: dict[str, Task] = field(default_factory=dict)
    added: dict[str, e.TaskAdded] = field(default_factory=dict)  # how each task came about that no spec lists
    concerns: dict[str, Concern] = field(default_factory=dict)
    concerns_raised: int = 0
    chains: dict[str, int] = field(default_factory=dict)  # the longest line of tasks that each one starts
    queue: list[Place] = field(default_factory=list)
    landings: list[Landing] = field(default_factory=list)
    published: set[str] = field(default_factory=set)  # every commit that the branch has been at
    trees_seen: set[str] = field(default_factory=set)  # that a person was handed, or handed in
    left_out: dict[str, e.LeftOut] = field(default_factory=dict)  # by task, until it is on a branch
    bases: set[str] = field(default_factory=set)  # every commit that `base` has been

    branch_report: Report | None = None
    branch_findings: str = ""
    merge_report: Report | None = None  # on the branch with a moved base merged in
    waivers: tuple[Waiver, ...] = ()
    acceptance: e.Accepted | None = None
    learnings_committed: bool = False
    clash: e.BaseClashed | None = None
    pull_request: PullRequest | None = None
    shipped: e.Shipped | None = None  # a pull request counts once it is merged or closed
    land_checks: dict[e.LandCheck, e.LandChecked] = field(default_factory=dict)
    cleaned: e.CleanedUp | None = None

    @property
    def id(self) -> str:
        return self.start.id

    @property
    def branch(self) -> str:
        return BRANCH_PREFIX + self.id

    @property
    def is_over(self) -> bool:
        return self.status not in ("running", "paused")

    @property
    def outcome(self) -> str:
        """The status, told apart where a sprint is complete and nothing has come of it."""
        if self.status != "completed":
            return self.status
        if self.shipped:
            return "discarded" if self.shipped.how == "discard" else self.status
        return self.status if self.inspection else "abandoned"  # every task was skipped

    @property
    def standing(self) -> str:
        """The outcome, told apart where a run was cut short or is about to pause."""
        if self.pause and self.pause.reason is Pause.INTERRUPTED:
            return "interrupted"
        return "pausing" if self.is_pausing else self.outcome

    @property
    def budget(self) -> Budget:
        return Budget.parse(self.options.budget or self.settings.sprint.budget)

    def limit_on(self, agent: str) -> UsageLimit | None:
        limit = self.limits.get(agent)
        return limit if limit and limit.until > self.last_at else None

    @property
    def warnings(self) -> list[str]:
        return [note.message for note in self.notes if note.is_warning]

    @property
    def waits_for_host(self) -> bool:
        return self.pause is not None and self.pause.reason is Pause.HOST

    @property
    def built_tree(self) -> str:
        """What the walkthrough and the person judge. The learnings and a clean merge of the base come on top."""
        return self.landings[-1].tip.tree if self.landings else self.start.base.tree

    @property
    def end_of_queue(self) -> e.Tip:
        return self.queue[-1].tip if self.queue else self.head

    @property
    def design_topic(self) -> Topic:
        return Topic("design", self.digest)

    @property
    def walkthrough_topic(self) -> Topic:
        return Topic("code-walkthrough", self.built_tree)

    def result_of(self, topic: Topic) -> ReviewResult | None:
        review = self.reviews.get(topic)
        return review.result if review else None

    def is_approved(self, topic: Topic) -> bool:
        result = self.result_of(topic)
        return result is not None and result.verdict == "APPROVED"

    @property
    def may_build(self) -> bool:
        return self.is_light or self.is_approved(self.design_topic)

    def tier_of(self, task: Task) -> int:
        """On the light path, a fix is small work too."""
        return 0 if self.is_light else task.requirement.tier

    def owes_its_gateway(self, task: Task) -> bool:
        """Whether its author is alone with work that may not go so."""
        is_too_large = task.handed_in and task.work is not None and not is_small(task.work.files)
        is_alone = task.origin != "edit" and is_cut_short(task.route, task.requirement.type)
        return is_alone and (is_too_large or self.tier_of(task) > 0)

    @property
    def is_reviewed(self) -> bool:
        passed = self.branch_report is not None and self.branch_report.verdict is Status.PASS
        return passed and self.is_approved(self.walkthrough_topic)

    @property
    def is_accepted(self) -> bool:
        """To accept a pull request is to accept the fixes that it will need. A rejection or an edit takes that back."""
        return self.acceptance is not None and (self.acceptance.tree == self.built_tree or bool(self.pull_request))

    @property
    def open_request(self) -> PullRequest | None:
        return None if self.shipped else self.pull_request

    @property
    def asked(self) -> str:
        """The request, as the roles are given it."""
        if not (issue := self.start.issue):
            return self.start.request
        is_its_title = self.start.request == issue.title  # which is a stranger's text like the rest
        return f"{'Resolve this issue.' if is_its_title else self.start.request}\n\n{issue.material}"

    def completed(self) -> list[Task]:
        """In the order in which they last landed."""
        newest_first = dict.fromkeys(landing.requirement.id for landing in reversed(self.landings))
        landed = (self.tasks[name] for name in reversed(newest_first) if name in self.tasks)
        return [task for task in landed if task.state is State.COMPLETED]

    @property
    def whole_report(self) -> Report | None:
        return self.merge_report or self.branch_report

    def landed_reports(self) -> list[Report]:
        """The gate run on the whole branch, or until there is one, those that let each task land."""
        reports = [self.whole_report] if self.whole_report else [task.report for task in self.completed()]
        return list(filter(None, reports))

    def stuck(self) -> list[Task]:
        """Not those that only wait for one of these."""
        return [task for task in self.tasks.values() if task.is_stuck]

    def refused(self) -> Task | None:
        """The first stuck task whose last gate run did not pass."""
        return next((task for task in self.stuck() if task.report and task.report.verdict is not Status.PASS), None)

    def unfinished_dependencies(self, task: Task) -> list[Task]:
        needed = (self.tasks[name] for name in task.requirement.depends_on)
        return [each for each in needed if each.state is not State.COMPLETED and not each.anyway]

    def learnings(self) -> list[Learning]:
        """Of this sprint's completed tasks, oldest first."""
        if not any(task.learnings for task in self.tasks.values()):
            return []
        return without_repeats(learning for task in self.completed() for learning in task.learnings)

    def pending_edit(self) -> Task | None:
        """The person's own edits, while they have neither landed nor been given up."""
        return next((t for t in self.tasks.values() if t.origin == "edit" and t.state not in SETTLED), None)
