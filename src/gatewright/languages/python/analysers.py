"""mypy, pyright, ty, ruff and flake8, as the project runs them."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gatewright.domain.report import Finding
from gatewright.languages.protocol import Purpose, Role
from gatewright.languages.python.bytecode import date_by_content
from gatewright.languages.python.checkers import hooks
from gatewright.languages.python.checkers.pins import numbers
from gatewright.languages.python.checkers.plan import Plan
from gatewright.languages.python.checkers.programs import Program, provide
from gatewright.languages.python.checkers.tools import KINDS, VARIABLES, WARNING, Kind
from gatewright.languages.python.checkers.use import Use
from gatewright.languages.python.layout import Layout
from gatewright.languages.python.requirements import is_manifest
from gatewright.languages.python.sections import SHARED_FILES
from gatewright.languages.python.surroundings import Surroundings
from gatewright.languages.shared.analysing import SECONDS, NoReport, Stopped, ended_by_itself, in_parts, no_report
from gatewright.languages.shared.calls import covers, options_and_targets, value_of, without
from gatewright.languages.shared.tables import table
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, Checkout, NewToolMissing, Project
from gatewright.workspace.trees import Tree

_PYTHON_FILES = (".py", ".pyi")
_MOST_ARGUMENTS = 5000
_SETTINGS_OPTIONS = ("--config", "--config-file", "--append-config", "--project")


@dataclass(frozen=True)
class Checker:
    """One tool, for one project."""

    kind: Kind
    project: Project
    layout: Layout
    surroundings: Surroundings
    rules: Plan  # the base's, or the candidate's if the base does not have this tool
    proposed: Plan  # the candidate's

    @property
    def name(self) -> str:
        return self.kind.name

    @property
    def is_enforced(self) -> bool:
        """Not where it has only settings, and Gatewright has to fetch it."""
        is_there = self.requirement or self.surroundings.program(self.name)
        return bool(is_there) and not self.rules.passes_over(self.kind)

    @property
    def identity(self) -> str:
        return digest(self._runs, self._upgrade)

    @property
    def ignores_paths(self) -> bool:
        return self.name != "ruff" and not any(use.hook for use, _ in self._runs)

    @property
    def options(self) -> list[str]:
        return [word for use, _ in self._runs for word in use.call.arguments]

    @property
    def requirement(self) -> str | None:
        """What is installed if it is missing. None if the project only has settings for it."""
        return self._runs[0][1][self.name] if self.rules.asks_for(self.kind) else None

    @property
    def absence(self) -> str:
        if self.requirement:
            return ""
        is_an_editors = "pyright" in self.name and not self.is_enforced
        if is_an_editors or self.rules.passes_over(self.kind):
            return "the project has settings for it, but neither installs nor runs it"
        return ""

    def reads(self, path: str) -> bool:
        if path.endswith(_PYTHON_FILES) or (self.kind.purpose == "types" and is_manifest(path)):
            return True
        if self.name == "ruff" and path.endswith(".ipynb"):
            return True
        return any(use.hook and hooks.passes(use.hook, self.project.candidate, path) for use, _ in self._runs)

    def settled(self, tree: Tree) -> Tree:
        source = self.rules.tree
        named = [value_of(use.call.arguments, option) for use, _ in self._runs for option in _SETTINGS_OPTIONS]
        named.append(self._settings(source, ".").get("extend"))
        own = {posixpath.basename(str(path)) for path in named if path}.difference(SHARED_FILES)
        tool = self.kind.settings
        return replace(tool, own_files=(*tool.own_files, *sorted(own))).taken_from(source, tree)

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        if not any(hooks.language_tag(checkout.tree, path) for path in checkout.tree.paths):
            return []
        parts = {
            f"{number}: {' '.join(use.call.arguments)}": partial(self._found, checkout, use, wanted, paths)
            for number, (use, wanted) in enumerate(self._runs, 1)
        }
        return in_parts(parts, lambda _, error: isinstance(error, NoReport))

    def program(self, checkout: Checkout) -> Program:
        """That of its first use."""
        use, wanted = self._runs[0]
        return provide(self.surroundings, checkout, self.name, wanted, is_isolated=use.is_isolated)

    def command_lines(self) -> Iterator[tuple[str, list[str]]]:
        """For a person or an agent: the folder and the arguments of each use, without options that edit files."""
        tree = self.rules.tree
        for use, _ in self._runs:
            options, named = options_and_targets(use.call, (tree,))
            if self.kind.purpose == "types":
                targets = self._targets(tree, replace(use, hook=None), options, named, ()) or []
            else:
                targets = [path for target in named for path in _matches(target, tree)]
            paths = [os.path.relpath(f"/project/{path}", f"/project/{use.call.folder}") for path in targets]
            no_fix = ["--no-fix"] if self.name == "ruff" and self._settings(tree, use.call.folder).get("fix") else []
            yield use.call.folder, [*self.kind.command, *without(options, self.kind.dropped), *no_fix, *paths]

    def _found(self, checkout: Checkout, use: Use, wanted: dict[str, str], paths: Sequence[str]) -> list[Finding]:
        said = self._said(checkout, use, wanted, paths)
        # A change that raises the version may rely on what the tool has learnt.
        if said and self._upgrade and checkout.tree.id != self.project.base.id:
            still = {each.place for each in self._said(checkout, use, wanted | {self.name: self._upgrade}, paths)}
            return [each for each in said if each.place in still]
        return said

    @cached_property
    def _runs(self) -> list[tuple[Use, dict[str, str]]]:
        """Each use, and what it needs. A type checker also gets the packages and stubs that the change adds."""
        runs = [(use, self.rules.requirements(self.kind, use)) for use in self.rules.uses(self.kind)]
        proposed = self.proposed.uses(self.kind) if self.kind.purpose == "types" else []
        for (_, wanted), use in zip(runs, proposed, strict=False):
            # A version that only the base's command asked for may be one that the change no longer supports.
            wanted |= {
                name: line for name, line in self.proposed.declared.items() if name in wanted.keys() - {self.name}
            }
            wanted |= self.proposed.requirements(self.kind, use) | {self.name: wanted[self.name]}
        return runs

    @cached_property
    def _upgrade(self) -> str | None:
        lines = [self.proposed.requirements(self.kind, use)[self.name] for use in self.proposed.uses(self.kind)[:1]]
        before = _pinned(self._runs[0][1][self.name])
        return next((line for line in lines if before and _pinned(line) > before), None)

    def _settings(self, tree: Tree, folder: str) -> dict[str, Any]:
        prefix = posixpath.normpath(f"{tree.repo.prefix}{folder}")
        there = tree if folder == "." else Tree(replace(tree.repo, prefix=f"{prefix}/".removeprefix("./")), tree.id)
        part = next(self.kind.settings.parts(there), {})
        return table(part, self.kind.settings.name) or part

    def _said(self, checkout: Checkout, use: Use, wanted: Mapping[str, str], paths: Sequence[str]) -> list[Finding]:
        if self.name == "ruff" and () < _pinned(wanted["ruff"]) < (0, 6):  # these leave notebooks alone
            paths = [path for path in paths if not path.endswith(".ipynb")]
        options, named = options_and_targets(use.call, (self.rules.tree, checkout.tree))
        if (targets := self._targets(checkout.tree, use, options, named, paths)) is None:
            return []
        try:
            program = provide(self.surroundings, checkout, self.name, wanted, is_isolated=use.is_isolated)
        except CannotRun as error:
            raise error if self.rules.tree is self.project.base else NewToolMissing(str(error)) from None
        command = [program.path, *self.kind.command, *without(options, self.kind.dropped), *self.kind.options]
        if self.name == "pyright" and program.python and () < _pinned(wanted["pyright"]) < (1, 1, 320):
            # These may have no option for the interpreter yet, and take the first on PATH.
            checkout = replace(
                checkout, env=checkout.env | {"PATH": f"{Path(program.python).parent}:{checkout.env['PATH']}"}
            )
        else:
            command += self._own_options(checkout, program, wanted, options)
        try:
            return self._report(checkout, use, command, targets)
        except CannotRun:
            # On a commit a hook gets only the changed files, and all of them together may hold two modules of one name.
            changed = [path for path in targets if path in paths]
            if not use.hook or not changed or changed == targets:
                raise
            return self._report(checkout, use, command, changed)

    def _targets(
        self, tree: Tree, use: Use, options: Sequence[str], named: Sequence[str], paths: Sequence[str]
    ) -> list[str] | None:
        """What to put on the command line. None if there is nothing to check."""
        present = [path for target in named for path in _matches(target, tree)]
        if use.hook:
            files = tree.paths if self.kind.purpose == "types" else paths
            passed = [path for path in files if hooks.passes(use.hook, tree, path)]
            return [*present, *passed] if passed else None
        settings = self._settings(tree, use.call.folder)
        # Only when it walks folders does ruff apply its `include`, and flake8 its `exclude`.
        if self.name == "ruff" and "include" not in settings and len(paths) < _MOST_ARGUMENTS:
            roots = named or [use.call.folder if use.call.folder.strip("./") else "."]
            return [path for path in paths if any(covers(root, path) for root in roots)] or None
        if present or (named and self.kind.purpose == "lint"):
            return present or None
        is_told = settings.keys() & {"files", "packages", "modules"} or value_of(options, "-p", "--package", "-m")
        if self.name != "mypy" or is_told:
            return []
        start = "" if use.call.folder in (".", "..") else f"{use.call.folder}/"
        sources = self.layout.files(tree, Role.SOURCE)
        loose = [path for path in sources if "/" not in path.removeprefix(start).removeprefix("src/")]
        return [path for path in (*self.layout.packages(tree), *loose) if path.startswith(start)] or [start or "."]

    def _own_options(
        self, checkout: Checkout, program: Program, wanted: Mapping[str, str], given: Sequence[str]
    ) -> list[str]:
        options = [self.kind.python_option, program.python] if self.kind.python_option and program.python else []
        if self.name != "mypy":
            return options
        date_by_content(checkout)
        work_dir = self.project.repo.work_dir
        # Not by the program's path, which changes with the project's version. mypy drops another version's cache.
        cache = work_dir / "mypy" / checkout.folder.relative_to(work_dir) / digest(program.python, wanted, given)
        cache.mkdir(parents=True, exist_ok=True)
        checkout.sandbox = checkout.sandbox and checkout.sandbox.writing([cache])
        stubless = ["--disable-error-code=import-untyped"] if "--install-types" in given else []
        return [*(options or ["--no-site-packages"]), *stubless, f"--cache-dir={cache}"]

    def _report(self, checkout: Checkout, use: Use, command: Sequence[str], targets: Sequence[str]) -> list[Finding]:
        folder = Path(os.path.normpath(checkout.folder / use.call.folder))
        # Started inside a package, mypy would know its files by two names if it were also given the root above.
        known = [folder, *folder.parents] if (folder / "__init__.py").exists() else [folder]
        roots = [root for root in checkout.env["GATEWRIGHT_PYTHON_ROOTS"].split(os.pathsep) if Path(root) not in known]
        # The tool is itself written in Python, and must not import the project in place of its own modules.
        env = {**VARIABLES, "PYTHONPATH": "", "MYPYPATH": "" if use.is_isolated else os.pathsep.join(roots)}
        files = [f"./{os.path.relpath(checkout.folder / target, folder)}" for target in targets]
        outcome = checkout.run([*command, *files], timeout=SECONDS, env=env, at=folder)
        try:
            rows = [row for row in self.kind.rows(outcome.stdout) if row[2] != WARNING or outcome.code]
        except (ValueError, LookupError, TypeError):
            raise no_report(self.name, outcome, checkout) from None
        rows = [row for row in rows if row[2] != WARNING] or rows
        located = ((checkout.relative(str(folder / file)), line, code, text) for file, line, code, text in rows)
        found = [Finding(rule=code, message=text, file=file, line=line) for file, line, code, text in located if file]
        if self.name == "mypy" and outcome.code == 2 and found and "INTERNAL ERROR" not in outcome.tail():
            raise Stopped(self.name, found)
        if not ended_by_itself(outcome) or (outcome.code and not rows) or "Traceback (most" in outcome.stderr:
            raise no_report(self.name, outcome, checkout)
        return found


def _pinned(line: str) -> tuple[int, ...]:
    return numbers(line.partition(";")[0].partition("==")[2])


def _matches(target: str, tree: Tree) -> list[str]:
    files = [path for path in tree.paths if covers(target, path)]
    return [path for path in files if path.endswith(_PYTHON_FILES)] if "*" in target else [target] if files else []


def _kinds(plan: Plan) -> list[Kind]:
    """basedpyright takes pyright's settings where it has none of its own."""
    kinds = {kind.name: kind for kind in KINDS}
    if plan.asks_for(based := kinds["basedpyright"]) and plan.home_of(based) is None:
        kinds[based.name] = replace(based, settings=kinds["pyright"].settings, program=based.name)
    return list(kinds.values())


def configured(project: Project, layout: Layout, surroundings: Surroundings) -> dict[Purpose, list[Checker]]:
    base, candidate = Plan(project.base, layout), Plan(project.candidate, layout)
    found: dict[str, Checker] = {}
    for kind in _kinds(base if project.base.entries else candidate):
        if rules := next((plan for plan in (base, candidate) if plan.uses(kind)), None):
            found[kind.name] = Checker(kind, project, layout, surroundings, rules, candidate)
    # Beside another type checker's, pyright's settings are mostly meant for an editor.
    if "pyright" in found and found.keys() & {"mypy", "ty", "basedpyright"} and not found["pyright"].requirement:
        del found["pyright"]
    return {use: [each for each in found.values() if each.kind.purpose == use] for use in ("types", "lint")}
