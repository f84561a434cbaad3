"""The files in which a project of any language says how it is checked."""

import json
import posixpath
import re

from gatewright.languages.shared.tables import parsed
from gatewright.workspace.trees import Tree

HOOK_FILES = (".pre-commit-config.yaml", ".pre-commit-config.yml")
_RUNNERS = ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml", "hatch.toml", "noxfile.py")
_SCRIPT = re.compile(
    r"(GNUm|M|m)akefile|\.?[jJ]ustfile|(scripts?/|bin/|tools/|ci/)?(lint|check|type|test|ci|mypy)[\w-]*(\.sh)?"
)
PIPELINE = re.compile(r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml|Taskfile\.ya?ml")


def task_files(tree: Tree) -> list[str]:
    """Where a project may say how it is checked, the most telling first."""
    others = (path for pattern in (_SCRIPT, PIPELINE) for path in tree.paths if pattern.fullmatch(path))
    return [*(name for name in _RUNNERS if name in tree), *others]


def is_left_behind(tree: Tree, path: str) -> bool:
    """Whether it is the file of tox or nox, in a project whose CI and scripts never start that."""
    runner, others = re.match("tox|nox", path), [each for each in task_files(tree) if each not in _RUNNERS]
    if not (runner and any(map(PIPELINE.fullmatch, others))):
        return False
    return not any(runner[0] in tree.text(each) for each in others)


def hook_settings(tree: Tree) -> tuple[str, str]:
    """The file's text and its folder. It mostly lies at the top of the repository, which may be above the project."""
    if (name := next((name for name in HOOK_FILES if name in tree), None)) or not tree.repo.prefix:
        return tree.text(name or ""), "."
    return hook_settings(tree.whole)[0], posixpath.relpath(".", tree.repo.prefix)


def is_run_by_project(tree: Tree, program: str) -> bool:
    package = parsed("package.json", tree.read("package.json"))
    uses = [json.dumps(value, indent=0) for key, value in package.items() if not key.lower().endswith("dependencies")]
    texts = [hook_settings(tree)[0], *map(tree.text, task_files(tree)), *uses]
    return any(re.search(rf"(?m)^[^#\n]*{program}", text) for text in texts)
