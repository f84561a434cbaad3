"""A step for the host agent: `offer` lays it out, and `take_back` judges what the host made of it."""

import os
import shlex
import time
from pathlib import Path

from msgspec.structs import replace

from gatewright.agents.call import Answer
from gatewright.domain.rules import Events
from gatewright.domain.rules.agenda import with_the_host
from gatewright.domain.rules.hosting import offer_of
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Offer
from gatewright.engine.sprint.branch_sync import keep_tree
from gatewright.engine.steps.agent_work import furnish, prompt_for, unanswered
from gatewright.engine.steps.asking import concluded
from gatewright.engine.steps.blindfold import given_tree
from gatewright.engine.steps.collecting_work import agents_tree
from gatewright.engine.steps.context import StepContext
from gatewright.repo import worktrees
from gatewright.repo.git_calls import git
from gatewright.repo.snapshot import git_dir
from gatewright.workspace import variables


def offer(context: StepContext, step: Offer) -> Events:
    ask, top = step.ask, _worktree(context, step.ask)
    if step.displaces and worktrees.is_worktree(top):
        yield from _keep_unsubmitted(context, ask, top)
    worktrees.set_up(context.repo, top, ask.work.base, given_tree(context, ask), keep_ignored=not ask.briefing.is_blind)
    folder = top / context.repo.prefix
    env, _ = furnish(context, ask, top)
    prompt = context.blobs.put(prompt_for(context, ask, folder, _script_of(context, env, top)))
    yield e.Offered(step=step.name, key=ask.key, role=ask.role, task=ask.task, folder=str(folder), prompt=prompt)


def _script_of(context: StepContext, env: dict[str, str], top: Path) -> Path | None:
    """The host's shell lacks these variables, and its tests could run on the person's checkout without them."""
    own = env.items() - variables.passed_on(context.settings.environment).items()  # those may be secret
    if not (own and (entry := git_dir(top))):
        return None
    script = entry / "gatewright-variables"
    script.unlink(missing_ok=True)
    script.write_bytes(os.fsencode("".join(f"export {name}={shlex.quote(value)}\n" for name, value in sorted(own))))
    return script


def _keep_unsubmitted(context: StepContext, ask: Ask, top: Path) -> Events:
    repo, head = context.repo, git(top, "rev-parse", "HEAD")
    tree = agents_tree(context, top, head)
    if tree not in (repo.tree_of(head), ask.work.tree):
        kept = keep_tree(context.places, f"{ask.task}-cut-off", tree, head, f"Unsubmitted work on {ask.task}\n")
        yield e.Noted(f"What the host had written for {ask.task}, and not submitted, is kept on the branch {kept}.")


def offer_again(context: StepContext, sprint: Sprint) -> Events:
    """The steps whose worktrees have been deleted. Each gets a new name, as its old reply has lost its files."""
    for ask, offered in with_the_host(sprint):
        if not Path(offered.folder).is_dir():
            yield from offer(context, offer_of(sprint, ask))


def take_back(context: StepContext, ask: Ask, offered: e.Offered, offered_at: float, reply: str) -> e.Answered:
    seconds = round(max(0.0, time.time() - offered_at), 3)
    answered = replace(unanswered(ask, offered.prompt), step=offered.step, seconds=seconds)
    return concluded(context, ask, answered, Answer(reply), _worktree(context, ask))


def _worktree(context: StepContext, ask: Ask) -> Path:
    return context.places.hosted(f"expert-{ask.seat.expert}-{ask.task}" if ask.seat else ask.task or "plan")
