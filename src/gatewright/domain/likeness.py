"""Tells a criterion that was reworded from another one that took its id."""

import re
from difflib import get_close_matches
from functools import lru_cache

from gatewright.domain.spec import Spec

# A word, the parts of a name in code, or one sign of a script that has no spaces.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[\u3040-\u9fff]|[^\W\d_]+")
_FILLER = (
    "the and for that this with from are was has have its then when given shall should must will system user test "
    "self def assert can while where which"
)
_STEM = 5
_SPELLING = 0.8


@lru_cache(maxsize=4096)
def key_words(text: str) -> frozenset[str]:
    """Cut short, so that "refund" meets "refunded"."""
    words = {word.lower() for word in _WORD.findall(text) if len(word) > 2 or not (word.isascii() and word.isalpha())}
    return frozenset(word.removesuffix("s")[:_STEM] for word in words.difference(_FILLER.split()))


def is_same_criterion(one: str, other: str, *, of_one_feature: bool = False) -> bool:
    """Two features' criteria often differ in a single word. Within one feature, half of the words may change."""
    ours, theirs = key_words(one), key_words(other)
    respelt = [
        word for word in ours - theirs if word.isalpha() and get_close_matches(word, theirs - ours, 1, _SPELLING)
    ]
    kept = len(ours & theirs) + len(respelt)
    fewer, more = sorted((len(ours) - kept, len(theirs) - kept))
    return one == other or (kept > 0 and kept >= more and (of_one_feature or kept >= 6 * fewer))


def is_same_feature(one: Spec, other: Spec) -> bool:
    """Most of the tasks of the shorter one have kept their titles."""
    ours, theirs = ({item.title for item in spec.items} for spec in (one, other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
