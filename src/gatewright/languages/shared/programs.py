"""Runs a scanner, which needs none of the project's dependencies."""

import json
import os
import posixpath
import re
import shutil
import site
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar

from gatewright.domain.report import Finding
from gatewright.domain.text import ending, one_line
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import walls
from gatewright.workspace import isolation, variables
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import borrowed, top_of
from gatewright.workspace.project import CannotRun, Project
from gatewright.workspace.trees import Tree

T = TypeVar("T")
Reader = Callable[[Any], Iterable[T]]
SECONDS = 600
_PROGRAMS = ("actionlint", "gitleaks", "hadolint", "semgrep", "shellcheck")
_FILES_AT_ONCE = 500


def _search_path(repo: Repo) -> str:
    own = [str(repo.project / folder) for folder in (".venv/bin", "venv/bin", "node_modules/.bin")]
    return os.pathsep.join([*own, *(folder for folder in os.get_exec_path() if folder.startswith(os.sep))])


def locate(repo: Repo, name: str) -> str | None:
    return shutil.which(name, path=_search_path(repo))


def fingerprint(repo: Repo) -> str:
    """Changes when one of the scanners is installed or replaced."""
    return digest(stamp(*(locate(repo, name) for name in _PROGRAMS)))


def require(project: Project, name: str, settings_file: str) -> str:
    if program := locate(project.repo, name):
        return program
    raise CannotRun(f"{settings_file} configures {name}, which is not installed. Install it, or put it on PATH.")


def matching(tree: Tree, pattern: str) -> list[str]:
    return list(filter(re.compile(pattern).search, tree.paths))


def checkout(tree: Tree, files: Mapping[str, bytes], settings: str, source: Tree) -> AbstractContextManager[Path]:
    """`tree` with these `files`, and with the files that match `settings` as they are in `source`."""
    present = tree.read_many(files)
    edited = {path: content for path, content in files.items() if content != present.get(path)}
    return borrowed(tree.with_files(edited).taking({*matching(tree, settings), *matching(source, settings)}, source))


def lay_out(folder: Path, files: Mapping[str, bytes]) -> Path:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def run(project: Project, argv: Sequence[str], folder: Path, writable: Sequence[Path] = ()) -> process.Outcome:
    env = variables.minimal(project.policy.environment) | {"PATH": _search_path(project.repo)}
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        sandbox = isolation.sandbox_for(project.repo, project.policy, Path(scratch, "tmp"), writable)
        # A scanner looks for the top of the checkout, and may be one of Gatewright's own packages.
        top = top_of(folder, project.repo.prefix) if folder.is_relative_to(project.repo.work_dir) else folder
        sandbox = sandbox and sandbox.reading([top, *site.getsitepackages(), site.getusersitepackages()])
        return walls.run(sandbox, argv, cwd=folder, env=env, timeout=SECONDS)


def reports(
    project: Project, name: str, argv: Sequence[str], folder: Path, paths: Sequence[str], read: Reader[T]
) -> list[T]:
    """What `read` takes from the JSON that a program prints about `paths`."""
    batches = (paths[start : start + _FILES_AT_ONCE] for start in range(0, len(paths), _FILES_AT_ONCE))
    outcomes = (run(project, [*argv, *(f"./{path}" for path in batch)], folder) for batch in batches)
    return [row for outcome in outcomes for row in read_report(name, outcome, outcome.stdout, read)]


def read_report(name: str, outcome: process.Outcome, report: str, read: Reader[T]) -> list[T]:
    """These programs exit with 0, or with 1 if they found something."""
    if outcome.timed_out:
        raise CannotRun(f"{name} did not end within {SECONDS} s. Add the files that it is slow on to `exclude`.")
    with suppress(ValueError, LookupError, TypeError):
        if outcome.code in (0, 1):
            return list(read(json.loads(report)))
    said = one_line(ending(outcome.stderr.strip() or outcome.stdout, 300), 300)
    raise CannotRun(f"{name} gave no report (exit {outcome.code}: {said}). Check its version and its settings.")


def insecure(tool: str, rule: str, path: str, line: int, words: str) -> Finding:
    message = f"{one_line(words, 400).rstrip('.')} ({tool}, high severity). Use a safe alternative."
    return Finding(rule=rule, file=posixpath.normpath(path), line=line, message=message)
