"""Requirement, criterion, test, result and commit: what the person accepts or rejects."""

from collections.abc import Iterator
from typing import Any

from gatewright.domain.board import State
from gatewright.domain.evidence import whole_change
from gatewright.domain.report import Proof, Report
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import Sprint
from gatewright.engine.views import acceptance
from gatewright.web.chronicle import Chronicle

_Proofs = dict[tuple[str, str], Proof]


def proof(chronicle: Chronicle) -> dict[str, Any]:
    sprint = chronicle.sprint
    return {
        "requirements": list(requirements(sprint)),
        "exceptions": acceptance.exceptions(sprint),
        "diff": f"diff/{sprint.base}/{sprint.head.commit}" if sprint.landings else None,
    }


def requirements(sprint: Sprint) -> Iterator[dict[str, Any]]:
    """Until the whole branch is judged, a task's proof is that of the gate run which let it land."""
    of_branch = _proofs(sprint.branch_report)
    for task in sprint.tasks.values():
        if task.state is State.COMPLETED:
            yield _requirement(task.requirement, task.commit, of_branch or _proofs(task.report))
        else:
            yield _requirement(task.requirement, None, {}, "skipped" if task.state is State.SKIPPED else "pending")
    for shared in whole_change(sprint):
        is_judged = sprint.branch_report is not None
        yield _requirement(shared, sprint.head.commit if is_judged else None, of_branch, "" if is_judged else "pending")


def _proofs(report: Report | None) -> _Proofs:
    return {(each.requirement, each.criterion): each for each in report.proofs} if report else {}


def _requirement(owner: Requirement, commit: str | None, proofs: _Proofs, unbuilt: str = "") -> dict[str, Any]:
    criteria = []
    for each in owner.criteria:
        found = proofs.get((owner.id, each.id))
        result = found.result if found else unbuilt or ("manual" if owner.goes_to_uat(each) else "untested")
        criteria.append({"id": each.id, "text": each.text, "result": result, "tests": found.tests if found else ()})
    return {"id": owner.id, "title": owner.title, "commit": commit, "unbuilt": unbuilt, "criteria": criteria}
