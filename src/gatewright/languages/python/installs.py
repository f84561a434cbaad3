"""Builds an environment for a tree whose dependencies the person's own does not have.

It is a layer over the person's environment: it sees their packages, and holds only what differs.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gatewright.languages.python import thin_venv, workspaces
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import canonical, name_in
from gatewright.languages.python.requirements import OPTIONS, Line, Needs
from gatewright.languages.shared.tables import table
from gatewright.workspace.environment import INSTALL_SECONDS
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

if TYPE_CHECKING:
    from importlib.metadata import Distribution

    from gatewright.languages.python.fit import Fit

PIP_OPTIONS = ("--disable-pip-version-check", "--no-input", "--retries=2")
_COMPILE_SECONDS = 60
# pip runs from the wheel that comes with Python, so the environment needs none.
_BUNDLED_PIP = (
    "import ensurepip, glob, runpy, sys;"
    "folders = ensurepip.__path__[0] + '/_bundled', '/usr/share/python-wheels';"
    "sys.path[:0] = [file for folder in folders for file in glob.glob(folder + '/pip-*.whl')][:1];"
    "runpy.run_module('pip', run_name='__main__')"
)
_LOCK_COMMANDS: dict[str, tuple[str, ...]] = {
    "uv.lock": ("uv", "sync", "--inexact", "--no-install-workspace"),
    "poetry.lock": ("poetry", "install", "--no-root", "--no-interaction"),
}


def lock_command(tree: Tree) -> tuple[str, ...] | None:
    """How the project's own package manager installs its lock, if it has one and that is on PATH."""
    commands = [command for lock, command in _LOCK_COMMANDS.items() if lock in tree]
    if (workspace := workspaces.above(tree)) and workspace.path("uv.lock") in tree.around:
        commands = [(*_LOCK_COMMANDS["uv.lock"], "--all-packages")]
    return next((command for command in commands if shutil.which(command[0])), None)


def make_layer(checkout: Checkout, under: Interpreter) -> None:
    """Make `.venv` in the checkout and activate it, so that no installer writes to the person's environment."""
    layer = checkout.folder / ".venv"
    _must(checkout, under.executable, "-I", "-m", "venv", "--clear", "--without-pip", str(layer))
    thin_venv.link(next(layer.glob("lib/*/site-packages")), under)
    thin_venv.activate(checkout, layer)


def pip_for(python: str, under: Interpreter) -> list[str]:
    return [python, "-I", *(("-m", "pip") if under.version_of("pip") else ("-c", _BUNDLED_PIP))]


def provide_pip(checkout: Checkout, under: Interpreter) -> None:
    folder = checkout.folder / ".venv/bin"
    if not under.version_of("pip"):
        _must(checkout, str(folder / "python"), "-I", "-m", "ensurepip")
    thin_venv.write_pip(folder, under)


def install(
    checkout: Checkout, under: Interpreter, needs: Needs, fit: "Fit", lines: list[Line], *, is_the_projects: bool
) -> None:
    make_layer(checkout, under)
    if command := lock_command(checkout.tree):
        more = _for_uv(needs, lines, fit.as_locked() if is_the_projects else []) if command[0] == "uv" else ()
        _must(checkout, *command, *more, shown=" ".join(command))
        # An extra or a group that the package manager leaves out by default may still be wanted.
        lines = [line for line in lines if not _is_in(checkout.folder / ".venv", line.text)]
    if lines:
        pip = [*pip_for(str(checkout.folder / ".venv/bin/python"), under), "install", "--quiet", *PIP_OPTIONS]
        shown = " ".join(["pip install", *(line.text for line in lines)])
        _must(checkout, *pip, *_for_pip(checkout, needs, fit, lines), shown=shown)
        # pip passes over a wheel whose version it has already.
        if wheels := [f"./{line.archive}" for line in lines if line.archive.endswith(".whl")]:
            _must(checkout, *pip, "--ignore-installed", "--no-deps", *wheels, shown="pip install")
    # A lock that brings its own pytest needs nothing from a Python that just happens to be on PATH.
    if command and not is_the_projects and _is_in(checkout.folder / ".venv", "pytest"):
        for link in checkout.folder.glob(f".venv/lib/*/site-packages/{thin_venv.LINK}"):
            link.unlink()


def _for_uv(needs: Needs, lines: list[Line], present: list[str]) -> Iterator[str]:
    yield "--compile-bytecode"  # a test run cannot write to the layer
    yield from (f"--no-install-package={name}" for name in present)
    pyproject = needs.projects[0].pyproject
    known = {
        "extra": table(pyproject, "project", "optional-dependencies"),
        "group": table(pyproject, "dependency-groups"),
    }
    for kind, _, name in sorted({line.group.partition(":") for line in lines}):
        if name in map(canonical, known.get(kind, ())):
            yield f"--{kind}={name}"


def _for_pip(checkout: Checkout, needs: Needs, fit: "Fit", lines: list[Line]) -> Iterator[str]:
    yield from (word for option in needs.texts(OPTIONS) for word in option.split(maxsplit=1))
    # pip checks hashes only for a whole file, and then takes nothing that has none.
    if all(line.hashed_in for line in lines):
        yield from sorted({f"--requirement={line.hashed_in}" for line in lines})
        return
    placed = {name_in(line.text) for line in lines if "@" in line.text}
    (file := checkout.scratch / "constraints.txt").write_text(
        "\n".join(each for each in fit.constraints() if name_in(each) not in placed)
    )
    yield f"--constraint={file}"
    yield from sorted({line.text for line in lines})


def try_plugins(checkout: Checkout) -> None:
    """An old plugin may install, and then stop a newer pytest from starting at all."""
    if plugins := sorted(name for names in _added_plugins(checkout).values() for name in names):
        command = [*_pytest_on(checkout, ""), *(f"-p{name}" for name in plugins)]
        outcome = checkout.run(command, timeout=INSTALL_SECONDS, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        if not outcome.ok and re.search("PluginValidationError|ImportError|ModuleNotFoundError", outcome.tail()):
            raise CannotRun(f"A plugin of pytest does not load: {outcome.tail(600)}")


def compile_plugins(checkout: Checkout) -> None:
    """pytest compiles a plugin's whole package in its own way. Once the layer is read-only, each run would do so."""
    tops = {file.parts[0] for package in _added_plugins(checkout) for file in package.files or ()}
    if tests := "".join(f"def test_{name}(): import {name}\n" for name in sorted(tops) if name.isidentifier()):
        checkout.run(_pytest_on(checkout, tests), timeout=_COMPILE_SECONDS)


def _added_plugins(checkout: Checkout) -> "dict[Distribution, set[str]]":
    from importlib.metadata import distributions

    added = distributions(path=list(map(str, checkout.folder.glob(".venv/lib/*/site-packages"))))
    return {each: names for each in added if (names := each.entry_points.select(group="pytest11").names)}


def _pytest_on(checkout: Checkout, tests: str) -> list[str]:
    """The command that runs these tests in the layer, with nothing of the project's."""
    (file := checkout.scratch / "test_layer.py").write_text(tests)
    options = ["-c", os.devnull, "--noconftest", "-pno:cacheprovider"]
    return [str(checkout.folder / ".venv/bin/python"), "-I", "-m", "pytest", *options, str(file)]


def stale_plugins(layer: Interpreter, under: Interpreter) -> Iterator[str]:
    """pytest plugins that a package announces in the person's environment, and lacks in the layer's version."""
    for name, record in under.records.items():
        if layer.records.get(name, record) != record:
            old, new = (each.distribution(name).entry_points.select(group="pytest11").names for each in (under, layer))
            yield from sorted(old - new)


def _is_in(layer: Path, requirement: str) -> bool:
    present = {canonical(record.name.partition("-")[0]) for record in layer.glob("lib/*/site-packages/*.dist-info")}
    return name_in(requirement) in present


def _must(checkout: Checkout, *command: str, shown: str = "") -> None:
    outcome = checkout.run(command, timeout=INSTALL_SECONDS)
    if not outcome.ok:
        raise CannotRun(
            f"The dependencies could not be installed: `{shown or command[0]}` said: {outcome.tail(600)}\n"
            "Correct the manifest, or name a `setup` command under [environment]."
        )
