"""Installs a tree's packages in a checkout of Gatewright's own."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from gatewright.languages.javascript import copies, locks, manifest
from gatewright.languages.javascript.fit import Misfit
from gatewright.languages.shared.tables import table
from gatewright.repo.folders import remove
from gatewright.repo.process import NOT_FOUND
from gatewright.workspace.environment import INSTALL_SECONDS
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

# Lock files are followed, and not enforced: a dependency that only package.json names is installed too.
_ARGUMENTS = {
    "npm": ("install", "--include=dev", "--no-audit", "--no-fund"),
    # From version 11, it fails over each build script that it leaves out, though a project may never have needed one.
    "pnpm": ("install", "--no-frozen-lockfile", "--config.strict-dep-builds=false"),
    "yarn": ("install",),
    "bun": ("install",),
}
_ENV = {"CI": "true", "YARN_NODE_LINKER": "node-modules", "YARN_ENABLE_IMMUTABLE_INSTALLS": "false"}


def install(checkout: Checkout, whole: Tree, top: Path, root: str, misfits: Sequence[Misfit]) -> None:
    """In the folder `root` of the checkout at `top`. `misfits` are what is wrong with the person's installation."""
    manager = locks.manager_of(whole, root)
    if manager == "npm":
        _start_from(whole.repo.top.resolve(), top, root, misfits)
    command = [*_program(manager, manifest.read(whole, root), checkout), *_ARGUMENTS[manager]]
    outcome = checkout.run(command, timeout=INSTALL_SECONDS, env=_ENV, at=top / root)
    if not outcome.ok:
        fix = f"Install {manager}" if outcome.code == NOT_FOUND or command[0] != manager else "Correct package.json"
        raise CannotRun(f"`{manager} install` failed. {fix}, or set `setup` under [environment].\n{outcome.tail()}")


def _program(manager: str, own: manifest.Manifest, checkout: Checkout) -> list[str]:
    """A manager that is not on PATH comes from the registry, in the version that the project names."""
    if manager == "npm" or shutil.which(manager, path=checkout.env["PATH"]):
        return [manager]
    version = str(own.get("packageManager", "")).partition("@")[2].partition("+")[0] or "latest"
    package = "@yarnpkg/cli-dist" if manager == "yarn" and not version.startswith(("1.", "latest")) else manager
    return ["npx", "--yes", f"--package={package}@{version}", manager]


def _start_from(source: Path, top: Path, root: str, misfits: Sequence[Misfit]) -> None:
    """npm keeps what fits of the person's packages, and fetches only the rest."""
    modules = Path(root, "node_modules")
    record = source / modules / ".package-lock.json"
    if not record.exists() or not (top / root).resolve().is_relative_to(top):
        return
    remove(top / modules)
    copies.copy(source, top, modules)
    wrong = [each.place for each in misfits if each.place and each.place.is_relative_to(source / modules)]
    for place in wrong:
        remove(top / place.relative_to(source))
    # npm believes its record only while that is whole, and the newest file there.
    installed = manifest.parse(record.read_bytes())
    kept = {place: each for place, each in table(installed, "packages").items() if (top / root / place).exists()}
    (top / modules / record.name).write_text(json.dumps(installed | {"packages": kept}))
