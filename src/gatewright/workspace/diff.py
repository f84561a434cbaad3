"""The files and lines that differ between two trees."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gatewright.domain.files import MAY_HOLD_NUL
from gatewright.repo.git_calls import call_git, split_nul
from gatewright.workspace.trees import SYMLINK, Tree

_HEADERS = re.compile(rb"^index (\w+)\.\.(\w+)|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_PACKET, _PACKET_START = 188, 0x47  # of an MPEG stream, whose files have TypeScript's endings
_Lines = tuple[set[int], set[int]]


@dataclass(frozen=True)
class ChangedFile:
    path: str  # in the candidate; for a deleted file, in the base
    old_path: str | None  # None for a new file; differs from `path` after a rename
    old: bytes | None
    new: bytes | None  # None for a deleted file
    added: frozenset[int]  # the new or edited lines of `new`, counted from 1
    removed: frozenset[int]  # the deleted or edited lines of `old`
    is_text: bool  # False for binary files and symbolic links, which have no lines

    @property
    def deleted(self) -> bool:
        return self.new is None

    @cached_property
    def old_text(self) -> str:
        return self._decoded(self.old)

    @cached_property
    def new_text(self) -> str:
        return self._decoded(self.new)

    def _decoded(self, content: bytes | None) -> str:
        return content.decode("utf-8-sig", errors="replace") if content and self.is_text else ""


def changed_files(base: Tree, candidate: Tree) -> list[ChangedFile]:
    if base.id == candidate.id:
        return []
    repo = base.repo
    compare = ("diff-tree", "-r", "-M", "-l0", f"--relative={repo.prefix}", base.id, candidate.id)
    differing = sorted({path for path, _ in base.entries.items() ^ candidate.entries.items()}, key=os.fsencode)
    pairs = [(path, path) for path in differing]
    if any(path not in base for path in differing) and any(path not in candidate for path in differing):
        pairs = list(_with_renames(repo.git(*compare, "-z", "--name-status")))
    old, new = base.read_many(path for path, _ in pairs), candidate.read_many(path for _, path in pairs)
    # `--text`, so that a .gitattributes file cannot hide lines by calling them binary.
    options = ("-p", "-U0", "--text", "--full-index", "--histogram", "--ignore-cr-at-eol", "--diff-filter=MR")
    has_edits = any(old_path in old and path in new for old_path, path in pairs)
    edits = _edits(call_git(repo.top, *compare, *options).stdout) if has_edits else {}

    def describe(old_path: str, path: str) -> ChangedFile:
        before, after = old.get(old_path), new.get(path)
        entry = candidate.entries.get(path) or base.entries[old_path]
        is_text = entry.mode != SYMLINK and not _is_binary(path, after or before or b"")
        removed, added = _all_lines(before), _all_lines(after)
        if before is not None and after is not None and base.entries[old_path].mode != SYMLINK:
            removed, added = edits.get((base.entries[old_path].blob, entry.blob), (set(), set()))
        lines = (frozenset(added if is_text else ()), frozenset(removed if is_text else ()))
        return ChangedFile(path, None if before is None else old_path, before, after, *lines, is_text)

    return [describe(old_path, path) for old_path, path in pairs if old_path in old or path in new]


def _is_binary(path: str, content: bytes) -> bool:
    """As git tells, apart from code, where one NUL in a comment would hide the whole file from the gates."""
    if b"\0" not in content[:8000]:
        return False
    is_a_video = path.endswith("ts") and len(content) >= _PACKET and set(content[::_PACKET]) == {_PACKET_START}
    return is_a_video or not MAY_HOLD_NUL.search(path)


def within(files: Iterable[ChangedFile], base: Tree, candidate: Tree) -> Iterator[ChangedFile]:
    """One project's part of a change. A file that moves in is new there, and only its edited lines are added."""
    for file in files:
        path, old_path = base.path_to(file.path), file.old_path and base.path_to(file.old_path)
        old_path = old_path if old_path and old_path in base else None
        if path in candidate or (old_path and file.deleted):
            yield replace(file, path=path, old_path=old_path, removed=file.removed if old_path else frozenset())
        elif old_path:
            removed = frozenset(_all_lines(file.old) if file.is_text else ())
            yield ChangedFile(old_path, old_path, file.old, None, frozenset(), removed, file.is_text)


def _with_renames(listing: str) -> Iterator[tuple[str, str]]:
    fields = iter(split_nul(listing))
    for status in fields:
        first = next(fields)
        yield first, next(fields) if status.startswith("R") else first


def _all_lines(content: bytes | None) -> set[int]:
    return set(range(1, content.removesuffix(b"\n").count(b"\n") + 2)) if content else set()


def _edits(patch: bytes) -> dict[tuple[str, str], _Lines]:
    """The removed and added lines for each pair of blobs."""
    edits: dict[tuple[str, str], _Lines] = {}
    current: _Lines = (set(), set())
    for old_blob, new_blob, *hunk in _HEADERS.findall(patch):
        if old_blob:
            current = edits.setdefault((old_blob.decode(), new_blob.decode()), (set(), set()))
            continue
        for lines, start, count in zip(current, hunk[::2], hunk[1::2], strict=True):
            lines.update(range(int(start), int(start) + int(count or 1)))
    return edits
