"""Folds events into the state of a sprint. It decides nothing."""

from collections.abc import Iterable
from functools import singledispatch

from gatewright.domain.delphi.review import Review, Topic
from gatewright.domain.report import Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import chain_lengths
from gatewright.domain.sprint.fold_blind import hear_tester
from gatewright.domain.sprint.fold_limits import forget_limits, hear_of_limit, seconds_spent
from gatewright.domain.sprint.fold_pull_request import apply_to_pull_request, forget_what_was_seen
from gatewright.domain.sprint.fold_tasks import apply_to_tasks, take_work
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Effort, Task


def fold(history: Iterable[tuple[float, e.Event]]) -> Sprint:
    (at, start), *rest = history
    assert isinstance(start, e.Started)
    sprint = Sprint(start, start.settings, start.options, start.base.commit, start.base, at, resumed_at=at)
    sprint.published.add(start.base.commit)
    sprint.bases.add(start.base.commit)
    for at, event in rest:
        apply(sprint, event, at)
    return sprint


def apply(sprint: Sprint, event: e.Event, at: float) -> None:
    if sprint.status == "running":
        sprint.seconds += seconds_spent(sprint, event, at)
    sprint.last_at = at
    _apply(event, sprint)
    sprint.published.add(sprint.head.commit)
    sprint.bases.add(sprint.base)


@singledispatch
def _apply(event: e.Event, sprint: Sprint) -> None:
    apply_to_tasks(event, sprint)


_apply.register(apply_to_pull_request)


@_apply.register
def _resumed(event: e.Resumed, sprint: Sprint) -> None:
    other_experts = (event.settings.agents, event.settings.delphi) != (sprint.settings.agents, sprint.settings.delphi)
    for topic, review in list(sprint.reviews.items()):
        if review.error:
            review.problems.clear()
        if review.error or (other_experts and not sprint.is_approved(topic)):
            del sprint.reviews[topic]
    if sprint.branch_report and sprint.branch_report.verdict is not Status.PASS:
        sprint.branch_report = None  # the machine may have been at fault
    forget_limits(sprint, event)
    forget_what_was_seen(sprint, after_a_pause=not (sprint.pause and sprint.pause.reason is Pause.HOST))
    sprint.status, sprint.pause, sprint.clash = "running", None, None
    sprint.settings, sprint.options, sprint.resumed_at = event.settings, event.options, sprint.last_at


@_apply.register
def _status(event: e.Paused | e.Ended | e.Noted | e.PhaseEntered | e.Isolated, sprint: Sprint) -> None:
    match event:
        case e.Paused():
            sprint.status, sprint.pause = "paused", event
            sprint.queue.clear()  # the person may change what it was built on; the gates remember their results
            if event.reason is Pause.STOP_AT:
                sprint.stopped_at = sprint.phase
        case e.Ended():
            sprint.status, sprint.ending, sprint.pause = event.status, event.message, None
        case e.Noted():
            sprint.notes.append(event)
            sprint.left_out = {task: each for task, each in sprint.left_out.items() if each.commit != event.kept}
        case e.PhaseEntered():
            sprint.phase = event.phase
            forget_what_was_seen(sprint)
        case e.Isolated():
            sprint.baseline = sprint.latest_report = event.report


@_apply.register
def _offered(event: e.Offered, sprint: Sprint) -> None:
    # The new step has taken over the folder of any older one.
    sprint.offers = {key: offer for key, offer in sprint.offers.items() if offer[0].folder != event.folder}
    sprint.offers[event.key] = (event, sprint.last_at)
    sprint.offers_made += 1


@_apply.register
def _answered(event: e.Answered, sprint: Sprint) -> None:
    sprint.usage += event.usage
    if event.step:
        sprint.offers = {key: offer for key, offer in sprint.offers.items() if offer[0].step != event.step}
        sprint.submitted.add(event.step)
    if task := sprint.tasks.get(event.task):
        take_work(sprint, task, event.work)
        if task.route and task.stage.is_blind and event.role == task.stage.name:
            hear_tester(task, event)
    hear_of_limit(sprint, event)
    if event.outage:
        return
    if event.seat:
        problem = event.unreadable or event.failure
        sprint.reviews[event.seat.topic].hear(event.seat, event.opinion, problem, event.model, event.provider)
        return
    (task or sprint).effort.unreadable = event.unreadable
    if task:
        task.handed_in &= not task.stage.is_author
        task.refused_by_gates = False
        if event.reply:
            task.replies[event.role] = event.reply
            task.learnings += event.reply.learnings
            if task.stage.is_author:
                allowed = {waiver.target for waiver in task.test_changes}
                task.asked_changes = tuple(each for each in event.reply.test_changes if each.target not in allowed)


@_apply.register
def _interview(event: e.Briefed | e.Questioned | e.QuestionsAnswered | e.Inspected, sprint: Sprint) -> None:
    match event:
        case e.Briefed():
            sprint.brief, sprint.effort = event.brief, Effort()
        case e.Questioned():
            sprint.questions = event.questions
        case e.QuestionsAnswered():
            sprint.interview.append((sprint.questions, event.answer))
            sprint.questions = ""
        case e.Inspected():
            sprint.inspection = event.answer


@_apply.register
def _spec_set(event: e.SpecSet, sprint: Sprint) -> None:
    sprint.spec, sprint.digest, sprint.spec_files = event.spec, event.spec.digest, event.files
    sprint.by_planner, sprint.must_revise, sprint.questions = event.by_planner, False, ""
    sprint.is_light = event.light
    sprint.reviews = {topic: review for topic, review in sprint.reviews.items() if not review.panel.is_one_expert}
    if not sprint.is_approved(sprint.design_topic):
        sprint.reviews.pop(sprint.design_topic, None)
    listed = {each.id: sprint.tasks.get(each.id) or Task(each) for each in event.spec.requirements}
    for requirement in event.spec.requirements:
        listed[requirement.id].requirement, listed[requirement.id].origin = requirement, "spec"
    sprint.chains = chain_lengths(event.spec.requirements)
    sprint.tasks = listed | {name: task for name, task in sprint.tasks.items() if task.origin != "spec"}


@_apply.register
def _approval(event: e.PlanConfirmed | e.ReviewOpened | e.ReviewClosed, sprint: Sprint) -> None:
    match event:
        case e.PlanConfirmed():
            sprint.confirmed = event.digest
        case e.ReviewOpened():
            sprint.reviews[event.topic] = Review(event.topic, event.panel, event.parts)
        case e.ReviewClosed():
            sprint.reviews[Topic(event.result.mode, event.result.subject)].result = event.result
            if sprint.is_approved(sprint.design_topic):
                sprint.approved_spec = sprint.spec


@_apply.register
def _finishing(
    event: e.Accepted | e.LearningsCommitted | e.BaseClashed | e.Shipped | e.LandChecked | e.CleanedUp, sprint: Sprint
) -> None:
    match event:
        case e.Accepted():
            sprint.acceptance = event
        case e.LearningsCommitted():
            sprint.head, sprint.learnings_committed = event.tip, True
        case e.BaseClashed():
            sprint.clash = event
        case e.Shipped():
            sprint.shipped = event
        case e.LandChecked():
            sprint.land_checks[event.check] = event
        case e.CleanedUp():
            sprint.cleaned = event


@_apply.register
def _base_merged(event: e.BaseMerged, sprint: Sprint) -> None:
    sprint.head, sprint.base = event.tip, event.base
    sprint.latest_report = sprint.merge_report = event.report
    copies = dict(event.rebased)
    for task in sprint.tasks.values():
        task.commit = task.commit and copies.get(task.commit, task.commit)
