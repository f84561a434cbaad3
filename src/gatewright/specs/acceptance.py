"""Acceptance criteria that stand in the same file as the tasks, however they are laid out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from gatewright.domain.spec import Criterion
from gatewright.specs.checklist import Checklist
from gatewright.specs.citations import Citations
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.markdown import Heading, Line, plain
from gatewright.specs.plan import Names

ACCEPTANCE = (
    r"acceptance(?: criteri\w+| scenarios?)?|ACs?|crit\w+ d[e'\u2019i] ?ac\w+|akzeptanzkriterien|критерии при[её]мки"
    r"|[验驗]收(?:标准|標準|条件|條件)?|受け?入れ?(?:基準|条件)|(?:인수|수용|수락|승인) ?(?:기준|조건)"
)
ANY_CRITERIA = rf"{ACCEPTANCE}|(?:success|exit|completion|done) criteria|definition of done|done when"
_ASIDE = r"(?: ?[(\uff08][^()]{0,80}[)\uff09])?"
_START = r"\s*+(?:#{1,6}\s++|>\s*+)?(?:(?P<bullet>[-*+•])\s++)?"
_BOX = r"(?:\[.?\]\s*+)?[^\w\s`\"'(\[]{0,4} ?[*_]{0,2}"
_NUMBER = r"\d{1,4}(?:[.-]\d{1,4}){0,3}[a-z]?\b"
_LEAD = re.compile(
    rf"{_START}(?:[*_]{{0,2}}(?P<number>\d{{1,4}}(?:\.\d{{1,4}})++\.?|\d{{1,4}}[a-z]?[.)、])[*:]{{0,3}}(?!\d)\s*+)?{_BOX}"
    rf"(?:[\[`]?(?:(?:AC|CA|criterion|scenario)[ #_-]{{0,2}}(?:[A-Z]{{1,8}}-)?(?P<mark>{_NUMBER})"
    rf"|(?P<dotted>\d+(?:\.\d+)+)(?=:))[\]`*_.:\uff1a)]{{0,4}}\s*+(?:[-\u2013—]\s++)?)?",
    re.I,
)
_GIVEN = re.compile(r"(?:given|scenario(?: outline)?(?=:)|étant donné|dado|假设|给定)(?![a-z])", re.I)
_GOES_ON = re.compile(r"(?:when|then|and|but|quand|alors|et|quando|cuando|então|entonces)\b|当|那么|并且", re.I)
_LABEL = re.compile(r"\s*+(?:[-*+] )?\*\*[^*]{1,100}(?::\*\*|\*\*:|\*\*\s*$)")
_CITES = re.compile(
    rf"\bACs?(?![a-z])(?:[\s:\uff1a#,&/+*~\u2013、-]|ACs?|and\b|to\b|through\b|{_NUMBER}){{1,200}}", re.I
)
_Style = Literal["marked", "numbered", "bullet", "given"]


@dataclass
class _Entry:
    style: _Style
    line: Line
    numbers: list[str]
    texts: list[str]


@dataclass
class Block:
    """A heading or a label such as `**Acceptance criteria:**`, with what it lists."""

    label: Line
    inline: str
    lines: list[Line]


@dataclass
class Criteria:
    found: list[Criterion] = field(default_factory=list)
    _numbers: dict[str, list[str]] = field(default_factory=dict)
    _names: Names = field(default_factory=Names)

    def add(self, block: Block, prefix: str = "AC-") -> tuple[str, ...]:
        before = len(self.found)
        for numbers, text in _entries(block):
            numbers = [re.sub(r"\b0+(?=\d)", "", each) for each in numbers] or [str(len(self.found) + 1)]
            place = numbers[0] if prefix == "AC-" else len(self.found) - before + 1
            self.found.append(criterion(self._names.unique(f"{prefix}{place}"), text))
            self._numbers[self.found[-1].id] = numbers
        return tuple(each.id for each in self.found[before:])

    def citations(self, checklist: Checklist) -> Citations:
        """For `(AC: 1, 3)`, `AC #2` and `AC1-AC4`. Story 2.3 may call its first criterion 2.3.1, and cite it as 1."""
        stated = {number for own in self._numbers.values() for number in own}
        short = {name: {each.rpartition(".")[2] for each in own} - stated for name, own in self._numbers.items()}
        return Citations(checklist, {name: [*own, *short[name]] for name, own in self._numbers.items()}, self._cited_in)

    def _cited_in(self, line: str) -> str:
        if self.found and re.search(r"(?i)\bACs?:? all\b|\ball ACs?\b", line):
            return "-".join(self._numbers[each.id][0] for each in (self.found[0], self.found[-1]))
        return re.sub(r"(?i)ACs?-?|[#*]|(?<![\d.])0+(?=\d)", "", " ".join(_CITES.findall(line[:2000])))


def blocks(lines: Sequence[Line], names: str) -> Iterator[Block]:
    """Each list that is called by one of `names`."""
    name = rf"(?:{names}){_ASIDE}"
    sort = r"(?:(?:\w+ ){1,2}(?=\w+ criteri))?"  # "Invite acceptance" is a feature
    heading = re.compile(rf"[\W\d]*{sort}{name}(?: checklist| for .*| ?[-\u2013—:/] .*)?\W*$", re.I)
    label = re.compile(
        rf"\s*+(?:[-*+] )?(?:\*\*(?:\w+ [\d.]+ )?|[*_]{{0,2}}){name}(?:[*_]{{0,2}} ?[:\uff1a][*_]{{0,2}}|\*\*\s*$)",
        re.I,
    )
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        after = (lines[later] for later in range(at, len(lines)))
        if line.is_heading and line.under[-1].level > 1 and heading.match(line.under[-1].title[:200]):
            block = Block(line, "", list(_under_heading(line.under[-1], after)))
        elif not line.is_code and (found := label.match(line.text)):
            block = Block(line, plain(line.text[found.end() :]), list(_under_label(line, found.end(), after)))
        else:
            continue
        if not re.fullmatch(r"[\W\d]+|all", block.inline):  # `AC: 1, 2` only cites some
            at += len(block.lines)
            yield block


def _under_heading(heading: Heading, after: Iterator[Line]) -> Iterator[Line]:
    return takewhile(lambda line: heading in line.under, after)


def _under_label(label: Line, end: int, after: Iterator[Line]) -> Iterator[Line]:
    """A label that is itself an entry of a list, or has its text beside it, owns only what is indented below it."""
    is_closed = bool(label.text[end:].strip()) or label.text.lstrip().startswith(("- ", "* ", "+ "))
    has_text = False
    for line in after:
        if line.text.strip() and not line.is_code:
            if line.is_heading or line.text.startswith("---") or line.indent < label.indent + is_closed:
                return
            style, _, text = _start(line)
            is_other = style in (None, "bullet") and line.indent == label.indent and not _GOES_ON.match(text)
            if is_other and (re.match(r"step \d", text, re.I) or (not style and (has_text or _LABEL.match(line.text)))):
                return
            has_text = True
        yield line


def _start(line: Line) -> tuple[_Style | None, list[str], str]:
    """What kind of entry the line could begin, the numbers that it bears, and its words."""
    lead = _LEAD.match(line.text)
    assert lead
    numbers = [each.rstrip(".)、").replace("-", ".") for each in lead.group("mark", "number", "dotted") if each]
    text = plain(line.text[lead.end() :])
    if lead["mark"] or numbers:
        return "marked" if lead["mark"] and not lead["number"] else "numbered", numbers, text
    if _GIVEN.match(text):
        return "given", [], text
    return "bullet" if lead["bullet"] and not _GOES_ON.match(text) else None, [], text


def _entries(block: Block) -> list[tuple[list[str], str]]:
    prose = [line for line in block.lines if line.text.strip() and not line.text.startswith("---")]
    listed = _listed(prose, in_code=False) or _listed(prose, in_code=True)
    found = [(each.numbers, "\n".join(filter(None, each.texts))) for each in listed] or list(_rows(prose))
    if found:
        return [*([([], block.inline)] if block.inline.rpartition(":")[2] else []), *found]
    text = "\n".join(filter(None, [block.inline, *(plain(line.text) for line in prose)]))
    return [([], text)] if text else []


def _listed(lines: list[Line], in_code: bool) -> list[_Entry]:
    """With `in_code`, scenarios in a block of Gherkin count too."""
    entries: list[_Entry] = []
    current: _Entry | None = None
    for line in lines:
        style, numbers, text = _start(line)
        if line.is_code and not (in_code and style in ("given", "marked")):
            style = None
        if current and _ends(current, line, style):
            current = None
        if style and not (current and _holds(current, line, style, numbers, text)):
            entries.append(current := _Entry(style, line, numbers, [text]))
        elif current and not line.text.lstrip().startswith(("```", "~~~")):
            current.texts.append(plain(line.text))
    return entries


def _ends(entry: _Entry, line: Line, style: _Style | None) -> bool:
    """A heading, or a label between two lists, belongs to no entry above it."""
    if line.is_heading:
        return not (entry.line.is_heading and entry.line.under[-1] in line.under)
    is_label = not style and not line.is_code and line.indent <= entry.line.indent and _LABEL.match(line.text)
    is_listed = entry.style in ("numbered", "bullet") and not entry.line.is_heading
    return bool(is_listed and is_label and not _GOES_ON.match(_start(line)[2]))


def _holds(entry: _Entry, line: Line, style: _Style, numbers: list[str], text: str) -> bool:
    """Whether a line that could begin an entry is a part of this one."""
    if entry.line.is_heading and entry.style != "given":
        return True
    if line.indent > entry.line.indent + 1:
        return True
    if entry.style == "marked":
        return style != "marked" or numbers[0].startswith(f"{entry.numbers[0]}.")
    if style == "given":  # the first one under a title is that title's
        has_given = any(re.search(r"\b(?:given|then)\b", each, re.I) for each in entry.texts)
        return entry.style != "bullet" and not has_given and not text.lower().startswith("scenario")
    if entry.style == "given":
        return style != "marked" and not entry.line.text.lstrip().startswith(("- ", "* ", "+ "))
    return (entry.style, style) == ("numbered", "bullet")


def _rows(lines: list[Line]) -> Iterator[tuple[list[str], str]]:
    """Of a table, without its head."""
    rows = [line.text.strip(" |") for line in lines if line.text.lstrip().startswith("|")]
    for row, following in zip(rows, [*rows[1:], "end"], strict=False):
        if row.strip("-:| ") and following.strip("-:| "):
            first, _, rest = plain(row).partition("|")
            number = re.fullmatch(rf"(?:AC)?[ #-]*({_NUMBER}) ?", first, re.I)
            yield ([number[1]], rest.strip()) if number else ([], plain(row))
