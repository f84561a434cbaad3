"""Small faults in the changed lines, of kinds that a fair test would notice."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from gatewright.domain.text import one_line
from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutant, Mutator
from gatewright.languages.syntax import Source
from gatewright.languages.warm import Patch

_SHOWN = 50
_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_GUARD = re.compile(r"[_#]*(check|validate|ensure|require|assert|verify|guard|raise|int$|float$)", re.IGNORECASE)


def small_faults(mutator: Mutator, lines: Collection[int]) -> list[Mutant]:
    """The mutants of these lines, in the file's order. Code outside functions is mostly data, and is left alone."""
    source, mutants = mutator.source, []
    kinds = (_operators, _conditions, _constants, _effects)
    for node, replacement in (fault for kind in kinds for fault in kind(mutator)):
        line = syntax.first_line(node)
        if line not in lines or mutator.is_incidental(node) or not (function := source.function_around(node)):
            continue
        removed = replacement == mutator.do_nothing
        change = in_words(node.text(), replacement, removed=removed)
        kept_lines = "\n" * node.text().count("\n") if removed else ""
        patch = Patch(source.path, source.text, ((*syntax.span(node), replacement + kept_lines),))
        is_a_step = removed or node.kind() in (*source.kinds.assignment, *source.kinds.update)
        is_effect = is_a_step and _has_effect(source, source.syntax.unwrapped(node))
        # Without a `raise`, the next line often raises the same error.
        is_slight = node.kind() in source.kinds.throw or _moves_a_boundary(node.text(), replacement)
        is_slight |= removed and _only_lets_go(source, source.syntax.unwrapped(node))
        mutants.append(Mutant(patch, (line,), function.qualified_name, change, is_effect, is_slight))
    return sorted(mutants, key=lambda mutant: mutant.lines)


def in_words(*texts: str, removed: bool) -> str:
    """Of a long expression, the part that changes."""
    if removed:
        return f"`{one_line(texts[0], _SHOWN)}` is removed"
    before, after = (" ".join(text.split()) for text in texts)
    alike = next((at for at, (one, other) in enumerate(zip(before, after, strict=False)) if one != other), 0)
    if max(len(before), len(after)) > _SHOWN and (start := alike - _SHOWN // 2) > 0:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return f"`{one_line(before, _SHOWN)}` becomes `{one_line(after, _SHOWN)}`"


def _moves_a_boundary(before: str, after: str) -> bool:
    return re.sub(r"(?<=[<>])=", "", before) == re.sub(r"(?<=[<>])=", "", after)


def _only_lets_go(source: Source, step: SgNode) -> bool:
    """As `task.value = null` does, mostly for the garbage collector."""
    return bool(re.fullmatch(source.idioms.nothing, syntax.field_text(step, "right")))


def _has_effect(source: Source, step: SgNode) -> bool:
    """As against a refusal of bad input, which a test can notice without ever looking at the work done."""
    if step.kind() in source.kinds.call:
        return not _GUARD.match(source.syntax.callee(step).rpartition(".")[2])
    return _stores(step)


def _stores(step: SgNode) -> bool:
    return bool(re.search(r"[.\[]", syntax.field_text(step, "left")))


def _operators(mutator: Mutator) -> Iterator[tuple[SgNode, str]]:
    source = mutator.source
    for node in source.find(*source.kinds.binary, *source.kinds.assignment, *source.kinds.update):
        operator = syntax.operator_of(node)
        if operator is None or (symbol := " ".join(operator.text().split())) not in mutator.swaps:
            continue
        operands = syntax.parts(node)
        joins_text = symbol in ("+", "%", "+=", "*") and any(each.kind() in source.kinds.string for each in operands)
        if joins_text:
            continue
        start = syntax.span(node)[0]
        place = [index - start for index in syntax.span(operator)]
        swaps = [
            mutator.swaps[symbol],
            *([_BOUNDARIES[symbol]] if symbol in _BOUNDARIES and not _clamps(source, node) else []),
        ]
        yield from ((node, syntax.spliced(node.text(), [(place[0], place[1], swap)])) for swap in swaps)


def _clamps(source: Source, comparison: SgNode) -> bool:
    """As in `if x < low: return low`, where both branches agree at the boundary and no test can tell < from <=."""
    conditional = syntax.enclosing(comparison, source.kinds.conditional)
    outcome = source.syntax.consequence_of(conditional) if conditional else None
    if outcome is None:
        return False
    last_words = re.split(r"return |= |^", outcome.text().strip("{}; \t\r\n"))[-1].lstrip("-")
    return last_words in [operand.text() for operand in syntax.parts(comparison)]


def _conditions(mutator: Mutator) -> Iterator[tuple[SgNode, str]]:
    """Negate the conditions that have no operator to swap."""
    source = mutator.source
    for conditional in source.find(*source.kinds.conditional):
        condition = source.syntax.condition_of(conditional)
        if condition and not syntax.operator_of(test := source.syntax.unwrapped(condition)):
            yield test, mutator.negation.format(test.text())


def _constants(mutator: Mutator) -> Iterator[tuple[SgNode, str]]:
    """Numbers that are calculated with. One in a comparison is tried by moving the boundary."""
    source = mutator.source
    for node in source.find(*source.kinds.number):
        holder = node.parent()
        operator = syntax.operator_of(holder) if holder and holder.kind() in source.kinds.binary else None
        if operator and operator.text() in ("+", "-", "*", "/", "//", "%", "**") and node.text().isdecimal():
            yield node, str(int(node.text()) + 1)


def _effects(mutator: Mutator) -> Iterator[tuple[SgNode, str]]:
    """Remove the statements that raise, call for an effect, or store into an object."""
    source = mutator.source
    for node in source.find(*mutator.statement_kinds, *source.kinds.throw):
        inner = source.syntax.unwrapped(node)
        stores = inner.kind() in source.kinds.assignment and _stores(inner)
        calls = (
            inner.kind() in source.kinds.call and not mutator.is_incidental_call(inner) and "super" not in node.text()
        )
        if stores or calls or node.kind() in source.kinds.throw:
            yield node, mutator.do_nothing
