"""What each file of a Maven or Gradle build is, and which file a class comes from."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from gatewright.domain.files import Kind, kind_of
from gatewright.domain.grouping import grouped
from gatewright.languages.protocol import Role
from gatewright.workspace.trees import Tree

# The build compiles these too, and the same reports tell of them.
CODE = (".java", ".kt", ".groovy", ".scala")
_MANIFEST = re.compile(r"(^|/)(pom\.xml|[^/]+\.gradle(\.kts)?|gradle\.(properties|lockfile)|[^/]*\.versions\.toml)$")
_BUILD_LOGIC = ("buildSrc/", "build-logic/")
_LAUNCHER = re.compile(r"(mvnw|gradlew|\.mvn/(maven|jvm)\.config)")
_SOURCE_SET = re.compile(r"((?:.*?/)??)src/(main|it|test\w*|\w+Test|jmh)/([^/]+)")
_NO_PRODUCT = re.compile(r"(^|/)(\.[^/]+|examples?|samples?|benchmarks?|docs?)/")
_HAS_TESTS = re.compile(rb"@([\w.]*Test|TestFactory|TestTemplate)\b|\bextends\s+\w*TestCase\b")
_TEST_NAME = re.compile(r"/(Test[A-Z]\w*|\w*(Tests?|TestCase|Spec))\.\w+$")
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)", re.MULTILINE)


class Layout:
    def __init__(self, base: Tree, candidate: Tree) -> None:
        self._trees = (base, candidate)

    def role(self, path: str) -> Role | None:
        if path.startswith(_BUILD_LOGIC):
            return Role.MANIFEST
        if found := _SOURCE_SET.match(path):  # a package may have any name, such as "example" or "test"
            module, source_set, folder = found.groups()
            if source_set == "jmh" or _NO_PRODUCT.search(module):
                return None
            is_code = path.endswith(CODE) and folder != "resources"
            if source_set == "main" and kind_of(module) is not Kind.TESTS:
                return Role.SOURCE if is_code else None
            return Role.TEST if is_code and self._is_a_test(path) else Role.SUPPORT
        if _MANIFEST.search(path):
            return Role.MANIFEST
        if _LAUNCHER.fullmatch(path):
            return Role.SETTINGS
        if not path.endswith(CODE) or _NO_PRODUCT.match(path):
            return None
        if kind_of(path) is Kind.TESTS:
            return Role.TEST if self._is_a_test(path) else Role.SUPPORT
        return Role.SOURCE

    def files(self, tree: Tree, *roles: Role) -> list[str]:
        return [path for path in tree.paths if self.role(path) in roles]

    def _is_a_test(self, path: str) -> bool:
        return bool(_TEST_NAME.search(path)) or any(has_tests(tree, path) for tree in self._trees)


def has_tests(tree: Tree, path: str) -> bool:
    """Of its own, as against a suite, or a class that only inherits them."""
    return bool(_HAS_TESTS.search(tree.read(path) or b""))


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


class Classes:
    """A file's folder need not match its package, and two modules may have a class of one name."""

    def __init__(self, tree: Tree, paths: Sequence[str]) -> None:
        self._tree, self._paths = tree, [path for path in paths if path.endswith(CODE)]

    @cached_property
    def by_package(self) -> dict[str, list[str]]:
        declared = ((_PACKAGE.search(content), path) for path, content in self._tree.read_many(self._paths).items())
        return grouped((package[1].decode() if package else "", path) for package, path in declared)

    def names(self) -> dict[str, str]:
        """Each file's main class, as a path without an ending."""
        packages = self.by_package.items()
        return {path: posixpath.join(*package.split("."), stem(path)) for package, paths in packages for path in paths}

    def file_named(self, package: str, name: str, near: str) -> str | None:
        return _nearest((path for path in self.by_package.get(package, ()) if path.endswith(f"/{name}")), near)

    def file_of(self, qualified_name: str, near: str) -> str | None:
        package, _, name = qualified_name.partition("$")[0].rpartition(".")
        paths = self.by_package.get(package, ())
        declaring = (path for path in paths if re.search(rf"\bclass\s+{re.escape(name)}\b", self._tree.text(path)))
        return _nearest((path for path in paths if stem(path) == name), near) or _nearest(declaring, near)


def _nearest(paths: Iterable[str], near: str) -> str | None:
    return max(paths, key=lambda path: len(posixpath.commonpath([path, near])), default=None)
