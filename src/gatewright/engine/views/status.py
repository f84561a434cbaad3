"""Where a sprint stands: the JSON of `status --json`, and the executor's report."""

from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.sprint.board import STUCK, State
from gatewright.domain.sprint.budget import duration, spend
from gatewright.domain.sprint.forge import ci_state
from gatewright.domain.sprint.holdups import waivable
from gatewright.domain.sprint.open_concerns import open_concerns
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import counted, first_few, one_line
from gatewright.engine.check.formats import json, wording
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import hints, review

OUTPUT_FILES = {
    "specification": ".sprint-state/specification.yaml",
    "delphi_reviewed": ".sprint-state/delphi-reviewed.json",
    "code_walkthrough": ".code-walkthrough-result.json",
    "retrospective": ".sprint-state/retrospective.md",
}
_METRICS = ("tests_passed", "tests_failed", "coverage_pct")
NO_SPRINT: dict[str, object] = {
    **dict.fromkeys(("id", "status", "outcome", "standing", "branch")),
    "phase": Phase.ISOLATE,
    "outputs": {},
    "metrics": dict.fromkeys(_METRICS),
    "gates": {},
    "caveats": [],
    "concerns": [],
    "req_progress": {"done": 0, "total": 0},
    "learnings": [],
    "tasks": [],
    "answers": [],
}
_REASON_LINES = 8
_IDS_SHOWN = 8
_CONCERNS_SHOWN = 12


def exports_folder(places: Places, sprint: Sprint) -> Path:
    return places.records if sprint.cleaned else places.found_worktree() / places.repo.prefix


def as_dict(places: Places, sprint: Sprint) -> dict[str, object]:
    planned = [task for task in sprint.tasks.values() if task.origin == "spec"]
    report = refused.report if (refused := sprint.refused()) else sprint.latest_report
    return {
        "id": sprint.id,
        "phase": sprint.phase,
        "status": sprint.status,
        "outcome": sprint.outcome,
        "standing": sprint.standing,
        "branch": sprint.branch,
        "outputs": outputs(places, sprint),
        "metrics": {name: getattr(report, name, None) for name in _METRICS},
        "gates": {gate.name: json.standing(gate) for gate in (report.gates if report else ())},
        "caveats": caveats(sprint),
        "concerns": [{"id": each.id, "by": str(each.by), "text": each.text} for each in open_concerns(sprint)],
        "req_progress": {"done": sum(task.state is State.COMPLETED for task in planned), "total": len(planned)},
        "req_skipped": sum(task.state is State.SKIPPED for task in planned),
        "learnings": [{"category": each.category, "summary": each.summary} for each in sprint.learnings()],
        "tasks": [_task(task) for task in sprint.tasks.values()],
        "reason": sprint.pause.reason if sprint.pause else None,
        "message": sprint.pause.message if sprint.pause else sprint.ending,
        "answers": [hint._asdict() for hint in hints.foremost(sprint)],
        "spend": {
            "tokens": sprint.usage.tokens,
            "cost_usd": sprint.usage.cost_usd,
            "seconds": round(sprint.seconds, 1),
        },
    }


def caveats(sprint: Sprint) -> list[str]:
    """What the gates excused or did not see: in the whole branch, or until that is judged, in each landed task."""
    return list(dict.fromkeys(caveat for report in sprint.landed_reports() for caveat in report.caveats))


def outputs(places: Places, sprint: Sprint) -> dict[str, str]:
    folder = exports_folder(places, sprint)
    files = {name: str(folder / file) for name, file in OUTPUT_FILES.items() if (folder / file).is_file()}
    texts = {
        "worktree": str(folder) if not sprint.cleaned and folder.is_dir() else "",
        "brief": sprint.brief,
        "answer": sprint.inspection,
        "pull_request": sprint.pull_request.pushed.url
        if sprint.pull_request
        else sprint.shipped and sprint.shipped.url,
    }
    return files | {name: text for name, text in texts.items() if text}


def _task(task: Task) -> dict[str, object]:
    known = {"reason": task.reason, "commit": task.commit, "kept_on": task.kept_on}
    fields = {"id": task.id, "state": task.state, "title": task.requirement.title, "attempt": task.effort.attempt}
    return fields | {name: value for name, value in known.items() if value}


def execution_status(sprint: Sprint) -> str:
    tasks = sprint.tasks.values()
    if any(task.active and task.effort.escalated for task in tasks):
        return "ESCALATED"
    came_to_nothing = sprint.outcome in ("failed", "discarded") or {task.state for task in tasks} == {State.SKIPPED}
    is_refused = sprint.pause and sprint.pause.reason in ("refused", "error")
    if came_to_nothing or is_refused or (sprint.status != "running" and any(task.state in STUCK for task in tasks)):
        return "BLOCKED"
    if (request := sprint.open_request) and not (request.seen and ci_state(request.seen.checks) == "passed"):
        return "IN_PROGRESS"
    is_built = sprint.tasks and all(task.state in (State.COMPLETED, State.SKIPPED) for task in tasks)
    return "PASS" if is_built or sprint.is_over else "IN_PROGRESS"


def spent(sprint: Sprint, seconds: float | None = None) -> str:
    return ", ".join(filter(None, [duration(sprint.seconds if seconds is None else seconds), spend(sprint.usage)]))


def heading(sprint: Sprint) -> str:
    where = "" if sprint.is_over else f" in {sprint.phase.name}, on the branch {sprint.branch}"
    waivers = len(sprint.waivers) + sum(len(task.waivers) for task in sprint.completed())
    counts = ((len(open_concerns(sprint)), "open concern"), (waivers, "waiver"))
    but = " and ".join(counted(number, noun) for number, noun in counts if number)
    return (
        f"Execution Status: {execution_status(sprint)}{but and f', with {but}'}\n"
        f"  Sprint {sprint.id}: {sprint.standing}{where}.\n"
        f"  Spent: {spent(sprint)}. Budget: {sprint.budget}."
    )


def lines(places: Places, sprint: Sprint) -> Iterator[str]:
    yield heading(sprint)
    if sprint.tasks:
        yield "\nTask Board"
        yield from board(sprint)
    if sprint.status == "running":
        from gatewright.engine.views import under_way

        if speaking := list(under_way.lines(places.repo.state_dir, sprint)):
            yield "\nNow"
            yield from (f"  {line}" for line in speaking)
    if noted := [one_line(str(each), 300) for each in open_concerns(sprint)]:
        yield "\nOpen concerns"
        yield from (f"  {line}" for line in first_few(noted, _CONCERNS_SHOWN))
    if verification := list(_verification(sprint)):
        yield "\nVerification"
        yield from (f"  {line}" for line in verification)
    files = outputs(places, sprint)
    wanted = {
        "specification": sprint.by_planner and sprint.phase is Phase.PLAN,
        "retrospective": True,
        "worktree": sprint.phase >= Phase.REVIEW,
    }
    if shown := [f"  {name}: {files[name]}" for name in wanted if wanted[name] and name in files]:
        yield "\nFiles"
        yield from shown
    if said := list(hints.lines(sprint)):
        yield from ("", *said)


def board(sprint: Sprint) -> Iterator[str]:
    from gatewright.domain.rules.lanes import lanes  # `status --json` has no need of the rules

    states = {
        name: lane if lane in ("paused", "interrupted", "limited") else sprint.tasks[name].state
        for name, lane in lanes(sprint).items()
    }
    id_width, state_width = max(map(len, states)), max(map(len, states.values()))
    for task in sprint.tasks.values():
        commit = f"  {task.commit[:8]}" if task.commit and task.state is State.COMPLETED else ""
        yield f"  {task.id:{id_width}}  {states[task.id]:{state_width}}  {task.requirement.title}{commit}"
        if task.state in STUCK:
            said = [line for line in task.reason.splitlines() if line.strip() and not line.startswith("  |")]
            yield from (f"      {one_line(line, 300)}" for line in said[:_REASON_LINES])
            if ids := [each.id for each in waivable(sprint, task)]:
                yield f"      Ids for `task waive`: {one_line(', '.join(first_few(ids, _IDS_SHOWN)), 1000)}"
            if task.kept_on:
                yield f"      Its work is on the branch {task.kept_on}."


def _verification(sprint: Sprint) -> Iterator[str]:
    if (report := sprint.latest_report) and report.tests_passed is not None:
        coverage = "" if report.coverage_pct is None else f", coverage {report.coverage_pct:.0f}%"
        yield f"Last test run: {report.tests_passed} passed, {report.tests_failed or 0} failed{coverage}"
    if sprint.branch_report:
        yield f"Gates on the whole branch: {wording.shown_verdict(sprint.branch_report)}"
    yield from (f"  {one_line(caveat, 600)}" for caveat in caveats(sprint))
    yield from map(review.title, review.results(sprint))
    if degraded := next((result for result in reversed(review.results(sprint)) if result.degradation_reason), None):
        yield from (line.strip() for line in review.lines(degraded)[-2:])
