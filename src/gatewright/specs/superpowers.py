"""Superpowers: a plan whose tasks are headings, each with its files and its steps."""

import re

from gatewright.specs.acceptance import ANY_CRITERIA, Criteria, blocks
from gatewright.specs.boxes import TASK_HEADING, Box
from gatewright.specs.checklist import Checklist, in_file_order
from gatewright.specs.markdown import Line, by_heading, prose
from gatewright.specs.plan import Plan, Section, walk

_SKILL = re.compile(r"superpowers:[a-z]|REQUIRED SUB-SKILL", re.I)
_FILES = re.compile(r"\W*(?:files?|文件|檔案|ファイル|파일)\W*:", re.I)
_STEP = re.compile(r"\W*(?:x\W+)?(?:step|步骤) ?\d", re.I)
_ONLY_READ = re.compile(r"\W*(?:read|verify|reference|inspect|check|review|run|none|no)\b", re.I)
_PATH = re.compile(r"`([\w.@/\[\]()$+-]*(?:[./]\w|file)[\w./\[\]()-]*)(?::[^`]*)?`")


def recognises(checklist: Checklist) -> bool:
    texts = [line.text for line in checklist.lines if not line.is_code]
    has_shape = checklist.document.name != "tasks.md" and any(_FILES.match(text) or _STEP.match(text) for text in texts)
    return any(map(TASK_HEADING.match, texts)) and (has_shape or bool(_SKILL.search(checklist.document.text[:3000])))


def read(checklist: Checklist) -> Plan:
    checklist.take_headings_as_tasks()
    tops, bodies = checklist.nested(lambda box: not box.parent and box.is_task_heading), by_heading(checklist.lines)
    criteria = Criteria()
    for task in tops:
        body = bodies[task.own_lines[0].under[-1]]
        _share_out(task, body)
        task.files = _files(body)
        task.criteria = sum((criteria.add(block, f"{task.id}-AC") for block in blocks(body[1:], ANY_CRITERIA)), ())
    rest = checklist.apart_from(tops)
    for block in blocks(rest, ANY_CRITERIA):
        criteria.add(block)
        checklist.leave_out(set(block.lines))
    sections = in_file_order([Section(task.id, task.title, [task]) for task in tops])
    # The line that names a skill is for another tool's agent.
    context = prose(line for line in rest if not _SKILL.search(line.text))
    notes = checklist.notes(tops, "outside its tasks, ")
    return Plan(sections, criteria.found, [checklist.document.file], context, notes, has_whole_tasks=True)


def _share_out(task: Box, body: list[Line]) -> None:
    """A step's code and commands are not indented under it: it owns all up to the next step."""
    boxes = {box.own_lines[0]: box for box in walk([task]) if isinstance(box, Box)}
    owner = task
    for line in body:
        if line in boxes:
            owner = boxes[line]
            owner.own_lines = []
        owner.own_lines.append(line)
    for box in boxes.values():
        box.details = prose(box.own_lines[1:])


def _files(body: list[Line]) -> tuple[str, ...]:
    """Those that the task says it writes."""
    start = next((at for at, line in enumerate(body) if not line.is_code and _FILES.match(line.text)), len(body))
    paths: list[str] = []
    for line in body[start:]:
        is_listed = re.match(r"\s*[-*+] (?!\[.?\])|\s*$", line.text)
        if line is not body[start] and not is_listed:
            break
        paths += [] if _ONLY_READ.match(line.text) else _PATH.findall(line.text[:1000])
    return tuple(paths)
