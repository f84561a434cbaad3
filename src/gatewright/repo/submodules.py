"""Gives a checkout the files of its submodules, at the commits that its tree names, from the person's own clones."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import check_out_aside, git_dir

UPDATE = "run `git submodule update --init --recursive`."


def pinned(repo: Repo, tree: str) -> Iterator[tuple[str, Repo | None, str]]:
    """Each submodule, nested ones too: its path, the person's clone of it if they have one, and its tree."""
    for path, entry in objects.entries(repo, tree).items():
        if entry.mode != objects.SUBMODULE:
            continue
        if not (clone := _clone(repo, path)):
            yield path, None, ""
            continue
        if not (own := clone.resolve(entry.blob, "tree")):
            raise UsageError(
                f"the submodule {repo.top / path} lacks the commit {entry.blob[:12]}.", f"fetch it there, or {UPDATE}"
            )
        yield path, clone, own
        yield from ((f"{path}/{inner}", nested, files) for inner, nested, files in pinned(clone, own))


def fill(repo: Repo, tree: str, top: Path, indexes: Path) -> None:
    """They get no `.git`, so nothing done in them reaches the person's clones, or counts as a change."""
    for path, clone, own in pinned(repo, tree):
        if clone and (top / path).resolve() == top.resolve() / path:
            indexes.mkdir(exist_ok=True)
            check_out_aside(clone.common_dir, own, top / path, indexes / hashlib.sha256(os.fsencode(path)).hexdigest())


def _clone(repo: Repo, path: str) -> Repo | None:
    """A linked worktree that has none of its own borrows that of the main one."""
    folder = repo.top / path
    places = (git_dir(folder), folder / ".git", repo.common_dir / "modules" / path)
    for place in (place.resolve() for place in places if place and (place / "objects").is_dir()):
        return Repo(folder if (folder / ".git").exists() else place, place, "")
    return None
