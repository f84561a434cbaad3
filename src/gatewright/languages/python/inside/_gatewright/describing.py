"""Spells a result so that equal results read the same."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout, suppress
from io import StringIO
from itertools import islice

_MOST_ITEMS, _DEEPEST, _LONGEST = 200, 6, 50_000
_ACCIDENTAL = re.compile(r" at 0x[0-9a-f]+| id='\d+'|(?<=/tmp/tmp)\w{8}")
PLAIN = (str, bytes, int, float, bool, type(None))


def described(value: object) -> str:
    return _ACCIDENTAL.sub("", _spelled(value, _DEEPEST))[:_LONGEST]


def properties(value: object) -> Iterator[tuple[str, str]]:
    """Two objects may print alike and still answer otherwise. Plain attributes are their own business."""
    for name in dir(type(value)):
        with suppress(Exception), redirect_stdout(StringIO()):
            if name[0] != "_" and "property" in type(getattr(type(value), name)).__name__:
                yield name, described(getattr(value, name))


def _spelled(value: object, depth: int) -> str:
    if type(value) is float:  # the same sum in another order differs in its last digits
        return repr(float(f"{value:.12g}") + 0.0)
    if isinstance(value, PLAIN):
        return repr(value)
    if not depth:
        return "..."
    if isinstance(value, dict):
        pairs = (f"{_spelled(key, depth - 1)}: {_spelled(item, depth - 1)}" for key, item in Mapping.items(value))
        return "{" + ", ".join(sorted(pairs)[:_MOST_ITEMS]) + "}"
    if isinstance(value, (set, frozenset)):
        return (
            "{" + ", ".join(sorted(_spelled(item, depth - 1) for item in value)[:_MOST_ITEMS]) + "}"
            if value
            else "set()"
        )
    if type(value) in (list, tuple) or isinstance(value, Iterator):
        items = [_spelled(item, depth - 1) for item in islice(value, _MOST_ITEMS)]  # type: ignore[call-overload]
        inner = ", ".join(items)
        if isinstance(value, tuple):
            return f"({inner},)" if len(items) == 1 else f"({inner})"
        return f"[{inner}]" if isinstance(value, list) else f"iter([{inner}])"
    if type(value).__repr__ is object.__repr__:
        return f"<{type(value).__name__}>"
    return repr(value)
