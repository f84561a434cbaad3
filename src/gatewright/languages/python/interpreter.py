"""Finds the Python that the person runs the project with."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.languages.python.manifests import canonical
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import walls
from gatewright.workspace import variables
from gatewright.workspace.cache import Cache, digest, stamp
from gatewright.workspace.project import CannotRun

if TYPE_CHECKING:
    from importlib.metadata import Distribution

INSIDE = Path(__file__).with_name("inside")
OLDEST = (3, 9)
_FOLDERS = (".venv", "venv", "env", ".env")
_SECONDS = 60


class Interpreter(msgspec.Struct, frozen=True, dict=True):
    executable: str
    prefix: str
    version: tuple[int, int, int]
    path: tuple[str, ...]

    @property
    def bin(self) -> Path:
        return Path(self.executable).parent

    @property
    def package_folders(self) -> list[str]:
        return [entry for entry in self.path if entry.endswith(("site-packages", "dist-packages"))]

    @cached_property
    def records(self) -> dict[str, Path]:
        """Each installed distribution's metadata folder."""
        folders = (Path(entry) for entry in reversed(self.path) if Path(entry).is_dir())
        found = (record for folder in folders for record in sorted(folder.glob("*.*-info")))
        return {canonical(record.stem.partition("-")[0]): record for record in found}

    def version_of(self, name: str) -> str | None:
        record = self.records.get(canonical(name))
        if not record:
            return None
        return record.stem.split("-")[1] if "-" in record.stem else self.distribution(name).version or "0"

    def distribution(self, name: str) -> "Distribution":
        from importlib.metadata import PathDistribution

        return PathDistribution(self.records[canonical(name)])

    def requires(self, name: str) -> list[str]:
        return self.distribution(name).requires or []

    @cached_property
    def origins(self) -> dict[str, str]:
        """The installer's note on each distribution that came from a path or an address."""
        notes = {name: record / "direct_url.json" for name, record in self.records.items()}
        return {name: note.read_text(errors="replace") for name, note in notes.items() if note.is_file()}

    def is_editable(self, name: str) -> bool:
        return '"editable":true' in self.origins.get(name, "").replace(" ", "")


def describe(executable: Path | str, cwd: Path, sandbox: walls.Sandbox | None = None) -> Interpreter:
    """Starting a Python runs code of its packages, so one that a change has filled needs the `sandbox`."""
    env = variables.minimal(EnvironmentSettings())
    command = [str(executable), str(INSIDE / "_gatewright_describe.py")]
    # The person's checkout lacks the folder of a project that the change deletes, or that a sprint adds.
    cwd = next(folder for folder in (cwd, *cwd.parents) if folder.is_dir())
    outcome = walls.run(sandbox, command, cwd=cwd, env=env, timeout=_SECONDS)
    try:
        interpreter = msgspec.json.decode(outcome.stdout.rpartition("\n")[2], type=Interpreter)
    except msgspec.DecodeError:
        raise CannotRun(f"{executable} does not start ({outcome.tail(300)}).", "Make that environment anew.") from None
    if interpreter.version < OLDEST:
        raise CannotRun(f"{executable} is older than Python 3.9.", "Give the project a .venv with a later one.")
    return interpreter


def virtual_environment(folder: Path) -> Path | None:
    found = (folder / name / "bin/python" for name in _FOLDERS)
    return next((python for python in found if os.path.lexists(python)), None)


def dedicated(repo: Repo) -> Path | None:
    """The interpreter of an environment that was made for this project."""
    folders = [folder for folder in (repo.project, *repo.project.parents) if folder.is_relative_to(repo.top)]
    named = (os.environ.get(name) for name in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"))
    choices = [*map(virtual_environment, folders), *(repo.project / path / "bin/python" for path in named if path)]
    found = next((python for python in choices if python and os.path.lexists(python)), None)
    # A linked worktree seldom has an environment of its own.
    return found or _of_poetry(repo) or virtual_environment(repo.common_dir.parent / repo.prefix)


def on_path(repo: Repo, needs_pytest: bool) -> Interpreter:
    """The first Python on PATH, or, if that lacks pytest, one that tox or nox made or the one behind `pytest`."""
    path = variables.minimal(EnvironmentSettings())["PATH"]
    folders = path.split(os.pathsep)
    found = (shutil.which(name, path=folder) for folder in folders for name in ("python3", "python"))
    if not (first := next(filter(None, found), None)):
        raise CannotRun("There is no Python on PATH.", "Install one, or give the project a .venv.")
    interpreter = describe(first, repo.project)
    if needs_pytest and not interpreter.version_of("pytest"):
        script = shutil.which("pytest", path=path)
        pythons = [*_of_task_runners(repo.project), *(_behind(Path(script)) if script else ())]
        others = (describe(python, repo.project) for python in pythons)
        return next((other for other in others if other.version_of("pytest")), interpreter)
    return interpreter


def _of_task_runners(project: Path) -> list[Path]:
    """The plain test environments, not those for one of several sets of versions."""
    found = (*project.glob(".tox/*/bin/python"), *project.glob(".nox/*/bin/python"))
    plain = (python for python in found if re.fullmatch(r"(py|tests?-?)?[\d.-]*", python.parents[1].name))
    return sorted((python for python in plain if python.exists()), reverse=True)


def _behind(script: Path) -> Iterator[Path]:
    with script.open("rb") as file:
        named = Path(os.fsdecode(file.readline(500).removeprefix(b"#!").strip().partition(b" ")[0].replace(b"\0", b"")))
    for python in (named, script.resolve().with_name("python3")):
        if python.name.startswith("python") and python.exists():
            yield python


def _of_poetry(repo: Repo) -> Path | None:
    if not (repo.project / "poetry.lock").exists() or not shutil.which("poetry"):
        return None
    cache, key = Cache(repo), digest("poetry", str(repo.project), stamp(repo.project / "poetry.lock"))
    python = cache.get(key, str)
    if not python or not Path(python).exists():
        outcome = process.run(["poetry", "env", "info", "--path"], cwd=repo.project, timeout=_SECONDS)
        if not outcome.ok or not outcome.stdout.strip():
            return None
        cache.put(key, python := f"{outcome.stdout.strip()}/bin/python")
    return Path(python)
