"""Python: pytest or unittest, in the project's own environment."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from gatewright.languages.behaviour import Explorer
from gatewright.languages.protocol import Advice, Build, OwnCommand, Purpose, Role, Toolchain
from gatewright.languages.python import analysers, building, commands, exclusions, installs, native
from gatewright.languages.python.layout import Layout
from gatewright.languages.python.sections import COVERAGE, PYTEST
from gatewright.languages.python.surroundings import Surroundings
from gatewright.languages.python.testing import Runner
from gatewright.languages.runs import Coverage, Problem, Selection, TestRun
from gatewright.languages.warm import Plan, Worker
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import SYMLINK, Tree

# `test_suite` is an old way to hand tests to unittest.
_PYTEST_STYLE = re.compile(rb"^\s*(import|from) pytest\b|^(async )?def test(?!_suite\(\))", re.MULTILINE)
_PLAIN_CLASS = re.compile(rb"^class (Test\w*)(?:\((?:object)?\))?:", re.MULTILINE)
_BASES = re.compile(rb"^class \w+\(([^)]*TestCase[^)]*)\)", re.MULTILINE)
_OF_BENCHMARKS = re.compile(r"(^|/)(bench(es|marks?|marking)?|perf|performance|profiling)/conftest\.py$")


class Python(Toolchain):
    language = "python"

    def __init__(self, project: Project, layout: Layout) -> None:
        self._project, self._layout = project, layout

    @cached_property
    def runner(self) -> str:
        """pytest also runs unittest's tests, so one sign of it on either side decides."""
        trees = (self._project.base, self._project.candidate)
        return "pytest" if any(map(self._uses_pytest, trees)) else "unittest"

    @cached_property
    def _surroundings(self) -> Surroundings:
        return Surroundings(self._project, self._layout, self.runner == "pytest")

    @cached_property
    def _checkers(self) -> dict[Purpose, list[analysers.Checker]]:
        return analysers.configured(self._project, self._layout, self._surroundings)

    def role(self, path: str) -> Role | None:
        return self._layout.role(path)

    def claims(self, path: str) -> bool:
        return path in self._surroundings.built_sources

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        return building.builds(self._surroundings, tree, changed)

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        return PYTEST.swapped(path, content, settings_from) if PYTEST.is_read_from(path) else content

    def dependencies(self, tree: Tree) -> str:
        needs = self._surroundings.needs(tree)
        compiled = [entry for path, entry in tree.entries.items() if native.is_source(path)]
        return digest(sorted(needs.requirements), sorted(needs.pins), compiled)

    def fingerprint(self) -> str:
        return self._surroundings.fingerprint()

    def isolate(self, checkout: Checkout) -> None:
        self._surroundings.show_own(checkout)
        installs.make_layer(checkout, self._surroundings.own)
        installs.provide_pip(checkout, self._surroundings.own)

    def prepare(self, checkout: Checkout) -> None:
        self._surroundings.prepare(checkout)

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        if runner := self._runner_in(checkout):
            return runner.run(selection, timeout)
        return TestRun(problem=Problem("tool", _no_pytest(self._surroundings.interpreter_for(checkout).executable)))

    def warm(self, checkout: Checkout, plan: Plan) -> AbstractContextManager[Worker | None]:
        from gatewright.languages.python.forking import forks

        runner = self._runner_in(checkout)
        return forks(runner, plan, self._project.policy.gates.tests.timeout) if runner else nullcontext()

    def _runner_in(self, checkout: Checkout) -> Runner | None:
        """None if the tests need pytest, and it is missing."""
        tree, runner = checkout.tree, self.runner
        sources = [path for path in self._layout.files(tree, Role.SOURCE) if tree.entries[path].mode != SYMLINK]
        test_files = self._layout.files(tree, Role.TEST)
        interpreter = self._surroundings.interpreter_for(checkout)
        if runner == "pytest" and not interpreter.version_of("pytest"):
            if test_files and any(map(self._uses_pytest, (self._project.base, tree))):
                return None
            runner = "unittest"  # the base of a move to pytest; or no tests, and it lists the lines that did not run
        options = self._collecting(tree)
        options += [f"--ignore={checkout.folder / folder}" for folder in self._apart(tree)]
        if interpreter is not self._surroundings.own:
            options += [f"-pno:{name}" for name in installs.stale_plugins(interpreter, self._surroundings.own)]
        return Runner(runner, checkout, sources, test_files, options, self._layout.home)

    def _apart(self, tree: Tree) -> list[str]:
        """Other projects, and benchmarks that hold no tests, as their conftest.py may need a plugin of its own."""
        tests = self._layout.files(tree, Role.TEST)
        folders = (path.removesuffix("conftest.py") for path in tree.paths if _OF_BENCHMARKS.search(path))
        return [*tree.hidden, *(each for each in folders if not any(test.startswith(each) for test in tests))]

    def _collecting(self, tree: Tree) -> list[str]:
        """With no settings of its own, pytest also collects the files that unittest would."""
        layout = self._layout
        if PYTEST.is_configured(layout.at_home(tree)):
            return []
        others = (f"*/{path}" for path in layout.files(tree, Role.TEST) if not layout.is_named_as_test(path))
        return [f"--override-ini=python_files={shlex.join([*layout.test_names, *others])}"]

    def commands(self) -> Iterator[OwnCommand]:
        project, home = self._project, self._layout.home
        tests = self._layout.files(project.base, Role.TEST)
        if self.runner == "pytest":
            yield commands.with_pytest(project, home, tests, self._collecting(project.base), self._apart(project.base))
        elif tests:
            yield from commands.with_unittest(project, home, tests)
        for checker in self._run_by_gates():
            yield from commands.of_checker(checker)

    def lend(self, worktree: Checkout, agents: Sandbox | None) -> Sandbox | None:
        needed = [path for checker in self._run_by_gates() for path in commands.lend_checker(checker, worktree)]
        return agents and agents.showing_paths_in(map(str, needed))

    def _run_by_gates(self) -> list[analysers.Checker]:
        enabled = (
            each for purpose, each in self._checkers.items() if getattr(self._project.policy.gates, purpose).enabled
        )
        return [checker for each in enabled for checker in each if not checker.absence]

    def explorer(self, tree: Tree) -> Explorer:
        from gatewright.languages.python.behaviour.explorer import PythonExplorer

        return PythonExplorer(tree, self._layout.home, self._layout.pythonpath)

    def coverage_settings(self, tree: Tree) -> object:
        return next(COVERAGE.parts(tree), None)

    def coverage_floor(self) -> float | None:
        return exclusions.floor(self._project.base)

    def narrowed(self, coverage: Coverage, tree: Tree) -> Coverage:
        return exclusions.narrowed(coverage, tree, self._project.base)

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        tests = tree.read_many(self._layout.files(tree, Role.TEST))
        modules = [path.removesuffix(".py").removesuffix("/__init__") for path in paths if path.endswith(".py")]
        names = "|".join(re.escape(posixpath.basename(module)) for module in modules) or "(?!)"
        imports = re.compile(rf"^\s*(from|import) .*\b({names})\b|^\s+({names}),$".encode(errors="replace"), re.M)
        namesake = re.compile(rf"(^|/)(test_+({names})|({names})_test)\.py$")
        hooks = tuple(path.removesuffix("conftest.py") for path in paths if path.endswith("conftest.py"))
        closest = [test for test in tests if test in paths or namesake.search(test)]
        others = [test for test, text in tests.items() if test.startswith(hooks) or imports.search(text)]
        return list(dict.fromkeys([*closest, *others]))

    def analysers(self, purpose: Purpose) -> list[analysers.Checker]:
        return self._checkers[purpose]

    def diagnose(self) -> list[Advice]:
        try:
            return list(self._advice())
        except CannotRun as error:
            return [Advice("problem", "python", error.problem, error.fix)]

    def _advice(self) -> Iterator[Advice]:
        own, project = self._surroundings.own, self._project
        origin = "the project's environment" if self._surroundings.dedicated else "on PATH"
        yield Advice("ok", "python", f"Python {'.'.join(map(str, own.version))}, {origin}: {own.executable}")
        will_install = project.policy.environment.setup or self._surroundings.will_install(project.candidate)
        if will_install:
            yield Advice("ok", "dependencies", "They are installed at the first run, into Gatewright's cache.")
        if not self._layout.files(project.candidate, Role.TEST):
            yield Advice("warning", "tests", "There are no Python tests yet.", "none is needed to start.")
        elif self.runner == "unittest" or own.version_of("pytest") or will_install:
            yield Advice("ok", "tests", f"{self.runner}, with line coverage")
        else:
            yield Advice(
                "problem", "tests", "pytest is not installed there.", "install it, or activate the right environment."
            )
        for purpose in ("types", "lint"):
            for checker in self.analysers(purpose) if getattr(project.policy.gates, purpose).enabled else ():
                if checker.absence:
                    fix = "add it to the project's dependencies, if it is to judge changes."
                    yield Advice("warning", purpose, f"{checker.name} is not run: {checker.absence}.", fix)
                elif checker.requirement:
                    yield Advice("ok", purpose, f"{checker.requirement}, installed into the cache if it is missing")
                else:
                    yield Advice("ok", purpose, self._surroundings.program(checker.name) or checker.name)

    def _uses_pytest(self, tree: Tree) -> bool:
        if tree.folders_with("conftest.py") or PYTEST.is_configured(self._layout.at_home(tree)):
            return True
        tests = b"\n".join(tree.read_many(self._layout.files(tree, Role.TEST)).values())
        mixins = re.findall(rb"\w+", b" ".join(_BASES.findall(tests)))
        return bool(_PYTEST_STYLE.search(tests) or set(_PLAIN_CLASS.findall(tests)).difference(mixins))


def _no_pytest(python: str) -> str:
    return (
        f"The tests need pytest, which is not installed for {python}. "
        "Install it there, activate the project's environment, or add it to the project's dependencies."
    )
