"""Whether the bounds and factors that a criterion names are in the code, and a test goes past the bounds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.gates.context import GateContext
from gatewright.gates.proof import stated
from gatewright.gates.proof.claims import Claim
from gatewright.gates.proof.named_values import changed_code, has_a_figure, is_code, written_code
from gatewright.gates.shared.edits import Edit, Edits, words
from gatewright.gates.shared.literals import bindings, constant, name_and_value
from gatewright.languages import syntax
from gatewright.languages.warm import Patch

_FAR = 1000


class Lifted(NamedTuple):
    figure: str
    patches: tuple[Patch, ...]


def missing(claim: Claim, edits: Edits) -> str:
    """One that no code has. Tests may hand the code a factor, or all of its bounds, but not half of them."""
    context, criterion = edits.context, claim.criterion
    figures, factors = [each.figure for each in stated.bounds(criterion)], stated.factors(criterion)
    if not (figures or factors):
        return ""
    code = changed_code(context)
    absent = [each for each in figures if not has_a_figure(code, [each], criterion)]
    given = " ".join(value for test in claim.tests if test.substance for value in test.substance.values)
    known = f"{given} {_with_its_constants(edits)}"
    unused = [each for each in factors if not has_a_figure(known, [each], criterion, leeway=0)]
    suspects = absent * (len(absent) < len(figures)) + unused
    return next((each for each in suspects if not _is_anywhere(each, context)), "")


def _with_its_constants(edits: Edits) -> str:
    """The new lines, and the values of the names in them, wherever those are set."""
    written, tree = written_code(edits), edits.context.candidate
    names = {each for each in words(written) if each.isupper()}
    homes = syntax.sources_in(tree, (path for path in tree.files_with(*names) if is_code(edits.context, path)))
    values = (value.text() for home in homes for name, value in bindings(home).items() if name in names)
    return " ".join([written, *values])


def _is_anywhere(figure: str, context: GateContext) -> bool:
    tree, spelled = context.candidate, re.compile(rf"(?<![\w.]){re.escape(figure)}(?!\w|\.\d*[1-9])")
    return any(spelled.search(tree.text(path)) for path in tree.files_with(figure) if is_code(context, path))


def lifted(claim: Claim, edits: Edits, named: set[str]) -> Iterator[Lifted]:
    """Each that the change wrote, moved out of the way. Tests that go by a constant's name would only follow it."""
    for figure, is_least in stated.bounds(claim.criterion):
        found = [(edit, node) for edit in edits.source for node in _spellings(edit, figure)]
        if found and named.isdisjoint(_name_of(edit, node) for edit, node in found):
            far = "0" if is_least else str(int(float(figure) + 1) * _FAR)
            splices = grouped((edit.source, (*syntax.span(node), far)) for edit, node in found)
            yield Lifted(figure, tuple(Patch(each.path, each.text, tuple(own)) for each, own in splices.items()))


def _spellings(edit: Edit, figure: str) -> list[SgNode]:
    source = edit.source
    numbers = (each for each in source.find(*source.kinds.number) if edit.touches(each))
    return [each for each in numbers if constant(source, each) == (float(figure),) and not _is_a_factor(each)]


def _is_a_factor(number: SgNode) -> bool:
    """As in `pause * 2`, which only happens to be the same figure."""
    holder = number.parent() or number
    operator = syntax.operator_of(holder)
    return bool(operator and operator.text() in ("*", "**", "/", "//", "%") and re.search("[a-z]", holder.text()))


def _name_of(edit: Edit, number: SgNode) -> str:
    binding = syntax.enclosing(number, edit.source.kinds.binding)
    is_constant = binding and not edit.source.function_around(binding)
    return re.sub(r".*\.", "", name_and_value(binding)[0]) if binding and is_constant else ""
