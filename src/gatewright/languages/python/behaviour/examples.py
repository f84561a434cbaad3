"""A doctest, as the statements of a test."""

import ast
import doctest
from collections.abc import Iterator
from contextlib import suppress

from gatewright.languages.python.behaviour.modules import Module, parsed


def as_statements(text: str) -> Iterator[ast.stmt]:
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(text):
            for statement in parsed(example.source).body:
                if example.exc_msg and isinstance(statement, ast.Expr):
                    yield from parsed(f"with raises(): {ast.unparse(statement)}").body
                elif isinstance(statement, ast.Expr) and example.want:
                    yield ast.Assert(ast.Compare(statement.value, [ast.Eq()], [ast.Constant(None)]))
                elif not example.exc_msg:
                    yield statement


class Exports(Module):
    """A module as its doctests see it."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def definitions(self, name: str) -> list[ast.stmt]:
        is_there = name != "*" and self._module.definitions(name)
        return parsed(f"from {self._module.name} import {name}").body if is_there else []
