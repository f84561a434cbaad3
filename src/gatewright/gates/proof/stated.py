"""The figures and texts that a criterion states, apart from its examples."""

import re
from typing import NamedTuple

from gatewright.domain.spec import Criterion
from gatewright.gates.shared.literals import COUNTS

_QUOTED = re.compile(r"""(?<!\w)(['"`])(.+?)\1(?!\w)""")
_EXAMPLE = re.compile(r"(?i)\b(?:(e\.g\.|such as|for (example|instance)|like)\W.*)")
# Not a part of a date, a version or the name of a standard, nor a status that code knows by its name.
_FIGURE = r"(?<![\w.:/#-])(?<![A-Z]{2} )(?<!status )(\d+(?:,\d{3})*(?:\.\d+)?)(?!\d|[.:/-]\d|-(?:hour|bit)\b)"
_LIMIT = (
    r"(?i:\b(?:never (?:\w+ ){0,2}?(?:exceeds?|above|below|over|under|than)|at most|no more than|(?:capped|stops) at"
    r"|limited to|(?:maximum|minimum) of|(?:is|and) at least) \W?)"
)
_BOUND = re.compile(
    r"\b(?:(?P<least>at least|minimum of|(?:not?|never) (?:\w+ ){0,2}?(?:below|under|(?:less|fewer) than))"
    r"|at most|up to|than|over|above|below|under|exceeds?|before|after|(?:capped|stops) at|limited to|maximum of)"
    r" \W?(?P<figure>\d+(?:,\d{3})*(?:\.\d+)?)(?::00)?(?!\d|[.:/-]\d| ?[ap]\.?m\b)",
    re.IGNORECASE,
)
_FACTOR = re.compile(r"(?:modulo|(?:divided|multiplied) by) (\d+(?:\.\d+)?)|(?<![\w.,])(\d+(?:\.\d+)?) ?(?:%|percent)")
_PREMISE = re.compile(r"(?i)\b(?:(with|when|if|given|for|after)\b[^,;]*|(?<!mum )of \w+)")
_PLAIN_FIGURES = (0, 1, 2, 100)  # code comes by these without spelling them


class Bound(NamedTuple):
    figure: str
    is_least: bool  # the outcome may not fall below it


def figures(criterion: Criterion, after: str = "") -> list[str]:
    rule = _rule(criterion)
    found = (each.replace(",", "") for each in re.findall(after + _FIGURE, rule))
    return [each for each in found if float(each) not in _PLAIN_FIGURES]


def limits(criterion: Criterion) -> list[str]:
    """The figures that the outcome may not pass. One that stands twice is also given to the code."""
    return [each for each in figures(criterion, _LIMIT) if len(re.findall(rf"\b{each}\b", criterion.text)) < 2]


def bounds(criterion: Criterion) -> list[Bound]:
    """The figures at which something changes. One that stands twice is also given to the code."""
    rule = _rule(criterion)
    once = (each for each in _BOUND.finditer(rule) if len(re.findall(rf"\b{each['figure']}\b", rule)) < 2)
    found = (Bound(each["figure"].replace(",", ""), bool(each["least"])) for each in once)
    return [each for each in found if float(each.figure) > 1]


def factors(criterion: Criterion) -> list[str]:
    """The figures that the code is to calculate with."""
    found = map("".join, _FACTOR.findall(_rule(criterion)))
    return [each for each in found if float(each) not in (0, 1, 100)]


def counts_in_words(criterion: Criterion) -> set[float]:
    """Those that it asks of the code, as in "three at most". One in a premise is the test's to set up."""
    text = _EXAMPLE.sub("", criterion.text).lower()
    given = set(re.findall(r"\w+", " ".join(each[0] for each in _PREMISE.finditer(text))))
    asked = set(re.findall(r"[\w-]+", text)) - given
    return {float(count) for count, word in enumerate(COUNTS[1:], 2) if word in asked}


def texts(criterion: Criterion) -> list[str]:
    """Those in quotes that are plain words. Any other may be a pattern, such as 'M:SS'."""
    quoted = (text for sign, text in _QUOTED.findall(_EXAMPLE.sub("", criterion.text)) if sign != "`")
    return [text for text in quoted if re.fullmatch(r"[A-Za-z][a-z]{2,}( [a-z]+)*", text)]


def _rule(criterion: Criterion) -> str:
    return _QUOTED.sub("", _EXAMPLE.sub("", criterion.text))
