"""A virtual environment that sees the packages of another. Written by hand, since `python -m venv` takes a process."""

import os
import re
from pathlib import Path

from gatewright.languages.python.interpreter import Interpreter
from gatewright.workspace import variables
from gatewright.workspace.project import Checkout

LINK = "zz_gatewright.pth"  # read last, so that its own packages come first
_PIP = """#!/bin/sh
python="$(dirname "$0")/python"
"$python" -I -c "import pip" 2>/dev/null || "$python" -I -m ensurepip >&2
exec "$python" -I -m pip "$@"
"""


def endings(under: Interpreter) -> tuple[str, str, str]:
    """Of the names of `python` and `pip`."""
    return "", "3", "{}.{}".format(*under.version)


def packages_in(folder: Path, under: Interpreter) -> Path:
    return folder / f"lib/python{endings(under)[-1]}/site-packages"


def write(folder: Path, under: Interpreter) -> None:
    (packages := packages_in(folder, under)).mkdir(parents=True)
    (folder / "bin").mkdir()
    (folder / "pyvenv.cfg").write_bytes(os.fsencode(f"home = {_home(under)}\ninclude-system-site-packages = false\n"))
    link(packages, under)
    for ending in endings(under):
        (folder / f"bin/python{ending}").symlink_to(under.executable)


def link(packages: Path, under: Interpreter) -> None:
    (packages / LINK).write_text("".join(f"import site; site.addsitedir({each!a})\n" for each in under.package_folders))


def write_program(file: Path, text: str) -> None:
    file.write_bytes(os.fsencode(text))
    file.chmod(0o755)


def write_pip(folder: Path, under: Interpreter) -> None:
    """One that installs for the Python beside it."""
    for ending in endings(under):
        write_program(folder / f"pip{ending}", _PIP)


def activate(checkout: Checkout, folder: Path) -> None:
    variables.first_on_path(checkout.env, folder / "bin")
    checkout.env |= dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(folder))


def lend(worktree: Checkout, under: Interpreter) -> None:
    """One in an agent's worktree, so that what it installs goes there and not into the person's."""
    layer = worktree.folder / ".venv"
    if not os.path.lexists(layer):
        write(layer, under)
        write_pip(layer / "bin", under)
        (layer / ".gitignore").write_text("*\n")
    activate(worktree, layer)
    # The person's console scripts, pytest among them, start their own interpreter, which must see the layer too.
    for name, own in (("GATEWRIGHT_PYTHON_LAYER", packages_in(layer, under)), ("GATEWRIGHT_PYTHON_PREFIXES", layer)):
        worktree.env[name] = os.pathsep.join(filter(None, [str(own), worktree.env[name]]))


def _home(under: Interpreter) -> str:
    settings = Path(under.prefix, "pyvenv.cfg")
    named = settings.is_file() and re.search(r"(?m)^home *= *(.+)$", os.fsdecode(settings.read_bytes()))
    return named[1] if named else str(Path(under.executable).resolve().parent)
