"""What the formats say alike."""

from gatewright.domain.report import (
    WAIVED,
    Depth,
    Difference,
    Evidence,
    Finding,
    GateResult,
    Proof,
    Report,
    Status,
    Waiver,
)
from gatewright.domain.text import counted

_STOPPED_EARLY = {
    Depth.QUICK: "This quick check stopped before the whole test suite.",
    Depth.SUITE: "This check stopped after the test suite, before coverage and the gates that follow.",
}
_WAIVED_BY = {
    "person": "waived by a person",
    "spec": "allowed by the spec",
    "delphi": "allowed by the Delphi review",
    "trailer": "waived by a commit trailer",
    "history": "not this change's own",
}
_ON_BASE = {
    "passed": "It passes without the change too",
    "failed": "It fails without the change",
    "crashed": "It crashes without the change",
    "missing": "It cannot run without the change",
}


def standing(proof: Proof) -> str:
    return f"{proof.result}, tagged only ({proof.untried})" if proof.untried else proof.result


def shown_by(evidence: Evidence) -> list[str]:
    """What the experiments showed of a test, a sentence for each."""
    caught = evidence.fault and f"It caught a bug that was planted at {evidence.fault}"
    said = (_ON_BASE.get(evidence.on_base), caught, evidence.flaw and f"It {evidence.flaw}")
    return [f"{each.rstrip('.')}." for each in said if each]


def gates_with(report: Report, *statuses: Status) -> list[GateResult]:
    return [gate for status in statuses for gate in report.gates if gate.status is status]


def applied(report: Report) -> list[GateResult]:
    return [gate for gate in report.gates if gate.status is not Status.SKIP]


def blocking(gate: GateResult) -> list[Finding]:
    return [finding for finding in gate.findings if finding.blocks]


def warnings(*gates: GateResult) -> list[Finding]:
    return [each for gate in gates for each in gate.findings if each.severity == "warning" and each.waived is None]


def waived(report: Report) -> list[tuple[Finding, str]]:
    """Each waived finding, with who let it through and why."""
    return [(each, excuse(each.waived)) for gate in report.gates for each in gate.findings if each.waived]


def shown_verdict(report: Report) -> str:
    """A run in which no gate applied, or one was waived, lets work through, but must not look like a pass."""
    if not applied(report):
        return Status.SKIP
    return WAIVED if report.verdict is Status.PASS and any(gate.is_waived for gate in report.gates) else report.verdict


def excuse(waiver: Waiver) -> str:
    return ": ".join(filter(None, [_WAIVED_BY[waiver.by], waiver.reason]))


def changed(difference: Difference) -> str:
    return f"`{difference.function}` behaves otherwise, " + (
        "as intended" if difference.intended else "and no new test says so"
    )


def conclusion(report: Report) -> str:
    """What follows the verdict: how many gates ended in each way, and whether the check stopped early."""
    total = len(applied(report))
    tally = [f"{len(gates_with(report, Status.PASS))} of {counted(total, 'gate')} passed"]
    if by_waiver := sum(gate.is_waived for gate in report.gates):
        tally[0] += f" ({by_waiver} only by a waiver)"
    late = sum(gate.out_of_time for gate in gates_with(report, Status.SKIP))
    counts = {
        "failed": len(gates_with(report, Status.FAIL)),
        "could not run": len(gates_with(report, Status.ERROR)),
        "ran out of time": late,
        "skipped": len(gates_with(report, Status.SKIP)) - late,
    }
    tally += [f"{count} {verb}" for verb, count in counts.items() if count]
    sentence = f"{', '.join(tally)}." if total or late else "no gate applied, so nothing was checked."
    return f"{sentence} {_STOPPED_EARLY.get(report.depth, '')}".strip()
