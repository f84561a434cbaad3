"""Reads `specification.yaml`: requirements with their acceptance criteria."""

import re
from typing import cast, get_args

from gatewright.domain.errors import UsageError
from gatewright.domain.grouping import grouped
from gatewright.domain.spec import DEFAULT_PRIORITY, Criterion, Item, Requirement, Spec, TaskType
from gatewright.domain.text import one_line, suggestion
from gatewright.specs import located_yaml
from gatewright.specs.entries import Entry, Ids, check_ids, in_dependency_order, slip_of
from gatewright.specs.located_yaml import Node
from gatewright.specs.plan import MAX_TASKS
from gatewright.specs.source import Document
from gatewright.specs.yaml_fragments import FRAGMENT, ROOT_KEY, yaml_in

FORMAT = "xp-gate"
_REQUIREMENTS = ("requirements", "reqs", "functional_requirements")
_CRITERIA = ("acceptance_criteria", "acs", "criteria", "acceptance")
_SHARED = "shared_criteria"
_OWNER = ("requirement", "requirements", "requirement_id", "req", "reqs", "req_id", "linked_req", "linked_requirements")
_DEPENDS_ON = ("depends_on", "dependencies", "depends", "dependency", "blocked_by")
_SAYS = ("title", "name", "description", "statement", "text")
_OWN_KEYS = ("id", "title", "description", "type", "tier", "priority", "changes_tests", *_DEPENDS_ON, *_CRITERIA)
_CLAUSES = ("given", "when", "then", "and", "but")
_PRIORITIES = {
    **dict.fromkeys(("critical", "blocker", "urgent", "highest"), 0),
    **dict.fromkeys(("high", "must"), 1),
    **dict.fromkeys(("medium", "normal", "should"), DEFAULT_PRIORITY),
    **dict.fromkeys(("low", "lowest", "could", "may", "optional", "nice"), 3),
}
_TYPES = {
    **{name: name for name in get_args(TaskType)},
    "": "feature",
    "bug": "bugfix",
    "fix": "bugfix",
    "bug-fix": "bugfix",
    "bug_fix": "bugfix",
    "test": "tests",
    "testing": "tests",
    "doc": "docs",
    "documentation": "docs",
    "refactoring": "refactor",
}


def recognises(document: Document) -> bool:
    if document.name.endswith((".md", ".markdown")):
        only_quotes_it = document.name == "tasks.md" or re.search(r"(?m)^# Story\b|superpowers:[a-z]", document.text)
        return bool(re.search(r"^[ \t]*- id: *[\"']?REQ", document.text, re.I | re.M)) and not only_quotes_it
    return bool(FRAGMENT.search(document.text) or ROOT_KEY.search(document.text)) and not document.name.endswith("json")


def read(document: Document, default_tier: int) -> Spec:
    places = _places(located_yaml.load(yaml_in(document), document.file), document.file)
    entries = _requirements(places, document.file)
    check_ids(entries, "requirement")
    by_id = Ids(entries)
    nested, shared = _criteria(by_id, places)
    every = list(dict.fromkeys([*(criterion for each in nested.values() for criterion in each), *shared]))
    check_ids(every, "criterion")
    criteria = {entry: _criterion(entry) for entry in every}
    needs = {entry.id: _needs(entry, by_id) for entry in entries}
    requirements = tuple(
        _requirement(entry, tuple(criteria[each] for each in nested[entry.id]), needs[entry.id], default_tier)
        for entry in entries
    )
    in_dependency_order(by_id, needs, _DEPENDS_ON)
    return Spec(
        FORMAT,
        requirements,
        shared_criteria=tuple(criteria[each] for each in shared),
        items=tuple(_item(each, by_id[each.id]) for each in requirements),
        criteria=tuple(criteria.values()),
        files=(document.file,),
    )


def priority_of(entry: Entry, default: int) -> int:
    said = re.split(r"[ _-]", entry.text("priority").lower())[0]
    number = re.fullmatch(r"p?([0-9]{1,6})(?:\.\d+)?", said)
    return int(number[1]) if number else _PRIORITIES.get(said, default)


def _places(documents: list[Node], file: str) -> list[Entry]:
    """Where lists may stand: at the root, or under `specification`. A bare list is one of requirements."""
    tops = [Entry(_sorted_out(each, file) if each.items else each, file) for each in documents]
    inner = [Entry(node, file) for top in tops if (node := top.get("specification", "spec"))]
    return [*tops, *inner]


def _sorted_out(fragments: Node, file: str) -> Node:
    named = ((Entry(item, file).id.upper(), item) for item in fragments.items or ())
    lists = grouped(("acs" if name.startswith("AC") else "reqs", item) for name, item in named if name)
    return Node(1, 0, pairs=tuple((Node(1, 0, key), Node(1, 0, items=tuple(items))) for key, items in lists.items()))


def _requirements(places: list[Entry], file: str) -> list[Entry]:
    for place in places:
        place.refuse_near_misses(("specification", "specifications", *_REQUIREMENTS[:2], _CRITERIA[0], _SHARED))
    entries = [entry for place in places for key in _REQUIREMENTS for entry in _listed(place, key)]
    if len(entries) > MAX_TASKS:
        raise entries[MAX_TASKS].error(f"it holds more than {MAX_TASKS:,} requirements.", "split it into sprints.")
    if not entries:
        fix = "list them under `requirements:`, each with an `id`, a `description` and `acceptance_criteria`."
        raise UsageError("it holds no requirements.", fix, file=file, line=1)
    for number, entry in enumerate(entries, 1):
        if entry.node.text:
            entry.name_if_nameless(f"REQ-{number:03}")
    return entries


def _listed(place: Entry, key: str) -> list[Entry]:
    """They may be sorted under headings, such as `functional`, and a second list adds to the first."""
    entries = []
    lists = (node for name, _, node in place.fields if name == key)
    for entry in (entry for node in lists for entry in place.entries_of(node)):
        is_heading = entry.keyed_as and entry.node.items and all(item.pairs for item in entry.node.items)
        entries += [Entry(item, entry.file) for item in entry.node.items or ()] if is_heading else [entry]
    return entries


def _criteria(requirements: Ids, places: list[Entry]) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """Criteria are nested in their requirement, named by it, or name it. The rest belong to the whole change."""
    listed = [entry for place in places for key in (*_CRITERIA[:2], _SHARED) for entry in place.children(key)]
    for number, entry in enumerate(listed, 1):
        entry.name_if_nameless(f"AC-ALL-{number:02}")
    by_id, nested = Ids(listed), {}
    for name, requirement in requirements.items():
        nested[name] = [by_id.get(by_id.spelled(each.node.text), each) for each in requirement.children(*_CRITERIA)]
        for number, entry in enumerate(nested[name], 1):
            if listed and re.fullmatch(r"(?i)AC-\S{1,80}", entry.node.text) and not entry.id:
                raise entry.error(f"there is no criterion {entry.node.text}.", suggestion(entry.node.text, by_id))
            entry.name_if_nameless(f"AC-{re.sub('(?i)^REQ-?', '', name)}-{number:02}")
    for entry in listed:
        entry.refuse_near_misses(_OWNER)
        for owner in requirements.named_by(entry, *_OWNER):
            if owner not in nested:
                problem = f"{entry.id} belongs to {one_line(owner)}, which is not in the spec."
                raise entry.error(problem, suggestion(one_line(owner), nested))
            nested[owner].append(entry)
    owned = {entry for each in nested.values() for entry in each}
    return {name: list(dict.fromkeys(each)) for name, each in nested.items()}, [e for e in listed if e not in owned]


def _criterion(entry: Entry) -> Criterion:
    entry.refuse_near_misses(("criteria", "criterion", "description", "manual", "unchanged", "given"))
    clauses = [f"{name.capitalize()} {value.flat()}" for name, _, value in entry.fields if name in _CLAUSES]
    said = entry.text("criteria", "criterion", "description", "text", "title")
    others = [
        f"{key.text}: {value.flat()}"
        for name, key, value in entry.fields
        if name not in ("id", "manual", "unchanged", *_OWNER)
    ]
    # With no key of ours it is a plain sentence, which YAML reads as a mapping if it holds a colon.
    text = "\n".join(filter(None, [said, *clauses])) or ("; ".join(others) if entry.fields else entry.node.flat())
    if not text or text.endswith(": "):
        raise entry.error(f"{entry.id} says nothing.", "put what must be true under `criteria`.")
    manual = _is_set(entry, "manual") or entry.text("test_type").lower() == "manual"
    return Criterion(entry.id, text, manual, _is_set(entry, "unchanged"))


def _is_set(entry: Entry, key: str) -> bool:
    if (said := entry.text(key).lower()) not in ("", "true", "yes", "false", "no"):
        raise entry.error(f"`{key}` is `{one_line(said)}`.", "use true or false.", entry.get(key))
    return said in ("true", "yes")


def _needs(entry: Entry, known: Ids) -> tuple[str, ...]:
    """Other tools also list libraries under `dependencies`."""
    stated = known.named_by(entry, *_DEPENDS_ON)
    names = tuple(name for name in stated if name in known or name.lower() not in ("none", "-"))
    if entry.get("depends_on"):
        return names
    return tuple(name for name in names if name in known or re.fullmatch(r"[A-Za-z]++(?:-[A-Za-z]++(?=-))?-?\d+", name))


def _requirement(entry: Entry, criteria: tuple[Criterion, ...], needs: tuple[str, ...], tier: int) -> Requirement:
    entry.refuse_near_misses(_OWN_KEYS)
    said = [text for text in (*map(entry.text, _SAYS), entry.node.text.strip()) if text]
    if not said:
        raise entry.error(f"{entry.id} has no description.", "say what to build under `description`.")
    # Whatever else its author wrote is for the coder too.
    understood = {*_OWN_KEYS, *_SAYS, "status"}
    if entry.text("type").lower() not in _TYPES:
        understood.remove("type")
    if len(needs) != len(entry.words(*_DEPENDS_ON)):
        understood.difference_update(_DEPENDS_ON)
    return Requirement(
        id=entry.id,
        description="\n".join(said + entry.apart_from(understood)),
        criteria=criteria,
        type=cast(TaskType, _TYPES.get(_word(entry, "type", tuple(filter(None, _TYPES))), "feature")),
        tier=_tier(entry, tier),
        priority=priority_of(entry, DEFAULT_PRIORITY),
        depends_on=needs,
        changes_tests=entry.words("changes_tests"),
    )


def _word(entry: Entry, key: str, known: tuple[str, ...]) -> str:
    """Another tool's value passes. A slip in one of ours would pick the wrong gateway."""
    said = entry.text(key).lower()
    if said not in known and (meant := slip_of(said, known)):
        raise entry.error(f"there is no {key} `{said}`.", f"did you mean `{meant}`?", entry.get(key))
    return said


def _tier(entry: Entry, default: int) -> int:
    if (said := entry.text("tier") or str(default)) not in ("0", "1", "2"):
        fix = 'use 0, 1 or 2. Tier 3 only inspects: `gatewright run --tier 3 "your question"`.'
        raise entry.error(f"a requirement cannot have tier `{one_line(said)}`.", fix, entry.get("tier"))
    return int(said)


def _item(requirement: Requirement, entry: Entry) -> Item:
    title = " ".join((entry.text(*_SAYS) or requirement.description).split())
    ids = tuple(each.id for each in requirement.criteria)
    return Item(requirement.id, title, requirement.id, depends_on=requirement.depends_on, criteria=ids)
