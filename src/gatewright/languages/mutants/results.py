"""The mutant that every tested function must not survive: it returns another value of its type."""

import re
from collections.abc import Collection

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutant, Mutator
from gatewright.languages.syntax import Function, Source, Splice
from gatewright.languages.warm import Patch

_CONSTRUCTOR = re.compile(r"(\w+\.)?[A-Z]\w*|cls|type\(self\)|this\.constructor")
_ROUNDS = re.compile(r"round|int|sum|[mM]ath\.\w+")
# A test can only hold such a result to a range.
_UNPREDICTABLE = re.compile(
    r"\b(random|rand|secrets|uuid\w*|random[A-Z]\w+|now|Now|monotonic|perf_counter|time\.time)\b"
)


def other_results(mutator: Mutator, lines: Collection[int]) -> list[Mutant]:
    """One mutant for each named function that these lines touch."""
    source, mutants = mutator.source, []
    calls = [(source.syntax.callee(call), call) for call in source.find(*source.kinds.call)]
    for function in source.functions():
        if not _touches(function.node, lines) or _is_free_to_vary(mutator, function, calls):
            continue
        given = mutator.results(function)
        results = [each for each in given if each.text() not in mutator.no_value and not mutator.is_incidental(each)]
        rewritten = [each for each in results if _touches(each, lines)]
        chosen = rewritten or results
        patch, witness = (
            Patch(source.path, source.text, tuple(mutator.spoiled(function, chosen, strict=strict)))
            for strict in (False, True)
        )
        if patch.splices:
            places = tuple(sorted({_line(source, each) for each in chosen}))
            name = function.qualified_name or "default"
            change = f"{'a changed line' if len(chosen) < len(results) else 'the function'} returns a wrong value"
            mutants.append(Mutant(patch, places, name, change, witness=witness, rewritten=bool(rewritten)))
    return mutants


def yielded(function: Function, statement_kinds: tuple[str, ...]) -> list[SgNode]:
    steps = [each for each in function.own(*statement_kinds) if re.match(r"yield (?!from |\*)", each.text())]
    return [value for step in steps for value in syntax.parts(syntax.parts(step)[0])]


def wrapped(source: Source, result: SgNode, helper: str, named: dict[str, SgNode | None]) -> list[Splice]:
    """Where one helper takes any value. `named` is what the function's variables were set to.

    An object cannot be turned into another from outside, but it can be made of other figures.
    """
    made_of = syntax.parts(result.field("arguments")) if _CONSTRUCTOR.fullmatch(source.syntax.callee(result)) else []
    arguments = [each.field("value") or each for each in made_of]
    start, end = syntax.span(result)
    inner = [
        (syntax.span(each)[0] - start, syntax.span(each)[1] - start, f"{helper}(({each.text()}))")
        for each in arguments
        if _is_arithmetic(source, named.get(each.text()) or each)
    ]
    return [(start, end, f"{helper}(({syntax.spliced(result.text(), inner)}))")]


def _line(source: Source, result: SgNode) -> int:
    """That of its statement, which is itself at the end of a block."""
    holder = result.parent()
    return syntax.first_line(holder if holder and holder.kind() not in source.kinds.block else result)


def _touches(node: SgNode, lines: Collection[int]) -> bool:
    return any(line in lines for line in syntax.lines_of(node))


def _is_free_to_vary(mutator: Mutator, function: Function, calls: list[tuple[str, SgNode]]) -> bool:
    source, uses = mutator.source, [call for callee, call in calls if callee.endswith(function.name)]
    only_words_messages = bool(uses) and all(map(mutator.is_incidental, uses))
    unpredictable = any(_UNPREDICTABLE.search(source.syntax.callee(call)) for call in function.own(*source.kinds.call))
    return only_words_messages or unpredictable


def _is_arithmetic(source: Source, value: SgNode) -> bool:
    if _ROUNDS.fullmatch(source.syntax.callee(value)):
        return True
    operator = syntax.operator_of(source.syntax.unwrapped(value))
    return operator is not None and operator.text() in ("+", "-", "*", "/", "//", "%")
