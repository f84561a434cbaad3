"""JaCoCo's lines of classes, as lines of source files."""

import re
from collections.abc import Iterable

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.languages import syntax
from gatewright.languages.java.jacoco import Row
from gatewright.languages.java.layout import Classes
from gatewright.languages.runs import Coverage, FileCoverage
from gatewright.languages.shared.statements import continued
from gatewright.workspace.trees import Tree

# What keeps a class of static methods from being made. JaCoCo itself leaves out only an empty one.
_NEVER_MADE = re.compile(r"private \w+\(\)\s*\{\s*throw [^;]*;\s*\}")
_STATEMENTS = ("expression_statement", "return_statement", "throw_statement", "local_variable_declaration")


def coverage(rows: Iterable[Row], classes: Classes, tree: Tree) -> Coverage:
    by_file = grouped(
        (path, row) for row in rows if (path := classes.file_named(row.package, row.source_name, row.class_file))
    )
    return {path: _of_file(own, syntax.parse(path, tree.read(path) or b"")) for path, own in by_file.items()}


def _of_file(rows: list[Row], source: syntax.Source | None) -> FileCoverage:
    covered = frozenset[int]().union(*(row.covered for row in rows))
    executable = covered.union(*(row.missed for row in rows))
    if source is None:
        return FileCoverage(executable, covered)
    executable &= _written(source)
    statements = source.find(*_STATEMENTS)
    ran = {line for statement in _refusals(source, statements, covered) for line in syntax.lines_of(statement)}
    owners = ((each, next((line for line in syntax.lines_of(each) if line in executable), 0)) for each in statements)
    later = continued(source, (pair for pair in owners if pair[1]), "class_body", "switch_block")
    return FileCoverage(
        executable, (covered | ran) & executable, continued={a: b for a, b in later.items() if a not in executable}
    )


def _written(source: syntax.Source) -> set[int]:
    """The compiler puts code of its own on a class's first lines and on closing braces."""
    holders = source.find(*source.kinds.function, "field_declaration", "static_initializer", "enum_constant", "block")
    text = source.text.split("\n")
    lines = {line for holder in holders for line in syntax.lines_of(holder) if text[line - 1].strip("}); \t\r")}
    guards = (each for each in source.find("constructor_declaration") if _NEVER_MADE.fullmatch(each.text()))
    return lines.difference(*map(syntax.lines_of, guards))


def _refusals(source: syntax.Source, statements: list[SgNode], covered: frozenset[int]) -> list[SgNode]:
    """JaCoCo misses a call that never returns. These call a method of the file that ran, and can only throw."""
    throwing = {
        each.name
        for each in source.functions()
        if each.steps and each.steps[-1].kind() in source.kinds.throw and not each.own(*source.kinds.returns)
        if not covered.isdisjoint(each.lines)
    }
    return [each for each in statements if throwing and source.syntax.callee(source.syntax.unwrapped(each)) in throwing]
