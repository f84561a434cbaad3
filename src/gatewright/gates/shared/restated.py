"""Tells the statements that a change wrote from those that it only reformatted, annotated, renamed or moved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ast_grep_py import SgNode

from gatewright.domain.grouping import pair_up
from gatewright.gates.shared.edits import words
from gatewright.languages import syntax
from gatewright.languages.syntax import Source
from gatewright.workspace.diff import ChangedFile

_STATEMENT = re.compile(r".*_(statement|definition|case)|.*(?<!parameter)_declaration")
_NAMES = re.compile(r"\w*identifier(_pattern)?")
_FORM = frozenset([*"(){},;:", "->", ""])
_NAMING_FIELDS = ("name", "left", "pattern", "parameters", "parameter", "alias", "receiver")


class Token(NamedTuple):
    kind: str  # "name", "text" or "sign"
    text: str


@dataclass(eq=False)
class Statement:
    """Its own words, without those of the statements inside it, its types, and what a formatter changes."""

    source: Source
    node: SgNode
    scope: SgNode  # the outermost function around it, or else the file
    tokens: list[Token] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)

    @property
    def owner(self) -> str:
        return self.source.syntax.name_of(self.scope)

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def shape(self) -> tuple[str, ...]:
        return tuple("" if token.kind == "name" else token.text for token in self.tokens)

    @property
    def signs(self) -> tuple[str, ...]:
        """Its keywords, operators and numbers."""
        return tuple(token.text for token in self.tokens if token.kind == "sign" and token.text != ".")


class Comparison:
    """The statements of the changed files. `origins` has, for a new one, the old one that it only restates."""

    def __init__(self, files: Sequence[ChangedFile]) -> None:
        old = [
            source for file in files if file.old_path and file.old and (source := syntax.parse(file.old_path, file.old))
        ]
        new = [source for file in files if file.new and (source := syntax.parse(file.path, file.new))]
        self._files = {file.path: file for file in files}
        self._old_paths = {file.old_path: file for file in files}
        self.old, self.new = ([each for source in sources for each in _statements(source)] for sources in (old, new))
        self.origins: dict[Statement, Statement] = {}
        untouched = [each for each in self.new if each.lines.isdisjoint(self._files[each.path].added)]
        kept = [each for each in self.old if each.lines.isdisjoint(self._old_paths[each.path].removed)]
        pair_up(self.origins, untouched, kept, lambda each: (self._home(each), *each.tokens))
        pair_up(self.origins, self.new, self.old, lambda each: (self._home(each), each.owner, *each.tokens))
        pair_up(self.origins, self.new, self.old, lambda each: tuple(each.tokens))
        if len(self.origins) < min(len(self.new), len(self.old)):
            self._bound = [{name for source in sources for name in _bound_names(source)} for sources in (old, new)]
            self._in_scope = {(each.scope, token) for each in (*self.old, *self.new) for token in each.tokens}
            pair_up(self.origins, self.new, self.old, lambda each: each.shape, self._is_renamed)

    def restated_lines(self, path: str) -> set[int]:
        """The lines on which nothing is new. One that came from another function is new, unless all of that came."""
        own = [each for each in self.new if each.path == path]
        altered = {each.scope for each in own if each not in self.origins}
        written = (
            each for each in own
            if each not in self.origins or (each.scope in altered and self.origins[each].owner != each.owner)
        )  # fmt: skip
        return set(self._files[path].added).difference(*(each.lines for each in written))

    def _home(self, statement: Statement) -> str:
        return (self._files.get(statement.path) or self._old_paths[statement.path]).path

    def _is_renamed(self, old: Statement, new: Statement) -> bool:
        """Each name that differs is one that the code itself gives, and has taken the other's place throughout."""
        differing = [(was.text, now.text) for was, now in zip(old.tokens, new.tokens, strict=True) if was != now]
        return all(
            was in self._bound[0]
            and now in self._bound[1]
            and (new.scope, Token("name", was)) not in self._in_scope
            and (old.scope, Token("name", now)) not in self._in_scope
            for was, now in differing
        )


def _statements(source: Source) -> list[Statement]:
    found = [Statement(source, source.root, source.root)]
    kinds = source.kinds
    waiting = [(child, found[0], source.root) for child in reversed(source.root.children())]
    while waiting:
        node, statement, scope = waiting.pop()
        kind = node.kind()
        if kind in kinds.types or kind in kinds.comment or source.syntax.is_docstring(node):
            continue
        if kind in kinds.function and scope == source.root:
            scope = node
        if kind in kinds.statement or _STATEMENT.fullmatch(kind):
            if statement.node.kind() in kinds.holder and node.parent() == statement.node:
                statement.scope = scope
            else:
                found.append(statement := Statement(source, node, scope))
        if (wording := source.syntax.wording(node)) is None and not node.is_leaf():
            waiting += [(child, statement, scope) for child in reversed(node.children())]
        elif token := _token(node, wording, source):
            statement.tokens.append(token)
            statement.lines.update(syntax.lines_of(node))
    return [each for each in found if each.tokens]


def _token(node: SgNode, wording: str | None, source: Source) -> Token | None:
    if (text := node.text()).strip() and wording is not None:
        return Token("text", '"' + re.sub(r"\\?['\"]", '"', wording))
    if _NAMES.fullmatch(node.kind()):
        return Token("name", text)
    is_form = text.strip() in _FORM or re.fullmatch(source.idioms.filler, text)
    return None if is_form else Token("sign", text.lower().replace("_", ""))


def _bound_names(source: Source) -> set[str]:
    kinds = source.kinds
    nodes = source.find(*kinds.function, *kinds.classes, *kinds.binding, *kinds.declaration, *kinds.assignment)
    places = filter(None, (node.field(name) for node in nodes for name in _NAMING_FIELDS))
    return {word for node in (*places, *source.find(*kinds.imports)) for word in words(node.text())}
