"""The plain values that code spells out."""

import re
import sys
from contextlib import suppress
from functools import lru_cache

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.languages import syntax
from gatewright.languages.syntax import Source

Atom = float | str
Atoms = tuple[Atom, ...]
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

_VALUE_TYPE = re.compile(r"(\w+\.)?(date|datetime|Date|Decimal|Fraction)")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_PACKED_NUMBERS = re.compile(r"[\[(]*\d+(\.\d+)?([-\s,:;|/_x\[\]()]+\d+(\.\d+)?)+[\])]*")


def constant(source: Source, node: SgNode | None) -> Atoms | None:
    """The values in a literal, flattened. None if anything in it is calculated."""
    if node is None:
        return None
    node, kinds = source.syntax.unwrapped(node), source.kinds
    kind, inner = node.kind(), syntax.parts(node)
    if kind in kinds.string:
        is_filled_in = any(each.kind() in kinds.interpolation for each in inner)
        return None if is_filled_in else _string(source.syntax.wording(node) or "")
    if kind in kinds.member:
        return (node.text(),)
    if kind in kinds.word:
        return (f"<{node.text().lower()}>",)
    if kind in (*kinds.number, *kinds.unary):
        return _number(node.text())
    if kind in kinds.entry:
        return constant(source, inner[-1])
    if kind in kinds.call and _VALUE_TYPE.fullmatch(source.syntax.callee(node)):
        inner = syntax.parts(node.field("arguments")) or [node.children()[0]]
    elif kind not in (*kinds.row, *kinds.table, *kinds.collection):
        return None
    values = [constant(source, each) for each in inner]
    return None if None in values else tuple(atom for value in values for atom in value or ())


def _number(text: str) -> Atoms | None:
    if not re.match(r"[-+\s]*[\d.]", text):  # `float` would also read `-inf` and `-Infinity`
        return None
    for read in (float, lambda digits: int(digits, 0)):
        with suppress(ValueError, OverflowError):
            return (min(abs(float(read(text))), sys.float_info.max),)  # a sign is not always part of its number's node
    return None


def _string(text: str) -> Atoms:
    # A key such as "1000,10" stands for its numbers.
    if not _PACKED_NUMBERS.fullmatch(text):
        return (text,)
    return tuple(atom for number in re.findall(r"\d+(?:\.\d+)?", text) for atom in _number(number) or ())


def atoms_in(source: Source, node: SgNode) -> frozenset[Atom]:
    leaves = source.find(*source.kinds.number, *source.kinds.string, *source.kinds.word, within=node)
    return frozenset(atom for leaf in leaves for atom in constant(source, leaf) or ())


def atoms_in_text(text: str) -> frozenset[Atom]:
    """For prose and data files."""
    numbers = (abs(float(number)) for number in _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) + " " + text))
    return frozenset([*numbers, *re.findall(r'"([^"\n]*)"', text)])


@lru_cache(maxsize=64)
def bindings(source: Source) -> dict[str, SgNode]:
    """The names that the file assigns exactly once, and their values."""
    found = grouped((name, value) for name, value in map(name_and_value, source.find(*source.kinds.binding)) if value)
    return {name: source.syntax.unwrapped(values[0]) for name, values in found.items() if len(values) == 1}


def name_and_value(binding: SgNode) -> tuple[str, SgNode | None]:
    name = syntax.field_text(binding, "left") or syntax.field_text(binding, "name")
    return name, binding.field("right") or binding.field("value")
