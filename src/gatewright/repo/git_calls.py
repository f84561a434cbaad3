"""The one way that git is called."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.repo.process import inherited_environment, of_this_run, on_path

# Hooks and monitors belong to the person's own commands, and an agent could have written them.
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false")
# The log is synced to disk, so the objects and branches that it names must be too.
_SETTINGS = ("-c", "core.quotePath=false", "-c", "core.fsync=loose-object,reference")
# The person's habits, which would stop a snapshot, hide an edit, litter .git, enter submodules or recode text.
_PLAIN = (
    *("-c", "core.safecrlf=false", "-c", "core.ignoreStat=false", "-c", "core.splitIndex=false"),
    *("-c", "submodule.recurse=false", "-c", "i18n.commitEncoding=UTF-8", "-c", "i18n.logOutputEncoding=UTF-8"),
)
OLDEST_GIT = (2, 39)
NEWER_GIT = "install git 2.39 or later."
# The repositories whose new objects go to a scratch folder for now. See `scratch.py`.
diverted: "dict[Location, Path]" = {}
SCRATCH_LFS = "lfs"  # where that folder has one of this name, it is the store of Git LFS


class GitError(UsageError):
    def __init__(self, args: tuple[str, ...], done: "subprocess.CompletedProcess[bytes]") -> None:
        self.said = (done.stderr or done.stdout).decode(errors="replace").strip()
        super().__init__(f"`git {' '.join(args)}` exited with {done.returncode}: {self.said}")


def git_command(cwd: Path, *args: str) -> list[str]:
    return [on_path("git") or "git", *_NO_HOOKS, *_SETTINGS, *_PLAIN, "-C", str(cwd), *args]


def git_environment(more: Mapping[str, str] | None = None) -> dict[str, str]:
    return of_this_run(inherited_environment()) | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_NO_REPLACE_OBJECTS": "1",  # evidence names a tree by its id, so no other may stand in for it
        **(more or {}),
    }


def _scratch_for(cwd: Path, git_dir: str | None) -> Path | None:
    """A submodule is another repository, and keeps its own objects."""
    for repo, folder in diverted.items():
        if git_dir == str(repo.common_dir) if git_dir else cwd == repo.top or cwd.is_relative_to(repo.work_dir):
            return folder
    return None


def call_git(
    cwd: Path, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True
) -> "subprocess.CompletedProcess[bytes]":
    env, words = dict(env or {}), args
    if scratch := _scratch_for(cwd, env.get("GIT_DIR")):
        env["GIT_OBJECT_DIRECTORY"] = str(scratch)
        words = ("-c", f"lfs.storage={scratch / SCRATCH_LFS}", *args) if (scratch / SCRATCH_LFS).exists() else args
    try:
        # In its own session, Ctrl-C does not stop git halfway through a write.
        done = subprocess.run(
            git_command(cwd, *words), input=stdin, env=git_environment(env), capture_output=True, start_new_session=True
        )
    except FileNotFoundError:
        raise UsageError("git is not on PATH.", NEWER_GIT) from None
    if check and done.returncode:
        raise GitError(args, done)
    return done


def git(cwd: Path, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True) -> str:
    return os.fsdecode(call_git(cwd, *args, stdin=stdin, env=env, check=check).stdout).removesuffix("\n")


def succeeds(cwd: Path, *args: str) -> bool:
    return call_git(cwd, *args, check=False).returncode == 0


@contextmanager
def own_index(copy_of: Path | None = None) -> Iterator[dict[str, str]]:
    """Yields the variables that give git an index of its own."""
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        if copy_of and copy_of.exists():
            shutil.copy2(copy_of, f"{scratch}/index")
        yield {"GIT_INDEX_FILE": f"{scratch}/index"}


def split_nul(listing: str) -> list[str]:
    return [entry for entry in listing.split("\0") if entry]


@dataclass(frozen=True)
class Location:
    """Where a repository is, which is all that a call needs to know of it."""

    top: Path
    common_dir: Path

    @property
    def scratch(self) -> Path | None:
        """Where new objects go, if not into the repository."""
        return next((folder for repo, folder in diverted.items() if repo.common_dir == self.common_dir), None)

    @cached_property
    def work_dir(self) -> Path:
        """Worktrees and built environments: outside the checkout, so that no tool finds the person's files above."""
        import platformdirs

        identity = hashlib.sha256(os.fsencode(self.common_dir)).hexdigest()[:12]
        return platformdirs.user_cache_path("gatewright").resolve() / identity

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True) -> str:
        return git(self.top, *args, stdin=stdin, env=env, check=check)
