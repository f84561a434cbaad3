"""Which version of a checker a project asks for, and with which plugins and stubs."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from gatewright.domain.grouping import grouped
from gatewright.languages.python.checkers.use import Use
from gatewright.languages.python.manifests import name_in
from gatewright.languages.python.requirements import lines_of, needs_of
from gatewright.languages.shared.tables import parsed, table, words
from gatewright.workspace.trees import Tree

_STUBS = r"types-.*|.*-stubs(-ext)?"
_COMPANIONS = {"ruff": "", "flake8": r".*flake8.*|pep8-naming|pycodestyle|pyflakes|mccabe|darglint|pydoclint|dlint"}


def by_name(lines: Iterable[str]) -> dict[str, str]:
    """Of two lines for one package, the one that says more about its version."""
    ranked = sorted(lines, key=lambda line: ("==" in line or ",<=" in line, bool(re.search("[<>~]", line))))
    return {name: line for line in ranked if (name := name_in(line)) and not re.search("[{$]", line)}


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _as_locked(name: str, versions: list[str]) -> str:
    """A lock may hold a version for each Python, of which pip takes the highest that fits."""
    lowest, highest = min(versions, key=numbers), max(versions, key=numbers)
    return f"{name}=={lowest}" if lowest == highest else f"{name}>={lowest},<={highest}"


class Pins:
    def __init__(self, tree: Tree, home: Tree) -> None:
        """`home` is the tree as seen from the folder of the Python code, which may have manifests of its own."""
        self._tree, self._home = tree, home
        needs = [needs_of(each) for each in dict.fromkeys([tree, home])]
        pins = grouped(sorted({pin for each in needs for pin in each.pins}))
        self._locked = {name: _as_locked(name, versions) for name, versions in pins.items()}
        lines = by_name(sorted(line for each in needs for line, _ in each.requirements))
        # What the manifests and requirements files name, at the version of the lock.
        self.declared = {name: self._locked.get(name, line) for name, line in lines.items()}

    def requirements(self, tool: str, use: Use) -> dict[str, str]:
        """What to install for one use of a tool, by name."""
        own = by_name(self._expanded(use.requirements, "", 3))
        companions = _COMPANIONS.get(tool, _STUBS)
        if tool in _COMPANIONS and not (use.is_isolated and use.hook):  # a linter does not read the other packages
            own = {name: line for name, line in own.items() if name == tool or re.fullmatch(companions, name)}
        if use.is_isolated:
            return own | by_name([tool, self.declared.get(tool, "") if tool not in own else own[tool]])
        shared = {name: line for name, line in self.declared.items() if re.fullmatch(f"{tool}|{companions}", name)}
        for_typing = [] if tool in _COMPANIONS else [self.declared.get(name, "") for name in self._for_typing]
        return by_name([self._locked.get(tool, tool), *for_typing, *shared.values(), *own.values()])

    @cached_property
    def _for_typing(self) -> list[str]:
        """The packages of a group that is there for the type checkers, and that the tests may not need."""
        project = parsed("pyproject.toml", self._home.read("pyproject.toml"))
        groups = table(project, "project", "optional-dependencies") | table(project, "dependency-groups")
        return list(by_name(line for name in groups if re.search("typ|mypy", name) for line in words(groups[name])))

    def _expanded(self, lines: Iterable[str], folder: str, depth: int) -> Iterator[str]:
        for line in lines:
            if depth and (found := re.fullmatch(r"(?:-r|--requirement)[ =]*(\S+)", line)):
                path = posixpath.normpath(posixpath.join(folder, found[1]))
                yield from self._expanded(lines_of(self._tree.text(path)), posixpath.dirname(path), depth - 1)
            else:
                yield line
