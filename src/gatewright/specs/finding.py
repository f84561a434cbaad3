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
COMPANIONS = ("spec.md", "requirements.md", "bugfix.md", "proposal.md", "design.md", "plan.md")
_INNER_FOLDERS = ("specs", "contracts", "checklists")
_SUFFIXES = (".md", ".markdown", ".json", ".yaml", ".yml")
WHAT_TO_GIVE = "give a YAML file with `requirements`, a folder with a tasks.md, a tasks.json or a prd.json."


def main_file(source: Source, path: str) -> Document:
    given = source.open(path)
    if given is None:
        return _in_folder(source, path)
    if _stands_alone(given) or given.name == "tasks.md":
        return given
    if given.name not in COMPANIONS and "tasks" in given.name and _has_tasks(source, given):
        return given
    around = next(filter(None, (source.named(folder, "tasks.md") for folder in _folders_around(given))), None)
    if around is None and given.name in COMPANIONS:
        return next((each for each in _by_content(source, given.folder)), given)
    return given if around is None or (given.name not in COMPANIONS and _has_ids(source, given)) else around


def _stands_alone(document: Document) -> bool:
    if requirements_yaml.recognises(document):
        return True
    from gatewright.specs.formats import json_format

    return json_format(document) is not None


def _labels(source: Source, document: Document) -> list[bool]:
    """For each checkbox, whether it has an id."""
    from gatewright.specs.checklist import Checklist

    return [bool(box.label) for box in Checklist(source, document).boxes]


def _has_tasks(source: Source, document: Document) -> bool:
    return bool(_labels(source, document))


def _has_ids(source: Source, document: Document) -> bool:
    labels = _labels(source, document)
    return 2 * sum(labels) > len(labels)


def _folders_around(document: Document) -> list[str]:
    parts = document.folder.split("/")
    inner = [at for at in reversed(range(len(parts))[-5:]) if parts[at].lower() in _INNER_FOLDERS]
    return [document.folder, *("/".join(parts[:at]) for at in inner)]


def _by_content(source: Source, folder: str) -> list[Document]:
    documents = (source.open(path) for path in source.children(folder) if path.lower().endswith(_SUFFIXES))
    return [each for each in documents if each and (_stands_alone(each) or _has_ids(source, each))]


def _in_folder(source: Source, folder: str) -> Document:
    if usual := source.named(folder, *USUAL_FILES):
        return usual
    found = _by_content(source, folder)
    if len(found) == 1:
        return found[0]
    inside = source.children(folder)
    choices = [each.file for each in found] or [path for path in inside if source.find(path, "tasks.md")]
    if choices:
        names = ", ".join(posixpath.basename(path) for path in choices[:10]) + ", …" * (len(choices) > 10)
        raise UsageError("this folder is not one spec.", f"give one of those in it: {names}.", file=folder or ".")
    problem = "this folder holds no list of tasks." if inside else "there is no such file, or the folder is empty."
    raise UsageError(problem, WHAT_TO_GIVE, file=folder or ".")
