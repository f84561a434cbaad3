"""The formats that are read. In each table the first that recognises a file reads it."""

from collections.abc import Callable
from typing import NamedTuple

from gatewright.specs import bmad, kiro, openspec, ralph, speckit, superpowers, taskmaster, todo
from gatewright.specs.checklist import Checklist
from gatewright.specs.located_json import is_json
from gatewright.specs.plan import Plan, Step, walk
from gatewright.specs.source import Document, Source


class MarkdownFormat(NamedTuple):
    name: str
    recognises: Callable[[Checklist], bool]
    read: Callable[[Checklist], Plan]


class JsonFormat(NamedTuple):
    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Source, Document], Plan]
    steps: Callable[[Source, Document], list[Step]] | None = None  # to tick, where `read` leaves some out


_BY_SHAPE = (
    MarkdownFormat("bmad", bmad.recognises, bmad.read),
    MarkdownFormat("superpowers", superpowers.recognises, superpowers.read),
)
_OF_CHECKBOXES = (
    MarkdownFormat("speckit", speckit.recognises, speckit.read),
    MarkdownFormat("openspec", openspec.recognises, openspec.read),
    MarkdownFormat("kiro", kiro.recognises, kiro.read),
    MarkdownFormat("openspec", openspec.resembles, openspec.read),
    MarkdownFormat("checklist", todo.recognises, todo.read),
)
JSON = (
    JsonFormat("ralph", ralph.recognises, ralph.read),
    JsonFormat("taskmaster", taskmaster.recognises, taskmaster.read, taskmaster.steps),
)


def json_format(document: Document) -> JsonFormat | None:
    return next((each for each in JSON if each.recognises(document)), None) if is_json(document) else None


def read_plan(source: Source, document: Document) -> tuple[str, Plan] | None:
    if found := json_format(document):
        return found.name, found.read(source, document)
    return _read_markdown(Checklist(source, document))


def steps_to_tick(source: Source, document: Document) -> list[Step]:
    if found := json_format(document):
        return found.steps(source, document) if found.steps else _steps(found.read(source, document))
    # With fewer of its neighbours in view it may read as another format, but the ids are the same in all.
    checklist = Checklist(source, document)
    steps = _steps(read[1]) if (read := _read_markdown(checklist)) else []
    known = set(walk(steps))
    return [*steps, *(box for box in checklist.boxes if box not in known)]


def _steps(plan: Plan) -> list[Step]:
    return [step for section in plan.sections for step in section.steps]


def _read_markdown(checklist: Checklist) -> tuple[str, Plan] | None:
    formats = (*_BY_SHAPE, *_OF_CHECKBOXES) if checklist.boxes else _BY_SHAPE
    fitting = (each for each in formats if each.recognises(checklist))
    return next(((each.name, each.read(checklist)) for each in fitting), None)
