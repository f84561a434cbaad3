"""What a sprint's commits, its pushed branch and its pull request are called, in the project's convention."""

from collections.abc import Iterator
from itertools import count

from gatewright.domain.convention import Purpose
from gatewright.domain.spec import Criterion
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import one_line

TASK_TRAILER = "Gatewright-Task"
SPRINT_TRAILER = "Gatewright-Sprint"
# A sprint is called after the first of these that it holds.
_WEIGHTIEST: tuple[Purpose, ...] = ("feature", "ui", "security", "bugfix", "refactor", "ops", "tests", "docs")


def task_message(sprint: Sprint, task: Task) -> str:
    convention, title = sprint.start.convention, one_line(task.requirement.description.strip().partition("\n")[0], 300)
    headline = f"{task.id}: {task.requirement.title}"
    if convention.header:
        headline = convention.headline(_purpose(task), title, task.files)
    was_cut = title.split()[-1].strip(".").lower() not in headline.lower() if title else False
    allowed = "\n".join(
        f"Allowed by {waiver.by}: {one_line(waiver.target, 200)} ({one_line(waiver.reason, 200)})"
        for waiver in (*task.test_changes, *task.waivers)
    )
    body = [title if was_cut else "", "\n".join(map(_listed, task.requirement.criteria)), allowed]
    return convention.message(headline, body, [f"{SPRINT_TRAILER}: {sprint.id}", f"{TASK_TRAILER}: {task.id}"])


def own_message(sprint: Sprint, title: str, purpose: Purpose = "chore", why: str = "") -> str:
    """For a commit that is no task's: a merge, a revert, the learnings."""
    convention = sprint.start.convention
    return convention.message(convention.headline(purpose, title), [why], [f"{SPRINT_TRAILER}: {sprint.id}"])


def request_title(sprint: Sprint, title: str) -> str:
    files = [path for task in sprint.completed() for path in task.files]
    return sprint.start.convention.headline(_purpose_of_all(sprint), title, files)


def pushed_names(sprint: Sprint, title: str) -> Iterator[str]:
    """Names for the branch of a pull request, without end. The first that is not somebody else's is the one."""
    name = sprint.start.convention.branch_name(_purpose_of_all(sprint), title) or sprint.branch
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def criteria_listed(message: str, name: str) -> list[str]:
    """What a task's commit says under this id, which is all that is left of a spec that was never committed."""
    lines = message.replace("\n  ", " ").splitlines() if TASK_TRAILER in message else []
    return ["".join(line.split()) for line in lines if line.strip().startswith(f"- {name}: ")]


def as_listed(criterion: Criterion) -> str:
    """Without spaces, as a long line is wrapped wherever it must be."""
    return "".join(_listed(criterion).split())


def _listed(criterion: Criterion) -> str:
    return f"- {criterion.id}: {one_line(criterion.text, 300)}"


def _purpose(task: Task) -> Purpose:
    if task.merges or task.origin == "edit":
        return "chore"
    return task.requirement.type if task.origin == "spec" else "bugfix"


def _purpose_of_all(sprint: Sprint) -> Purpose:
    held = {task.requirement.type for task in sprint.completed() if task.origin == "spec"}
    return next((each for each in _WEIGHTIEST if each in held), "chore")
