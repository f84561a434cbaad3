"""Short forms that several views share."""

import re

from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import counted, one_line


def title(sprint: Sprint, limit: int = 160) -> str:
    """What was asked for. A fix is no further task of the plan."""
    planned = [task for task in sprint.tasks.values() if task.origin == "spec"]
    planned = [task for task in planned if task.state is not State.SKIPPED] or planned
    if sprint.start.request or not planned:
        return one_line(sprint.start.request, limit) or f"Sprint {sprint.id}"
    others = f", and {counted(len(planned) - 1, 'more task')}" if planned[1:] else ""
    return one_line(planned[0].requirement.title.rstrip(".:;,! \u3002") + others, limit)


def try_command(sprint: Sprint) -> str:
    return "gatewright try" if sprint.settings.app else "gatewright try COMMAND"


def short_reason(task: Task) -> str:
    """Without the tools' own words, such as tracebacks."""
    return re.sub(r"(?m)^  \|.*\n?", "", task.reason).strip()


def first_sentence(message: str) -> str:
    """Of a finding, that says what is wrong. The rest is advice for the coder."""
    return re.split(r"(?<=\.) (?=[A-Z])", message, maxsplit=1)[0]
