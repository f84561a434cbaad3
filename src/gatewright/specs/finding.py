"""Finds the file that holds a spec's tasks, from its folder or from any of its files."""

import posixpath

from gatewright.domain.errors import UsageError
from gatewright.specs import requirements_yaml
from gatewright.specs.source import Document, Source

USUAL_FILES = (
    "tasks.md",
    "specification.yaml",
    "specification.yml",
    "prd.json",
    "tasks.json",
    "tasks/tasks.json",
    ".taskmaster/tasks/tasks.json",
    "scripts/ralph/prd.json",
)
_SOURCES = ("spec.md", "requirements.md", "bugfix.md", "proposal.md")
# What each format's tool writes beside the tasks and the criteria.
GUIDES = {
    "speckit": ("plan.md", "research.md", "data-model.md", "quickstart.md", "contracts", "checklists"),
    "kiro": ("design.md",),
    "openspec": ("design.md", "specs"),
}
_INNER_FOLDERS = ("specs", "contracts", "checklists")
_SUFFIXES = (".md", ".markdown", ".json", ".yaml", ".yml")
WHAT_TO_GIVE = "give a plan in Markdown, a YAML file with `requirements`, a tasks.json or a prd.json."


def main_file(source: Source, path: str) -> Document:
    """A file that is named gives way only to the tasks of the very spec that it is a part of."""
    given = source.open(path)
    if given is None:
        return _in_folder(source, path)
    if given.name == "tasks.md" or _stands_alone(given):
        return given
    lists = _lists_around(source, given) or (_by_content(source, given.folder) if given.name in _SOURCES else [])
    return next((tasks for tasks in lists if tasks is not given and _belongs(source, given, tasks)), given)


def _lists_around(source: Source, document: Document) -> list[Document]:
    return list(filter(None, (source.named(folder, "tasks.md") for folder in _folders_around(document))))


def _belongs(source: Source, given: Document, tasks: Document) -> bool:
    from gatewright.specs.formats import read_plan

    if _stands_alone(tasks) or not (found := read_plan(source, tasks)):
        return False
    format_name, plan = found
    guides = {*GUIDES["speckit"], *GUIDES["kiro"]}
    sources = [file for file in plan.files[1:] if posixpath.basename(file).lower() not in guides]
    if given.file in sources:
        return True
    if _has_ids(source, given) and given.folder == tasks.folder:
        return False
    name = given.file.removeprefix(posixpath.join(tasks.folder, "")).partition("/")[0].lower()
    return (name in _SOURCES and tasks.name == "tasks.md") or (bool(sources) and name in GUIDES.get(format_name, ()))


def _stands_alone(document: Document) -> bool:
    if requirements_yaml.recognises(document):
        return True
    from gatewright.specs.formats import json_format

    return json_format(document) is not None


def _has_ids(source: Source, document: Document) -> bool:
    """Whether most of its checkboxes have one."""
    from gatewright.specs.checklist import Checklist

    labels = [bool(box.label) for box in Checklist(source, document).boxes]
    return 2 * sum(labels) > len(labels)


def _folders_around(document: Document) -> list[str]:
    parts = document.folder.split("/")
    inner = [at for at in reversed(range(len(parts))[-5:]) if parts[at].lower() in _INNER_FOLDERS]
    return [document.folder, *("/".join(parts[:at]) for at in inner)]


def _by_content(source: Source, folder: str) -> list[Document]:
    documents = (source.open(path) for path in source.children(folder) if path.lower().endswith(_SUFFIXES))
    return [each for each in documents if each and (_stands_alone(each) or _has_ids(source, each))]


def _plans_in(source: Source, folder: str) -> list[Document]:
    from gatewright.specs.formats import read_plan

    documents = (source.neighbour(path) for path in source.children(folder) if path.lower().endswith(".md"))
    return [each for each in documents if each and read_plan(source, each)]


def _in_folder(source: Source, folder: str) -> Document:
    if usual := source.named(folder, *USUAL_FILES):
        return usual
    found = _by_content(source, folder) or _plans_in(source, folder)
    if len(found) == 1:
        return found[0]
    inside = source.children(folder)
    choices = [each.file for each in found] or [path for path in inside if source.find(path, "tasks.md")]
    if choices:
        names = ", ".join(posixpath.basename(path) for path in choices[:10]) + ", …" * (len(choices) > 10)
        raise UsageError("this folder is not one spec.", f"give one of those in it: {names}.", file=folder or ".")
    problem = "this folder holds no list of tasks." if inside else "there is no such file, or the folder is empty."
    raise UsageError(problem, WHAT_TO_GIVE, file=folder or ".")
