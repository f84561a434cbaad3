"""Fix tasks, whoever asks for one."""

from collections.abc import Sequence

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.rules.answers import Answer, check
from gatewright.domain.spec import Criterion, Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.concerns import Concern
from gatewright.domain.sprint.open_concerns import concerns, fix_of, to_fix
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line


def next_id(sprint: Sprint, prefix: str) -> str:
    return next(name for n in range(1, len(sprint.tasks) + 2) if (name := f"{prefix}-{n}") not in sprint.tasks)


def fix_task(
    sprint: Sprint,
    asked: str,
    origin: e.Origin,
    *,
    details: str = "",
    concerns: Sequence[str] = (),
    clash: e.BaseClashed | None = None,
) -> e.TaskAdded:
    """`asked` is its title and its criterion. `details`, such as a log, are only for the roles.

    Its roles also get the request, and the criteria and files of the tasks that the texts point to.
    """
    name = next_id(sprint, "FIX")
    criterion = Criterion(f"AC-{name}", f"This is answered: {one_line(asked, 500)}", manual=True, provable=True)
    requirement = Requirement(name, "\n\n".join(filter(None, [asked, details])), (criterion,))
    merges, start = (clash.base, clash.work) if clash else (None, None)
    return e.TaskAdded(requirement, origin, merges, start, tuple(concerns))


def from_concerns(sprint: Sprint, names: Sequence[str], note: str = "") -> Events:
    """One task for all that are named. A concern that a role has settled may be named too."""
    check(sprint, Answer.FIX)
    chosen = [_find(sprint, name) for name in dict.fromkeys(map(str.upper, names))]
    if not chosen:
        raise UsageError("no concern is named.", _choices(sprint))
    asked = "\n".join(filter(None, [*dict.fromkeys(each.text for each in chosen), note]))
    details = "\n".join(["It was noted while the sprint was built:", *(f"- {each}" for each in chosen)])
    yield fix_task(sprint, asked, "person", details=details, concerns=[each.id for each in chosen])


def _find(sprint: Sprint, name: str) -> Concern:
    if not (concern := next((each for each in concerns(sprint) if each.id == name), None)):
        raise UsageError(f"sprint {sprint.id} has no concern `{one_line(name)}`.", _choices(sprint))
    if fix := fix_of(sprint, concern):
        advice = 'if it is not mended, say what is wrong with `gatewright reject "why"`.'
        raise UsageError(f"{name} is already the task {fix.id}, which is {fix.state}.", advice)
    return concern


def _choices(sprint: Sprint) -> str:
    if names := to_fix(sprint):
        return f"use one of: {one_line(', '.join(names), 400)}."
    return 'none is open. Say what must change with `gatewright reject "why"`.'
