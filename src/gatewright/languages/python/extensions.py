"""Gives a checkout compiled extensions that were built from its own sources."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gatewright.languages.python import generated
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import Manifests, canonical
from gatewright.languages.python.native import Build
from gatewright.languages.shared import optional
from gatewright.workspace import environment
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree

_EXTENSION = re.compile(r"\.(so(\.\d+)*|pyd|dylib)$")
_WORK_FOLDERS = re.compile(r"\..*|build|target|dist|node_modules|__pycache__")
_Files = dict[str, Path]  # by their place in the project


@dataclass(frozen=True)
class Extensions:
    project: Project
    checkout: Checkout
    own: Manifests
    interpreter: Interpreter
    roots: Sequence[str]
    show_interpreter: Callable[[Checkout], None]

    def bring(self, lying_around: _Files) -> None:
        """`lying_around` are the untracked files beside the source: the person's, or an installed copy's."""
        tag = "cpython-{}{}".format(*self.interpreter.version)
        theirs = {
            path: file
            for path, file in lying_around.items()
            if _EXTENSION.search(path)
            and ("cpython-" not in path or tag in path)
            and Path(path).is_relative_to(self.own.folder)
        }
        for path, file in self._fitting(theirs).items():
            if not self._hides_source(path):
                generated.add(self.checkout, file, path)

    def _fitting(self, theirs: _Files) -> _Files:
        project, build = self.project, Build(self.own)
        if not (build.compiles or (theirs and build.sources)) or self._are_built_from(self.checkout.tree, theirs):
            return theirs
        if self.checkout.installed and (made := self._by_setup(theirs)) is not None:
            return made
        before, after = (self._build_of(tree) for tree in (project.base, project.candidate))
        is_as_before = build.inputs() == before.inputs()
        if not build.compiles:
            if not is_as_before or self._are_built_from(project.candidate, theirs):
                raise CannotRun(
                    f"{min(theirs)} was compiled from other sources than this tree's. "
                    "Name a `setup` command under [environment] that builds it."
                )
            self.checkout.caveats.append(
                f"{min(theirs)} may be older than its sources, and no build back end makes it."
            )
            return theirs
        if is_as_before and build.inputs() == after.inputs():
            folder = optional.built(project, self.checkout, self._key(build), self._build, ["its compiled extensions"])
            return dict(_made_in(folder, self.checkout.tree)) if folder else theirs
        made = self._built(self.checkout.tree)
        if not is_as_before and set(before.files()) <= set(build.files()):
            self._miss_none(made, build, before)
        return made

    def _build_of(self, tree: Tree) -> Build:
        return Build(Manifests(tree, self.own.folder))

    def _by_setup(self, theirs: _Files) -> _Files | None:
        """None if `setup` has built nothing. What it built in place is in the checkout already."""
        assert self.checkout.installed
        made = {path: file for path, file in theirs.items() if file.is_relative_to(self.checkout.installed)}
        in_place = any(_EXTENSION.search(path) for path, _ in _made_in(self.checkout.installed, self.checkout.tree))
        return made if made or in_place else None

    def _are_built_from(self, tree: Tree, theirs: _Files) -> bool:
        """They are, if the person's checkout has the tree's sources, untouched since the extensions were made there."""
        persons, build = self.project.repo.project, self._build_of(tree)
        is_from_here = persons.as_uri() in self.interpreter.origins.get(canonical(self.own.name), "")
        if not theirs or not (is_from_here or all("site-packages" not in file.parts for file in theirs.values())):
            return False
        last = self._build_of(self.project.head)
        if build.settings() != self._build_of(self.project.base).settings():
            return False
        moment = min(file.stat().st_mtime_ns for file in theirs.values())
        for path in {*build.files(), *last.files()}:
            file = persons / path
            content = file.read_bytes() if file.is_file() else None
            if content != tree.read(path) or (content is not None and file.stat().st_mtime_ns > moment):
                return False
        return True

    def _key(self, build: Build) -> str:
        return digest("extensions", self.project.repo.prefix, self.own.folder, self.interpreter, build.inputs())

    def _built(self, tree: Tree) -> _Files:
        return dict(_made_in(environment.built(self.project, tree, self._key(self._build_of(tree)), self._build), tree))

    def _build(self, fresh: Checkout) -> None:
        import zipfile

        from gatewright.languages.python import backend

        self.project.progress("building the compiled extensions")
        self.show_interpreter(fresh)
        outcome = backend.build_extensions(fresh, self.interpreter, self.own.folder)
        if not outcome.ok:
            raise CannotRun(
                "The compiled extensions do not build. Correct their source, or name a `setup` command under "
                f"[environment] that builds them.\n{outcome.tail().replace(f'{fresh.folder}/', '')}"
            )
        for wheel in backend.wheels_of(fresh).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                for name in archive.namelist():
                    root = self._root_of(name, fresh)
                    if posixpath.normpath(f"{root}/{name}") not in fresh.tree and ".dist-info/" not in name:
                        unpacked = archive.extract(name, fresh.scratch / "unpacked")
                        generated.add(fresh, Path(unpacked), f"{root}/{name}")

    def _root_of(self, name: str, fresh: Checkout) -> str:
        roots = [root for root in self.roots if Path(root).is_relative_to(self.own.folder)] or [self.own.folder]
        return next((root for root in roots if (fresh.folder / root / name.partition("/")[0]).exists()), roots[0])

    def _miss_none(self, made: _Files, build: Build, before: Build) -> None:
        """A build that falls back on pure Python reports no error."""
        tree, base = self.checkout.tree, self.project.base
        recipes = set(build.files()).difference(build.sources)
        has_new_recipes = any(tree.entries[path] != base.entries.get(path) for path in recipes)
        if not before.compiles or build.settings() != before.settings() or has_new_recipes:
            return
        try:
            lost = [path for path in self._built(base) if _EXTENSION.search(path) and path not in made]
        except CannotRun:
            return
        if lost:
            raise CannotRun(
                f"The build no longer makes {lost[0]}. Build it yourself, and correct what the compiler reports."
            )

    def _hides_source(self, path: str) -> bool:
        """mypyc and Cython also compile plain Python, and that would be imported in place of the tree's."""
        stem = posixpath.join(posixpath.dirname(path), posixpath.basename(path).partition(".")[0])
        has_own_source = any(f"{stem}{ending}" in self.checkout.tree for ending in (".pyx", ".c", ".cpp"))
        return bool(_EXTENSION.search(path)) and f"{stem}.py" in self.checkout.tree and not has_own_source


def _made_in(folder: Path, tree: Tree) -> Iterator[tuple[str, Path]]:
    """The extensions and modules that a build has left among the source."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not _WORK_FOLDERS.fullmatch(name) and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        for file in (Path(parent, name) for name in names if name.endswith(".py") or _EXTENSION.search(name)):
            if (path := file.relative_to(folder).as_posix()) not in tree and not file.is_symlink():
                yield path, file
