"""One requirement, task or criterion in a YAML or JSON spec, whichever way its keys are spelled."""

import re
from collections.abc import Container, Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from unicodedata import category

from gatewright.domain.errors import UsageError
from gatewright.domain.grouping import grouped
from gatewright.domain.text import one_line, suggestion
from gatewright.specs.located_yaml import Node

_ID = re.compile(r"(?!.*\.(?:\.|$|lock$))\w[\w.-]{0,79}")


@lru_cache(maxsize=1024)
def _spelled(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", key.strip()).lower()


@lru_cache(maxsize=1024)
def slip_of(word: str, known: tuple[str, ...]) -> str | None:
    """The known word that this one is a mistyping of."""
    swapped = [name for name in known if len(word) > 3 and name[0] == word[0] and sorted(name) == sorted(word)]
    return next(iter(swapped or get_close_matches(word[:100], known, n=1, cutoff=0.85)), None)


class Entry:
    def __init__(self, node: Node, file: str, keyed_as: Node | None = None) -> None:
        self.file, self.node, self.keyed_as = file, node, keyed_as
        self.line = (keyed_as or node).line
        self.fields = [(_spelled(key.text), key, value) for key, value in node.pairs or ()]
        self._by_name = grouped((name, (key, value)) for name, key, value in self.fields)

    @property
    def id(self) -> str:
        return self.text("id") or (self.keyed_as.flat() if self.keyed_as else "")

    def name_if_nameless(self, name: str) -> None:
        if not self.id:
            self.keyed_as = Node(self.line, 0, name)

    def get(self, *names: str) -> Node | None:
        """The value of the first of `names` that is set."""
        for name in names:
            found = self._by_name.get(name, ())
            if len(found) > 1:
                fix = "remove one of the two; if a new entry starts here, it needs a `- ` in front."
                raise self.error(f"`{name}` is given twice.", fix, found[1][0])
            if found:
                return found[0][1]
        return None

    def text(self, *names: str) -> str:
        return next((text for name in names if (node := self.get(name)) and (text := node.flat())), "")

    def words(self, *names: str) -> tuple[str, ...]:
        """A list, also where it is written as `a, b`."""
        node = self.get(*names)
        texts = [] if node is None else node.flat().split(",") if node.items is None else map(Node.flat, node.items)
        return tuple(dict.fromkeys(text.strip() for text in texts if text.strip()))

    def apart_from(self, known: Container[str]) -> list[str]:
        """Its other fields, each as `key: value`."""
        return [f"{key.text}: {text}" for name, key, node in self.fields if name not in known and (text := node.flat())]

    def children(self, *names: str) -> list["Entry"]:
        """The entries of a list, or of a mapping that is keyed by id."""
        return self.entries_of(self.get(*names))

    def entries_of(self, node: Node | None) -> list["Entry"]:
        if node is None or not (node.items or node.pairs or node.text.strip()):
            return []
        if node.pairs is not None and not Entry(node, self.file).get("id"):
            return [Entry(value, self.file, key) for key, value in node.pairs]
        return [Entry(item, self.file) for item in node.items or (node,)]

    def refuse_near_misses(self, known: Iterable[str]) -> None:
        """Specs carry keys of their own, but a slip in one of ours would silently drop a rule."""
        names = tuple(known)
        for spelling, key, _ in self.fields:
            if spelling not in names and (nearest := slip_of(spelling, names)):
                raise self.error(f"unknown key `{one_line(key.text)}`.", f"did you mean `{nearest}`?", key)

    def error(self, problem: str, fix: str, at: Node | None = None) -> UsageError:
        return UsageError(problem, fix, file=self.file, line=at.line if at else self.line)


def check_ids(entries: list[Entry], noun: str) -> None:
    first_at: dict[str, int] = {}
    for entry in entries:
        name = entry.id
        # Many scripts write vowels as marks, which `\w` does not match.
        if not _ID.fullmatch("".join("_" if category(each)[0] == "M" else each for each in name[:100])):
            problem = f"`{one_line(name)}` cannot be an id." if name else f"this {noun} has no id."
            raise entry.error(problem, "give it an `id` of letters, digits, dots and dashes, such as REQ-001.")
        if name.casefold() in first_at:
            problem = f"the id {name} is also used at line {first_at[name.casefold()]}."
            raise entry.error(problem, "rename one of them.")
        first_at[name.casefold()] = entry.line


class Ids(dict[str, Entry]):
    """Entries by id. No two ids differ only in case, so a reference may be typed in any."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        super().__init__((entry.id, entry) for entry in entries)
        self._spellings = {name.casefold(): name for name in self}

    def spelled(self, name: str) -> str:
        return self._spellings.get(name.casefold(), name)

    def named_by(self, entry: Entry, *keys: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.spelled, entry.words(*keys))))


def in_dependency_order(
    entries: Mapping[str, Entry], needs: Mapping[str, tuple[str, ...]], keys: tuple[str, ...]
) -> list[str]:
    """The ids as they are given, but each after those that it needs. An unknown id or a cycle is refused."""
    for name, entry in entries.items():
        for unknown in (one_line(each) for each in needs[name] if each not in entries):
            problem = f"{name} depends on {unknown}, which is not in the spec."
            raise entry.error(problem, suggestion(unknown, entries), entry.get(*keys))
    sorter = TopologicalSorter(needs)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        entry, problem = entries[cycle[0]], f"the dependencies form a cycle: {one_line(' needs '.join(cycle), 400)}."
        raise entry.error(problem, "remove one of them, or join these tasks.", entry.get(*keys)) from None
    place, ready, order = {name: at for at, name in enumerate(entries)}, list[tuple[int, str]](), []
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, (place[name], name))
        order.append(heappop(ready)[1])
        sorter.done(order[-1])
    return order
