"""Calls of an exported function that no test need have written: from its types, its defaults and its JSDoc."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.behaviour import one_at_a_time, used_as
from gatewright.languages.javascript.behaviour.code import specifier
from gatewright.languages.syntax import Function, Source

_PLAIN = {
    "string": ["'Ab-c 12'", "'a'"],
    "number": ["7", "1234.5"],
    "boolean": ["true", "false"],
    "Date": ["new Date('2024-02-29T23:59:30Z')", "new Date('2023-01-01T00:00:00Z')"],
    **{name: ["7", "'a'", "null"] for name in ("any", "unknown")},
}
_OF_A_SIGN = {"text": "string", "string": "string", "number": "number", "true": "boolean", "false": "boolean"}
_EXAMPLE = re.compile(r"^[\s*]*(?:@example\s+)?([\w$]+\(.*\));?\s*(?://.*)?$", re.MULTILINE)
_DEEPEST = 3


def calls_of(function: Function) -> Iterator[str]:
    source, name = function.source, function.qualified_name.partition(".")[0] if function.owner else function.short_name
    if not (line := _importing(source, name)) or re.match(r"[#_]|private|protected", function.node.text()):
        return
    waits = "await " * function.node.text().startswith(("async", "static async"))
    examples = (each for each in _EXAMPLE.findall(_jsdoc(function)) if each.startswith(f"{name}("))
    arguments = _arguments(function)
    if function.owner is None:
        calls = [*examples, *(f"{name}({each})" for each in arguments)]
    else:
        made = next((each for each in source.functions() if each.qualified_name == f"{name}.constructor"), None)
        instances = [f"new {name}({each})" for each in (_arguments(made) if made else [""])]
        owners = [name] if function.node.text().startswith("static ") else instances[:2]
        brackets = [""] if function.node.text().startswith("get ") else [f"({each})" for each in arguments]
        calls = (
            instances
            if function == made
            else [f"{owner}.{function.name}{each}" for owner in owners for each in brackets]
        )
    yield from (f"{line}\n{waits}{call}" for call in calls)


def _importing(source: Source, name: str) -> str | None:
    word, module = re.escape(name), f"'{specifier(source.path)}'"
    declared = r"(?:async |abstract )?(?:function\*? ?|class |const |let )"
    for pattern, line in (
        (
            rf"\bexport {declared}{word}\b|\bexport \{{[^}}]*\b{word}\s*[,}}]",
            f"const {{ {name} }} = await import({module});",
        ),
        (rf"\bexport default (?:{declared})?{word}\b", f"const {{ default: {name} }} = await import({module});"),
        (rf"\bexports\.{word}\s*=|\bexports\s*=\s*\{{[^}}]*\b{word}\b", f"const {{ {name} }} = require({module});"),
        (rf"\bmodule\.exports\s*=\s*(?:{declared})?{word}\b", f"const {name} = require({module});"),
    ):
        if re.search(pattern, source.text):
            return line
    return None


def _jsdoc(function: Function) -> str:
    holder = function.node if function.owner else syntax.top_level(function.node)
    return comment.text() if (comment := holder.prev()) and comment.kind() == "comment" else ""


def _arguments(function: Function) -> list[str]:
    documented = {name: kind for kind, name in re.findall(r"@param\s+\{(.+?)\}\s+\[?([\w$]+)", _jsdoc(function))}
    choices: list[list[str]] = []
    for each in syntax.parts(function.node.field("parameters")) or filter(None, [function.node.field("parameter")]):
        name, default = each.field("pattern") or each.field("left") or each, each.field("value") or each.field("right")
        kind = syntax.field_text(each, "type").lstrip(": ") or documented.get(name.text(), "")
        sign = default.kind() if default else used_as(name.text(), function.node.text())
        values = _values_of(kind or _OF_A_SIGN.get(sign, ""), function.source)
        choices.append(["undefined", *values] if default or each.kind() == "optional_parameter" else values)
    return [re.sub(r"(^|, )undefined(, undefined)*$", "", ", ".join(row)) for row in one_at_a_time(choices)]


def _values_of(kind: str, source: Source) -> list[str]:
    parsed = syntax.parse("type.ts", f"type Given = {kind};".encode())
    alias = parsed.root.find(kind="type_alias_declaration") if parsed and kind else None
    return _values(alias.field("value"), source, _DEEPEST) if alias else []


def _values(kind: SgNode | None, source: Source, depth: int) -> list[str]:
    if kind is None or depth < 0 or kind.text() in _PLAIN:
        return _PLAIN.get(kind.text(), []) if kind else []
    inner = syntax.parts(kind)
    if kind.kind() == "literal_type":
        return [kind.text()]
    if kind.kind() in ("union_type", "parenthesized_type", "readonly_type", "type_annotation"):
        return [value for each in inner for value in _values(each, source, depth)]
    if kind.kind() == "array_type" or re.match(r"(Readonly)?Array<|Record<string", kind.text()):
        items = _values(inner[0] if kind.kind() == "array_type" else syntax.parts(inner[-1])[-1], source, depth - 1)
        shape = ("{{ a: {0}, b: {1} }}", "{{}}") if kind.text().startswith("Record") else ("[{1}, {0}, {1}]", "[]")
        return [each.format(items[0], items[-1]) for each in shape] if items else []
    if kind.kind() in ("object_type", "interface_body"):
        fields = [each for each in inner if each.kind() == "property_signature"]
        choices = [
            [""] * ("?" in each.text().partition(":")[0])
            + [
                f"{syntax.field_text(each, 'name')}: {value}"
                for value in _values(each.field("type"), source, depth - 1)
            ]
            for each in fields
        ]
        return [f"{{ {', '.join(filter(None, row))} }}" for row in one_at_a_time(choices)][:8]
    named = source.find("type_alias_declaration", "interface_declaration")
    own = next((each for each in named if syntax.field_text(each, "name") == kind.text()), None)
    return _values(own.field("value") or own.field("body"), source, depth - 1) if own else []
