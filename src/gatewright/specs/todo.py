"""A plain checklist, such as a TODO.md or a fix_plan.md. Every checkbox is a task."""

import re

from gatewright.domain.text import one_line
from gatewright.specs.acceptance import ANY_CRITERIA, Block, Criteria, blocks
from gatewright.specs.boxes import Box
from gatewright.specs.checklist import Checklist, in_file_order, without_a_box
from gatewright.specs.markdown import Heading, Line, plain, prose
from gatewright.specs.plan import Plan, Section, walk

_AFTERTHOUGHT = re.compile(r"verif|validat|\btest|checklist|\bQA\b|questions|review|prerequisite|验证|测试", re.I)
_NOT_WANTED = re.compile(r"\W*(?:out of scope|non-?goals|won'?t (?:do|fix)|not (?:doing|planned)|cancell?ed)", re.I)


def recognises(checklist: Checklist) -> bool:
    """A plan in prose may end with a list of things to check. That list is not the plan."""
    listed = {line for block in blocks(checklist.lines, ANY_CRITERIA) for line in block.lines}
    tasks = [box for box in checklist.boxes if box.own_lines[0] not in listed]
    if all(any(_AFTERTHOUGHT.search(each.title) for each in box.under if each.level > 1) for box in tasks):
        words = [line for line in checklist.apart_from(checklist.boxes) if line.text.strip() and not line.is_heading]
        headings = {box.under[-1] for box in tasks}
        return bool(tasks) and not any(line.under[1:] and line.under[-1] not in headings for line in words)
    return True


def read(checklist: Checklist) -> Plan:
    listings = list(blocks(checklist.lines, ANY_CRITERIA))
    owners = {line: box for box in checklist.boxes for line in box.own_lines}
    listed = {line for block in listings for line in (block.label, *block.lines)}
    checklist.leave_out(listed)
    checklist.nest_by_number()
    tops, criteria = checklist.nested(lambda _: True), Criteria()
    own = [(_tasks_of(block, tops, owners), criteria.add(block)) for block in listings]
    citations = criteria.citations(checklist)
    for top in tops:
        citations.link(top)
    for tasks, names in own:
        checklist.count_citations(len(tasks) * len(names))
        for task in tasks:
            task.criteria = tuple(dict.fromkeys([*task.criteria, *names]))
    rest = [line for line in checklist.apart_from(tops) if line not in listed]
    beside: dict[tuple[Heading, ...], list[Line]] = {top.under: [] for top in tops}
    elsewhere: list[Line] = []
    for line in rest:
        beside.get(line.under, elsewhere).append(line)
    told = {under: prose(lines) for under, lines in beside.items()}
    sections = [Section(top.id, plain(top.title), [top], told[top.under], set_aside=_is_set_aside(top)) for top in tops]
    notes = [*checklist.notes(tops, ""), *_set_aside(sections)]
    notes += without_a_box(line for line in checklist.lines if line not in listed)
    files = checklist.files() if checklist.document.name == "tasks.md" else [checklist.document.file]
    return Plan(in_file_order(sections), criteria.found, files, prose(elsewhere), notes, has_whole_tasks=True)


def _tasks_of(block: Block, tops: list[Box], owners: dict[Line, Box]) -> list[Box]:
    """The task that these criteria are written under, or else those under their heading, unless that is all."""
    if (owner := owners.get(block.label)) and (block.label.indent > owner.indent or not owner.tick):
        return [owner]
    around = block.label.under[:-1] if block.label.is_heading else block.label.under
    tasks = [top for top in tops if around and around[-1] in top.under]
    return tasks if len(tasks) < len(tops) else []


def _is_set_aside(top: Box) -> bool:
    is_unwanted = top.title.startswith("~~") or any(_NOT_WANTED.match(each.title) for each in top.under)
    return is_unwanted and not all(step.done for step in walk([top]))


def _set_aside(sections: list[Section]) -> list[str]:
    aside = ", ".join(section.id for section in sections if section.set_aside)
    return [f"Struck out or marked as not wanted, and so not built: {one_line(aside, 400)}."] if aside else []
