"""Where an old test reaches a name through a module that it has left, as in `shop.total(...)`, lets the test follow."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatewright.gates.shared.edits import mentions, words
from gatewright.languages import syntax
from gatewright.languages.syntax import Source, Splice


class Move(NamedTuple):
    names: set[str]
    old_module: str  # the last word of each
    new_module: str
    still_there: set[str]  # the words of the old module
    still_defined: set[str]


def following_moves(old: Source, written: Sequence[Source], moves: Sequence[Move]) -> list[Splice]:
    """Each such use is spelled as the `written` tests spell it, and gets their import."""
    splices: dict[int, Splice] = {}
    needed: dict[str, None] = {}
    imports = old.syntax.imports(old)
    for move in moves:
        uses = list(_uses(old, move.old_module))
        following = [use for use in uses if use["name"] in move.names or _goes_along(old, use, uses, move)]
        in_use = {use["module"] for use in uses if use not in following}
        for use in following:
            for spelling, statement in _spellings(use, move, written):
                if spelling.removesuffix(use["rest"]) not in in_use:  # an alias must not take living names along
                    splices.setdefault(use.start(), (*use.span(), spelling))
                    needed[statement] = None
                    break
    end = max((syntax.span(each)[1] for each in imports if each.range().start.column == 0), default=None)
    added = "".join(f"\n{statement}" for statement in needed if statement not in old.text)
    if not added:
        return list(splices.values())
    return [] if end is None else [*splices.values(), (end, end, added)]


def _uses(source: Source, module: str) -> Iterator[re.Match[str]]:
    """Also as a mock names it: `"shop.total"` and `shop, "total"`."""
    imports = source.syntax.imports(source)
    aliases = (name for each in imports for name in re.findall(rf"\b{re.escape(module)} as (\w+)", each.text()))
    names = "|".join(map(re.escape, [module, *aliases]))
    pattern = rf"(?<![\w$./])(?P<module>([\w$]+\.)*({names}))(?P<rest>(\.|,\s*['\"])(?P<name>[\w$]+))"
    for use in re.finditer(pattern, source.text):
        is_code = not _is_quoted(use) and use["rest"].startswith(".")
        if (is_code or _is_set(source, use)) and not any(a <= use.start() < b for a, b in map(syntax.span, imports)):
            yield use


def _is_quoted(use: re.Match[str]) -> bool:
    return use.string.endswith(("'", '"'), 0, use.start())


def _is_set(source: Source, use: re.Match[str]) -> bool:
    before = use.string[: use.start()].rstrip("'\"").rstrip().rpartition("\n")[2]
    is_mocked = before.endswith("(") and re.search(source.idioms.names_a_member, before)
    return bool(is_mocked or re.compile(r" *=[^=]").match(use.string, use.end()))


def _goes_along(old: Source, use: re.Match[str], uses: list[re.Match[str]], move: Move) -> bool:
    """A variable that a test sets for what moved. If the old module has it too, the test must call nothing there."""
    if not any(other["name"] == use["name"] and _is_set(old, other) for other in uses):
        return False
    around = (test.node for test in old.tests if use.start() in range(*syntax.span(test.node)))
    scope = next(around, old.root).text()
    is_about_it = words(scope) & move.names and move.still_defined.isdisjoint(re.findall(r"([\w$]+)\(", scope))
    return use["name"] not in move.still_there or bool(is_about_it)


def _spellings(use: re.Match[str], move: Move, written: Sequence[Source]) -> Iterator[tuple[str, str]]:
    """Only with an import of its new module, so that nothing else can stand in for it."""
    name = use["name"]
    for source in written:
        statements = [each.text() for each in source.syntax.imports(source) if mentions(each.text(), move.new_module)]
        for other in _uses(source, move.new_module):
            if other["name"] == name and _is_quoted(other) == _is_quoted(use):
                first = other["module"].partition(".")[0]
                needs = [""] if _is_quoted(use) else [each for each in statements if mentions(each, first)]
                yield from ((other["module"] + use["rest"], statement) for statement in needs)
        if name in move.names and not _is_set(source, use):
            yield from ((name, statement) for statement in statements if mentions(statement, name))
