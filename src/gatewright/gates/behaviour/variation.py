"""Inputs that differ from a given one in one place. The same code gives the same ones, in the same order."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from random import Random
from typing import NamedTuple, TypeVar

from ast_grep_py import SgNode

from gatewright.gates.behaviour import lost_copies, lost_flags
from gatewright.gates.behaviour.targets import Target
from gatewright.gates.shared.edits import mentions
from gatewright.gates.shared.literals import bindings
from gatewright.languages import syntax
from gatewright.languages.behaviour import Explorer, Literal, Reshaping, Value
from gatewright.languages.runs import TestCase
from gatewright.workspace.trees import Tree

T = TypeVar("T")
_MOST_OWN, _MOST_BORROWED, _LONGEST_TEXT, _LONGEST_PADDING = 4, 8, 40, 300
_PROSE = re.compile(r"\w \w")
_PIECE = re.compile(r"[^\W\d]+|\d+|.", re.DOTALL)
_STEP = re.compile(r"^(( {4})?await )?\w[\w.]*\(.*\);?\n", re.MULTILINE)


class Input(NamedTuple):
    code: str
    test: TestCase | None = None  # that it came from
    is_new: bool = False  # that test is
    is_varied: bool = False
    is_second_look: bool = False  # at another part of the result than the test looked at
    is_odd: bool = False  # it has a value of a type that nothing says is allowed there


def in_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    waiting = deque(map(iter, groups))
    while waiting:
        for each in islice(group := waiting.popleft(), 1):
            yield each
            waiting.append(group)


class Variation:
    def __init__(self, explorer: Explorer, targets: Sequence[Target], tree: Tree) -> None:
        self._explorer, self._tree = explorer, tree
        self._changed = [target.new for target in targets]
        self._in_file, self._constants = cache(explorer.literals), cache(bindings)
        versions = [each for target in targets for each in (target.new, target.old) if each]
        self._closed = set[Value]().union(*map(explorer.closed_values, {each.source.text for each in versions}))
        edited = [
            (target.new.source.text[start:end], old) for target in targets for _, (start, end, old) in target.hunks
        ]
        inside = (each.value for function in versions for each in self._literals_of(function))
        # Those that the change wrote or took out come first.
        near = "".join(chain.from_iterable(edited))
        named = [*map(int, re.findall(r"(?<![\w.])\d{1,9}(?![\w.])", near)), *inside]
        self._in_the_code = sorted(dict.fromkeys(named), key=lambda value: str(value) not in near)
        # A sign that only one version of the code knows comes first.
        old = {sign for each in targets if each.old for sign in self._signs_of(each.old)}
        new = {sign for each in targets if each.old for sign in self._signs_of(each.new)}
        self._signs = [*sorted(old ^ new), *sorted(old & new)][:_MOST_BORROWED]
        self._took_nothing = any(_lost_a_check_for_nothing(each.old, each.new) for each in targets if each.old)
        self._sharing, self._flags = lost_copies.with_fewer_copies(targets), lost_flags.no_longer_asked(targets)

    def of(self, seed: Input) -> Iterator[Input]:
        code, literals = seed.code, self._explorer.literals(seed.code)
        # Its own values come first, as two that are equal make a tie.
        borrowed = list(dict.fromkeys([*(each.value for each in literals[-_MOST_OWN:]), *self._borrowed(seed)]))
        changed = (self._at(literal, borrowed) for literal in reversed(literals))
        steps = (Reshaping((*each.span(), each[0] * times)) for each in _STEP.finditer(code) for times in (2, 0))
        reshaped = self._explorer.reshapings(code, self._changed, seed.test.file if seed.test else None)
        longer = (self._one_more(each, borrowed) for each in literals if _ends_a_list(code, each))
        for splice, is_odd in in_turns([*changed, *reshaped, *longer, steps]):
            yield seed._replace(code=syntax.spliced(code, [splice]), is_varied=True, is_odd=seed.is_odd or is_odd)

    def at_what_is_lost(self, seed: Input) -> Iterator[Input]:
        """For a copy or a question that the code no longer has."""
        if not (self._sharing or self._flags):
            return
        if source := syntax.parse(self._changed[0].source.path, seed.code.encode(errors="replace")):
            flagged = lost_flags.flagged(source, self._flags, [self._explorer.spell(each) for each in (False, True)])
            for splice, _ in in_turns([lost_copies.emptied(source, self._sharing), flagged]):
                yield seed._replace(code=syntax.spliced(seed.code, [splice]), is_varied=True)

    def values_of(self, code: str) -> tuple[Value, ...]:
        return tuple(sorted((each.value for each in self._explorer.literals(code)), key=str))

    def _at(self, literal: Literal, borrowed: list[Value]) -> Iterator[Reshaping]:
        for other in self._others(literal.value, borrowed):
            splice = literal.start, literal.end, self._explorer.spell(other)
            yield Reshaping(splice, self._is_odd(literal.value, other))

    def _one_more(self, last: Literal, borrowed: list[Value]) -> Iterator[Reshaping]:
        """A list of texts with another at its end, such as a command line with one more flag."""
        texts = (each for each in (*borrowed, *self._in_the_code) if isinstance(each, str) and each != last.value)
        # One for each way to begin, as a flag is another thing than a word.
        sorts = {re.sub(r"\w", "w", each[:2]): each for each in reversed(list(texts)) if 0 < len(each) < _LONGEST_TEXT}
        for text in list(sorts.values())[-_MOST_OWN:] if isinstance(last.value, str) else ():
            yield Reshaping((last.end, last.end, f", {self._explorer.spell(text)}"))

    def _parts_of(self, function: syntax.Function) -> list[SgNode]:
        """The constants that it names, and itself."""
        constants = self._constants(function.source).items()
        return [*(value for name, value in constants if mentions(function.node.text(), name)), function.node]

    def _literals_of(self, function: syntax.Function) -> Iterator[Literal]:
        spans, literals = map(syntax.span, self._parts_of(function)), self._in_file(function.source.text)
        return (each for start, end in spans for each in literals if start <= each.start < end)

    def _signs_of(self, function: syntax.Function) -> set[str]:
        """The punctuation in its short texts and its patterns."""
        source, texts = function.source, (each.value for each in self._literals_of(function))
        patterns = (
            each for part in self._parts_of(function) for each in source.find(*source.kinds.pattern, within=part)
        )
        short = (each for each in texts if isinstance(each, str) and not _PROSE.search(each))
        return set(re.findall(r"[^a-zA-Z0-9]", "".join([*short, *(each.text() for each in patterns)])))

    def _borrowed(self, seed: Input) -> list[Value]:
        literals = self._in_file(self._tree.text(seed.test.file)) if seed.test and seed.test.file else []
        return Random(seed.code).sample([each.value for each in literals], min(len(literals), 100))

    def _is_odd(self, value: Value, other: Value) -> bool:
        if other is None and self._took_nothing:
            return False
        is_of_its_type = self._explorer.type_of(value) is self._explorer.type_of(other)
        return not is_of_its_type or (value in self._closed and other not in self._closed)

    def _others(self, value: Value, borrowed: list[Value]) -> Iterator[Value]:
        if isinstance(value, bool):
            return iter([not value, None])
        numbers = [each for each in self._in_the_code if type(each) in (int, float)][:_MOST_BORROWED]
        short = (each for each in borrowed if each != value and len(str(each)) < _LONGEST_TEXT)
        alike = [each for each in short if type(each) is type(value)][: _MOST_OWN + _MOST_BORROWED]
        if isinstance(value, str):
            texts = [each for each in self._in_the_code if isinstance(each, str) and 0 < len(each) < _LONGEST_TEXT]
            at_the_code = _texts_at(value, texts[:_MOST_BORROWED], numbers)  # type: ignore[arg-type]
            return in_turns([_around_text(value), at_the_code, alike, _with_signs(value, self._signs)])
        if value is None:
            return iter([0, "", True, "a"])
        edges = (type(value)(edge + step) for edge in numbers if math.isfinite(edge) for step in (0, 1, -1))  # type: ignore[operator,arg-type]
        return in_turns([_around_number(value), edges, alike])


def _ends_a_list(code: str, literal: Literal) -> bool:
    return code.startswith("]", literal.end) and not re.search(r"[\w)\]]\[$", code[: literal.start][-2:])


def _lost_a_check_for_nothing(old: syntax.Function, new: syntax.Function) -> bool:
    """Code that asked whether a parameter has a value was meant to get none, unless types say what it gets."""
    source = old.source
    inner = [each for each in source.functions() if each.lines[0] in old.lines]
    checks = (
        rf"\b{re.escape(name)}(?:{source.idioms.checks_for_nothing})" for each in inner for name in each.parameters
    )
    return not source.find(*source.kinds.types, within=old.node) and any(
        re.search(check, old.node.text()) and not re.search(check, new.node.text()) for check in checks
    )


def _around_number(value: float) -> list[Value]:
    if not math.isfinite(value):
        return [0.0]
    kind = type(value)
    near = [
        kind(0),
        value + 1,
        value - 1,
        -value,
        kind(1),
        value * 10 + 5,
        kind(value // 2),
        value * 1000 + 499,
        kind(-1),
    ]
    return [*near, value + 0.5, float(value) if kind is int else int(value), str(value), None]


def _around_text(text: str) -> Iterator[Value]:
    pieces = _PIECE.findall(text)
    tails = [
        "",
        "".join(pieces[:-2]),
        text + "".join(pieces[-2:]),
        text[:-1],
        "".join(pieces[:-4]),
        "".join(pieces[1:]),
    ]
    spellings: list[Value] = [
        text.swapcase(),
        f" {text} ",
        text * 3,
        text + "é",
        text.replace(" ", "  ", 1),
        text + "\n",
        None,
    ]
    spellings += [f"{text}%2B", *([int(text)] if text.isdecimal() and len(text) < 10 else [])]
    holes = ("".join([*pieces[:at], *pieces[at + 2 :]]) for at in range(1, min(len(pieces) - 2, 8)))
    rows = text.splitlines(keepends=True) if "\n" in text.strip() else []
    lines = ("".join([*rows[:at], row * times, *rows[at + 1 :]]) for at, row in enumerate(rows[:8]) for times in (0, 2))
    return in_turns([tails, _other_figures(pieces), spellings, holes, lines])


def _other_figures(pieces: list[str]) -> Iterator[str]:
    """For the last few numbers in a text: zero, the next one, and one more part, as a date or a version has them."""
    for at in [at for at, piece in enumerate(pieces) if piece.isdecimal() and len(piece) < 10][:-5:-1]:
        separator = next((each for each in pieces[at + 1 : at + 2] if not each.isalnum()), ".")
        for number in (f"{pieces[at]}{separator}0", "0", str(int(pieces[at]) + 1)):
            yield "".join([*pieces[:at], number, *pieces[at + 1 :]])


def _with_signs(text: str, signs: list[str]) -> Iterator[str]:
    """With each sign inside it, and between it and another like it, as in a list."""
    middle, other = len(text) // 2, re.sub(r"[a-z]", "x", text, count=1)
    return (each for sign in signs for each in (text[:middle] + sign + text[middle:], other + sign + text))


def _texts_at(text: str, texts: list[str], numbers: list[float]) -> Iterator[str]:
    """With the words of the code in them, and as long as its numbers say."""
    lengths = [int(number) + step for number in numbers if 1 < number < _LONGEST_PADDING for step in (1, 0, -1)]
    padded = (
        (text + "abcdefghij" * _LONGEST_PADDING)[: length + more] for length in lengths for more in (0, len(text))
    )
    forms = ("{0}{1}", "{1}", "{1}{0}", "{0}{1}{0}")
    with_words = (form.format(text, word) for form in forms for word in texts)
    return in_turns([padded, with_words, _with_figures(text, lengths)])


def _with_figures(text: str, edges: list[int]) -> Iterator[str]:
    """With a boundary of the code in the place of each of its last numbers."""
    figures = list(re.finditer(r"\d+", text))[:-3:-1]
    return (f"{text[: each.start()]}{edge}{text[each.end() :]}" for edge in edges for each in figures)
