"""package.json, which holds the dependencies and the test runner's settings side by side."""

import json
import posixpath
import re
from typing import Any

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.shared.tables import table, yaml_table
from gatewright.workspace.trees import Tree

NAME, PNPM_WORKSPACE = "package.json", "pnpm-workspace.yaml"
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
}
# Only their package manager knows what these do to an installation.
OPAQUE = ("bun.lockb", ".pnpmfile.cjs", ".npmrc", ".yarnrc", ".yarnrc.yml")
INSTALL_FILES = (*LOCKS, *OPAQUE, PNPM_WORKSPACE, "bunfig.toml")
ARCHIVES = (".tgz", ".tar.gz", ".tar")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_BUN_KEYS = ("patchedDependencies", "trustedDependencies", "catalog", "catalogs")
_INSTALL_KEYS = (*_DEPENDENCY_KEYS, "overrides", "resolutions", "pnpm", "workspaces", *_BUN_KEYS)
INSTALL_SCRIPTS = ("preinstall", "install", "postinstall")
RUNNER_KEYS = ("scripts", "jest", "mocha", "ava")
_SHOWCASE = re.compile(r"(^|/)(node_modules|examples?|demos?|playgrounds?|templates?|fixtures?|benchmarks?|website)/")

Manifest = dict[str, Any]


def parse(content: bytes | None) -> Manifest:
    """Empty if the file is missing or broken; Node.js then says what is wrong with it."""
    try:
        return table(json.loads(content or b"{}"))
    except ValueError:
        return {}


def read(tree: Tree, folder: str = "") -> Manifest:
    return parse(tree.read(posixpath.join(folder, NAME)))


def scripts(manifest: Manifest) -> dict[str, str]:
    return {name: text for name, text in table(manifest, "scripts").items() if isinstance(text, str)}


def declared(manifest: Manifest) -> dict[str, str]:
    return {name: str(wanted) for key in _DEPENDENCY_KEYS for name, wanted in table(manifest, key).items()}


def missing_entries(tree: Tree, folder: str) -> list[str]:
    """The files by which the package is imported, and that only a build makes."""
    own = read(tree, folder)
    entries = re.findall(r"[\w./-]+\.[cm]?js\b", str([own.get(key) for key in ("exports", "main", "module")]))
    return [each for each in entries if posixpath.normpath(posixpath.join(folder, each)) not in tree]


def packages(tree: Tree) -> list[str]:
    """The folders of the project's own packages, the outer first; "" is the project's folder."""
    found = (path for path in tree.paths if posixpath.basename(path) == NAME)
    own = (path for path in found if kind_of(path) is Kind.CODE and not _SHOWCASE.search(path))
    return sorted(map(posixpath.dirname, own))


def depends_on(tree: Tree, package: str) -> bool:
    return any(package in declared(read(tree, folder)) for folder in packages(tree))


def install_settings(tree: Tree, folder: str) -> Manifest:
    """Overrides and catalogs, wherever the package manager keeps them."""
    own = read(tree, folder)
    of_pnpm = tree.text(posixpath.join(folder, PNPM_WORKSPACE))
    return own | table(own, "workspaces") | table(own, "pnpm") | (yaml_table(of_pnpm) if of_pnpm else {})


def archive(folder: str, wanted: str) -> str | None:
    """The path of the tarball that a dependency of the package in `folder` is installed from."""
    is_local = wanted.endswith(ARCHIVES) and "://" not in wanted
    return posixpath.normpath(posixpath.join(folder, wanted.removeprefix("file:"))) if is_local else None


def patches(tree: Tree) -> list[str]:
    return [path for path in tree.paths if path.endswith(".patch") and "/patches/" in f"/{path}"]


def installed_by(path: str, content: bytes) -> object:
    """The part of a manifest or a lock file that decides what is installed."""
    name = posixpath.basename(path)
    if name == NAME:
        manifest = parse(content)
        return [manifest.get(key) for key in _INSTALL_KEYS], [scripts(manifest).get(key) for key in INSTALL_SCRIPTS]
    if LOCKS.get(name) == "npm" and (entries := table(parse(content).get("packages"))):
        return {place: entry for place, entry in entries.items() if "node_modules/" in place}
    return content
