"""Starts a program of a package's node_modules."""

import os
import re
import shutil
from collections.abc import Sequence

from gatewright.languages.javascript import manifest
from gatewright.languages.shared.analysing import SECONDS
from gatewright.languages.shared.task_files import hook_settings, task_files
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_HOOKS = re.compile(r"(^|/)(\.husky/|\.?lefthook|\.lintstagedrc|lint-staged\.config)")


def is_declared(project: Project, package: str) -> bool:
    return any(manifest.depends_on(tree, package) for tree in (project.base, project.candidate))


def is_installed(project: Project, program: str) -> bool:
    return (project.repo.project / "node_modules/.bin" / program).exists() or bool(shutil.which(program))


def commands_of(tree: Tree) -> str:
    """The text of all that may start a checker: the packages' scripts, git hooks, task files and CI."""
    packages = (manifest.read(tree, folder) for folder in manifest.packages(tree))
    scripts = (f"{manifest.scripts(each)} {each.get('lint-staged', '')}" for each in packages)
    hooks = (path for path in tree.paths if _HOOKS.search(path))
    return "\n".join([*scripts, hook_settings(tree)[0], *map(tree.text, [*hooks, *task_files(tree)])])


def run_in(checkout: Checkout, folder: str, command: Sequence[str]) -> Outcome:
    here = checkout.folder / folder
    around = [str(each / "node_modules/.bin") for each in (here, *here.parents) if each.is_relative_to(checkout.folder)]
    env = {"PATH": os.pathsep.join([*around, checkout.env["PATH"]]), "NO_COLOR": "1"}
    return checkout.run(command, timeout=SECONDS, env=env, at=folder)
