"""Calls of a function that no test need have written: from its annotations, its defaults and its docstring."""

import ast
import re
from collections.abc import Callable, Iterator

from gatewright.languages.behaviour import one_at_a_time, used_as
from gatewright.languages.python.behaviour.from_tests import inputs_of_examples
from gatewright.languages.python.behaviour.modules import AnyFunction, Module, loaded, parsed, parsed_expression

_PLAIN = {
    "str": ["'Ab-c 12'", "'a'"],
    "int": ["7", "1234"],
    "float": ["2.5", "1234.567"],
    "bool": ["True", "False"],
    "bytes": ["b'ab'", "b''"],
    "None": ["None"],
    **dict.fromkeys(("object", "Any"), ["7", "'a'", "None"]),  # noqa: RUF024
}
_IMPORTED = {
    "Decimal": ("decimal", ["Decimal('12.35')", "Decimal('0')"]),
    "date": ("datetime", ["date(2024, 2, 29)", "date(2023, 12, 31)"]),
    "datetime": ("datetime", ["datetime(2024, 2, 29, 23, 59, 30)", "datetime(2023, 1, 1, 0, 0)"]),
    "timedelta": ("datetime", ["timedelta(seconds=90)", "timedelta(days=400)"]),
}
_LISTS = re.compile(r"list|List|(Mutable)?Sequence|Iterable|Collection")
_TABLES = re.compile(r"dict|Dict|(Mutable)?Mapping")
_DEEPEST = 3


class Calls:
    def __init__(self, module: Module, module_named: Callable[[str], Module | None]) -> None:
        self._module, self._module_named = module, module_named
        self._imports: dict[str, str] = {}

    def of(self, name: str) -> Iterator[str]:
        """`name` is a function's, or a method's after its class."""
        if name.startswith("_") or not (found := self._module.function(name)):
            return
        holder, function = found
        yield from inputs_of_examples(self._module, function, holder)
        if re.match(r"_(?!_\w+__$)", function.name):
            return
        self._imports[name.partition(".")[0]] = self._module.name
        for call in self._calls(holder, function):
            needed = sorted(loaded(parsed(call)) & self._imports.keys())
            waits = isinstance(function, ast.AsyncFunctionDef)
            last = f"import asyncio\nasyncio.run({call})" if waits else call
            yield "\n".join([*(f"from {self._imports[each]} import {each}" for each in needed), last])

    def _calls(self, holder: ast.stmt, function: AnyFunction) -> list[str]:
        marks = [ast.unparse(each) for each in function.decorator_list]
        if not isinstance(holder, ast.ClassDef):
            return [f"{function.name}({each})" for each in self._arguments(function, 0, _DEEPEST)]
        made = self._instances(holder, _DEEPEST)
        if function.name in ("__init__", "__post_init__"):
            return made
        if any(mark.endswith("property") for mark in marks):
            return [f"{each}.{function.name}" for each in made]
        owners = [holder.name] if {"staticmethod", "classmethod"} & set(marks) else made[:2]
        arguments = self._arguments(function, "staticmethod" not in marks, _DEEPEST)
        return [f"{owner}.{function.name}({each})" for owner in owners for each in arguments]

    def _arguments(self, function: AnyFunction, skipped: int, depth: int) -> list[str]:
        own = function.args
        positional = [*own.posonlyargs, *own.args]
        defaults = [*[None] * (len(positional) - len(own.defaults)), *own.defaults, *own.kw_defaults]
        parameters = list(zip([*positional, *own.kwonlyargs], defaults, strict=True))[skipped:]
        return self._filled(
            [(each.arg, _type_of(each, function), default, each in own.kwonlyargs) for each, default in parameters],
            depth,
        )

    def _filled(self, parameters: list[tuple[str, ast.expr | None, ast.expr | None, bool]], depth: int) -> list[str]:
        """The required arguments, and then one argument at a time with another value."""
        choices = []
        for name, annotation, default, is_keyword in parameters:
            values = self._values(annotation, depth) if annotation else self._like(default)
            lead = f"{name}=" if default or is_keyword else ""
            choices.append([""] * bool(default) + [lead + value for value in values])
        return [", ".join(filter(None, row)) for row in one_at_a_time(choices)]

    def _like(self, default: ast.expr | None) -> list[str]:
        return _PLAIN.get(type(default.value).__name__, []) if isinstance(default, ast.Constant) else []

    def _values(self, annotation: ast.expr, depth: int) -> list[str]:
        if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
            return self._values(quoted, depth) if (quoted := parsed_expression(annotation.value)) else []
        if isinstance(annotation, ast.BinOp):
            return self._values(annotation.left, depth) + self._values(annotation.right, depth)
        name = ast.unparse(annotation.value if isinstance(annotation, ast.Subscript) else annotation).rpartition(".")[2]
        if isinstance(annotation, ast.Subscript):
            return self._generic(name, getattr(annotation.slice, "elts", [annotation.slice]), depth) if depth else []
        if name in _IMPORTED:
            self._imports[name] = _IMPORTED[name][0]
            return _IMPORTED[name][1]
        return _PLAIN.get(name) or (self._named(name, depth - 1) if depth else [])

    def _generic(self, name: str, arguments: list[ast.expr], depth: int) -> list[str]:
        if name == "Literal":
            return [ast.unparse(each) for each in arguments]
        inner = [self._values(each, depth) for each in arguments if ast.unparse(each) != "..."]
        if name in ("Optional", "Union", "Annotated"):
            return [value for values in inner[: 1 if name == "Annotated" else None] for value in values] + ["None"] * (
                name == "Optional"
            )
        if not inner or not all(inner):
            return []
        first, last = inner[0][0], inner[0][min(1, len(inner[0]) - 1)]
        if _TABLES.fullmatch(name):
            return [f"{{{first}: {inner[-1][0]}, {last}: {inner[-1][-1]}}}", "{}"]
        if name.lower() == "tuple":
            return [f"({', '.join(values[0] for values in inner * (len(arguments) - len(inner) + 1))},)"]
        if name.lower() in ("set", "frozenset"):
            return [f"{{{first}, {last}}}", "set()"]
        return [f"[{last}, {first}, {last}]", "[]"] if _LISTS.fullmatch(name) else []

    def _named(self, name: str, depth: int) -> list[str]:
        """A class or an alias of the project's."""
        definition = next(iter(self._module.definitions(name)), None)
        if isinstance(definition, ast.ImportFrom) and (other := self._module_named(definition.module or "")):
            there = Calls(other, self._module_named)
            there._imports = self._imports
            return there._named(definition.names[0].name, depth - 1) if depth else []
        if isinstance(definition, ast.Assign | ast.AnnAssign) and definition.value:
            return self._values(definition.value, depth)
        return self._instances(definition, depth)[:3] if isinstance(definition, ast.ClassDef) else []

    def _instances(self, owner: ast.ClassDef, depth: int) -> list[str]:
        self._imports[owner.name] = self._module.name
        bases = " ".join(map(ast.unparse, [*owner.bases, *owner.decorator_list]))
        if "Enum" in bases:
            return [
                f"{owner.name}.{ast.unparse(each.targets[0])}" for each in owner.body if isinstance(each, ast.Assign)
            ]
        made = next(
            (each for each in owner.body if isinstance(each, ast.FunctionDef) and each.name == "__init__"), None
        )
        fields = [
            (ast.unparse(each.target), each.annotation, each.value, True)
            for each in owner.body
            if isinstance(each, ast.AnnAssign) and bases
        ]
        arguments = self._arguments(made, 1, depth) if made else self._filled(list(fields), depth)
        return [f"{'dict' if 'TypedDict' in bases else owner.name}({each})" for each in arguments]


def _type_of(parameter: ast.arg, function: AnyFunction) -> ast.expr | None:
    if parameter.annotation:
        return parameter.annotation
    use = used_as(parameter.arg, ast.unparse(function))
    return ast.Name({"text": "str", "number": "int"}[use]) if use else None
