"""Which concerns are open, and who is shown which."""

from msgspec.structs import replace

from gatewright.domain.replies.concerns import Stance
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.concerns import Concern, Speaker
from gatewright.domain.sprint.gateways import Stage
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task

_SHOWN = 20  # to one role, so that no prompt grows with the sprint


def concerns(sprint: Sprint) -> list[Concern]:
    """All but what was said about work that has been given up."""

    def counts(speaker: Speaker) -> bool:
        task = sprint.tasks.get(speaker.task)
        return task.state is not State.SKIPPED if task else not speaker.task

    kept = (each for each in sprint.concerns.values() if counts(each.by))
    return [replace(each, remarks=tuple(one for one in each.remarks if counts(one.by))) for each in kept]


def fix_of(sprint: Sprint, concern: Concern) -> Task | None:
    """The task that was made of it, unless that was skipped."""
    made = (sprint.tasks[name] for name, added in reversed(sprint.added.items()) if concern.id in added.concerns)
    return next((task for task in made if task.state is not State.SKIPPED), None)


def settlement(sprint: Sprint, concern: Concern) -> str:
    """What has settled it, in words. Empty while it is open."""
    if fix := fix_of(sprint, concern):
        return f"{fix.id} was made of it, and has landed" if fix.state is State.COMPLETED else ""
    decisive = [each for each in concern.remarks if each.settles or each.stance is Stance.STANDS]
    return str(decisive[-1]) if decisive and decisive[-1].settles else ""


def open_concerns(sprint: Sprint) -> list[Concern]:
    return [each for each in concerns(sprint) if not settlement(sprint, each)]


def to_fix(sprint: Sprint) -> list[str]:
    """The ids of the open ones that no task has been made of."""
    return [each.id for each in open_concerns(sprint) if not fix_of(sprint, each)]


def for_planner(sprint: Sprint) -> tuple[Concern, ...]:
    """And for the design review."""
    return tuple(each for each in open_concerns(sprint) if each.by.precedes_the_code)[-_SHOWN:]


def for_walkthrough(sprint: Sprint) -> tuple[Concern, ...]:
    """Twice as many, as it is the last to see them. Those about the code come first."""
    return tuple(sorted(open_concerns(sprint), key=lambda each: each.by.precedes_the_code)[: 2 * _SHOWN])


def for_stage(sprint: Sprint, task: Task, stage: Stage) -> tuple[Concern, ...]:
    """Its task's own first, then those of the plan, then those of what it builds on. A fix builds on everything."""
    if stage.is_blind:  # whoever has seen the code may have told of it
        return tuple(replace(each, remarks=()) for each in for_planner(sprint))
    built_on = task.requirement.depends_on if task.origin == "spec" else sprint.tasks
    shown = [each for each in open_concerns(sprint) if each.by.task in (task.id, "") or each.by.task in built_on]
    shown = [each for each in shown if not fix_of(sprint, each)]
    shown.sort(key=lambda each: (each.by.task != task.id, task.id not in each.text, bool(each.by.task)))
    return tuple(shown[:_SHOWN])
