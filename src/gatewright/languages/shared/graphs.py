"""Follows references, such as imports or the features that a feature turns on."""

from collections.abc import Callable, Iterable


def reachable(start: Iterable[str], following: Callable[[str], Iterable[str]]) -> list[str]:
    """`start`, and all that it leads to, however indirectly. The nearer come first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for each in found:
        new = [other for other in dict.fromkeys(following(each)) if other not in seen]
        seen.update(new)
        found += new
    return found
