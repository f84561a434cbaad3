"""Gives a call a keyword that another test of its file gives to the same function."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.languages.behaviour import Reshaping
from gatewright.languages.python.behaviour.modules import Module, parsed
from gatewright.languages.python.behaviour.slicing import standing_alone
from gatewright.languages.python.behaviour.varying import spans

_MOST_OF_A_CALL = 6


class Option(NamedTuple):
    keyword: ast.keyword
    imports: list[str]


def options_in(module: Module) -> dict[str, list[Option]]:
    """By the name of what is called. Only values that are plain, or have a name."""
    calls = (each for statement in module.body for each in ast.walk(statement) if isinstance(each, ast.Call))
    given = {(_name(call), ast.unparse(each)): each for call in calls for each in call.keywords if each.arg}
    plain = (each for each in given.items() if isinstance(each[1].value, ast.Constant | ast.Name | ast.Attribute))
    alone = ((name, keyword, standing_alone(keyword.value, [], [module])) for (name, _), keyword in plain)
    found = ((name, Option(keyword, code.split("\n")[:-1])) for name, keyword, code in alone if code)
    return grouped(each for each in found if all(row.startswith(("from ", "import ")) for row in each[1].imports))


def with_options(code: str, options: Mapping[str, Sequence[Option]], changed: str) -> Iterator[Reshaping]:
    """Those that the changed code names come first."""
    span, lines = spans(code), code.split("\n")
    for call in (each for each in ast.walk(parsed(code)) if isinstance(each, ast.Call)):
        (start, end), has = span(call), {each.arg for each in call.keywords}
        others = (each for each in options.get(_name(call), ()) if each.keyword.arg not in has)
        for keyword, imports in sorted(others, key=lambda each: str(each.keyword.arg) not in changed)[:_MOST_OF_A_CALL]:
            head = "".join(f"{row}\n" for row in imports if row not in lines)
            fuller = ast.unparse(ast.Call(call.func, call.args, [*call.keywords, keyword]))
            yield Reshaping((0, end, head + code[:start] + fuller))


def _name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
