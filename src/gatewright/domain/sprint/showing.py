"""Which pictures a role and the person are shown."""

from msgspec.structs import replace

from gatewright.domain.pictures import Picture, Screenshots, one_by_one
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task


def screenshots(sprint: Sprint) -> tuple[Screenshots, ...]:
    """Of the whole branch against its base. There are none until that is judged."""
    return sprint.branch_report.screenshots if sprint.branch_report else ()


def named_by_roles(task: Task) -> list[Picture]:
    """Those in each role's latest reply."""
    return [
        replace(picture, caption=f"{picture.caption}, from the {role} of {task.id}")
        for role, reply in task.replies.items()
        for picture in reply.pictures
    ]


def of_task(task: Task) -> list[Picture]:
    """What changed comes first, as a model is sent only so many."""
    pairs = sorted(task.report.screenshots if task.report else (), key=lambda each: each.is_unchanged)
    return [*one_by_one(pairs), *named_by_roles(task)]
