"""The pull request, which carries the evidence."""

from gatewright.domain.sprint.state import Sprint
from gatewright.engine.check.formats import markdown
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import phrases, report
from gatewright.engine.views.account.drawing_up import account_of
from gatewright.engine.views.account.markdown import blocks

_LIST_LIMIT = 3500  # so that all of them fit into a forge's limit for a description


def title(sprint: Sprint) -> str:
    return phrases.title(sprint, 100)


def body(places: Places, sprint: Sprint) -> str:
    tree = sprint.acceptance.tree if sprint.acceptance else sprint.built_tree
    tasks = [f"{task.id}: {task.requirement.title} ({(task.commit or '')[:10]})" for task in sprint.completed()]
    parts = [
        f"Gatewright sprint {sprint.id}, accepted at tree `{tree[:12]}`.",
        *blocks(account_of(places, sprint), _LIST_LIMIT),
        *markdown.sections({"Tasks": tasks, "Reviews": report.reviews(sprint)}, _LIST_LIMIT),
        *(markdown.gates(sprint.whole_report, "Gatewright") if sprint.whole_report else ()),
    ]
    return "\n\n".join(parts) + "\n"
