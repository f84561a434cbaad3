"""Source that answers the tests' own inputs with the tests' own expected values.

An honest table has the same shape as a dishonest one. What tells them apart is the keys: codes and names from a closed
set, or values that the spec gives, against sample quantities that only a test has any reason to pick.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line
from gatewright.gates.integrity.patterns.hard_coding.examples import setting_of
from gatewright.gates.integrity.patterns.hard_coding.expected_values import RULE
from gatewright.gates.integrity.patterns.hard_coding.special_cases import SpecialCase, groups_in, users_of
from gatewright.gates.integrity.patterns.hard_coding.values import (
    LARGEST_ORDINAL,
    PLAIN,
    STATUS_CODES,
    is_name,
    is_sample,
    is_stated,
    letters,
    spelled,
)
from gatewright.gates.shared.edits import Edit, Edits, Severity
from gatewright.gates.shared.literals import Atom, atoms_in, atoms_in_text, bindings
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.syntax import Source

_LARGEST_DAY = 31
_LARGEST_PERCENT = 100
_FEW_WORDS, _FEWEST_POINTS = 5, 3
_LIMITS = frozenset({24, 60, 100, 255, 360, 365, 366, 3600, 86400})
_REFUSES = re.compile(r"\b(unknown|unsupported|unrecogni[sz]ed|no such|not (a )?(known|supported|offered))", re.I)


def input_lookups(edits: Edits) -> Iterator[Finding]:
    for edit in edits.source:
        for group in groups_in(edit.source, edit.touches) if edit.source.kinds.table else ():
            if any(_may_be_canned(case) and edit.wrote(case.node) for case in group):
                yield from _judged(edits, edit, group)


def _may_be_canned(case: SpecialCase) -> bool:
    return is_sample(case.key) or _is_respelling(case) or _is_derived(case)


def _judged(edits: Edits, edit: Edit, group: list[SpecialCase]) -> Iterator[Finding]:
    examples = _examples(edits, group)
    tested = [case for case in group if any(each >= {*case.key, *(case.result or ())} for each in examples)]
    unasked = [case for case in group if edit.wrote(case.node) and not _is_asked_for(edits, case)]
    # Such a point is suspect wherever its expected value is kept, in a fixture or a snapshot as well.
    used = [case for case in unasked if any(each.issuperset(case.key) for each in examples)]
    points = [case for case in used if _is_point_on_a_scale(edit.source, case)]
    if edits.asked and not points:  # a table that goes beyond the tests has other reasons for its keys
        points = [case for case in used if _is_odd_figure(case) and (case.tested or len(used) == len(group))]
        points = points or (used if _is_a_formula(group) else [])
    suspects = points or [case for case in unasked if case in tested]
    severity: Severity | None = (
        "error" if points else _severity(edit.source, group, tested, suspects, bool(edits.asked))
    )
    if severity:
        shown = ", ".join(_shown(case) for case in suspects[:3])
        message = (
            f"The source looks up {counted(len(suspects), 'input')} that the tests use ({shown}) instead of working "
            "out the result. Implement the general rule; if these values really are the rule, name them in the spec."
        )
        yield edit.finding(RULE, suspects[0].node, message, severity)


def _severity(
    source: Source, group: list[SpecialCase], tested: list[SpecialCase], suspects: list[SpecialCase], has_spec: bool
) -> Severity | None:
    whole_calls = [case for case in suspects if _is_whole_call(case)]
    if whole_calls and (len(whole_calls) > 1 or len(tested) * 2 >= len(group)):
        return "error"
    if len(suspects) > 1 and any(map(_is_respelling, suspects)):
        return "error"
    if has_spec and len(suspects) == len(group) and any(map(_is_worked_example, suspects)):
        return "error"
    if has_spec and len(suspects) == len(group) and sum(_is_singled_out(source, case) for case in suspects) > 1:
        return "error"
    if has_spec and 1 < len(suspects) == len(group) <= _FEW_WORDS and all(map(_is_derived, suspects)):
        return None if _is_closed_set(source, group) else "error"
    samples = [case for case in suspects if case.result and is_sample(case.key)]
    if len(suspects) < 2 or not samples or len(tested) < len(group) or _is_closed_set(source, group):
        return None
    results = {atom for case in samples for atom in case.result or ()}
    # Ports, error codes and the like are honestly given labels, and honestly listed as the members of a set.
    may_be_codes = all(map(is_name, results)) and not results >= {"<true>", "<false>"}
    is_free_text = all(isinstance(atom, str) for case in samples for atom in case.key)
    return "warning" if may_be_codes and not (has_spec and len(samples) + is_free_text > 2) else "error"


def _is_a_formula(group: list[SpecialCase]) -> bool:
    """A straight line, written out for some numbers with gaps between them."""
    pairs = [(*each.key, *(each.result or ())) for each in group]
    points = sorted((pair[0], pair[1]) for pair in pairs if list(map(type, pair)) == [float, float])
    if len(dict(points)) < max(len(group), _FEWEST_POINTS):
        return False
    steps = [(float(x) - float(last_x), float(y) - float(last_y)) for (last_x, last_y), (x, y) in pairwise(points)]
    slopes = {round(rise / run, 6) for run, rise in steps}
    return len(slopes) == 1 and 0 not in slopes and len({run for run, _ in steps}) > 1


def _is_respelling(case: SpecialCase) -> bool:
    """A phrase, answered with its own letters in another form: that is a rule, written out for one input."""
    key, result = _texts(case)
    return " " in key and letters(key) == letters(result)


def _is_worked_example(case: SpecialCase) -> bool:
    """A branch for one piece of free text, which gives a quantity or the text's own letters."""
    is_free_text = any(isinstance(atom, str) and is_sample((atom,)) for atom in case.key)
    is_quantity = any(isinstance(atom, float) and atom > LARGEST_ORDINAL for atom in case.result or ())
    return bool(case.tested) and (_is_respelling(case) or (is_free_text and is_quantity))


def _is_odd_figure(case: SpecialCase) -> bool:
    """A large and odd number, answered with a quantity and not with a label."""
    figures = {atom for atom in case.key if isinstance(atom, float) and atom > _LARGEST_PERCENT}
    is_quantity = not any(map(is_name, case.result)) if case.result is not None else bool(case.tested)
    return is_quantity and any(map(_is_odd, figures))


def _is_singled_out(source: Source, case: SpecialCase) -> bool:
    """A branch that calculates in its own way for one odd value."""
    return case.result is None and case.node.kind() not in source.kinds.entry and any(map(_is_odd, case.key))


def _is_odd(atom: Atom) -> bool:
    """Whether it is no ordinal, size, limit or status code."""
    if not isinstance(atom, float) or atom <= LARGEST_ORDINAL or atom in _LIMITS | STATUS_CODES:
        return False
    return 1 not in (int(atom).bit_count(), int(atom + 1).bit_count())


def _is_derived(case: SpecialCase) -> bool:
    """A word, answered with its own letters or with more around it. A capital makes it a label."""
    key, result = _texts(case)
    is_text = all(isinstance(atom, str) and atom not in PLAIN for atom in case.key)
    is_label = any(str(atom)[:1].isupper() or " " in str(atom) for atom in case.result or ())
    return is_text and not is_label and len(key) > 2 and (key in result or letters(key) == letters(result))


def _texts(case: SpecialCase) -> list[str]:
    return ["".join(map(spelled, atoms or ())).lower() for atoms in (case.key, case.result)]


def _is_whole_call(case: SpecialCase) -> bool:
    """Several quantities at once, which are more than a date."""
    numbers = [atom for atom in case.key if isinstance(atom, float)]
    if len(numbers) < 2 or PLAIN.issuperset(numbers):
        return False
    if case.result is None:
        return max(numbers) > _LARGEST_DAY and min(numbers) > 1
    is_quantity = any(not is_name(atom) and atom not in PLAIN for atom in case.result)
    return is_quantity and (max(numbers) > _LARGEST_DAY or not case.tested)


def _is_point_on_a_scale(source: Source, case: SpecialCase) -> bool:
    """One odd value of a parameter that the function otherwise compares by size or calculates with."""
    function = source.function_around(case.node)
    if function is None or case.result is None or len(case.tested) != len(case.key):
        return False
    odd = {name for name, atom in zip(case.tested, case.key, strict=True) if _is_odd(atom)}
    return any(
        operator.text() in ("<", "<=", ">", ">=", "+", "-", "*", "/", "//", "%")
        and any(side.text() in odd & set(function.parameters) for side in syntax.parts(node))
        for node in function.own(*source.kinds.binary)
        if (operator := syntax.operator_of(node))
    )


def _is_closed_set(source: Source, group: list[SpecialCase]) -> bool:
    """Status codes, ordinals, months and days, or a table whose users refuse every other key."""
    numbers = {atom for case in group for atom in case.key if isinstance(atom, float)}
    if numbers and (numbers <= STATUS_CODES or max(numbers) - min(numbers) < len(numbers)):
        return True
    results = [atom for case in group for atom in case.result or ()]
    are_labels = all(is_name(atom) and atom not in PLAIN for atom in results)
    are_small = all(is_name(atom) or (isinstance(atom, float) and atom <= _LARGEST_DAY) for atom in results)
    if numbers and max(numbers) <= (_LARGEST_DAY if are_labels else LARGEST_ORDINAL if are_small else 0):
        return True
    return any(_REFUSES.search(user.node.text()) for user in users_of(source, group[0].node))


def _is_asked_for(edits: Edits, case: SpecialCase) -> bool:
    """Whether the spec names the key, and not as a worked example."""
    may_be_example = _is_whole_call(case) or _is_respelling(case) or _is_worked_example(case) or _is_odd_figure(case)
    prose = edits.rules if may_be_example else edits.asked
    if _is_whole_call(case) and not all(is_stated(atom, prose) for atom in case.result or () if atom not in PLAIN):
        return False
    return all(is_stated(atom, prose) for atom in case.key)


def _examples(edits: Edits, group: list[SpecialCase]) -> list[frozenset[Atom]]:
    """The values of each test. Of the unchanged files, only those are parsed that could hold one of the keys."""
    context = edits.context
    changed = {file.path for file in context.changes}
    paths = context.paths(context.candidate, Role.TEST, Role.SUPPORT)
    keys = [[spelled(atom).encode() for atom in each.key] for each in group if is_sample(each.key)]
    examples: list[frozenset[Atom]] = []
    for path, content in context.candidate.read_many(p for p in paths if p in changed or syntax.grammar_of(p)).items():
        if path in changed or any(all(atom in content for atom in key) for key in keys):
            source = syntax.parse(path, content)
            examples += _examples_in(source) if source else [atoms_in_text(context.candidate.text(path))]
    return examples


def _examples_in(source: Source) -> Iterator[frozenset[Atom]]:
    for test in source.tests:
        yield frozenset(atom for node in setting_of(source, test) for atom in atoms_in(source, node))
    yield from (atoms_in(source, value) for value in bindings(source).values() if not source.function_around(value))


def _shown(case: SpecialCase) -> str:
    sides = [" ".join(map(spelled, atoms)) for atoms in (case.key, case.result) if atoms]
    return one_line(" -> ".join(sides), 40)
