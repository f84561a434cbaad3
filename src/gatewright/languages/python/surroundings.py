"""Chooses the environment for a tree, and points it at the tree's checkout."""

import os
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gatewright.languages.protocol import Role
from gatewright.languages.python import (
    distribution,
    front,
    generated,
    installs,
    interpreter,
    native,
    task_runners,
    thin_venv,
    undeclared,
)
from gatewright.languages.python.assets import bring_assets
from gatewright.languages.python.django_settings import django_settings
from gatewright.languages.python.extensions import Extensions
from gatewright.languages.python.interpreter import INSIDE, Interpreter
from gatewright.languages.python.layout import Layout, import_roots
from gatewright.languages.python.requirements import Line, Needs, needs_of
from gatewright.languages.shared import optional
from gatewright.repo.sandbox import programs
from gatewright.workspace import environment, variables
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree

if TYPE_CHECKING:
    from gatewright.languages.python.fit import Fit, Lacking

_PROGRAMS = ("mypy", "pyright", "ruff", "flake8", "ty", "basedpyright")


class Surroundings:
    def __init__(self, project: Project, layout: Layout, needs_pytest: bool) -> None:
        self.project, self._layout, self._needs_pytest = project, layout, needs_pytest
        self._needs: dict[str, Needs] = {}
        self._layers: dict[Path, Interpreter] = {}
        self._prepared: dict[tuple[Path, str], Interpreter] = {}

    @cached_property
    def dedicated(self) -> Path | None:
        return interpreter.dedicated(self.project.repo)

    @cached_property
    def own(self) -> Interpreter:
        """The person's. Raises CannotRun."""
        repo = self.project.repo
        if self.dedicated:
            return interpreter.describe(self.dedicated, repo.project)
        return interpreter.on_path(repo, self._needs_pytest)

    @cached_property
    def _is_the_projects(self) -> bool:
        """Whether the person's environment was made for this project, by them or by tox or nox."""
        return bool(self.dedicated) or Path(self.own.prefix).is_relative_to(self.project.repo.project)

    def needs(self, tree: Tree) -> Needs:
        if tree.id not in self._needs:
            self._needs[tree.id] = needs_of(tree, self._layout.home)
        return self._needs[tree.id]

    def fingerprint(self) -> str:
        try:
            own = self.own
        except CannotRun as error:
            return str(error)
        records = [str(record) for record in own.records.values()]
        return digest(own, records, stamp(*map(self.program, _PROGRAMS)), self._variables(Path()))

    def _variables(self, folder: Path) -> dict[str, str]:
        """The base's, so that a change cannot steer the tests that judge it."""
        own = self.needs(self.project.base).projects[0]
        settings = None if self._needs_pytest else django_settings(own)
        found = task_runners.variables(own, str(folder / own.folder))
        return {"DJANGO_SETTINGS_MODULE": settings} | found if settings else found

    def program(self, name: str) -> str | None:
        return shutil.which(name, path=self.own.bin) or shutil.which(name)

    def interpreter_for(self, checkout: Checkout) -> Interpreter:
        """The one that has the tree's dependencies."""
        self.show_own(checkout)
        return self._prepared.get((checkout.folder, checkout.tree.id)) or self._with_dependencies(checkout)

    def _with_dependencies(self, checkout: Checkout) -> Interpreter:
        folder = checkout.installed or self._layer_for(checkout)
        if not (python := folder and self._made_in(folder)):
            return self.own
        if python not in self._layers:
            self._layers[python] = interpreter.describe(python, checkout.folder, checkout.sandbox)
        return self._layers[python]

    def prepare(self, checkout: Checkout) -> None:
        self.show_own(checkout)
        project, layout, chosen = self.project, self._layout, self._with_dependencies(checkout)
        roots = self._roots(checkout.tree, chosen)
        described = self._described(checkout.tree)
        self._bring_built(checkout, chosen, roots, [each.name for each in described])
        environments = [
            each
            for each in dict.fromkeys([chosen, self.own])
            if Path(each.prefix, "pyvenv.cfg").exists() or self.dedicated
        ]
        for each in reversed(environments):
            variables.first_on_path(checkout.env, each.bin)
            checkout.env["VIRTUAL_ENV"] = each.prefix
        copies = filter(None, (checkout.folder, project.repo.project, checkout.installed))
        is_layered = chosen is not self.own and chosen.version == self.own.version
        lists = {
            "CHECKOUTS": [str(top_of(folder, project.repo.prefix)) for folder in copies],
            "ROOTS": [os.path.normpath(checkout.folder / root) for root in roots],
            "PREFIXES": [chosen.prefix, self.own.prefix],
            # The person's console scripts start their own interpreter, which must see the layer too.
            "LAYER": chosen.package_folders[:1] if is_layered else [],
            "OWN": sorted(layout.top_level_names(project.base, roots)),
            "UNDECLARED": self._undeclared(checkout.tree, roots, chosen),
        }
        checkout.env |= self._variables(checkout.folder) | checkout.env
        checkout.env["GATEWRIGHT_PYTHON"] = chosen.executable
        self._prepared[checkout.folder, checkout.tree.id] = chosen
        if described or self._is_installed_from_the_checkout or self._tests_mind_the_path:
            bins = [each.bin for each in environments]
            before, is_unseen = self._described(project.base), self._tests_mind_the_path
            folder = front.made(checkout, chosen, described, lists["ROOTS"], bins, before, is_unseen=is_unseen)
            packages = str(thin_venv.packages_in(folder, chosen))
            lists["PREFIXES"].insert(0, str(folder))
            lists["LAYER"].insert(0, packages)
            variables.first_on_path(checkout.env, folder / "bin")
            checkout.env["GATEWRIGHT_PYTHON"] = str(folder / "bin/python")
            if gone := list(installs.stale_plugins(replace(chosen, path=(packages, *chosen.path)), chosen)):
                options = [checkout.env.get("PYTEST_ADDOPTS", ""), *(f"-pno:{name}" for name in gone)]
                checkout.env["PYTEST_ADDOPTS"] = " ".join(options)
        for name, values in lists.items():
            # Where several projects share a checkout, each must find its code there.
            theirs = checkout.env.get(f"GATEWRIGHT_PYTHON_{name}", "") if project.outer and name != "UNDECLARED" else ""
            checkout.env[f"GATEWRIGHT_PYTHON_{name}"] = os.pathsep.join(filter(None, [*values, theirs]))
        checkout.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(INSIDE), checkout.env.get("PYTHONPATH")]))
        if checkout.is_an_agents:
            thin_venv.lend(checkout, chosen)

    def is_built_from_lock(self, tree: Tree) -> bool:
        """A project that is managed by uv or Poetry, and has no environment yet, gets one."""
        return not self._is_the_projects and installs.lock_command(tree) is not None

    @cached_property
    def built_sources(self) -> set[str]:
        return native.built_sources(self.project.base) | native.built_sources(self.project.candidate)

    def will_install(self, tree: Tree) -> bool:
        lacking = self._fit(tree)[1]
        return bool(lacking.firm or lacking.wished) or self.is_built_from_lock(tree)

    def show_own(self, checkout: Checkout) -> None:
        """The person's interpreter need not be on PATH, and its packages may lie anywhere."""
        needed = [*programs.needed_by([self.own.executable], {}), *filter(os.path.isabs, self.own.path)]
        checkout.sandbox = checkout.sandbox and checkout.sandbox.reading(needed)

    def _fit(self, tree: Tree) -> tuple["Fit", "Lacking"]:
        from gatewright.languages.python.fit import Fit

        base, candidate = self.needs(self.project.base), self.needs(self.project.candidate)
        fit = Fit(tree, self.needs(tree), base, candidate, self.own)
        return fit, fit.lacking(is_the_projects=self._is_the_projects, needs_pytest=self._needs_pytest)

    def _layer_for(self, checkout: Checkout) -> Path | None:
        project, needs = self.project, self.needs(checkout.tree)
        is_from_lock = self.is_built_from_lock(checkout.tree)
        if not (needs.requirements or needs.pins or is_from_lock):
            return None
        fit, lacking = self._fit(checkout.tree)

        def recipe(lines: list[Line]) -> tuple[str, Callable[[Checkout], None]]:
            def build(fresh: Checkout) -> None:
                project.progress("installing dependencies into an environment of Gatewright's own")
                self.show_own(fresh)
                installs.install(fresh, self.own, needs, fit, lines, is_the_projects=self._is_the_projects)
                if lines != lacking.firm:
                    installs.try_plugins(fresh)
                installs.compile_plugins(fresh)

            installed = sorted(map(str, self.own.records.values()))
            return digest(self.own, installed, lines, sorted(needs.requirements), sorted(needs.pins)), build

        if lacking.wished:
            names = (line.text for line in lacking.wished)
            if folder := optional.built(project, checkout, *recipe([*lacking.firm, *lacking.wished]), names):
                return folder
        is_needed = lacking.firm or is_from_lock
        return environment.built(project, checkout.tree, *recipe(lacking.firm)) if is_needed else None

    def _roots(self, tree: Tree, chosen: Interpreter) -> list[str]:
        """With those of the packages that the project depends on by path."""
        roots = self._layout.roots(tree, chosen.package_folders)
        others = [each.folder for each in self.needs(tree).projects[1:]]
        for folder in [each for each in others if not any(Path(root).is_relative_to(each) for root in roots)]:
            own = tree.outer.inside(f"{os.path.normpath(tree.root + folder)}/".removeprefix("./"))
            roots += [os.path.normpath(f"{folder}/{root}") for root in import_roots(own)]
        return list(dict.fromkeys([*roots, *tree.folders_above[-1:]]))

    def _described(self, tree: Tree) -> list[distribution.Distribution]:
        return [found for each in self.needs(tree).projects if (found := distribution.declared_by(each))]

    @cached_property
    def _is_installed_from_the_checkout(self) -> bool:
        entries = (Path(entry) for entry in self.own.path if not entry.startswith(self.own.prefix))
        return any(entry.is_relative_to(self.project.repo.top) for entry in entries)

    @cached_property
    def _tests_mind_the_path(self) -> bool:
        """Otherwise PYTHONPATH is the surer way into a child, as it also reaches a Python that is named by its path."""
        trees = (self.project.base, self.project.candidate)
        tests = (tree.read_many(self._layout.files(tree, role)) for tree in trees for role in (Role.TEST, Role.SUPPORT))
        return any(b"PYTHONPATH" in content for each in tests for content in each.values())

    def _bring_built(self, checkout: Checkout, chosen: Interpreter, roots: list[str], described: list[str]) -> None:
        sources = self._layout.files(checkout.tree, Role.SOURCE)
        files = generated.lying_around(self.project, checkout, sources, roots, chosen.package_folders)
        generated.bring_generated(self.project, checkout, files, described)
        bring_assets(self.project, checkout)
        projects = self.needs(checkout.tree).projects
        for own in projects:
            generated.write_version_files(checkout, own, roots, chosen)
            inner = [
                each.folder for each in projects if each is not own and Path(each.folder).is_relative_to(own.folder)
            ]
            its = {path: file for path, file in files.items() if not any(path.startswith(f"{each}/") for each in inner)}
            Extensions(self.project, checkout, own, chosen, roots, self.show_own).bring(its)

    def _made_in(self, folder: Path) -> Path | None:
        """A `setup` command may have made an environment of its own beside the layer that it was given."""
        for each in (folder, *folder.parents[: self.project.root.count("/")]):
            other = each / "venv/bin/python"
            if found := other if other.exists() else interpreter.virtual_environment(each):
                return found
        return None

    def _undeclared(self, tree: Tree, roots: list[str], chosen: Interpreter) -> list[str]:
        base, sources = self.project.base, self._layout.files(tree, Role.SOURCE)
        modules = set(undeclared.modules(base, self.needs(base), tree, self.needs(tree), sources, chosen))
        return sorted(modules - self._layout.top_level_names(tree, roots)) if modules else []
