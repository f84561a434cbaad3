"""Finds Playwright and a browser."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.gates import BrowserSettings
from gatewright.repo.extras import install_command
from gatewright.repo.sandbox.home import at_home

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ON_A_MAC = [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Chromium", "Google Chrome")]


def browser(settings: BrowserSettings) -> str:
    """Raises UsageError if it, or Playwright, is missing."""
    if not find_spec("playwright"):
        problem = "[app] is set, and Playwright, which opens its pages, is not installed."
        raise UsageError(problem, f"run `{install_command('browser')}`.")
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    downloaded = sorted(map(str, Path(at_home(".cache/ms-playwright")).glob("chromium-*/chrome-linux*/chrome")))
    wanted = [str(Path(settings.program).expanduser())] if settings.program else [*_NAMES, *_ON_A_MAC, *downloaded[-1:]]
    found = [os.path.abspath(each) for name in wanted if (each := shutil.which(name, path=path))]  # noqa: PTH100
    if not found:
        what = f"{settings.program} is no program." if settings.program else "neither Chromium nor Chrome is on PATH."
        raise UsageError(what, "install one, or give its path as `program` under [gates.browser].")
    return min(found, key=_is_a_snap)


def _is_a_snap(program: str) -> bool:
    """Ubuntu's `chromium-browser` only starts one."""
    return program.startswith("/snap/") or (
        program.endswith("/chromium-browser") and Path("/snap/bin/chromium").exists()
    )
