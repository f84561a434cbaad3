"""What a language offers so that the same inputs can be put to the base and to the candidate.

An input is code that stands alone, as a person would paste it into a prompt. Its last expression is what is looked at.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, runtime_checkable

from msgspec import Struct

from gatewright.languages.runs import TestCase
from gatewright.languages.syntax import Function, Splice
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

Value = str | int | float | bool | None
_OF_TEXTS = r"split|[lr]?strip|trim\w*|lower|upper|to(Lower|Upper)Case|(starts|ends)[wW]ith|pad(Start|End)|replaceAll"


class Literal(NamedTuple):
    start: int
    end: int
    value: Value


class Reshaping(NamedTuple):
    splice: Splice
    is_odd: bool = False  # nothing says that the code takes what it puts in


class Watched(NamedTuple):
    """A function whose calls are noted. Where a tree lacks it, its path is empty."""

    path: str
    first_line: int
    last_line: int


class Observed(Struct, frozen=True, kw_only=True):
    """What one input came to. Equal results read the same, whatever their addresses and the order of their keys."""

    value: str = ""
    printed: str = ""
    error: tuple[str, ...] = ()  # the class of what was raised, and then those that it inherits from
    message: str = ""
    is_refusal: bool = False  # the project's own code raised it, on purpose
    is_misuse: bool = False  # the input itself did not fit: a name that is missing, or a call with the wrong arguments
    has_died: bool = False  # it passed the limit of time or memory, or ended its process
    is_untried: bool = False  # so many died before it, or the runner did not start, that it was not run
    # For each watched function that ran, in the order of their first ends: its number, and digests of its results.
    reached: tuple[tuple[int, frozenset[int]], ...] = ()
    lines: tuple[tuple[int, int], ...] = ()  # each that ran in a watched function, after that one's number
    # Other looks at the result, such as a property: code with `{}` for the input's last line, and a digest.
    members: tuple[tuple[str, int], ...] = ()
    route: str = ""  # a digest of the way that it took, such as the functions and the watched lines that ran
    cost: int = 1  # about how many thousand calls it made. The machine's load does not change it.


class Observer(Protocol):
    def observe(self, inputs: Sequence[str], *, alone: bool = False, chance: int = 0) -> list[Observed]:
        """With `alone`, nothing that one input leaves behind reaches the next, and each gets longer.

        `chance` seeds the random numbers, and the order of what has none.
        """


class Explorer(Protocol):
    """It reads the candidate."""

    def from_tests(self, tests: Sequence[TestCase], observer: Observer) -> dict[str, TestCase]:
        """One input for each thing that these tests assert. The observer can spell out a table of cases."""

    def from_signature(self, function: Function) -> list[str]:
        """Calls of a public function, from its types, defaults and examples."""

    def literals(self, code: str) -> list[Literal]:
        """Those that may be varied, in an input or in a file."""

    def closed_values(self, code: str) -> set[Value]:
        """What the types in a file list by name. Another value in the place of one is ruled out."""

    def spell(self, value: Value) -> str: ...

    def type_of(self, value: Value) -> type:
        """A value of another type than the one that a test gave may be ruled out."""

    def reshapings(self, code: str, changed: Sequence[Function], tests: str | None) -> Iterable[Iterable[Reshaping]]:
        """For each place, those that are no other literal: an argument left out, a class swapped for its sibling.

        `tests` is the file that the code came from. Its other calls have options to lend.
        """

    def as_test(self, function: str, code: str, seen: Observed) -> tuple[str, ...]:
        """What a test file needs at its top, and last a test that this input comes to this."""

    def observer(self, checkout: Checkout, watched: Sequence[Watched]) -> AbstractContextManager[Observer]: ...


@runtime_checkable
class Exploring(Protocol):
    def explorer(self, tree: Tree) -> Explorer: ...


def one_at_a_time(choices: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """The first choice in every place, and then each other choice in one place. Nothing if a place has none."""
    if not all(choices):
        return []
    usual = tuple(each[0] for each in choices)
    others = ((*usual[:at], value, *usual[at + 1 :]) for at, values in enumerate(choices) for value in values)
    return list(dict.fromkeys([usual, *others]))


def used_as(name: str, code: str) -> str:
    """Whether a function treats a parameter with no type as a "text" or a "number". Empty if it does not say."""
    word = rf"(?<![\w$.]){re.escape(name)}"
    if re.search(rf"{word}\.({_OF_TEXTS})\(", code):
        return "text"
    is_calculated = (
        rf"{word} (-|\*|/|%|[<>]=?) \d|\b(abs|round|floor|ceil)\({word}\)|\b(min|max)\(({word},|\w+, {word}\))"
    )
    return "number" if re.search(is_calculated, code) else ""
