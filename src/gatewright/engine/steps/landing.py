"""LAND: pushes, waits for CI, deploys and watches the canary. If one of them fails, the merge is reverted."""

from functools import partial

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.settings.section import Command
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.forge import ci_in_words, ci_state, way_past
from gatewright.domain.sprint.naming import own_message
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import CheckLanding
from gatewright.engine.recovery import claims
from gatewright.engine.shipping import canary, news
from gatewright.engine.shipping.forges import forge_for
from gatewright.engine.sprint import disk_space
from gatewright.engine.steps.context import StepContext
from gatewright.languages.projects.equipping import equip
from gatewright.repo import branches, commits, process
from gatewright.workspace import copies

# The shell outlives a Gatewright that is killed.
_NOTING_THE_RESULT = '(exec "$@"); set -- $?; echo $1 >"$0"; exit $1'


def check_landing(context: StepContext, sprint: Sprint, step: CheckLanding) -> Events:
    checks = {
        "push": _push,
        "ci": _await_ci,
        "deploy": _deploy,
        "canary": _canary,
        "rollback": _roll_back,
        "revert": _revert,
    }
    yield from checks[step.check](context, sprint)


def _push(context: StepContext, sprint: Sprint) -> Events:
    """SHIP has pushed, unless [land] has changed since. The person's own branch follows here."""
    repo, remote, name, head = context.repo, context.settings.land.remote, str(sprint.start.target), sprint.head.commit
    there = claims.fetch_tip(repo, remote, name)
    if not (there and commits.is_ancestor(repo, head, there)):
        claims.push(repo, remote, head, name)
    target, said = branches.find(repo, name), f"Pushed {name} to {remote}."
    if target and not commits.is_ancestor(repo, head, target.commit):
        if commits.is_ancestor(repo, target.commit, head):
            claims.fast_forward(repo, target, head)
        else:
            said += f" Your own {name} has new commits, so pull to get the sprint."
    yield e.LandChecked("push", True, said)


def _await_ci(context: StepContext, sprint: Sprint) -> Events:
    """Another service's failure may be a coverage bot's, a schedule's or a cancelled build's, so it only pauses."""
    land, branch = context.settings.land, str(sprint.start.target)
    ask = partial(news.checks_of_push, forge_for(context.repo, land), land, sprint.head.commit, branch, context.redact)
    if (checks := news.awaited(ask, land.ci_timeout, context.should_stop, lambda check: check.is_own)) is None:
        return
    own, state = [check for check in checks if check.is_own], ci_state(checks)
    if ci_state(own) == "failed":
        yield e.LandChecked("ci", False, ci_in_words(own))
    elif state == "passed":
        yield e.LandChecked("ci", True, ci_in_words(checks))
    else:
        waited = f"After {duration(land.ci_timeout)}, " if state in (None, "pending") else ""
        why = ", as that is not the forge's own CI" if state == "failed" else ""
        said = f"{waited}{ci_in_words(checks)} Nothing was reverted{why}. `gatewright resume` waits again."
        yield e.Paused(Pause.UNAVAILABLE, f"{said} {way_past(checks)}".strip())


def _run_on(context: StepContext, commit: str, command: Command) -> tuple[bool, str]:
    """In a clean worktree of that commit, never in the person's checkout. One that has ended is not run again."""
    result = context.places.deploys / commit
    if result.exists() and (code := result.read_text().strip()):
        return code == "0", f"exited with {code}. What it printed was lost in a crash."
    result.parent.mkdir(parents=True, exist_ok=True)
    argv = ["/bin/sh", "-c", _NOTING_THE_RESULT, str(result), *process.as_argv(command)]
    with (
        context.pool.take(commit, commit, commit) as top,
        copies.lent(context.repo, folder := top / context.repo.prefix, context.settings.environment),
    ):
        needed, _ = equip(context.projects_at(commit), folder, is_persons=True)
        env = process.inherited_environment() | needed
        env |= {"GATEWRIGHT_COMMIT": commit, "GATEWRIGHT_SPRINT": context.places.sprint}
        outcome = process.run_service(argv, cwd=folder, env=env, timeout=context.settings.land.deploy_timeout)
    if not outcome.ok and (full := disk_space.blamed(context.repo, outcome.tail())):
        result.unlink(missing_ok=True)
        raise full
    ending = "did not end in time" if outcome.timed_out else f"exited with {outcome.code}"
    return outcome.ok, context.redact(f"{ending}. {outcome.tail()}".strip())


def _deploy(context: StepContext, sprint: Sprint) -> Events:
    assert context.settings.land.deploy
    ok, said = _run_on(context, sprint.head.commit, context.settings.land.deploy)
    yield e.LandChecked("deploy", ok, f"Deployed {sprint.head.commit[:12]}." if ok else f"The deploy {said}")


def _canary(context: StepContext, sprint: Sprint) -> Events:
    yield e.LandChecked("canary", *canary.watch(str(context.settings.land.canary), context.settings.land))


def _roll_back(context: StepContext, sprint: Sprint) -> Events:
    command = context.settings.land.rollback or context.settings.land.deploy
    assert command
    ok, said = _run_on(context, sprint.base, command)
    told = f"The service is back at {sprint.base[:12]}." if ok else f"THE SERVICE WAS NOT PUT BACK: the command {said}"
    yield e.LandChecked("rollback", ok, told)


def _revert(context: StepContext, sprint: Sprint) -> Events:
    repo, remote, name = context.repo, context.settings.land.remote, str(sprint.start.target)
    if not (target := branches.find(repo, name)):
        raise UsageError(f"the branch {name} is gone, so the sprint cannot be reverted there.", "restore it.")
    was_pushed = "push" in sprint.land_checks
    there = claims.fetch_tip(repo, remote, name) if was_pushed else None
    # The person's branch lacks the sprint if they committed to it between the push and its fast-forward.
    is_apart = bool(there) and not commits.is_ancestor(repo, sprint.head.commit, target.commit)
    tip = there if there and (is_apart or commits.is_ancestor(repo, target.commit, there)) else target.commit
    undone = commits.replay(repo, sprint.head.tree, repo.tree_of(sprint.base), repo.tree_of(tip))
    if undone.conflicts:
        problem = f"the sprint must be reverted, but later commits on {name} changed {', '.join(undone.conflicts)}."
        raise UsageError(
            problem, f"revert {sprint.base[:12]}..{sprint.head.commit[:12]} by hand, then `gatewright abort`."
        )
    if undone.tree != repo.tree_of(tip):  # else it was reverted before a crash
        why = next(check.detail for check in sprint.land_checks.values() if not check.ok).partition("\n")[0]
        tip = commits.commit(repo, undone.tree, [tip], own_message(sprint, f"Revert sprint {sprint.id}", "revert", why))
    if was_pushed:
        claims.push(repo, remote, tip, name)
    if not is_apart:
        claims.fast_forward(repo, target, tip)
    yield e.LandChecked("revert", True, f"Reverted on {name} by {tip[:12]}.")
