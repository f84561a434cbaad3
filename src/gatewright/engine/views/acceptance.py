"""What the person sees at UAT."""

from collections.abc import Iterator

from gatewright.domain.report import Difference, Proof
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.evidence import completed_requirements, whole_change
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import WARNING, counted, one_line
from gatewright.engine.check.formats import wording
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import blind, review, status
from gatewright.repo import commits

_STAT_LINES = 40
_TESTS_SHOWN = 2


def proofs(sprint: Sprint) -> list[Proof]:
    """One for every criterion of the completed tasks, also where the alignment gate is off."""
    # Until the whole branch is judged, a task's proof is that of the gate run which let it land.
    reports = [sprint.branch_report] if sprint.branch_report else [task.report for task in sprint.completed()]
    found = {(each.requirement, each.criterion): each for report in reports if report for each in report.proofs}
    return [
        found.get((owner.id, each.id))
        or Proof(owner.id, each.id, each.text, "manual" if owner.goes_to_uat(each) else "untested")
        for owner in (*completed_requirements(sprint), *whole_change(sprint))
        for each in owner.criteria
    ]


def exceptions(sprint: Sprint) -> list[str]:
    """What was skipped, waived or allowed."""
    tasks = sprint.tasks.values()
    skipped = [f"{task.id} was skipped: {task.requirement.title}" for task in tasks if task.state is State.SKIPPED]
    allowed = [(task.id, each) for task in sprint.completed() for each in (*task.test_changes, *task.waivers)]
    allowed += [("the whole branch", each) for each in sprint.waivers]
    excused = [f"{owner}: {each.shown}, {wording.excuse(each)}" for owner, each in allowed]
    return [*skipped, *blind.dropped(sprint), *excused]


def second_opinions(sprint: Sprint) -> list[str]:
    return [f"{each.criterion}: {said}" for each in proofs(sprint) if (said := blind.checked(sprint, each))]


def warnings(sprint: Sprint) -> list[str]:
    return [note.removeprefix(WARNING) for note in sprint.notes if note.startswith(WARNING)]


def lines(places: Places, sprint: Sprint) -> Iterator[str]:
    stat = commits.diff(places.repo, sprint.base, sprint.head.commit, stat=True).splitlines()
    hidden = [f" and {counted(len(stat) - _STAT_LINES - 1, 'more file')}"] if stat[_STAT_LINES + 1 :] else []
    every = proofs(sprint)
    result, report = sprint.result_of(sprint.walkthrough_topic), sprint.branch_report
    sections = {
        f"The change (`git diff {sprint.base[:10]} {sprint.branch}`)": [*stat[:-1][:_STAT_LINES], *hidden, *stat[-1:]],
        "Behaviour that changed": [_difference(each) for each in report.behaviour] if report else [],
        "Try it, or edit it, in": [str(status.exports_folder(places, sprint))],
        "Proof": [_proof(each) for each in every if each.result != "manual"],
        "Blind tests": second_opinions(sprint),
        "To try by hand": [
            f"{each.criterion}  {one_line(each.text, 300)}" for each in every if each.result == "manual"
        ],
        "Skipped, waived or allowed": exceptions(sprint),
        "Gates": [f"{report.verdict}: {wording.conclusion(report)}", *report.caveats, *report.notes] if report else [],
        "Warnings": warnings(sprint),
        "Review": review.lines(result) if result else [],
        "Learnings for AGENTS.md": [str(each) for each in sprint.learnings() if each.permanent],
    }
    for heading, body in sections.items():
        if body:
            yield f"\n{heading}"
            yield from (f"  {line.strip()}" for line in body)


def _difference(each: Difference) -> str:
    said = f"{one_line(each.call, 200)} gave {one_line(each.before)}, and now gives {one_line(each.after)}"
    return f"{each.file}:{each.line}  {'intended' if each.intended else 'NOT intended'}: {said}"


def _proof(proof: Proof) -> str:
    tests = "".join(f"\n      {line}" for line in wording.evidence_lines(proof, _TESTS_SHOWN))
    return f"{proof.criterion}  {wording.standing(proof)}: {one_line(proof.text, 200)}{tests}"
