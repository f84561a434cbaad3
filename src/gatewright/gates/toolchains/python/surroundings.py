"""Chooses the environment for a tree, and points it at the tree's checkout."""

import os
import shutil
from functools import cached_property
from pathlib import Path

from gatewright.gates import environment, variables
from gatewright.gates.cache import digest, stamp
from gatewright.gates.checkouts import top_of
from gatewright.gates.project import CannotRun, Project, Site
from gatewright.gates.toolchains.protocol import Role
from gatewright.gates.toolchains.python import installs, interpreter
from gatewright.gates.toolchains.python.agents_layer import lend_layer
from gatewright.gates.toolchains.python.generated import bring_generated
from gatewright.gates.toolchains.python.interpreter import INSIDE, Interpreter
from gatewright.gates.toolchains.python.layout import Layout
from gatewright.gates.toolchains.python.requirements import Needs, needs_of
from gatewright.gates.trees import Tree
from gatewright.repo.sandbox import programs

_PROGRAMS = ("mypy", "pyright", "ruff", "flake8")


class Surroundings:
    def __init__(self, project: Project, layout: Layout, needs_pytest: bool) -> None:
        self._project, self._layout, self._needs_pytest = project, layout, needs_pytest
        self._needs: dict[str, Needs] = {}
        self._layers: dict[Path, Interpreter] = {}

    @cached_property
    def dedicated(self) -> Path | None:
        return interpreter.dedicated(self._project.repo)

    @cached_property
    def own(self) -> Interpreter:
        """The person's. Raises CannotRun."""
        repo = self._project.repo
        if self.dedicated:
            return interpreter.describe(self.dedicated, repo.project)
        return interpreter.on_path(repo, self._needs_pytest)

    def needs(self, tree: Tree) -> Needs:
        if tree.id not in self._needs:
            self._needs[tree.id] = needs_of(tree)
        return self._needs[tree.id]

    def fingerprint(self) -> str:
        try:
            own = self.own
        except CannotRun as error:
            return str(error)
        return digest(own, [str(record) for record in own.records.values()], stamp(*map(self.program, _PROGRAMS)))

    def program(self, name: str) -> str | None:
        return shutil.which(name, path=self.own.bin) or shutil.which(name)

    def interpreter_for(self, site: Site) -> Interpreter:
        self.show_own(site)
        folder = site.installed or self._layer_for(site.tree)
        if not (python := folder and self._made_in(folder)):
            return self.own
        if python not in self._layers:
            self._layers[python] = interpreter.describe(python, site.folder, site.sandbox)
        return self._layers[python]

    def prepare(self, site: Site) -> None:
        project, layout, chosen = self._project, self._layout, self.interpreter_for(site)
        roots = layout.roots(site.tree, chosen.package_folders)
        bring_generated(project, site, layout.files(site.tree, Role.SOURCE), roots, chosen.package_folders)
        for each in dict.fromkeys([self.own, chosen]):
            if Path(each.prefix, "pyvenv.cfg").exists() or self.dedicated:
                variables.first_on_path(site.env, each.bin)
                site.env["VIRTUAL_ENV"] = each.prefix
        tops = (
            top_of(folder, project.repo.prefix)
            for folder in (site.folder, project.repo.project, site.installed)
            if folder
        )
        lists = {
            "CHECKOUTS": map(str, tops),
            "ROOTS": (os.path.normpath(site.folder / root) for root in roots),
            "PREFIXES": (chosen.prefix, self.own.prefix),
            # The person's console scripts start their own interpreter, which must see the layer too.
            "LAYER": chosen.package_folders[:1]
            if chosen is not self.own and chosen.version == self.own.version
            else [],
            "OWN": sorted(layout.top_level_names(project.base, roots)),
            "UNDECLARED": self._undeclared(site.tree, roots, chosen),
        }
        site.env |= {f"GATEWRIGHT_PYTHON_{name}": os.pathsep.join(values) for name, values in lists.items()}
        site.env["GATEWRIGHT_PYTHON"] = chosen.executable
        site.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(INSIDE), site.env.get("PYTHONPATH")]))
        if site.is_an_agents:
            lend_layer(site, chosen)

    def is_built_from_lock(self, tree: Tree) -> bool:
        """A project that is managed by uv or Poetry, and has no environment yet, gets one."""
        return not self.dedicated and installs.lock_command(tree) is not None

    def show_own(self, site: Site) -> None:
        """The person's interpreter need not be on PATH, and its packages may lie anywhere."""
        needed = [*programs.needed_by([self.own.executable], {}), *filter(os.path.isabs, self.own.path)]
        site.sandbox = site.sandbox and site.sandbox.reading(needed)

    def _layer_for(self, tree: Tree) -> Path | None:
        needs = self.needs(tree)
        arguments = installs.lacking(needs, self.needs(self._project.head), self.own)
        if not arguments and not self.is_built_from_lock(tree):
            return None

        def build(site: Site) -> None:
            self._project.progress("installing dependencies into an environment of Gatewright's own")
            self.show_own(site)
            installs.install(site, self.own, arguments, is_the_projects=self.dedicated is not None)

        key = digest(self.own, sorted(self.own.records), arguments, sorted(needs.requirements), sorted(needs.pins))
        return environment.built(self._project, tree, key, build)

    def _made_in(self, folder: Path) -> Path | None:
        """A `setup` command may have made an environment of its own beside the layer that it was given."""
        other = folder / "venv/bin/python"
        return other if other.exists() else interpreter.virtual_environment(folder)

    def _undeclared(self, tree: Tree, roots: list[str], chosen: Interpreter) -> list[str]:
        modules = set(installs.undeclared_modules(self.needs(self._project.base), self.needs(tree), tree, chosen))
        return sorted(modules - self._layout.top_level_names(tree, roots)) if modules else []
