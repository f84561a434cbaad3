"""Where a Python project keeps its source and its tests."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from gatewright.domain.files import SOURCE_CODE, Kind, kind_of
from gatewright.languages.protocol import Role
from gatewright.languages.python.requirements import is_manifest
from gatewright.languages.python.sections import COVERAGE, PYTEST
from gatewright.languages.shared.tables import parsed, table, tables, words
from gatewright.workspace.trees import Tree

_TEST_NAMES = ("test_*.py", "*_test.py")
_UNITTEST_CLASS = re.compile(rb"^class \w+\(.*TestCase\b|^\s+(async )?def test_\w+\(self\)", re.MULTILINE)
_LIKE_TESTS = re.compile(r"[\w-]+_tests/|(.*?/)??(tests_\w+|(integration|functional|acceptance|e2e)_tests)/")
_SHOWCASES = "docs?|examples?|samples|demos?|bench(marks?)?"
_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", *PYTEST.own_files)
# Python that is not the product: it builds, documents or shows it.
_BESIDE_THE_PRODUCT = re.compile(rf"^({_SHOWCASES}|\.\w+)/|(^|/)(node_modules|site-packages)/")
# A tool's file has the tool's name, and speaks of the tool.
_TOOLS = {
    "setup.py": rb"setuptools|distutils|skbuild|\bsetup\(",
    "noxfile.py": rb"\bnox\b",
    "toxfile.py": rb"\btox\b",
    "fabfile.py": rb"\b(fabric|invoke)\b",
    "hatch_build.py": rb"\bhatchling\b",
    "manage.py": rb"(?i)\b(django|flask)",
}
_MIGRATIONS = re.compile(r"(^|/)(migrations|alembic/versions)/")
_MIGRATION = re.compile(rb"\b(alembic|yoyo|class Migration|def (upgrade|migrate|forwards?))\b|\A\s*\Z")
_DECLARES_TESTS = re.compile(
    rb"^\s*((async )?def test|class Test|test\w* *=)|pytest|unittest|TestCase|doctest|import \*", re.M
)
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def pytest_options(tree: Tree) -> dict[str, Any]:
    part = next(PYTEST.parts(tree), {})
    options = table(part, "pytest") or table(part, "tool:pytest")
    return table(options, "ini_options") or options


class Layout:
    def __init__(self, base: Tree, candidate: Tree) -> None:
        self.home = _home(base if any(path.endswith(".py") for path in base.paths) else candidate)
        options = pytest_options(self.at_home(base if PYTEST.is_configured(self.at_home(base)) else candidate))
        self.test_names = words(options.get("python_files")) or list(_TEST_NAMES)
        self.pythonpath = words(options.get("pythonpath"))  # from `home`
        folders = (posixpath.normpath(self.home + path) for path in words(options.get("testpaths")))
        # `testpaths` may also name the source, for its doctests.
        self._test_folders = tuple(f"{folder}/" for folder in folders if re.search("test|spec|check", folder))
        self._libraries = tuple(f"{folder}/" for folder in _shipped_test_packages(base))
        self._trees = (base, candidate)
        self._has_package = any(
            path.endswith("/__init__.py") and kind_of(path) is Kind.CODE for path in base.around.paths
        )
        self.role, self._imported = cache(self._role), cache(self._imported_in)
        self._is_a_feature = cache(self._is_used_as_source)

    def at_home(self, tree: Tree) -> Tree:
        """The tree as seen from the folder in which the tests are run."""
        return Tree(replace(tree.repo, prefix=tree.repo.prefix + self.home), tree.id) if self.home else tree

    def _role(self, path: str) -> Role | None:
        folder, name = posixpath.split(path)
        among_tests = self._is_among_tests(f"{folder}/")
        if name in PYTEST.own_files or name in COVERAGE.own_files:
            return Role.SETTINGS
        is_a_namesake = name in _TOOLS and not among_tests and not self._is_a_tools_file(path)
        if (is_manifest(path) or name == "tox.ini") and not (among_tests and "/" in folder) and not is_a_namesake:
            return Role.MANIFEST
        if not path.endswith(".py"):
            return Role.SUPPORT if among_tests and not SOURCE_CODE.search(path) else None
        if self._holds_tests(path, name) and (
            among_tests or self._says(path, _DECLARES_TESTS) or not self._is_imported(path)
        ):
            return Role.TEST
        if name == "conftest.py" or (among_tests and not path.startswith(self._libraries)):
            return Role.SUPPORT
        return None if self._is_aside(path) and not self._is_imported(path) else Role.SOURCE

    def _is_aside(self, path: str) -> bool:
        return bool(
            (self._has_package and path.startswith(f"{self.home}scripts/"))
            or _BESIDE_THE_PRODUCT.search(path.removeprefix(self.home))
            or (posixpath.basename(path) in _TOOLS and self._is_a_tools_file(path))
            or (_MIGRATIONS.search(path) and self._says(path, _MIGRATION))
        )

    def _is_a_tools_file(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        in_package = f"{folder}/" != (self.home or "/") and any(f"{folder}/__init__.py" in tree for tree in self._trees)
        is_django = name == "manage.py" and self._says(path, re.compile(b"execute_from_command_line"))
        return is_django or (not in_package and self._says(path, re.compile(_TOOLS[name])))

    def _says(self, path: str, pattern: re.Pattern[bytes]) -> bool:
        """The base's text decides, so that a change cannot pass source off as something else."""
        content = next((tree.read(path) for tree in self._trees if path in tree), None)
        return bool(pattern.search(content or b""))

    def _is_imported(self, path: str) -> bool:
        """Whether the source takes code from this file, which makes it source wherever it lies."""
        return self._module(path) in self._imported(self._trees[1])

    def _module(self, path: str) -> str:
        return path.removeprefix(self.home).removeprefix("src/").removesuffix(".py").replace("/", ".")

    def _imported_in(self, tree: Tree) -> set[str]:
        code = (path for path in tree.paths if path.endswith(".py") and kind_of(path) is Kind.CODE)
        users = (path for path in code if not (path.startswith(self._test_folders) or _LIKE_TESTS.match(path)))
        sources = (path for path in users if not self._is_aside(path))
        return {name for path in sources for name in _imports(path.removeprefix(self.home), tree.text(path))}

    def _is_among_tests(self, folder: str) -> bool:
        if kind_of(folder) is Kind.TESTS or folder.startswith(self._test_folders):
            return True
        return bool((found := _LIKE_TESTS.match(folder)) and not self._is_a_feature(found[0]))

    def _is_used_as_source(self, folder: str) -> bool:
        """Such as `ab_tests`, which the source imports, or `lab_tests`, which Django does. The base decides."""
        base, candidate = self._trees
        tree = base if any(path.startswith(folder) for path in base.paths) else candidate
        has_tests = any(self.is_named_as_test(path) for path in tree.paths if path.startswith(folder))
        is_loaded_by_name = folder.count("/") > 1 and not has_tests
        is_an_app = any(f"{folder}{name}.py" in tree for name in ("apps", "views", "migrations/__init__"))
        is_imported = any(f"{name}.".startswith(self._module(folder)) for name in self._imported(tree))
        return is_loaded_by_name or is_an_app or is_imported

    def is_named_as_test(self, path: str) -> bool:
        name = posixpath.basename(path)
        return name != "__init__.py" and any(
            fnmatchcase(each, glob) for each in (name, path) for glob in self.test_names
        )

    def _holds_tests(self, path: str, name: str) -> bool:
        if self.is_named_as_test(path) or path in ("test.py", "tests.py"):
            return True
        # unittest takes any name that starts with "test", but a library's `tests.py` may be source.
        if not (name == "tests.py" or (name.startswith("test") and self._is_among_tests(path.removesuffix(name)))):
            return False
        return any(_UNITTEST_CLASS.search(tree.read(path) or b"") for tree in self._trees)

    def files(self, tree: Tree, *roles: Role) -> list[str]:
        return [path for path in tree.paths if path.endswith(".py") and self.role(path) in roles]

    def packages(self, tree: Tree) -> list[str]:
        """The folders of the source's outermost packages."""
        folders = {posixpath.dirname(path) for path in self.files(tree, Role.SOURCE) if path.endswith("/__init__.py")}
        return sorted(folder for folder in folders if folders.isdisjoint(map(str, Path(folder).parents)))

    def roots(self, tree: Tree, installed: Sequence[str]) -> list[str]:
        """The folders that the project's modules are imported from. `installed` holds the environment's folders."""
        roots = [self.home + root for root in _declared_roots(self.at_home(tree))]
        for path in self.files(tree, Role.SOURCE):
            if (found := re.match(r"((?:.*/)?src)/", path)) and f"{found[1]}/__init__.py" not in tree:
                roots += [found[1]] if found[1] == f"{self.home}src" or f"{found[1][:-3]}pyproject.toml" in tree else []
        for package in self.packages(tree):
            parent = posixpath.dirname(package)
            is_nested = any(f"{parent}/".startswith(f"{root}/") for root in roots)
            if not is_nested and parent.count("/") < 3 and _is_a_copy(package, installed):
                roots.append(parent)
        return list(dict.fromkeys(posixpath.normpath(root) for root in [*roots, self.home, "."]))

    def top_level_names(self, tree: Tree, roots: Sequence[str]) -> set[str]:
        starts = ["" if root == "." else f"{root}/" for root in roots]
        inner = (
            path[len(start) :] for path in self.files(tree, Role.SOURCE) for start in starts if path.startswith(start)
        )
        return {path.partition("/")[0].removesuffix(".py") for path in inner}


def _imports(path: str, text: str) -> Iterator[str]:
    package = path.removeprefix("src/").split("/")[:-1]
    for origin, names in _IMPORT.findall(text):
        dots = len(origin) - len(origin.lstrip("."))
        parts = [*(package[: len(package) - dots + 1] if dots else ()), *filter(None, origin.split("."))]
        yield ".".join(parts)
        yield from (".".join([*parts, name]) for name in re.findall(r"[\w.]+", names))


def _home(tree: Tree) -> str:
    """The subfolder, with its slash, that holds the Python project if there is none at the top."""
    tests = [path for path in tree.paths if path.endswith(".py") and kind_of(path) is Kind.TESTS]
    if not tests or any(mark in tree for mark in _MARKS):
        return ""
    parts = posixpath.commonpath([posixpath.dirname(path) for path in tests]).split("/")
    folders = [f"{'/'.join(parts[:depth])}/" for depth in range(1, len(parts) + 1)]
    folders = [folder for folder in folders if kind_of(folder) is not Kind.TESTS]
    marked = [folder for folder in folders if any(folder + mark in tree for mark in _MARKS)]
    # With no settings anywhere, it is the folder around `tests`, unless Python imports that from the top.
    runs_at_the_top = any(name in tree for name in ("requirements.txt", "conftest.py", "manage.py"))
    around = folders[-1:] if len(folders) < len(parts) and not runs_at_the_top else []
    plain = [folder for folder in around if f"{folder}__init__.py" not in tree and not folder.endswith("src/")]
    return next(iter(marked or plain), "")


def _is_a_copy(package: str, installed: Sequence[str]) -> bool:
    """Whether a package is also installed, and not just vendored under a name that is."""
    files = (Path(folder, posixpath.basename(package), "__init__.py") for folder in installed)
    return "vendor" not in package and any(file.exists() for file in files)


def _shipped_test_packages(tree: Tree) -> Iterator[str]:
    """A package such as `django.test` is source: it lies inside another, and holds no tests."""
    for path in tree.paths:
        folder = path.removesuffix("/__init__.py")
        is_inner = folder.endswith("/test") and f"{posixpath.dirname(folder)}/__init__.py" in tree
        if is_inner and not any(other.startswith(f"{folder}/test_") for other in tree.paths):
            yield folder


def above_packages(tree: Tree, path: str) -> str:
    """The nearest folder around this file that is no package."""
    return next((str(folder) for folder in Path(path).parents if str(folder / "__init__.py") not in tree), ".")


def import_roots(tree: Tree) -> list[str]:
    """The folders that another project imports this one's modules from."""
    has_src = any(path.startswith("src/") for path in tree.entries) and "src/__init__.py" not in tree
    return list(dict.fromkeys([*_declared_roots(tree), *["src"] * has_src])) or ["."]


def _declared_roots(tree: Tree) -> Iterator[str]:
    tool = table(parsed("pyproject.toml", tree.read("pyproject.toml")), "tool")
    declared = [
        *words(table(tool, "setuptools", "package-dir").get("")),
        *words(table(tool, "setuptools", "packages", "find").get("where")),
        *words(table(tool, "maturin").get("python-source")),
        *map(posixpath.dirname, words(table(tool, "hatch", "build", "targets", "wheel").get("packages"))),
        *(str(each.get("from", "")) for each in tables(table(tool, "poetry").get("packages"))),
    ]
    return (root for root in declared if root not in ("", ".") and not root.startswith(("/", "..")))
