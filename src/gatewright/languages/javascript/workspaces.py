"""Which packages belong to a workspace, and which of them need one another."""

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath

from gatewright.languages.javascript import manifest
from gatewright.languages.shared.folders import inside, is_listed
from gatewright.languages.shared.tables import table, words, yaml_table
from gatewright.workspace.trees import Tree


def is_workspace(tree: Tree, folder: str) -> bool:
    return (
        bool(manifest.read(tree, folder).get("workspaces")) or posixpath.join(folder, manifest.PNPM_WORKSPACE) in tree
    )


def lists(tree: Tree, workspace: str, folder: str) -> bool:
    """Whether one of the workspace's patterns names this folder."""
    place, patterns = posixpath.relpath(folder or ".", workspace or "."), _patterns(tree, workspace)
    return is_listed(place, patterns) and not is_listed(place, (each[1:] for each in patterns if each.startswith("!")))


def around(whole: Tree, folder: str) -> list[str]:
    """The workspaces that list this folder."""
    above = ("" if each.name == "" else str(each) for each in PurePosixPath(folder).parents)
    return [each for each in above if lists(whole, each, folder)]


def members(whole: Tree, workspace: str) -> list[str]:
    found = inside(workspace, whole.folders_with(manifest.NAME))
    return [folder for folder in found if lists(whole, workspace, folder)] if is_workspace(whole, workspace) else []


def siblings_needed(tree: Tree) -> list[str]:
    """The other projects' packages that this project's depends on, each after its own."""
    return needed_by(tree.around, "", manifest.packages(tree.around))[:-1] if tree.root else []


def needed_by(tree: Tree, folder: str, among: Iterable[str]) -> list[str]:
    """The packages that this one depends on, however indirectly, each after its own, and itself last."""
    by_name = {manifest.read(tree, each).get("name"): each for each in among}
    seen, ordered = set[str](), list[str]()

    def visit(package: str) -> None:
        if package not in seen:
            seen.add(package)
            for name in sorted(by_name.keys() & manifest.declared(manifest.read(tree, package)).keys(), key=str):
                visit(by_name[name])
            ordered.append(package)

    visit(folder)
    return ordered


def _patterns(tree: Tree, workspace: str) -> list[str]:
    listed = manifest.read(tree, workspace).get("workspaces")
    if text := tree.text(posixpath.join(workspace, manifest.PNPM_WORKSPACE)):
        listed = yaml_table(text)
    return words(table(listed).get("packages", listed))
