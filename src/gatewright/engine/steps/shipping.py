"""SHIP: brings in a base that has moved, gates the result, and then merges or opens a pull request."""

from msgspec.structs import replace

from gatewright.domain import events as e
from gatewright.domain.errors import UsageError
from gatewright.domain.report import Status
from gatewright.domain.rules import Events
from gatewright.domain.sprint import Sprint
from gatewright.domain.steps import Ship
from gatewright.engine.forges import forge_for
from gatewright.engine.formats.agent import findings_for_agent
from gatewright.engine.recovery import claims
from gatewright.engine.steps.conflicts import without_conflicts
from gatewright.engine.views import pull_request
from gatewright.engine.workshop import Workshop
from gatewright.repo import branches, commits


def ship(shop: Workshop, sprint: Sprint, step: Ship) -> Events:
    repo, land, head = shop.repo, shop.settings.land, step.head.commit
    assert sprint.start.target
    target = branches.find(repo, sprint.start.target)
    if target is None:
        raise UsageError(
            f"the branch {sprint.start.target} is gone.", "restore it, or `gatewright accept --ship keep`."
        )
    if step.how == "merge" and commits.is_ancestor(repo, head, target.commit):
        yield e.Shipped("merge")  # before a crash, or by hand
        return
    goes_to_remote = step.how == "pr" or land.push or land.wait_for_ci
    tips = [target.commit] if step.how == "merge" else []
    tips += filter(None, [claims.fetch_tip(repo, land.remote, target.name)]) if goes_to_remote else []
    if moved := next((tip for tip in tips if not commits.is_ancestor(repo, tip, head)), None):
        yield _bring_in(shop, step, target.name, moved)
    elif step.how == "merge":
        claims.fast_forward(repo, target, head)
        yield e.Shipped("merge")
    else:
        forge = forge_for(repo, land)
        claims.push(repo, land.remote, head, sprint.branch)
        title, body = pull_request.title(sprint), pull_request.body(sprint)
        url = forge.open_request(sprint.branch) or forge.create_request(sprint.branch, target.name, title, body)
        yield e.Shipped("pr", url)


def _bring_in(shop: Workshop, step: Ship, name: str, moved: str) -> e.Event:
    repo, head = shop.repo, step.head.commit
    base = _new_base(shop, name, step.change.base, moved)
    merge = commits.merge(repo, head, base)
    tree, named, to_redo = without_conflicts(shop, merge, base, step.change.base, head)
    if merge.conflicts:
        reason = f"These files conflict with it: {named}."
    elif (report := shop.judge(replace(step.change, base=base, candidate=merge.tree))).verdict is Status.PASS:
        message = f"Merge {name} into the sprint\n\nGatewright-Sprint: {shop.places.sprint}\n"
        shop.hold(merged := commits.commit(repo, merge.tree, [head, base], message))
        return e.BaseMerged(e.Tip(merged, merge.tree), base, report)
    else:
        reason = f"Together with it, the gates say {report.verdict}.\n{findings_for_agent(report)}"
    shop.hold(base)
    return e.BaseClashed(base, shop.save_work("merge", head, tree), reason, to_redo)


def _new_base(shop: Workshop, name: str, old: str, moved: str) -> str:
    """All that is not the sprint's work, and so what a revert returns to. The old base may hold unpushed commits."""
    if commits.is_ancestor(shop.repo, old, moved):
        return moved
    merge = commits.merge(shop.repo, old, moved)
    if merge.conflicts:
        problem = f"{name} has diverged from where the sprint began, and conflicts in {', '.join(merge.conflicts)}."
        raise UsageError(problem, f"merge {moved[:12]} and {old[:12]} on {name}, or `gatewright accept --ship keep`.")
    return commits.commit(shop.repo, merge.tree, [old, moved], f"Merge the two lines of {name}\n")
