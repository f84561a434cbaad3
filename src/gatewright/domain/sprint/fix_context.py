"""What a fix task is told of the work that it mends."""

import re

from msgspec import Struct

from gatewright.domain.spec import Requirement
from gatewright.domain.sprint.events import TaskAdded
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import first_few

_TASKS_SHOWN = 12
_FILES_SHOWN = 40


class FixContext(Struct, frozen=True):
    request: str
    requirements: tuple[Requirement, ...]
    more_requirements: int
    files: tuple[str, ...]


def fix_context(sprint: Sprint, fix: TaskAdded) -> FixContext:
    """The tasks that it names, by an id or a file, or whose roles raised its concerns. If there are none, all."""
    words = {word.strip(".-") for word in re.findall(r"[\w./-]+", fix.requirement.description)}
    names = {*words, *(word.rpartition("/")[2] for word in words)}
    raised_in = {sprint.concerns[name].by.task for name in fix.concerns if name in sprint.concerns}

    def named_files(task: Task) -> list[str]:
        return [path for path in task.files if path in names or path.rpartition("/")[2] in names]

    def is_meant(task: Task) -> bool:
        ids = {task.id, *(each.id for each in task.requirement.criteria)}
        return bool(task.id in raised_in or ids & words or named_files(task))

    landed = sprint.completed()
    meant = list(filter(is_meant, landed)) or landed
    files = [path for task in meant for path in named_files(task)]
    files += [path for task in meant for path in task.files]
    return FixContext(
        "\n\n".join(filter(None, [sprint.asked, sprint.brief])),
        tuple(task.requirement for task in meant[:_TASKS_SHOWN]),
        len(meant[_TASKS_SHOWN:]),
        tuple(first_few(list(dict.fromkeys(files)), _FILES_SHOWN)),
    )
