"""The Python packages of a repository, and how they hang together."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.protocol import Package
from gatewright.languages.python import native, workspaces
from gatewright.languages.python.layout import import_roots, pytest_options
from gatewright.languages.python.manifests import Manifests, canonical, name_in
from gatewright.languages.python.sections import PYTEST
from gatewright.languages.shared.folders import inside
from gatewright.languages.shared.tables import words
from gatewright.workspace.trees import Tree

_RUNS_TESTS = ("conftest.py", "manage.py")
_MODULE = re.compile(r"(\w+)(\.py$|/.*\.py$)")


def packages(tree: Tree, folders: list[str]) -> Iterator[Package]:
    # Such a folder is imported from the one above it, so its tests start there.
    folders = [folder for folder in folders if not folder or f"{folder}/__init__.py" not in tree]
    if "" not in folders and _has_test_settings(tree):
        folders.insert(0, "")
    manifests = {folder: Manifests(tree, folder or ".") for folder in folders}
    by_name = {canonical(own.name): folder for folder, own in manifests.items() if own.name}
    for folder, own in manifests.items():
        wanted = {name_in(line) for lines in own.groups().values() for line in lines}
        needs = tuple(by_name[name] for name in sorted(wanted & by_name.keys()) if by_name[name] != folder)
        inner = inside(folder, folders)
        holds = (*(each for each in inner if _runs_the_tests_of(own, manifests[each])), *_compiled_by(own))
        imports = tuple(f"{word} {name}" for name in _modules(_seen_from(own)) for word in ("import", "from"))
        yield Package(folder, needs, holds, imported_as=imports)


def _seen_from(own: Manifests) -> Tree:
    return own.tree.inside("" if own.folder == "." else f"{own.folder}/")


def _has_test_settings(tree: Tree) -> bool:
    return PYTEST.is_configured(tree) or any(name in tree for name in _RUNS_TESTS)


def _runs_the_tests_of(outer: Manifests, inner: Manifests) -> bool:
    above, own = _seen_from(outer), _seen_from(inner)
    if workspaces.lists(outer, inner.folder) or _has_test_settings(own):
        return False
    place = PurePosixPath(posixpath.relpath(inner.folder, outer.folder))
    if paths := words(pytest_options(above).get("testpaths")):
        return any(place.is_relative_to(path) or path.startswith(f"{place}/") or "*" in path for path in paths)
    return _has_test_settings(above) or not inner.name


def _compiled_by(own: Manifests) -> set[str]:
    """The folders of other languages' code that becomes an extension of this package."""
    sources = native.built_sources(_seen_from(own)) if own.name else ()
    folders = (own.path(path).rpartition("/src/")[0] for path in sources)
    return {folder for folder in folders if folder not in ("", own.folder)}


def _modules(tree: Tree) -> set[str]:
    starts = ["" if root == "." else f"{root}/" for root in import_roots(tree)]
    code = [path for path in tree.entries if path.endswith(".py") and kind_of(path) is Kind.CODE]
    inner = (path.removeprefix(start) for start in starts for path in code if path.startswith(start))
    return {found[1] for found in map(_MODULE.match, inner) if found}
