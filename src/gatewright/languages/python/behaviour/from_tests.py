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
from gatewright.languages.python.behaviour.assertions import expects_an_error, looked_at, only_reports, provoking
from gatewright.languages.python.behaviour.examples import Exports, as_statements
from gatewright.languages.python.behaviour.modules import AnyFunction, Module, parsed, parsed_expression, stored
from gatewright.languages.python.behaviour.slicing import AnyWith, Step, assigning, standing_alone

T = TypeVar("T")
_MOST_CASES = 60
_ASSERTS = re.compile(r"assert|raises|\b(self_)?_?(check|verify|expect|test)\w*\(")
_OF_TESTS = re.compile(r"(^|[/_]|conf)test(s|ing|case|utils?)?[/_.]")
_BUILT_IN = {
    "tmp_path": "import pathlib\nimport tempfile\ntmp_path = pathlib.Path(tempfile.mkdtemp())",
    "monkeypatch": "import pytest\nmonkeypatch = pytest.MonkeyPatch()",
}
_Found = Iterator[tuple[ast.expr, list[Step]]]
_Finder = Callable[[str], Module | None]


def inputs_of(
    module_at: Callable[[str], Module], module_named: _Finder, path: str, name: str, observer: Observer
) -> Iterator[str]:
    """`name` is the test's, after its class if it has one."""
    module = module_at(path)
    if not path.endswith(".py"):
        yield from _of_a_doctest(module.tree.text(path), Exports(module))
        return
    conftests = (module_at(str(folder / "conftest.py")) for folder in PurePosixPath(path).parents)
    *groups, own = name.split("::")
    owner = (
        next((each for each in module.definitions(groups[0]) if isinstance(each, ast.ClassDef)), None)
        if groups
        else None
    )
    reader = _Reader([module, *conftests], module_named, owner, observer)
    test = reader.members.get(f"self_{own}") if groups else next(iter(module.definitions(own)), None)
    if isinstance(test, AnyFunction):
        yield from reader.inputs(reader.read(test))
    elif found := module.function(own.removeprefix(f"{module.name}.")):
        yield from inputs_of_examples(module, found[1])
    else:  # a doctest is named after what it describes
        yield from inputs_of_examples(module, *module.definitions(own.rpartition(".")[2]))


def inputs_of_examples(module: Module, *described: ast.stmt) -> Iterator[str]:
    for each in dict.fromkeys(described):
        if isinstance(each, AnyFunction | ast.ClassDef):
            yield from _of_a_doctest(ast.get_docstring(each) or "", Exports(module))


def _of_a_doctest(text: str, module: Module) -> Iterator[str]:
    reader = _Reader([module], lambda _: None, None, None)
    return islice(reader.inputs(reader.block(list(as_statements(text)), [], depth=0)), _MOST_CASES)


class _Reader:
    def __init__(
        self, modules: list[Module], module_named: _Finder, owner: ast.ClassDef | None, observer: Observer | None
    ) -> None:
        self._modules, self._module_named, self._owner, self._observer = modules, module_named, owner, observer
        self._prints = False
        self.members = self._members_of(owner, modules[0]) if owner else {}

    def inputs(self, found: _Found) -> Iterator[str]:
        return filter(None, (standing_alone(expression, steps, self._modules) for expression, steps in found))

    def read(self, test: AnyFunction) -> _Found:
        marks = [*(self._owner.decorator_list if self._owner else ()), *test.decorator_list]
        tables = [
            list(self._cases(mark))
            for mark in marks
            if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("parametrize")
        ]
        asked = [each.arg for each in test.args.args]
        self._prints = bool({"capsys", "capfd"} & set(asked))
        done = {name for table in tables for row in table for name in row}
        fixtures = [each for name in asked for each in self._fixtures(name, done)]
        tables += filter(None, (list(self._params(*each)) for each in fixtures))
        prepared = [step for each in fixtures for step in _steps_of_a_fixture(*each)]
        for rows in _spread_over(list(islice(product(*tables), 20 * _MOST_CASES))):
            given = (Step(assigning(name, value)) for row in rows for name, value in row.items())
            yield from self.block(test.body, [*self._set_up(), *given, *prepared], depth=0)

    def block(self, body: Sequence[ast.stmt], steps: list[Step], depth: int) -> _Found:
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
        if isinstance(statement, AnyWith):
            items = [item for item in statement.items if not only_reports(item)]
            inner = [*steps, *[Step(type(statement)(items, []), is_open=True)] * bool(items)]
            raising = list(_raising(statement.body, inner)) if expects_an_error(statement) else []
            yield from raising or self.block(statement.body, inner, depth)
        elif isinstance(statement, ast.Try):
            body = provoking(statement)
            yield from _raising(body, steps) if body else self.block(statement.body, steps, depth)
        elif isinstance(statement, ast.If):
            yield from self.block([*statement.body, *statement.orelse], steps, depth)
        elif isinstance(statement, ast.For) and _ASSERTS.search(ast.unparse(statement)):
            for row in _spread_over(self._rows(statement.iter, steps)):
                yield from self.block(statement.body, [*steps, *_unpacked(statement.target, row)], depth)
        elif isinstance(statement, ast.Expr) and depth < 2:
            call = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
            yield from self._in_a_helper(call, steps, depth) if isinstance(call, ast.Call) else ()

    def _in_a_helper(self, call: ast.Call, steps: list[Step], depth: int) -> _Found:
        name = ast.unparse(call.func)
        helper = self.members.get(name) or self._defined(name, self._modules[0])[0]
        if isinstance(helper, AnyFunction) and not any(isinstance(each, ast.Starred) for each in call.args):
            given = _bound(helper.args, call).items()
            bound = (Step(assigning(name, value)) for name, value in given if ast.unparse(value) != name)
            yield from self.block(helper.body, [*steps, *bound], depth + 1)

    def _defined(self, name: str, module: Module) -> tuple[ast.stmt | None, Module]:
        """There, or in the module of helpers for tests that it comes from, whose names an input may then need."""
        found = next(iter(module.definitions(name)), None)
        other = self._module_named(found.module or "") if isinstance(found, ast.ImportFrom) else None
        if not (isinstance(found, ast.ImportFrom) and other and _OF_TESTS.search(other.path)):
            return found, module
        self._modules += [other] * (other not in self._modules)
        return next(iter(other.definitions(found.names[0].name)), None), other

    def _members_of(self, owner: ast.ClassDef, module: Module, depth: int = 4) -> dict[str, ast.stmt]:
        members: dict[str, ast.stmt] = {}
        for parent, home in (self._defined(ast.unparse(base), module) for base in reversed(owner.bases) if depth):
            if isinstance(parent, ast.ClassDef):
                members |= self._members_of(parent, home, depth - 1)
        return members | _own_members(owner)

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
        spelled = parsed_expression(self._observer.observe([code])[0].value) if code and self._observer else None
        return list(
            filter(None, (parsed_expression(str(getattr(each, "value", ""))) for each in getattr(spelled, "elts", ())))
        )

    def _fixtures(self, name: str, done: set[str]) -> Iterator[tuple[str, AnyFunction | None]]:
        """It, after those that it needs. None stands for one of the runner's or of a plugin's."""
        if name in done:
            return
        done.add(name)
        defined = (
            self.members.get(f"self_{name}"),
            *(each for module in self._modules for each in module.definitions(name)),
        )
        fixture = next((each for each in defined if isinstance(each, AnyFunction) and each.decorator_list), None)
        for parameter in fixture.args.args if fixture else ():
            yield from self._fixtures(parameter.arg, done)
        yield name, fixture

    def _params(self, name: str, fixture: AnyFunction | None) -> Iterator[dict[str, ast.expr]]:
        keywords = (each for mark in getattr(fixture, "decorator_list", ()) for each in getattr(mark, "keywords", ()))
        for table in (each.value for each in keywords if each.arg == "params"):
            yield from self._cases(ast.Call(table, [ast.Constant(f"{name}_param"), table], []))

    def _set_up(self) -> Iterator[Step]:
        """A test's class, as plain names."""
        set_ups = ("self_setUpClass", "self_setup_class", "self_setUp", "self_asyncSetUp", "self_setup_method")
        yield from (
            Step(each)
            for name, each in self.members.items()
            if name not in set_ups and not name.startswith("self_test")
        )
        for method in filter(None, map(self.members.get, set_ups)):
            yield from (Step(each) for each in getattr(method, "body", ()) if not _only_checks(each))


@lru_cache(maxsize=16)  # each test of a class asks
def _own_members(owner: ast.ClassDef) -> dict[str, ast.stmt]:
    members: dict[str, ast.stmt] = {}
    for member in (_WithoutSelf().visit(copy.deepcopy(each)) for each in owner.body):
        if isinstance(member, AnyFunction):
            member.args.args = [each for each in member.args.args if each.arg not in ("self", "cls")]
            member.decorator_list = [each for each in member.decorator_list if "method" not in ast.unparse(each)[:12]]
        if isinstance(member, AnyFunction | ast.ClassDef):
            member.name = f"self_{member.name}"
            members[member.name] = member
        elif isinstance(member, ast.Assign | ast.AnnAssign) and member.value and len(names := stored(member)) == 1:
            name = f"self_{names.pop()}"
            members[name] = assigning(name, member.value)
    return members


class _WithoutSelf(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            return ast.Name(f"self_{node.attr}", node.ctx)
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node  # it has a self of its own


def _raising(body: Sequence[ast.stmt], steps: list[Step]) -> _Found:
    """Its last statement is the one that is to raise."""
    *first, last = body
    if isinstance(last, ast.Expr | ast.Assign):
        yield last.value, [*steps, *map(Step, first)]


def _bound(parameters: ast.arguments, call: ast.Call) -> dict[str, ast.expr]:
    names, only = ([each.arg for each in group] for group in (parameters.args, parameters.kwonlyargs))
    given = dict(zip(reversed(names), reversed(parameters.defaults), strict=False))
    given |= {name: value for name, value in zip(only, parameters.kw_defaults, strict=True) if value}
    given |= dict(zip(names, call.args, strict=False))
    given |= {each.arg: each.value for each in call.keywords if each.arg and each.arg in names + only}
    if parameters.vararg:
        given[parameters.vararg.arg] = ast.Tuple(call.args[len(names) :])
    if parameters.kwarg:
        rest = [each for each in call.keywords if each.arg not in names + only]
        keys = [ast.Constant(each.arg) if each.arg else None for each in rest]
        given[parameters.kwarg.arg] = ast.Dict(list(keys), [each.value for each in rest])
    return given


def _steps_of_a_fixture(name: str, fixture: AnyFunction | None) -> Iterator[Step]:
    if fixture is None:
        return map(Step, parsed(_BUILT_IN.get(name, "")).body)
    code = "\n".join(map(ast.unparse, fixture.body))
    return _up_to_its_value(name, parsed(code.replace("request.param", f"{name}_param")).body)


def _up_to_its_value(name: str, body: Sequence[ast.stmt]) -> Iterator[Step]:
    for statement in body:
        value = statement.value if isinstance(statement, ast.Expr) else statement
        if isinstance(value, ast.Return | ast.Yield):
            if not value.value or ast.unparse(value.value) != name:
                yield Step(assigning(name, value.value or ast.Constant(None)))
            return
        if isinstance(statement, AnyWith | ast.Try) and any(
            isinstance(each, ast.Yield) for each in ast.walk(statement)
        ):
            yield from (
                [Step(type(statement)(statement.items, []), is_open=True)] if isinstance(statement, AnyWith) else ()
            )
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
