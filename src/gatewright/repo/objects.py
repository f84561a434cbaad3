"""Reads git's objects. What an id names never changes, so much of it is remembered."""

import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gatewright.domain.errors import UsageError
from gatewright.repo.batch import batch, line_of
from gatewright.repo.git_calls import Location, call_git, split_nul

FILE, SYMLINK, SUBMODULE = "100644", "120000", "160000"
_MOST_BYTES_KEPT = 32 * 2**20
_READER = ("cat-file", "--batch-command")
_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# Any other name may be one at which the reader gives up, or may mean something else in each worktree.
_PLAIN_NAME = re.compile(r"[0-9a-f]{40,64}|refs/(heads|gatewright)/[\w/-]+", re.ASCII)


class Entry(NamedTuple):
    mode: str
    blob: str


class _Contents(dict[tuple[Path, str], bytes]):
    """It starts afresh when it is full."""

    size = 0

    def keep(self, key: tuple[Path, str], content: bytes) -> None:
        self[key] = content
        self.size += len(content)
        if self.size > _MOST_BYTES_KEPT:
            self.clear()
            self.size = 0


_read = _Contents()
# A tree is listed faster from how it differs from the last one.
_latest: dict[Location, tuple[str, Mapping[str, Entry]]] = {}


def tree_of(repo: Location, revision: str) -> str:
    return _tree_of(repo, revision) if _ID.fullmatch(revision) else _tree_of.__wrapped__(repo, revision)


@functools.lru_cache(maxsize=256)
def _tree_of(repo: Location, name: str) -> str:
    """If there is none, git is asked again for its reason."""
    return resolve(repo, name, "tree") or repo.git("rev-parse", "--verify", "--end-of-options", f"{name}^{{tree}}")


def resolve(repo: Location, ref: str, kind: str) -> str | None:
    if _PLAIN_NAME.fullmatch(ref) or (ref == "HEAD" and repo.common_dir == repo.top / ".git"):
        name, *found = batch(repo, *_READER).lines(f"info {ref}^{{{kind}}}\n".encode())[0].split()
        return name if found[0] == kind else None
    done = call_git(repo.top, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{{kind}}}", check=False)
    return done.stdout.decode().strip() if done.returncode == 0 else None


def stored(repo: Location, content: bytes, mode: str = FILE) -> Entry:
    return Entry(mode, repo.git("hash-object", "-w", "--stdin", stdin=content))


def at_path(repo: Location, tree: str, path: str, kind: str = "blob") -> str | None:
    """The id of a file or a folder in the tree of this id, without listing all of it."""
    if "\n" in path:
        return None
    name, *found = batch(repo, *_READER).lines(os.fsencode(f"info {tree}:{path}\n"))[0].split()
    return name if _ID.fullmatch(name) and found[0] == kind else None


def size(repo: Location, name: str) -> int:
    said = batch(repo, *_READER).lines(f"info {name}\n".encode())[0].split()[-1]
    return int(said) if said.isdigit() else 0


def blob(repo: Location, name: str) -> bytes:
    """One tree after another has mostly the same files, and each that is read costs a wait for git."""
    if (content := _read.get((repo.common_dir, name))) is None:
        _read.keep((repo.common_dir, name), content := _blob(repo, name))
    return content


def _blob(repo: Location, name: str) -> bytes:
    with batch(repo, *_READER).asked(f"contents {name}\n".encode()) as answer:
        _, kind, *size = line_of(answer).split()
        if size and len(content := answer.read(int(size[0]) + 1)) <= int(size[0]):
            raise EOFError
    # Asked alone, git says why it is not there.
    return content[:-1] if kind == "blob" else call_git(repo.top, "cat-file", "blob", name).stdout


@functools.lru_cache(maxsize=8)
def entries(repo: Location, tree: str) -> Mapping[str, Entry]:
    """All that is in the tree of this id, by its path from the top of the repository."""
    earlier, listing = _latest.get(repo, ("", {}))
    if earlier and resolve(repo, earlier, "tree"):
        listing = _after(listing, _differences(repo, earlier, tree, "--raw"))
    else:
        rows = (row.partition("\t") for row in split_nul(repo.git("ls-tree", "-r", "-z", "--full-tree", tree)))
        listing = {path: Entry(*fields.split()[::2]) for fields, _, path in rows}
    _latest.clear()
    _latest[repo] = tree, listing
    return listing


def _after(listing: Mapping[str, Entry], changed: list[str]) -> dict[str, Entry]:
    after = dict(listing)
    for fields, path in zip(changed[::2], changed[1::2], strict=True):
        _, mode, _, name, status = fields.split()
        if status == "D":
            del after[path]
        else:
            after[path] = Entry(mode, name)
    return dict(sorted(after.items()))


def changed_lines(repo: Location, old: str, new: str) -> dict[str, int]:
    """By path from the top of the repository. A rename is a deletion and an addition."""
    trees = tree_of(repo, old), tree_of(repo, new)
    rows = (row.split("\t", 2) for row in _differences(repo, *trees, "--numstat"))
    return {path: sum(int(count) for count in (added, removed) if count != "-") for added, removed, path in rows}


def _differences(repo: Location, old: str, new: str, shape: str) -> list[str]:
    return split_nul(os.fsdecode(compared(repo, old, new, "-z", "--no-abbrev", "--ignore-submodules=none", shape)))


def compared(repo: Location, old: str, new: str, *shape: str) -> bytes:
    """What `diff-tree` says of two trees. Git repeats the two ids, and any line that is no id."""
    end, said = f"xx{os.urandom(8).hex()}\n".encode(), bytearray()
    comparer = batch(repo, "diff-tree", "--stdin", "-r", *shape)
    with comparer.asked(f"{old} {new}\n".encode() + end) as answer:
        while not said.endswith(end):
            if not (line := answer.readline()):
                raise EOFError
            said += line
    ids, _, rows = bytes(said.removesuffix(end)).partition(b"\n")
    if ids.decode() != f"{old} {new}":
        raise UsageError(f"git cannot compare the trees {old} and {new}.", "check the repository with `git fsck`.")
    return rows
