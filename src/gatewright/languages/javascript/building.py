"""The `build` scripts of a project's packages."""

import posixpath
from collections.abc import Sequence
from functools import partial

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.javascript import manifest, workspaces
from gatewright.languages.protocol import Build
from gatewright.languages.shared.running import run_runner
from gatewright.languages.shared.tables import with_keys
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

# npm runs a script whichever manager installed the packages, and never installs first.
_COMMAND = ("npm", "run", "--silent", "--no-update-notifier", "--force", "build")
_ENV = {"NO_COLOR": "1", "NEXT_TELEMETRY_DISABLED": "1", "ASTRO_TELEMETRY_DISABLED": "1"}


def builds(tree: Tree, changed: Sequence[str]) -> list[Build]:
    """A workspace's script answers for its packages. Otherwise each is built that is touched, or needs one that is."""
    scripts = {folder: manifest.scripts(manifest.read(tree, folder)) for folder in manifest.packages(tree)}
    if not any("build" in own for own in scripts.values()) or not (paths := list(filter(_may_be_built, changed))):
        return []
    for above in workspaces.around(tree.outer, tree.root.rstrip("/")):
        if "build" in manifest.scripts(manifest.read(tree.outer, above)):
            return []
    is_workspace = workspaces.is_workspace(tree, "")
    touched = {folder for folder in scripts if any(path.startswith(f"{folder}/".lstrip("/")) for path in paths)}
    # The lock, settings that they share, or another project that they need.
    if any((is_workspace and "/" not in path) or path.startswith("../") for path in paths):
        touched = set(scripts)
    found = []
    for folder in [""] if is_workspace and "build" in scripts.get("", ()) else scripts:
        needed = workspaces.needed_by(tree, folder, scripts if folder else ())
        if "build" in scripts[folder] and touched.intersection(needed):
            steps = (scripts[folder].get(name) for name in ("prebuild", "build", "postbuild"))
            in_order = (*workspaces.siblings_needed(tree), *needed)
            built = [each for each in in_order if "build" in manifest.scripts(manifest.read(tree.around, each))]
            run = partial(_run, tree.around, built)
            name = f"npm run build in {folder}" if folder else "npm run build"
            found.append(Build(posixpath.join(folder, manifest.NAME), name, run, " && ".join(filter(None, steps))))
    return found


def _may_be_built(path: str) -> bool:
    """Pages of prose may be a site's content, and `tsc` compiles tests too."""
    kind = kind_of(path)
    return kind not in (Kind.RULES, Kind.INFRASTRUCTURE) and not (kind is Kind.DOCS and "/" not in path)


def _run(tree: Tree, folders: list[str], checkout: Checkout, timeout: float) -> Outcome:
    """In order, up to the first that fails. With the scripts of `tree`, whichever tree is checked out."""
    for folder in folders:
        path = posixpath.join(folder, manifest.NAME)
        content = with_keys(path, checkout.tree.around.read(path), tree.read(path), ["scripts"])
        with checkout.replaced(path, content or b""):
            if not (outcome := run_runner(checkout, _COMMAND, timeout, _ENV, folder)).ok:
                break
    return outcome
