"""What the gates are asked about a task or a whole sprint."""

from collections.abc import Sequence

from msgspec.structs import replace

from gatewright.domain.report import Change
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.state import Landing, Place, Sprint
from gatewright.domain.sprint.task import Task


def task_change(sprint: Sprint, task: Task) -> Change:
    assert task.work
    return _change(sprint, task, task.work.base, task.work.tree)


def queued_change(sprint: Sprint, place: Place) -> Change:
    """What would be asked if all that is ahead had landed."""
    ahead = [sprint.tasks[each.task].requirement for each in sprint.queue[: sprint.queue.index(place)]]
    return _change(sprint, sprint.tasks[place.task], place.work.base, place.tip.tree, ahead)


def _change(sprint: Sprint, task: Task, base: str, tree: str, ahead: Sequence[Requirement] = ()) -> Change:
    if task.merges:
        return branch_change(sprint, task.merges, tree)
    before = (*sprint.start.base_requirements, *(landing.requirement for landing in sprint.landings), *ahead)
    landed = {each.id: each for each in before}
    return Change(
        base=base,
        candidate=tree,
        depth=task.stage.depth,
        requirements=(_as_asked(sprint, task),) if task.stage.last_phase else (),
        base_requirements=tuple(each for each in landed.values() if each.criteria),
        spec_file=_spec_file(sprint),
        # What a review or a person asks for need not change behaviour, so it needs no test that failed before.
        task_type=task.requirement.type if task.origin == "spec" else "refactor",
        test_changes=task.test_changes,
        waivers=task.waivers,
    )


def branch_change(sprint: Sprint, base: str, tree: str) -> Change:
    """The whole sprint as one change. It honours what its tasks were allowed, and what was waived."""
    merging = [task for task in sprint.tasks.values() if task.merges and not task.commit]
    allowed: list[Landing | Task] = [*sprint.landings, *merging]
    return Change(
        base=base,
        candidate=tree,
        requirements=(*(_as_asked(sprint, task) for task in sprint.completed()), *whole_change(sprint)),
        base_requirements=sprint.start.base_requirements,
        landed=tuple(each.id for each in completed_requirements(sprint)),
        spec_file=_spec_file(sprint),
        test_changes=tuple(waiver for each in allowed for waiver in each.test_changes),
        waivers=(*sprint.waivers, *(waiver for each in allowed for waiver in each.waivers)),
    )


def _as_asked(sprint: Sprint, task: Task) -> Requirement:
    """Gates excuse what a requirement names. A CI log or a diff names functions and values, and asks for nothing."""
    is_for_comments = sprint.pull_request and task.id in sprint.pull_request.optional
    if task.origin != "forge" or is_for_comments:
        return task.requirement
    return replace(task.requirement, description=task.requirement.title)


def _spec_file(sprint: Sprint) -> str:
    return sprint.start.prefix + sprint.spec_files[0] if sprint.spec_files else ""


def completed_requirements(sprint: Sprint) -> tuple[Requirement, ...]:
    return tuple(task.requirement for task in sprint.completed())


def whole_change(sprint: Sprint) -> tuple[Requirement, ...]:
    """The criteria that no one task owns. Only a sprint that did all of the work owes tagged tests for them."""
    if not (sprint.spec and sprint.spec.shared_criteria):
        return ()
    done_elsewhere = any(item.done for item in sprint.spec.items) or sprint.spec.finished
    planned = (task for task in sprint.tasks.values() if task.origin == "spec")
    is_partial = bool(done_elsewhere) or any(task.state is State.SKIPPED for task in planned)
    criteria = tuple(replace(each, manual=each.manual or is_partial) for each in sprint.spec.shared_criteria)
    return (Requirement("SPEC", "The change as a whole", criteria),)
