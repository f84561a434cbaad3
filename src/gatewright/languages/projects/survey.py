"""The packages of one tree, and which of them are tested on their own. A root is "" or a folder with its slash."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from gatewright.domain.files import BESIDE_THE_PRODUCT, Kind, kind_of
from gatewright.domain.grouping import grouped
from gatewright.languages.protocol import Package
from gatewright.languages.shared.folders import inside
from gatewright.languages.table import LANGUAGES, Language
from gatewright.workspace.trees import Tree

_MANIFESTS = {name: language for language in LANGUAGES for name in (*language.manifests, *language.lists)}
# Seen from the package around it, so that `apps/docs` is a project and `docs` is none.
_NO_PROJECT = re.compile(
    r"^(demos?|playgrounds?|website|scripts|tools)/$|^(demos?|playgrounds?|website)/|(^|/)[^/]*\{\{|(^|/)(\.[^/]+|_*fixtures?_*"
    r"|_?examples?|samples?|templates?|bench(marks?)?|vendor(ed)?|third[_-]?party|node_modules|site-packages|dist)/"
)


def root_of(folder: str) -> str:
    return f"{folder}/" if folder else ""


def nearest(path: str, roots: Container[str]) -> str:
    """The innermost of `roots` that holds this file, or that lies around this root."""
    while path := root_of(path.rstrip("/").rpartition("/")[0]):
        if path in roots:
            break
    return path


class Survey:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def packages(self) -> dict[str, dict[str, Package]]:
        """By root and by language, the outer first."""
        found: dict[str, dict[str, Package]] = {"": {}}
        folders = self._folders_with_manifests()
        for language in LANGUAGES if any(map(any, folders.values())) else ():
            for package in _packages(language, self.tree, folders[language.name]):
                found.setdefault(root_of(package.folder), {})[language.name] = package
        return dict(sorted(found.items()))

    @cached_property
    def projects(self) -> list[str]:
        """A package that is no project belongs to the one around it."""
        held = tuple(
            root_of(each) for own in self.packages.values() for package in own.values() for each in package.holds
        )
        found = [""]
        for root in self.packages:
            if root and not root.startswith(held) and self._stands_alone(root, nearest(root, found)):
                found.append(root)
        return found

    def tested_in(self, root: str) -> set[str]:
        """The languages in which a package has tests, apart from those of the packages inside it."""
        known = {name for name, package in self.packages.get(root, {}).items() if package.has_tests}
        return known | _languages(path for path in self._files.get(root, ()) if kind_of(path) is Kind.TESTS)

    def _stands_alone(self, root: str, outer: str) -> bool:
        own = self.packages[root].keys()
        product = (path for path in self._files.get(root, ()) if not BESIDE_THE_PRODUCT.search(path))
        written_in, tested_outside = _languages(product), self.tested_in(outer)
        if (written_in - own) & (tested_outside | self.packages[outer].keys()):  # the outer one's code lies here too
            return False
        has_members = any(each != root and each.startswith(root) for each in self.packages)
        is_tested_from_outside = own & tested_outside and not own & self.tested_in(root)
        return bool(own & written_in or has_members) and not is_tested_from_outside

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        return grouped((root := nearest(path, self.packages), path.removeprefix(root)) for path in self.tree.entries)

    def _folders_with_manifests(self) -> dict[str, list[str]]:
        split = (path.rpartition("/") for path in self.tree.entries)
        manifests = sorted(
            {(root_of(folder), _MANIFESTS[name].name) for folder, _, name in split if name in _MANIFESTS}
        )
        folders, roots, aside = defaultdict[str, list[str]](list), set[str](), tuple[str, ...]()
        for root, language in manifests:
            inner = root.removeprefix(nearest(root, roots))
            if root.startswith(aside) or kind_of(inner) is not Kind.CODE or _NO_PROJECT.search(inner):
                aside += (root,)
            else:
                roots.add(root)
                folders[language].append(root.rstrip("/"))
        return folders


def _packages(language: Language, tree: Tree, folders: list[str]) -> Iterator[Package]:
    if folders and (module := language.optional("projects")):
        yield from module.packages(tree, folders)
    else:
        yield from (Package(folder, holds=tuple(inside(folder, folders))) for folder in folders)


def _languages(paths: Iterable[str]) -> set[str]:
    endings = {path[path.rfind(".") :] for path in paths}
    return {language.name for language in LANGUAGES if not endings.isdisjoint(language.grammars)}
