"""An installation is a list of edits, so that a dry run shows exactly what a real one does."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gatewright.repo.saved_files import write_durably


class Edit(NamedTuple):
    description: str
    apply: Callable[[], object]


def write(path: Path, text: str, mode: int = 0o644) -> list[Edit]:
    """No edit, if the file is already so."""
    content = text.encode(errors="surrogateescape")
    if path.is_file() and path.read_bytes() == content and path.stat().st_mode & mode == mode:
        return []
    return [Edit(f"write {path}", partial(write_durably, path, content, mode))]


def move(source: Path, target: Path) -> Edit:
    def apply() -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)

    return Edit(f"move {source} to {target}", apply)


def delete(files: list[Path], folder: Path) -> None:
    """The folder goes too, unless it holds something else."""
    for file in files:
        file.unlink()
    if not any(folder.iterdir()):
        folder.rmdir()


def remove(path: Path) -> Edit:
    """Folders that this leaves empty go too."""

    def apply() -> None:
        path.unlink()
        with suppress(OSError):
            os.removedirs(path.parent)

    return Edit(f"delete {path}", apply)
