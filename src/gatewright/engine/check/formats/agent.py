"""For a coder's next attempt: only what blocks, with the tools' own words."""

from itertools import zip_longest
from textwrap import indent

from gatewright.domain.report import Finding, Report, Status
from gatewright.domain.text import counted, one_line, printable, shortened
from gatewright.engine.check.formats import wording

_SENTENCE_LIMIT = 700
_DETAIL_LIMIT = 1500
_ROOM_FOR_COUNT = 40


def findings_for_agent(report: Report, limit: int = 12_000) -> str:
    """At most `limit` characters, and empty if nothing blocks."""
    gates = wording.gates_with(report, Status.FAIL, Status.ERROR)
    sections = [[one_line(f"{gate.status} {gate.name}: {gate.summary}", _SENTENCE_LIMIT).rstrip(":")] for gate in gates]
    room = limit - sum(len(section[0]) + _ROOM_FOR_COUNT for section in sections)
    found = [wording.blocking(gate) for gate in gates]
    # The gates take turns, so that a hundred lint findings do not crowd out the one failing test.
    for turn in zip_longest(*found):
        for section, finding in zip(sections, turn, strict=True):
            # Details may fill the first half; the second is kept for the other findings' sentences.
            if finding and len(entry := _entry(finding, with_detail=room > limit // 2)) < room:
                section.append(entry)
                room -= len(entry) + 1
    for section, findings in zip(sections, found, strict=True):
        if left_out := len(findings) - len(section[1:]):
            section.append(f"- and {counted(left_out, 'more finding')}")
    return "\n\n".join("\n".join(section) for section in sections)[:limit]


def _entry(finding: Finding, with_detail: bool) -> str:
    sentence = f"- {one_line(finding.placed, _SENTENCE_LIMIT)}"
    detail = shortened(printable(finding.detail).strip(), _DETAIL_LIMIT) if with_detail else ""
    return f"{sentence}\n{indent(detail, '  | ')}" if detail else sentence
