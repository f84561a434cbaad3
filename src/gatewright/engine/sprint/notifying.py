"""Runs the person's `notify` command."""

from pathlib import Path

from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.views import hints
from gatewright.repo import process

_SECONDS = 30


def notify(sprint: Sprint, project: Path) -> str:
    """Returns what went wrong, if anything. The message is an argument (`$1` in a shell), never part of a command."""
    if not (command := sprint.settings.sprint.notify):
        return ""
    first = "".join(f" Next: {hint.command}" for hint in hints.foremost(sprint)[:1])
    why = one_line(sprint.pause.message if sprint.pause else sprint.ending, 300) + first
    message = f"Gatewright sprint {sprint.id} {sprint.status}: {why}"
    argv = [*process.as_argv(command), *(["notify"] if isinstance(command, str) else []), message]
    facts = {"GATEWRIGHT_SPRINT": sprint.id, "GATEWRIGHT_STATUS": sprint.status, "GATEWRIGHT_MESSAGE": message}
    outcome = process.run_service(argv, cwd=project, env=process.inherited_environment() | facts, timeout=_SECONDS)
    return "" if outcome.ok else f"`notify` failed: {outcome.tail(300) or f'it exited with {outcome.code}'}"
