"""SHIP: brings in a base that has moved, gates the result, and then merges or opens a pull request."""

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Report, Status
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ship
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.engine.recovery import claims
from gatewright.engine.shipping.forges import forge_for
from gatewright.engine.steps.conflicts import without_conflicts
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import pull_request
from gatewright.repo import branches, commits, rewrites


def ship(context: StepContext, sprint: Sprint, step: Ship) -> Events:
    repo, land, head = context.repo, context.settings.land, step.head.commit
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
    there = claims.fetch_tip(repo, land.remote, target.name) if goes_to_remote else None
    tips = filter(None, [target.commit if step.how == "merge" else None, there])
    if _was_rewritten(context, sprint, target, there):
        yield _rebase(context, sprint, step, target)
    elif moved := next((tip for tip in tips if not commits.is_ancestor(repo, tip, head)), None):
        yield _bring_in(context, step, target.name, moved)
    elif step.how == "merge":
        claims.fast_forward(repo, target, head)
        yield e.Shipped("merge")
    else:
        forge = forge_for(repo, land)
        claims.push(repo, land.remote, head, sprint.branch)
        title, body = pull_request.title(sprint), pull_request.body(context.places, sprint)
        url = forge.open_request(sprint.branch) or forge.create_request(sprint.branch, target.name, title, body)
        yield e.Shipped("pr", url)


def _was_rewritten(context: StepContext, sprint: Sprint, target: branches.Branch, there: str | None) -> bool:
    """Whether the sprint holds commits that its base has dropped. `there` is the remote's tip, if it goes there."""
    repo, remote, head = context.repo, context.settings.land.remote, sprint.head.commit
    bases = [base for base in sprint.bases if commits.is_ancestor(repo, base, head)]
    formerly = [sprint.start.base.commit, *rewrites.former_tips(repo, f"refs/heads/{target.name}")]
    lost = rewrites.dropped(repo, bases, target.commit, formerly)
    if not there:
        return bool(lost)
    if still := rewrites.dropped(repo, [there], target.commit, [*lost, sprint.start.base.commit]):
        problem = f"you dropped the commit {still[0][:12]} from {target.name}, and {remote} still has it."
        raise UsageError(problem, f"push {target.name} with `--force-with-lease`, or pull the commit back in.")
    formerly = rewrites.former_tips(repo, f"refs/remotes/{remote}/{target.name}")
    lost_there = rewrites.dropped(repo, [*bases, target.commit], there, formerly)
    if still := [commit for commit in lost_there if commits.is_ancestor(repo, commit, target.commit)]:
        problem = f"the commit {still[0][:12]} was dropped from {target.name} on {remote}, and yours still has it."
        raise UsageError(problem, f"run `git pull --rebase` on {target.name}, or push the commit again yourself.")
    return bool(lost or lost_there)


def _rebase(context: StepContext, sprint: Sprint, step: Ship, target: branches.Branch) -> e.Event:
    """A merge would bring back what was dropped, so only the sprint's own change is taken along."""
    repo, base = context.repo, target.commit
    merge = commits.replay(repo, repo.tree_of(step.change.base), step.head.tree, repo.tree_of(base))
    if isinstance(report := _judged(context, step, base, merge), e.BaseClashed):
        return report
    copies = rewrites.copied(repo, step.head.commit, sprint.bases, base)
    tip = copies[-1][1] if copies else base
    if repo.tree_of(tip) != merge.tree or not copies:
        message = f"Put the sprint on the rewritten {target.name}\n\nGatewright-Sprint: {sprint.id}\n"
        tip = commits.commit(repo, merge.tree, [tip], message)
    context.hold(tip)
    rebased = {landing.tip.commit: tip for landing in sprint.landings} | dict(copies)
    return e.BaseMerged(e.Tip(tip, merge.tree), base, report, tuple(rebased.items()))


def _bring_in(context: StepContext, step: Ship, name: str, moved: str) -> e.Event:
    repo, head = context.repo, step.head.commit
    base = _new_base(context, name, step.change.base, moved)
    merge = commits.merge(repo, head, base)
    if isinstance(report := _judged(context, step, base, merge), e.BaseClashed):
        return report
    message = f"Merge {name} into the sprint\n\nGatewright-Sprint: {context.places.sprint}\n"
    context.hold(merged := commits.commit(repo, merge.tree, [head, base], message))
    return e.BaseMerged(e.Tip(merged, merge.tree), base, report)


def _judged(context: StepContext, step: Ship, base: str, merge: commits.Merge) -> Report | e.BaseClashed:
    """The report of the gates, if they pass the sprint together with its new base."""
    head = step.head.commit
    tree, named, to_redo = without_conflicts(context, merge, base, step.change.base, head)
    if merge.conflicts:
        reason = f"These files conflict with it: {named}."
    elif (report := context.judge(replace(step.change, base=base, candidate=merge.tree))).verdict is Status.PASS:
        return report
    else:
        reason = f"Together with it, the gates say {report.verdict}.\n{findings_for_agent(report)}"
    context.hold(base)
    return e.BaseClashed(base, context.save_work("merge", head, tree), reason, to_redo)


def _new_base(context: StepContext, name: str, old: str, moved: str) -> str:
    """All that is not the sprint's work, and so what a revert returns to. The old base may hold unpushed commits."""
    if commits.is_ancestor(context.repo, old, moved):
        return moved
    merge = commits.merge(context.repo, old, moved)
    if merge.conflicts:
        problem = f"{name} has diverged from where the sprint began, and conflicts in {', '.join(merge.conflicts)}."
        raise UsageError(problem, f"merge {moved[:12]} and {old[:12]} on {name}, or `gatewright accept --ship keep`.")
    return commits.commit(context.repo, merge.tree, [old, moved], f"Merge the two lines of {name}\n")
