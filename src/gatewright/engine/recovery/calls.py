"""Agent calls that the log does not hold. A finished one is recorded, and one that was cut off keeps its files."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gatewright.agents import spool
from gatewright.agents.call import Answer
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.rules.decide import decide, with_consequences
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.roles import ROLES
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.sprint.usage import Usage
from gatewright.engine.setup.configuration import read_settings
from gatewright.engine.sprint import branch_sync
from gatewright.engine.sprint.journal import Journal
from gatewright.engine.sprint.receipts import Asked, Known, Receipt
from gatewright.engine.steps.agent_work import unanswered
from gatewright.engine.steps.asking import concluded, has_switched, unfinished
from gatewright.engine.steps.collecting_work import agents_tree
from gatewright.engine.steps.context import StepContext
from gatewright.repo import worktrees


def take_up(journal: Journal, context: StepContext, folders: list[Path]) -> None:
    """Before anything else is recorded or any worktree is used again."""
    receipts = [Receipt(path) for folder in folders for path in folder.glob("*.json")]
    if receipts and not journal.sprint.is_over:
        context = _knowing_secrets(context)
        history = [row for row in journal.log.history(journal.sprint.id) if isinstance(row[1], e.Answered)]
        recorded_at = {repr(event): at for at, event in history}
        # In their order, as a call after an outage starts from the work of the one before.
        read = [(receipt, receipt.read()) for receipt in receipts]
        for receipt, known in sorted(read, key=lambda each: each[1].asked.at if each[1].asked else 0):
            if known.asked and recorded_at.get(repr(known.answered), 0) < known.asked.at:
                journal.record(_events(context, journal.sprint, receipt, known, known.asked))
    for folder in folders:
        shutil.rmtree(folder)


def _events(context: StepContext, sprint: Sprint, receipt: Receipt, known: Known, asked: Asked) -> Events:
    # Only the very step that is due may take the answer, or it could pass for another.
    step = next((step for step in _due(sprint, asked.task) if step.key == asked.key), None)
    if step and (answered := known.answered or _finished(context, step, receipt, known, asked)):
        yield from with_consequences(sprint, answered)
    elif not known.answered:
        yield from _keep_files(context, sprint, asked)
        if step and (answered := unfinished(context, step, asked.prompt, Path(asked.folder))):
            yield answered


def _due(sprint: Sprint, task: str) -> Iterator[Ask]:
    unspent = replace(sprint, usage=Usage(), seconds=0)  # a spent budget hides what was under way
    return (move for move in decide(unspent, [task] if task else ()) if isinstance(move, Ask))


def _finished(context: StepContext, step: Ask, receipt: Receipt, known: Known, asked: Asked) -> e.Answered | None:
    assert receipt.path and receipt.reply_file
    answer, top = known.answer, Path(asked.folder)
    if not answer and (reply := spool.whole_reply(receipt.reply_file)) is not None:
        answer = Answer(reply)
    if not answer:
        return None
    if not worktrees.is_worktree(top):
        if step.changes:
            return None  # the reply speaks of files that are gone
        top = top.with_name("work-0")  # not in its place, where half of it would pass for the agent's doing
        worktrees.set_up(context.repo, top, step.work.base, step.work.tree)
    if has_switched(context, step, top):
        return None
    ended = (receipt.path if known.answer else receipt.reply_file).stat().st_mtime
    answered = replace(unanswered(step, asked.prompt), usage=answer.usage, seconds=round(max(0, ended - asked.at), 3))
    return receipt.concluded(concluded(context, step, answered, answer, top))


def _keep_files(context: StepContext, sprint: Sprint, asked: Asked) -> Events:
    top, who = Path(asked.folder), f"The {asked.role} of {asked.task}"
    given = asked.given or asked.work.tree
    if not ROLES[asked.role].access.changes:
        return
    if not worktrees.is_worktree(top):
        said = f"{who} was at work in {top}, which has been deleted. It starts again."
    elif (tree := agents_tree(context, top, given)) != given:
        message = f"Unverified work on {asked.task}, cut off midway\n"
        kept = branch_sync.keep_tree(context.places, f"{asked.task}-cut-off", tree, asked.work.base, message)
        said = f"{who} was cut off. What it had written is kept on the branch {kept}."
    else:
        return
    if (note := e.Noted(said)) not in sprint.notes:
        yield note


def _knowing_secrets(context: StepContext) -> StepContext:
    """The log's settings lack the agents' variables, which must be redacted from a reply."""
    agents = dict(context.settings.agents)
    with suppress(UsageError):
        now = read_settings(context.repo).agents
        agents |= {name: replace(agents[name], env=now[name].env) for name in agents.keys() & now.keys()}
    return StepContext(context.places, replace(context.settings, agents=agents), context.blobs)
