"""What a mutant is, and what a language must say to have them."""

import re
from dataclasses import dataclass
from typing import ClassVar

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.syntax import Function, Source, Splice
from gatewright.languages.warm import Patch

_NO_CODE = re.compile(r"\s*((# |//|/\*).*)?")


@dataclass(frozen=True)
class Mutant:
    patch: Patch
    lines: tuple[int, ...]
    function: str
    change: str  # in words, for the report
    is_effect: bool = False  # it spoils what the function stores or sends
    is_slight: bool = False  # fair tests often miss it
    witness: Patch | None = None  # only of another result: the same, made to die if a value really is changed
    rewritten: bool = False  # only of another result: the change wrote the lines that return

    @property
    def path(self) -> str:
        return self.patch.path


@dataclass(frozen=True)
class Mutator:
    """The defaults suit a language with braces. Each fault lies within one function, but for the helper."""

    source: Source

    swaps: ClassVar[dict[str, str]] = {
        "<": ">=",
        "<=": ">",
        ">": "<=",
        ">=": "<",
        "==": "!=",
        "!=": "==",
        "&&": "||",
        "||": "&&",
        "+": "-",
        "-": "+",
        "*": "+",
        "/": "*",
        "%": "*",
        "+=": "-=",
        "-=": "+=",
        "*=": "+=",
        "/=": "*=",
    }
    statement_kinds: ClassVar[tuple[str, ...]] = ("expression_statement",)  # those that may be a call or a store
    do_nothing = ";"
    negation = "!({})"
    no_value: ClassVar[tuple[str, ...]] = ()  # results that have no other value

    # Tests rightly leave these alone: wording, logs, tuning, types and ways of starting the program.
    incidental_calls = r"(^|\.)_*(log|logger|logging)\.|(^|\.)(print(f|ln)?|debug|warn|warning|sleep)$"
    incidental_functions: ClassVar[tuple[str, ...]] = ()
    incidental_kinds: ClassVar[tuple[str, ...]] = ()
    start_up = "(?!)"  # in the condition of an `if`

    def spoiled(self, function: Function, results: list[SgNode], *, strict: bool) -> list[Splice]:
        """All that makes these results of a function other values."""
        splices = [splice for result in results for splice in self.other_value(function, result)]
        return [*splices, *self.helper(function, strict=strict)] if splices else []

    def other_value(self, function: Function, result: SgNode) -> list[Splice]:
        """Make a returned expression go through the helper. With nothing, there is no `result-unchecked`."""
        return []

    def helper(self, function: Function, *, strict: bool) -> list[Splice]:
        """Add code that turns a value into another of its type. If `strict`, it ends the test instead.

        That tells "no test noticed" from "nothing could be changed", as with an opaque object.
        """
        return []

    def results(self, function: Function) -> list[SgNode]:
        """The expressions that its caller gets. Empty for a function that has no caller of its own."""
        return function.results() if function.name else []

    def code_lines(self) -> set[int]:
        """The lines of functions' bodies, without their docstrings and comments, and without inline tests."""
        bodies = [function.body for function in self.source.functions() if function.body]
        docstrings = filter(self.source.syntax.is_docstring, self.source.find(*self.statement_kinds))
        prose = {line for docstring in docstrings for line in syntax.lines_of(docstring)}
        text, inside = self.source.text.split("\n"), {line for body in bodies for line in syntax.lines_of(body)}
        return {line for line in inside - prose - self.source.test_lines if not _NO_CODE.fullmatch(text[line - 1])}

    def is_dropped(self, call: SgNode) -> bool:
        """Whether nothing takes the call's result."""
        statement = syntax.enclosing(call, self.statement_kinds)
        return statement is not None and self.source.syntax.unwrapped(statement) == call

    def is_incidental(self, node: SgNode) -> bool:
        return self.is_incidental_call(node) or any(map(self._holds_incidentals, node.ancestors()))

    def is_incidental_call(self, node: SgNode) -> bool:
        is_call = node.kind() in self.source.kinds.call
        return is_call and bool(re.search(self.incidental_calls, self.source.syntax.callee(node), re.IGNORECASE))

    def _holds_incidentals(self, node: SgNode) -> bool:
        if node.kind() in self.source.kinds.conditional:
            guarded = [
                self.source.syntax.unwrapped(each) for each in self.source.syntax.statements(node.field("consequence"))
            ]
            only_logs = bool(guarded) and all(map(self.is_incidental_call, guarded)) and not node.field("alternative")
            return only_logs or bool(re.search(self.start_up, syntax.field_text(node, "condition")))
        if node.kind() in self.source.kinds.function:
            return self.source.syntax.name_of(node) in self.incidental_functions
        return node.kind() in (*self.source.kinds.throw, *self.incidental_kinds) or self.is_incidental_call(node)


def mutator_for(source: Source) -> Mutator | None:
    return module.MUTATOR(source) if (module := source.language.optional("mutants")) else None
