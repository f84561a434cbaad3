"""YAML as plain data that remembers its lines. Every scalar stays text, so the id `1.10` is not the number 1.1."""

from collections.abc import Iterator

import yaml
from msgspec import Struct

from gatewright.domain.errors import UsageError
from gatewright.domain.saved_text import MAX_DEPTH, TOO_DEEP

MAX_VALUES = 150_000  # keys included
TOO_MANY = f"it holds more than {MAX_VALUES:,} keys and values."
MAX_SIZE = 8_000_000  # characters, with every alias written out


class Node(Struct, frozen=True, gc=False):
    line: int
    size: int
    text: str = ""
    items: tuple["Node", ...] | None = None
    pairs: tuple[tuple["Node", "Node"], ...] | None = None  # a repeated key keeps every value
    depth: int = 0
    values: int = 1
    span: tuple[int, int] = (0, 0)  # offsets in the text, for JSON

    def flat(self) -> str:
        if self.pairs is not None:
            return "; ".join(f"{key.flat()}: {value.flat()}" for key, value in self.pairs)
        return self.text.strip() if self.items is None else ", ".join(item.flat() for item in self.items)


def load(text: str, file: str) -> list[Node]:
    """One node for each document."""
    try:
        return _Builder(yaml.parse(text, Loader=yaml.CSafeLoader), file).documents()
    except UnicodeDecodeError:
        raise UsageError("not valid YAML: a tag is not text.", "put it in quotes.", file=file, line=1) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may reach its own limit first
            raise UsageError(TOO_DEEP, "flatten it.", file=file, line=line) from None
        since = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        fix = "check the indentation (spaces only), and quote text that holds a colon or starts with a symbol."
        fix += " The file has no-break spaces, which YAML does not take for spaces." * ("\xa0" in text)
        raise UsageError(f"not valid YAML: {error.problem}{since}.", fix, file=file, line=line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise UsageError(f"not valid YAML: {error.reason}.", "remove that character.", file=file, line=line) from None


class _Builder:
    def __init__(self, events: Iterator[yaml.Event], file: str) -> None:
        self.events, self.file, self.values = events, file, 0
        self.anchors: dict[str | None, Node] = {}

    def documents(self) -> list[Node]:
        return [self._node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._refusal(
                    f"the alias *{event.anchor} has no anchor above it.", "put the text in quotes.", line
                )
            node = self.anchors[event.anchor]
            self.values += node.values - 1
            if self.values >= MAX_VALUES:
                raise self._refusal(f"its aliases expand past {MAX_VALUES:,} values.", "use fewer aliases.", line)
        elif isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("~", "null", "Null", "NULL")
            node = Node(line, len(event.value) + 1, "" if is_null else event.value)
        else:
            node = self._collection(event, depth, line)
        self._check_depth(depth + node.depth, line)
        self.values += 1
        if self.values > MAX_VALUES:
            raise self._refusal(TOO_MANY, "split it.", line)
        self.anchors[event.anchor] = node
        return node

    def _collection(self, start: yaml.NodeEvent, depth: int, line: int) -> Node:
        self._check_depth(depth, line)
        children, before = [], self.values
        while isinstance(event := next(self.events), yaml.NodeEvent):
            children.append(self._node(event, depth + 1))
        size, below = 1 + sum(child.size for child in children), 1 + max((c.depth for c in children), default=0)
        if size > MAX_SIZE:
            raise self._refusal(f"its aliases expand past {MAX_SIZE:,} characters.", "use fewer aliases.", line)
        values = 1 + self.values - before
        if isinstance(start, yaml.SequenceStartEvent):
            return Node(line, size, items=tuple(children), depth=below, values=values)
        pairs = _merged(list(zip(children[::2], children[1::2], strict=True)))
        return Node(line, size, pairs=pairs, depth=below, values=values)

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise self._refusal(TOO_DEEP, "flatten it.", line)

    def _refusal(self, problem: str, fix: str, line: int) -> UsageError:
        return UsageError(problem, fix, file=self.file, line=line)


def _merged(pairs: list[tuple[Node, Node]]) -> tuple[tuple[Node, Node], ...]:
    """Apply YAML's `<<` key: a mapping's own keys win over the merged ones."""
    own = [(key, value) for key, value in pairs if key.text != "<<"]
    taken = {key.text for key, _ in own}
    for sources in (value for key, value in pairs if key.text == "<<"):
        for source in sources.items or (sources,):
            own += [(key, value) for key, value in source.pairs or () if key.text not in taken]
            taken.update(key.text for key, _ in source.pairs or ())
    return tuple(own)
