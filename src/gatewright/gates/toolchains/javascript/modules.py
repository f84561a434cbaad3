"""Gives a checkout its node_modules: links to an installation elsewhere, but to its own copy of the project."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gatewright.gates import environment
from gatewright.gates.cache import digest, stamp
from gatewright.gates.project import CannotRun, Project, Site
from gatewright.gates.toolchains.javascript import manifest
from gatewright.gates.trees import Tree
from gatewright.repo.folders import remove
from gatewright.repo.process import NOT_FOUND

_MARK = ".gatewright"
_INSTALL_SECONDS = 1800
# Lock files are followed, and not enforced: a dependency that only package.json names is installed too.
_INSTALL = {
    "npm": ("npm", "install", "--include=dev", "--no-audit", "--no-fund"),
    "pnpm": ("pnpm", "install", "--no-frozen-lockfile"),
    "yarn": ("yarn", "install"),
}
_INSTALL_ENV = {"CI": "true", "YARN_NODE_LINKER": "node-modules", "YARN_ENABLE_IMMUTABLE_INSTALLS": "false"}


def dependencies(tree: Tree) -> str:
    whole = _whole(tree)
    names = (manifest.NAME, *manifest.INSTALL_FILES)
    files = whole.read_many(posixpath.join(folder, name) for folder in _packages(tree) for name in names)
    patches = [entry for path, entry in tree.entries.items() if path.startswith("patches/")]
    return digest([(path, manifest.installed_by(path, content)) for path, content in files.items()], patches)


def fingerprint(project: Project) -> object:
    folders = (project.repo.top / folder / "node_modules" for folder in _packages(project.candidate))
    # Not the folder itself, in which the person's own test runs keep their caches.
    records = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".bin")
    return stamp(*(folder / record for folder in folders for record in records))


def link(project: Project, site: Site) -> None:
    if not any(_needs_modules(_whole(site.tree), folder) for folder in _packages(site.tree)):
        return
    source, top = _top(project, _installation(project, site)), _top(project, site.folder)
    whole = _whole(site.tree)
    manifests = {folder: manifest.read(whole, folder) for folder in manifest.packages(whole)}
    for folder, own in manifests.items():
        if (source / folder / "node_modules").is_dir():
            # Yarn and pnpm install a copy of a folder, where npm links to it.
            wanted = manifest.declared(own).items()
            local = {name: top / folder / place[5:] for name, place in wanted if place.startswith(("file:", "link:"))}
            _mirror(source, top, Path(folder, "node_modules"), {n: p for n, p in local.items() if p.is_dir()})


def _whole(tree: Tree) -> Tree:
    return Tree(replace(tree.repo, prefix=""), tree.id) if tree.repo.prefix else tree


def _top(project: Project, folder: Path) -> Path:
    return folder.parents[project.repo.prefix.count("/") - 1] if project.repo.prefix else folder


def _packages(tree: Tree) -> list[str]:
    """The project's packages and the workspaces around it, from the top of the repository."""
    parts = tree.repo.prefix.split("/")[:-1]
    around = ["/".join(parts[:depth]) for depth in range(len(parts))]
    inside = [(tree.repo.prefix + folder).rstrip("/") for folder in manifest.packages(tree)]
    return [folder for folder in around if posixpath.join(folder, manifest.NAME) in tree.repository_entries] + inside


def _needs_modules(whole: Tree, folder: str) -> bool:
    own = manifest.read(whole, folder)
    return bool(manifest.declared(own) or own.get("workspaces"))


def _installation(project: Project, site: Site) -> Path:
    """The project's folder in a checkout whose node_modules fit the site's tree."""
    if site.installed:
        return site.installed
    key = dependencies(site.tree)
    installed = any((project.repo.top / folder / "node_modules").is_dir() for folder in _packages(site.tree))
    if installed and key == dependencies(project.head):
        return project.repo.project
    return environment.built(project, site.tree, f"node-{key}", lambda fresh: _install(project, fresh))


def _install(project: Project, site: Site) -> None:
    for folder, manager in _installs(site.tree):
        project.progress(f"installing dependencies with {manager}")
        there = replace(site, folder=_top(project, site.folder) / folder)
        outcome = there.run(_INSTALL[manager], timeout=_INSTALL_SECONDS, env=_INSTALL_ENV)
        if not outcome.ok:
            fix = f"Install {manager}" if outcome.code == NOT_FOUND else "Correct package.json"
            raise CannotRun(f"`{manager} install` failed. {fix}, or set `setup` under [environment].\n{outcome.tail()}")


def _installs(tree: Tree) -> Iterator[tuple[str, str]]:
    """Where to install, and with what. A workspace's members are installed with it."""
    whole, workspaces = _whole(tree), list[str]()
    for folder in _packages(tree):
        own = manifest.read(whole, folder)
        locked = [manager for lock, manager in manifest.LOCKS.items() if posixpath.join(folder, lock) in whole]
        is_workspace = own.get("workspaces") or posixpath.join(folder, "pnpm-workspace.yaml") in whole
        is_member = not locked and any(Path(folder).is_relative_to(workspace) for workspace in workspaces)
        workspaces += [folder] * bool(is_workspace)
        if not is_member and (is_workspace or manifest.declared(own)):
            named = str(own.get("packageManager")).partition("@")[0]
            yield folder, named if named in _INSTALL else next(iter(locked), "npm")


def _mirror(source: Path, top: Path, modules: Path, local: dict[str, Path]) -> None:
    """A real folder of links, so that what tools write into node_modules stays out of the installation."""
    target, mark = top / modules, top / modules / _MARK
    is_installation = not target.is_symlink() and any(not entry.is_symlink() for entry in target.glob("[!.@]*"))
    if is_installation or (mark.exists() and mark.read_text() == str(source)):
        return
    remove(target)
    target.mkdir(parents=True)
    for entry in _entries(source / modules):
        name = entry.relative_to(source / modules)
        (target / name).parent.mkdir(exist_ok=True)
        (target / name).symlink_to(local.get(str(name)) or _redirected(entry, source, top))
    mark.write_text(str(source))


def _entries(modules: Path) -> Iterator[Path]:
    for entry in modules.iterdir():
        if entry.name.startswith("@") or entry.name == ".bin":
            yield from entry.iterdir()
        elif not entry.name.startswith("."):
            yield entry


def _redirected(entry: Path, source: Path, top: Path) -> Path:
    """A link to one of the repository's own packages leads to the checkout's copy."""
    if not entry.is_symlink() or not (real := entry.resolve()).is_relative_to(source.resolve()):
        return entry
    inside = real.relative_to(source.resolve())
    return entry if "node_modules" in inside.parts else top / inside
