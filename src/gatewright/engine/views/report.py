"""A sprint's report, as JSON and as Markdown."""

import re
from typing import Any

from msgspec.structs import replace

from gatewright.domain.report import Depth, Report
from gatewright.domain.sprint.board import STUCK
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import one_line
from gatewright.engine.check.formats import Origin, json, markdown
from gatewright.engine.check.formats.markdown import bounded, escaped, row, table
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import acceptance, blind, review, status


def gate_report(sprint: Sprint) -> tuple[Report | None, str]:
    """The gate run on what has landed, or else the latest, and what it judged."""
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


def shown_report(sprint: Sprint) -> tuple[Report | None, str]:
    """A failure that holds the sprint up comes before the pass of what has landed."""
    if task := sprint.refused():
        return task.report, f"{task.id}'s work"
    return gate_report(sprint)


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
    if result := sprint.result_of(sprint.walkthrough_topic) or sprint.result_of(sprint.design_topic):
        fields["delphi"] = review.as_dict(result)
    return fields


def as_dict(places: Places, sprint: Sprint) -> dict[str, Any]:
    checked = {each.criterion: said for each in acceptance.proofs(sprint) if (said := blind.checked(sprint, each))}
    tests = {"criteria": checked, "dropped": blind.dropped(sprint)}
    return quality(places, sprint) | {"blindTests": tests, "sprint": status.as_dict(places, sprint)}


def short_reason(task: Task) -> str:
    """Without the tools' own words, such as tracebacks."""
    return re.sub(r"(?m)^  \|.*\n?", "", task.reason).strip()


def as_markdown(sprint: Sprint) -> str:
    where = "" if sprint.is_over else f" in {sprint.phase.name}"
    tasks = [
        row(escaped(task.id), escaped(task.requirement.title), task.state, (task.commit or "")[:10])
        for task in sprint.tasks.values()
    ]
    results = (sprint.result_of(topic) for topic in (sprint.design_topic, sprint.walkthrough_topic))
    lists = {
        "Stuck": [f"{task.id}: {short_reason(task)}" for task in sprint.tasks.values() if task.state in STUCK],
        "Reviews": [line for result in results if result for line in review.lines(result)],
        "Skipped, waived or allowed": acceptance.exceptions(sprint),
        "Blind tests": acceptance.second_opinions(sprint),
        "Warnings": acceptance.warnings(sprint),
        "Learnings": [f"{each.category}: {each.summary}" for each in reversed(sprint.learnings())],
    }
    blocks = [
        f"# Sprint {escaped(sprint.id)}: {sprint.outcome}{where}",
        escaped(sprint.start.request),
        escaped(sprint.pause.message if sprint.pause else sprint.ending),
        f"{len(sprint.completed())} of {len(sprint.tasks)} tasks completed. Spent: {status.spent(sprint)}.",
        *(["## Tasks", table(("Task", "Title", "State", "Commit"), tasks)] if tasks else []),
    ]
    for heading, items in lists.items():
        listed = [f"{'  ' if item.startswith(' ') else ''}- {escaped(item)}" for item in items]
        blocks += [f"## {heading}", bounded(listed)] if items else []
    report, scope = gate_report(sprint)
    with_proofs = report and replace(report, proofs=tuple(acceptance.proofs(sprint)))
    blocks.append(markdown.render(with_proofs, title=f"Gates on {scope}") if with_proofs else "No gate has run yet.")
    return "\n\n".join(filter(None, blocks))
