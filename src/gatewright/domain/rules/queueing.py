"""The merge queue. Each commit is made on top of the one before, and the gates run on all of them at once.

Only the first can land or be refused. When it is refused, those behind it are made and judged again.
"""

from collections.abc import Sequence
from itertools import takewhile

from gatewright.domain.report import Status
from gatewright.domain.rules import Events, Moves, task_results
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.evidence import queued_change
from gatewright.domain.sprint.naming import task_message
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Enqueue, Prove, Ticks
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import first_few

_TASKS_NAMED = 8


def due(sprint: Sprint, finished: Sequence[Task]) -> Moves:
    """`finished` are the tasks that have only the gates on their commit left."""
    for place in sprint.queue:
        if not place.judged:
            head = None if place is sprint.queue[0] else sprint.head.commit
            yield Prove(task=place.task, commit=place.tip.commit, change=queued_change(sprint, place), head=head)
        elif place.judged.report.verdict is not Status.PASS:
            return  # whatever is put behind it will be thrown away
    if joining := next((task for task in finished if _may_join(sprint, task)), None):
        yield _enqueue(sprint, joining)


def _may_join(sprint: Sprint, task: Task) -> bool:
    # A merge of the base is judged with all that the sprint has landed, so nothing may be ahead of it.
    return not any(task.merges or task.id == place.task or task.behind == place.tip.commit for place in sprint.queue)


def _enqueue(sprint: Sprint, task: Task) -> Enqueue:
    assert task.work
    return Enqueue(
        task=task.id,
        work=task.work,
        head=sprint.head,
        onto=sprint.end_of_queue,
        merges=task.start.commit if task.origin == "push" and task.start else task.merges,
        has_forked=not task.by_hand and _is_on_the_branch(sprint, task.work.base),
        message=task_message(sprint, task),
        as_it_is=task.origin in ("edit", "push") and task.work.commit == task.own_commit,
        ticks=ticks_of(sprint, task),
    )


def ticks_of(sprint: Sprint, task: Task) -> Ticks | None:
    """A tick must not make an empty diff look like work."""
    items = sprint.spec.open_items(task.id) if sprint.spec and sprint.spec.checklist_digest else ()
    return Ticks(sprint.spec_files[0], items) if items and sprint.spec_files and task.files else None


def _is_on_the_branch(sprint: Sprint, commit: str) -> bool:
    return commit == sprint.start.base.commit or any(each.tip.commit == commit for each in reversed(sprint.landings))


def after_gates(sprint: Sprint, judged: e.JudgedAhead) -> Events:
    """A result is kept until its commit is first. One for a commit that has left the queue is dropped."""
    commits = [place.tip.commit for place in sprint.queue]
    if judged.commit in commits[1:]:
        yield judged
    result = judged if judged.commit in commits[:1] else None
    while result:
        first = sprint.queue[0]
        task = sprint.tasks[first.task]
        findings = result.findings
        if task.work and task.work != first.work:
            findings = findings and _what_landed_since(sprint, task.work.base) + findings
            yield e.Rebased(task.id, first.work)
        yield (counted := e.Judged(task.id, result.report, findings))
        yield from task_results.after_gates(sprint, task, counted)
        if result.report.verdict is Status.PASS:
            yield e.Landed(task.id, first.tip)
            yield e.TaskMoved(task.id, State.COMPLETED)
        result = sprint.queue[0].judged if sprint.queue else None


def _what_landed_since(sprint: Sprint, base: str) -> str:
    since = takewhile(lambda landing: landing.tip.commit != base, reversed(sprint.landings))
    named = [f"{landing.requirement.id} ({landing.requirement.title})" for landing in since]
    listed = ", ".join(first_few(named, _TASKS_NAMED))
    return f"The work was judged together with what has landed since it began: {listed}.\n" if named else ""
