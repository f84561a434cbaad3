"""Turns a test into inputs: one for each thing that it asserts, in each of its cases."""

import ast
import copy
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from pathlib import PurePosixPath
from typing import TypeVar

from gatewright.languages.behaviour import Observer
from gatewright.languages.python.behaviour.assertions import expects_an_error, looked_at, only_reports
from gatewright.languages.python.behaviour.modules import Module, parsed, parsed_expression
from gatewright.languages.python.behaviour.slicing import Step, assigning, standing_alone

T = TypeVar("T")
_MOST_CASES = 60
_ASSERTS = re.compile(r"assert|raises|\b(self_)?_?(check|verify|expect|test)\w*\(")
_BUILT_IN = {
    "tmp_path": "import pathlib\nimport tempfile\ntmp_path = pathlib.Path(tempfile.mkdtemp())",
    "monkeypatch": "import pytest\nmonkeypatch = pytest.MonkeyPatch()",
}
_Found = Iterator[tuple[ast.expr, list[Step]]]


def inputs_of(module_at: Callable[[str], Module], path: str, name: str, observer: Observer) -> Iterator[str]:
    """`name` is the test's, after its class if it has one."""
    modules = [module_at(path), *(module_at(str(folder / "conftest.py")) for folder in PurePosixPath(path).parents)]
    *groups, own = name.split("::")
    owner = (
        next((each for each in modules[0].definitions(groups[0]) if isinstance(each, ast.ClassDef)), None)
        if groups
        else None
    )
    reader = _Reader(modules, owner, observer)
    if test := reader.members.get(f"self_{own}") if groups else next(iter(modules[0].definitions(own)), None):
        for expression, steps in reader.read(test) if isinstance(test, ast.FunctionDef) else ():
            if code := standing_alone(expression, steps, modules):
                yield code


class _Reader:
    def __init__(self, modules: Sequence[Module], owner: ast.ClassDef | None, observer: Observer) -> None:
        self._modules, self._owner, self._observer = modules, owner, observer
        self.members = _members_of(owner, modules[0]) if owner else {}

    def read(self, test: ast.FunctionDef) -> _Found:
        marks = [*(self._owner.decorator_list if self._owner else ()), *test.decorator_list]
        tables = [
            list(self._cases(mark))
            for mark in marks
            if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("parametrize")
        ]
        asked = [each.arg for each in test.args.args]
        self._prints = bool({"capsys", "capfd"} & set(asked))
        for rows in _spread_over(list(islice(product(*tables), 20 * _MOST_CASES))):
            given = {name: value for row in rows for name, value in row.items()}
            steps = [*self._set_up(), *(Step(assigning(name, value)) for name, value in given.items())]
            done = set(given)
            steps += [step for name in asked for step in self._fixture(name, done)]
            yield from self._block(test.body, steps, depth=0)

    def _block(self, body: Sequence[ast.stmt], steps: list[Step], depth: int) -> _Found:
        for statement in body:
            if subject := looked_at(statement):
                yield subject, steps
                steps = (
                    [*steps, Step(ast.Expr(subject), is_aside=True)] if "aises" not in ast.dump(statement) else steps
                )
            elif inner := list(self._inside(statement, steps, depth)):
                yield from inner
            elif not _only_checks(statement):
                if self._prints and isinstance(statement, ast.Expr):
                    yield statement.value, steps
                steps = [*steps, Step(statement)]

    def _inside(self, statement: ast.stmt, steps: list[Step], depth: int) -> _Found:
        if isinstance(statement, ast.With):
            items = [item for item in statement.items if not only_reports(item)]
            inner, (*first, last) = [*steps, *[Step(ast.With(items, []), is_open=True)] * bool(items)], statement.body
            if expects_an_error(statement) and isinstance(last, ast.Expr | ast.Assign):
                yield last.value, [*inner, *map(Step, first)]
            else:
                yield from self._block(statement.body, inner, depth)
        elif isinstance(statement, ast.If):
            yield from self._block([*statement.body, *statement.orelse], steps, depth)
        elif isinstance(statement, ast.For) and _ASSERTS.search(ast.unparse(statement)):
            for row in _spread_over(self._rows(statement.iter, steps)):
                yield from self._block(statement.body, [*steps, *_unpacked(statement.target, row)], depth)
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call) and depth < 2:
            yield from self._in_a_helper(statement.value, steps, depth)

    def _in_a_helper(self, call: ast.Call, steps: list[Step], depth: int) -> _Found:
        name = ast.unparse(call.func)
        helper = self.members.get(name) or next(iter(self._modules[0].definitions(name)), None)
        if isinstance(helper, ast.FunctionDef) and not any(isinstance(each, ast.Starred) for each in call.args):
            names = [each.arg for each in helper.args.args]
            given = dict(zip(reversed(names), reversed(helper.args.defaults), strict=False))
            given |= dict(zip(names, call.args, strict=False)) | {
                each.arg: each.value for each in call.keywords if each.arg
            }
            bound = (Step(assigning(name, value)) for name, value in given.items() if ast.unparse(value) != name)
            yield from self._block(helper.body, [*steps, *bound], depth + 1)

    def _cases(self, mark: ast.Call) -> Iterator[dict[str, ast.expr]]:
        heads, table, *_ = (*mark.args, *(each.value for each in mark.keywords), mark, mark)
        names = (
            " ".join(str(each.value) for each in ast.walk(heads) if isinstance(each, ast.Constant))
            .replace(",", " ")
            .split()
        )
        for row in self._rows(table, []):
            is_marked = isinstance(row, ast.Call) and ast.unparse(row.func).endswith("param")
            values = (
                row.args
                if isinstance(row, ast.Call) and is_marked
                else [row]
                if len(names) == 1 and isinstance(heads, ast.Constant)
                else getattr(row, "elts", [])
            )
            if len(values) == len(names):
                yield dict(zip(names, values, strict=True))

    def _rows(self, table: ast.expr, steps: list[Step]) -> list[ast.expr]:
        if isinstance(table, ast.List | ast.Tuple) and not any(isinstance(each, ast.Starred) for each in table.elts):
            return table.elts
        if isinstance(table, ast.Name):
            known = [*self._modules[0].definitions(table.id), *(step.statement for step in steps)]
            values = [
                each.value
                for each in known
                if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == table.id
            ]
            if len(values) == 1 and isinstance(values[0], ast.List | ast.Tuple):
                return self._rows(values[0], [])
        spelling = (
            f"(lambda rows: [repr(row) for row in rows[::1 + len(rows) // {_MOST_CASES}]])(list({ast.unparse(table)}))"
        )
        code = standing_alone(ast.parse(spelling, mode="eval").body, steps, self._modules, most_lines=None)
        spelled = parsed_expression(self._observer.observe([code])[0].value) if code else None
        return list(
            filter(None, (parsed_expression(str(getattr(each, "value", ""))) for each in getattr(spelled, "elts", ())))
        )

    def _fixture(self, name: str, done: set[str]) -> Iterator[Step]:
        if name in done:
            return
        done.add(name)
        defined = (
            self.members.get(f"self_{name}"),
            *(each for module in self._modules for each in module.definitions(name)),
        )
        fixture = next((each for each in defined if isinstance(each, ast.FunctionDef) and each.decorator_list), None)
        if fixture is None:
            yield from map(Step, parsed(_BUILT_IN.get(name, "")).body)
            return
        for parameter in fixture.args.args:
            yield from self._fixture(parameter.arg, done)
        yield from _up_to_its_value(name, fixture.body)

    def _set_up(self) -> Iterator[Step]:
        """A test's class, as plain names."""
        set_ups = ("self_setUpClass", "self_setup_class", "self_setUp", "self_setup_method")
        yield from (
            Step(each)
            for name, each in self.members.items()
            if name not in set_ups and not name.startswith("self_test")
        )
        for method in filter(None, map(self.members.get, set_ups)):
            yield from (Step(each) for each in getattr(method, "body", ()) if not _only_checks(each))


@lru_cache(maxsize=16)  # each test of a class asks
def _members_of(owner: ast.ClassDef, module: Module) -> dict[str, ast.stmt]:
    members: dict[str, ast.stmt] = {}
    for parent in (each for base in owner.bases for each in module.definitions(ast.unparse(base))):
        if isinstance(parent, ast.ClassDef) and parent.lineno < owner.lineno:
            members |= _members_of(parent, module)
    for member in (_WithoutSelf().visit(copy.deepcopy(each)) for each in owner.body):
        if isinstance(member, ast.FunctionDef):
            member.args.args = [each for each in member.args.args if each.arg not in ("self", "cls")]
            member.decorator_list = [each for each in member.decorator_list if "method" not in ast.unparse(each)[:12]]
        if isinstance(member, ast.FunctionDef | ast.ClassDef):
            member.name = f"self_{member.name}"
            members[member.name] = member
        elif isinstance(member, ast.Assign) and isinstance(member.targets[0], ast.Name):
            name = f"self_{member.targets[0].id}"
            members[name] = assigning(name, member.value)
    return members


class _WithoutSelf(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            return ast.Name(f"self_{node.attr}", node.ctx)
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node  # it has a self of its own


def _up_to_its_value(name: str, body: Sequence[ast.stmt]) -> Iterator[Step]:
    for statement in body:
        value = statement.value if isinstance(statement, ast.Expr) else statement
        if isinstance(value, ast.Return | ast.Yield):
            if not value.value or ast.unparse(value.value) != name:
                yield Step(assigning(name, value.value or ast.Constant(None)))
            return
        if isinstance(statement, ast.With | ast.Try) and any(
            isinstance(each, ast.Yield) for each in ast.walk(statement)
        ):
            yield from [Step(ast.With(statement.items, []), is_open=True)] if isinstance(statement, ast.With) else ()
            yield from _up_to_its_value(name, statement.body)
            return
        yield from () if _only_checks(statement) else [Step(statement)]


def _only_checks(statement: ast.stmt) -> bool:
    """A docstring, or a word to the test runner or to a mock."""
    if not isinstance(statement, ast.Expr):
        return isinstance(statement, ast.Pass | ast.Assert)
    called = ast.unparse(statement.value.func) if isinstance(statement.value, ast.Call) else "assert"
    return "assert" in called or called.startswith(("super()", "self_addCleanup", "self_skip", "pytest.", "print"))


def _unpacked(target: ast.expr, row: ast.expr) -> list[Step]:
    if isinstance(target, ast.Tuple) and isinstance(row, ast.Tuple | ast.List) and len(target.elts) == len(row.elts):
        return [step for name, value in zip(target.elts, row.elts, strict=True) for step in _unpacked(name, value)]
    return [Step(ast.Assign([target], row, lineno=0))]


def _spread_over(rows: list[T]) -> list[T]:
    return rows[:: 1 + len(rows) // (_MOST_CASES + 1)]
