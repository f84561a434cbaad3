"""Reads git's objects. What an id names never changes, so much of it is remembered."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from gatewright.repo.batch import batch, line_of
from gatewright.repo.git import Repo, call_git, split_nul

FILE, SYMLINK, SUBMODULE = "100644", "120000", "160000"
_READER = ("cat-file", "--batch-command")
# Any other name may be one at which the reader gives up, or may mean something else in each worktree.
_PLAIN_NAME = re.compile(r"[0-9a-f]{40,64}|refs/gatewright/[\w/-]+", re.ASCII)


class Entry(NamedTuple):
    mode: str
    blob: str


def resolve(repo: Repo, ref: str, kind: str) -> str | None:
    if _PLAIN_NAME.fullmatch(ref) or (ref == "HEAD" and repo.common_dir == repo.top / ".git"):
        name, *found = batch(repo, *_READER).lines(f"info {ref}^{{{kind}}}\n".encode())[0].split()
        return name if found[0] == kind else None
    done = call_git(repo.top, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{{kind}}}", check=False)
    return done.stdout.decode().strip() if done.returncode == 0 else None


def size(repo: Repo, name: str) -> int:
    said = batch(repo, *_READER).lines(f"info {name}\n".encode())[0].split()[-1]
    return int(said) if said.isdigit() else 0


def blob(repo: Repo, name: str) -> bytes:
    with batch(repo, *_READER).asked(f"contents {name}\n".encode()) as answer:
        _, kind, *size = line_of(answer).split()
        if size and len(content := answer.read(int(size[0]) + 1)) <= int(size[0]):
            raise EOFError
    # Asked alone, git says why it is not there.
    return content[:-1] if kind == "blob" else call_git(repo.top, "cat-file", "blob", name).stdout


@functools.lru_cache(maxsize=8)
def entries(repo: Repo, tree: str) -> Mapping[str, Entry]:
    """All that is in the tree of this id, by its path from the top of the repository."""
    rows = (row.partition("\t") for row in split_nul(repo.git("ls-tree", "-r", "-z", "--full-tree", tree)))
    return {path: _entry(fields) for fields, _, path in rows}


@functools.lru_cache(maxsize=2**14)
def _entry(fields: str) -> Entry:
    mode, _, name = fields.split()
    return Entry(mode, name)
