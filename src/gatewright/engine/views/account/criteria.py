"""Each criterion of the tasks that have landed, with its proof."""

from collections.abc import Iterator

from gatewright.domain.report import Proof
from gatewright.domain.sprint.evidence import completed_requirements, whole_change
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.check.formats import wording
from gatewright.engine.views import blind
from gatewright.engine.views.account.excuses import waived_findings
from gatewright.engine.views.account.model import Proven

_RESULTS = {"untested": "no test", "unproven": "not proven", "manual": "try by hand"}


def criteria(sprint: Sprint) -> Iterator[Proven]:
    """Also where the alignment gate is off."""
    # A fix is proven on its own change, where its test failed before. The sprint's base had no such code at all.
    tasks, whole = sprint.completed(), sprint.branch_report
    reports = [whole] if whole else [task.report for task in tasks]
    found = {(each.requirement, each.criterion): each for report in reports if report for each in report.proofs}
    for task in (task for task in tasks if task.origin != "spec" and task.report):
        for each in task.report.proofs if task.report else ():
            if found.get(key := (each.requirement, each.criterion), each).result == "passed":
                found[key] = each
    waived = {finding.subject for _, finding, waiver in waived_findings(sprint) if waiver.by == "person"}
    commits = {task.id: task.commit for task in tasks}
    for owner in (*completed_requirements(sprint), *whole_change(sprint)):
        for criterion in owner.criteria:
            unseen = Proof(
                owner.id, criterion.id, criterion.text, "manual" if owner.goes_to_uat(criterion) else "untested"
            )
            proof = found.get((owner.id, criterion.id), unseen)
            if criterion.provable and proof.result == "manual" and sprint.tasks[owner.id].origin != "person":
                continue  # whoever asked for this fix has judged it again
            standing = _RESULTS.get(proof.result) or wording.standing(proof)
            yield Proven(
                proof=proof,
                title=owner.title,
                standing=f"waived, {standing}" if criterion.id in waived and proof.result != "passed" else standing,
                checked=blind.checked(sprint, proof),
                commit=commits.get(owner.id) or sprint.head.commit,
            )
