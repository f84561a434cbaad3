"""Each crate is a project, and so is a workspace's root. Examples, benchmarks and fuzzers are none."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from gatewright.languages.protocol import Package
from gatewright.languages.rust import manifests
from gatewright.languages.shared.folders import is_listed
from gatewright.languages.shared.tables import table, words
from gatewright.workspace.trees import Tree

_NOT_TESTED = re.compile(r"(^|/)(examples?|demos?|bench(es|marks?)?|(\w+-)?fuzz)/")


def packages(tree: Tree, folders: Sequence[str]) -> Iterator[Package]:
    for folder in dict.fromkeys([*folders, *(each for root in folders for each in _members(tree, root))]):
        if _NOT_TESTED.search(f"{folder}/"):
            continue
        manifest = manifests.manifest_in(tree, folder)
        needs = dict.fromkeys(_needs(tree, folder, manifest))
        # Any source file may hold tests, and the compiler judges a crate that has none.
        yield Package(folder, tuple(each for each in needs if each != folder), has_tests="package" in manifest)


def _members(tree: Tree, root: str) -> Iterator[str]:
    """Whatever their folders are called, such as `tests/api`."""
    listed = words(table(manifests.manifest_in(tree, root), "workspace").get("members"))
    patterns = [posixpath.join(root, each) for each in listed]
    return (folder for folder in tree.folders_with(manifests.MANIFEST) if is_listed(folder, patterns))


def _needs(tree: Tree, folder: str, manifest: manifests.Tables) -> Iterator[str]:
    root = manifests.workspace_of(tree, folder)
    shared = manifests.manifest_in(tree, root)
    patched = {name: how for registry in table(shared, "patch").values() for name, how in table(registry).items()}
    for name, how in manifests.dependencies(manifest):
        inherited = table(shared, "workspace", "dependencies", name) if table(how).get("workspace") else {}
        ways = ((folder, table(how)), (root, inherited), (root, table(patched, name)))
        yield from [manifests.joined(start, str(way["path"])) for start, way in ways if "path" in way][:1]
