"""Brings what `setup` made into a checkout, so that what one run does to it reaches no other."""

import os
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from gatewright.repo.folders import remove
from gatewright.repo.git_calls import git, split_nul
from gatewright.repo.sandbox.walls import SOURCES
from gatewright.repo.secret_files import PACKAGES
from gatewright.repo.secret_values import WITHHELD
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.copies import place_for
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_LARGEST_SEARCHED = 2**18
_NOT_PACKAGES = [f"--exclude={name}/" for name in (*PACKAGES, "__pycache__")]


def seal(folder: Path, secrets: Collection[str]) -> None:
    """`setup` may have written secrets from `.env` into its files, which stay in the cache. Marks take their place."""
    marks = _marks(secrets)
    for path in split_nul(git(folder, "ls-files", "-z", "--others", *_NOT_PACKAGES)) if marks else ():
        if (sealed := _replaced(folder / path, marks)) is not None:
            _rewrite(folder / path, sealed)


def _marks(secrets: Collection[str]) -> dict[str, str]:
    """By number, as agents see them and a hash gives a weak password away. Other secrets mean another environment."""
    return {secret: f"{WITHHELD}{number:04}" for number, secret in enumerate(sorted(secrets))}


def _replaced(file: Path, words: Mapping[str, str]) -> bytes | None:
    """None if it holds none of them."""
    if not words or file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_SEARCHED:
        return None
    before = after = file.read_bytes()
    for old in sorted(words, key=len, reverse=True):
        after = after.replace(os.fsencode(old), os.fsencode(words[old]))
    return None if after == before else after


def _rewrite(file: Path, content: bytes) -> None:
    before = file.stat()
    file.unlink()  # it may be read-only, or another name of a file in a package cache
    file.write_bytes(content)
    file.chmod(before.st_mode)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def bring_files(checkout: Checkout, installed: Path, secrets: Collection[str]) -> None:
    """`secrets` are put back where they were sealed, if the checkout may have them."""
    prefix, marks = checkout.tree.repo.prefix, {mark: secret for secret, mark in _marks(secrets).items()}
    ignored = ("--ignored", "--exclude-standard") if checkout.is_an_agents else ()

    def copy(source: Path, target: Path) -> None:
        shutil.copy2(source, target)
        if checkout.on_loan and (opened := _replaced(target, marks)) is not None:
            checkout.on_loan(target)
            _rewrite(target, opened)

    for path in split_nul(git(installed, "ls-files", "-z", "--others", "--directory", *ignored)):
        if Path(path).name not in (".venv", "__pycache__") and (target := place_for(checkout.folder, path, prefix)):
            target.parent.mkdir(parents=True, exist_ok=True)
            if _is_compilers_cache(installed / path) and not checkout.is_an_agents and not target.exists():
                _link_into(target, _cache_of_checkout(checkout, installed, path))
            else:
                mirror(installed / path, target, copy)


def bring_home(place: Path, scratch: Path) -> None:
    """What `setup` left in its home folder and its XDG folders."""
    for folder in place.glob("home*"):
        mirror(folder, scratch / folder.name)


def note_sources(tree: Tree, place: Path) -> None:
    """Not by the tree's id, as git need not keep a tree that nobody committed."""
    (place / SOURCES).write_text("\n".join(map(ascii, tree.entries.items())))


def was_built_from(place: Path, tree: Tree, paths: Collection[str]) -> bool:
    """Whether it has one of these files as `tree` has it."""
    noted = (place / SOURCES).read_text().splitlines() if (place / SOURCES).exists() else []
    return not {ascii((path, tree.entries.get(path))) for path in paths}.isdisjoint(noted)


def date_changes(checkout: Checkout, place: Path) -> None:
    """Make and Cargo go by time, so a source that is not what `setup` compiled must be newer than what it made."""
    compiled = set((place / SOURCES).read_text().splitlines())
    for path, entry in checkout.tree.entries.items():
        if ascii((path, entry)) not in compiled:
            with suppress(OSError):
                os.utime(checkout.folder / path, follow_symlinks=False)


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


def _cache_of_checkout(checkout: Checkout, installed: Path, path: str) -> Path:
    """Too large to copy for each run, so each checkout keeps one. Cargo would take another's files for its own."""
    prefix = checkout.tree.repo.prefix
    caches, setup = top_of(checkout.folder, prefix).parents[1] / "compiled", top_of(installed, prefix).parents[1].name
    own = caches / f"{setup}-{path.strip('/').replace('/', '-')}"
    for other in caches.glob("*"):
        if not other.name.startswith(setup):
            remove(other)
    if not own.exists():
        shutil.copytree(installed / path, caches / "partial", symlinks=True)
        (caches / "partial").rename(own)
    remove(own / "tmp")  # Cargo gives this to tests
    checkout.sandbox = checkout.sandbox and checkout.sandbox.writing([own])
    return own
