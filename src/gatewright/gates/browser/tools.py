"""Finds Playwright and a browser."""

from importlib.util import find_spec

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.gates import BrowserSettings
from gatewright.repo import browsers
from gatewright.repo.extras import install_command


def browser(settings: BrowserSettings) -> str:
    """Raises UsageError if it, or Playwright, is missing."""
    if not find_spec("playwright"):
        problem = "[app] is set, and Playwright, which opens its pages, is not installed."
        raise UsageError(problem, f"run `{install_command('browser')}`.")
    if not (found := browsers.installed(settings.program)):
        what = f"{settings.program} is no program." if settings.program else "neither Chromium nor Chrome is on PATH."
        raise UsageError(what, "install one, or give its path as `program` under [gates.browser].")
    return found
