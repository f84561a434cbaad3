"""Tells the values that a program has reason to spell out from those that only a test would pick."""

import math
import re
from collections.abc import Iterable
from http import HTTPStatus

from gatewright.gates.shared.literals import COUNTS, Atom, atoms_in_text

PLAIN = frozenset({0, 1, "", "<true>", "<false>", "<none>", "<null>", "<nil>"})
LARGEST_ORDINAL = 12
STATUS_CODES = frozenset(map(int, HTTPStatus))

_NAME = re.compile(r"\S{0,2}|\W+|#\w+|\d+(\.\d+){2,}|[-.<@$]*[^\W\d][\w./:+>'-]*|[A-Z]\w*( [A-Z]\w*)+")
_NUMBER_WORDS = {
    **dict(enumerate(COUNTS, start=1)),
    15: "fifteen",
    20: "twenty",
    25: "quarter",
    30: "thirty",
    40: "forty",
    50: "fifty|half",
    90: "ninety",
}
# A spec speaks of euros, per cent, hours and megabytes where the code has cents, fractions, seconds and bytes.
_UNITS = (1, 100, 1000, 0.01, 60, 3600, 86400, 60_000, 3_600_000, 2**10, 2**20)


def is_name(atom: Atom) -> bool:
    return isinstance(atom, str) and bool(_NAME.fullmatch(atom))


def is_sample(atoms: Iterable[Atom]) -> bool:
    """A quantity or a piece of free text, as against a name."""
    return any(atom not in PLAIN and not is_name(atom) for atom in atoms)


def is_stated(atom: Atom, prose: str) -> bool:
    if isinstance(atom, str):
        return atom.lower() in prose.lower()
    figures = [each for each in atoms_in_text(prose) if isinstance(each, float)]
    figures += [value for value, word in _NUMBER_WORDS.items() if re.search(rf"\b({word})\b", prose, re.I)]
    shares = [float(each) / 100 for each in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|per ?cent)", prose)]
    meant = [figure * unit for figure in figures for unit in _UNITS]
    meant += [whole * (1 + sign * share) for share in shares for sign in (1, -1) for whole in (1, 100)]
    return any(math.isclose(atom, each) for each in meant)


def spelled(atom: Atom) -> str:
    return atom if isinstance(atom, str) else f"{atom:.15g}"


def letters(text: str) -> list[str]:
    """What is left of a text when its case, order and punctuation are set aside."""
    return sorted(filter(str.isalnum, text.lower()))
