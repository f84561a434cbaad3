"""What a test gives the code, and what it expects back."""

from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from gatewright.gates.shared.literals import Atom, Atoms, atoms_in, bindings, constant
from gatewright.languages import syntax
from gatewright.languages.syntax import Definition, Source


@dataclass(frozen=True)
class Example:
    given: frozenset[Atom]
    wanted: Atoms


def setting_of(source: Source, test: Definition) -> list[SgNode]:
    """The test with the loop that repeats it, and the values of the names in it."""
    node, named = syntax.enclosing(test.node, source.kinds.loop) or test.node, bindings(source)
    return [node, *(named[name] for name in sorted(source.names_in(node) & named.keys()))]


def examples_of(source: Source, test: Definition) -> Iterator[Example]:
    """From its assertions, and from the table that it runs through if it expects something that it does not spell."""
    claims = list(
        filter(
            None, map(source.syntax.claimed, source.find(*source.kinds.assertion, *source.kinds.call, within=test.node))
        )
    )
    values = [[_value(source, side) for side in sides] for sides in claims]
    prepared = atoms_in(source, test.function.node).difference(*(value or () for pair in values for value in pair))
    for sides, pair in zip(claims, values, strict=True):
        if len(pair) == 2 and pair.count(None) == 1:
            yield Example(atoms_in(source, sides[pair.index(None)]) or prepared, pair[0] or pair[1] or ())
    if not claims or [None, None] in values:
        for node in setting_of(source, test):
            yield from _rows(source, node)


def _value(source: Source, side: SgNode) -> Atoms | None:
    if source.syntax.callee(side).endswith("approx"):
        side = next(iter(source.syntax.arguments(side)), side)
    return constant(source, bindings(source).get(side.text(), side))


def _rows(source: Source, node: SgNode) -> Iterator[Example]:
    """Of the outermost tables. A row holds inputs, and then their result."""
    tables = (*source.kinds.row, *source.kinds.table)
    for part in map(source.syntax.unwrapped, syntax.parts(node)):
        is_named_row = source.syntax.callee(part).endswith("param")
        cells = source.syntax.arguments(part) if is_named_row else syntax.parts(part)
        is_row = node.kind() in tables and (is_named_row or part.kind() in (*tables, *source.kinds.entry))
        if is_row and len(cells) > 1 and (wanted := constant(source, cells[-1])) is not None:
            yield Example(frozenset(atom for cell in cells[:-1] for atom in atoms_in(source, cell)), wanted)
        else:
            yield from _rows(source, part)
