"""The files of a worktree that its tree does not hold, and that no tool would make again."""

import json
import os
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from gatewright.repo import leftovers
from gatewright.repo.snapshot import git_dir

_GIVEN = "gatewright-given"


def found(top: Path, tracked: Container[str], *, of_a_person: bool = False) -> dict[str, int]:
    """Each with the time of its last change. The `.git` of a nested repository counts as one file.

    A person may have put something of their own into a folder such as `dist`.
    """
    files, waiting = {}, [""]
    while waiting:
        inside = waiting.pop()
        with suppress(OSError), os.scandir(f"{top}/{inside}") as entries:
            for entry in entries:
                if (path := inside + entry.name) in tracked or path == ".git" or entry.is_symlink():
                    continue
                if entry.is_dir() and entry.name != ".git":
                    waiting += [] if leftovers.is_tools_folder(top, path, builds=not of_a_person) else [f"{path}/"]
                elif (entry.is_file() or entry.is_dir()) and not leftovers.is_compiled(path):
                    files[path] = entry.stat().st_mtime_ns
    return files


def note_given(top: Path, files: Mapping[str, int]) -> None:
    """Remember the strays that are not the doing of whoever works here next, such as `copy` files."""
    if folder := git_dir(top):
        (folder / _GIVEN).write_text(json.dumps(files))


def given(top: Path) -> dict[str, int]:
    with suppress(FileNotFoundError, ValueError):  # a crash may have cut it off
        return dict(json.loads((folder / _GIVEN).read_text())) if (folder := git_dir(top)) else {}
    return {}
