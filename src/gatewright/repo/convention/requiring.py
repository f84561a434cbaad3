"""What the settings of every checker have in common."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gatewright.domain.convention import CONVENTIONAL, KNOWN_TYPES, Convention


def with_types(convention: Convention, allowed: Sequence[str]) -> Convention:
    """A checker outranks the history, which keeps its say in all that the checker leaves open."""
    if not allowed:
        return convention
    types = tuple(dict.fromkeys([*(each for each in convention.types if each in allowed), *allowed]))
    if any("{type}" in piece for piece in convention.header):
        return replace(convention, types=types)
    return replace(convention, header=CONVENTIONAL, types=types, scopes=(), needs_scope=False, case="lower-first")


def types_in_pattern(text: str) -> list[str]:
    """Those of a regular expression such as `^(feat|fix|docs): `. One such as `(feat|fix)/` is for branches."""
    found = re.findall(r"[(:]((?:\w{1,20}\\?\|){1,40}\w{1,20})\\?\)(?!\\?/)(?=.{0,80}:)", text)
    choices = (re.split(r"\\?\|", each) for each in found)
    return next((words for words in choices if sum(word.lower() in KNOWN_TYPES for word in words) > 1), [])
