"""What each file of a package is to cargo."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from gatewright.languages.protocol import Role
from gatewright.languages.rust import manifests, modules
from gatewright.languages.rust.cargo import SETTINGS
from gatewright.languages.rust.items import MARKS_A_TEST, ONLY_IN_TESTS
from gatewright.languages.shared.tables import table, tables
from gatewright.languages.table import is_foreign_code
from gatewright.workspace.trees import Tree

TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
_BESIDE_THE_PRODUCT = re.compile(r"(examples|benches|target|vendor)/|(.*/)?(\.|(\w+-)?fuzz/)")
_TEST_DATA = re.compile(r"(^|/)(test_?data|fixtures|proptest-regressions)/|\.snap$")
_TEST_ROOT = re.compile(r"tests/[^/]+(/main)?\.rs")
# Another language's tests run this code, and cargo's do not.
_BINDING = re.compile(r"#\[(pyfunction|pymethods|pymodule|napi|neon::|wasm_bindgen\b|uniffi::export|rustler::nif)")
_BRIDGES = {"pyo3", "napi", "neon", "magnus", "rustler"}


class Layout:
    """The base decides, and the candidate for the files that it adds."""

    def __init__(self, base: Tree, candidate: Tree) -> None:
        self._trees = base, candidate
        self._conditions: dict[str, dict[str, str]] = {}

    def role(self, path: str) -> Role | None:
        if path in (manifests.MANIFEST, manifests.LOCK):
            return Role.MANIFEST
        if path in (*SETTINGS, *TOOLCHAIN_FILES):
            return Role.SETTINGS
        if not path.endswith(".rs"):
            is_data = _TEST_DATA.search(path) or path.startswith("tests/")
            return Role.SUPPORT if is_data and not is_foreign_code(path, "rust") else None
        tree = next((tree for tree in self._trees if path in tree), self._trees[1])
        if (kind := self._named.get(path)) == "test" or _TEST_ROOT.fullmatch(path):
            return Role.TEST
        if kind is None and (path.startswith("tests/") or ONLY_IN_TESTS.search(self.conditions(tree).get(path, ""))):
            return Role.TEST if any(MARKS_A_TEST.search(each.text(path)) for each in self._trees) else Role.SUPPORT
        is_aside = kind not in ("lib", "bin") and (kind or _BESIDE_THE_PRODUCT.match(path))
        return None if is_aside or _BINDING.search(tree.text(path)) else Role.SOURCE

    def conditions(self, tree: Tree) -> dict[str, str]:
        if tree.id not in self._conditions:
            self._conditions[tree.id] = modules.conditions(tree)
        return self._conditions[tree.id]

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        """The changed files' own tests first, then the tests below them, then the integration tests."""
        changed = [path for path in paths if self.role(path)]
        with_tests = (
            path for path in tree.paths if path.endswith(".rs") and self.role(path) and _has_tests(tree.text(path))
        )
        below = tuple(f"{path.removesuffix('.rs').removesuffix('/mod').removesuffix('/lib')}/" for path in changed)
        is_shared = any(self.role(path) is not Role.TEST for path in changed)
        near = (path for path in with_tests if path in changed or (is_shared and path.startswith((*below, "tests/"))))
        return sorted(near, key=lambda path: (path not in changed, path.startswith("tests/")))

    @cached_property
    def _named(self) -> dict[str, str]:
        """The kind of each target whose file a manifest names."""
        found = {}
        for manifest in map(manifests.manifest_in, reversed(self._trees)):
            found[str(table(manifest, "package").get("build", "build.rs"))] = "build"
            for kind in ("example", "bench", "test", "bin", "lib"):
                targets = (*tables(manifest.get(kind)), table(manifest, kind))
                found |= {posixpath.normpath(str(each["path"])): kind for each in targets if "path" in each}
        return found


def is_only_an_extension(tree: Tree) -> bool:
    """Of another language, whose tests build and judge it. `cargo test` may not even link it."""
    if _BRIDGES.isdisjoint(name for name, _ in manifests.dependencies(manifests.manifest_in(tree))):
        return False
    return not any(MARKS_A_TEST.search(tree.text(path)) for path in tree.paths if path.endswith(".rs"))


def _has_tests(text: str) -> bool:
    return bool(MARKS_A_TEST.search(text) or re.search(r"//[/!]\s*```", text))
