"""UAT, FEEDBACK, SHIP, LAND and CLEANUP."""

from itertools import dropwhile

from gatewright.domain.branch_names import DETACHED
from gatewright.domain.rules import Moves, following
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.evidence import branch_change
from gatewright.domain.sprint.learnings import AGENTS_FILE
from gatewright.domain.sprint.naming import own_message
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import CheckLanding, CleanUp, CommitLearnings, Ship


def has_nothing_to_ship(sprint: Sprint) -> bool:
    all_skipped = not sprint.landings and all(task.state is State.SKIPPED for task in sprint.tasks.values())
    return sprint.inspection is not None or (sprint.phase > Phase.BUILD and all_skipped)


def acceptance(sprint: Sprint) -> Moves:
    yield e.Paused(Pause.ACCEPTANCE, "It is your turn. Nothing ships until you accept.")


def feedback(sprint: Sprint) -> Moves:
    assert sprint.acceptance
    permanent = tuple(each for each in sprint.learnings() if each.permanent)
    if permanent and sprint.acceptance.ship != "discard":
        waivers = branch_change(sprint, sprint.base, sprint.head.tree).waivers
        message = own_message(sprint, f"Keep the sprint's learnings in {AGENTS_FILE}", "docs")
        yield CommitLearnings(head=sprint.head, learnings=permanent, waivers=waivers, message=message)
    else:
        yield e.LearningsCommitted(sprint.head)


def ship(sprint: Sprint) -> Moves:
    assert sprint.acceptance
    how = sprint.acceptance.ship
    if how in ("keep", "discard"):
        yield e.Shipped(how)
    elif sprint.clash and sprint.pull_request:
        yield from following.mend(sprint, sprint.pull_request)
    elif sprint.clash:
        yield e.Paused(
            Pause.REFUSED,
            f"Not shipped: {sprint.start.target} has moved. {sprint.clash.reason}\n"
            "Reject it to have a coder mend the merge, or accept it again and keep the branch.",
        )
    else:
        yield Ship(how=how, head=sprint.head, change=branch_change(sprint, sprint.base, sprint.head.tree))


def next_land_check(sprint: Sprint) -> e.LandCheck | None:
    land, merged = sprint.settings.land, sprint.shipped is not None and sprint.shipped.how == "merge"
    configured: dict[e.LandCheck, object] = {
        "push": merged and land.pushes,
        "ci": merged and land.wait_for_ci,
        "deploy": merged and land.deploy,
        "canary": merged and land.canary,
    }
    if any(not check.ok for check in sprint.land_checks.values()):
        # The service comes first: it is put back even if git then needs the person's help.
        was_deployed = "deploy" in sprint.land_checks or "canary" in sprint.land_checks
        configured = {"rollback": was_deployed and (land.rollback or land.deploy), "revert": merged}
    return next((check for check, applies in configured.items() if applies and check not in sprint.land_checks), None)


def land(sprint: Sprint) -> Moves:
    if sprint.open_request:
        yield from following.follow(sprint, sprint.open_request)
    elif check := next_land_check(sprint):
        yield CheckLanding(check=check)


def clean_up(sprint: Sprint) -> Moves:
    ending = _ending(sprint)
    if sprint.cleaned:
        yield ending
    else:
        discarded = sprint.shipped is None or sprint.shipped.how == "discard"
        is_on_a_branch = ending.status == "merged" and sprint.start.target != DETACHED
        yield CleanUp(delete_branch=discarded or (is_on_a_branch and not following.left_work_out(sprint)))


def _ending(sprint: Sprint) -> e.Ended:
    if sprint.shipped is None:
        return e.Ended("completed", sprint.inspection or "Every task was skipped, so nothing changed.")
    if (request := sprint.pull_request) and request.end:
        return following.ending(sprint, request.pushed.url, request.end)
    if told := [check.detail for check in dropwhile(lambda check: check.ok, sprint.land_checks.values())]:
        return e.Ended("failed", "\n".join([*told, f"The work stays on the branch {sprint.branch}."]))
    messages = {
        "merge": f"Merged into {sprint.start.target}.",
        "pr": f"The pull request is open: {sprint.shipped.url}",
        "keep": f"The work stays on the branch {sprint.branch}.",
        "discard": f"Discarded. Until git prunes it, the work is at {sprint.head.commit[:12]}.",
    }
    return e.Ended("merged" if sprint.shipped.how == "merge" else "completed", messages[sprint.shipped.how])
