"""One line of Markdown as a task: a checkbox, or a heading or a bullet that stands for one."""

import re
from dataclasses import dataclass, field

from gatewright.specs.markdown import Heading, Line, plain
from gatewright.specs.plan import Edit, Step

_DONE = "xX\u0445\u0425\u00d7✓✔✅"
_MARK = " ✅"
_BOX = re.compile(
    r"\s*+(?:>\s*+)?(?:#{1,6}\s++)?(?:(?:[-*+•]|(?P<ordinal>\d{1,4}(?:\.\d{1,4}){0,5})[.)]?)\s*+)?(?:\*\*)?"
    rf"\\?\[(?: (?=\S ?\]))?(?P<mark>[{_DONE}~/>!?-]|\s{{0,3}}) ?\\?\](?!\(\S*\))(?P<optional>\\?\*(?=[\s\d]))?\s*+"
)
_TAGS = r"(?:\[[^\[\]]{1,30}\](?!\()\s*+){0,8}"
_ID = re.compile(
    rf"(?P<optional>\\?\* ?(?=\d))?[*_`~]{{0,4}}(?P<before>{_TAGS})[*_`\[]{{0,2}}(?:(?i:task) )?"
    r"(?P<id>[Tt]-?\d{1,5}[A-Za-z]?(?:[.-][A-Za-z]?\d{1,5}[a-z]?|-[A-Za-z]{1,8}\b){0,3}(?![A-Za-z\d])"
    r"|\d{1,4}[A-Za-z]?(?:\.\d{1,4}[A-Za-z]?|\.[a-z]\b){0,8}+(?=[\s.:)*\\\]\uff0e、]|$|[^\x00-\x7f]))"
    rf"[\\*_`\].:)\uff0e\uff1a、]{{0,4}}?(?=[^\\*\].:)\uff0e\uff1a、]|$)\s*+(?:[-\u2013—:]\s++)?(?P<after>{_TAGS})"
)
TASK_HEADING = re.compile(
    r"#{2,6}\s++[^\w\n]{0,8}(?:x\] )?(?:\w{1,12} [\dA-Z.]{1,5} ?[-\u2013—:/·,] ?)?"
    r"(?:task|t[âa]che|tarefa|tarea|aufgabe|задача|任[务務]|タスク|작업) ?#?"
    r"(?P<id>[A-Z]{0,3}-?\d{1,4}[a-z]?(?:[.-][A-Z]?\d{1,4}[a-z]?){0,3}|(?-i:[A-Z]))(?![a-z\d\u2013-])\**\s*+[.:\uff1a)\u2013—-]?",
    re.I,
)
_FINISHED = re.compile(r"✅|\[[xX]\]|[(\[] ?(?i:done|completed?)\b|\b(?:DONE|COMPLETED?)\W*$")
BOXLESS = (
    re.compile(r"#{2,6}\s++(?=\*{0,2}(?:(?:Task )?T\d{3}|Task \d))", re.I),
    re.compile(r"(?:[-*+]|\d+\.)\s++(?=\*{0,2}T\d{3}[a-z]?\*{0,2}(?::| \[| [-\u2013—] | [A-Z][a-z]))"),
)


@dataclass(eq=False)
class Box(Step):
    text: str = ""  # all that follows the checkbox
    label: str = ""  # the id as it is written, if there is one
    tags: tuple[str, ...] = ()
    indent: int = 0
    under: tuple[Heading, ...] = ()
    own_lines: list[Line] = field(default_factory=list)
    parent: "Box | None" = None

    @property
    def line(self) -> int:
        return self.own_lines[0].number

    @property
    def is_task_heading(self) -> bool:
        return bool(TASK_HEADING.match(self.own_lines[0].text))


def checkbox(line: Line) -> Box | None:
    if not (found := _BOX.match(line.text)) or not (text := line.text[found.end() :].strip()):
        return None
    box = _titled(line, text, found["ordinal"] or "")
    box.done = bool(found["mark"]) and found["mark"] in _DONE
    box.optional |= bool(found["optional"])
    start, end = found.span("mark")
    box.tick = Edit(line.offset_of(start), line.offset_of(end - 1) + 1 if end > start else line.offset_of(start), "x")
    return box


def boxless(start: re.Pattern[str], line: Line) -> Box | None:
    """Some files make each task a heading or a plain bullet."""
    if not (found := start.match(line.text)):
        return None
    box = _titled(line, line.text[found.end() :], "")
    box.done = "✅" in line.text or "X" in box.tags
    return box


def task_heading(line: Line) -> Box | None:
    if not (found := TASK_HEADING.match(line.text)):
        return None
    title, own = plain(line.text[found.end() :]) or line.under[-1].title, checkbox(line)
    box = Box("", title.removesuffix(_MARK), line.offset, label=found["id"], under=line.under[:-1], own_lines=[line])
    box.done, box.tick = bool(_FINISHED.search(line.text[:500])), own.tick if own else None
    return box


def check_mark(heading: Line) -> Edit:
    """For a task that has no checkbox, and would otherwise be built again."""
    end = heading.offset_of(len(heading.text.rstrip()) - 1) + 1
    return Edit(end, end, _MARK)


def _titled(line: Line, text: str, ordinal: str) -> Box:
    box = Box("", text, line.offset, text=text, label=ordinal, indent=line.indent, own_lines=[line])
    box.under = line.under[:-1] if line.is_heading else line.under
    if found := _ID.match(text):
        label = found["id"]
        box.label, box.optional = "T" + label[1:] if label[0] == "t" else label, bool(found["optional"])
        box.tags = tuple(re.findall(r"\[([^\]]+)\]", (found["before"] + found["after"]).upper()))
        box.title = text[found.end() :] or text
    if box.title.count("**") % 2:
        box.title = box.title.replace("**", "", 1).strip()
    return box
