"""Where an old test reaches a name through a module that it has left, as in `shop.total(...)`, lets the test follow."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatewright.gates.shared.edits import mentions
from gatewright.languages import syntax
from gatewright.languages.syntax import Source, Splice


class Move(NamedTuple):
    name: str
    old_module: str  # the last word of each
    new_module: str


def following_moves(old: Source, written: Sequence[Source], moves: Sequence[Move]) -> list[Splice]:
    """Each such use is spelled as the `written` tests spell it, and gets their import."""
    splices: list[Splice] = []
    needed: dict[str, None] = {}
    imports = old.syntax.imports(old)
    for move in moves:
        uses = [use.span() for use in _through(move.old_module, move.name).finditer(old.text)]
        uses = [use for use in uses if not any(a <= use[0] < b for a, b in map(syntax.span, imports))]
        if uses and (found := next(_spellings(move, written), None)):
            spelling, statement = found
            splices += [(*use, spelling) for use in uses]
            needed[statement] = None
    ends = [syntax.span(each)[1] for each in imports if each.range().start.column == 0]
    added = "".join(f"\n{statement}" for statement in needed if statement not in old.text)
    return [*splices, (ends[-1], ends[-1], added)] if splices and ends else []


def _through(module: str, name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$.'\"/])([\w$]+\.)*{re.escape(module)}\.{re.escape(name)}(?![\w$])")


def _spellings(move: Move, written: Sequence[Source]) -> Iterator[tuple[str, str]]:
    """Only with an import of its new module, so that nothing else can stand in for it."""
    for source in written:
        qualified = _through(move.new_module, move.name).search(source.text)
        for statement in (each.text() for each in source.syntax.imports(source)):
            if mentions(statement, move.new_module) and mentions(statement, move.name):
                yield move.name, statement
            elif mentions(statement, move.new_module) and qualified:
                yield qualified[0], statement
