"""Notices changes to the person's checkout, hooks and git settings. It cannot tell who made them."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gatewright.repo.git import Repo
from gatewright.repo.git_calls import git, split_nul
from gatewright.repo.sandbox.home import at_home
from gatewright.repo.saved_files import content_of
from gatewright.repo.snapshot import git_dir

Stamp = tuple[int, int, int] | None
_CLOCK_TICK_NS = 10_000_000  # files are dated by a coarser clock
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
_watches: dict[Repo, "Watch"] = {}  # calls that start together share one, or each change would be told twice


class Before(Struct, frozen=True):
    at: int
    files: dict[str, Stamp]
    head: list[Stamp]
    hooks: dict[str, Stamp]
    settings: dict[Path, bytes]


class Changes(Struct, frozen=True):
    files: list[str]  # in the checkout
    has_moved: bool  # the checkout's HEAD
    hooks: list[str]
    settings: list[str]  # each names a file, and the keys in it


class Watch:
    """Each look costs one call of git, and the very first two."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._guard = repo, threading.Lock()
        own = git_dir(repo.top) or repo.top / ".git"
        self._head = [own / "HEAD", own / "logs/HEAD"]
        self._settings = [*_global_settings(), repo.common_dir / "config", own / "config.worktree"]
        self._settings += [repo.common_dir / "info/attributes", repo.common_dir / "info/exclude"]
        self._unsaved = self._unsaved_files()
        self._told: set[object] = set()

    def before(self) -> Before:
        files = {name: stamp_of(self._repo.top / name) for name in self._unsaved}
        settings = {file: content_of(file) for file in self._settings}
        return Before(time.time_ns() - _CLOCK_TICK_NS, files, [*map(stamp_of, self._head)], self._hooks(), settings)

    def since(self, before: Before) -> Changes:
        """Each change is told once, though calls overlap, and each file of the checkout once in all."""
        self._unsaved = self._unsaved_files()
        files = [name for name in sorted(self._unsaved | before.files.keys()) if self._has_changed(name, before)]
        head, hooks = [*map(stamp_of, self._head)], self._hooks()
        changed_hooks = sorted({name for name, _ in hooks.items() ^ before.hooks.items()})
        settings = ((file, old, content_of(file)) for file, old in before.settings.items())
        with self._guard:
            return Changes(
                files=[name for name in files if self._is_news(name)],
                has_moved=head != before.head and self._is_news(*head),
                hooks=[name for name in changed_hooks if self._is_news(name, hooks.get(name))],
                settings=[
                    text for file, old, new in settings if (text := _edit(file, old, new)) and self._is_news(file, new)
                ],
            )

    def _is_news(self, *fact: object) -> bool:
        is_news = fact not in self._told
        self._told.add(fact)
        return is_news

    def _unsaved_files(self) -> set[str]:
        """What differs from the last commit, and the ignored files that matter most."""
        rows = split_nul(self._repo.git(*_STATUS, check=False))
        return {*(row[3:] for row in rows), *(f"{self._repo.prefix}{name}" for name in (".env", ".envrc"))}

    def _has_changed(self, name: str, before: Before) -> bool:
        path = self._repo.top / name
        if name in before.files:
            return stamp_of(path) != before.files[name]
        # It was clean at the last look, which may have been long ago. A deletion dates the folder above.
        return next(filter(None, map(stamp_of, (path, *path.parents))))[0] >= before.at

    def _hooks(self) -> dict[str, Stamp]:
        with suppress(OSError), os.scandir(self._repo.common_dir / "hooks") as entries:
            return {entry.name: stamp_of(entry) for entry in entries if not entry.name.endswith(".sample")}
        return {}


def watch_over(repo: Repo) -> Watch:
    return _watches.get(repo) or _watches.setdefault(repo, Watch(repo))


def stamp_of(path: os.PathLike[str]) -> Stamp:
    """Unlike the time of modification, that of the last change cannot be set back."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size, status.st_ino


def _global_settings() -> list[Path]:
    named = os.environ.get("GIT_CONFIG_GLOBAL")
    return [Path(named)] if named else [Path(at_home(name)) for name in (".gitconfig", ".config/git/config")]


def _edit(file: Path, old: bytes, new: bytes) -> str:
    """Values may be secret, and are left out. So is what any `git switch` or `git push` writes about a branch."""
    if old == new or file.parent.name == "info":
        return "" if old == new else str(file)
    names = (entry.partition("\n")[0].split(".") for entry in _entries(old) ^ _entries(new))
    keys = {f"{name[0]}.{name[-1]}" for name in names if name[0] != "branch"}  # between the two may be a token
    return f"{file} ({', '.join(sorted(keys))})" if keys else ""


def _entries(content: bytes) -> set[str]:
    """Each is a key and its value. The settings that are in force may be broken, and are not read for this."""
    alone = {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull}
    return set(split_nul(git(Path("/"), "config", "--file=-", "--list", "-z", stdin=content, env=alone, check=False)))
