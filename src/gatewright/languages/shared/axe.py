"""axe-core, which checks a page's accessibility. Its makers publish it on npm."""

import hashlib
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.text import one_line
from gatewright.languages.protocol import Advice
from gatewright.workspace import environment
from gatewright.workspace.project import CannotRun, Checkout, Project

VERSION = "4.14.1"
_SHA256 = "29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c"
_FILE = ".gatewright-axe.js"
_SECONDS = 120


def script(project: Project) -> Path:
    """Fetched once, from the registry that the base uses. Raises CannotRun."""
    return environment.built(project, project.base, f"axe-core-{VERSION}", _fetch) / _FILE


def diagnose() -> Iterator[Advice]:
    if not shutil.which("npm"):
        text = "No page will be checked for accessibility, as axe-core is fetched with npm."
        yield Advice("warning", "browser", text, "install Node.js.")


def _fetch(checkout: Checkout) -> None:
    options = ("--fetch-retries=0", "--no-update-notifier", f"--pack-destination={checkout.scratch}")
    outcome = checkout.run(["npm", "pack", "--loglevel=error", *options, f"axe-core@{VERSION}"], timeout=_SECONDS)
    if not outcome.ok:
        raise CannotRun(one_line(outcome.stderr, 200) or "npm did not end in time")
    with tarfile.open(checkout.scratch / f"axe-core-{VERSION}.tgz") as archive:
        member = archive.extractfile("package/axe.min.js")
        code = member.read() if member else b""
    if hashlib.sha256(code).hexdigest() != _SHA256:
        raise CannotRun("the registry's copy is not the one that its makers published")
    (checkout.folder / _FILE).write_bytes(code)
