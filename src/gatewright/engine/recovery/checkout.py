"""Undoes half a fast-forward in the person's checkout. Git writes the files, then the index, then the branch."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from gatewright.domain.branch_names import DETACHED
from gatewright.repo.git_calls import call_git, git, split_nul
from gatewright.repo.objects import SUBMODULE, SYMLINK, Entry

_ABSENT = "000000"
_PATHS_AT_ONCE = 200


class Move(msgspec.Struct, frozen=True):
    folder: bytes
    branch: bytes
    old: str
    new: str
    theirs: tuple[bytes, ...]  # paths in the way that the person had changed before

    @property
    def top(self) -> Path:
        return Path(os.fsdecode(self.folder))


_Changes = dict[str, tuple[Entry, Entry]]


def planned(top: Path, branch: str, old: str, new: str) -> Move:
    theirs = _differing(top, _changes(top, old, new))
    return Move(os.fsencode(top), os.fsencode(branch), old, new, tuple(map(os.fsencode, theirs)))


def flush(move: Move) -> None:
    """Git does not sync a work tree. After a power cut, files that it lost would look like the person's edits."""
    for path in _changes(move.top, move.old, move.new):
        if (file := move.top / path).is_file() and not file.is_symlink():
            with file.open("rb") as opened:
                os.fsync(opened.fileno())


def put_right(move: Move) -> None:
    """Only what is provably git's doing is undone. A file that the person has touched, before or since, stays."""
    top = move.top
    if not (top / ".git").exists() or (git(top, "branch", "--show-current") or DETACHED) != os.fsdecode(move.branch):
        return
    at, theirs = git(top, "rev-parse", "HEAD"), set(map(os.fsdecode, move.theirs))
    changes = {path: both for path, both in _changes(top, move.old, move.new).items() if path not in theirs}
    if at == move.old:
        _undo(top, changes)
    elif at == move.new:  # but the power may have gone before `flush`
        files = (path for path in _modified(top) & changes.keys() if changes[path][1].mode != _ABSENT)
        _check_out(top, [path for path in files if _content(top / path) == b""])


def _undo(top: Path, changes: _Changes) -> None:
    rows = (row.split("\t", 1) for row in split_nul(git(top, "ls-files", "--stage", "-z")))
    staged = {path: fields.split()[1] for fields, path in rows}
    paths = [path for path in _differing(top, changes) if _is_gits(top, path, changes[path], staged.get(path))]
    _on_paths(top, paths, "--literal-pathspecs", "reset", "-q")
    for path in (path for path in paths if changes[path][0].mode == _ABSENT and _content(top / path) is not None):
        (top / path).unlink()
        with suppress(OSError):
            os.removedirs((top / path).parent)
    # Checking a file out would take away a folder in its place, with whatever is in it.
    old = (path for path in paths if changes[path][0].mode not in (_ABSENT, SUBMODULE))
    _check_out(top, [path for path in old if _is_clear(top, path)])


def _check_out(top: Path, paths: list[str]) -> None:
    _on_paths(top, paths, "checkout-index", "--force", "--index")


def _on_paths(top: Path, paths: list[str], *args: str) -> None:
    """Not on standard input: a git that outlives Gatewright would take a list that ends early for another list."""
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        git(top, *args, "--", *paths[start : start + _PATHS_AT_ONCE])


def _is_clear(top: Path, path: str) -> bool:
    file = top / path
    if file.is_dir() and not file.is_symlink():
        return not any(names for _, _, names in os.walk(file))
    return all(_content(top / parent) is None for parent in Path(path).parents)


def _is_gits(top: Path, path: str, versions: tuple[Entry, Entry], staged: str | None) -> bool:
    """Whether it is gone, or holds one of the two versions or the start of one."""
    if staged and staged not in (version.blob for version in versions):
        return False
    found = _content(top / path)
    files = (version for version in versions if version.mode not in (_ABSENT, SUBMODULE))
    return found is None or any(_as_checked_out(top, path, version).startswith(found) for version in files)


def _as_checked_out(top: Path, path: str, version: Entry) -> bytes:
    how = ["blob"] if version.mode == SYMLINK else ["--filters", f"--path={path}"]
    return call_git(top, "cat-file", *how, version.blob).stdout


def _content(file: Path) -> bytes | None:
    if file.is_symlink():
        return os.readlink(bytes(file))  # noqa: PTH115, which would tidy the target
    return file.read_bytes() if file.is_file() else None


def _changes(top: Path, old: str, new: str) -> _Changes:
    fields = split_nul(git(top, "diff-tree", "-r", "-z", "--no-renames", old, new))
    rows = zip((row.removeprefix(":").split() for row in fields[::2]), fields[1::2], strict=True)
    return {path: (Entry(row[0], row[2]), Entry(row[1], row[3])) for row, path in rows}


def _modified(top: Path) -> set[str]:
    return {row[3:] for row in split_nul(git(top, "status", "--porcelain", "-z", "--no-renames", "-uno"))}


def _differing(top: Path, changes: _Changes) -> list[str]:
    """Those that are not, in the index and on disk, as the old commit has them."""
    modified = _modified(top)
    added = {path for path, (old, _) in changes.items() if old.mode == _ABSENT}
    on_disk = {path for path in added if (top / path).is_symlink() or (top / path).is_file()}
    return [path for path in changes if path in modified or path in on_disk]
