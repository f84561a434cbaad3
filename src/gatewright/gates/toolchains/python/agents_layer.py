"""A virtual environment in an agent's worktree, so that what it installs goes there and not into the person's."""

import os

from gatewright.gates import variables
from gatewright.gates.project import Site
from gatewright.gates.toolchains.python import thin_venv
from gatewright.gates.toolchains.python.interpreter import Interpreter

_PIP = """#!/bin/sh
python="$(dirname "$0")/python"
"$python" -I -c "import pip" 2>/dev/null || "$python" -I -m ensurepip >&2
exec "$python" -I -m pip "$@"
"""


def lend_layer(site: Site, under: Interpreter) -> None:
    layer = site.folder / ".venv"
    packages = thin_venv.packages_in(layer, under)
    if not os.path.lexists(layer):
        thin_venv.write(layer, under)
        (layer / ".gitignore").write_text("*\n")
        for ending in thin_venv.endings(under):
            thin_venv.write_program(layer / f"bin/pip{ending}", _PIP)
    variables.first_on_path(site.env, layer / "bin")
    site.env |= dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(layer))
    # The person's console scripts, pytest among them, start their own interpreter, which must see the layer too.
    for name, own in (("GATEWRIGHT_PYTHON_LAYER", packages), ("GATEWRIGHT_PYTHON_PREFIXES", layer)):
        site.env[name] = os.pathsep.join(filter(None, [str(own), site.env[name]]))
