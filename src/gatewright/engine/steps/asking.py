"""Asks an agent through its back end, in a worktree, and waits out a provider's outage."""

import time
from pathlib import Path

from msgspec.structs import replace

from gatewright.agents import images, registry
from gatewright.agents.call import AgentError, AgentFailed, Answer, BudgetSpent, Call, ProviderDown
from gatewright.agents.presets import provider_of_model
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import one_line, shortened
from gatewright.engine.sprint import live_output, receipts
from gatewright.engine.sprint.branch_sync import keep_tree
from gatewright.engine.steps import showing_pictures
from gatewright.engine.steps.agent_work import furnish, prompt_for, unanswered, with_reply
from gatewright.engine.steps.blindfold import exposure_in, given_tree
from gatewright.engine.steps.collecting_work import agents_tree, lay_out, take_work
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.oversight import Oversight, overseen
from gatewright.engine.steps.waiting import sleep, when
from gatewright.repo import commits, process, worktrees
from gatewright.repo.git_calls import git

_FIRST_WAIT, _LONGEST_WAIT = 2.0, 300.0


def ask(context: StepContext, step: Ask) -> Events:
    """An outage uses no attempt: the step waits, ever longer, and at its deadline the sprint pauses.

    If its end is known, the step ends, and the wait is a step of its own.
    """
    deadline, delay = None, _FIRST_WAIT
    while not context.should_stop():
        answered, error, notes = _ask_once(context, step, prompt_for(context, step))
        yield from (replace(note, message=context.redact(note.message)) for note in notes)
        yield answered
        if not answered.outage:
            return
        if answered.until:
            yield e.Noted(f"The agent `{step.agent}` is at a limit until {when(answered.until)}. No attempt is used.")
            return
        if isinstance(error, BudgetSpent):
            yield e.Paused(Pause.BUDGET, answered.outage)
            return
        if answered.work:
            step = replace(step, work=answered.work)
        # From when the outage showed, however long the agent had worked before it.
        deadline = deadline or time.monotonic() + context.settings.sprint.outage_wait
        if not isinstance(error, ProviderDown) or time.monotonic() + delay > deadline:
            message = f"The agent `{step.agent}` cannot answer: {answered.outage}\nNo attempt was used."
            yield e.Paused(Pause.UNAVAILABLE, message)
            return
        context.waits(step.task, f"waiting {duration(delay)} for `{step.agent}`: {one_line(answered.outage, 200)}")
        sleep(context, delay)
        delay = min(2 * delay, _LONGEST_WAIT)


def _ask_once(context: StepContext, step: Ask, prompt: str) -> tuple[e.Answered, AgentError | None, list[e.Noted]]:
    settings = context.settings.agents[step.agent]
    answered = unanswered(step, context.blobs.put(prompt))
    # A blind tester must not find what the coder's tools left in the worktree.
    user = f"{step.task}, blind" if step.briefing.is_blind else step.task
    with (
        context.pool.take(user, step.work.base, given := given_tree(context, step)) as top,
        live_output.published(context, step) as ears,
        receipts.opened(context, step, answered.prompt, top, given) as receipt,
    ):
        with context.meter.call() as over_budget, overseen(context, step, top) as oversight:
            call = replace(_call(context, oversight, prompt, top, ears, receipt), over_budget=over_budget)
            started, failure = time.monotonic(), None
            try:
                answer = images.ask(step.agent, settings, call)
                call.on_reply(answer)
            except AgentError as error:
                answer, failure = Answer("", error.usage), error
            except process.Interrupted:
                # With a receipt, recovery takes the work. A worker has none.
                if receipt.path or not (so_far := unfinished(context, step, answered.prompt, top)):
                    raise
                return so_far, None, []
            answered = replace(answered, usage=answer.usage, seconds=round(time.monotonic() - started, 3))
            named = showing_pictures.named_in(context, step, top, answer.reply, oversight.sandbox)
        said = shortened(context.redact(str(failure)), 2000) if failure else ""
        if oversight.complaint:
            oversight.notes += _keep_switched(context, step, top)
            worktrees.set_up(context.repo, top, step.work.base, given)
            lay_out(context, step, top)
            said = f"{said} {context.redact(oversight.complaint)}".strip()
        if isinstance(failure, ProviderDown) and failure.retry_after:
            answered = replace(answered, until=time.time() + failure.retry_after)
        if failure and not isinstance(failure, AgentFailed):
            return receipt.concluded(_cut_off(context, step, answered, top, said)), failure, oversight.notes
        return receipt.concluded(concluded(context, step, answered, answer, top, said, named)), None, oversight.notes


def _keep_switched(context: StepContext, step: Ask, top: Path) -> list[e.Noted]:
    """Files from another line of history cannot land, and may still be worth having."""
    if not (step.changes and worktrees.is_worktree(top)):
        return []
    tree = agents_tree(context, top, given_tree(context, step))
    message = f"Unverified work on {step.task}, made on another branch\n"
    kept = keep_tree(context.places, f"{step.task}-switched", tree, step.work.base, message)
    return [e.Noted(f"What the {step.role} of {step.task} wrote on another branch is kept on the branch {kept}.")]


def unfinished(context: StepContext, step: Ask, prompt: str, top: Path) -> e.Answered | None:
    """A call that was ended from outside, if it had written anything."""
    if not (step.changes and worktrees.is_worktree(top)) or has_switched(context, step, top):
        return None
    answered = _cut_off(context, step, unanswered(step, prompt), top, "it was cut off, and goes on from its work")
    return answered if answered.work else None


def has_switched(context: StepContext, step: Ask, top: Path) -> bool:
    """To another line of history, whose files would undo what has landed."""
    return not commits.is_ancestor(context.repo, step.work.base, git(top, "rev-parse", "HEAD"))


def _cut_off(context: StepContext, step: Ask, answered: e.Answered, top: Path, why: str) -> e.Answered:
    """A call that ended through no fault of the agent's. The next goes on from its work."""
    work, _, left_behind = take_work(context, step, top)
    return replace(answered, outage=why, work=work, left_behind=left_behind, exposure=exposure_in(context, step))


def concluded(
    context: StepContext,
    step: Ask,
    answered: e.Answered,
    answer: Answer,
    top: Path,
    said: str = "",
    named: showing_pictures.Named | None = None,
) -> e.Answered:
    """The call with its reply and its work. Recovery also comes here, with a reply that a crash left."""
    settings = context.settings.agents[step.agent]
    named = named or showing_pictures.named_in(context, step, top, answer.reply)
    work, trespass, left_behind = take_work(context, step, top, named.no_work)
    text, asked_for = context.redact_reply(step, answer.reply), registry.provider_of(settings)
    was_swapped = answer.model and answer.model != settings.model
    answered = replace(
        answered,
        text=context.blobs.put(text),
        model=answer.model or settings.model,
        provider=(was_swapped and provider_of_model(answer.model or "")) or asked_for,
        work=work,
        left_behind=left_behind,
        exposure=exposure_in(context, step),
        failure=" ".join(filter(None, [said, trespass])),
    )
    return answered if answered.failure else with_reply(context, step, answered, text, named.pictures)


def _call(
    context: StepContext,
    oversight: Oversight,
    prompt: str,
    top: Path,
    ears: live_output.Ears,
    receipt: receipts.Receipt,
) -> Call:
    step = oversight.step
    env, sandbox = furnish(context, step, top, oversight.sandbox)
    given = [*env.values(), *context.settings.agents[step.agent].env.values()]
    return Call(
        prompt=prompt,
        folder=top / context.repo.prefix,
        role=step.role,
        images=tuple((each.caption, image) for _, each, image in showing_pictures.given(context, step))[
            : images.MOST_SENT
        ],
        task=step.task,
        attempt=step.attempt,
        timeout=step.timeout,
        may_change=step.may_change if step.changes else None,
        env=env,
        on_output=ears.output,
        on_errors=ears.errors,
        on_remark=oversight.remark,
        sandbox=sandbox and sandbox.showing_paths_in(given),
        on_reply=lambda answer: receipt.replied(Answer(context.redact(answer.reply), answer.usage, answer.model)),
        reply_file=receipt.reply_file,
        secrets=context.secrets,
    )
