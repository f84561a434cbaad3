"""Which package manager installs a folder, and which versions its lock file pins."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.grouping import grouped
from gatewright.languages.javascript import manifest, workspaces
from gatewright.languages.shared.tables import table
from gatewright.workspace.trees import Tree

# What each manager leaves in node_modules to say what it has installed.
RECORDS = {
    ".package-lock.json": "npm",
    ".pnpm/lock.yaml": "pnpm",
    ".yarn-integrity": "yarn",
    ".yarn-state.yml": "yarn",
}
_NAME = r"((?:@[^/\s]+/)?[^@/\s'\"]+)"
# By pattern, as parsing a large YAML file takes seconds.
_PINS = {
    "pnpm": rf"""^  ['"]?/?{_NAME}[@/](\d+\.\d+\.\d+[\w.+-]*?)(?:_.*|\(.*)?['"]?:""",
    "yarn": rf'^"?(?:[^\s,]+@npm:(?=[^\s,]+@))?{_NAME}@.*:\r?\n  version:? "?([^"\s]+)',
    "bun": rf'^\s+"[^"]+": \["{_NAME}@(\d[^"]*)"',
}


def _locks_in(whole: Tree, folder: str) -> list[str]:
    return [lock for lock in manifest.LOCKS if posixpath.join(folder, lock) in whole]


def manager_of(whole: Tree, folder: str) -> str:
    """Of two lock files, the one that the person installs from counts."""
    named = str(manifest.read(whole, folder).get("packageManager")).partition("@")[0]
    if named in manifest.LOCKS.values():
        return named
    locked = [manifest.LOCKS[lock] for lock in _locks_in(whole, folder)]
    if posixpath.join(folder, manifest.PNPM_WORKSPACE) in whole:
        locked.append("pnpm")
    used = [name for record, name in RECORDS.items() if (whole.repo.top / folder / "node_modules" / record).exists()]
    return [*(name for name in locked if name in used), *locked, *used, "npm"][0]


def roots(whole: Tree, folders: list[str]) -> Iterator[str]:
    """Where to install. A workspace's members are installed with it."""
    around = list[str]()
    for folder in folders:
        above = [each for each in around if Path(folder).is_relative_to(each)]
        # The managers ignore a member's own lock.
        is_member = any(not _locks_in(whole, folder) or workspaces.lists(whole, each, folder) for each in above)
        around += [folder] * (is_workspace := workspaces.is_workspace(whole, folder))
        if not is_member and (is_workspace or manifest.declared(manifest.read(whole, folder))):
            yield folder


def text_of(whole: Tree, folder: str) -> str:
    manager = manager_of(whole, folder)
    locks = (lock for lock in _locks_in(whole, folder) if manifest.LOCKS[lock] == manager)
    return next((whole.text(posixpath.join(folder, lock)) for lock in locks), "")


def pins(whole: Tree, folder: str) -> dict[str, set[str]]:
    manager, text = manager_of(whole, folder), text_of(whole, folder)
    pairs = _of_npm(manifest.parse(text.encode())) if manager == "npm" else re.findall(_PINS[manager], text, re.M)
    return {name: set(versions) for name, versions in grouped(pairs).items()}


def _of_npm(lock: manifest.Manifest) -> Iterator[tuple[str, str]]:
    """The first format nests its entries under `dependencies`."""
    flat = table(lock, "packages")
    for place, value in (flat or table(lock, "dependencies")).items():
        entry = table(value)
        if "version" in entry and ("node_modules/" in place or not flat):
            yield str(entry.get("name", place.rpartition("node_modules/")[2])), str(entry["version"])
        if not flat:
            yield from _of_npm(entry)
