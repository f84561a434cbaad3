"""The checkboxes of a Markdown file, as steps."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

from gatewright.domain.errors import UsageError
from gatewright.domain.text import counted
from gatewright.specs.markdown import Heading, Line, lines_of, prose
from gatewright.specs.plan import MAX_TASKS, Edit, Names, Section, Step, slug, walk
from gatewright.specs.source import Document, Source

MAX_DEPTH = 20
MAX_CITATIONS = 200_000
_DONE = "xX\u0445\u0425\u00d7✓✔✅"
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
_BOXLESS = (
    re.compile(r"#{2,6}\s++(?=\*{0,2}(?:(?:Task )?T\d{3}|Task \d))", re.I),
    re.compile(r"(?:[-*+]|\d+\.)\s++(?=\*{0,2}T\d{3}[a-z]?\*{0,2}(?::| \[| [-\u2013—] | [A-Z][a-z]))"),
)


@dataclass(eq=False)
class Box(Step):
    label: str = ""  # the id as it is written, if there is one
    tags: tuple[str, ...] = ()
    indent: int = 0
    under: tuple[Heading, ...] = ()
    own_lines: list[Line] = field(default_factory=list)
    parent: "Box | None" = None

    @property
    def line(self) -> int:
        return self.own_lines[0].number


class Checklist:
    def __init__(self, source: Source, document: Document) -> None:
        self.source, self.document = source, document
        self.lines, self._citations = lines_of(document), 0
        self.boxes = self._scan(_box)
        if not any(box.label for box in self.boxes):
            boxless = next(filter(None, (self._scan(partial(_boxless, start)) for start in _BOXLESS)), [])
            if boxless and (boxless[0].label.startswith("T") or not self.boxes):
                self.boxes = boxless
        self._name()

    def beside(self, names: tuple[str, ...], content: re.Pattern[str]) -> Document | None:
        """Another file of the spec: by its usual name, or else by what it holds."""
        folder = self.document.folder
        paths = (path for path in self.source.children(folder) if path.lower().endswith(".md"))
        others = (self.source.neighbour(path) for path in paths if path != self.document.file)
        return self.source.named(folder, *names) or next((d for d in others if d and content.search(d.text)), None)

    def files(self, *read: Document | None) -> list[str]:
        guides = (self.source.find(self.document.folder, name) for name in ("design.md", "plan.md", "data-model.md"))
        return list(dict.fromkeys([self.document.file, *(each.file for each in read if each), *filter(None, guides)]))

    def count_citations(self, more: int) -> None:
        """Any task may cite every criterion, so the product of the two is bounded."""
        self._citations += more
        if self._citations > MAX_CITATIONS:
            raise self._refusal(f"its tasks cite criteria more than {MAX_CITATIONS:,} times.", "split it.", 1)

    def nested(self, is_task: Callable[[Box], object]) -> list[Box]:
        """The outermost tasks, with their children in place. Another box inside a task is a detail of it."""
        tops, depths = [], dict[Box, int]()
        for box in self.boxes:
            box.is_item = bool(is_task(box))
            if box.parent and box.parent in depths:
                box.parent.children.append(box)
                depths[box] = depths[box.parent] + 1
                self._check_depth(depths[box], box)
            elif box.is_item:
                tops.append(box)
                depths[box] = 0
        return tops

    def sections(self, tops: list[Box], is_unit: re.Pattern[str] | None = None) -> list[Section]:
        """One for each heading that `is_unit`, or else of the highest level that tells the items apart."""
        level = next((n for n in range(1, 7) if len({_heading(box, n, None) for box in tops}) > 1), 6)
        grouped: dict[Heading | None, list[Step]] = {}
        for box in tops:
            grouped.setdefault(_heading(box, level, is_unit), []).append(box)
        taken = {line for box in walk(tops) if isinstance(box, Box) for line in box.own_lines}
        context: dict[Heading | None, list[Line]] = {heading: [] for heading in grouped}
        for line in self.lines:
            owner = next((heading for heading in reversed(line.under) if heading in grouped), None)
            if owner and line not in taken and not line.is_heading:
                context[owner].append(line)
        return [
            Section("", heading.title if heading else steps[0].title, steps, prose(context[heading]))
            for heading, steps in grouped.items()
        ]

    def notes(self, tops: Iterable[Step]) -> list[str]:
        """Says which open checkboxes are not tasks, so that none is left out in silence."""
        tasks = set(walk(tops))
        left = [box.line for box in self.boxes if box not in tasks and not box.done]
        left += [line.number for line in self.lines if line.is_code and (box := _box(line)) and not box.done]
        what = counted(len(left), "open checkbox", "open checkboxes")
        notes = [f"Not read as tasks: {what} with no id or in a code block, from line {min(left)} on."] if left else []
        return notes if self.boxes[0].tick else [*notes, "Its tasks have no checkboxes, so none will be ticked."]

    @cached_property
    def title(self) -> str:
        return next((line.under[0].title for line in self.lines if line.under and line.under[0].level == 1), "")

    def _scan(self, as_box: Callable[[Line], Box | None]) -> list[Box]:
        boxes: list[Box] = []
        current, after_gap = None, False
        for line in self.lines:
            if not line.is_code and (box := as_box(line)):
                boxes.append(current := box)
            elif current and _goes_on(current, line, after_gap):
                current.own_lines.append(line)
            else:
                current = None
            after_gap = not line.text.strip()
            if len(boxes) > MAX_TASKS:
                raise self._refusal(f"it holds more than {MAX_TASKS:,} tasks.", "split it.", line.number)
        return boxes

    def _name(self) -> None:
        """Nest the boxes by indentation, and give each an id of its own."""
        names, counts, above = Names(), Counter[Box | None](), list[Box]()
        for box in self.boxes:
            box.details = prose(box.own_lines[1:])
            while above and not _holds(above[-1], box):
                above.pop()
            self._check_depth(len(above), box)
            box.parent = above[-1] if above else None
            above.append(box)
            box.id = names.unique(box.label) if box.label else ""
        for box in (box for box in self.boxes if not box.id):
            counts[box.parent] += 1
            box.id = names.unique(f"{box.parent.id + '.' if box.parent else 'item-'}{counts[box.parent]}")

    def _check_depth(self, depth: int, box: Box) -> None:
        if depth > MAX_DEPTH:
            raise self._refusal(f"it is nested more than {MAX_DEPTH} levels deep.", "flatten it.", box.line)

    def _refusal(self, problem: str, fix: str, line: int) -> UsageError:
        return UsageError(problem, fix, file=self.document.file, line=line)


def in_file_order(sections: list[Section]) -> list[Section]:
    """Give the sections ids of their own, and let each item need the one before it, unless both are marked [P]."""
    names, before, side_by_side = Names(), tuple[str, ...](), list[str]()
    for number, section in enumerate(sections, 1):
        section.id = names.unique(slug(section.id) or str(number))
        before, side_by_side = tuple(side_by_side[-1:]) or before, []
        for step in (step for step in walk(section.steps) if step.is_item):
            if isinstance(step, Box) and "P" in step.tags:
                step.needs = before
                side_by_side.append(step.id)
            else:
                step.needs, before, side_by_side = tuple(side_by_side) or before, (step.id,), []
    return sections


def _heading(box: Box, level: int, is_unit: re.Pattern[str] | None) -> Heading | None:
    units = [each for each in box.under if is_unit and each.level > 1 and is_unit.search(each.title)]
    return next(iter(units or reversed([each for each in box.under if each.level <= level])), None)


def _holds(outer: Box, inner: Box) -> bool:
    if outer.own_lines[0].is_heading:
        return outer.own_lines[0].under[-1] in inner.under
    return outer.under == inner.under and inner.indent > outer.indent + 1


def _goes_on(box: Box, line: Line, after_gap: bool) -> bool:
    if box.own_lines[0].is_heading:
        return box.own_lines[0].under[-1] in line.under
    if line.is_heading or line.text.startswith("---"):
        return False
    is_inside = line.indent > box.indent or not line.text.strip() or (line.is_code and box.own_lines[-1].is_code)
    return is_inside or not after_gap or line.text.lstrip().startswith(("- ", "* ", "+ "))


def _box(line: Line) -> Box | None:
    if not (found := _BOX.match(line.text)) or not (text := line.text[found.end() :].strip()):
        return None
    box = _titled(line, text, found["ordinal"] or "")
    box.done = bool(found["mark"]) and found["mark"] in _DONE
    box.optional |= bool(found["optional"])
    start, end = found.span("mark")
    box.tick = Edit(line.offset_of(start), line.offset_of(end - 1) + 1 if end > start else line.offset_of(start), "x")
    return box


def _boxless(start: re.Pattern[str], line: Line) -> Box | None:
    """Some files make each task a heading or a plain bullet."""
    if not (found := start.match(line.text)):
        return None
    box = _titled(line, line.text[found.end() :], "")
    box.done = "✅" in line.text or "X" in box.tags
    return box


def _titled(line: Line, text: str, ordinal: str) -> Box:
    box = Box("", text, line.offset, label=ordinal, indent=line.indent, own_lines=[line])
    box.under = line.under[:-1] if line.is_heading else line.under
    if found := _ID.match(text):
        label = found["id"]
        box.label, box.optional = "T" + label[1:] if label[0] == "t" else label, bool(found["optional"])
        box.tags = tuple(re.findall(r"\[([^\]]+)\]", (found["before"] + found["after"]).upper()))
        box.title = text[found.end() :] or text
    if box.title.count("**") % 2:
        box.title = box.title.replace("**", "", 1).strip()
    return box
