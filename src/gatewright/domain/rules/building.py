"""BUILD: which tasks start, and which step each is due."""

from collections.abc import Collection
from functools import partial

from gatewright.domain.delphi.review import Topic
from gatewright.domain.report import Depth
from gatewright.domain.rules import Events, Moves, blind_testing, outgrowing, queueing
from gatewright.domain.rules.attempts import agent_for
from gatewright.domain.rules.panels import deliberate
from gatewright.domain.rules.task_results import attempts_of, set_back
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import SETTLED, STUCK, State, way
from gatewright.domain.sprint.briefing import for_task
from gatewright.domain.sprint.evidence import task_change
from gatewright.domain.sprint.gateways import GATES, LAND, Route, Stage, route
from gatewright.domain.sprint.holdups import causes, needing_an_answer
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Convene, Judge, KeepWork
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import counted

_READY = frozenset({State.PLANNED, State.ARCHITECTURE_APPROVED})


def build(sprint: Sprint, only: Collection[str] = ()) -> Moves:
    tasks = [task for task in sprint.tasks.values() if task.state not in SETTLED and (not only or task.id in only)]
    for task in tasks:
        if task.state is State.PENDING or task.requirement.depends_on or task.by_dependency:
            yield from _keep_up(sprint, task)
    yield from _start_some(sprint, tasks)
    active = [task for task in tasks if task.active]
    for task in active:
        yield from outgrowing.reconsider(sprint, task)
    finished = [task for task in active if _is_finished(task)]
    working = [task for task in active if not _is_finished(task)][: sprint.options.jobs]
    for task in (*finished, *working):
        yield from _walk(task, _state_at(task))
    yield from queueing.due(sprint, finished)
    for task in working:
        yield from _due(sprint, task)
    for task in tasks:
        if task.state in STUCK and task.work and task.has_work and not task.kept_on:
            yield KeepWork(task=task.id, work=task.work, conflicted=task.conflicted)
    if not active:
        yield _standstill(sprint, tasks)


def _keep_up(sprint: Sprint, task: Task) -> Events:
    """Block a task whose dependency cannot finish, free it when that changes, and show what is ready."""
    if task.active or task.is_stuck:
        return
    stopped = [each for each in sprint.unfinished_dependencies(task) if each.state in {*STUCK, State.SKIPPED}]
    if stopped and not task.by_dependency:
        cause = next(iter(causes(sprint, task)), stopped[0])
        through = "" if cause in stopped else f" (through {stopped[0].id})"
        reason = f"It needs {cause.id}{through}, which did not finish."
        yield e.TaskMoved(task.id, State.BLOCKED, reason, by_dependency=True)
    elif not stopped and task.by_dependency:
        yield e.TaskMoved(task.id, State.PENDING)
    if task.state is State.PENDING:
        yield from _walk(task, _state_before(route(task.requirement.type, sprint.tier_of(task))))


def _is_finished(task: Task) -> bool:
    """Whether only the merge queue is left."""
    return task.stage.name == LAND and not task.asked_changes


def _free_jobs(jobs: int, active: list[Task]) -> int:
    """No agent should stand idle while the queue is judged. With one job, each task builds on the one before."""
    return jobs - len(active) + (min(jobs, sum(map(_is_finished, active))) if jobs > 1 else 0)


def _start_some(sprint: Sprint, tasks: list[Task]) -> Events:
    jobs = 1 if sprint.is_light else sprint.options.jobs  # any task may end the light path for all
    if (free := _free_jobs(jobs, [task for task in tasks if task.active])) <= 0:
        return
    waiting = (task for task in tasks if task.state in _READY and not task.active)
    ready = [task for task in waiting if not (task.requirement.depends_on and sprint.unfinished_dependencies(task))]
    if any(task.turn for task in ready):  # one at a time and in their old order, as each may build on the last
        first = min(task.turn for task in (*ready, *(task for task in tasks if task.active)) if task.turn)
        ready = [task for task in ready if task.turn in (0, first)]
    chains = sprint.chains if sprint.options.jobs > 1 else {}
    # Work that is already done goes first, while its base is still the head.
    ready.sort(key=lambda task: (not task.route, task.requirement.priority, -chains.get(task.id, 1)))
    for task in ready[:free]:
        if not task.route:
            stages = route(task.requirement.type, sprint.tier_of(task))
            yield e.TaskRouted(task.id, stages, 0, task.start or e.Work.none_yet(sprint.head))
        yield e.TaskStarted(task.id)


def _state_at(task: Task) -> State:
    if not task.has_author_started:
        return _state_before(task.route[task.cursor :])
    return State.IN_PROGRESS if task.stage.is_author else task.stage.role.state


def _state_before(stages: Route) -> State:
    return State.PLANNED if any(stage.role.state is State.PLANNED for stage in stages) else State.ARCHITECTURE_APPROVED


def _walk(task: Task, goal: State) -> Events:
    for state in way(task.state, goal):
        yield e.TaskMoved(task.id, state)


def _due(sprint: Sprint, task: Task) -> Moves:
    assert task.work
    if task.asked_changes:
        yield from _decide_test_changes(sprint, task, task.work)
    elif task.stage.name == GATES:
        ticks = queueing.ticks_of(sprint, task) if task.stage.depth is Depth.FULL and task.stage.last_phase else None
        yield Judge(task=task.id, change=task_change(sprint, task), ticks=ticks)
    elif task.stage.is_blind:
        yield from blind_testing.due(sprint, task, partial(_ask, sprint, task))
    else:
        yield _ask(sprint, task, task.stage)


def _ask(sprint: Sprint, task: Task, stage: Stage) -> Ask:
    assert task.work
    role, chosen = stage.name, task.agent if stage.is_author else None
    return Ask(
        task=task.id,
        role=role,
        agent=agent_for(sprint.settings, role, task.effort, attempts_of(sprint, task, task.cursor), chosen),
        attempt=task.effort.attempt,
        timeout=sprint.settings.role(role).timeout,
        work=task.work,
        briefing=for_task(sprint, task, stage),
        conflicted=task.conflicted[-1:],
        changes=stage.access.changes,
        protected=(*sprint.spec_files, *(() if stage.is_blind else task.work.blind)),
    )


def _decide_test_changes(sprint: Sprint, task: Task, work: e.Work) -> Moves:
    asked = task.asked_changes
    topic = Topic("test-changes", " ".join([task.id, work.tree, *(request.target for request in asked)]))
    opening = Convene(task=task.id, topic=topic, work=work, requirements=(task.requirement,), test_changes=asked)
    yield from deliberate(sprint, opening)
    if sprint.is_approved(topic):
        yield e.Waived(task.id, test_changes=asked)
    elif result := sprint.result_of(topic):
        reason = f"The request to change old tests was refused ({result.headline}).\n{result.objections}"
        yield from set_back(sprint, task, "test-changes review", reason, task.author_at)


def _standstill(sprint: Sprint, tasks: list[Task]) -> e.Paused:
    if not (stuck := [task for task in tasks if task.state in STUCK]):
        return e.Paused(Pause.REQUESTED, "The sprint is paused.")
    first = next(iter(needing_an_answer(sprint)), stuck[0]).id
    said = f"{counted(len(stuck), 'task')} did not finish. `gatewright log {first}` tells what happened."
    return e.Paused(Pause.STUCK, said)
