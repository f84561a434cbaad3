"""Faults that no score should count, and that a test of one criterion may be about: a constant, a text, a message."""

from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.faults import in_words
from gatewright.languages.mutants.mutator import Mutant, Mutator
from gatewright.languages.syntax import WRONG, Source
from gatewright.languages.warm import Patch

_OPPOSITES = {"true": "false", "false": "true", "True": "False", "False": "True"}


def other_values(mutator: Mutator, lines: Collection[int]) -> list[Mutant]:
    """Each literal of these lines changed, also outside functions, and each line of output or logging removed."""
    source = mutator.source
    imported = {line for each in source.syntax.imports(source) for line in syntax.lines_of(each)}
    literals = source.find(*source.kinds.number, *source.kinds.string, *source.kinds.word)
    faults = [(node, other) for node in literals if _is_a_value(source, node) for other in _others(source, node)]
    statements = source.find(*mutator.statement_kinds)
    faults += [
        (each, mutator.do_nothing) for each in statements if mutator.is_incidental_call(source.syntax.unwrapped(each))
    ]
    return [
        _mutant(source, node, other, in_words(node.text(), other, removed=other == mutator.do_nothing))
        for node, other in faults
        if (line := syntax.first_line(node)) in lines and line not in imported
    ]


def other_types(mutator: Mutator, lines: Collection[int]) -> list[Mutant]:
    """Results replaced outright, for values that have no other of their type. Many will not compile."""
    source = mutator.source
    return [
        _mutant(source, result, other, f"the function returns `{other}`")
        for function in source.functions()
        for result in function.results()
        for other in (source.idioms.nothing.partition("|")[0], WRONG)
        if other != result.text() and any(line in lines for line in syntax.lines_of(result))
    ]


def _mutant(source: Source, node: SgNode, other: str, change: str) -> Mutant:
    function = source.function_around(node)
    patch = Patch(source.path, source.text, ((*syntax.span(node), other),))
    return Mutant(patch, (syntax.first_line(node),), function.qualified_name if function else "", change)


def _is_a_value(source: Source, node: SgNode) -> bool:
    holder = node.parent()
    return not (syntax.enclosing(node, source.kinds.types) or (holder and source.syntax.is_docstring(holder)))


def _others(source: Source, node: SgNode) -> Iterator[str]:
    text = node.text()
    if node.kind() in source.kinds.string:
        yield '"mutant"'
    elif text in _OPPOSITES:
        yield _OPPOSITES[text]
    elif node.kind() in source.kinds.word:
        yield WRONG
    elif (digits := text.replace("_", "")).isdecimal():
        yield from (str(int(digits) + 1), f"({int(digits) - 1})")
    else:
        yield f"({text} + 1)"
