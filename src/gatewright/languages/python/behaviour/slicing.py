"""Makes code that stands alone, from an expression and the steps of the test that lead to it."""

import ast
import builtins
import copy
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gatewright.languages.python.behaviour.modules import AnyFunction, Module, loaded, parsed, stored

_MOST_LINES = 60
AnyWith = ast.With | ast.AsyncWith
# For the tests' own statements, which many inputs share. Only copies of them are ever altered.
_needs, _gives = lru_cache(maxsize=4096)(loaded), lru_cache(maxsize=4096)(stored)


class Step(NamedTuple):
    statement: ast.stmt
    is_open: bool = False  # a `with` that all the later steps stand in
    is_aside: bool = False  # an earlier assertion, which matters only if it changes something


def standing_alone(
    expression: ast.expr, steps: Sequence[Step], modules: Sequence[Module], most_lines: int | None = _MOST_LINES
) -> str | None:
    """None if it needs something that none of `modules` defines, such as a plugin's fixture."""
    kept, needed = _leading_to(expression, steps)
    if (definitions := _defining(needed, modules)) is None:
        return None
    kept, expression = _inlined(copy.deepcopy(kept), copy.deepcopy(expression))
    waits = any(map(_waits, [expression, *(step.statement for step in kept)]))
    is_nested = any(step.is_open for step in kept) and not waits
    last = ast.Return(expression) if waits else assigning("result", expression) if is_nested else ast.Expr(expression)
    body: list[ast.stmt] = [last]
    for step in reversed(kept):
        if step.is_open and isinstance(step.statement, AnyWith):
            body = [type(step.statement)(step.statement.items, body)]
        else:
            body.insert(0, step.statement)
    if waits:
        loading, coroutine, run = parsed("import asyncio\nasync def run(): ...\nasyncio.run(run())").body
        coroutine.body = body  # type: ignore[attr-defined]
        body = [*[loading] * ("asyncio" not in needed), coroutine, run]
    else:
        outer = _Outermost(set[str]().union(*map(stored, body)))
        body = [outer.visit(each) for each in body]
    whole = ast.Module([*definitions, *body, *[ast.Expr(ast.Name("result"))] * is_nested], [])
    code = "\n".join(filter(None, ast.unparse(ast.fix_missing_locations(whole)).split("\n")))
    return code if not most_lines or code.count("\n") < most_lines else None


def _waits(node: ast.AST) -> bool:
    """Whether it can stand only in a coroutine."""
    if isinstance(node, ast.Await | ast.AsyncWith | ast.AsyncFor) or getattr(node, "is_async", False):
        return True
    return not isinstance(node, AnyFunction) and any(map(_waits, ast.iter_child_nodes(node)))


def assigning(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def _leading_to(expression: ast.expr, steps: Sequence[Step]) -> tuple[list[Step], set[str]]:
    kept: list[Step] = []
    needed, local = loaded(expression), set[str]().union(*(_gives(step.statement) for step in steps))
    for step in reversed(steps):
        gives = _gives(step.statement)
        only_gives = step.is_aside or (
            bool(gives)
            and isinstance(
                step.statement, ast.Assign | ast.AnnAssign | AnyFunction | ast.ClassDef | ast.Import | ast.ImportFrom
            )
        )
        if not only_gives or gives & needed or _calls_a_method(step.statement, needed & local):
            kept.insert(0, step)
            is_sure = not isinstance(step.statement, ast.If | ast.For | ast.AsyncFor | ast.While | ast.Try)
            inner = _needs(step.statement) - (
                gives if isinstance(step.statement, ast.For | ast.AsyncFor | AnyWith | ast.Try) else set()
            )
            needed = (needed - gives if is_sure else needed - (gives - _given_before(step, steps))) | inner
    return kept, needed


def _given_before(step: Step, steps: Sequence[Step]) -> set[str]:
    return set[str]().union(*(_gives(each.statement) for each in steps[: steps.index(step)]))


def _calls_a_method(statement: ast.stmt, objects: set[str]) -> bool:
    called = [each.func for each in ast.walk(statement) if isinstance(each, ast.Call)]
    called += getattr(statement, "decorator_list", ())
    return any(isinstance(each, ast.Attribute) and _needs(each.value) & objects for each in called)


def _defining(needed: set[str], modules: Sequence[Module]) -> list[ast.stmt] | None:
    """Imports first, and each definition after those that it needs."""
    found: list[ast.stmt] = []
    seen: set[str] = set()

    def add(name: str) -> bool:
        if name in seen:
            return True
        seen.add(name)
        own = next(filter(None, (module.definitions(name) for module in modules)), None)
        if own is None and hasattr(builtins, name):
            return True
        for statement in own or modules[0].definitions("*"):
            if not all(map(add, sorted(_needs(statement) - _gives(statement)))):
                return False
            found.extend({statement} - set(found))
        return bool(own or modules[0].definitions("*"))

    if not all(map(add, sorted(needed))):
        return None
    return sorted(found, key=lambda statement: not isinstance(statement, ast.Import | ast.ImportFrom))


def _inlined(steps: list[Step], expression: ast.expr) -> tuple[list[Step], ast.expr]:
    """A name that is used once gives way to its value, where that cannot change the order of any call."""
    holder = ast.Expr(expression)
    for at in reversed(range(len(steps))):
        statement = steps[at].statement
        if not (isinstance(statement, ast.Assign) and [type(each) for each in statement.targets] == [ast.Name]):
            continue
        name, later = ast.unparse(statement.targets[0]), [*(step.statement for step in steps[at + 1 :]), holder]
        is_plain = not any(isinstance(each, ast.Call | ast.Name) for each in ast.walk(statement.value))
        is_next = later == [holder] and ast.unparse(holder).startswith(name)
        if not ((is_plain or is_next) and all(isinstance(each, ast.Assign | ast.Expr) for each in later)):
            continue
        uses = [each for node in later for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == name]
        # In an f-string a value is not varied, and before Python 3.12 one with a backslash cannot be written.
        formatted = (each for node in later for each in ast.walk(node) if isinstance(each, ast.JoinedStr))
        if len(uses) == 1 and isinstance(uses[0].ctx, ast.Load) and name not in set().union(*map(loaded, formatted)):
            for node in later:
                _Replacing(uses[0], statement.value).visit(node)
            del steps[at]
    return steps, holder.value


class _Outermost(ast.NodeTransformer):
    """What was local to the test is global at a prompt."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.stmt:
        return ast.Global(node.names) if self._names.issuperset(node.names) else node


class _Replacing(ast.NodeTransformer):
    def __init__(self, name: ast.Name, value: ast.expr) -> None:
        self._name, self._value = name, value

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._value if node is self._name else node

    def visit_Call(self, node: ast.Call) -> ast.Call:
        """`f(*[1, 2], **{'a': 3})` reads better as `f(1, 2, a=3)`, and its keyword can then be left out."""
        self.generic_visit(node)
        spread = (
            getattr(each.value, "elts", [each]) if isinstance(each, ast.Starred) else [each] for each in node.args
        )
        node.args = [each for group in spread for each in group]
        node.keywords = [each for keyword in node.keywords for each in _spread(keyword)]
        return node


def _spread(keyword: ast.keyword) -> list[ast.keyword]:
    if keyword.arg or not isinstance(table := keyword.value, ast.Dict):
        return [keyword]
    names = [str(getattr(key, "value", "")) for key in table.keys]
    is_plain = all(name.isidentifier() and parsed(f"f({name}=0)").body for name in names)
    return list(map(ast.keyword, names, table.values)) if is_plain else [keyword]
