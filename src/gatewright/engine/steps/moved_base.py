"""Brings in a base that has moved or was rewritten, and gates the result."""

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Report, Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.naming import own_message
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ship
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.engine.steps.conflicts import without_conflicts
from gatewright.engine.steps.context import StepContext
from gatewright.repo import branches, commits, rewrites


def target_of(context: StepContext, sprint: Sprint) -> branches.Branch:
    if not (target := branches.find(context.repo, name := str(sprint.start.target))):
        raise UsageError(f"the branch {name} is gone.", "restore it, or `gatewright accept --ship keep`.")
    return target


def catch_up(context: StepContext, sprint: Sprint, step: Ship, remote: str, there: str | None) -> e.Event | None:
    """None if the sprint stands on its base as that is now. `there` is the remote's tip, if the work goes there."""
    tips = [there]
    if not sprint.pull_request:  # after that, its commits are public and only the remote's base counts
        target = target_of(context, sprint)
        if _was_rewritten(context, sprint, target, remote, there):
            return _rebase(context, sprint, step, target)
        tips = [target.commit, there] if step.how == "merge" else tips
    moved = next((tip for tip in tips if tip and not commits.is_ancestor(context.repo, tip, step.head.commit)), None)
    return _bring_in(context, sprint, step, moved) if moved else None


def clash_with(context: StepContext, sprint: Sprint, there: str, *, is_red: bool) -> e.BaseClashed | None:
    """For an open pull request. A base that has only moved is left alone, as every push runs CI again."""
    repo, head = context.repo, sprint.head.commit
    if commits.is_ancestor(repo, there, head) or not (is_red or commits.merge(repo, head, there).conflicts):
        return None
    base = _new_base(context, sprint, there)
    return _clash(context, sprint, base, commits.merge(repo, head, base), "CI may have run on the two together.")


def _was_rewritten(
    context: StepContext, sprint: Sprint, target: branches.Branch, remote: str, there: str | None
) -> bool:
    """Whether the sprint holds commits that its base has dropped."""
    repo, head = context.repo, sprint.head.commit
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
    if isinstance(report := _judged(context, sprint, step, base, merge), e.BaseClashed):
        return report
    copies = rewrites.copied(repo, step.head.commit, sprint.bases, base)
    tip = copies[-1][1] if copies else base
    if repo.tree_of(tip) != merge.tree or not copies:
        message = own_message(sprint, f"Put the sprint on the rewritten {target.name}")
        tip = commits.commit(repo, merge.tree, [tip], message)
    context.hold(tip)
    rebased = {landing.tip.commit: tip for landing in sprint.landings} | dict(copies)
    return e.BaseMerged(e.Tip(tip, merge.tree), base, report, tuple(rebased.items()))


def _bring_in(context: StepContext, sprint: Sprint, step: Ship, moved: str) -> e.Event:
    repo, head = context.repo, step.head.commit
    base = _new_base(context, sprint, moved)
    merge = commits.merge(repo, head, base)
    if isinstance(report := _judged(context, sprint, step, base, merge), e.BaseClashed):
        return report
    message = own_message(sprint, f"Merge {sprint.start.target} into the sprint")
    context.hold(merged := commits.commit(repo, merge.tree, [head, base], message))
    return e.BaseMerged(e.Tip(merged, merge.tree), base, report)


def _judged(
    context: StepContext, sprint: Sprint, step: Ship, base: str, merge: commits.Merge
) -> Report | e.BaseClashed:
    """The report of the gates, if they pass the sprint together with its new base."""
    if merge.conflicts:
        return _clash(context, sprint, base, merge)
    if (report := context.judge(replace(step.change, base=base, candidate=merge.tree))).verdict is Status.PASS:
        return report
    said = f"Together with it, the gates say {report.verdict}.\n{findings_for_agent(report)}"
    return _clash(context, sprint, base, merge, said)


def _clash(context: StepContext, sprint: Sprint, base: str, merge: commits.Merge, otherwise: str = "") -> e.BaseClashed:
    """`otherwise` is the reason if no file conflicts."""
    head = sprint.head.commit
    tree, named, to_redo = without_conflicts(context, merge, base, sprint.base, head)
    context.hold(base)
    reason = f"These files conflict with it: {named}." if merge.conflicts else otherwise
    return e.BaseClashed(base, context.save_work("merge", head, tree), reason, to_redo)


def _new_base(context: StepContext, sprint: Sprint, moved: str) -> str:
    """All that is not the sprint's work, and so what a revert returns to. The old base may hold unpushed commits."""
    repo, name, old = context.repo, sprint.start.target, sprint.base
    if commits.is_ancestor(repo, old, moved):
        return moved
    if sprint.pull_request and rewrites.dropped(
        repo, [old], moved, rewrites.former_tips(repo, f"refs/remotes/{sprint.pull_request.pushed.upstream}/{name}")
    ):
        problem = f"{name} was rewritten, and the pull request still holds its old commits."
        raise UsageError(problem, "rebase its branch yourself, as Gatewright never forces a push.")
    merge = commits.merge(repo, old, moved)
    if merge.conflicts:
        problem = f"{name} has diverged from where the sprint began, and conflicts in {', '.join(merge.conflicts)}."
        raise UsageError(problem, f"merge {moved[:12]} and {old[:12]} on {name}, or `gatewright accept --ship keep`.")
    return commits.commit(repo, merge.tree, [old, moved], own_message(sprint, f"Merge the two lines of {name}"))
