"""Which answers a sprint takes from the person. The page and the terminal offer what the commands' own check allows.

A new answer is a member of `Answer`, a case of `check`, and a place in `_AT_A_PAUSE` or `_worth_offering`.
"""

from enum import StrEnum

from gatewright.domain.branch_names import DETACHED
from gatewright.domain.errors import UsageError
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import holdups
from gatewright.domain.sprint.board import SETTLED, STUCK, State
from gatewright.domain.sprint.open_concerns import to_fix
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task

WHOLE_BRANCH = "review"  # in place of a task's id
_SEE_STATUS = "`gatewright status` says what it waits for."


class Answer(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    NEXT = "next"  # the host agent's
    REPLY = "reply"  # to the brainstormer's questions
    CONFIRM = "confirm"
    RESPEC = "respec"
    BUDGET = "budget"
    ACCEPT = "accept"
    REJECT = "reject"
    FIX = "fix"  # a concern
    ABORT = "abort"
    # These are for one task. The whole branch can also have a finding waived.
    RETRY = "retry"
    SKIP = "skip"
    RELEASE = "release"  # the tasks that wait for a skipped one go on without it
    DROP = "drop"  # or are skipped too
    WAIVE = "waive"
    OPEN = "open"
    ROLLBACK = "rollback"


A = Answer
# What may lead on from each kind of pause, the likeliest first. `check` takes out what does not apply.
_AT_A_PAUSE: dict[Pause, tuple[Answer, ...]] = {
    Pause.STOP_AT: (A.RESUME,),
    Pause.REQUESTED: (A.ACCEPT, A.REJECT, A.FIX, A.RESUME),
    Pause.INTERRUPTED: (A.RESUME,),
    Pause.BUDGET: (A.BUDGET, A.ABORT),
    Pause.UNAVAILABLE: (A.RESUME, A.ABORT),
    Pause.HOST: (A.NEXT,),
    Pause.QUESTIONS: (A.REPLY, A.ABORT),
    Pause.CONFIRM: (A.CONFIRM, A.RESPEC, A.ABORT),
    Pause.ACCEPTANCE: (A.ACCEPT, A.REJECT, A.FIX),
    Pause.PULL_REQUEST: (A.RESUME, A.REJECT, A.FIX, A.ACCEPT),
    Pause.STUCK: (A.RESUME, A.ABORT),  # besides those of its tasks
    Pause.REFUSED: (A.REJECT, A.FIX, A.WAIVE, A.RESPEC, A.RESUME, A.ACCEPT, A.ABORT),
    Pause.ERROR: (A.RESUME, A.ACCEPT, A.REJECT, A.ABORT),
}


def open_answers(sprint: Sprint, task: Task | None = None) -> list[Answer]:
    """What to offer for the sprint as a whole, or for one of its tasks."""
    return [answer for answer in _worth_offering(sprint, task) if _is_taken(sprint, answer, task)]


def needs_the_person(sprint: Sprint) -> bool:
    """Rather than a host agent, or the reviewers of its pull request."""
    is_theirs = sprint.pause is not None and sprint.pause.reason not in (Pause.HOST, Pause.PULL_REQUEST)
    return is_theirs or bool(holdups.needing_an_answer(sprint))


def _worth_offering(sprint: Sprint, task: Task | None) -> tuple[Answer, ...]:
    if task is None:
        if sprint.pause is None:
            return () if sprint.is_pausing else (A.PAUSE,)
        return tuple(each for each in _AT_A_PAUSE[sprint.pause.reason] if not _is_in_vain(sprint, sprint.pause, each))
    if task.state is State.SKIPPED:
        is_awaited = not task.anyway and holdups.waiting_for(sprint, task)
        return (A.RELEASE, A.DROP, A.RETRY) if is_awaited else (A.RETRY,)
    if task.is_stuck:
        return A.RETRY, A.SKIP, A.WAIVE, A.OPEN, *([A.ROLLBACK] if has_landed(sprint, task) else [])
    return (A.SKIP,) if task.by_dependency else ()


def _is_in_vain(sprint: Sprint, pause: e.Paused, answer: Answer) -> bool:
    match answer:
        case A.RESUME if pause.reason is Pause.STUCK:
            return all(task.state in STUCK | SETTLED for task in sprint.tasks.values())
        case A.ACCEPT if pause.reason is Pause.REQUESTED:
            return sprint.is_accepted
        case A.RESPEC:
            return sprint.phase > Phase.PLAN
        case A.FIX:
            return not to_fix(sprint)
    return False


def _is_taken(sprint: Sprint, answer: Answer, task: Task | None) -> bool:
    try:
        check(sprint, answer, task)
    except UsageError:
        return False
    return True


def check(sprint: Sprint, answer: Answer, task: Task | None = None) -> None:
    """Raises why the sprint does not take this answer now, and what to do instead."""
    if sprint.is_over:
        raise UsageError(f"sprint {sprint.id} is over ({sprint.status}).", "start another with `gatewright run`.")
    if sprint.status == "running" and not _is_taken_while_running(answer, task):
        raise UsageError("the sprint is running.", "pause it first. It stops when its current steps have ended.")
    _refuse_if_shipped(sprint, answer, task)
    if task:
        _check_for_task(sprint, answer, task)
    match answer:
        case A.REPLY if not sprint.questions:
            raise UsageError("no question is open.", "leave out --answer.")
        case A.ACCEPT if sprint.phase is not Phase.UAT and not sprint.is_accepted:
            raise UsageError(f"sprint {sprint.id} is in {sprint.phase.name}, and not at UAT.", _SEE_STATUS)
        case A.ACCEPT if due := [t.id for t in sprint.tasks.values() if t.state not in SETTLED and t.origin != "edit"]:
            raise UsageError(f"{due[0]} is still to be built.", "run `gatewright resume`, or skip that task.")
        case A.REJECT | A.FIX if sprint.phase < Phase.REVIEW:
            raise UsageError(f"sprint {sprint.id} is in {sprint.phase.name}: there is nothing to {answer} yet.")
        case A.WAIVE if not holdups.waivable(sprint, task):
            owner = task.id if task else "the whole branch"
            raise UsageError(f"{owner} has no finding that can be waived.", _SEE_STATUS)


def _refuse_if_shipped(sprint: Sprint, answer: Answer, task: Task | None) -> None:
    if sprint.shipped and (task or answer in (A.RESPEC, A.ACCEPT, A.REJECT, A.FIX, A.WAIVE)):
        raise UsageError(f"sprint {sprint.id} has been shipped.", "make further changes in a new sprint.")
    if sprint.pull_request and answer in (A.RESPEC, A.ROLLBACK):
        raise UsageError("its commits are in a pull request, and no push is forced.", 'use `gatewright reject "why"`.')
    if task and task.origin == "push" and answer is A.OPEN:
        raise UsageError(f"{task.id} holds commits that others pushed.", "push a fix to the pull request's branch.")


def _is_taken_while_running(answer: Answer, task: Task | None) -> bool:
    """Agents are at work then, so nothing is taken that would excuse their work or ship it."""
    return answer is A.PAUSE or (answer is A.RETRY and task is not None and task.is_stuck)


def _check_for_task(sprint: Sprint, answer: Answer, task: Task) -> None:
    skips = answer in (A.SKIP, A.RELEASE, A.DROP)
    if answer is A.ROLLBACK:
        if not has_landed(sprint, task):
            raise UsageError(f"{task.id} has not landed.", f"start it afresh with `gatewright task retry {task.id}`.")
    elif task.state is State.COMPLETED:
        raise UsageError(f"{task.id} is completed.", f"to undo it, run `gatewright task rollback {task.id}`.")
    elif skips and has_landed(sprint, task):
        problem = f"{task.id} is on the branch as it read before, and a skip would leave it there."
        raise UsageError(problem, f"run `gatewright task rollback {task.id}` first.")
    elif answer is A.RETRY and task.by_dependency:
        first = next(iter(holdups.causes(sprint, task)), task).id
        raise UsageError(f"{task.id} only waits for {first}.", "answer for that task, and this one goes on.")
    elif answer is A.RETRY and task.origin == "edit":
        raise UsageError(f"{task.id} holds your own edits.", f"mend them with `gatewright task open {task.id}`.")
    elif answer is A.OPEN and not sprint.may_build:
        raise UsageError("the design review has not approved this spec.", "run `gatewright resume` first.")
    elif answer is A.OPEN and (needed := sprint.unfinished_dependencies(task)):
        raise UsageError(f"{task.id} needs {needed[0].id}, which is {needed[0].state}.", "finish that task first.")
    elif answer in (A.RETRY, A.OPEN) or (skips and task.state is State.SKIPPED):
        _refuse_if_built_upon(sprint, task)


def _refuse_if_built_upon(sprint: Sprint, task: Task) -> None:
    if working := [each.id for each in sprint.tasks.values() if each.active and task.id in each.requirement.depends_on]:
        raise UsageError(f"{working[0]} is under way without {task.id}.", f"finish or skip {working[0]} first.")


def has_landed(sprint: Sprint, task: Task) -> bool:
    return any(landing.requirement.id == task.id for landing in sprint.landings)


def ways_to_ship(sprint: Sprint) -> list[e.Shipping]:
    """The default first."""
    if sprint.pull_request:
        return ["pr", "keep"]
    if sprint.start.target is None:
        return ["keep", "discard"]
    return ["keep", "merge", "discard"] if sprint.start.target == DETACHED else ["merge", "pr", "keep", "discard"]
