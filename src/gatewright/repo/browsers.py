"""The Chromium or Chrome that is installed."""

import os
import shutil
from pathlib import Path

from gatewright.repo.sandbox.home import at_home

# The shell is what Playwright itself uses. With no windows to set up, it opens a page in half the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ON_A_MAC = [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Chromium", "Google Chrome")]


def installed(program: str | None = None) -> str | None:
    """The one that the person names; else one on PATH; else the newest that Playwright has downloaded."""
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    downloaded = sorted(map(str, Path(at_home(".cache/ms-playwright")).glob("chromium-*/chrome-linux*/chrome")))
    wanted = [str(Path(program).expanduser())] if program else [*_NAMES, *_ON_A_MAC, *downloaded[-1:]]
    found = [str(Path(each).absolute()) for name in wanted if (each := shutil.which(name, path=path))]
    return min(found, key=_is_a_snap, default=None)


def files_of(program: str | None) -> list[str]:
    """What a sandbox must show for it."""
    return [program, str(Path(program).resolve().parent)] if program else []


def _is_a_snap(program: str) -> bool:
    """One cannot start in a sandbox. Ubuntu's `chromium-browser` only calls it."""
    is_a_stand_in = program.endswith("/chromium-browser") and Path("/snap/bin/chromium").exists()
    return is_a_stand_in or program.startswith("/snap/")
