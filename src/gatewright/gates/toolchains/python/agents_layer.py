"""A virtual environment in an agent's worktree, so that what it installs goes there and not into the person's."""

import os
import re
from pathlib import Path

from gatewright.gates import variables
from gatewright.gates.project import Site
from gatewright.gates.toolchains.python.interpreter import Interpreter

_PIP = """#!/bin/sh
python="$(dirname "$0")/python"
"$python" -I -c "import pip" 2>/dev/null || "$python" -I -m ensurepip >&2
exec "$python" -I -m pip "$@"
"""


def lend_layer(site: Site, under: Interpreter) -> None:
    """It sees the packages of `under`. Written by hand, since `python -m venv` would add a process to every call."""
    layer, version = site.folder / ".venv", "{}.{}".format(*under.version)
    packages = layer / f"lib/python{version}/site-packages"
    if not os.path.lexists(layer):
        packages.mkdir(parents=True)
        (layer / "bin").mkdir()
        files = {
            layer / ".gitignore": "*\n",
            layer / "pyvenv.cfg": f"home = {_home(under)}\ninclude-system-site-packages = false\n",
            packages / "zz_gatewright.pth": "".join(
                f"import site; site.addsitedir({folder!a})\n" for folder in under.package_folders
            ),
        }
        for file, text in files.items():
            file.write_bytes(os.fsencode(text))
        for ending in ("", "3", version):
            (layer / f"bin/python{ending}").symlink_to(under.executable)
            (layer / f"bin/pip{ending}").write_text(_PIP)
            (layer / f"bin/pip{ending}").chmod(0o755)
    variables.first_on_path(site.env, layer / "bin")
    site.env |= dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(layer))
    # The person's console scripts, pytest among them, start their own interpreter, which must see the layer too.
    for name, own in (("GATEWRIGHT_PYTHON_LAYER", packages), ("GATEWRIGHT_PYTHON_PREFIXES", layer)):
        site.env[name] = os.pathsep.join(filter(None, [str(own), site.env[name]]))


def _home(under: Interpreter) -> str:
    settings = Path(under.prefix, "pyvenv.cfg")
    named = settings.is_file() and re.search(r"(?m)^home *= *(.+)$", os.fsdecode(settings.read_bytes()))
    return named[1] if named else str(Path(under.executable).resolve().parent)
