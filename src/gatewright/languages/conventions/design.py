"""How a language's code is built, for the principles, complexity, duplicates and architecture gates."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from gatewright.languages.conventions import of_language
from gatewright.languages.protocol import Analyser
from gatewright.languages.syntax import Function, Source, field_text, first_line, parts
from gatewright.languages.syntax.vocabulary import NEVER
from gatewright.workspace.trees import Tree


class Limit(NamedTuple):
    """Of a function's complexity."""

    highest: int | None  # None if the complexity gate has nothing to hold
    source: str = ""
    measure: Callable[[Function], int] | None = None  # the linter's way, in place of Gatewright's
    is_enforced: bool = False  # for old functions too


class Import(NamedTuple):
    line: int
    target: str  # a path in the project, or else the package's name as it is written
    path: str = ""  # what the layers' patterns are matched with, if not the target


class Design:
    """The defaults fit a language with braces whose grammar keeps tree-sitter's conventions."""

    # Patterns of node kinds. Without `branch`, lizard counts the complexity.
    branch = case = condition = NEVER
    nesting = r"(\w+_)?(if|for|for_in|while|do|loop|switch|match|select)_(statement|expression)|try_statement"
    statement = r"(?!import|export)\w+_statement|elif_clause|\w*(lexical|short_var|variable|let)_declaration"

    # Patterns of text.
    silencer = NEVER  # a comment that lets a function be complex
    type_test = r"\(?([\w.]+) instanceof "  # its group is what is tested
    import_by_call = NEVER
    unread = r"//[^\n]*|(?s:/\*.*?\*/)|;"  # what a copy may differ in, apart from spacing and names
    declaring = frozenset({"function", "func", "fn"})
    keywords = frozenset(
        {"if", "else", "for", "in", "while", "break", "continue", "return", "switch", "case", "default", "match"}
        | {"try", "catch", "finally", "throw", "new", "const", "let", "var", "true", "false", "null", "await"}
    )

    def limit(self, base: Tree, path: str, linters: Sequence[Analyser], is_linted: bool) -> Limit | None:
        """The project's own for this file. `is_linted` says whether the lint gate runs."""
        return None

    def passes_error_on(self, branch: SgNode) -> bool:
        """Whether it only spells out what other languages do unseen."""
        return False

    def owner(self, function: Function) -> str:
        """The name of the type that it belongs to."""
        return function.source.syntax.name_of(function.owner) if function.owner else ""

    def interfaces(self, source: Source) -> Iterable[tuple[SgNode, int]]:
        """Each with the number of its methods."""
        return ()

    def exports(self, source: Source) -> int:
        return 0

    def swallowed(self, source: Source) -> Iterable[SgNode]:
        """The handlers that drop an error. A comment in one is taken for its reason."""
        return [each for each in source.find("catch_clause") if is_empty(each, "body")]

    def imported_names(self, source: Source) -> Iterable[SgNode]:
        """Those that are of no use unless the file spells them again."""
        return ()

    def imports(self, source: Source, tree: Tree) -> Iterable[Import] | None:
        """None if the language cannot tell."""
        return None


def design_of(source: Source) -> Design:
    return of_language(source.language, Design)


def is_logical(node: SgNode) -> bool:
    return field_text(node, "operator") in ("and", "or", "&&", "||")


def is_empty(node: SgNode, field: str) -> bool:
    return bool(re.fullmatch(r"\{\s*\}", field_text(node, field)))


def loaded(source: Source, *loaders: str) -> Iterable[tuple[int, str]]:
    """The line and the text of each string that one of these functions is called with."""
    for call in source.find(*source.kinds.call) if any(name in source.text for name in loaders) else ():
        arguments = parts(call.field("arguments")) if source.syntax.callee(call) in loaders else []
        if arguments and arguments[0].kind() in source.kinds.string:
            yield first_line(call), arguments[0].text()[1:-1]
