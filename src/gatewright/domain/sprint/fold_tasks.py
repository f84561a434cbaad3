"""Folds the events of tasks and of the merge queue."""

from functools import singledispatch
from itertools import takewhile

from msgspec.structs import replace

from gatewright.domain.report import Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.blind import Blind
from gatewright.domain.sprint.board import SETTLED, STUCK, State
from gatewright.domain.sprint.fold_blind import apply_to_blind, start_over
from gatewright.domain.sprint.fold_concerns import apply_to_concerns, forget_task
from gatewright.domain.sprint.state import Landing, Place, Sprint
from gatewright.domain.sprint.task import Effort, Task


@singledispatch
def apply_to_tasks(event: e.Event, sprint: Sprint) -> None:
    raise TypeError(f"{type(event).__name__} cannot follow the start of a sprint")


apply_to_tasks.register(e.ConcernRaised | e.ConcernAnswered, apply_to_concerns)


def take_work(sprint: Sprint, task: Task, work: e.Work | None) -> None:
    task.must_hear_of_ignored = bool(work and work.left_out and task.work and not task.work.left_out)
    if work:
        task.work = work
        task.handed_in &= not task.stage.is_author
        sprint.left_out.pop(task.id, None)
        sprint.left_out.update({task.id: work.left_out} if work.left_out else {})


@apply_to_tasks.register
def _task_added(event: e.TaskAdded, sprint: Sprint) -> None:
    sprint.tasks[event.requirement.id] = Task(event.requirement, event.origin, event.merges, event.start)
    sprint.added[event.requirement.id] = event
    if event.origin == "person" or (event.origin == "edit" and sprint.pull_request):
        sprint.acceptance = None
        if (request := sprint.pull_request) and request.seen:  # the person has taken over what no round was left for
            request.answered.update(comment.id for comment in request.seen.comments)


@apply_to_tasks.register
def _task_moved(event: e.TaskMoved, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    task.state, task.reason = event.state, event.reason
    task.by_dependency, task.anyway = event.by_dependency, event.anyway
    if event.state in {State.PENDING, *STUCK, *SETTLED}:
        task.active = False
        _leave_queue(sprint, task)


@apply_to_tasks.register
def _task_started(event: e.TaskStarted, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    task.active, task.kept_on, task.commit = True, None, None


@apply_to_tasks.register
def _task_routed(event: e.TaskRouted, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    task.route, task.cursor, task.work, task.by_hand = event.route, event.cursor, event.work, event.by_hand
    task.effort.unreadable, task.refused_by_gates = "", False
    task.handed_in = any(stage.is_author for stage in event.route[: event.cursor])
    task.blind.is_writing = False
    if event.by_hand:
        task.blind = Blind(dropped=task.blind.dropped)  # whatever tests the person hands in are theirs
        task.asked_changes, task.own_commit = (), event.work.commit
        sprint.trees_seen.add(event.work.tree)


@apply_to_tasks.register
def _stage_passed(event: e.StagePassed, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    phase = task.stage.phase
    task.handed_in |= task.stage.is_author
    task.blind.heard &= not task.stage.is_blind
    task.cursor += 1
    if phase and task.stage.is_author:  # each phase of a refactor has its own attempts
        task.effort = Effort(escalated=task.effort.escalated)


@apply_to_tasks.register
def _set_back(event: e.SetBack, sprint: Sprint) -> None:
    effort = Effort(event.attempt, event.escalated, event.reason, event.by)
    if task := sprint.tasks.get(event.task):
        if task.route[event.cursor].is_author:
            task.asked_changes = ()
            start_over(task)
        task.effort, task.cursor = effort, event.cursor
        _leave_queue(sprint, task)
    else:
        sprint.effort, sprint.must_revise = effort, True


@apply_to_tasks.register
def _judged(event: e.Judged, sprint: Sprint) -> None:
    sprint.latest_report = event.report
    if event.task:
        task = sprint.tasks[event.task]
        task.report, task.refused_by_gates = event.report, event.report.verdict is not Status.PASS
    else:
        sprint.branch_report, sprint.branch_findings = event.report, event.findings


@apply_to_tasks.register
def _blind(event: e.BlindTried | e.BlindRuled | e.BlindRefused, sprint: Sprint) -> None:
    apply_to_blind(task := sprint.tasks[event.task], event)
    if isinstance(event, e.BlindRefused):
        task.cursor = event.cursor
        _leave_queue(sprint, task)


@apply_to_tasks.register
def _rebased(event: e.Rebased, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    if event.conflicts and task.by_hand and task.work:
        sprint.trees_seen.discard(task.work.tree)  # only the person's worktree holds all of it now
    elif event.conflicts and task.work:
        task.conflicted += (task.work.commit,)
    old = task.work or event.work
    blind = tuple(path for path, _ in event.work.files if path in old.blind)
    task.work = replace(event.work, left_out=old.left_out, blind=blind)
    task.handed_in &= not event.conflicts


@apply_to_tasks.register
def _queue(event: e.Queued | e.HeldBack | e.JudgedAhead, sprint: Sprint) -> None:
    match event:
        case e.Queued():
            sprint.queue.append(Place(event.task, event.work, event.tip))
        case e.HeldBack():
            sprint.tasks[event.task].behind = event.behind
        case e.JudgedAhead():
            next(place for place in sprint.queue if place.tip.commit == event.commit).judged = event


def _leave_queue(sprint: Sprint, task: Task) -> None:
    """Together with all that were built on it."""
    sprint.queue = list(takewhile(lambda place: place.task != task.id, sprint.queue))


@apply_to_tasks.register
def _landed(event: e.Landed, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    del sprint.queue[:1]
    task.turn = 0
    task.commit, sprint.head, sprint.base = event.tip.commit, event.tip, task.merges or sprint.base
    sprint.landings.append(Landing(task.requirement, event.tip, sprint.base, task.test_changes, task.waivers))
    sprint.branch_report, sprint.merge_report, sprint.learnings_committed = None, None, False


@apply_to_tasks.register
def _work_kept(event: e.WorkKept, sprint: Sprint) -> None:
    task = sprint.tasks[event.task]
    task.kept_on = event.branch
    sprint.trees_seen.update([task.work.tree] if task.work else [])


@apply_to_tasks.register
def _task_reset(event: e.TaskReset, sprint: Sprint) -> None:
    old = sprint.tasks[event.task]
    new = Task(
        old.requirement, old.origin, old.merges, old.start, note=event.note, agent=event.agent, waivers=old.waivers
    )
    new.effort.feedback = old.effort.feedback if old.state in STUCK else ""
    sprint.tasks[event.task] = new
    forget_task(sprint, event.task)


@apply_to_tasks.register
def _waived(event: e.Waived, sprint: Sprint) -> None:
    if task := sprint.tasks.get(event.task):
        task.waivers += event.findings
        task.granted_changes += event.test_changes
        task.asked_changes = ()
    else:
        sprint.waivers += event.findings
        sprint.branch_report = None


@apply_to_tasks.register
def _rewound(event: e.Rewound, sprint: Sprint) -> None:
    for number, landing in enumerate(sprint.landings[event.landings :], event.landings + 1):
        if task := sprint.tasks.get(landing.requirement.id):
            task.commit, task.turn = None, number
    del sprint.landings[event.landings :]
    last = sprint.landings[-1] if sprint.landings else None
    sprint.head, sprint.base = (last.tip, last.base) if last else (sprint.start.base, sprint.start.base.commit)
    sprint.branch_report, sprint.merge_report, sprint.learnings_committed = None, None, False
