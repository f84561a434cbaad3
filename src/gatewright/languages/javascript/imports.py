"""Which files reach one another through relative imports."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from gatewright.domain.grouping import grouped
from gatewright.languages.javascript import manifest
from gatewright.languages.shared.graphs import reachable
from gatewright.workspace.trees import Tree

CODE = re.compile(r"\.([cm]?[jt]s|[jt]sx)$")
_RELATIVE = re.compile(r"""\b(?:from|import|require)\s*\(?\s*['"](\.[^'"]*)['"]""")


def reached(tree: Tree, paths: Sequence[str]) -> set[str]:
    """`paths`, and the files that import them, however indirectly."""
    importers = grouped((module, path) for path in filter(CODE.search, tree.paths) for module in _targets(tree, path))
    return set(reachable(paths, lambda path: importers.get(_module(path), ())))


def imported(tree: Tree, importers: Iterable[str], among: Iterable[str]) -> set[str]:
    """Those of `among` that `importers` import, directly or through one another."""
    left, found = set(among), set[str]()
    while left and (paths := tree.read_many(importers)):
        wanted = {module for path in paths for module in _targets(tree, path)}
        importers = {path for path in left if _module(path) in wanted}
        left, found = left - importers, found | importers
    return found


def _targets(tree: Tree, path: str) -> list[str]:
    named = [_module(posixpath.join(posixpath.dirname(path), each)) for each in _RELATIVE.findall(tree.text(path))]
    packages = ("" if each == "." else each for each in named if posixpath.normpath(f"{each}/{manifest.NAME}") in tree)
    entries = (posixpath.join(folder, str(manifest.read(tree, folder).get("main", ""))) for folder in packages)
    return [*named, *map(_module, entries)]


def _module(path: str) -> str:
    """One name for all the ways to import a file: TypeScript even writes `.js` for `.ts`."""
    return posixpath.normpath(re.sub(r"(^|/)index$", "", CODE.sub("", posixpath.normpath(path))))
