"""Finds where code answers exact values with fixed results: tables, chains of `if`, `match` and `switch`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

from ast_grep_py import SgNode

from gatewright.gates.shared.literals import Atoms, bindings, constant
from gatewright.languages import syntax
from gatewright.languages.syntax import Function, Source

_MOST_ALTERNATIVES = 64


@dataclass(frozen=True)
class SpecialCase:
    node: SgNode
    key: Atoms
    result: Atoms | None  # None if it is calculated
    tested: tuple[str, ...] = ()  # the expressions that a condition compares with the key


def groups_in(source: Source, is_changed: Callable[[SgNode], bool]) -> list[list[SpecialCase]]:
    """The entries of each changed table, and the branches of each changed function."""
    groups: dict[SgNode, list[SpecialCase]] = {}
    tables = (*source.kinds.table, *source.kinds.row)
    for table in filter(is_changed, source.find(*tables)):
        if not syntax.enclosing(table, tables):
            groups[table] = _table(source, table)
    for node in source.find(*source.kinds.conditional, *source.kinds.case, *source.kinds.returns):
        if (function := source.function_around(node)) and is_changed(function.node):
            groups.setdefault(function.node, []).extend([*_branches(source, node), *_members(source, node)])
    return [group for group in groups.values() if group]


def users_of(source: Source, node: SgNode) -> list[Function]:
    """The functions that hold a piece of code, or read the name that it is given."""
    names = {name for name, value in bindings(source).items() if value in [node, *node.ancestors()]}
    around = source.function_around(node)
    return [each for each in source.functions() if each == around or (names and names & source.names_in(each.node))]


def _table(source: Source, table: SgNode) -> list[SpecialCase]:
    """Only a table that is searched for an exact key: one of thresholds or brackets is searched by size."""
    entries, rows = list(_entries(source, table, ())), list(_rows(source, table))
    if not entries and not rows:
        return []
    comparisons = {
        operator.text()
        for user in users_of(source, table)
        for node in source.find(*source.kinds.binary, within=user.node)
        if all(constant(source, side) is None for side in syntax.parts(node))
        for operator in node.children()
    }
    if comparisons & {"<", "<=", ">", ">="} and not comparisons & {"==", "==="} and _is_walked(source, table):
        return []
    return entries or (rows if _is_map(source, table) or comparisons & {"==", "==="} else [])


def _is_walked(source: Source, table: SgNode) -> bool:
    return any(
        re.search(r"\bfor\b|\.(find|findLast|filter|reduce)\(", each.node.text()) for each in users_of(source, table)
    )


def _is_map(source: Source, table: SgNode) -> bool:
    holder = syntax.enclosing(table, source.kinds.call)
    return holder is not None and source.syntax.callee(holder) in ("Map", "dict")


def _entries(source: Source, table: SgNode, outer: Atoms) -> Iterator[SpecialCase]:
    for entry in syntax.parts(table):
        if entry.kind() not in source.kinds.entry or (key := constant(source, syntax.parts(entry)[0])) is None:
            continue
        value = source.syntax.unwrapped(syntax.parts(entry)[-1])
        nested = list(_entries(source, value, outer + key)) if value.kind() in source.kinds.table else []
        yield from nested or [SpecialCase(entry, outer + key, constant(source, value))]


def _rows(source: Source, table: SgNode) -> Iterator[SpecialCase]:
    """Rows of inputs and then their result."""
    for row in map(source.syntax.unwrapped, syntax.parts(table)):
        if row.kind() in (*source.kinds.row, *source.kinds.table) and len(values := constant(source, row) or ()) >= 2:
            yield SpecialCase(row, values[:-1], values[-1:])


def _branches(source: Source, node: SgNode) -> Iterator[SpecialCase]:
    if node.kind() in source.kinds.returns:  # as in `return n in (7, 13)`
        matches = [match for value in syntax.parts(node) for match in _matches(source, value)]
        yield from (SpecialCase(node, key, ("<true>",), tested) for key, tested in matches if key)
        return
    outer = [each for each in node.ancestors() if each.kind() in (*source.kinds.conditional, *source.kinds.case)]
    guards = [_keys(source, each) or [((), ())] for each in reversed(outer) if _guards(source, each, node)]
    for path in islice(product(*guards[-2:], _keys(source, node)), _MOST_ALTERNATIVES):
        if path[-1][0] and (outcome := _outcome(source, node)):
            key, tested = _joined(path)
            yield SpecialCase(node, key, constant(source, outcome), tested)


def _members(source: Source, node: SgNode) -> Iterator[SpecialCase]:
    """As in `return n in KNOWN` and `if ([7, 13].includes(n)) return true`."""
    is_return = node.kind() in source.kinds.returns
    asked = next(iter(syntax.parts(node)), None) if is_return else source.syntax.condition_of(node)
    outcome = None if is_return or asked is None else _outcome(source, node)
    result = ("<true>",) if is_return else constant(source, outcome)
    if asked and result and (collection := _searched(source, source.syntax.unwrapped(asked))):
        yield from (
            SpecialCase(node, key, result) for each in syntax.parts(collection) if (key := constant(source, each))
        )


def _searched(source: Source, question: SgNode) -> SgNode | None:
    operator, method = syntax.operator_of(question), question.field("function")
    if operator and operator.text() == "in" and syntax.parts(question)[1].kind() in source.kinds.name:
        holder = syntax.parts(question)[1]
    elif method and method.text().endswith((".includes", ".has")):
        holder = syntax.parts(method)[0]
    else:
        return None
    value = bindings(source).get(holder.text(), holder)
    if source.syntax.callee(value) in ("Set", "set", "frozenset"):
        value = next(iter(syntax.parts(value.field("arguments"))), value)
    return value if value.kind() in (*source.kinds.row, *source.kinds.collection) else None


def _guards(source: Source, outer: SgNode, node: SgNode) -> bool:
    return outer.kind() in source.kinds.case or source.syntax.consequence_of(outer) in [node, *node.ancestors()]


_Match = tuple[Atoms, tuple[str, ...]]


def _joined(matches: tuple[_Match, ...]) -> _Match:
    return tuple(atom for key, _ in matches for atom in key), tuple(each for _, tested in matches for each in tested)


def _keys(source: Source, branch: SgNode) -> list[_Match]:
    if branch.kind() not in source.kinds.case:
        condition = source.syntax.condition_of(branch)
        return _matches(source, condition) if condition else []
    runs, _ = source.syntax.case_of(branch)
    keys = [tuple(atom for each in run for atom in constant(source, each) or ()) for run in runs]
    return [(key, ()) for key in keys if key] or [
        match for run in runs for each in run for match in _matches(source, each)
    ]


def _matches(source: Source, condition: SgNode) -> list[_Match]:
    """The sets of exact values that make a condition true."""
    condition = source.syntax.unwrapped(condition)
    operator = syntax.operator_of(condition) if condition.kind() in source.kinds.binary else None
    if operator is None:
        return []
    left, right = syntax.parts(condition)
    if operator.text() in ("or", "||"):
        return _matches(source, left) + _matches(source, right)
    if operator.text() in ("and", "&&"):
        sides = [_matches(source, side) or [((), ())] for side in (left, right)]
        return [_joined(pair) for pair in product(*sides)][:_MOST_ALTERNATIVES]
    if operator.text() == "in":
        return [(key, (left.text(),)) for each in syntax.parts(right) if (key := constant(source, each))]
    sides_swapped = ((left, right), (right, left)) if operator.text() in ("==", "===") else ()
    return [(key, (subject.text(),)) for subject, value in sides_swapped if (key := constant(source, value))]


def _outcome(source: Source, branch: SgNode) -> SgNode | None:
    """The value that a branch returns or assigns, if that is all that it does."""
    language, kinds = source.syntax, source.kinds
    steps = language.case_of(branch)[1] if branch.kind() in kinds.case else [language.consequence_of(branch) or branch]
    while len(steps) == 1 and steps[0].kind() in kinds.block:
        steps = language.statements(steps[0])
    if len(steps) != 1:
        return None
    step = language.unwrapped(steps[0])
    if step.kind() in kinds.returns:
        return next(map(partial(first_value, source), syntax.parts(step)), None)
    if step.kind() in kinds.assignment:
        return step.field("right")
    return step if step.kind() in kinds.update or branch.kind().endswith("expression") else None


def first_value(source: Source, result: SgNode) -> SgNode:
    """Of several that are returned together, as with an error."""
    return syntax.parts(result)[0] if result.kind() in source.kinds.wrapper else result
