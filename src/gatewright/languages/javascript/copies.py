"""Real copies of a node_modules folder, for programs that write there or refuse links that leave the project."""

# Paths are strings here, as there are tens of thousands.
# ruff: noqa: PTH103, PTH115, PTH118, PTH120, PTH211
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from gatewright.repo.folders import remove

_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro")


def copy(source: Path, top: Path, modules: Path, *, without: Iterable[str] = ()) -> None:
    """Make the folder `modules` in the checkout at `top` a copy of that at `source`. What is right there stays."""
    start, end, left_out = os.path.realpath(source / modules), top / modules, {*_CACHES, *without}
    moved, queue = {start: end, os.path.realpath(source): top}, [""]
    for folder in queue:
        os.makedirs(inside := f"{end}/{folder}", exist_ok=True)
        wanted = {each.name: each for each in os.scandir(f"{start}/{folder}") if folder + each.name not in left_out}
        kept = _keep_only(inside, wanted)
        for name, entry in wanted.items():
            if entry.is_symlink():
                os.symlink(_link(entry.path, inside + name, moved), inside + name)
            elif entry.is_dir():
                queue.append(f"{folder}{name}/")
            elif entry.is_file() and name not in kept:
                shutil.copy2(entry.path, inside + name)


def _keep_only(folder: str, wanted: dict[str, os.DirEntry[str]]) -> set[str]:
    """Removes all else, and every link. Returns the names that are left."""
    kept = set()
    for entry in os.scandir(folder):
        if entry.name in wanted and not entry.is_symlink() and _state(entry) == _state(wanted[entry.name]):
            kept.add(entry.name)
        else:
            remove(Path(entry))
    return kept


def _state(entry: os.DirEntry[str]) -> tuple[int, ...]:
    """Any folder is like another."""
    if entry.is_dir(follow_symlinks=False):
        return ()
    status = entry.stat(follow_symlinks=False)
    return status.st_size, status.st_mtime_ns, status.st_mode


def _link(link: str, target: str, moved: dict[str, Path]) -> str:
    leads_to = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
    for old, new in moved.items():
        if f"{leads_to}/".startswith(f"{old}/"):
            return os.path.relpath(f"{new}{leads_to.removeprefix(old)}", os.path.dirname(target))
    return leads_to
