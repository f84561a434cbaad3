"""OpenSpec: checkboxes under headings in `tasks.md`, and the scenarios of the whole change under `specs/`."""

import re
from collections.abc import Iterator

from gatewright.domain.spec import Criterion
from gatewright.domain.text import shortened
from gatewright.specs.checklist import Checklist, in_file_order
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.markdown import by_heading, lines_of, plain, prose
from gatewright.specs.plan import Names, Plan, Section, slug
from gatewright.specs.source import Document, Source

_MAX_FOLDERS_DEEP = 4
_PROPOSAL = re.compile(r"^## What Changes", re.I | re.M)
_DELTA = re.compile(r"^## (?:ADDED|MODIFIED|REMOVED|RENAMED) Requirements", re.I | re.M)
_SCENARIO = re.compile(r"(?:scenario|场景|場景|シナリオ|시나리오)(?: ?[\d.]+)? ?(?:[:\uff1a]|$| - )\s*(.*)", re.I)
_REQUIREMENT = re.compile(r"(?:requirement|需求) ?[:\uff1a]\s*(.*)", re.I)
_NUMBER = re.compile(r"(?:(?:phase|task|step) )?(\d+(?:\.\d+)*[a-z]?)\b[.:) -]*", re.I)


def recognises(checklist: Checklist) -> bool:
    folder = checklist.document.folder
    if checklist.document.name == "tasks.md":
        return bool(checklist.source.named(folder, "proposal.md") or _deltas(checklist))
    return checklist.is_numbered and bool(checklist.beside((), _PROPOSAL) or checklist.beside((), _DELTA))


def resembles(checklist: Checklist) -> bool:
    """With no other file to go by, tasks that are numbered within their headings read best as this format."""
    return checklist.document.name == "tasks.md" and checklist.is_numbered


def read(checklist: Checklist) -> Plan:
    proposal, deltas = checklist.beside(("proposal.md",), _PROPOSAL), _deltas(checklist)
    tops = checklist.nested(lambda _: True)
    sections = checklist.sections(tops)
    if len(sections) == 1 and 2 * sum(bool(top.children) for top in tops) > len(tops):
        sections = [Section(top.id, top.title, [top], sections[0].context) for top in tops]
    for section in (section for section in sections if not section.id):
        if number := _NUMBER.match(section.title):
            section.id, section.title = number[1], section.title[number.end() :] or section.title
    names = Names()
    criteria = [each for delta in deltas for each in _scenarios(delta, names)]
    context = [shortened(prose(lines_of(proposal)), 3000)] if proposal else []
    context += [rule for delta in deltas for rule in _rules(delta)]
    notes = checklist.notes(tops) + ([] if criteria else ["No scenarios were found under specs/."])
    return Plan(in_file_order(sections), criteria, checklist.files(proposal, *deltas), "\n".join(context), notes)


def _deltas(checklist: Checklist) -> list[Document]:
    source, folder = checklist.source, checklist.source.find(checklist.document.folder, "specs")
    found = list(_markdown_below(source, folder, _MAX_FOLDERS_DEEP)) if folder else []
    return found or list(filter(None, [checklist.beside((), _DELTA)]))


def _markdown_below(source: Source, folder: str, depth: int) -> Iterator[Document]:
    for path in source.children(folder):
        document = source.open(path) if path.lower().endswith(".md") else None
        if document and (document.name == "spec.md" or _DELTA.search(document.text)):
            yield document
        elif depth and not document:
            yield from _markdown_below(source, path, depth - 1)


def _scenarios(delta: Document, names: Names) -> Iterator[Criterion]:
    for heading, body in by_heading(lines_of(delta)).items():
        above = [each.title for each in body[0].under[:-1]]
        is_gone = any(re.match("(?:removed|renamed) req", title, re.I) for title in above)
        if (scenario := _SCENARIO.match(heading.title)) and not is_gone:
            subject = [found[1] for title in above if (found := _REQUIREMENT.match(title))]
            clauses = filter(None, (plain(line.text).lstrip("-*+ ") for line in body[1:]))
            text = "\n".join([": ".join([*subject, scenario[1]]), *clauses])
            yield criterion(names.unique(f"S-{slug(scenario[1].lower().replace('.', ' '), 48) or 1}"), text)


def _rules(delta: Document) -> Iterator[str]:
    """What each requirement says above its scenarios, and whether it is added or removed."""
    for heading, body in by_heading(lines_of(delta)).items():
        if _REQUIREMENT.match(heading.title):
            action = "".join(each.title.split()[0] + " " for each in body[0].under if _DELTA.match(f"## {each.title}"))
            said = plain(" ".join(line.text for line in body[1:] if line.under[-1] is heading))
            yield f"{action}{heading.title}. {said}"
