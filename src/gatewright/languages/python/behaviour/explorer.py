"""Python's side of the behaviour gate."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from gatewright.languages.behaviour import Literal, Observer, Reshaping, Value, Watched
from gatewright.languages.python.behaviour import keeping, options, varying
from gatewright.languages.python.behaviour.from_signatures import Calls
from gatewright.languages.python.behaviour.from_tests import inputs_of
from gatewright.languages.python.behaviour.modules import Module
from gatewright.languages.python.behaviour.observer import Forks
from gatewright.languages.runs import TestCase
from gatewright.languages.syntax import Function
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_MOST_SIBLINGS = 24


class PythonExplorer:
    closed_values = staticmethod(varying.closed_values)
    as_test = staticmethod(keeping.as_test)

    def __init__(self, tree: Tree, home: str, pythonpath: Sequence[str]) -> None:
        self._tree, self._home, self._pythonpath = tree, home, pythonpath
        self._module = cache(lambda path: Module(tree, path, home))
        self._module_named, self._siblings = cache(self._find_module), cache(self._siblings_in)
        self._options = cache(lambda path: options.options_in(self._module(path)))

    def from_tests(self, tests: Sequence[TestCase], observer: Observer) -> dict[str, TestCase]:
        functions = {(test.file, test.name.partition("[")[0]): test for test in reversed(tests) if test.file}
        found = (
            (test, inputs_of(self._module, self._module_named, path, name, observer))
            for (path, name), test in reversed(functions.items())
        )
        return {code: test for test, inputs in found for code in inputs}

    def from_signature(self, function: Function) -> list[str]:
        return list(Calls(self._module(function.source.path), self._module_named).of(function.qualified_name))

    def literals(self, code: str) -> list[Literal]:
        return sorted(varying.literals(code), key=lambda literal: literal.start)

    def spell(self, value: Value) -> str:
        return repr(value)

    def type_of(self, value: Value) -> type:
        return type(value)

    def reshapings(self, code: str, changed: Sequence[Function], tests: str | None) -> Iterator[Iterable[Reshaping]]:
        paths = dict.fromkeys(function.source.path for function in changed)
        owners = frozenset(name for function in changed for name in function.qualified_name.split("."))
        found = (self._module(each.source.path).function(each.qualified_name) for each in changed)
        functions = [(getattr(holder, "name", ""), function) for holder, function in filter(None, found)]
        yield varying.arguments_afterwards(code)
        yield varying.other_uses(code, functions)
        if tests:
            yield options.with_options(code, self._options(tests), "".join(each.node.text() for each in changed))
        yield from varying.reshapings(
            code, {name: others for path in paths for name, others in self._siblings(path, owners).items()}
        )

    def observer(self, checkout: Checkout, watched: Sequence[Watched]) -> Forks:
        return Forks(checkout, self._home, self._pythonpath, watched)

    def _find_module(self, name: str) -> Module | None:
        endings = tuple(f"/{name.replace('.', '/')}{ending}" for ending in (".py", "/__init__.py"))
        return next((self._module(path) for path in self._tree.paths if f"/{path}".endswith(endings)), None)

    def _siblings_in(self, path: str, changed: frozenset[str]) -> dict[str, list[str]]:
        """For each class, those that descend from the same one. First come those with a changed name or method."""
        roots: dict[str, str] = {}
        aliases: dict[str, str] = {}
        near = set(changed)
        for each in self._module(path).body:
            if isinstance(each, ast.ClassDef) and each.bases and not each.name.startswith("_"):
                roots[each.name] = roots.get(parent := ast.unparse(each.bases[0]), parent)
                near |= {each.name for method in each.body if getattr(method, "name", "") in changed}
            elif isinstance(each, ast.Assign) and (original := ast.unparse(each.value)) in roots:
                aliases |= dict.fromkeys(map(ast.unparse, each.targets), roots[original])
        ordered = sorted(roots, key=lambda name: name not in near)
        return {
            name: [each for each in ordered if each != name and roots[each] == root][:_MOST_SIBLINGS]
            for name, root in (roots | aliases).items()
        }
