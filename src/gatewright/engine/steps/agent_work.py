"""What surrounds any agent's turn: its prompt and its folder before, and its reply after."""

import shlex
from collections.abc import Container, Iterator
from pathlib import Path

from msgspec.structs import replace

from gatewright.agents import prompting
from gatewright.domain.pictures import Picture
from gatewright.domain.settings.gates import BrowserSettings
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.roles import Sight
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import shortened
from gatewright.engine.steps import showing_pictures
from gatewright.engine.steps.blindfold import given_tree, without_the_code
from gatewright.engine.steps.collecting_work import lay_out
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.reading_reply import with_reading
from gatewright.languages.projects.commands import own_commands
from gatewright.languages.projects.equipping import equip
from gatewright.repo import commits
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.specs.writer import to_yaml

_DIFF_LIMIT = 40_000


def prompt_for(context: StepContext, step: Ask, folder: Path | None = None, variables: Path | None = None) -> str:
    """`folder` and the script of `variables` are for an agent that Gatewright does not start."""
    briefing, work = step.briefing, step.work
    if briefing.material:
        material = context.blobs.get(briefing.material)
    elif briefing.earlier_spec:
        material = to_yaml(briefing.earlier_spec.requirements, briefing.earlier_spec.shared_criteria)
    elif briefing.is_blind:
        material = shortened(commits.diff(context.repo, work.base, given_tree(context, step)), _DIFF_LIMIT)
        step = without_the_code(context, step)
    else:
        material = "".join(_change_so_far(context, work, briefing.sees)) if work.files else ""
    override = context.override_for(step.role, context.repo.project)
    gates = context.settings.gates
    if not context.settings.app:
        gates = replace(gates, browser=BrowserSettings(enabled=False))
    pictures = [f"{path}: {picture.caption}" for path, picture, _ in showing_pictures.given(context, step)]
    commands = _commands(context, step, variables) if briefing.requirement else []
    return context.redact(prompting.prompt(step, override, gates, material, folder, pictures, commands))


def _commands(context: StepContext, step: Ask, variables: Path | None) -> list[str]:
    touched = [path for path, _ in step.work.files]
    found = own_commands(context.projects_at(step.work.base), touched)
    first = [f"before each, in the same shell: `. {shlex.quote(str(variables))}`"] if variables and found else []
    return [*first, *found]


def _change_so_far(context: StepContext, work: e.Work, sees: Container[Sight]) -> Iterator[str]:
    if Sight.FILES in sees:
        yield shortened(commits.diff(context.repo, work.base, work.tree, stat=True), _DIFF_LIMIT // 10)
    if Sight.PATCH in sees:
        yield shortened(commits.diff(context.repo, work.base, work.tree), _DIFF_LIMIT)


def furnish(
    context: StepContext, step: Ask, top: Path, sandbox: Sandbox | None = None
) -> tuple[dict[str, str], Sandbox | None]:
    """Returns the variables and the sandbox with which the project's commands run in this worktree."""
    folder = top / context.repo.prefix
    folder.mkdir(parents=True, exist_ok=True)
    notes = folder / prompting.LEARNINGS_FILE
    if step.briefing.other_learnings and notes.resolve().is_relative_to(folder) and not notes.is_symlink():
        notes.parent.mkdir(exist_ok=True)
        notes.write_text("".join(f"{each}\n" for each in step.briefing.other_learnings), encoding="utf-8")
    showing_pictures.lay_out(context, step, folder)
    env: dict[str, str] = {}
    if step.briefing.requirement:
        env, sandbox = equip(context.projects_at(step.work.base), folder, sandbox)
    lay_out(context, step, top)
    return env, sandbox


def unanswered(step: Ask, prompt: str) -> e.Answered:
    return e.Answered(
        role=step.role,
        agent=step.agent,
        task=step.task,
        attempt=step.attempt,
        prompt=prompt,
        seat=step.seat,
        asked_again=bool(step.briefing.unreadable),
    )


def with_reply(
    context: StepContext, step: Ask, answered: e.Answered, text: str, pictures: tuple[Picture, ...]
) -> e.Answered:
    """Coders also list their new tests under Test Changes. Those need nobody's leave."""
    answered = with_reading(answered, text, step.briefing)
    if not answered.reply:
        return answered
    if asked := answered.reply.test_changes:
        new = set(context.repo.files((answered.work or step.work).tree)).difference(context.repo.files(step.work.base))
        asked = tuple(each for each in asked if each.target.partition("::")[0] not in new)
    return replace(answered, reply=replace(answered.reply, test_changes=asked, pictures=pictures))
