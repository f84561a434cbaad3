"""uv's workspaces."""

import posixpath
from collections.abc import Iterator

from gatewright.languages.python.manifests import Manifests
from gatewright.languages.shared.folders import is_listed
from gatewright.languages.shared.tables import table, words
from gatewright.workspace.trees import Tree


def lists(workspace: Manifests, folder: str) -> bool:
    """Whether a folder of the same tree is one of the workspace's members."""
    prefix, listed = f"/{workspace.tree.repo.prefix}", table(workspace.tool, "uv", "workspace")
    place = posixpath.relpath(prefix + folder, prefix + workspace.folder)
    return is_listed(place, words(listed.get("members"))) and not is_listed(place, words(listed.get("exclude")))


def members(workspace: Manifests) -> Iterator[str]:
    return (folder for folder in workspace.tree.folders_with("pyproject.toml") if folder and lists(workspace, folder))


def above(tree: Tree) -> Manifests | None:
    """The workspace of which this project is a member."""
    folders = (Manifests(tree.around, folder) for folder in tree.folders_above)
    return next((each for each in folders if lists(each, ".")), None)
