"""The packages that this one imports through their output. Each is built once for a change, not for each run."""

import os
import posixpath
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from gatewright.languages.javascript import manifest, workspaces
from gatewright.languages.javascript.script import Command
from gatewright.languages.shared.graphs import reachable
from gatewright.workspace.cache import digest
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.copies import place_for
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_MOST_BYTES = 50 * 2**20
_NOT_OUTPUT = (".git", ".cache", ".vite", ".turbo")
_Files = dict[str, tuple[bytes, int]]  # with their modes, by their paths from the top


class Outputs:
    """They are kept in memory, as they may hold a secret and depend on what is installed."""

    def __init__(self) -> None:
        self._kept: dict[str, _Files | None] = {}
        self._turns = defaultdict[str, threading.Lock](threading.Lock)

    def provide(self, checkout: Checkout, command: Command, build: Callable[[], None]) -> None:
        top = top_of(checkout.folder, checkout.tree.repo.prefix)
        if (checkout.folder / command.folder / command.makes).exists():
            return
        if key := _inputs(checkout.tree, command.folder):
            with self._turns[key]:
                if key not in self._kept:
                    before = set(_states(top))
                    build()
                    self._kept[key] = _read(top, [path for path, *_ in set(_states(top)) - before])
                    return
        if not (files := self._kept.get(key)):
            build()
        for path, (content, mode) in (files or {}).items():
            if file := place_for(top, path, ""):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink(missing_ok=True)  # never write through a link
                file.write_bytes(content)
                file.chmod(mode)


_of_changes = WeakKeyDictionary[Tree, Outputs]()


def outputs_of(project: Project) -> Outputs:
    """All the projects of a change share them."""
    return _of_changes.setdefault(project.whole.base, Outputs())


def builds(tree: Tree) -> Iterator[Command]:
    """In order, as a workspace's task runner would start them."""
    for folder in workspaces.siblings_needed(tree):
        missing = manifest.missing_entries(tree.around, folder)
        if missing and "build" in manifest.scripts(manifest.read(tree.around, folder)):
            yield Command("npm run --silent --force build", folder, kind="build", makes=missing[0])


def build_all(project: Project, checkout: Checkout, timeout: float) -> None:
    """For a checker. One that fails is left to the tests and the build gate, which say why."""

    def build(command: Command) -> None:
        if not (outcome := checkout.run(command.text, timeout=timeout, at=command.folder)).ok:
            raise ChildProcessError(outcome.code)

    with suppress(ChildProcessError):
        for command in builds(checkout.tree):
            outputs_of(project).provide(checkout, command, partial(build, command))


def _inputs(tree: Tree, folder: str) -> str:
    """All files but those of the packages that come after it. Nothing if this one does not, as it may be patched."""
    whole, sibling = tree.whole, posixpath.normpath(tree.repo.prefix + folder)
    read = {each: manifest.read(whole, each) for each in manifest.packages(whole)}
    by_name = {own.get("name"): each for each, own in read.items()}
    needs = {each: [by_name[name] for name in manifest.declared(own) if name in by_name] for each, own in read.items()}
    users = reachable([sibling], lambda package: [each for each in needs if package in needs[each]])
    earlier = reachable([sibling], lambda package: needs.get(package, []))
    later = tuple(f"{each}/" for each in users if each and not any(f"{one}/".startswith(f"{each}/") for one in earlier))
    if tree.repo.prefix not in later:
        return ""
    return digest(sibling, [pair for pair in whole.entries.items() if not pair[0].startswith(later)])


def _states(top: Path) -> Iterator[tuple[str, int, int]]:
    for folder, inner, files in os.walk(top):
        links = [name for name in inner if Path(folder, name).is_symlink()]
        inner[:] = [name for name in inner if name not in _NOT_OUTPUT]
        for path in (f"{folder}/{name}" for name in (*files, *links)):
            state = os.lstat(path)
            yield path, state.st_mtime_ns, state.st_size


def _read(top: Path, paths: list[str]) -> _Files | None:
    """None if they would not work in another checkout."""
    files = list(map(Path, paths))
    if any(file.is_symlink() or not file.is_file() for file in files) or sum(map(os.path.getsize, files)) > _MOST_BYTES:
        return None
    found = {str(file.relative_to(top)): (file.read_bytes(), file.stat().st_mode & 0o777) for file in files}
    return None if any(os.fsencode(top) in content for content, _ in found.values()) else found
