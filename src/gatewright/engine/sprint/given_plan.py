"""What a sprint takes from the person's disk, which no worktree shows: a plan in prose, and a spec's documents."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Spec
from gatewright.domain.text import one_line, shortened
from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.repo.saved_files import text_of
from gatewright.specs.documents import design_documents
from gatewright.specs.source import SIZE_LIMIT, Document

LIMIT = 100_000  # characters: of a plan in prose, and of all documents together
_TOO_LITTLE = 2000
_ALL_IN_ITS_TASKS = ("xp-gate", "ralph", "taskmaster")
Redact = Callable[[str], str]


class Prose(NamedTuple):
    title: str
    text: str
    notes: list[str]


def as_prose(repo: Repo, tree: str, plan: Document, redact: Redact) -> Prose:
    """With the documents that it names."""
    path = Path(plan.file)
    if not (text := text_of(path, SIZE_LIMIT).strip()):
        raise UsageError("the file is empty.", "write what is to be built.", file=plan.file)
    if len(text) > LIMIT:
        problem = f"it holds no list of tasks, and at over {LIMIT:,} characters it is too long for the planner."
        raise UsageError(problem, "split it, or write its tasks as `- [ ] Add the cart`.", file=plan.file)
    documents, notes = _uncommitted(repo, tree, design_documents([path], "", repo.top)[:-1], redact)
    text = redact(text)
    lines = (line.strip("#=-*` ") for line in text.splitlines())
    title = one_line(next(filter(None, lines), path.name), 100)
    whole = "\n\n".join([text, *(f"The document {name}:\n\n{said}" for name, said in documents)])
    return Prose(title, whole, notes)


def with_documents(repo: Repo, tree: str, spec: Spec, redact: Redact) -> Spec:
    """They go into the log and from there into the prompts, so they reach a worker or a host agent too."""
    if not spec.files:
        return spec
    found = design_documents([Path(file) for file in spec.files], spec.format, repo.top)
    documents, notes = _uncommitted(repo, tree, found[:-1] if spec.format in _ALL_IN_ITS_TASKS else found, redact)
    return replace(spec, documents=tuple(documents), notes=(*spec.notes, *notes))


def _uncommitted(
    repo: Repo, tree: str, paths: Sequence[Path], redact: Redact
) -> tuple[list[tuple[str, str]], list[str]]:
    """The name and the text of each that `tree` lacks as it stands, and a note if they do not all fit."""
    documents, cut, room = list[tuple[str, str]](), [], LIMIT
    for path in paths:
        if (text := text_of(path, SIZE_LIMIT)) and text != _committed(repo, tree, path):
            name = os.path.relpath(path, repo.project).encode(errors="replace").decode()
            cut += [name] if len(text) > room else []
            if len(text) <= room or room > _TOO_LITTLE:
                documents.append((name, shortened(redact(text), room)))
                room -= len(documents[-1][1])
    note = f"The agents do not get all of {one_line(', '.join(cut), 400)}. Commit it, so that they can read it."
    return documents, [note] if cut else []


def _committed(repo: Repo, tree: str, path: Path) -> str | None:
    entry = objects.entries(repo, tree).get(os.path.relpath(path, repo.top))
    return objects.blob(repo, entry.blob).decode("utf-8-sig", "replace").replace("\r\n", "\n") if entry else None
