"""Gives a checkout its node_modules: from an installation that fits its tree, but with its own copy of the project."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

from gatewright.languages.javascript import copies, installing, locks, manifest, prisma, workspaces
from gatewright.languages.javascript.fit import Fit, Misfit
from gatewright.languages.javascript.imports import CODE
from gatewright.languages.shared import optional
from gatewright.languages.shared.folders import innermost
from gatewright.repo import shelves
from gatewright.repo.folders import remove
from gatewright.workspace import environment
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_MARK = ".gatewright"
# These write beside their own code, or refuse a package that lies outside the project.
_NEED_A_COPY = frozenset(
    ("next", "nuxt", "astro", "@sveltejs/kit", "prisma", "@prisma/client", "expo", "react-native", "patch-package")
)
# With these, Vitest loads files as a browser would, and serves none from outside the project.
_BROWSERS = frozenset(("jsdom", "happy-dom", "@vitest/browser", "@vitest/browser-playwright"))
_VITE_SETTINGS = re.compile(r"(^|/)vite(st)?\.[\w.]+$")
# pnpm refuses to change an installation whose record names another store, as the person's does in a sandbox.
_BOUND_TO_THEIR_PLACE = (".modules.yaml", ".pnpm-workspace-state.json", ".pnpm-workspace-state-v1.json")
_found: WeakKeyDictionary[Tree, dict[str, tuple[Path, set[Path] | None]]] = WeakKeyDictionary()


def dependencies(tree: Tree) -> str:
    whole, folders = tree.whole, _packages(tree)
    names = (manifest.NAME, *manifest.INSTALL_FILES)
    files = whole.read_many(posixpath.join(folder, name) for folder in folders for name in names)
    brought = [path for path in whole.paths if path.endswith(manifest.ARCHIVES) and _is_named(path, files)]
    blobs = [(path, whole.entries[path]) for path in (*brought, *manifest.patches(whole))]
    return digest([(path, manifest.installed_by(path, content)) for path, content in files.items()], blobs)


def _is_named(path: str, files: dict[str, bytes]) -> bool:
    name = posixpath.basename(path).encode(errors="replace")
    return any(name in content for content in files.values())


def fingerprint(project: Project) -> object:
    folders = (project.repo.top / folder / "node_modules" for folder in _packages(project.candidate))
    # Not the folder itself, in which the person's own test runs keep their caches.
    return stamp(*(folder / record for folder in folders for record in (*locks.RECORDS, ".bun", ".bin")))


def link(project: Project, checkout: Checkout) -> None:
    whole, folders = checkout.tree.whole, _packages(checkout.tree)
    if not list(locks.roots(whole, folders)):
        return
    checkout.env["pnpm_config_verify_deps_before_run"] = "false"  # or `pnpm run` would install over what it is lent
    installation, declared = _installation(project, checkout)
    source = next(folder for folder in (installation, *installation.parents) if (folder / ".git").exists())
    top = top_of(checkout.folder, project.repo.prefix)
    # A dev server serves no file from outside the project.
    is_copied = checkout.is_an_agents or bool(project.policy.app) or _needs_a_copy(whole, folders)
    mark = digest(str(source), dependencies(checkout.tree), is_copied)
    for folder in sorted({*manifest.packages(whole), *folders}):
        modules = Path(folder, "node_modules")
        is_there = (top / folder).is_dir() and (top / folder).resolve().is_relative_to(top.resolve())
        if not (is_there and (source / modules).is_dir()) or _is_in_place(top / modules, mark):
            continue
        remove(top / modules)
        entries = {str(entry.relative_to(source / modules)): entry for entry in _entries(source / modules)}
        # Yarn and pnpm install a copy of a folder, where npm links to it.
        wanted = manifest.declared(manifest.read(whole, folder)).items()
        local = {name: top / folder / place[5:] for name, place in wanted if place.startswith(("file:", "link:"))}
        local = {name: place for name, place in local.items() if place.is_dir() and name in entries}
        hidden = _undeclared(project, entries, declared)
        if is_copied:
            with shelves.reused(project.repo, top, modules):
                copies.copy(source, top, modules, without={*hidden, *local, *_BOUND_TO_THEIR_PLACE})
        else:
            # A real folder of links, so that the caches that tools keep in node_modules stay out of the installation.
            (top / modules).mkdir(parents=True)
            local = {
                name: _redirected(entry, source, top) for name, entry in entries.items() if name not in hidden
            } | local
        for name, place in local.items():
            (top / modules / name).parent.mkdir(exist_ok=True)
            (top / modules / name).symlink_to(place)
        (top / modules / _MARK).write_text(mark)
        if is_copied:
            prisma.renew_client(project, checkout, top / modules)


def _packages(tree: Tree) -> list[str]:
    """The project's packages and the workspaces around it, from the top of the repository."""
    parts = tree.repo.prefix.split("/")[:-1]
    around = ["/".join(parts[:depth]) for depth in range(len(parts))]
    inside = [(tree.repo.prefix + folder).rstrip("/") for folder in manifest.packages(tree)]
    folders = [folder for folder in around if posixpath.join(folder, manifest.NAME) in tree.repository_entries] + inside
    if tree.outer is tree:
        return folders
    # The projects of one workspace share an installation.
    return sorted({*folders, *(member for folder in folders for member in workspaces.members(tree.whole, folder))})


def _needs_a_copy(whole: Tree, folders: list[str]) -> bool:
    manifests = [manifest.read(whole, folder) for folder in folders]
    names = {name for own in manifests for name in manifest.declared(own)}
    if names & _NEED_A_COPY or ("vitest" in names and names & _BROWSERS):
        return True
    scripts = (text for own in manifests for text in manifest.scripts(own).values())
    settings = (whole.text(path) for path in whole.paths if _VITE_SETTINGS.search(path))
    return any("--typecheck" in text for text in scripts) or any("typecheck" in text for text in settings)


def _installation(project: Project, checkout: Checkout) -> tuple[Path, set[Path] | None]:
    """A folder in a checkout whose node_modules fit the given tree.

    If that is the person's, also those of its packages that the tree asks for.
    """
    if checkout.installed:
        return checkout.installed, None
    key, known = dependencies(checkout.tree), _found.setdefault(project.base, {})
    if key in known:
        return known[key]
    whole, folders = checkout.tree.whole, _packages(checkout.tree)
    base, others = project.base.whole, [each.whole for each in (project.base, project.candidate, project.head)]
    roots = list(locks.roots(whole, folders))
    is_installed = any((project.repo.top / folder / "node_modules").is_dir() for folder in folders)
    installed_with = {root: [each for each in folders if innermost(each, roots) == root] for root in roots}
    fits = {root: Fit(whole, base, others, root, installed_with[root]) for root in roots}
    if is_installed:
        roots = [root for root in roots if _is_in_use(root, whole, base)]
    misfits = {root: fits[root].misfits() for root in roots} if is_installed else {}
    wrong: list[Misfit] = [misfit for each in misfits.values() for misfit in each]

    def install(fresh: Checkout) -> None:
        for root in roots:
            project.progress(f"installing dependencies with {locks.manager_of(whole, root)}")
            installing.install(fresh, whole, top_of(fresh.folder, project.repo.prefix), root, misfits.get(root, []))

    folder = None
    is_untouched = key == dependencies(project.base) == dependencies(project.candidate)
    if wrong and is_untouched and all(misfit.is_drift for misfit in wrong):
        folder = optional.built(project, checkout, f"node-{key}", install, [misfit.name for misfit in wrong])
        if not folder:
            return project.repo.project, None
    elif wrong or not is_installed:
        folder = environment.built(project, checkout.tree, f"node-{key}", install)
    reached = {place for fit in fits.values() for place in fit.reached} if not folder else None
    known[key] = (folder or project.repo.project, reached)
    return known[key]


def _is_in_use(root: str, whole: Tree, base: Tree) -> bool:
    """A package that the person has never installed, such as a site for the docs, stays so until it is needed."""
    own = manifest.read(whole, root)
    is_changed = manifest.declared(own) != manifest.declared(manifest.read(base, root))
    return is_changed or "test" in manifest.scripts(own) or (whole.repo.top / root / "node_modules").is_dir()


def _undeclared(project: Project, entries: dict[str, Path], declared: set[Path] | None) -> set[str]:
    """Packages that only the person has, and that the change starts to use."""
    if declared is None:
        return set()
    base, candidate = project.base, project.candidate
    changed = [path for path, _ in candidate.entries.items() - base.entries.items() if CODE.search(path)]
    new = _imported(candidate, changed) & entries.keys()
    new = {name for name in new if (real := entries[name].resolve()) not in declared and "node_modules" in real.parts}
    return new and new - _imported(base, [path for path in base.paths if CODE.search(path)])


def _imported(tree: Tree, paths: list[str]) -> set[str]:
    pattern = r"""\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+/)?\w[\w.-]*)"""
    return {name for path in paths for name in re.findall(pattern, tree.text(path))}


def _is_in_place(target: Path, mark: str) -> bool:
    """What an agent or the person has installed in a worktree stays, until the tree's own dependencies change."""
    if target.is_symlink():
        return False
    if (target / _MARK).is_file():
        return (target / _MARK).read_bytes() == mark.encode()
    return any(not entry.is_symlink() for pattern in ("[!.@]*", ".pnpm", ".bun") for entry in target.glob(pattern))


def _entries(modules: Path) -> Iterator[Path]:
    for entry in modules.iterdir():
        if entry.name.startswith("@") or entry.name == ".bin":
            yield from entry.iterdir()
        elif entry.name == ".pnpm":  # pnpm's programs are scripts that look there, from where they are started
            yield from filter(Path.is_dir, entry.iterdir())
        elif not entry.name.startswith("."):
            yield entry


def _redirected(entry: Path, source: Path, top: Path) -> Path:
    """A link to one of the repository's own packages leads to the checkout's copy."""
    if not entry.is_symlink() or not (real := entry.resolve()).is_relative_to(source.resolve()):
        return entry
    inside = real.relative_to(source.resolve())
    return entry if "node_modules" in inside.parts else top / inside
