"""Makes the watched functions say when they run, and which of their statements."""

from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.behaviour import Watched
from gatewright.languages.syntax import Function, Splice
from gatewright.languages.warm import Patch
from gatewright.workspace.trees import Tree

_ROWS = ("statement_block", "switch_case", "switch_default")
_GOVERNING = ("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement")


def marked(tree: Tree, watched: Sequence[Watched]) -> Iterator[Patch]:
    for source in syntax.sources_in(tree, sorted({each.path for each in watched})):
        by_lines = {(each.lines[0], each.lines[-1]): each for each in reversed(source.functions())}
        own = ((number, by_lines.get(each[1:])) for number, each in enumerate(watched) if each.path == source.path)
        marks = [splice for number, function in own if function for splice in _marks(function, number)]
        # Some runners type-check what they load.
        start = source.text.find("\n") + 1 if source.text.startswith("#!") else 0
        yield Patch(source.path, source.text, ((start, start, "// @ts-nocheck\n"), *marks))


def _marks(function: Function, number: int) -> Iterator[Splice]:
    def mark(node: SgNode) -> str:
        return f"globalThis.__gatewright?.({number}, {syntax.first_line(node)})"

    if function.body:
        start, end = syntax.span(function.body)
        if function.has_block:
            yield start + 1, start + 1, f" {mark(function.node)};"
        else:
            yield from ((start, start, f"({mark(function.body)}, "), (end, end, ")"))
    for holder in function.source.find(*_ROWS, *_GOVERNING, within=function.node):
        statements = [each for each in syntax.parts(holder) if each.kind().endswith(("statement", "declaration"))]
        for each in statements:
            start, end = syntax.span(each)
            if holder.kind() in _ROWS:
                yield start, start, f"{mark(each)};"
            elif holder.kind() == "else_clause" or each in (holder.field("consequence"), holder.field("body")):
                yield from ((start, start, f"{{{mark(each)};"), (end, end, " }"))
