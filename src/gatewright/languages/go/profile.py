"""Go's coverage profile, which counts blocks, as lines."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from gatewright.languages import syntax
from gatewright.languages.go.packages import Package
from gatewright.languages.runs import Coverage, FileCoverage
from gatewright.languages.shared.statements import continued
from gatewright.workspace.trees import Tree

_RAN = re.compile(r"^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ [1-9]\d*$", re.MULTILINE)
_STATEMENTS = (
    *("expression", "assignment", "inc", "dec", "send", "return", "go", "defer", "if", "for"),
    *("expression_switch", "type_switch", "select", "break", "continue", "goto"),
)
_Place = tuple[int, int]


def coverage(profile: str, packages: Sequence[Package], tree: Tree) -> Coverage:
    blocks: defaultdict[str, set[tuple[_Place, _Place]]] = defaultdict(set)
    for name, *numbers in _RAN.findall(profile):
        line, column, last_line, last_column = map(int, numbers)
        blocks[name].add(((line, column), (last_line, last_column)))
    names = {path: f"{package.path}/{posixpath.basename(path)}" for package in packages for path in package.sources}
    return {source.path: _of_file(source, blocks[names[source.path]]) for source in syntax.sources_in(tree, names)}


def _of_file(source: syntax.Source, ran: set[tuple[_Place, _Place]]) -> FileCoverage:
    nodes = source.find(*(f"{kind}_statement" for kind in _STATEMENTS), "short_var_declaration")
    starts = [(syntax.first_line(node), node.range().start.column + 1) for node in nodes]
    covered = frozenset(start[0] for start in starts if any(first <= start <= last for first, last in ran))
    later = continued(
        source, ((node, syntax.first_line(node)) for node in nodes), "expression_case", "type_case", "default_case"
    )
    return FileCoverage(frozenset(line for line, _ in starts), covered, continued=later)
