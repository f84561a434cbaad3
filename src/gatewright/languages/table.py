"""Every language, as one row. Its folder is imported only when a repository has its files."""

import importlib
import posixpath
from importlib.util import find_spec
from types import ModuleType
from typing import NamedTuple

from gatewright.domain.files import OTHER_MANIFESTS


class Language(NamedTuple):
    name: str  # its folder
    grammars: dict[str, str]  # by the ending of a source file, as ast-grep names them
    manifests: tuple[str, ...]  # the files that make a folder a project
    lists: tuple[str, ...] = ()  # of dependencies; these make a folder a project only beside others
    locks: tuple[str, ...] = ()  # and whatever else only this language's tools read
    runs_beside_a_command: bool = False  # otherwise `[gates.tests] command` takes the place of its runner
    builds_in_place: bool = False  # each checkout keeps its own build, so a second one at once compiles all anew
    runners: tuple[str, ...] = ()  # the commands that test no other language

    def module(self, name: str = "") -> ModuleType:
        return importlib.import_module(".".join(filter(None, (__package__, self.name, name))))

    def optional(self, name: str) -> ModuleType | None:
        """A module that not every language has."""
        return self.module(name) if find_spec(f"{__package__}.{self.name}.{name}") else None

    def is_code(self, path: str) -> bool:
        return path.endswith(tuple(self.grammars))

    def is_manifest(self, path: str) -> bool:
        return posixpath.basename(path) in (*self.manifests, *self.lists)

    def owns(self, path: str) -> bool:
        return self.is_code(path) or self.is_manifest(path) or posixpath.basename(path) in self.locks


_SCRIPTS = dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript")
_TYPED_SCRIPTS = {**dict.fromkeys((".ts", ".mts", ".cts"), "typescript"), ".tsx": "tsx"}
LANGUAGES = (
    Language(
        "python",
        {".py": "python", ".pyi": "python"},
        ("pyproject.toml", "setup.py", "setup.cfg"),
        lists=("requirements.txt", "Pipfile"),
        locks=("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"),
        runs_beside_a_command=True,
        runners=("pytest",),
    ),
    Language(
        "javascript",
        _SCRIPTS | _TYPED_SCRIPTS,
        ("package.json",),
        locks=("package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb"),
        runners=("mocha", "ava", "jest", "vitest", "tap"),
    ),
    Language(
        "go", {".go": "go"}, ("go.mod",), locks=("go.sum", "go.work", "go.work.sum"), runners=("go test", "gotestsum")
    ),
    Language(
        "rust",
        {".rs": "rust"},
        ("Cargo.toml",),
        locks=("Cargo.lock", "rust-toolchain", "rust-toolchain.toml", "clippy.toml"),
        runners=("cargo test", "cargo nextest"),
        builds_in_place=True,
    ),
    Language(
        "java",
        {".java": "java"},
        ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
        locks=("mvnw", "gradlew", "gradle.properties", "gradle.lockfile"),
    ),
)


def is_foreign_code(path: str, to: str) -> bool:
    """Whether this is code of a language other than `to`."""
    return any(language.is_code(path) for language in LANGUAGES if language.name != to)


def is_foreign_manifest(path: str, to: str) -> bool:
    others = (language for language in LANGUAGES if language.name != to)
    return any(language.is_manifest(path) for language in others) or bool(OTHER_MANIFESTS.search(path))
