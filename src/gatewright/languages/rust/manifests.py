"""Cargo.toml: what a package needs, and its settings for tests and lints."""

import posixpath
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from gatewright.languages.shared.graphs import reachable
from gatewright.languages.shared.tables import copy_keys, parsed, table, tables, words, written
from gatewright.workspace.trees import Tree

MANIFEST, LOCK = "Cargo.toml", "Cargo.lock"
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_OF_A_TARGET = ("test", "doctest", "harness", "required-features")
_TEST_SETTINGS = (
    "package.autotests",
    *(f"lib.{key}" for key in _OF_A_TARGET),
    "test",
    *(f"profile.{name}.{key}" for name in ("dev", "test") for key in ("debug-assertions", "overflow-checks")),
)
Tables = dict[str, Any]


def manifest_in(tree: Tree, folder: str = "") -> Tables:
    return parsed(MANIFEST, tree.read(posixpath.join(folder, MANIFEST)))


def workspace_of(tree: Tree, folder: str) -> str:
    """The folder that holds this package's lock: that of its workspace, or its own. `tree` is the whole repository."""
    named = table(manifest_in(tree, folder), "package").get("workspace")
    if isinstance(named, str) and joined(folder, named, MANIFEST) in tree:
        return joined(folder, named)
    for above in (folder, *map(str, PurePosixPath(folder).parents)):
        if "workspace" in (manifest := manifest_in(tree, above := joined(above))):
            excluded = (joined(above, each) for each in words(table(manifest, "workspace").get("exclude")))
            if not any(PurePosixPath(folder).is_relative_to(each) for each in excluded):
                return above
    return folder


def lock_of(tree: Tree) -> str:
    """For a package's own tree, its lock's path from the top of the repository."""
    return joined(workspace_of(tree.whole, tree.repo.prefix.rstrip("/")), LOCK)


def joined(*parts: str) -> str:
    """The top is the empty path."""
    return "" if (path := posixpath.normpath(posixpath.join(*parts))) == "." else path


def features(manifest: Tables) -> dict[str, list[str]]:
    """With what each turns on. An optional dependency is one too."""
    own = {name: words(implied) for name, implied in table(manifest, "features").items()}
    taken = {each for implied in own.values() for each in implied}
    optional = (name for name, how in dependencies(manifest) if table(how).get("optional"))
    return {name: [] for name in optional if f"dep:{name}" not in taken} | own


def turned_on(manifest: Tables, chosen: Iterable[str]) -> set[str]:
    """These features, and those that they bring along."""
    offered = {name: [each.partition("/")[0] for each in implied] for name, implied in features(manifest).items()}
    return set(reachable(chosen, lambda name: offered.get(name, ())))


def dependencies(manifest: Tables) -> Iterator[tuple[str, Any]]:
    for holder in (manifest, *table(manifest, "target").values()):
        yield from (each for key in _DEPENDENCIES for each in table(holder, key).items())


def has_harness(manifest: Tables, kind: str, name: str) -> bool:
    """Without one, a target is a program of its own that tells only by its exit status."""
    own = [each for each in tables(manifest.get(kind)) if each.get("name") == name]
    return all(each.get("harness", True) for each in ([table(manifest, "lib")] if kind == "lib" else own))


def with_test_settings(content: bytes | None, settings_from: bytes | None) -> bytes | None:
    now, old = parsed(MANIFEST, content), parsed(MANIFEST, settings_from)
    if not now or not old:
        return content
    copy_keys(old, now, _TEST_SETTINGS)
    for program in tables(now.get("bin")):
        before = next((each for each in tables(old.get("bin")) if each.get("name") == program.get("name")), {})
        copy_keys(before, program, _OF_A_TARGET)
    offered = features(now)
    default, before_default = offered.get("default", []), features(old).get("default", [])
    if dropped := [name for name in before_default if name in offered and name not in default]:
        now["features"] = table(now, "features") | {"default": [*default, *dropped]}
    return content if now == parsed(MANIFEST, content) else written(MANIFEST, now)
