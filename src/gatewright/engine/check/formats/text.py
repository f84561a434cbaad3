"""For a terminal. What blocks comes last, next to the prompt."""

import shlex
from collections.abc import Iterator, Sequence

import click

from gatewright.domain.grouping import grouped
from gatewright.domain.pictures import one_by_one
from gatewright.domain.report import HIDDEN_REGRESSION, WAIVED, Finding, GateResult, Proof, Report, Status
from gatewright.domain.text import counted, first_few, one_line, printable
from gatewright.engine.check.formats import Origin, wording

_FINDINGS_SHOWN = 10
_WARNINGS_SHOWN = 5
_PROOFS_SHOWN = 20
_DETAILS_SHOWN = 3
_DETAIL_LINES = 6
_SENTENCE_LIMIT = 700
_BRIEF_LIMIT = 200
_MARGIN = " " * 7
_COLOURS = {
    "PASS": "green",
    "FAIL": "red",
    "ERROR": "magenta",
    "warn": "yellow",
    "waived": "yellow",
    "but": "yellow",
    WAIVED: "yellow",
}


def render(report: Report, origin: Origin | None = None) -> str:
    verdict = wording.shown_verdict(report) if wording.applied(report) else report.verdict
    lines = [*_behaviour(report), *_passed(report), *_skipped(report), *_proofs(report), *_warnings(report)]
    lines += _screenshots(report, origin) if origin else ()
    lines += [_row("note", note) for note in report.notes]
    for excuse, found in grouped((excuse, finding) for finding, excuse in wording.waived(report)).items():
        lines += [_row("waived", finding.placed, _BRIEF_LIMIT) for finding in found]
        lines.append(_MARGIN + one_line(excuse, _SENTENCE_LIMIT))
    for gate in wording.gates_with(report, Status.ERROR, Status.FAIL):
        lines += ["", *_stopped(gate)]
    lines += [
        "",
        f"{_label(verdict)}: {wording.conclusion(report)}",
    ]
    lines += [_row("but" if report.verdict is Status.PASS else "also", caveat) for caveat in report.caveats]
    if any(map(wording.blocking, report.gates)):
        lines.append("Fix each finding. If one is wrong, a person can waive it by the id in its brackets.")
    lines += _allowing_all(report) if origin else ()
    return "\n".join(lines).lstrip("\n")


def _allowing_all(report: Report) -> Iterator[str]:
    """One change of an interface may reach more tests than are shown, and each finding names only its own."""
    found = [each for gate in report.gates for each in wording.blocking(gate) if each.rule == HIDDEN_REGRESSION]
    if len(found) > 1:
        by_file = grouped((each.file or each.subject, each.subject) for each in found)
        patterns = (file if len(tests) > 1 else tests[0] for file, tests in by_file.items())
        yield f"If all {len(found)} old tests change on purpose, check again with:"
        options = " ".join(f"--allow-test-change {shlex.quote(each)}" for each in patterns)
        yield "  " + printable(options).replace("\n", "?")


def _label(word: str) -> str:
    return click.style(word, fg=_COLOURS.get(word), bold=word in _COLOURS and word.isupper())


def _row(label: str, text: str, limit: int = _SENTENCE_LIMIT) -> str:
    return f"{_label(label)}{_MARGIN[len(label) :]}{one_line(text, limit)}"


def _behaviour(report: Report) -> Iterator[str]:
    for each in report.behaviour:
        yield _row("info" if each.intended else "warn", f"{each.file}:{each.line}: {wording.changed(each)}")
        yield from (f"{_MARGIN}  | {line[:_BRIEF_LIMIT]}" for line in printable(each.input).split("\n"))
        yield from (
            f"{_MARGIN}  {side} {printable(said)}" for side, said in (("before:", each.before), ("after: ", each.after))
        )
    yield from [""] * bool(report.behaviour)


def _screenshots(report: Report, origin: Origin) -> Iterator[str]:
    for picture in one_by_one(each for each in report.screenshots if not each.is_unchanged):
        if file := origin.file_of(picture.hash):
            yield _row("see", f"{picture.caption}: {file}")


def _passed(report: Report) -> Iterator[str]:
    """Gates with a figure or a remark get a line each, and the rest share one."""
    gates = [gate for gate in wording.gates_with(report, Status.PASS) if not gate.is_waived]
    if plain := [gate.name for gate in gates if not gate.summary]:
        yield _row(Status.PASS, ", ".join(plain))
    yield from (_row(Status.PASS, f"{gate.name}: {gate.summary}") for gate in gates if gate.summary)
    for gate in (each for each in report.gates if each.is_waived):
        yield _row(WAIVED, f"{gate.name}: {gate.summary}".removesuffix(": "))


def _skipped(report: Report) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for gate in wording.gates_with(report, Status.SKIP):
        by_reason.setdefault(gate.summary or "does not apply", []).append(gate.name)
    yield from (_row(Status.SKIP, f"{', '.join(names)}: {reason}") for reason, names in by_reason.items())


def _proofs(report: Report) -> Iterator[str]:
    """A criterion that is not proven has a finding instead."""
    passed = sorted((each for each in report.proofs if each.basis), key=lambda each: bool(each.untried))
    for proof in passed[:_PROOFS_SHOWN]:
        yield _row("proof", f"{proof.criterion} {wording.standing(proof)}: {proof.text}", _BRIEF_LIMIT)
        for line in [] if proof.untried else _evidence(proof):
            yield f"{_MARGIN}| {printable(line)[:_SENTENCE_LIMIT]}"
    if rest := passed[_PROOFS_SHOWN:]:
        yield f"{_MARGIN}and {counted(len(rest), 'more proof')}; --format json lists them all"


def _evidence(proof: Proof) -> list[str]:
    """Its best test, with the first assertions and what it showed indented below."""
    if not proof.evidence:
        return first_few(proof.tests, 1)
    best, *others = proof.evidence
    shown = (f"  {line}" for line in (*first_few(best.assertions, 3), " ".join(wording.shown_by(best))) if line)
    return [best.test, *shown, *([f"and {counted(len(others), 'more test')}"] if others else [])]


def _warnings(report: Report) -> Iterator[str]:
    """Each gate shows its first few, so that a talkative one hides no other."""
    for gate in (gate for gate in report.gates if gate.name != "behaviour"):
        found = wording.warnings(gate)
        yield from (_row("warn", each.placed, _BRIEF_LIMIT) for each in found[:_WARNINGS_SHOWN])
        yield from _rest(found[_WARNINGS_SHOWN:], f"more {gate.name} warning")


def _stopped(gate: GateResult) -> Iterator[str]:
    yield _row(gate.status, f"{gate.name}: {gate.summary}" if gate.summary else gate.name)
    found = wording.blocking(gate)
    for number, finding in enumerate(found[:_FINDINGS_SHOWN]):
        yield f"{_MARGIN}- {one_line(finding.placed, _SENTENCE_LIMIT)} [{one_line(finding.id)}]"
        if number < _DETAILS_SHOWN:
            # The bar keeps a tool's words from passing for a verdict, or for a command to a CI service.
            said = [line.rstrip() for line in printable(finding.detail).splitlines() if line.strip()]
            yield from (f"{_MARGIN}  | {line[:_BRIEF_LIMIT]}" for line in said[-_DETAIL_LINES:])
    yield from _rest(found[_FINDINGS_SHOWN:], "more finding")


def _rest(findings: Sequence[Finding], noun: str) -> Iterator[str]:
    if findings:
        yield f"{_MARGIN}and {one_line(counted(len(findings), noun))}; --format json lists them all"
