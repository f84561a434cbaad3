"""Recognises a test that is another one again, or some of its cases: the same calls with the same values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from gatewright.gates.shared.edits import words
from gatewright.gates.shared.literals import bindings, name_and_value
from gatewright.languages import syntax
from gatewright.languages.syntax import Definition

_DEEPEST = 4
_ANY = "?"  # a variable with several values, as from a table
_OF_LOOKING = re.compile(r"[<>!]=*|not|in|is|[-+*/%]|and|or|&&|\|\|")
_OF_TABLES = re.compile(r"subTest|forEach|map|zip|list|tuple|self")


class Substance:
    """What is left of a test without its title, comments, layout, variables, helpers and form of table."""

    def __init__(self, test: Definition) -> None:
        self._test, self._source, self._kinds = test, test.function.source, test.function.source.kinds
        self._values = _variables(test)
        called = (each for each in self._source.functions() if each.name in test.calls() and each != test.function)
        self._helpers = {each.name: each for each in called if each.name and test.node not in each.node.ancestors()}
        body = [node for each in (test.function, *self._helpers.values()) for node in self._walk(each.body)]
        named = (self._values.get(each.text()) for each in body if each.text() not in self._locals and each.is_leaf())
        tables = [each for table in self._tables for each in self._walk(self._values.get(table.text(), table))]
        constants = [each for value in dict.fromkeys(named) for each in self._walk(value) if self._is_value(each)]
        self._nodes = [*tables, *constants, *body]
        self.values = [self._spelled(each) for each in self._nodes if self._is_value(each)]
        self._calls = [each for each in body if each.kind() in self._kinds.call and self._is_of_the_code(each)]
        self._names = {name for each in body if (name := self._name(each))}

    def is_within(self, other: "Substance") -> bool:
        """Whether all that it does and checks, the other one does too."""
        return (
            self._names <= other._names
            and Counter(self.values) <= Counter(other.values)
            and self._order == other._order
            and all(other._makes(self._shape(call)) for call in self._calls)
            and all(_is_in_order(self._values_in(row), other.values) for row in filter(self._is_a_row, self._nodes))
            and self._surroundings == other._surroundings
        )

    @cached_property
    def _order(self) -> list[str]:
        return list(dict.fromkeys(self._shape(call)[0][0] for call in self._calls))

    def _makes(self, call: list[tuple[str, ...]]) -> bool:
        def fits(own: list[tuple[str, ...]]) -> bool:
            pairs = list(zip(own, call, strict=True))
            given = [each for ours, theirs in pairs if _ANY in ours for each in theirs if each in self.values]
            is_alike = all(ours == theirs or _ANY in (*ours, *theirs) for ours, theirs in pairs)
            return is_alike and any(self.values[at : at + len(given)] == given for at in range(len(self.values) + 1))

        return any(fits(own) for own in map(self._shape, self._calls) if len(own) == len(call))

    def _shape(self, call: SgNode) -> list[tuple[str, ...]]:
        """Its name, and the tokens of each argument."""
        name = self._source.syntax.called_name(call)
        given = (each.field("value") or each for each in syntax.parts(call.field("arguments")))
        return [(name,), *(tuple(self._tokens(each)) for each in given)]

    def _tokens(self, node: SgNode, depth: int = 0) -> Iterator[str]:
        for each in self._walk(node):
            if each.kind() in self._kinds.name and each.text() in self._values and depth < _DEEPEST:
                yield from self._tokens(self._values[each.text()], depth + 1)
            elif each.kind() in self._kinds.name and each.text() in self._locals:
                yield _ANY
            elif self._is_value(each) or (each.is_leaf() and each.text() not in "(),;"):
                yield self._spelled(each)

    def _walk(self, node: SgNode | None) -> Iterator[SgNode]:
        """In the order of the text. Of an assertion of equality, only its two sides."""
        own = self._source.syntax
        if node is None or node.kind() in self._kinds.comment or own.is_docstring(node):
            return
        if sides := own.is_assertion(node) and own.claimed(node):
            yield from (each for side in sides for each in self._walk(side))
            return
        yield node
        if not self._is_value(node):
            yield from (each for child in node.children() for each in self._walk(child))

    def _is_value(self, node: SgNode) -> bool:
        if node.kind() in self._kinds.string:
            return not self._source.find(*self._kinds.interpolation, within=node)
        return node.kind() in (*self._kinds.number, *self._kinds.word, *self._kinds.pattern)

    def _values_in(self, node: SgNode) -> list[str]:
        return [self._spelled(each) for each in self._walk(node) if self._is_value(each)]

    def _spelled(self, node: SgNode) -> str:
        wording = self._source.syntax.wording(node)
        return node.text().replace("_", "") if wording is None else f'"{wording}'

    def _is_a_row(self, node: SgNode) -> bool:
        """Values whose order matters, though it is not known which call gets which."""
        kinds = self._kinds
        is_for_a_helper = node.kind() in kinds.call and self._source.syntax.called_name(node) in self._helpers
        return is_for_a_helper or node.kind() in (*kinds.row, *kinds.collection, *kinds.unparsed)

    def _is_of_the_code(self, call: SgNode) -> bool:
        name = self._source.syntax.called_name(call)
        return not (self._source.syntax.is_assertion(call) or _OF_TABLES.fullmatch(name) or name in self._helpers)

    def _name(self, node: SgNode) -> str:
        """A word or a sign that says what is used, or what is looked at."""
        text, holder = node.text(), node.parent() or node
        if not node.is_leaf() or self._is_value(node):
            return "[]" if "subscript" in node.kind() else ""
        if not node.is_named():
            return text if _OF_LOOKING.fullmatch(text) and not holder.kind().startswith("for") else ""
        is_member = holder.field("attribute") == node or node.kind() in self._kinds.member
        is_variable = not is_member and (text in self._locals or text in self._values)
        is_keyword = holder.field("name") == node
        return "" if is_variable or is_keyword or text in self._helpers or _OF_TABLES.fullmatch(text) else text

    @cached_property
    def _loops(self) -> list[SgNode]:
        return [each for each in self._test.node.ancestors() if each.kind() in self._kinds.loop]

    @cached_property
    def _tables(self) -> list[SgNode]:
        """What gives it cases from outside its body: a loop around it, or a row or a name in its heading."""
        function = self._test.function
        heading = self._source.find(*self._kinds.row, *self._kinds.name, within=self._test.node)
        own = (each for each in heading if syntax.span(each) < syntax.span(function.node))
        outermost = [each for each in own if not syntax.enclosing(each, self._kinds.row)]
        tables = [each for each in outermost if each.kind() in self._kinds.row or each.text() in self._values]
        around = (each.field("function") for each in self._test.node.ancestors() if each.kind() in self._kinds.call)
        objects = (each.field("object") for each in around if each)
        given = filter(None, [*tables, *objects, *(each.field("right") for each in self._loops)])
        return [each for each in given if not words(each.text()) <= set(function.parameters)]

    @cached_property
    def _locals(self) -> set[str]:
        """A parameter is one only where a table fills it in. Otherwise it names a fixture."""
        source, function = self._source, self._test.function
        own = [function, *self._helpers.values()]
        kinds = (*self._kinds.binding, *self._kinds.declaration)
        binding = [*(each for one in own for each in source.find(*kinds, within=one.node)), *self._loops]
        targets = filter(None, (each.field("left") or each.field("name") for each in binding))
        names = {name for each in targets if "." not in each.text() for name in source.names_in(each)}
        near = [each for each in source.functions() if function.node in each.node.ancestors()]
        near += [*own[1:], *(each for each in source.functions() if each.node in function.node.ancestors())]
        fixtures = {each.name for each in source.functions()}
        return names.union(
            *(each.parameters for each in near), set(function.parameters) - fixtures if self._tables else ()
        )

    @cached_property
    def _surroundings(self) -> list[str]:
        """Whatever may give the same words another meaning: set-up, fixtures, helpers, and its imports."""
        test, source = self._test, self._source
        imports, used = source.syntax.imports(source), test.calls() & self._names
        holding_tests = {node for each in source.tests for node in (each.node, *each.node.ancestors())}
        found = [str(PurePosixPath(source.path).parent)]
        for each in (each for each in imports if words(each.text()) & used):
            module = re.search(source.idioms.module, each.text())
            found.append(module[0] if module else each.text())
        for around in (each for each in test.node.ancestors() if each.kind() in self._kinds.block or not each.parent()):
            beside = (each for each in source.syntax.statements(around) if each not in {*holding_tests, *imports})
            found += [syntax.squeezed(each.text()) for each in beside]
        marks = syntax.parts(test.node)[:-1] if test.node.field("definition") else []
        tabled = {each for table in self._tables for each in table.ancestors()}
        found += [syntax.squeezed(each.text()) for each in marks if each not in tabled]
        owner, fixtures = test.function.owner, set(test.function.parameters) - self._locals
        return [*found, *sorted(fixtures), syntax.field_text(owner, "superclasses") if owner else "", test.marks]


def _is_in_order(some: Sequence[str], others: Sequence[str]) -> bool:
    rest = iter(others)
    return all(each in rest for each in some)


def _variables(test: Definition) -> dict[str, SgNode]:
    """Those that are set once, in it or around it. They stand for their values."""
    pairs = [name_and_value(each) for each in test.function.own(*test.function.source.kinds.binding)]
    names = [name for name, _ in pairs]
    source, around = test.function.source, {None, *test.node.ancestors()}
    outer = bindings(source).items()
    visible = {name: value for name, value in outer if syntax.enclosing(value, source.kinds.function) in around}
    return visible | {name: value for name, value in pairs if value and name.isidentifier() and names.count(name) == 1}
