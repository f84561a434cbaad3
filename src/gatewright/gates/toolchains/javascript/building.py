"""The `build` scripts of a project's packages."""

import posixpath
from collections.abc import Sequence
from functools import partial

from gatewright.domain.files import Kind, kind_of
from gatewright.gates.project import Site
from gatewright.gates.toolchains.javascript import manifest
from gatewright.gates.toolchains.protocol import Build
from gatewright.gates.toolchains.running import run_runner
from gatewright.gates.trees import Tree
from gatewright.repo.process import Outcome

# npm runs a script whichever manager installed the packages, and never installs first.
_COMMAND = ("npm", "run", "--silent", "--no-update-notifier", "--force", "build")
_ENV = {"NO_COLOR": "1", "NEXT_TELEMETRY_DISABLED": "1", "ASTRO_TELEMETRY_DISABLED": "1"}


def builds(tree: Tree, changed: Sequence[str]) -> list[Build]:
    """The top's script, which answers for a workspace's packages; and that of every other package that is touched."""
    scripts = {folder: manifest.scripts(manifest.read(tree, folder)) for folder in manifest.packages(tree)}
    paths = [path for path in changed if _may_be_built(path)]
    is_workspace = "pnpm-workspace.yaml" in tree or bool(manifest.read(tree).get("workspaces"))
    folders = [folder for folder, own in scripts.items() if "build" in own]
    if is_workspace:  # its packages import one another
        folders = [""] if "" in folders else folders
    else:
        folders = [folder for folder in folders if any(path.startswith(f"{folder}/".lstrip("/")) for path in paths)]
    return [
        Build(
            posixpath.join(folder, manifest.NAME),
            "npm run build" + f" in {folder}" * bool(folder),
            partial(_run, tree, folder),
            " && ".join(
                scripts[folder][name] for name in ("prebuild", "build", "postbuild") if name in scripts[folder]
            ),
        )
        for folder in (folders if paths else ())
    ]


def _may_be_built(path: str) -> bool:
    """Pages of prose may be a site's content, and `tsc` compiles tests too."""
    kind = kind_of(path)
    return kind not in (Kind.RULES, Kind.INFRASTRUCTURE) and not (kind is Kind.DOCS and "/" not in path)


def _run(tree: Tree, folder: str, site: Site, timeout: float) -> Outcome:
    """With the scripts of `tree`, whichever tree the site holds."""
    path = posixpath.join(folder, manifest.NAME)
    with site.replaced(path, manifest.with_keys(site.tree.read(path), tree.read(path), ("scripts",)) or b""):
        return run_runner(site, _COMMAND, timeout, _ENV, folder)
