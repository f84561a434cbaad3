"""A diff as a list of files. Each is read when it is asked for, so that a large one crowds out no other."""

import functools
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from gatewright.domain.text import counted, shortened
from gatewright.engine.steps.context import StepContext
from gatewright.gates.static.secrets import hiding
from gatewright.repo import commits, objects
from gatewright.repo.file_changes import FileChange, changed_files
from gatewright.repo.git_calls import GitError
from gatewright.repo.masking import redacted
from gatewright.store.blobs import Blobs
from gatewright.web.sprint_index import SprintIndex

KEY = re.compile(r"diff/([0-9a-f]{40,64})/([0-9a-f]{40,64})(?:/([0-9]{1,7}))?")
ROWS_LIMIT = 3000
_ROW_LIMIT = 1000
_FILE_LIMIT = 16 * 2**20
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_changed_files = functools.lru_cache(maxsize=4)(changed_files)


class _Row(NamedTuple):
    mark: str  # +, -, a space, or @ where lines are passed over
    old: int | None
    new: int | None
    text: str


def key(old: str, new: str) -> str:
    return f"diff/{old}/{new}"


def diff(indexed: SprintIndex, old: str, new: str, number: str | None) -> dict[str, Any]:
    """The list, or with a number that file of it."""
    repo = indexed.places.repo
    context = StepContext(indexed.places, indexed.sprint.settings, Blobs(repo.state_dir))
    try:
        files = _changed_files(repo, old, new)
        if number is None:
            return {"files": [_listed(context, file, f"{key(old, new)}/{at}") for at, file in enumerate(files)]}
        if int(number) >= len(files):
            return {"note": "The change has no such file."}
        return _file(indexed, context, old, new, files[int(number)])
    except GitError:
        return {"note": "Git no longer has this work."}


def _listed(context: StepContext, file: FileChange, own_key: str) -> dict[str, Any]:
    modes = [entry.mode for entry in (file.old, file.new) if entry]
    return {
        "path": context.in_project(file.path),
        "old_path": context.in_project(file.old_path),
        "kind": file.kind,
        "mode": " to ".join(dict.fromkeys(modes)) if set(modes) != {objects.FILE} else "",
        "added": file.added,
        "removed": file.removed,
        "key": own_key,
    }


def _file(indexed: SprintIndex, context: StepContext, old: str, new: str, file: FileChange) -> dict[str, Any]:
    repo = context.repo
    in_git = f"`git diff {old[:10]} {new[:10]}` has it all."
    if file.added is None:
        return {"note": "This is a binary file."}
    if any(objects.size(repo, entry.blob) > _FILE_LIMIT for entry in (file.old, file.new) if entry):
        return {"note": f"This file is too large to show. {in_git}"}
    every = _rows(commits.diff(repo, old, new, [file.old_path, file.path]))
    rows, rest = list(islice(every, ROWS_LIMIT)), sum(1 for _ in every)
    before = _secrets(context, file.old_path, file.old, {row.old for row in rows if row.old})
    after = _secrets(context, file.path, file.new, {row.new for row in rows if row.new})
    reported, values = set(hiding.reported(repo, indexed.secret_places)), before.values | after.values

    def shown(row: _Row) -> str:
        if row.old in before.lines or row.new in after.lines or row.text.strip() in reported:
            return hiding.LEFT_OUT
        return shortened(context.redact(redacted(row.text, values)), _ROW_LIMIT)

    return {
        "rows": [row._replace(text=shown(row)) for row in rows],
        "note": f"The rest is left out: {counted(rest, 'line')}. {in_git}" if rest else "",
    }


def _secrets(context: StepContext, path: str, entry: objects.Entry | None, shown: set[int]) -> hiding.Secrets:
    content = objects.blob(context.repo, entry.blob) if entry and entry.mode != objects.SUBMODULE else b""
    return hiding.in_file(context.in_project(path), content, shown)


def _rows(patch: str) -> Iterator[_Row]:
    """A hunk's header loses the line that git quotes in it, which may be a part of a secret."""
    old, new, is_in_hunk = 0, 0, False
    for line in patch.split("\n"):
        mark, text = line[:1], line[1:].removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new, is_in_hunk = int(hunk[1]), int(hunk[2]), True
            if max(old, new) > 1:
                yield _Row("@", None, None, "")
        elif line.startswith("diff "):
            is_in_hunk = False
        elif is_in_hunk and mark in ("+", "-", " "):
            yield _Row(mark, None if mark == "+" else old, None if mark == "-" else new, text)
            old, new = old + (mark != "+"), new + (mark != "-")
