"""A file's statements as plain JavaScript that can stand anywhere in the project's folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.syntax import Source

_ONLY_TYPES = ("type_annotation", "type_arguments", "type_parameters", "accessibility_modifier", "implements_clause")
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_NAMED = ("function_declaration", "generator_function_declaration", "class_declaration")
_REQUIRE = re.compile(r"""\b(require|await import)\(\s*['"]([^'"]+)['"]\s*\)""")
CONTEXT = "(?:[cst]?t|t2)"  # what a runner hands to a test, and to a test inside that one
_OF_THE_RUNNER = re.compile(
    rf"\b(vi|jest|expect|sinon|{CONTEXT}|done|assert|import\.meta|__dirname|__filename)\b[.(),]"
)
_MOST_LINES = 60
_MAKES_A_SPY = re.compile(r"\b(jest|vi)\.fn\(")
_SPY = (
    "const recording = (act, calls = []) => "
    "Object.assign((...given) => (calls.push(given), act?.(...given)), { mock: { calls } });"
)


class Step(NamedTuple):
    code: str
    gives: frozenset[str] = frozenset()  # the names that it declares
    is_aside: bool = False  # an earlier assertion, which matters only if it changes something


def plain(node: SgNode) -> str:
    """Without TypeScript's types and without comments."""
    if node.kind() in _CASTS:
        return plain(node.children()[0])
    if node.kind() in (*_ONLY_TYPES, "comment") or (
        node.kind() == "?" and (holder := node.parent()) and "ternary" not in holder.kind()
    ):
        return ""
    start, text = syntax.span(node)[0], node.text()
    inner = ((syntax.span(child), child.text(), plain(child)) for child in node.children())
    return syntax.spliced(text, [(first - start, end - start, new) for (first, end), old, new in inner if new != old])


def on_one_line(code: str) -> str:
    return code if "`" in code else re.sub(r"\s*\n\s*", " ", code)


def steps_of(statement: SgNode, source: Source) -> Iterator[Step]:
    kind = statement.kind()
    if kind == "import_statement":
        yield from _imports(statement, source)
    elif kind == "export_statement" and (inner := statement.field("declaration")):
        yield from steps_of(inner, source)
    elif kind in _DECLARATIONS:
        for each in syntax.parts(statement):
            yield declaring(
                f"{statement.children()[0].text()} {_from_the_top(plain(each), source)};", each.field("name"), source
            )
    elif kind in _NAMED:
        yield declaring(plain(statement), statement.field("name"), source)
    elif not kind.endswith(("_declaration", "empty_statement")) and not source.syntax.is_docstring(statement):
        yield Step(_from_the_top(plain(statement), source).removesuffix(";") + ";")


def declaring(code: str, pattern: SgNode | None, source: Source) -> Step:
    return Step(code, frozenset(source.names_in(pattern) if pattern else ()))


def standing_alone(expression: str, steps: Sequence[Step]) -> str | None:
    """None if it needs the test runner, or JSX."""
    if any(_MAKES_A_SPY.search(step.code) for step in steps):
        own = (step._replace(code=_MAKES_A_SPY.sub("recording(", step.code)) for step in steps)
        steps = [Step(_SPY, frozenset(["recording"])), *own]
    kept, needed = [on_one_line(expression)], _names(expression)
    local = {name for step in steps if not _REQUIRE.search(step.code) for name in step.gives}
    declared: set[str] = set()
    for step in reversed(steps):
        if step.gives & declared and not step.code.startswith("var "):
            continue  # an inner one hides it
        changes = any(re.search(rf"(?<![\w$.]){re.escape(name)}(\.[\w$]+)+\(", step.code) for name in needed & local)
        if step.gives & needed or changes or not (step.gives or step.is_aside or _OF_THE_RUNNER.search(step.code)):
            kept.insert(
                0, on_one_line(step.code) if len(step.code) < 200 and "function" not in step.code else step.code
            )
            declared |= step.gives
            needed = (needed | _names(step.code)) - step.gives
    # What a function above needs from further down.
    later = [step.code for step in steps if step.gives & needed and not step.gives & declared]
    code = "\n".join([*later, *kept])
    is_plain = (
        "\n" not in kept[-1]
        and not _OF_THE_RUNNER.search(code)
        and not re.search(r"</\w|\w />|/>\s*[),]", re.sub(r"(['\"`]).*?\1", "", code))
    )
    return code if is_plain and code.count("\n") < _MOST_LINES else None


def specifier(path: str, folder: str = "") -> str:
    """Of a file or a relative import, from the project's folder."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return whole if whole.startswith("..") else f"./{whole}".removesuffix(".")


def _names(code: str) -> set[str]:
    return set(re.findall(r"(?<![\w$])(?<![^.]\.)[A-Za-z_$][\w$]*", re.sub(r"""(['"])(\\.|(?!\1).)*\1""", "", code)))


def _from_the_top(code: str, source: Source) -> str:
    def moved(found: re.Match[str]) -> str:
        name = specifier(found[2], posixpath.dirname(source.path)) if found[2].startswith(".") else found[2]
        return f"{found[1]}('{name}')"

    folder = f"`${{process.cwd()}}/{posixpath.dirname(source.path)}`"
    return re.sub(r"\b__dirname\b", lambda _: folder, _REQUIRE.sub(moved, code))


def _imports(statement: SgNode, source: Source) -> Iterator[Step]:
    module = _from_the_top(f"await import({syntax.field_text(statement, 'source')})", source)
    if not (clause := statement.find(kind="import_clause")) or statement.text().startswith("import type"):
        return
    for part in (
        each
        for group in syntax.parts(clause)
        for each in (syntax.parts(group) if group.kind() == "named_imports" else [group])
    ):
        *_, name = words = re.findall(r"[\w$]+", part.text())
        pattern = {"namespace_import": name, "identifier": f"{{ default: {name} }}"}.get(part.kind())
        pattern = pattern or (f"{{ {words[0]}: {name} }}" if "as" in words else f"{{ {name} }}")
        yield Step(f"const {pattern} = {module};", frozenset([name]))
