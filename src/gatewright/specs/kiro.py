"""Kiro: numbered tasks in `tasks.md`, which cite the numbered criteria of `requirements.md`."""

import re
from collections.abc import Iterator

from gatewright.domain.spec import Criterion
from gatewright.specs.boxes import Box
from gatewright.specs.checklist import Checklist, in_file_order
from gatewright.specs.citations import Citations
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.markdown import Line, by_nearest, entries, lines_of, plain
from gatewright.specs.plan import Names, Plan, Section, Step, walk
from gatewright.specs.source import Document
from gatewright.specs.wording import Kind, kind_of

_WORD = r"(?:requirements?|requ[ie]\w{1,9}|req|exigences?|anforderung(?:en)?|требовани\w|要件|要求|需求|요구 ?사항)"
_REQUIREMENT = re.compile(rf"\W*{_WORD}[ #:-]{{0,3}}0*(\d{{1,4}}(?:\.\d{{1,4}})?[a-z]?)(?![a-z\d])", re.I)
_NUMBERED = re.compile(r"\W*(?:[^\W\d]+[ -]?){0,2}?0*(\d{1,4}(?:\.\d{1,4})?)(?!\d)")
_ACCEPTANCE = re.compile(r"\W*(?:acceptance criteri|验收|驗收|受け?入れ?|인수|수용|승인|crit\w+ d)", re.I)
_CITES = re.compile(rf"(?:^\W*|[_*(])(?:{_WORD}|validates|验证|検証)[*_ ]{{0,3}}[:\uff1a](.*)", re.I)
_COMPANION = re.compile(rf"^#+ {_WORD} ?\d", re.I | re.M)


def _companion(checklist: Checklist) -> Document | None:
    return checklist.beside(("requirements.md", "bugfix.md"), _COMPANION)


def recognises(checklist: Checklist) -> bool:
    if any(_CITES.search(box.details[-200:]) for box in checklist.boxes if box.label):
        return True
    has_parents = checklist.document.name == "tasks.md" and any(box.label.isdigit() for box in checklist.boxes)
    return (has_parents and checklist.is_numbered) or (checklist.is_of_a_folder and _companion(checklist) is not None)


def read(checklist: Checklist) -> Plan:
    document = _companion(checklist)
    lines = lines_of(document) if document else []
    criteria, stories = _criteria(lines)
    is_numbered = any(box.label for box in checklist.boxes)
    for box in (box for box in checklist.boxes if box.label and "." not in box.label):
        box.parent = None
    checklist.nest_by_number()
    tops = checklist.nested(lambda box: box.label or not is_numbered)
    numbers = {each.id: (each.id, each.id.rpartition(".")[0], each.id.partition(".")[0]) for each in criteria}
    citations = Citations(checklist, numbers, lambda line: found[1] if (found := _CITES.search(line)) else "")
    for top in tops:
        citations.link(top)
    _list_leaves(tops)
    sections = _sections(tops) if is_numbered else checklist.sections(tops)
    for section in sections:
        cited = dict.fromkeys(name.rpartition(".")[0] for step in walk(section.steps) for name in step.criteria)
        section.context = "\n".join(filter(None, [section.context, *map(stories.get, list(cited)[:10])]))
    opening = [plain(line.text) for line in lines if _is_introduction(line)]
    notes = checklist.notes(tops) + ([] if criteria else ["No criteria were found in a requirements.md."])
    context = "\n".join(filter(None, [checklist.title, *opening]))
    return Plan(in_file_order(sections), criteria, checklist.files(document), context, notes)


def _is_introduction(line: Line) -> bool:
    return bool(line.under) and not line.is_heading and line.under[-1].title.lower() in ("introduction", "glossary")


def _criteria(lines: list[Line]) -> tuple[list[Criterion], dict[str, str]]:
    criteria, stories, names = [], {}, Names()
    for number, body in _requirements(lines):
        start = next((at for at, line in enumerate(body) if _ACCEPTANCE.match(line.text)), None)
        told = " ".join(filter(None, (plain(line.text) for line in body[1 : start or 3])))
        stories[number] = f"Requirement {number}: {told[:600]}" if told else ""
        listed = entries(body) if start is None else entries(body[start + 1 :]) or entries(body[start + 1 :], True)
        for own, text in listed:
            criteria.append(criterion(names.unique(own if "." in own else f"{number}.{own}"), text))
    if not criteria:  # a bugfix spec numbers its clauses in full, and the first of them describe the defect
        wanted = [
            line for line in lines if not (line.under and re.search("defect|current", line.under[-1].title, re.I))
        ]
        criteria = [criterion(names.unique(own), text) for own, text in entries(wanted) if "." in own]
    return criteria, stories


def _requirements(lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    headings = [line.under[-1] for line in lines if line.is_heading]
    pattern = _REQUIREMENT if any(_REQUIREMENT.match(each.title) for each in headings) else _NUMBERED
    numbers = {each: found[1] for each in headings if each.level > 1 and (found := pattern.match(each.title[:80]))}
    return ((numbers[heading], body) for heading, body in by_nearest(numbers, lines).items())


def _list_leaves(tops: list[Box]) -> None:
    """A parent holds the work itself if none of the tasks below it must build anything."""
    families = {step: [child for child in step.children if child.is_item] for step in walk(tops)}
    parents = {step: tasks for step, tasks in families.items() if tasks and step.is_item}
    for parent, tasks in parents.items():
        is_open = not all(task.done for task in tasks)
        below = [step for step in walk(tasks) if step.is_item and not step.optional]
        builds = any(kind_of(step.title) in (Kind.CODE, Kind.OPS) for step in below)
        parent.holds_work = not builds and (is_open or bool(parent.details))
        parent.is_item = parent.holds_work and not parent.done and not is_open
    # Some files list each such parent as a task, with its optional tests level with it.
    holders = [parent for parent, tasks in parents.items() if parent.holds_work and _is_flush(parent, tasks[0])]
    holders = [parent for parent in holders if all(task.optional for task in parents[parent])]
    for parent in holders if 2 * len(holders) > len(parents) else ():
        parent.is_item = True


def _is_flush(parent: Step, child: Step) -> bool:
    return isinstance(parent, Box) and isinstance(child, Box) and child.indent <= parent.indent


def _sections(tops: list[Box]) -> list[Section]:
    """One for each parent. Where the parents are headings, 2.1 and 2.2 still belong together."""
    sections: list[Section] = []
    for top in tops:
        number, dot, _ = top.label.partition(".")
        if dot and sections and sections[-1].id == number:
            sections[-1].steps.append(top)
        else:
            title = top.under[-1].title if dot and top.under and top.under[-1].level > 1 else top.title
            sections.append(Section(number, title, [top]))
    return sections
