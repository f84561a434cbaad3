"""Spells a result so that equal results read the same."""

from __future__ import annotations

import copy
import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from io import StringIO
from itertools import islice
from operator import attrgetter
from typing import Any

_MOST_ITEMS, _DEEPEST, _LONGEST = 200, 6, 50_000
_ACCIDENTAL = re.compile(r" at 0x[0-9a-f]+| id='\d+'|(?<=/tmp/tmp)\w{8}")
PLAIN = (str, bytes, int, float, bool, type(None))
# What anybody may do with any object, and few tests do.
_PROTOCOLS: dict[str, Callable[[Any], object]] = {
    "str({})": str,
    "bool({})": bool,
    "len({})": len,
    "type(hash({}))": lambda value: type(hash(value)),
    "import copy\ncopy.copy({})": copy.copy,
    "import pickle\npickle.loads(pickle.dumps({}))": lambda value: pickle.loads(pickle.dumps(value)),
}


def described(value: object) -> str:
    return _ACCIDENTAL.sub("", _spelled(value, _DEEPEST))[:_LONGEST]


def other_looks(value: object) -> Iterator[tuple[str, str]]:
    """Two objects may print alike and still answer otherwise. Plain attributes are their own business."""
    kind = type(value)
    public = (name for name in dir(kind) if name[0] != "_")
    names = [name for name in public if "property" in type(getattr(kind, name, None)).__name__]
    looks: dict[str, Callable[[Any], object]] = {f"{{}}.{name}": attrgetter(name) for name in names}
    for code, look in (looks | _PROTOCOLS).items():
        try:
            with redirect_stdout(StringIO()):
                said = described(look(value))
        except Exception as error:
            said = type(error).__name__
        yield code, _placeless(said, value)


def simple_fields(value: object) -> Iterator[tuple[str, str]]:
    """Those of a record. Reading them runs no code."""
    declared = getattr(type(value), "__dataclass_fields__", {})
    held = vars(value) if declared and hasattr(value, "__dict__") else {}
    public = (name for name in declared if name[0] != "_" and type(held.get(name, ())) in PLAIN)
    return ((f"{{}}.{name}", described(held[name])) for name in public)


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
    return _placeless(repr(value), value)


def _placeless(text: str, value: object) -> str:
    return text.replace(f"{id(value):x}", "0").replace(str(id(value)), "0")
