"""A checklist as its own tool sees it. Each format reads into this, and `grouping` makes a spec of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from gatewright.domain.spec import DEFAULT_PRIORITY, Criterion

MAX_TASKS = 5000


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(eq=False)
class Step:
    id: str
    title: str
    offset: int
    done: bool = False
    tick: Edit | None = None
    details: str = ""
    children: list["Step"] = field(default_factory=list)
    is_item: bool = True  # else it only heads other items, or is a detail of one
    holds_work: bool = False  # though it is no item
    optional: bool = False
    files: tuple[str, ...] | None = None  # that it writes, in a format that says
    criteria: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()


@dataclass(eq=False)
class Section:
    """A story, a parent or a heading, with its steps."""

    id: str
    title: str
    steps: list[Step]
    context: str = ""
    needs: tuple[str, ...] | None = None  # None: the section before it
    priority: int = DEFAULT_PRIORITY
    set_aside: bool = False  # cancelled or deferred

    @property
    def open(self) -> list[Step]:
        steps = () if self.set_aside else walk(self.steps)
        return [step for step in steps if (step.is_item or step.holds_work) and not step.done]


@dataclass
class Plan:
    sections: list[Section]  # each after those that it needs
    criteria: list[Criterion]
    files: list[str]
    context: str = ""
    notes: list[str] = field(default_factory=list)
    has_graph: bool = False  # it states dependencies, and not only an order
    has_whole_tasks: bool = False  # its titles name features, and not steps: "Verify email" is work


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk(step.children)


def slug(text: str, limit: int = 60) -> str:
    """An id that is safe in a tag, a command and a branch's name."""
    return re.sub(r"(?:\.(?!\w)|[^\w.])+", "-", normalize("NFC", text[: 4 * limit]))[:limit].strip(".-")


class Names:
    """Hands out each id once. A repeat gets a number."""

    def __init__(self) -> None:
        self._uses = Counter[str]()

    def unique(self, wanted: str) -> str:
        name = wanted
        while self._uses[name.casefold()]:
            self._uses[wanted.casefold()] += 1
            name = f"{wanted}-{self._uses[wanted.casefold()]}"
        self._uses[name.casefold()] = 1
        return name
