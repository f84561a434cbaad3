"""How to add one of Gatewright's extras to the installation that is running."""

import shlex
import sys
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """An environment that uv made has no pip."""
    python = sys.executable
    installer = [python, "-m", "pip", "install"] if find_spec("pip") else ["uv", "pip", "install", "--python", python]
    return shlex.join([*installer, f"gatewright[{extra}]"])
