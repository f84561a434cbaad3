"""Gatewright's own folders, in which a test or an agent may have taken permissions away."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatewright.repo.git import Repo


def persons_dir(repo: Repo) -> Path:
    """For the worktrees in which the person edits. A cache folder may be emptied at any time."""
    import platformdirs

    return platformdirs.user_state_path("gatewright").resolve() / repo.work_dir.name


def remove(path: Path) -> None:
    """Delete a file, or a folder with all that is in it."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        open_up(path)
        shutil.rmtree(path)


def remove_empty(folder: Path, up_to: Path) -> None:
    """The folder and its parents, as far as they are empty."""
    with suppress(OSError):
        while folder.is_relative_to(up_to):
            folder.rmdir()
            folder = folder.parent


def open_up(top: Path) -> None:
    """Let the owner read each file and change each folder. No file's mode changes in a way that git records."""
    for path in _top_down(top):
        with suppress(OSError):  # it is another user's
            mode = path.lstat().st_mode
            if not stat.S_ISLNK(mode) and (wanted := stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR) & ~mode:
                path.chmod(mode | wanted)


def _top_down(top: Path) -> Iterator[Path]:
    yield top
    for parent, folders, files in os.walk(top):
        yield from (Path(parent, name) for name in (*folders, *files))
