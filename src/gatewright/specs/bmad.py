"""BMAD: one story or quick spec in a file, with its acceptance criteria and the tasks that cite them."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from gatewright.specs.acceptance import ACCEPTANCE, Block, Criteria, blocks
from gatewright.specs.boxes import Box
from gatewright.specs.checklist import Checklist, in_file_order, without_a_box
from gatewright.specs.markdown import Heading, Line, by_heading, entries, prose
from gatewright.specs.plan import Plan, Section, Step

_TITLE = re.compile(r"\W*(?:(?:user )?story\b|tech[- ]?spec\b|故事|스토리|hist[oó]ria\b)", re.I)
_OWN_HEADING = re.compile(r"\W*(?:story$|tasks ?(?:/|&|and) ?(?:sub-?tasks|acceptance)|dev agent record)", re.I)
_TASKS = re.compile(
    r"\b(?:(?:sub-?)?tasks?|t[âa]ches|tare[fa]a?s|aufgaben|задачи)\b|任[务務]|タスク|작업|태스크"
    r"|^\W*(?:implementation (?:plan|steps|checklist)|review (?:findings|follow-?ups))",
    re.I,
)
# What is written there repeats the criteria and the tasks, or reports on them.
_RECORD = re.compile(r"\W*(?:dev (?:agent record|notes)|qa\b|(?:senior developer|code) review|change ?log)", re.I)
_NUMBERED = re.compile(r"(?:(?:phase|step|part) )?\d+[.:\uff1a]? ", re.I)
_LABEL = re.compile(r"\*\*[^*]{1,60}\*\*:?\s*$")
_IS_DONE = re.compile(r"^\W*status\W+(?:done|completed?)\b", re.I | re.M)
_CITATION = re.compile(r" ?[(\[\uff08]ACs?\b[^()]{0,200}[)\]\uff09]", re.I)


def recognises(checklist: Checklist) -> bool:
    headings = [line.under[-1].title for line in checklist.lines if line.is_heading]
    is_titled = bool(headings and _TITLE.match(headings[0]))
    if checklist.document.name == "tasks.md" or not (is_titled or any(map(_OWN_HEADING.match, headings))):
        return False
    of_tasks = _lines_of_tasks(checklist)
    return any(box.own_lines[0] in of_tasks for box in checklist.boxes) or len(_criteria_blocks(checklist)) == 1


def read(checklist: Checklist) -> Plan:
    criteria, listings = Criteria(), _criteria_blocks(checklist)
    for block in listings:
        criteria.add(block)
    listed = {line for block in listings for line in (block.label, *block.lines)}
    of_tasks = _lines_of_tasks(checklist) - listed

    def is_task(box: Box) -> bool:
        return box.own_lines[0] in of_tasks

    if not any(map(is_task, checklist.boxes)):
        checklist.take_headings_as_tasks()
    checklist.leave_out(listed)
    tops = checklist.nested(is_task)
    citations = criteria.citations(checklist)
    for top in tops:
        citations.link(top, citations.within(top.under[-1].title) if top.under else ())
    sections = _sections(tops, checklist.title) or _without_boxes(checklist, of_tasks, criteria)
    for step in (section.steps[0] for section in sections):
        step.done |= not step.tick and bool(_IS_DONE.search(checklist.document.text[:2000]))
    notes = checklist.notes(tops, "outside its tasks, ")
    notes += without_a_box(of_tasks) if any(top.tick for top in tops) else []
    notes += [] if criteria.found else ["No acceptance criteria were found."]
    context = prose(line for line in checklist.apart_from(tops) if line not in listed and not _is_report(line))
    return Plan(in_file_order(sections), criteria.found, [checklist.document.file], context, notes)


def _criteria_blocks(checklist: Checklist) -> list[Block]:
    found = list(blocks(checklist.lines, ACCEPTANCE))
    own = [each for each in found if not any(_RECORD.match(heading.title) for heading in each.label.under[1:])]
    depths = [len(each.label.under) + (not each.label.is_heading) for each in own]
    least = min(depths, default=0)
    return [each for each, depth in zip(own, depths, strict=True) if depth == least] or found[:1]


def _lines_of_tasks(checklist: Checklist) -> set[Line]:
    """Under the highest headings that speak of tasks. One deep in another chapter is that chapter's business."""
    levels = {line: _level_of_tasks(line.under) for line in checklist.lines}
    highest = min(filter(None, levels.values()), default=None)
    return {line for line, level in levels.items() if level == highest} if highest else set(_labelled(checklist.lines))


def _labelled(lines: list[Line]) -> Iterator[Line]:
    """Some stories have a line in bold, such as `**Tasks:**`, in the place of each heading."""
    is_of_tasks = False
    for line in lines:
        if line.is_heading or (_LABEL.match(line.text) and not re.search(r"\d", line.text)):
            is_of_tasks = not line.is_heading and bool(_TASKS.search(line.text))
        elif is_of_tasks:
            yield line


def _level_of_tasks(under: tuple[Heading, ...]) -> int | None:
    chapters = takewhile(lambda each: not _RECORD.match(each.title), (each for each in under if each.level > 1))
    return next((each.level for each in chapters if _TASKS.search(each.title)), None)


def _is_report(line: Line) -> bool:
    return any(_RECORD.match(each.title) and "notes" not in each.title.lower() for each in line.under[1:])


def _without_boxes(checklist: Checklist, of_tasks: set[Line], criteria: Criteria) -> list[Section]:
    """The tasks are numbered headings or a numbered list, or else the story is one task."""
    lines = [line for line in checklist.lines if line in of_tasks]
    parts = ((each.title, body) for each, body in by_heading(lines).items() if _NUMBERED.match(each.title))
    texts = [f"{title}\n{prose(body[1:])}" for title, body in parts] or [text for _, text in entries(lines)]
    steps, citations = [], criteria.citations(checklist)
    for number, text in enumerate(texts, 1):
        title, _, details = text.partition("\n")
        steps.append(Step(str(number), title, number, details=details, criteria=citations.within(text)))
    whole = Step("story", checklist.title or "The story", 0, criteria=tuple(each.id for each in criteria.found))
    return [Section(step.id, step.title, [step]) for step in steps or [whole]]


def _sections(tops: list[Box], whole: str) -> list[Section]:
    """One for each task. Bare checkboxes in a row are the edits of one change, and cannot land apart."""

    def unit(top: Box) -> object:
        is_bare = top.tick and not top.children and not _CITATION.search(top.title)
        return top.under if is_bare else top

    sections = []
    for _, run in groupby(tops, unit):
        first, *others = run
        parts = [each.title for each in first.under if each.level > 2 and not _TASKS.fullmatch(each.title)]
        title = (parts[-1] if parts else whole or first.title) if others else first.title
        title = re.sub(r"(?i)^task [\d.]+\W+", "", _CITATION.sub("", title)).replace("**", "")
        sections.append(Section("" if others else first.label, title, [first, *others]))
    return sections
