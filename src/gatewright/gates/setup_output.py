"""Brings what `setup` made into a checkout, so that what one run does to it reaches no other."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gatewright.gates.checkouts import top_of
from gatewright.gates.copies import place_for
from gatewright.gates.project import Site
from gatewright.gates.trees import Tree
from gatewright.repo.folders import remove
from gatewright.repo.git import git, split_nul
from gatewright.repo.masking import redacted
from gatewright.repo.secret_files import PACKAGES

_LARGEST_SEARCHED = 2**16


def bring_files(site: Site, installed: Path, secrets: set[str]) -> None:
    """`secrets` are taken out, should `setup` have written some from `.env` into a file."""
    prefix = site.tree.repo.prefix
    ignored = ("--ignored", "--exclude-standard") if site.is_an_agents else ()

    def copy(source: Path, target: Path) -> None:
        shutil.copy2(source, target)
        text = os.fsdecode(source.read_bytes()) if secrets and source.stat().st_size < _LARGEST_SEARCHED else ""
        if (without := redacted(text, secrets)) != text:
            remove(target)
            target.write_bytes(os.fsencode(without))

    for path in split_nul(git(installed, "ls-files", "-z", "--others", "--directory", *ignored)):
        if Path(path).name not in (".venv", "__pycache__") and (target := place_for(site.folder, path, prefix)):
            target.parent.mkdir(parents=True, exist_ok=True)
            if _is_compilers_cache(installed / path) and not site.is_an_agents and not target.exists():
                _link_into(target, _cache_of_checkout(site, installed, path))
            else:
                mirror(installed / path, target, copy)


def bring_home(place: Path, scratch: Path) -> None:
    """What `setup` left in its home folder and its XDG folders."""
    for folder in place.glob("home*"):
        mirror(folder, scratch / folder.name)


def note_sources(tree: Tree, place: Path) -> None:
    """Not by the tree's id, as git need not keep a tree that nobody committed."""
    (place / "sources").write_text("\n".join(map(ascii, tree.entries.items())))


def date_changes(site: Site, place: Path) -> None:
    """Make and Cargo go by time, so a source that is not what `setup` compiled must be newer than what it made."""
    compiled = set((place / "sources").read_text().splitlines())
    for path, entry in site.tree.entries.items():
        if ascii((path, entry)) not in compiled:
            with suppress(OSError):
                os.utime(site.folder / path, follow_symlinks=False)


def mirror(source: Path, target: Path, copy: Callable[[Path, Path], object] = shutil.copy2) -> None:
    """Copy what `target` lacks. Installed packages are too many for that, and get links."""
    if target.is_symlink() or target.is_file():
        return
    if source.is_symlink() or source.is_file():
        if not target.exists():
            target.symlink_to(source.readlink()) if source.is_symlink() else copy(source, target)
    elif source.name in PACKAGES or (source / "pyvenv.cfg").exists() or (source / "conda-meta").exists():
        _link_into(target, source)
    elif source.is_dir():
        target.mkdir(exist_ok=True)
        for child in source.iterdir():
            mirror(child, target / child.name, copy)


def _link_into(target: Path, source: Path) -> None:
    """What tools add at its top stays in the checkout."""
    target.mkdir(exist_ok=True)
    for child in source.iterdir():
        if not os.path.lexists(target / child.name) and child.name not in (".cache", ".vite"):
            (target / child.name).symlink_to(child)


def _is_compilers_cache(folder: Path) -> bool:
    return (folder / ".rustc_info.json").exists()


def _cache_of_checkout(site: Site, installed: Path, path: str) -> Path:
    """Too large to copy for each run, so each checkout keeps one. Cargo would take another's files for its own."""
    prefix = site.tree.repo.prefix
    caches, setup = top_of(site.folder, prefix).parents[1] / "compiled", top_of(installed, prefix).parents[1].name
    own = caches / f"{setup}-{path.strip('/').replace('/', '-')}"
    for other in caches.glob("*"):
        if not other.name.startswith(setup):
            remove(other)
    if not own.exists():
        shutil.copytree(installed / path, caches / "partial", symlinks=True)
        (caches / "partial").rename(own)
    remove(own / "tmp")  # Cargo gives this to tests
    site.sandbox = site.sandbox and site.sandbox.writing([own])
    return own
