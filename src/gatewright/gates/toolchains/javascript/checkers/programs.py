"""Starts a program of a package's node_modules."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace

from gatewright.gates.project import Project, Site
from gatewright.gates.toolchains.analysing import SECONDS
from gatewright.gates.toolchains.javascript import manifest
from gatewright.repo.process import Outcome


def is_declared(project: Project, package: str) -> bool:
    return any(manifest.depends_on(tree, package) for tree in (project.base, project.candidate))


def is_installed(project: Project, program: str) -> bool:
    return (project.repo.project / "node_modules/.bin" / program).exists() or bool(shutil.which(program))


def run_in(site: Site, folder: str, command: Sequence[str]) -> Outcome:
    here = site.folder / folder
    around = [str(each / "node_modules/.bin") for each in (here, *here.parents) if each.is_relative_to(site.folder)]
    env = {"PATH": os.pathsep.join([*around, site.env["PATH"]]), "NO_COLOR": "1"}
    return replace(site, folder=here).run(command, timeout=SECONDS, env=env)
