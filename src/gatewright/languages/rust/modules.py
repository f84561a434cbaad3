"""Which file holds which module. The text is searched, as a `mod` line may stand inside a macro."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gatewright.languages import syntax
from gatewright.languages.rust.items import modules_around
from gatewright.workspace.trees import Tree

_DECLARATION = re.compile(
    r"^[ \t]*((?:#\[[^\]]*\]\s*(?://.*\s*)*)*)(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r#)?(\w+)\s*;", re.MULTILINE
)


class Place(NamedTuple):
    file: str
    name: str  # within that file
    line: int | None


def place_of(tree: Tree, root: str, name: str) -> Place:
    """Where the test is written that the crate which starts at `root` lists under this name."""
    *modules, last = name.split("::")
    file, inner = root, list[str]()
    for module in modules:
        declared = (marks for marks, each in _declarations(tree.text(file)) if each == module.removeprefix("r#"))
        found = next((path for marks in declared for path in _files(tree, file, inner, marks, module)), None)
        file, inner = (found, []) if found else (file, [*inner, module])
    name = "::".join([*inner, last])
    return Place(file, name, _lines_of_tests(file, tree.read(file) or b"").get(name))


def conditions(tree: Tree) -> dict[str, str]:
    """For each file, the attributes on the `mod` lines that lead to it, and those at its top."""
    texts = {path: tree.text(path) for path in tree.paths if path.endswith(".rs")}
    parents = {
        child: (path, marks)
        for path, text in texts.items()
        for marks, name in _declarations(text)
        for child in _files(tree, path, [], marks, name)
    }

    def of(path: str, seen: frozenset[str]) -> str:
        own = "".join(re.findall(r"(?m)^#!\[cfg\([^\]]*\]", texts.get(path, "")))
        parent, marks = parents.get(path, (path, ""))
        return own + marks + ("" if parent in seen else of(parent, seen | {parent}))

    return {path: of(path, frozenset([path])) for path in texts}


@lru_cache(maxsize=256)
def _declarations(text: str) -> list[tuple[str, str]]:
    return _DECLARATION.findall(text)


def _files(tree: Tree, parent: str, inner: Sequence[str], marks: str, name: str) -> Iterator[str]:
    """The file of `mod name;`, if there is one. A crate's root and a mod.rs have their modules beside them."""
    given, name = re.search(r'#\[path\s*=\s*"(.*?)"', marks), name.removeprefix("r#")
    names = [given[1]] if given else [f"{name}.rs", f"{name}/mod.rs"]
    folders = (parent.removesuffix(".rs"), posixpath.dirname(parent))[bool(given and not inner) :]
    paths = (posixpath.normpath(posixpath.join(folder, *inner, each)) for folder in folders for each in names)
    yield from [path for path in paths if path in tree and path != parent][:1]


@lru_cache(maxsize=256)
def _lines_of_tests(path: str, content: bytes) -> dict[str, int]:
    source = syntax.parse(path, content)
    tests = source.tests if source else []
    return {"::".join([*modules_around(test.node), test.name]): syntax.first_line(test.node) for test in tests}
