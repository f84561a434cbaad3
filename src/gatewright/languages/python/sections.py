"""Reads and swaps one tool's part of a settings file that several tools share."""

import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from typing import Any

from gatewright.languages.shared.tables import parsed, table, words, written
from gatewright.workspace.trees import Tree

SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_OF_MISSING_STUBS = {"module", "ignore_missing_imports", "follow_untyped_imports"}


@dataclass(frozen=True)
class Tool:
    name: str  # its table under `[tool]`, and its sections in setup.cfg and tox.ini
    own_files: tuple[str, ...]
    # Keys that say where code is found, and not how strictly it is judged. One with a "+" can only be added to.
    resolving: tuple[str, ...] = ()

    def is_read_from(self, path: str) -> bool:
        return posixpath.basename(path) in (*self.own_files, *SHARED_FILES)

    def part(self, path: str, content: bytes | None) -> dict[str, Any] | None:
        """This tool's tables in a file, or None if the file does not configure it."""
        name, tables = posixpath.basename(path), parsed(path, content)
        if name in self.own_files:
            return None if content is None else tables
        holder = table(tables, "tool") if name == "pyproject.toml" else tables
        return {key: value for key, value in holder.items() if self._owns(key, name)} or None

    def parts(self, tree: Tree) -> Iterator[dict[str, Any]]:
        """Its settings in the project's folder, in the order in which it looks for them."""
        for path, content in tree.read_many([*self.own_files, *SHARED_FILES]).items():
            if (part := self.part(path, content)) is not None:
                yield part

    def is_configured(self, tree: Tree) -> bool:
        return next(self.parts(tree), None) is not None

    def swapped(self, path: str, content: bytes | None, other: bytes | None, *, may_add: bool = False) -> bytes | None:
        """`content` with this tool's part as `other` has it, apart from the `resolving` keys."""
        name, wanted = posixpath.basename(path), self.part(path, other)
        own, original = self.part(path, content), wanted
        if self.resolving and own and (wanted or (may_add and "/" not in path)):
            wanted = self._resolving_as(own, wanted or {}) or wanted
        if name in self.own_files:
            return other if wanted == original else content if wanted == own else written(name, wanted or {})
        if own == wanted:
            return content
        tables = parsed(path, content)
        holder = table(tables, "tool") if name == "pyproject.toml" else tables
        merged = {key: value for key, value in holder.items() if not self._owns(key, name)} | (wanted or {})
        return written(name, tables | {"tool": merged} if name == "pyproject.toml" else merged)

    def _resolving_as(self, own: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
        merged = deepcopy(wanted)
        for key in self.resolving:
            *outer, last = [*([self.name] if self.name in own else []), *key.removeprefix("+").split(".")]
            new, old = table(own, *outer).get(last), table(merged, *outer).get(last)
            if key.startswith("+"):
                new = _joined(old, new)
            if new is None:
                table(merged, *outer).pop(last, None)
            else:
                reduce(lambda holder, name: holder.setdefault(name, {}), outer, merged)[last] = new
        return _with_stubless_modules(own, merged) if self.name == "mypy" else merged

    def taken_from(self, source: Tree, tree: Tree) -> Tree:
        """`tree` with all of this tool's settings, in every folder, as `source` has them."""
        paths = [path for path in {*source.paths, *tree.paths} if self.is_read_from(path)]
        differing = [path for path in paths if source.entries.get(path) != tree.entries.get(path)]
        may_add = not self.is_configured(source)  # or a new file would take the place of the one with the rules
        files = {path: self.swapped(path, tree.read(path), source.read(path), may_add=may_add) for path in differing}
        tree = tree.with_files({path: content for path, content in files.items() if content != tree.read(path)})
        return self._above_from(source, tree) if tree.root else tree

    def _above_from(self, source: Tree, tree: Tree) -> Tree:
        """A project may extend the settings in the folders above it."""
        old, new = source.outer, tree.outer
        paths = (path for path in {*old.paths, *new.paths} if tree.is_below(path) and self.is_read_from(path))
        files = {path: self.swapped(path, new.read(path), old.read(path)) for path in paths}
        return tree.at(new.with_files({path: each for path, each in files.items() if each != new.read(path)}).id)

    def _owns(self, key: str, file: str) -> bool:
        if file == "pyproject.toml":
            return key == self.name
        return key in (self.name, f"tool:{self.name}") or key.startswith((f"{self.name}:", f"{self.name}-"))


def _joined(old: Any, new: Any) -> Any:
    """Where a list of paths is not set, the tool takes them all."""
    if old is None or new is None or set(words(new, ",")) >= set(words(old, ",")):
        return old and (new or old)
    paths = list(dict.fromkeys([*words(old, ","), *words(new, ",")]))
    return paths if isinstance(old, list) else ",".join(paths)


def _with_stubless_modules(own: dict[str, Any], merged: dict[str, Any]) -> dict[str, Any]:
    """A new dependency that has no types comes with a section that tells mypy so."""
    for name, section in own.items():
        if re.match(r"mypy-\w", name) and name not in merged and section.keys() <= _OF_MISSING_STUBS:
            merged[name] = section
    old = table(merged, "mypy").get("overrides", [])
    for each in table(own, "mypy").get("overrides", []):
        is_stubless = isinstance(each, dict) and each.keys() <= _OF_MISSING_STUBS
        if is_stubless and each not in old and "*" not in words(each.get("module")):
            merged.setdefault("mypy", {}).setdefault("overrides", []).append(each)
    return merged


PYTEST = Tool("pytest", ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"))
COVERAGE = Tool("coverage", (".coveragerc", ".coveragerc.toml"))
