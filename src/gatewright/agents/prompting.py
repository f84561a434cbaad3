"""Fills in a role's template. What a person or an agent wrote is only ever a value in it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint.roles import ROLES
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import decoded
from gatewright.repo.saved_files import read_within

if TYPE_CHECKING:
    from jinja2 import Template

OVERRIDES = ".gatewright/prompts"
LEARNINGS_FILE = ".sprint-state/progress.log"
PICTURES_FOLDER = ".sprint-state/pictures"
_OVERRIDE_LIMIT = 64 * 1024


def override(role: str, project: Path) -> str | None:
    """The project's own instructions for a role, if it has any."""
    named = (path for path in (project / OVERRIDES).glob("*") if path.name.lower() == f"{role}.md" and path.is_file())
    own = max(named, default=None)
    return decoded(read_within(own, _OVERRIDE_LIMIT), str(own), _OVERRIDE_LIMIT) if own else None


def instructions(role: str, project: Path) -> str:
    if (own := override(role, project)) is not None:
        return own
    template = _template(role)
    return "".join(template.blocks["instructions"](template.new_context()))


def describe(requirement: Requirement) -> str:
    lines = [f"{requirement.id} ({requirement.type}): {requirement.description.strip()}"]
    if requirement.criteria:
        lines += ["", "Acceptance criteria:"]
    for criterion in requirement.criteria:
        kind = " (unchanged: it holds already, and must go on holding)" if criterion.unchanged else ""
        kind = " (manual: a person checks it)" if requirement.goes_to_uat(criterion) else kind
        kind = " (a regression test proves it, or else a person checks it)" if criterion.provable else kind
        lines.append(f"- {criterion.id}{kind}: {criterion.text}".replace("\n", "\n  "))
    return "\n".join(lines)


def prompt(
    step: Ask,
    override: str | None,
    gates: GatesSettings,
    material: str = "",
    folder: Path | None = None,
    pictures: Sequence[str] = (),
    commands: Sequence[str] = (),
) -> str:
    """`material` is a task's change so far, the planner's last spec, or what an expert reviews."""
    template, task = _template(step.role), step.briefing.requirement
    return template.render(
        role=step.role,
        rules=ROLES[step.role],
        override=override,
        changes=step.changes,
        briefing=step.briefing,
        task=task,
        described=describe(task) if task else "",
        tested=[each for each in task.criteria if not task.goes_to_uat(each)] if task else [],
        gates=gates,
        material=material,
        folder=folder,
        pictures=pictures,
        commands=commands,
        mended=list(map(describe, step.briefing.fix.requirements)) if step.briefing.fix else [],
        pictures_folder=PICTURES_FOLDER,
        work=step.work,
        left_out=None if step.briefing.is_blind else step.work.left_out,
        learnings_file=LEARNINGS_FILE,
    )


def _template(role: str) -> "Template":
    from gatewright.agents.templates import TEMPLATES  # Jinja2 is slow to import

    return TEMPLATES.get_template(f"{role}.md.j2")
