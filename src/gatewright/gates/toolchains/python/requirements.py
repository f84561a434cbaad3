"""What a tree says must be installed."""

import ast
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gatewright.gates.toolchains.python.sections import parsed, table, words
from gatewright.gates.trees import Tree

LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
_REQUIREMENTS_FILE = re.compile(r"(^|/)([\w.-]*(requirements|constraints)[\w.-]*|requirements/[\w.-]+)\.txt$")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "Pipfile.lock", *LOCKS)
# Groups and files for work that no gate does.
_UNNEEDED = re.compile(r"(^|[\W_])(docs?|documentation|examples?|bench\w*|release|publish|build|fixtures)($|[\W_])")


@dataclass(frozen=True)
class Needs:
    requirements: frozenset[tuple[str, str]]  # a line, and the requirements file that it is in ("" for a manifest)
    pins: frozenset[tuple[str, str]]  # from a lock: a name and a version

    @property
    def names(self) -> set[str]:
        return {canonical(found[0]) for line, _ in self.requirements if (found := re.match(r"\w[\w.-]*", line))}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _MANIFESTS or bool(_REQUIREMENTS_FILE.search(path))


def needs_of(tree: Tree) -> Needs:
    files = [path for path in tree.paths if _REQUIREMENTS_FILE.search(path) and not _UNNEEDED.search(path)]
    tree.read_many([*files, *_MANIFESTS])
    project = parsed("pyproject.toml", tree.read("pyproject.toml"))
    declared = [
        *_of_pyproject(project),
        *_of_poetry(table(project, "tool", "poetry")),
        *_of_setup_cfg(parsed("setup.cfg", tree.read("setup.cfg"))),
        *_of_setup_py(tree.text("setup.py")),
        *_of_pipfile(parsed("Pipfile", tree.read("Pipfile"))),
    ]
    own_name = canonical(str(table(project, "project").get("name", "")))
    lines = {(line, "") for line in declared if canonical(re.split(r"[^\w.-]", line)[0]) != own_name}
    lines |= {(line, path) for path in files if path.count("/") < 2 for line in lines_of(tree.text(path))}
    return Needs(frozenset(lines), frozenset(pin for lock in LOCKS for pin in _of_lock(tree.text(lock))))


def _of_groups(groups: dict[str, Any]) -> Iterator[str]:
    for name, lines in groups.items():
        if not _UNNEEDED.search(name):
            yield from words(lines, "\n")


def _of_pyproject(tables: dict[str, Any]) -> Iterator[str]:
    yield from words(table(tables, "project").get("dependencies"))
    yield from words(table(tables, "tool", "uv").get("dev-dependencies"))
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        yield from _of_groups(table(tables, *keys))


def _of_poetry(poetry: dict[str, Any]) -> Iterator[str]:
    groups = [name for name in table(poetry, "group") if not _UNNEEDED.search(name)]
    for keys in (("dependencies",), ("dev-dependencies",), *(("group", name, "dependencies") for name in groups)):
        yield from (_versioned(name, wanted) for name, wanted in table(poetry, *keys).items() if name != "python")


def _of_pipfile(tables: dict[str, Any]) -> Iterator[str]:
    for group in ("packages", "dev-packages"):
        yield from (_versioned(name, wanted) for name, wanted in table(tables, group).items())


def _versioned(name: str, wanted: object) -> str:
    """Poetry's and Pipenv's way to write a version, in pip's."""
    version = str(wanted.get("version", "*") if isinstance(wanted, dict) else wanted).strip()
    if found := re.fullmatch(r"([\^~])\s*((\d+)(?:\.(\d+))?[\w.]*)", version):
        sign, least, major, minor = found.groups()
        series = f"{major}.{minor}" if minor and (sign == "~" or major == "0") else major
        return f"{name}>={least},=={series}.*"
    if version[:1].isdigit():
        return f"{name}=={version}"
    return name + version if version.startswith(("<", ">", "=", "!", "~=")) and "|" not in version else name


def _of_setup_cfg(sections: dict[str, Any]) -> Iterator[str]:
    lines = words(table(sections, "options").get("install_requires"), "\n")
    lines += _of_groups(table(sections, "options.extras_require"))
    return (line for line in lines if not line.startswith(("#", "file:", "%")))


def _of_setup_py(text: str) -> Iterator[str]:
    """The literal requirements. The script is never run."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        return
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg in ("install_requires", "tests_require", "extras_require"):
            try:
                value = ast.literal_eval(named.get(ast.unparse(node.value), node.value))
            except (ValueError, TypeError):
                continue
            yield from _of_groups(value) if isinstance(value, dict) else words(value, "\n")


def lines_of(text: str) -> Iterator[str]:
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").splitlines():
        if bare := re.sub(r"(^|\s)(#|--hash).*", "", line).strip():
            yield bare


def _of_lock(text: str) -> Iterator[tuple[str, str]]:
    """By pattern, as parsing a large lock takes longer than a cached check."""
    pattern = r'^\[\[package\]\]\s+name = "(.+)"\s+version = "(.+)"(\s+source = \{ (?:editable|virtual))?'
    for name, version, is_local in re.findall(pattern, text, re.MULTILINE):
        if not is_local:
            yield canonical(name), version
