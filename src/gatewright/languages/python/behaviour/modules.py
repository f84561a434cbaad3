"""A Python file as the names that it defines."""

import ast
import posixpath
import warnings
from collections.abc import Iterator
from functools import cached_property

from gatewright.domain.grouping import grouped
from gatewright.languages.python.layout import above_packages
from gatewright.workspace.trees import Tree

AnyFunction = ast.FunctionDef | ast.AsyncFunctionDef
_SCOPES = AnyFunction | ast.Lambda | ast.ClassDef | ast.comprehension


def parsed(code: str) -> ast.Module:
    """Empty for code that this Python cannot read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def parsed_expression(code: str) -> ast.expr | None:
    return next((each.value for each in parsed(code).body if isinstance(each, ast.Expr)), None)


def loaded(node: ast.AST) -> set[str]:
    """The names that this code needs from outside."""
    nodes = list(ast.walk(node))
    names = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
    names |= {node.target.id} if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) else set()
    own = {name for scope in nodes if isinstance(scope, _SCOPES) for name in _bound_in(scope)}
    return (names - own).union(*(each.names for each in nodes if isinstance(each, ast.Nonlocal)))


def _bound_in(scope: ast.AST) -> Iterator[str]:
    for node in ast.walk(scope):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.ExceptHandler) and node.name:
            yield node.name
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif node is not scope and isinstance(node, AnyFunction | ast.ClassDef | ast.Import | ast.ImportFrom):
            yield from stored(node)


def stored(node: ast.AST) -> set[str]:
    """The names that a statement gives a value."""
    if isinstance(node, AnyFunction | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.comprehension | ast.Lambda))
    return set[str]().union(*map(stored, inner))


class _Located(ast.NodeTransformer):
    """A prompt has no `__file__`. The path is an f-string, so that it is not varied."""

    def __init__(self, path: str) -> None:
        self._path = path

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = node.id == "__file__" and isinstance(node.ctx, ast.Load)
        return ast.JoinedStr([ast.Constant(f"./{self._path}")]) if is_read else node


class Module:
    def __init__(self, tree: Tree, path: str, home: str) -> None:
        self.tree, self.path, self._home = tree, path, home
        module = parsed(text := tree.text(path))
        self.body = (_Located(path.removeprefix(home)).visit(module) if "__file__" in text else module).body

    @cached_property
    def name(self) -> str:
        """As it is imported."""
        root = above_packages(self.tree, self.path)
        if root == posixpath.dirname(self.path):  # in no package, or in one that has no __init__.py
            root = next((each for each in (f"{self._home}src/", self._home) if self.path.startswith(each)), "")
        inner = posixpath.relpath(self.path, root or ".").removesuffix(".py").removesuffix("/__init__")
        return inner.replace("/", ".")

    def definitions(self, name: str) -> list[ast.stmt]:
        return self._by_name.get(name, [])

    def function(self, name: str) -> tuple[ast.stmt, AnyFunction] | None:
        """`name` is a function's, or a method's after its class. It comes after its class, or else after itself."""
        *owners, own = name.split(".")
        holder = next(iter(self.definitions(owners[0] if owners else own)), None)
        inner = (each for each in getattr(holder, "body", ()) if getattr(each, "name", "") == own)
        function = next(inner, None) if owners else holder
        return (holder, function) if holder and isinstance(function, AnyFunction) else None

    @cached_property
    def _by_name(self) -> dict[str, list[ast.stmt]]:
        parts = (part for statement in self.body for part in self._one_by_one(statement))
        return grouped((name, part) for part in parts for name in stored(part))

    def _one_by_one(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        if isinstance(statement, ast.Import):
            yield from (ast.Import([alias]) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            parts = self.name.split(".") + ["__init__"] * self.path.endswith("/__init__.py")
            package = parts[: -statement.level] if statement.level else []
            module = ".".join(filter(None, [*package, statement.module]))
            yield from (ast.ImportFrom(module, [alias], 0) for alias in statement.names)
        else:
            yield statement
