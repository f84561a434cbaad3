"""A parsed file, with its functions and tests."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ast_grep_py import SgNode, SgRoot

from gatewright.languages.runs import TestCase
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.syntax.contract import Syntax
from gatewright.languages.syntax.nodes import Span, enclosing, lines_of, span, squeezed
from gatewright.languages.syntax.vocabulary import Idioms, Kinds
from gatewright.languages.table import LANGUAGES, Language

if TYPE_CHECKING:
    from gatewright.languages.syntax.inline import Slot
    from gatewright.workspace.trees import Tree


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    text: str  # a node's span counts characters of this text
    language: Language
    grammar: str
    root: SgNode

    @cached_property
    def syntax(self) -> Syntax:
        syntax: Syntax = self.language.module("syntax").SYNTAX
        return syntax

    @property
    def kinds(self) -> Kinds:
        return self.syntax.kinds

    @property
    def idioms(self) -> Idioms:
        return self.syntax.idioms

    def find(self, *kinds: str, within: SgNode | None = None) -> list[SgNode]:
        """The nodes of these kinds, in the file's order. A kind that this grammar lacks finds nothing."""
        known = [{"kind": kind} for kind in kinds if _knows(self.grammar, kind)]
        return (within or self.root).find_all(any=known) if known else []  # type: ignore[arg-type]

    def names_in(self, node: SgNode) -> set[str]:
        return {each.text() for each in self.find(*self.kinds.name, within=node)}

    def functions(self) -> list["Function"]:
        """Every function, method and lambda, the outer before the inner."""
        return list(self._functions)

    @cached_property
    def _functions(self) -> list["Function"]:
        return [Function(node, self) for node in self.find(*self.kinds.function)]

    def function_around(self, node: SgNode) -> "Function | None":
        around = enclosing(node, self.kinds.function)
        return Function(around, self) if around else None

    @cached_property
    def tests(self) -> list["Definition"]:
        return list(filter(None, map(self.syntax.test_of, self.functions())))

    @cached_property
    def slots(self) -> list["Slot"]:
        return list(self.syntax.inline_tests(self))

    @cached_property
    def test_lines(self) -> frozenset[int]:
        """The lines of a source file that are its inline tests. They are neither measured nor mutated."""
        return frozenset(line for slot in self.slots for line in slot.lines)

    @property
    def without_tests(self) -> list[str]:
        return [line for at, line in enumerate(self.text.split("\n"), 1) if line.strip() and at not in self.test_lines]


@dataclass(frozen=True)
class Function:
    node: SgNode
    source: Source

    @property
    def name(self) -> str:
        return self.source.syntax.name_of(self.node)

    @property
    def short_name(self) -> str:
        """As its callers spell it: without the object that it is assigned to."""
        return self.name.strip("'\"").rpartition(".")[2]

    @property
    def qualified_name(self) -> str:
        return ".".join(filter(None, [self.source.syntax.name_of(self.owner) if self.owner else "", self.name]))

    @property
    def body(self) -> SgNode | None:
        return self.node.field("body")

    @property
    def steps(self) -> list[SgNode]:
        return self.source.syntax.statements(self.body)

    @property
    def has_block(self) -> bool:
        """As against a body that is one expression, or none."""
        return self.body is not None and self.body.kind() in self.source.kinds.block

    @property
    def lines(self) -> range:
        return lines_of(self.node)

    @property
    def owner(self) -> SgNode | None:
        """The class that it is written in."""
        return enclosing(self.node, self.source.kinds.classes)

    @property
    def is_method(self) -> bool:
        return self.owner is not None or self.node.kind() in self.source.kinds.method

    @property
    def is_decorated(self) -> bool:
        holder = self.node.parent()
        return holder is not None and holder.field("definition") == self.node

    @property
    def parameters(self) -> list[str]:
        declared, kinds = self.node.field("parameters") or self.node.field("parameter"), self.source.kinds
        found = self.source.find(*kinds.name, within=declared) if declared else []
        return [each.text() for each in found if not enclosing(each, kinds.types)]

    def own(self, *kinds: str) -> list[SgNode]:
        """Its nodes of these kinds, without those of the functions inside it."""
        found = self.source.find(*kinds, within=self.node)
        return [each for each in found if enclosing(each, self.source.kinds.function) == self.node]

    def results(self) -> list[SgNode]:
        """The expressions that it returns."""
        return self.source.syntax.results(self)


@dataclass(frozen=True)
class Definition:
    """A test as it is written. Its runner reports it as "FILE::...::GROUP::NAME", or "FILE::NAME" without a group."""

    name: str
    node: SgNode  # all of it, such as with its decorators
    function: Function
    group: str = ""  # the innermost class, module or block around it
    marks: str = ""  # its attributes, where the grammar puts them beside the node

    @property
    def code(self) -> str:
        return squeezed(self.marks + self.node.text())

    @property
    def is_inline(self) -> bool:
        return not self.function.source.test_lines.isdisjoint(self.function.lines)

    @property
    def span(self) -> Span:
        """With its marks."""
        marks = takewhile(lambda each: each.is_named() and each.text() in self.marks, self.node.prev_all())
        return span([self.node, *marks][-1])[0], span(self.node)[1]

    def is_run_as(self, test: TestCase) -> bool:
        return test.file == self.function.source.path and self.name in test.id and stem(test).endswith(f"::{self.name}")

    def calls(self) -> set[str]:
        """The last part of the name of everything that it calls."""
        return self.function.source.syntax.names_called(self.function.source, self.node)


_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.grammars}


def grammar_of(path: str) -> str | None:
    """None for a file that the gates cannot read."""
    ending = PurePosixPath(path).suffix.lower()
    return _BY_ENDING[ending].grammars[ending] if ending in _BY_ENDING else None


@lru_cache(maxsize=512)
def parse(path: str, content: bytes) -> Source | None:
    """None for a language with no grammar. Code with syntax errors still gives a tree."""
    if (grammar := grammar_of(path)) is None:
        return None
    text = content.decode("utf-8-sig", errors="replace")
    return Source(path, text, _BY_ENDING[PurePosixPath(path).suffix.lower()], grammar, SgRoot(text, grammar).root())


def sources_in(tree: "Tree", paths: Iterable[str]) -> list[Source]:
    """Those of these files that the tree has, and that can be parsed."""
    contents = tree.read_many(filter(grammar_of, paths))
    return [source for path, content in contents.items() if (source := parse(path, content))]


@cache
def _knows(grammar: str, kind: str) -> bool:
    """One language may have several grammars, as one with types and one without."""
    with suppress(RuntimeError):
        return SgRoot("", grammar).root().find_all(kind=kind) is not None
    return False
