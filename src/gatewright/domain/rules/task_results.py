"""Where a verdict, or the gates' report, takes a task."""

from gatewright.domain.replies.reply import Reply
from gatewright.domain.replies.rulings import Ruling
from gatewright.domain.report import Status
from gatewright.domain.rules import Events
from gatewright.domain.rules.attempts import attempts_for, why_it_failed
from gatewright.domain.rules.blame import testers_mistakes
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.gateways import GATES, LAND, SCOUT, authors, phases_of, route
from gatewright.domain.sprint.roles import ROLES, Next
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task


def attempts_of(sprint: Sprint, task: Task, cursor: int) -> int:
    """A task has the attempts of its coder, unless the role that goes next sets its own."""
    return attempts_for(sprint.settings, task.route[cursor].name, task.route[task.author_at].name)


def after_answer(sprint: Sprint, task: Task, answer: e.Answered) -> Events:
    if failure := why_it_failed(answer):
        yield from set_back(sprint, task, answer.role, failure, task.cursor)
    elif (reply := answer.reply) and answer.role == task.stage.name:
        yield from _after_verdict(sprint, task, answer, reply)
    elif reply:  # it was called in to rule on blind tests, and its verdict is not yet due
        disputed = enumerate(task.blind.disputed, 1)
        yield e.BlindRuled(task.id, {test.id: reply.rulings.get(f"T{at}", Ruling()) for at, test in disputed})


def _after_verdict(sprint: Sprint, task: Task, answer: e.Answered, reply: Reply) -> Events:
    said = f"The {answer.role} said {reply.verdict}.\n{reply.text}"
    match ROLES[answer.role].verdicts.get(reply.verdict, Next.ON):
        case Next.BLOCK:
            yield e.TaskMoved(task.id, State.BLOCKED, said)
        case Next.ESCALATE if sprint.settings.role(answer.role).escalate_to in (None, answer.agent):
            yield e.TaskMoved(task.id, State.BLOCKED, f"{said}\nThere is no further agent to escalate to.")
        case Next.ESCALATE:
            yield from set_back(sprint, task, answer.role, said, task.cursor, escalate=True)
        case Next.BACK if task.has_author_started:
            yield from set_back(sprint, task, answer.role, said, task.author_at)
        case Next.BACK:
            if task.cursor == 0 and task.work:
                yield e.TaskRouted(task.id, (SCOUT, *task.route), 1, task.work)
            yield from set_back(sprint, task, answer.role, said, task.cursor - 1)
        case Next.ON if not task.stage.is_blind:  # that stage ends when its tests pass
            yield from _go_on(task, reply)


def _go_on(task: Task, reply: Reply) -> Events:
    assert task.work
    if task.must_hear_of_ignored and task.work.left_out:
        named = ", ".join(task.work.left_out.names)
        yield e.Noted(f"{task.id}: git ignores {named}, so the {task.stage.name} is asked once more.")
        return
    requirement = task.requirement
    if (section := task.stage.role.phases_in) and requirement.type == "refactor":
        phased = route("refactor", 1, phases_of(reply.sections[section]))
        first = authors(phased)[0]
        yield e.TaskRouted(task.id, task.route[: task.author_at] + phased[first:], task.cursor, task.work)
    yield e.StagePassed(task.id)


def after_gates(sprint: Sprint, task: Task, judged: e.Judged) -> Events:
    assert task.work
    if judged.report.verdict is Status.PASS:
        if task.stage.name != LAND:
            yield e.StagePassed(task.id)
    elif not (mistakes := testers_mistakes(judged.report, task.work)):
        reason = f"The gates said {judged.report.verdict}.\n{judged.findings}"
        yield from set_back(sprint, task, GATES, reason, task.author_at)
    elif task.stage.name != LAND and task.route[task.cursor + 1].is_blind:
        yield e.StagePassed(task.id)  # to where each blind test is judged
    else:
        # On a tree that they have not been tried on, it may be the code that has changed.
        stage = max(index for index, each in enumerate(task.route[: task.cursor]) if each.is_blind)
        yield e.BlindRefused(task.id, stage, () if task.has_untried_tests else mistakes)


def after_rebase(sprint: Sprint, task: Task, conflicts: str) -> Events:
    # Not the coder's fault, and it can happen only as often as other tasks land.
    if conflicts:
        yield from set_back(sprint, task, "merge", conflicts, task.author_at, free=True)


def set_back(
    sprint: Sprint, task: Task, by: str, reason: str, cursor: int, *, escalate: bool = False, free: bool = False
) -> Events:
    if task.by_hand:  # no agent rewrites a person's work
        yield e.TaskMoved(task.id, State.BLOCKED, reason)
        return
    used_up = not (free or escalate) and task.effort.attempt >= attempts_of(sprint, task, cursor)
    # A checker that crashed has not refused the work.
    if used_up or cursor != task.cursor or task.stage.is_author:
        yield e.TaskMoved(task.id, State.REJECTED)
    attempt = task.effort.attempt + (not free and not used_up)
    escalated = escalate or task.effort.escalated
    yield e.SetBack(task=task.id, by=by, reason=reason, cursor=cursor, attempt=attempt, escalated=escalated)
    if used_up:
        yield e.TaskMoved(task.id, State.FAILED, reason)
