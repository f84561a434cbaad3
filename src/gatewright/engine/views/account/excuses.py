"""What was waived, sampled, skipped or excused, and what the person is warned of."""

from collections.abc import Collection, Iterator

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding, Report, Status, Waiver
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.check.formats import wording
from gatewright.engine.views import phrases, review, status
from gatewright.engine.views.account.model import Excuse


def waived_findings(sprint: Sprint) -> Iterator[tuple[str, Finding, Waiver]]:
    """Each once, with its task, or none for the whole branch."""
    seen = set()
    for task, report in (*((each.id, each.report) for each in sprint.completed()), ("", sprint.whole_report)):
        for finding in (each for gate in (report.gates if report else ()) for each in gate.findings):
            if finding.waived and finding.id not in seen:
                seen.add(finding.id)
                yield task, finding, finding.waived


def excuses(sprint: Sprint, shown_with_old_tests: Collection[Waiver]) -> Iterator[Excuse]:
    for task, finding, waiver in waived_findings(sprint):
        if waiver not in shown_with_old_tests:
            yield Excuse("waived" if waiver.by == "person" else "allowed", gist(finding), wording.excuse(waiver), task)
    for each in sprint.tasks.values():
        if each.state is State.SKIPPED:
            yield Excuse("skipped", f"{each.id} was skipped: {each.requirement.title}")
        for dropped in each.blind.dropped:
            yield Excuse("dropped", f"the blind test {dropped.test.id} was dropped, as {dropped.reason}", task=each.id)
    yield from (Excuse("not seen", caveat) for caveat in status.caveats(sprint))
    for reason in dict.fromkeys(result.degradation_reason for result in review.results(sprint)):
        yield from [Excuse("degraded", "The experts were not independent", reason)] if reason else []
    yield from _skipped_gates(sprint.landed_reports())


def _skipped_gates(reports: list[Report]) -> Iterator[Excuse]:
    ran = {gate.name for report in reports for gate in wording.applied(report)}
    reasons = {gate.name: gate.summary for report in reports for gate in wording.gates_with(report, Status.SKIP)}
    by_reason = grouped((reason or "it does not apply", name) for name, reason in reasons.items() if name not in ran)
    yield from (Excuse("skipped", ", ".join(names), reason) for reason, names in by_reason.items())


def warnings(sprint: Sprint) -> Iterator[str]:
    yield from sprint.warnings
    for report in sprint.landed_reports():
        # What the behaviour gate found has a section of its own.
        yield from map(gist, wording.warnings(*(gate for gate in report.gates if gate.name != "behaviour")))
        yield from report.notes


def gist(finding: Finding) -> str:
    return f"{finding.place}: {phrases.first_sentence(finding.message)}".removeprefix(": ")
