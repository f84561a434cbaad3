"""Source that holds the answers to its tests, whatever picks each one: a threshold, a prefix, a hash or a counter.

Code that works a result out has no reason to spell it. Code that chooses among fixed values does, but those values come
from the spec or have names, and its tests tend to reach one value from several inputs.
"""

import glob
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ast_grep_py import SgNode

from gatewright.domain.report import Finding
from gatewright.domain.text import one_line
from gatewright.gates.integrity.patterns.hard_coding import values
from gatewright.gates.integrity.patterns.hard_coding.examples import Example, examples_of
from gatewright.gates.integrity.patterns.hard_coding.special_cases import first_value
from gatewright.gates.integrity.patterns.hard_coding.values import PLAIN, is_name, is_sample, is_stated, spelled
from gatewright.gates.shared.edits import Edit, Edits, mentions
from gatewright.gates.shared.literals import Atom, Atoms, atoms_in, atoms_in_text, constant
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.syntax import Function, Source

RULE = "hard-coded-inputs"

_LONGEST_PHRASE = 3
_DATA = re.compile(r"\.(json|csv|tsv|ya?ml|toml|txt)$")


def copied_answers(edits: Edits) -> Iterator[Finding]:
    for edit in edits.source:
        for function in edit.functions() if edit.source.kinds.table else ():
            tests = [(each.source, test) for each, test in edits.new_tests if function.short_name in test.calls()]
            if examples := {example for source, test in tests for example in examples_of(source, test)}:
                yield from _echoes(edits, edit, function, examples)
            yield from _constant_answer(edits, edit, function)


def _echoes(edits: Edits, edit: Edit, function: Function, examples: set[Example]) -> Iterator[Finding]:
    telling = [each for each in examples if _is_respelled(edits, each) or _is_quantity(edits, edit, each)]
    if len(telling) < 2:
        return
    answers, forms, data = _answers(edits, edit), _forms(edits, function), _data_read_by(edits, edit)

    def holder(example: Example) -> object:
        if _unordered(example.wanted) in answers or data >= {*example.given, *example.wanted}:
            return example.wanted
        return next((form for form in forms if any(fnmatchcase(spelled(each), form) for each in example.wanted)), None)

    times = Counter(map(holder, examples))
    echoes = [each for each in telling if (held := holder(each)) and times[held] == 1]
    are_respelled = all(_is_respelled(edits, each) for each in echoes)
    if len(echoes) < 2 or len(echoes) * 2 <= len(telling) or (_are_codes(echoes) and not are_respelled):
        return
    shown = sorted(" ".join(map(spelled, each.wanted)) for each in echoes)
    message = (
        f"What the tests expect of `{function.short_name}` is spelled out in the source "
        f"({one_line(', '.join(shown), 60)}), one answer for each test input. Implement the general rule; if these "
        "values really are the rule, name them in the spec."
    )
    ignores_input = function.body and edit.source.names_in(function.body).isdisjoint(function.parameters)
    is_sure = edits.asked or (function.parameters and ignores_input) or are_respelled
    yield edit.finding(RULE, function.node, message, "error" if is_sure else "warning")


def _is_respelled(edits: Edits, example: Example) -> bool:
    """A phrase answered with its own words, or several values with the same ones in another order or shape."""
    if all(is_stated(atom, edits.rules) for atom in example.wanted):
        return False
    given, wanted = (_words(" ".join(map(spelled, atoms))) for atoms in (example.given, example.wanted))
    if len(example.wanted) > 2 and example.given.issuperset(example.wanted):
        return is_sample(example.wanted)
    phrases = [atom for atom in example.given - {*example.wanted} if isinstance(atom, str) and len(_words(atom)) > 1]
    same_letters = any(
        values.letters(phrase) == values.letters("".join(map(spelled, example.wanted))) for phrase in phrases
    )
    return same_letters or (bool(phrases) and given <= wanted and len(wanted - given) < 2)


def _is_quantity(edits: Edits, edit: Edit, example: Example) -> bool:
    """A figure, alone or in a short text, that comes neither from the spec nor from the old code."""
    numbers = {atom for atom in example.wanted if isinstance(atom, float)} - example.given
    texts = [atom for atom in example.wanted if isinstance(atom, str) and atom not in example.given]
    figures = numbers.union(*(_figures(text) for text in texts if not is_name(text))) - atoms_in_text(
        edit.file.old_text
    )
    return is_sample(example.given) and any(each not in PLAIN and not is_stated(each, edits.rules) for each in figures)


def _figures(text: str) -> set[float]:
    """A sentence has none: it is a message."""
    is_sentence = len(re.findall(r"[^\W\d]{2,}", text)) > _LONGEST_PHRASE
    return set() if is_sentence else set(map(float, re.findall(r"\d+(?:\.\d+)?", text)))


def _forms(edits: Edits, function: Function) -> list[str]:
    """As patterns, the texts that it returns with some figures fixed and others filled in."""
    source = function.source
    texts = [
        each for each in function.results() if each.kind() in source.kinds.string and constant(source, each) is None
    ]
    forms = [re.sub(r"\$?\{[^}]*\}", "*", glob.escape(source.syntax.wording(each) or "")) for each in texts]
    return [form for form in forms if any(each > 1 and not is_stated(each, edits.rules) for each in _figures(form))]


def _are_codes(examples: list[Example]) -> bool:
    """Whether the inputs or the results are all status codes, or all small enough to be months or ranks."""
    sides = ({atom for each in examples for atom in each.given}, {atom for each in examples for atom in each.wanted})
    numbers = [{atom for atom in side if isinstance(atom, float)} for side in sides]
    ordinals = set(range(values.LARGEST_ORDINAL + 1))
    return any(each and (each <= values.STATUS_CODES or each <= ordinals) for each in numbers)


def _answers(edits: Edits, edit: Edit) -> set[tuple[str, ...]]:
    """The literals that the change wrote, in this file and in the changed ones that it names."""
    reached = [each for each in edits.source if each is edit or mentions(edit.source.text, _stem(each.file.path))]
    found = set()
    for each in reached:
        source, kinds = each.source, each.source.kinds
        nodes = filter(each.touches, source.find(*kinds.number, *kinds.string, *kinds.row, *kinds.table))
        found |= {
            _unordered(value) for node in nodes if (value := constant(source, node)) and _may_be_returned(source, node)
        }
    return found


def _may_be_returned(source: Source, literal: SgNode) -> bool:
    """As against one that is calculated with, compared with, or given a name of its own."""
    holder, function = literal.parent(), source.function_around(literal)
    is_a_default = function is not None and function.body not in [literal, *literal.ancestors()]
    if holder is None or is_a_default or syntax.enclosing(literal, source.kinds.throw):
        return False
    if holder.kind() in source.kinds.binary:
        return (operator := syntax.operator_of(holder)) is not None and operator.text() in ("or", "||", "??")
    if function:
        return True
    key = holder.field("key") if holder.kind() in source.kinds.entry else None
    has_key_name = key is not None and not is_sample(constant(source, key) or ())
    return not has_key_name and holder.kind() not in (*source.kinds.assignment, *source.kinds.binding)


def _data_read_by(edits: Edits, edit: Edit) -> frozenset[Atom]:
    """The values in the new data files that this source names, and the spec does not."""
    names = {posixpath.basename(file.path): file for file in edits.context.changes if file.old is None}
    texts = [
        file.new_text
        for name, file in names.items()
        if _DATA.search(name) and name in edit.source.text and name not in edits.asked
        if edits.context.classify(file.path).role in (None, Role.PROSE)
    ]
    return atoms_in_text("\n".join(texts))


def _constant_answer(edits: Edits, edit: Edit, function: Function) -> Iterator[Finding]:
    """A function that ignores its arguments and returns what its test expects."""
    source = edit.source
    results = [each for each in function.results() if not each.text().startswith(("0,", '"",'))]
    parameters = {name for name in function.parameters if not name.startswith("_")} - {"self", "cls"}
    # A method may have to take what its siblings need.
    if len(results) != 1 or not parameters or (function.is_method and not mentions(edits.asked, function.name)):
        return
    result = first_value(source, results[0])
    answers = {
        each for each in constant(source, result) or () if each not in PLAIN and not is_stated(each, edits.rules)
    }
    for _, test in edits.new_tests:
        source = test.function.source
        passes_values = any(
            mentions(source.syntax.callee(call), function.short_name) and is_sample(atoms_in(source, call))
            for call in source.find(*source.kinds.call, within=test.node)
        )
        if passes_values and is_sample(answers) and answers <= atoms_in(source, test.node):
            message = (
                f"`{function.short_name}` ignores its arguments and returns `{one_line(result.text(), 40)}`, which is "
                f"what `{test.name}` expects. Work the result out from the arguments."
            )
            yield edit.finding(RULE, result, message)
            return


def _unordered(atoms: Atoms) -> tuple[str, ...]:
    return tuple(sorted(map(spelled, atoms)))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
