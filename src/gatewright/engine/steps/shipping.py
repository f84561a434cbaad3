"""SHIP: merges the sprint, or takes it to a pull request, once it stands on its base as that is now."""

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ship
from gatewright.engine.recovery import claims
from gatewright.engine.steps import moved_base, pull_requests
from gatewright.engine.steps.context import StepContext
from gatewright.repo import commits


def ship(context: StepContext, sprint: Sprint, step: Ship) -> Events:
    if sprint.pull_request:
        return pull_requests.update_request(context, sprint, step, sprint.pull_request)
    return (pull_requests.open_request if step.how == "pr" else _merge)(context, sprint, step)


def _merge(context: StepContext, sprint: Sprint, step: Ship) -> Events:
    """A remote may refuse, so it goes first, and the person's own branch follows in LAND."""
    repo, land, head = context.repo, context.settings.land, step.head.commit
    target = moved_base.target_of(context, sprint)
    there = claims.fetch_tip(repo, land.remote, target.name) if land.pushes else None
    if (tip := there if land.pushes else target.commit) and commits.is_ancestor(repo, head, tip):
        yield e.Shipped("merge")  # before a crash, or by hand
    elif caught_up := moved_base.catch_up(context, sprint, step, land.remote, there):
        yield caught_up
    elif land.pushes:
        _push(context, head, target.name)
        yield e.Shipped("merge")
    else:
        claims.fast_forward(repo, target, head)
        yield e.Shipped("merge")


def _push(context: StepContext, commit: str, branch: str) -> None:
    try:
        claims.push(context.repo, context.settings.land.remote, commit, branch)
    except UsageError as error:
        fix = f"if {branch} is protected, run `gatewright accept --ship pr`. If not, {error.fix}"
        raise UsageError(f"your {branch} is as it was, because {error.problem}", fix) from None
