"""The checkboxes of a Markdown file, as steps."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial

from gatewright.domain.errors import UsageError
from gatewright.domain.grouping import grouped
from gatewright.domain.text import counted
from gatewright.specs.boxes import BOXLESS, Box, boxless, check_mark, checkbox, task_heading
from gatewright.specs.markdown import Heading, Line, by_nearest, lines_of, prose
from gatewright.specs.plan import MAX_TASKS, Names, Section, Step, slug, walk
from gatewright.specs.source import Document, Source

MAX_DEPTH = 20
MAX_CITATIONS = 200_000
_AMOUNT = re.compile(r"\W*\d+(?:\.\d+)?[A-Za-z]?\**(?: (?![-\u2013—])|$)")
_ENTRY = re.compile(r"(?:[-*+]|\d+[.)]) +(?![✅✓✔]|~~|\W{0,3}\[.{0,3}\](?!\())\S")
_IN_A_TABLE = re.compile(r"\|\s*(?:- )?\[ \]")


class Checklist:
    def __init__(self, source: Source, document: Document) -> None:
        self.source, self.document = source, document
        self.lines, self._citations = lines_of(document), 0
        self.boxes = self._scan(checkbox)
        if not any(box.label for box in self.boxes):
            others = next(filter(None, (self._scan(partial(boxless, start)) for start in BOXLESS)), [])
            if others and (others[0].label.startswith("T") or not self.boxes):
                self.boxes = others
        self._nest()
        outer = [box for box in self.boxes if not box.parent]
        self.is_numbered = 2 * sum(bool(box.label) for box in outer) > len(outer)
        if not self.is_of_a_folder:
            for box in (box for box in self.boxes if _AMOUNT.match(box.text) and not (box.parent and box.parent.label)):
                box.label, box.title = "", box.text  # "404 page" and "3D view" begin with no id
        self._name()

    @property
    def is_of_a_folder(self) -> bool:
        """Whether it may be the task list of the files beside it. A TODO.md has nothing to do with those."""
        return self.is_numbered or self.document.name == "tasks.md"

    def take_headings_as_tasks(self) -> None:
        """For a file whose tasks are headings such as `### Task 1: …`. Checkboxes below one say if it is done."""
        self.boxes = self._scan(lambda line: task_heading(line) or checkbox(line))
        self._nest()
        for box in (box for box in self.boxes if not box.is_task_heading):
            box.label, box.title = "", box.text
        self._name()
        below: dict[Box, bool] = {}
        for box in reversed(self.boxes):
            box.done = below.get(box, box.done) if box.is_task_heading else box.done
            if box.is_task_heading and box not in below:
                box.tick = box.tick or check_mark(box.own_lines[0])
            if box.parent:
                below[box.parent] = below.get(box.parent, True) and box.done and below.get(box, True)

    def leave_out(self, lines: Collection[Line]) -> None:
        """The checkboxes on these lines are criteria."""
        self.boxes = [box for box in self.boxes if box.own_lines[0] not in lines]

    def nest_by_number(self) -> None:
        """2.1 is a child of 2, however it is indented."""
        latest: dict[str, Box] = {}
        for box in (box for box in self.boxes if box.label):
            box.parent = latest.get(box.label.rpartition(".")[0]) or box.parent
            latest[box.label] = box

    def apart_from(self, tops: Iterable[Step]) -> list[Line]:
        taken = {line for box in walk(tops) if isinstance(box, Box) for line in box.own_lines}
        return [line for line in self.lines if line not in taken]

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
        units = grouped((_heading(box, level, is_unit), box) for box in tops)
        told = by_nearest(set(filter(None, units)), (line for line in self.apart_from(tops) if not line.is_heading))
        context: dict[Heading | None, str] = {heading: prose(lines) for heading, lines in told.items()}
        return [
            Section("", heading.title if heading else boxes[0].title, [*boxes], context.get(heading, ""))
            for heading, boxes in units.items()
        ]

    def notes(self, tops: Iterable[Step], why: str = "with no id, ") -> list[str]:
        """Says which open checkboxes are not tasks, so that none is left out in silence."""
        tasks = set(walk(tops))
        left = [box.line for box in self.boxes if box not in tasks and not box.done]
        left += [line.number for line in self.lines if line.is_code and (box := checkbox(line)) and not box.done]
        left += [line.number for line in self.lines if _IN_A_TABLE.search(line.text)]
        what = f"{counted(len(left), 'open checkbox', 'open checkboxes')} {why}in code or in a table"
        notes = [f"Not read as tasks: {what}, from line {min(left)} on."] if left else []
        can_tick = any(task.tick for task in tasks)
        return notes if can_tick else [*notes, "Its tasks have no checkboxes, so none will be ticked."]

    @cached_property
    def title(self) -> str:
        stated = re.match(r"---\s+(?:.*\n){0,20}?title: *[\"']?(.*?)[\"']?\r?\n", self.document.text[:2000])
        headed = (line.under[0].title for line in self.lines if line.under and line.under[0].level == 1)
        return next(headed, stated[1] if stated else "")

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

    def _nest(self) -> None:
        above: list[Box] = []
        for box in self.boxes:
            box.details = prose(box.own_lines[1:])
            while above and not _holds(above[-1], box):
                above.pop()
            self._check_depth(len(above), box)
            box.parent = above[-1] if above else None
            above.append(box)

    def _name(self) -> None:
        names, counts = Names(), Counter[Box | None]()
        for box in self.boxes:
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


def without_a_box(lines: Iterable[Line]) -> list[str]:
    """A note on the outermost list entries among these lines, which their writer may have meant as tasks."""
    entries = [line.number for line in lines if not line.is_code and _ENTRY.match(line.text)]
    what = counted(len(entries), "list entry", "list entries")
    return [f"Read as context, not as tasks: {what} with no checkbox, from line {min(entries)} on."] if entries else []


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
