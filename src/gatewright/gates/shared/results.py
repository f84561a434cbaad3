"""Turns what a gate found into its result."""

from collections.abc import Iterable

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult, Status
from gatewright.domain.text import counted


def conclude(
    name: str,
    findings: Iterable[Finding],
    summary: str = "",
    *,
    tool: str | None = None,
    metric: float | None = None,
    threshold: float | None = None,
    caveats: Iterable[str] = (),
    notes: Iterable[str] = (),
) -> GateResult:
    """FAIL if a finding blocks, else PASS. A missed threshold needs a finding too, so that it can be waived."""
    found = tuple(sorted(findings, key=lambda finding: (not finding.blocks, finding.file or "", finding.line or 0)))
    return GateResult(
        name=name,
        status=Status.FAIL if any(finding.blocks for finding in found) else Status.PASS,
        summary=summary or _tally(found),
        tool=tool,
        metric=metric,
        threshold=threshold,
        findings=found,
        caveats=tuple(caveats),
        notes=tuple(notes),
    )


def skipped(name: str, reason: str, caveats: Iterable[str] = (), notes: Iterable[str] = ()) -> GateResult:
    return GateResult(name=name, status=Status.SKIP, summary=reason, caveats=tuple(caveats), notes=tuple(notes))


def errored(name: str, cause_and_fix: str, findings: Iterable[Finding] = (), *, tool: str | None = None) -> GateResult:
    return GateResult(name=name, status=Status.ERROR, summary=cause_and_fix, tool=tool, findings=tuple(findings))


def timed(result: GateResult, *, is_late: bool) -> GateResult:
    """What ran out of time may have failed, and has never passed."""
    status = Status.SKIP if is_late and result.status is Status.PASS else result.status
    return replace(result, status=status, out_of_time=is_late)


def _tally(findings: tuple[Finding, ...]) -> str:
    kinds = ["allowed change" if finding.waived else f"new {finding.severity}" for finding in findings]
    counts = (
        counted(kinds.count(kind), kind) for kind in ("new error", "new warning", "allowed change") if kind in kinds
    )
    return ", ".join(counts)


def percent(part: int, whole: int) -> float:
    """Rounded down to a tenth, so that a figure below a threshold never shows as the threshold."""
    return part * 1000 // whole / 10
