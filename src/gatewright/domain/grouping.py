"""Sorts things into groups, and two rows of things into pairs."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def grouped(entries: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    """The values of each key. Both stay in their order."""
    groups: dict[K, list[T]] = {}
    for key, value in entries:
        groups.setdefault(key, []).append(value)
    return groups


def pair_up(
    pairs: dict[T, T],
    new: Iterable[T],
    old: Iterable[T],
    key: Callable[[T], Hashable],
    fits: Callable[[T, T], bool] | None = None,
) -> None:
    """Give each of `new` that is not in `pairs` yet the first of `old` that is still free, has its key, and fits."""
    taken = set(pairs.values())
    waiting = grouped((key(each), each) for each in old if each not in taken)
    for each in (each for each in new if each not in pairs):
        alike = waiting.get(key(each), [])
        if origin := next((other for other in alike if not fits or fits(other, each)), None):
            pairs[each] = origin
            alike.remove(origin)
