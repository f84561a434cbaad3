"""Inputs for code that makes fewer copies than it did. They look at what the caller holds, or empty it."""

import re
from collections.abc import Collection, Iterator, Sequence

from ast_grep_py import SgNode

from gatewright.gates.behaviour.targets import Target
from gatewright.languages import syntax
from gatewright.languages.behaviour import Reshaping
from gatewright.languages.syntax import Function, Source


def with_fewer_copies(targets: Sequence[Target]) -> set[str]:
    def copies(function: Function) -> int:
        return len(re.findall(function.source.idioms.copies, function.node.text()))

    return {each.new.short_name for each in targets if each.old and copies(each.new) < copies(each.old)}


def looks_at_an_argument(code: str) -> bool:
    """Whether its last line starts with a variable that an earlier call was given."""
    steps, _, last = code.rpartition("\n")
    name = re.match(r"[\w$]*", last)
    return bool(name and name[0] and re.search(rf"[(,] ?{re.escape(name[0])}[,)]", steps))


def emptied(source: Source, names: Collection[str]) -> Iterator[Reshaping]:
    """What such a function returns or is given, and each list or table that any call is given."""
    for call in source.find(*source.kinds.call) if names else ():
        if source.syntax.called_name(call) in names and _step(source, call) == syntax.top_level(call):
            yield _asked_twice(source, call)
            yield from (_looked_at_again(source, call, each) for each in source.syntax.arguments(call))
        for given in (each.field("value") or each for each in syntax.parts(call.field("arguments"))):
            if given.kind() in (*source.kinds.row, *source.kinds.table) and syntax.parts(given):
                yield _taken_away(source, call, given)


def _asked_twice(source: Source, call: SgNode) -> Reshaping:
    variable, owner = source.idioms.variable.format, (call.field("function") or call).field("object")
    again = _with(call, owner, "owner") if owner else call.text()
    lines = [variable("owner", owner.text())] if owner else []
    lines += [variable("taken", again), source.idioms.emptying.format("taken"), again]
    return _ending(source, call, lines)


def _looked_at_again(source: Source, call: SgNode, given: SgNode) -> Reshaping:
    lines = [source.idioms.variable.format("given", given.text()), f"{_with(call, given, 'given')};", "given"]
    return _ending(source, call, lines)


def _ending(source: Source, call: SgNode, lines: list[str]) -> Reshaping:
    return Reshaping((syntax.span(syntax.top_level(call))[0], len(source.text), "\n".join(lines)))


def _taken_away(source: Source, call: SgNode, given: SgNode) -> Reshaping:
    variable, step = source.idioms.variable.format, _step(source, call)
    lines = [variable("given", given.text()), _with(step, given, "given"), source.idioms.emptying.format("given")]
    if _is_last(source, call):
        lines[1:] = [variable("made", _with(call, given, "given")), lines[2], _with(step, call, "made")]
    return Reshaping((*syntax.span(step), f"\n{' ' * step.range().start.column}".join(lines)))


def _with(node: SgNode, part: SgNode, name: str) -> str:
    offset, (start, end) = syntax.span(node)[0], syntax.span(part)
    return syntax.spliced(node.text(), [(start - offset, end - offset, name)])


def _is_last(source: Source, node: SgNode) -> bool:
    return syntax.span(node)[0] > source.text.rfind("\n")


def _step(source: Source, node: SgNode) -> SgNode:
    around = (each for each in node.ancestors() if (holder := each.parent()) and holder.kind() in source.kinds.block)
    return next(around, syntax.top_level(node))
