"""The description of a pull request: the evidence, between two marks, so that what people write around it stays."""

import re

from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import shortened
from gatewright.engine.check.formats.markdown import escaped
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import pull_request

_BEGIN, _END = "<!-- gatewright: this part is rewritten at each push -->", "<!-- gatewright: end -->"
_LIMIT, _CHANGES_LIMIT = 65_536, 3000  # the first is GitHub's, for the whole
_SLACK = 200
_QUICK_ACTION = re.compile(r"(?m)^/")  # GitLab obeys a line such as `/merge`


def described(places: Places, sprint: Sprint, project: str, present: str = "") -> str:
    """`project` is the one that takes the pull request, and `present` the description that it has now."""
    before, _, rest = present.partition(_BEGIN)
    before, after = (before, rest.partition(_END)[2]) if rest else (f"{present}\n\n".lstrip(), "")
    head = "".join(f"{block}\n\n" for block in (_closes(sprint, project), _changes(sprint)) if block)
    room = max(_SLACK, _LIMIT - len(before + head + after) - 2 * _SLACK)
    evidence = _QUICK_ACTION.sub("&#47;", head + shortened(pull_request.body(places, sprint).strip(), room))
    return f"{before}{_BEGIN}\n\n{evidence}\n\n{_END}{after}"


def _closes(sprint: Sprint, project: str) -> str:
    if not (issue := sprint.start.issue):
        return ""
    return f"Closes {'' if issue.project.lower() == project.lower() else issue.project}#{issue.number}"


def _changes(sprint: Sprint) -> str:
    """What nobody accepted at UAT must not pass for accepted."""
    since = sprint.landings[sprint.pull_request.landings :] if sprint.pull_request else []
    tasks = (sprint.tasks[landing.requirement.id] for landing in since)
    rows = [f"- {escaped(f'{task.id}: {task.requirement.title}')}" for task in tasks if task.state is State.COMPLETED]
    said = f"Changed since this was opened. The gates and the walkthrough below are of {sprint.head.commit[:12]}."
    return "\n".join([said, "", shortened("\n".join(rows), _CHANGES_LIMIT)]) if rows else ""
