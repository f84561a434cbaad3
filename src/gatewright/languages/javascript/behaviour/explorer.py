"""JavaScript's side of the behaviour gate."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.behaviour import Literal, Observed, Observer, Reshaping, Value, Watched
from gatewright.languages.javascript.behaviour import keeping, options
from gatewright.languages.javascript.behaviour.from_signatures import calls_of
from gatewright.languages.javascript.behaviour.from_tests import inputs_of
from gatewright.languages.javascript.behaviour.observer import InTheRunner
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.runs import TestCase
from gatewright.languages.syntax import Function, Source
from gatewright.workspace.project import Checkout

_WORDS: dict[str, Value] = {"true": True, "false": False, "null": None}
_LOADS = re.compile(r"(require|import)\(")


class JavaScriptExplorer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._options = cache(lambda path: options.options_in(_parsed(layout.tree.text(path))))

    def from_tests(self, tests: Sequence[TestCase], observer: Observer) -> dict[str, TestCase]:
        """All that their files assert, as coverage cannot tell one test of a file from another."""
        found = {}
        for source in syntax.sources_in(self._layout.tree, (test.file for test in tests if test.file)):
            own = sorted((test for test in tests if test.file == source.path), key=lambda test: test.line or 0)
            for line, code in inputs_of(source):
                found[code] = next((test for test in reversed(own) if (test.line or 0) <= line), own[0])
        return found

    def from_signature(self, function: Function) -> list[str]:
        return list(calls_of(function))

    def literals(self, code: str) -> list[Literal]:
        return [each for node in _parsed(code).find("string", "number", *_WORDS) for each in _literal(node)]

    def closed_values(self, code: str) -> set[Value]:
        return {each.value for node in _parsed(code).find("literal_type") for each in _literal(node.children()[0])}

    def spell(self, value: Value) -> str:
        return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)

    def type_of(self, value: Value) -> type:
        return float if type(value) is int else type(value)

    def reshapings(self, code: str, changed: Sequence[Function], tests: str | None) -> Iterator[Iterable[Reshaping]]:
        source = _parsed(code)
        yield _arguments_afterwards(source)
        if tests:
            yield options.with_options(source, self._options(tests), "".join(each.node.text() for each in changed))
        for node in source.find("array", "object", "arguments"):
            items = [each.text() for each in syntax.parts(node)]
            if node.kind() == "array":
                others = [[], items[:1], items[1:], items[::-1], items + items[:1], items * 4] if items else []
            elif node.kind() == "object":
                others = [items[:at] + items[at + 1 :] for at in range(min(len(items), 6))]
            else:
                others = [items[:-1]] if _has_a_default(node, changed) else []
            texts = (f"{node.text()[0]}{', '.join(other)}{node.text()[-1]}" for other in others)
            yield [Reshaping((*syntax.span(node), text)) for text in texts]

    def as_test(self, function: str, code: str, seen: Observed) -> tuple[str, ...]:
        return keeping.as_test(function, code, seen, self._layout)

    def observer(self, checkout: Checkout, watched: Sequence[Watched]) -> InTheRunner:
        return InTheRunner(checkout, self._layout, watched)


def _parsed(code: str) -> Source:
    source = syntax.parse("input.tsx", code.encode(errors="replace"))
    assert source
    return source


def _has_a_default(arguments: SgNode, changed: Sequence[Function]) -> bool:
    """Whether the last of them is for a parameter of a changed function that may be left out."""
    name, given = re.split(r"[ .]", (arguments.prev() or arguments).text())[-1], len(syntax.parts(arguments))
    called = (each for each in changed if name == each.qualified_name.removesuffix(".constructor").rpartition(".")[2])
    last = (syntax.parts(each.node.field("parameters"))[given - 1 : given] for each in called)
    return any(each.field("right") or each.field("value") for own in last for each in own)


def _arguments_afterwards(source: Source) -> Iterator[Reshaping]:
    """Looks at a list or an object that the last call is given, which the code may have altered."""
    code, start = source.text, source.text.rfind("\n") + 1
    named = {syntax.field_text(each, "name"): each.field("value") for each in source.find("variable_declarator")}
    for given in (each for call in source.find("arguments") for each in syntax.parts(call)):
        (first, after), value = syntax.span(given), named.get(given.text()) or given
        if first >= start and value.kind() in ("array", "object"):
            hoisted = f"const given = {given.text()};\n{code[start:first]}given{code[after:]};\ngiven"
            yield Reshaping((start, len(code), hoisted if value == given else f"{code[start:]};\n{given.text()}"))


def _literal(node: SgNode) -> Iterator[Literal]:
    holder, text = node.parent() or node, node.text()
    if (
        holder.kind() == "import_statement"
        or holder.field("key") == node
        or _LOADS.match((holder.parent() or node).text())
    ):
        return
    with suppress(ValueError):  # a spelling that JSON does not have
        if node.kind() == "string":
            yield Literal(
                *syntax.span(node),
                json.loads(text if text[0] == '"' else '"' + text[1:-1].replace("\\'", "'").replace('"', '\\"') + '"'),
            )
        elif holder.text() == f"-{text}":
            yield Literal(*syntax.span(holder), json.loads(holder.text()))
        else:
            yield Literal(*syntax.span(node), _WORDS[text] if text in _WORDS else json.loads(text.replace("_", "")))
