"""A sprint's report, as JSON and as Markdown."""

from typing import Any

from msgspec import to_builtins

from gatewright.domain.report import Depth, Report
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.check.formats import Origin, json, markdown
from gatewright.engine.check.formats.markdown import escaped, row, table
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import review, status
from gatewright.engine.views.account.drawing_up import account_of
from gatewright.engine.views.account.markdown import blocks
from gatewright.engine.views.account.wording import excused
from gatewright.engine.views.phrases import short_reason

_LIST_LIMIT = 11_000


def shown_report(sprint: Sprint) -> tuple[Report | None, str]:
    """A gate run and what it judged: one that holds the sprint up, else that on what has landed, else the latest."""
    if refused := sprint.refused():
        return refused.report, f"{refused.id}'s work"
    if sprint.merge_report:
        return sprint.merge_report, "the whole branch, with its moved base merged in"
    if sprint.branch_report:
        return sprint.branch_report, "the whole branch"
    for task in sprint.completed()[-1:]:
        if task.report and task.report.tree == sprint.built_tree:
            return task.report, f"the branch as {task.id} landed"
    if (report := sprint.latest_report) is sprint.baseline:
        return report, "the base, before any work"
    owner = next((task.id for task in sprint.tasks.values() if task.report is report), None)
    return report, f"{owner}'s work" if owner else "earlier work"


def quality(places: Places, sprint: Sprint) -> dict[str, Any]:
    """The JSON of `check`, with the latest review of the work as `delphi`."""
    report, scope = shown_report(sprint)
    tips = (sprint.head, sprint.start.base, *(landing.tip for landing in reversed(sprint.landings)))
    commit = next((tip.commit for tip in tips if report and tip.tree == report.tree), None)
    origin = Origin(places.repo.project.name, commit)
    fields = json.as_dict(report or Report(base="", tree="", depth=Depth.FULL, gates=()), origin)
    if report:
        fields["scope"] = scope
    else:  # no gate has run, which is no PASS
        del fields["overall"], fields["depth"]
    if stuck := sprint.stuck():
        fields["stuck"] = [{"task": task.id, "reason": one_line(short_reason(task), 400)} for task in stuck]
    if results := review.results(sprint):
        fields["delphi"] = review.as_dict(results[-1])
    return fields


def as_dict(places: Places, sprint: Sprint) -> dict[str, Any]:
    account = account_of(places, sprint)
    checked = {each.proof.criterion: each.checked for each in account.criteria if each.checked}
    tests = {"criteria": checked, "dropped": [excused(each) for each in account.excuses if each.kind == "dropped"]}
    rest = {"blindTests": tests, "sprint": status.as_dict(places, sprint)}
    return {"account": to_builtins(account)} | quality(places, sprint) | rest


def reviews(sprint: Sprint) -> list[str]:
    return [line for result in review.results(sprint) for line in review.lines(result)]


def as_markdown(places: Places, sprint: Sprint) -> str:
    where = "" if sprint.is_over else f" in {sprint.phase.name}"
    tasks = [
        row(escaped(task.id), escaped(task.requirement.title), task.state, (task.commit or "")[:10])
        for task in sprint.tasks.values()
    ]
    learnings = [f"{each.category}: {each.summary}" for each in reversed(sprint.learnings())]
    report, scope = shown_report(sprint)
    parts = [
        f"# Sprint {escaped(sprint.id)}: {sprint.outcome}{where}",
        escaped(sprint.start.request),
        escaped(sprint.pause.message if sprint.pause else sprint.ending),
        *blocks(account_of(places, sprint), _LIST_LIMIT),
        "## Tasks",
        f"{len(sprint.completed())} of {len(sprint.tasks)} tasks completed. Spent: {status.spent(sprint)}.",
        table(("Task", "Title", "State", "Commit"), tasks) if tasks else "",
        *markdown.sections({"Reviews": reviews(sprint), "Learnings": learnings}),
        *(markdown.gates(report, f"Gates on {scope}") if report else ["No gate has run yet."]),
    ]
    return "\n\n".join(filter(None, parts))
