"""Reads the groups of requirements from a Python project's manifests, each line as pip would take it."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from gatewright.languages.shared.tables import parsed, table, words
from gatewright.workspace.trees import Tree

MAIN = "main:"  # other groups are `extra:NAME`, `group:NAME`, `file:PATH` and `runner:NAME`
UNKNOWN = object()  # a value that only running setup.py would tell
_SETS_UP = re.compile("setup$|^dict$")
Groups = Iterator[tuple[str, list[str]]]


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(line: str) -> str:
    """The distribution that a requirement names. A bare path or address names none."""
    found = re.match(r"(\w[\w.-]*)\s*($|[\[(<>=!~;@])", line)
    return canonical(found[1]) if found else ""


class Manifests:
    """Those in one folder of a tree."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree, self.folder = tree, folder
        self.pyproject, self.setup_cfg = self.parsed("pyproject.toml"), self.parsed("setup.cfg")
        self.tool = table(self.pyproject, "tool")

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def text(self, name: str) -> str:
        return self.tree.text(self.path(name))

    def parsed(self, name: str) -> dict[str, Any]:
        return parsed(name, self.tree.read(self.path(name)))

    @cached_property
    def setup_py(self) -> dict[str, Any]:
        """The arguments of `setup()`. The script is never run."""
        try:
            nodes = list(ast.walk(ast.parse(self.text("setup.py"))))
        except (SyntaxError, ValueError):
            return {}
        named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        calls = (each for each in nodes if isinstance(each, ast.Call) and _SETS_UP.search(ast.unparse(each.func)))
        arguments: dict[str, Any] = {}
        for keyword in (each for call in calls for each in call.keywords):
            arguments[keyword.arg or "**"] = UNKNOWN
            with suppress(ValueError, TypeError):
                arguments[keyword.arg or "**"] = ast.literal_eval(named.get(ast.unparse(keyword.value), keyword.value))
        return arguments

    def field(self, key: str) -> Any:
        """A field of the project's metadata, from whichever manifest has it."""
        tables = (table(self.pyproject, "project"), table(self.tool, "poetry"), table(self.setup_cfg, "metadata"))
        return next((each[key] for each in (*tables, self.setup_py) if key in each), None)

    @property
    def name(self) -> str:
        return name if isinstance(name := self.field("name"), str) else ""

    def groups(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for reader in (self._of_pyproject, self._of_poetry, self._of_setuptools, self._of_pipfile):
            for group, lines in reader():
                kind, _, name = group.partition(":")
                found[f"{kind}:{canonical(name)}"] += lines
        return dict(found)

    def _of_pyproject(self) -> Groups:
        project = table(self.pyproject, "project")
        yield MAIN, self._sourced(project.get("dependencies"))
        yield "group:dev", self._sourced(table(self.tool, "uv").get("dev-dependencies"))
        for name, lines in table(project, "optional-dependencies").items():
            yield f"extra:{name}", self._sourced(lines)
        groups = table(self.pyproject, "dependency-groups") | table(self.tool, "pdm", "dev-dependencies")
        for name, lines in groups.items():
            included = (table(line).get("include-group") for line in (lines if isinstance(lines, list) else ()))
            yield f"group:{name}", [*self._sourced(lines), *(f"--group {each}" for each in included if each)]

    def _sourced(self, lines: object) -> list[str]:
        """With the paths and addresses that uv keeps in a table of its own."""
        sources = {canonical(name): table(source) for name, source in table(self.tool, "uv", "sources").items()}
        return [_placed(line, sources.get(name_in(line), {})) for line in words(lines)]

    def _of_poetry(self) -> Groups:
        poetry = table(self.tool, "poetry")
        tables = {f"group:{name}": table(group, "dependencies") for name, group in table(poetry, "group").items()}
        for group, each in [*tables.items(), ("group:dev", table(poetry, "dev-dependencies"))]:
            yield group, [_versioned(name, wanted) for name, wanted in each.items()]
        for name, wanted in table(poetry, "dependencies").items():
            if table(wanted).get("optional"):
                extras = (extra for extra, names in table(poetry, "extras").items() if name in words(names))
                yield from ((f"extra:{extra}", [_versioned(name, wanted)]) for extra in extras)
            elif name != "python":
                yield MAIN, [_versioned(name, wanted)]

    def _of_pipfile(self) -> Groups:
        pipfile = self.parsed("Pipfile")
        for group, key in ((MAIN, "packages"), ("group:dev", "dev-packages")):
            yield group, [_versioned(name, wanted) for name, wanted in table(pipfile, key).items()]

    def _of_setuptools(self) -> Groups:
        dynamic = table(self.tool, "setuptools", "dynamic")
        yield MAIN, [f"-r {file}" for file in words(table(dynamic, "dependencies").get("file"))]
        for name, files in table(dynamic, "optional-dependencies").items():
            yield f"extra:{name}", [f"-r {file}" for file in words(table(files).get("file"))]
        for options in (table(self.setup_cfg, "options"), self.setup_py):
            yield MAIN, _listed(options.get("install_requires"))
            yield "group:test", _listed(options.get("tests_require"))
        extras = table(self.setup_cfg, "options.extras_require") | table(self.setup_py, "extras_require")
        for name, lines in extras.items():
            yield f"extra:{name}", _listed(lines)


def _listed(value: object) -> list[str]:
    lines = (line for line in words(list(value) if isinstance(value, tuple) else value, "\n") if line[:1] not in "#%")
    return [re.sub(r"\s#.*", "", re.sub(r"^file:\s*", "-r ", line)) for line in lines]


def _placed(line: str, source: dict[str, Any]) -> str:
    revision = next((f"@{source[key]}" for key in ("rev", "ref", "tag", "branch") if key in source), "")
    git = f"git+{str(source['git']).removeprefix('git+')}{revision}" if "git" in source else None
    if not (place := git or source.get("path") or source.get("url") or source.get("file")):
        return line
    requirement, _, marker = line.partition(";")
    inner = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    return f"{re.split('[(<>=!~@]', requirement)[0].strip()} @ {place}{inner}" + (f" ;{marker}" if marker else "")


def _versioned(name: str, wanted: object) -> str:
    """Poetry's and Pipenv's way to write a requirement, in pip's."""
    options = table(wanted)
    extras = f"[{','.join(words(options['extras']))}]" if options.get("extras") else ""
    version = options.get("version", "*") if options or isinstance(wanted, list) else wanted
    pythons = (re.match(r"(\D+)(.+)", each) for each in _specifiers(str(options.get("python", "*"))))
    markers = [
        *(f"python_full_version {each[1]} '{each[2]}'" for each in pythons if each),
        *([f"({options['markers']})"] if "markers" in options else []),
        *([f"sys_platform == '{options['platform']}'"] if "platform" in options else []),
        *(f"{key} {options[key]}" for key in ("sys_platform", "os_name", "platform_system") if key in options),
    ]
    line = name + extras + ",".join(_specifiers(str(version))) + (f"; {' and '.join(markers)}" if markers else "")
    return _placed(line, options)


def _specifiers(version: str) -> Iterator[str]:
    for sign, number in re.findall(r"([<>=!~^]*)\s*(\d[\w.*+!-]*)", "" if "|" in version else version):
        if sign in ("^", "~"):
            major, minor = [*number.split("."), ""][:2]
            yield f">={number}"
            yield f"=={major}.{minor}.*" if minor.isdecimal() and (sign == "~" or major == "0") else f"=={major}.*"
        else:
            yield f"{'==' if sign in ('', '=') else sign}{number}"
