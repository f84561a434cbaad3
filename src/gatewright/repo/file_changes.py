"""The files in which two trees differ, as a person reads them: a rename is one change."""

import os
from typing import Literal

from msgspec import Struct

from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import split_nul

Kind = Literal["added", "deleted", "renamed", "changed"]
_KINDS: dict[str, Kind] = {"A": "added", "D": "deleted", "R": "renamed"}


class FileChange(Struct, frozen=True):
    path: str  # from the top of the repository
    old_path: str
    kind: Kind
    old: objects.Entry | None
    new: objects.Entry | None
    added: int | None  # lines; None in a binary file
    removed: int | None


def changed_files(repo: Repo, old: str, new: str) -> list[FileChange]:
    shape = ("-z", "--no-abbrev", "--ignore-submodules=none", "--find-renames", "--raw", "--numstat")
    said = iter(split_nul(os.fsdecode(objects.compared(repo, repo.tree_of(old), repo.tree_of(new), *shape))))
    files, counts = [], []
    for row in said:  # a raw row for each file, and then a row of counts for each
        if row.startswith(":"):
            old_mode, new_mode, old_blob, new_blob, status = row[1:].split()
            old_path = next(said)
            path = next(said) if status[0] == "R" else old_path
            kind = _KINDS.get(status[0], "changed")
            files.append((path, old_path, kind, _entry(old_mode, old_blob), _entry(new_mode, new_blob)))
        else:
            added, removed, path = row.split("\t", 2)
            counts.append((None, None) if added == "-" else (int(added), int(removed)))
            if not path:  # the two of a rename follow
                next(said), next(said)
    return [FileChange(*file, *lines) for file, lines in zip(files, counts, strict=True)]


def _entry(mode: str, blob: str) -> objects.Entry | None:
    return objects.Entry(mode, blob) if int(mode) else None
