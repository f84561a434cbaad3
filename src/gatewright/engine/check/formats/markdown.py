"""For a pull request. Whatever a tool or an agent wrote stays text: no markup, link or mention."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from gatewright.domain.report import Difference, Evidence, Finding, GateResult, Proof, Report, Status
from gatewright.domain.text import one_line
from gatewright.engine.check.formats import Origin, wording

_CELL_LIMIT = 500
# Five sections of this size fit into GitHub's 65,536 characters for a comment.
_SECTION_LIMIT = 11_000
_TESTS_SHOWN = 3
DIFFERENCE_HEADS = ("Function", "Call", "Before", "After", "Intended")
_CODE = re.compile(r"(`[^`]+`)")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&!$#]|^[-+=]|(?<=\d)[.)](?!\S)")
# No backslash stops GitHub from linking a mention, an issue or an address. An invisible joiner does.
_LINKED = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_RESULTS = {
    "passed": "passed",
    "failed": "**failed**",
    "untested": "**no test**",
    "unproven": "**not proven**",
    "manual": "try by hand",
}


def render(report: Report, origin: Origin | None = None) -> str:
    heading, conclusion, *each_gate = gates(report, "Gatewright")
    waived = [f"{_item(finding)} ({escaped(excuse)})" for finding, excuse in wording.waived(report)]
    warnings = [_item(finding) for finding in wording.warnings(*report.gates)]
    blocks = [
        heading,
        conclusion,
        *(f"**Not seen:** {escaped(caveat)}" for caveat in report.caveats),
        *(f"Note: {escaped(note)}" for note in report.notes),
    ]
    if rows := list(map(difference, report.behaviour)):
        blocks += ["### Behaviour that changed", table(DIFFERENCE_HEADS, rows), "### Gates"]
    blocks += each_gate
    if rows := [criterion(each, _result(each)) for each in report.proofs]:
        blocks += ["### Criteria", table(("Criterion", "Test", "Result"), rows)]
    if waived:
        blocks += ["### Waived and allowed", bounded(waived)]
    if warnings:
        blocks += [f"<details><summary>Warnings ({len(warnings)})</summary>", bounded(warnings), "</details>"]
    return "\n\n".join(blocks)


def gates(report: Report, title: str) -> list[str]:
    """The verdict, its sentence, each gate, and what blocks."""
    every = wording.gates_with(report, Status.FAIL, Status.ERROR, Status.PASS, Status.SKIP)
    to_fix = [f"{_item(each)} {code(each.id)}" for gate in every for each in wording.blocking(gate)]
    return [
        f"## {escaped(title)}: {wording.shown_verdict(report)}",
        wording.conclusion(report).replace("no gate", "No gate"),
        table(("Gate", "Result", "Summary"), [row(escaped(g.name), _status(g), escaped(g.summary)) for g in every]),
        *(["### To fix", bounded(to_fix)] if to_fix else []),
    ]


def sections(lists: Mapping[str, Sequence[str]], room: int = _SECTION_LIMIT) -> Iterator[str]:
    """An item that starts with a space lies under the one before it."""
    for heading, items in lists.items():
        listed = [f"{'  ' if item.startswith(' ') else ''}- {escaped(item)}" for item in items]
        yield from [f"## {heading}", bounded(listed, room)] if items else []


def escaped(text: str, limit: int = _CELL_LIMIT) -> str:
    """One line that shows as `text`, in a paragraph or a table's cell. What stands in backticks stays code."""
    pieces = _CODE.split(one_line(text, limit))
    return "".join(piece if number % 2 and "|" not in piece else _plain(piece) for number, piece in enumerate(pieces))


def _plain(text: str) -> str:
    return _LINKED.sub("&#8288;", _MARKUP.sub(r"\\\g<0>", text))


def code(text: str) -> str:
    return escaped(f"`{text}`")


def _status(gate: GateResult) -> str:
    if gate.is_waived:
        return "**Waived**"
    return f"**{gate.status}**" if gate.status in (Status.FAIL, Status.ERROR) else gate.status


def _item(finding: Finding) -> str:
    return " ".join(filter(None, ["-", finding.place and code(finding.place), escaped(finding.message)]))


def difference(each: Difference) -> str:
    return row(*map(code, (each.function, each.call, each.before, each.after)), "yes" if each.intended else "**no**")


def _result(proof: Proof) -> str:
    return escaped(wording.standing(proof)) if proof.basis else _RESULTS[proof.result]


def criterion(proof: Proof, result: str) -> str:
    every = proof.evidence or [Evidence(test=test) for test in proof.tests]
    tests = [
        line
        for each in every[:_TESTS_SHOWN]
        for line in (*map(code, (each.test, *each.assertions[:_TESTS_SHOWN])), *map(escaped, wording.shown_by(each)))
    ]
    if more := every[_TESTS_SHOWN:]:
        tests.append(f"and {len(more)} more")
    return row(escaped(f"{proof.criterion}: {proof.text}"), "<br>".join(tests), result)


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table(heads: Sequence[str], rows: Sequence[str]) -> str:
    return bounded([row(*heads), row(*["---"] * len(heads)), *rows])


def bounded(lines: Sequence[str], limit: int = _SECTION_LIMIT) -> str:
    fitting = sum(total <= limit for total in accumulate(len(line) + 1 for line in lines))
    rest = [f"\n{len(lines) - fitting} more are in the JSON report."] if lines[fitting:] else []
    return "\n".join([*lines[:fitting], *rest])
