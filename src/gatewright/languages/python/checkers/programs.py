"""Finds a checker in the version that the project asks for, or installs it into Gatewright's cache."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gatewright.languages.python import installs
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import name_in
from gatewright.languages.python.surroundings import Surroundings
from gatewright.workspace import environment
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, Checkout

_SECONDS = 60


class Program(NamedTuple):
    path: str
    python: str | None  # whose packages it is to see; None for no packages


def provide(
    surroundings: Surroundings, checkout: Checkout, tool: str, wanted: Mapping[str, str], *, is_isolated: bool
) -> Program:
    """Raises CannotRun."""
    project, python = surroundings.project, surroundings.interpreter_for(checkout)
    lacking = [line for name, line in wanted.items() if name != tool and (is_isolated or not _fits(line, python))]
    present = shutil.which(tool, path=checkout.env["PATH"])
    # Only mypy can be told to see no packages.
    if present and not lacking and (not is_isolated or tool in ("ruff", "flake8", "mypy")):
        beside = python.version_of(tool) if Path(present).parent == python.bin else None
        is_whole = not (beside and _is_a_stub(python.records[tool]))
        if is_whole and (wanted[tool] == tool or _allows(wanted[tool], beside or _version_of(present, checkout))):
            return Program(present, None if is_isolated else python.executable)
    lines = sorted([wanted[tool], *lacking])
    if "pyright" in wanted and not shutil.which("node"):
        lines.append("pyright[nodejs]")
    # ruff is one file. The others import the project's plugins, or read its packages.
    stands_alone = is_isolated or tool == "ruff"

    def build(fresh: Checkout) -> None:
        project.progress(f"installing {wanted[tool]} into Gatewright's cache")
        surroundings.show_own(fresh)
        _install(fresh, python, tool, lines, stands_alone)
        for record in filter(_is_a_stub, fresh.folder.glob(f".venv/lib/*/site-packages/{tool}-*.dist-info")):
            _replace_stub(fresh, record)

    # Not the project itself, whose version may come from git and change with each commit.
    others = sorted(record for name, record in python.records.items() if "file://" not in python.origins.get(name, ""))
    key = digest("checker", tool, lines, python.version if stands_alone else (python, others))
    folder = environment.built(project, checkout.tree, key, build) / ".venv/bin"
    return Program(str(folder / tool), str(folder / "python"))


def _is_a_stub(record: Path) -> bool:
    """PyPI's older pyright holds no checker. It asks npm for one when it starts, where no registry is known."""
    is_hollow = record.name.startswith("pyright-") and not record.with_name("pyright").joinpath("dist").is_dir()
    return is_hollow and bool(shutil.which("npm"))


def _replace_stub(checkout: Checkout, record: Path) -> None:
    venv, version = checkout.folder / ".venv", ".".join(re.findall(r"\d+", record.name)[:3])
    npm = ["npm", "install", "--no-audit", "--no-fund", f"--prefix={venv}", f"pyright@{version}"]
    if not (outcome := checkout.run(npm, timeout=environment.INSTALL_SECONDS)).ok:
        raise CannotRun(
            f"pyright {version} could not be installed. Connect to npm's registry once. {outcome.tail(400)}"
        )
    (venv / "bin/pyright").unlink()
    (venv / "bin/pyright").symlink_to("../node_modules/.bin/pyright")


def _install(checkout: Checkout, under: Interpreter, tool: str, lines: list[str], stands_alone: bool) -> None:
    seen = Interpreter(under.executable, under.prefix, under.version, ()) if stands_alone else under
    installs.make_layer(checkout, seen)
    installs.provide_pip(checkout, seen)
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--no-input", "--retries=1"]
    outcome = checkout.run([*pip, *lines], timeout=environment.INSTALL_SECONDS)
    if outcome.ok and not (checkout.folder / ".venv/bin" / tool).exists():  # the environment below has it, out of sight
        outcome = checkout.run([*pip, "--ignore-installed", "--no-deps", *lines], timeout=environment.INSTALL_SECONDS)
    if not outcome.ok:
        raise CannotRun(
            f"The project uses {', '.join(lines)}, which could not be installed into Gatewright's cache. "
            f"Connect to the package index once, or correct the version. pip said: {outcome.tail(400)}"
        )


def _version_of(program: str, checkout: Checkout) -> str | None:
    outcome = checkout.run([program, "--version"], timeout=_SECONDS, env={"PYTHONPATH": ""})
    found = re.search(r"\d+(\.\d+)+((a|b|rc)\d+)?", outcome.stdout)
    return found[0] if found else None


def _fits(line: str, python: Interpreter) -> bool:
    from gatewright.languages.python.fit import applies

    return not applies(line, python) or _allows(line, python.version_of(name_in(line)))


def _allows(line: str, version: str | None) -> bool:
    from packaging.requirements import Requirement

    try:
        return version is not None and Requirement(line).specifier.contains(version, prereleases=True)
    except ValueError:
        return False
