"""Work that was taken for small is looked at again when its author hands it in."""

from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import light_path
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.gateways import authors, route
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task


def reconsider(sprint: Sprint, task: Task) -> Events:
    assert sprint.spec and task.work
    if sprint.is_light and task.handed_in and (risk := light_path.risk_of_work(sprint, task)):
        yield from light_path.leaving(
            sprint.spec, sprint.spec_files, {task.id: risk}, of_an_issue=bool(sprint.start.issue)
        )
    if not sprint.owes_its_gateway(task):
        return
    if sprint.tier_of(task) == 0:
        yield e.Noted(f"{task.id} is too large for tier 0, so it takes its whole gateway.")
    whole = route(task.requirement.type, max(task.requirement.tier, 1))
    [author] = authors(whole)
    # An author whose gateway briefs it first goes over its work again. Nobody does that to a person's.
    is_done = task.by_hand or (task.handed_in and author == 0)
    yield e.TaskRouted(task.id, whole, author + 1 if is_done else 0, task.work, task.by_hand)
    if not is_done and task.state in (State.IN_PROGRESS, State.IN_TEST):
        yield e.TaskMoved(task.id, State.REJECTED)
