"""What a language says about its code. Its `syntax` module offers a `Syntax` as `SYNTAX`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ast_grep_py import SgNode

from gatewright.languages.syntax.nodes import Splice, enclosing, field_text, parts, span
from gatewright.languages.syntax.vocabulary import Idioms, Kinds

if TYPE_CHECKING:
    from gatewright.languages.syntax.inline import Slot
    from gatewright.languages.syntax.source import Definition, Function, Source

WRONG = "73501"  # a number that no test expects


class Syntax(ABC):
    """Node kinds, a test finder and a failing statement are enough for every experiment. The rest has defaults."""

    kinds: Kinds
    idioms = Idioms()

    @abstractmethod
    def test_of(self, function: "Function") -> "Definition | None":
        """The test that this function is, if it is one."""

    @abstractmethod
    def failing_statement(self, test: "Definition") -> str | None:
        """What fails this test as its first statement, and still compiles. None if it may honestly pass even so."""

    def inline_tests(self, source: "Source") -> Iterable["Slot"]:
        """Each place in a source file that can hold tests, also those that hold none now."""
        return ()

    def examples_in(self, page: str) -> list[str]:
        """The lines of a text that a runner can run as tests."""
        return []

    def following_moves(self, examples: str, edited: str, gone: set[str]) -> str:
        """Such a text, with the imports of names that are gone taken from its edited version."""
        return examples

    def test_mode_checks(self, source: "Source") -> Iterable[tuple[SgNode, str]]:
        """Where the code asks outright whether a test runs it, each with the code that says no."""
        return ()

    def assertion_libraries(self, source: "Source") -> list[str]:
        """What the file calls the objects that decide a test's result, if it can reach and alter any."""
        return []

    def compared(self, assertion: SgNode) -> list[SgNode]:
        """The two sides of an assertion of equality, where a value of another type still compiles."""
        return []

    def claimed(self, assertion: SgNode) -> list[SgNode]:
        """The same, whether or not it would compile."""
        return self.compared(assertion)

    def assertions(self, function: "Function") -> list[SgNode]:
        """Each with as much around it as says what it checks, such as the `if` that only reports a failure."""
        source, found = function.source, list[SgNode]()
        for node in source.find(*self.kinds.assertion, *self.kinds.call, within=function.body or function.node):
            if self.is_assertion(node) and not any(each in found for each in (node, *node.ancestors())):
                found.append(self._with_its_setting(node, function))
        return found

    def is_assertion(self, node: SgNode) -> bool:
        is_call = node.kind() in self.kinds.call
        return node.kind() in self.kinds.assertion or (
            is_call and bool(re.search(self.idioms.asserts, self.callee(node)))
        )

    def _with_its_setting(self, assertion: SgNode, function: "Function") -> SgNode:
        holder = enclosing(assertion, (*self.kinds.block, *self.kinds.function))
        steps = self.statements(holder) if holder and holder.kind() in self.kinds.block else []
        whole = next((each for each in (assertion, *assertion.ancestors()) if each in steps), assertion)
        guard = enclosing(assertion, self.kinds.conditional)
        is_own = guard is not None and function.node in guard.ancestors()
        return guard if guard and is_own and self.statements(self.consequence_of(guard)) == [whole] else whole

    def without_own_errors(self, source: "Source", test_files: Sequence[str]) -> Iterable[Splice]:
        """Make each expectation of an error overlook one that only the code in files with these endings raised."""
        return ()

    def inserted_before(self, statement: SgNode, code: str) -> Splice:
        return span(statement)[0], span(statement)[0], f"{code} "

    def name_of(self, function: SgNode) -> str:
        """Empty for a function that is neither named nor assigned."""
        holder = function.parent()
        field = self.kinds.naming.get(holder.kind()) if holder else None
        return field_text(function, "name") or (field_text(holder, field) if holder and field else "")

    def is_private(self, name: str, statement: SgNode) -> bool:
        """Whether what this statement defines is for its own file or class alone."""
        return (name.startswith(("_", "#")) and not name.endswith("__")) or statement.text().startswith("private ")

    def callee(self, call: SgNode) -> str:
        """What is called, as it is written. Empty for a node that is no call."""
        return field_text(call, "function")

    def called_name(self, call: SgNode) -> str:
        """The same without the object or the module before it."""
        return self.callee(call).rpartition(".")[2]

    def arguments(self, call: SgNode) -> list[SgNode]:
        """Those that are given by position."""
        return parts(call.field("arguments"))

    def imports(self, source: "Source") -> list[SgNode]:
        return source.find(*self.kinds.imports)

    def aliases(self, source: "Source") -> dict[str, str]:
        """What names stand for, where a binding does not show it."""
        return {}

    def wording(self, node: SgNode) -> str | None:
        """What a text says, without its quotes. None for any other node."""
        return node.text()[1:-1] if node.kind() in self.kinds.string else None

    def case_of(self, case: SgNode) -> tuple[list[list[SgNode]], list[SgNode]]:
        """Each run of values that it matches, and what it then does."""
        return [parts(case)[:1]], [each for each in parts(case)[1:] if each.kind() != "break_statement"]

    def names_called(self, source: "Source", node: SgNode) -> set[str]:
        return {self.called_name(call) for call in source.find(*self.kinds.call, within=node)}

    def results(self, function: "Function") -> list[SgNode]:
        if function.body and not function.has_block:
            return [function.body]
        return [value for each in function.own(*self.kinds.returns) for value in parts(each)]

    def statements(self, block: SgNode | None) -> list[SgNode]:
        """What a body does."""
        return [each for each in parts(block) if not self.is_docstring(each)]

    def is_docstring(self, statement: SgNode) -> bool:
        """Also a directive, such as "use strict"."""
        return statement.kind() == "expression_statement" and [each.kind() for each in parts(statement)] == ["string"]

    def condition_of(self, conditional: SgNode) -> SgNode | None:
        return conditional.field("condition")

    def consequence_of(self, conditional: SgNode) -> SgNode | None:
        return conditional.field("consequence")

    def unwrapped(self, node: SgNode) -> SgNode:
        """The expression inside parentheses and other nodes that only hold it."""
        while node.kind() in self.kinds.wrapper and len(inner := parts(node)) == 1:
            node = inner[0]
        return node

    def only_refuses(self, statement: SgNode) -> bool:
        """Whether it is an `if` that does nothing but raise an error."""
        if statement.kind() not in self.kinds.conditional or statement.field("alternative"):
            return False
        outcome = self.consequence_of(statement)
        steps = self.statements(outcome) if outcome and outcome.kind() in self.kinds.block else [outcome]
        return all(step and step.kind() in self.kinds.throw for step in steps)
