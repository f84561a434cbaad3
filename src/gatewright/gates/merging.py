"""Makes one result of what a gate said in two stages, or in several projects, with every path from the top."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding, GateResult, Status
from gatewright.languages.runs import TestCase
from gatewright.workspace.project import Project

_PATH = re.compile(r"(?<![\w./@-])[\w@-][\w./@-]*\.\w+")
_weight = (Status.SKIP, Status.PASS, Status.ERROR, Status.FAIL).index


def lifted(result: GateResult, project: Project, name: str) -> GateResult:
    """What names no file of the project gets the project's name."""

    def placed(text: str) -> str:
        return f"{name}: {text}" if (whole := _with_paths(text, project)) == text else whole

    return replace(
        result,
        findings=tuple(lifted_finding(finding, project) for finding in result.findings),
        caveats=tuple(map(placed, result.caveats)),
        behaviour=tuple(replace(each, file=project.from_the_top(each.file)) for each in result.behaviour),
        notes=tuple(map(placed, result.notes)),
    )


def lifted_finding(finding: Finding, project: Project) -> Finding:
    if not (root := project.root):
        return finding
    message, subject = _with_paths(finding.message, project), finding.subject
    if not finding.file:
        return replace(finding, message=f"In {root}: {message}", subject=subject and root + subject)
    subject = root + subject if subject.startswith(finding.file) else subject
    return replace(finding, file=project.from_the_top(finding.file), message=message, subject=subject)


def lifted_test(test: TestCase, project: Project) -> TestCase:
    return replace(test, id=project.root + test.id, file=test.file and project.from_the_top(test.file))


def _with_paths(text: str, project: Project) -> str:
    def whole(found: re.Match[str]) -> str:
        return project.root + found[0] if found[0] in project.candidate or found[0] in project.base else found[0]

    return _PATH.sub(whole, text) if project.root else text


def merged(*results: GateResult) -> GateResult:
    """The first of the gravest, with what all of them found and left unseen."""
    return replace(
        max(results, key=lambda result: _weight(result.status)),
        out_of_time=any(result.out_of_time for result in results),
        findings=tuple(dict.fromkeys(finding for result in results for finding in result.findings)),
        caveats=tuple(dict.fromkeys(caveat for result in results for caveat in result.caveats)),
        notes=tuple(note for result in results for note in result.notes),
        seconds=round(sum(result.seconds for result in results), 3),
    )


def combined(results: Sequence[tuple[str, GateResult]]) -> GateResult:
    """By the projects' names. Counts add up, and of percentages the lowest stands."""
    every = [result for _, result in results]
    metrics = [result.metric for result in every if result.metric is not None]
    threshold = next((result.threshold for result in every if result.threshold is not None), None)
    figures = grouped(figure for result in every for figure in result.figures.items())
    return replace(
        merged(*every),
        summary=_summary(results),
        tool=", ".join(dict.fromkeys(result.tool for result in every if result.tool)) or None,
        metric=(min if threshold else sum)(metrics) if metrics else None,
        threshold=threshold,
        figures={name: (min if name.endswith("_pct") else sum)(values) for name, values in figures.items()},
        proofs=tuple(proof for result in every for proof in result.proofs),
        behaviour=tuple(each for result in every for each in result.behaviour),
    )


def _summary(results: Sequence[tuple[str, GateResult]]) -> str:
    """The gravest first. If the gate was skipped everywhere, the commonest reason."""
    ran = [(name, result) for name, result in results if result.status is not Status.SKIP]
    in_order = sorted(ran or results, key=lambda each: -_weight(each[1].status))
    names = grouped(((result.summary, name if result.status is Status.PASS else ""), name) for name, result in in_order)
    if not ran:
        return max(names, key=lambda said: len(names[said]))[0]
    return "; ".join(f"{', '.join(own)}: {summary}" for (summary, _), own in names.items() if summary)
