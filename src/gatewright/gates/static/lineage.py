"""Pairs each changed function with what it was in the base, through moves, renames and extractions."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.gates.shared.edits import Edit
from gatewright.languages.conventions.design import design_of
from gatewright.languages.syntax import Function, Source, first_line, parts

_VARIABLE = re.compile(r"(?<![.\w])(?!(?:if|elif|else|for|while|case|return|and|or|in)\b)[^\W\d]\w*")
_SHORTEST_TELLING_LINE = 4


@dataclass(frozen=True, eq=False)
class Version:
    """A function in the base or in the candidate."""

    path: str  # the file's name in the candidate
    function: Function

    @cached_property
    def name(self) -> str:
        """Empty for an anonymous function."""
        owner = design_of(self.function.source).owner(self.function)
        return f"{owner}.{self.function.name}" if owner and self.function.name else self.function.name

    @property
    def label(self) -> str:
        return f"`{self.name}`" if self.name else "This function"

    @property
    def subject(self) -> str:
        return self.name or "".join(sorted(self.shapes))

    @property
    def line(self) -> int:
        return first_line(self.function.node)

    @cached_property
    def text(self) -> str:
        return self.function.node.text()

    @cached_property
    def shapes(self) -> Counter[str]:
        """Its lines, less their layout and the names of their variables."""
        shapes = ("".join(_VARIABLE.sub("_", line).split()) for line in self.text.splitlines())
        return Counter(shape for shape in shapes if len(shape) >= _SHORTEST_TELLING_LINE)

    @cached_property
    def nodes(self) -> list[SgNode]:
        """Everything in its body, apart from the functions within."""
        found, waiting = [], list(filter(None, [self.function.body]))
        while waiting:
            if (node := waiting.pop()).kind() not in self.function.source.kinds.function:
                found.append(node)
                waiting += parts(node)
        return found


class Lineage:
    def __init__(self, edits: Sequence[Edit]) -> None:
        self.changed: list[Version] = []
        self._former: list[Version] = []
        for edit in edits:
            old, new = (_versions(edit.file.path, source) for source in (edit.before, edit.after))
            old_texts, new_texts = ({version.text for version in versions} for versions in (old, new))
            self.changed += [version for version in new if version.text not in old_texts]
            self._former += [version for version in old if version.text not in new_texts]
        self._former_by_name, self._changed_by_name = _by_name(self._former), _by_name(self.changed)

    def growth(self, version: Version, measure: Callable[[Version], int], limit: int) -> tuple[int, int] | None:
        """Its size before and now, if it has grown and is past the limit."""
        if (size := measure(version)) <= limit:
            return None
        before = measure(origin) if (origin := self._origin(version)) else 0
        return (before, size) if size > before else None

    def _origin(self, version: Version) -> Version | None:
        """The function of its name, or else the one that lost most of the lines that this one has."""
        if namesakes := self._former_by_name.get((version.path, version.name)):
            return max(namesakes, key=lambda former: (former.shapes & version.shapes).total())
        shared = {former: (lost & version.shapes).total() for former, lost in self._lost.items()}
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and 2 * shared[best] > version.shapes.total() else None

    @cached_property
    def _lost(self) -> dict[Version, Counter[str]]:
        heirs = {former: self._changed_by_name.get((former.path, former.name), []) for former in self._former}
        lost = {former: former.shapes - sum((heir.shapes for heir in heirs[former]), Counter()) for former in heirs}
        return {former: shapes for former, shapes in lost.items() if shapes}


def _versions(path: str, source: Source | None) -> list[Version]:
    functions = source.functions() if source else []
    return [Version(path, each) for each in functions if first_line(each.node) not in each.source.test_lines]


def _by_name(versions: Sequence[Version]) -> dict[tuple[str, str], list[Version]]:
    return grouped(((version.path, version.name), version) for version in versions if version.name)
