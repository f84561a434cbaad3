"""Which of a tree's files its build back end compiles."""

import posixpath
import re

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.python.manifests import Manifests
from gatewright.languages.shared.tables import table
from gatewright.workspace.trees import SUBMODULE, Tree

_SOURCE = re.compile(
    r"\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|pyx|pxd|pxi|rs|f|f90|pyf|mm?|cu|i|zig)(\.in|\.tp)?$", re.IGNORECASE
)
SCRIPTS = ("setup.py", "setup.cfg", "build.py", "hatch_build.py", "pdm_build.py")
_RECIPE = re.compile(r"(^|/)(Cargo\.(toml|lock)|CMakeLists\.txt|[^/]+\.cmake|meson\.build|meson[_.]options(\.txt)?)$")
_COMPILES = re.compile(
    r"Extension\b|ext[-_]modules|cffi_modules|cythonize|maturin|mesonpy|scikit[-_]build|skbuild|setuptools[-_]rust|hooks\.cython"
)
_RUST = re.compile("maturin|rust|cargo", re.IGNORECASE)
_BUILD_TABLES = ("maturin", "scikit-build", "meson-python", "setuptools-rust", "cython")


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and kind_of(path) is not Kind.DOCS


def built_sources(tree: Tree) -> set[str]:
    """The native sources that Gatewright builds before it runs the Python tests."""
    if not any(map(_SOURCE.search, tree.paths)):
        return set()
    folders = (each for each in tree.folders_with("pyproject.toml", "setup.py") if kind_of(f"{each}/") is Kind.CODE)
    return {path for folder in folders for path in Build(Manifests(tree, folder or ".")).compiled()}


class Build:
    """Of one of the tree's own packages."""

    def __init__(self, own: Manifests) -> None:
        self._own, self._tree = own, own.tree
        start = "" if own.folder == "." else f"{own.folder}/"
        self._paths = [path for path in own.tree.paths if path.startswith(start)]
        self.sources = list(filter(is_source, self._paths))
        script = table(own.tool, "poetry").get("build")
        self._scripts = [own.path(name) for name in (*SCRIPTS, str(table(script).get("script", script)))]
        self._settings = [
            table(own.pyproject, "build-system"),
            {key: value for key, value in table(own.tool, "setuptools").items() if key == "ext-modules"},
            [
                f"hooks.{name} {hook}"
                for keys in ((), ("targets", "wheel"))
                for name, hook in table(own.tool, "hatch", "build", *keys, "hooks").items()
            ],
            *(table(own.tool, name) for name in _BUILD_TABLES),
        ]
        self._text = "\n".join([*map(self._tree.text, self._scripts), repr(self._settings)])
        self.compiles = bool(_COMPILES.search(self._text) and (self.sources or "cffi_modules" in self._text))

    def files(self) -> list[str]:
        """The sources, and the files that say how to compile them."""
        cffi = map(self._own.path, re.findall(r"([\w/.-]+\.py):\w+", self._text))
        recipes = [*self._scripts, *cffi, *filter(_RECIPE.search, self._paths)] if self.compiles else []
        return sorted({*self.sources, *(path for path in recipes if path in self._tree)})

    def inputs(self) -> object:
        """All that the extensions depend on."""
        submodules = [entry for entry in self._tree.repository_entries.values() if entry.mode == SUBMODULE]
        return [(path, self._tree.entries[path].blob) for path in self.files()], self.settings(), submodules

    def settings(self) -> object:
        return self._settings if self.compiles else None

    def compiled(self) -> set[str]:
        """A source that nothing names, such as a tool's, is no part of the build."""
        if not self.compiles:
            return set()
        recipes = "\n".join([self._text, *map(self._tree.text, filter(_RECIPE.search, self._paths))])
        rust = {path for path in self.sources if path.endswith(".rs")}
        others = [path for path in self.sources if path not in rust]
        if not re.search(r"\*\.?(c|pyx|f)|(?i:glob)|os\.walk|listdir", recipes):
            included = re.findall(
                r"(?m)^\s*(?:#\s*include|include|cdef extern from|from|cimport)\b.*",
                "\n".join(map(self._tree.text, others)),
            )
            named = set(re.findall(r"[\w-]+", "\n".join([recipes, *included])))
            others = [path for path in others if posixpath.basename(path).partition(".")[0] in named]
        return {*others, *(rust if _RUST.search(recipes) else ())}
