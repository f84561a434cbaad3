"""For scripts. Fields may be added, and none may go."""

import json
from datetime import UTC, datetime
from typing import Any

from msgspec import to_builtins

from gatewright.domain.pictures import Screenshots
from gatewright.domain.report import WAIVED, Difference, Finding, GateResult, Report, Status
from gatewright.engine.check.formats import Origin, wording


def render(report: Report, origin: Origin) -> str:
    return json.dumps(as_dict(report, origin), indent=2)


def as_dict(report: Report, origin: Origin) -> dict[str, Any]:
    passed, total = len(wording.gates_with(report, Status.PASS)), len(wording.applied(report))
    return _measured(
        project=origin.project,
        generatedAt=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        commit=origin.commit,
        uncommitted=origin.is_uncommitted or None,
        language=report.language,
        base=report.base,
        tree=report.tree,
        depth=report.depth.value,
        overall=_measured(
            verdict=report.verdict.value,
            waived=wording.shown_verdict(report) == WAIVED or None,
            score=round(100 * passed / total, 1) if total else None,
            gatesPassed=passed,
            gatesTotal=total,
            coverage_pct=report.coverage_pct,
            caveats=list(report.caveats) or None,
        ),
        gates={gate.name: _gate(gate, report) for gate in report.gates},
        testAlignment=_measured(score=report.alignment_pct, criteria=to_builtins(list(report.proofs)) or None) or None,
        behaviour=[_difference(each) for each in report.behaviour],
        screenshots=[_screenshots(each, origin) for each in report.screenshots] or None,
        notes=list(report.notes) or None,
    )


def _measured(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def standing(gate: GateResult) -> dict[str, Any]:
    """A gate without its findings."""
    return _measured(
        name=gate.name,
        status=gate.status.value,
        waived=gate.is_waived or None,
        summary=gate.summary,
        tool=gate.tool,
        metric=gate.metric,
        threshold=gate.threshold,
    )


def _gate(gate: GateResult, report: Report) -> dict[str, Any]:
    return standing(gate) | _measured(
        coverage=report.coverage_pct if gate.name in ("tests", "coverage") and gate.status != Status.SKIP else None,
        warnings=len(wording.warnings(gate)),
        findings=[_finding(finding) for finding in gate.findings],
    )


def _difference(difference: Difference) -> dict[str, Any]:
    return {name: value for name, value in to_builtins(difference).items() if name != "test"}


def _screenshots(pair: Screenshots, origin: Origin) -> dict[str, Any]:
    before, after = (str((name and origin.file_of(name)) or "") for name in (pair.before, pair.after))
    return _measured(page=pair.page, width=pair.width, before=before, after=after)


def _finding(finding: Finding) -> dict[str, Any]:
    return _measured(
        id=finding.id,
        rule=finding.rule,
        severity=finding.severity,
        file=finding.file,
        line=finding.line,
        message=finding.message,
        detail=finding.detail,
        waived=finding.waived and {"by": finding.waived.by, "reason": finding.waived.reason},
    )
