"""mypy, pyright, ruff and flake8, where the project configures them."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gatewright.domain.report import Finding
from gatewright.gates.project import CannotRun, NewToolMissing, Project, Site
from gatewright.gates.toolchains.protocol import Purpose, Role
from gatewright.gates.toolchains.python.bytecode import date_by_content
from gatewright.gates.toolchains.python.layout import Layout
from gatewright.gates.toolchains.python.requirements import is_manifest
from gatewright.gates.toolchains.python.sections import Tool, table
from gatewright.gates.trees import Tree

_SECONDS = 900
_PYTHON_FILES = (".py", ".pyi")
_MOST_ARGUMENTS = 2000
_Row = tuple[str, int | None, str, str]  # file, line, code, message


@dataclass(frozen=True)
class Checker:
    """One tool, for one project."""

    tool: Tool
    project: Project
    layout: Layout
    arguments: Callable[["Checker", Site, Sequence[str]], list[str]]
    rows: Callable[[str], Iterator[_Row]]

    @property
    def name(self) -> str:
        return self.tool.name

    def reads(self, path: str) -> bool:
        return path.endswith(_PYTHON_FILES) or (self.name in ("mypy", "pyright") and is_manifest(path))

    def settled(self, tree: Tree) -> Tree:
        base, candidate = self.project.base, self.project.candidate
        return self.tool.taken_from(base if self.tool.is_configured(base) else candidate, tree)

    def run(self, site: Site, paths: Sequence[str]) -> list[Finding]:
        if not (program := shutil.which(self.name, path=site.env["PATH"])):
            raise (CannotRun if self.tool.is_configured(self.project.base) else NewToolMissing)(missing(self.name))
        if not any(path.endswith(_PYTHON_FILES) for path in site.tree.paths):
            return []
        files = [f"./{path}" for path in paths if path.endswith(_PYTHON_FILES)]
        if not (arguments := self.arguments(self, site, ["."] if len(files) > _MOST_ARGUMENTS else files)):
            return []
        # The tool is itself written in Python, and must not import the project in place of its own modules.
        roots = [root for root in site.env["GATEWRIGHT_PYTHON_ROOTS"].split(os.pathsep) if root != str(site.folder)]
        env = {"PYTHONPATH": "", "MYPYPATH": os.pathsep.join(roots)}
        outcome = site.run([program, *arguments], timeout=_SECONDS, env=env)
        try:
            rows = list(self.rows(outcome.stdout))
        except (ValueError, LookupError, TypeError):
            rows = None
        # Status 2 means that the tool gave up. That is a finding only if a changed file is the cause.
        gave_up = outcome.code > 1 and not any(site.relative(row[0]) in paths for row in rows or ())
        if rows is None or outcome.timed_out or gave_up or (outcome.code and not rows):
            said = outcome.tail(400).replace(f"{site.folder}/", "")
            raise CannotRun(
                f"{self.name} exited with {outcome.code} and no report. Run it yourself, and mend this: {said}"
            )
        located = ((site.relative(file), line, code, text) for file, line, code, text in rows)
        return [Finding(rule=code, message=text, file=file, line=line) for file, line, code, text in located if file]


def missing(name: str) -> str:
    gate = "types" if name in ("mypy", "pyright") else "lint"
    return (
        f"The project configures {name}, which is not in its environment or on PATH. "
        f"Install it there (`pip install {name}`), or set `enabled = false` under [gates.{gate}] in gatewright.toml."
    )


def _ruff_arguments(_: Checker, site: Site, files: Sequence[str]) -> list[str]:
    options = ["check", "--output-format=json", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude"]
    return [*options, *files] if files else []


def _ruff_rows(output: str) -> Iterator[_Row]:
    for row in json.loads(output):
        yield row["filename"], table(row, "location").get("row"), row["code"] or "invalid-syntax", row["message"]


def _flake8_arguments(_: Checker, site: Site, files: Sequence[str]) -> list[str]:
    # Only when it walks folders does flake8 apply its `exclude` to them.
    return ["--format=\t%(path)s\t%(row)d\t%(code)s\t%(text)s", "."]


def _flake8_rows(output: str) -> Iterator[_Row]:
    for fields in (line.split("\t", 4) for line in output.splitlines()):
        if len(fields) == 5 and fields[2].isdecimal():
            yield fields[1], int(fields[2]), fields[3], fields[4]


def _mypy_arguments(checker: Checker, site: Site, _: Sequence[str]) -> list[str]:
    tree, layout = site.tree, checker.layout
    settings = table(next(checker.tool.parts(tree), {}), "mypy")
    packages = layout.packages(tree)
    loose = [path for path in layout.files(tree, Role.SOURCE) if path.removeprefix("src/").count("/") == 0]
    targets = [f"./{path}" for path in [*packages, *loose]] or ["."]
    date_by_content(site)
    cache = checker.project.repo.work_dir / "mypy" / site.folder.relative_to(checker.project.repo.work_dir)
    cache.mkdir(parents=True, exist_ok=True)
    site.sandbox = site.sandbox and site.sandbox.writing([cache])
    options = ["--output=json", f"--cache-dir={cache}", f"--python-executable={site.env['GATEWRIGHT_PYTHON']}"]
    return options + ([] if settings.keys() & {"files", "packages", "modules"} else targets)


def _mypy_rows(output: str) -> Iterator[_Row]:
    for row in (json.loads(line) for line in output.splitlines() if line.startswith("{")):
        if row["severity"] != "error":
            continue
        if row["line"] < 1:  # about the run itself, such as two modules of one name; nothing was checked
            raise ValueError(row["message"])
        yield row["file"], row["line"], row["code"] or "error", row["message"]


def _pyright_arguments(_: Checker, site: Site, files: Sequence[str]) -> list[str]:
    return ["--outputjson", "--pythonpath", site.env["GATEWRIGHT_PYTHON"]]


def _pyright_rows(output: str) -> Iterator[_Row]:
    rows: list[dict[str, Any]] = json.JSONDecoder().raw_decode(output[output.index("{\n") :])[0]["generalDiagnostics"]
    for row in rows:
        if row["severity"] == "error":
            yield row["file"], table(row, "range", "start").get("line", 0) + 1, row.get("rule", "error"), row["message"]


_TOOLS = (
    ("types", Tool("mypy", ("mypy.ini", ".mypy.ini")), _mypy_arguments, _mypy_rows),
    ("types", Tool("pyright", ("pyrightconfig.json",)), _pyright_arguments, _pyright_rows),
    ("lint", Tool("ruff", (".ruff.toml", "ruff.toml")), _ruff_arguments, _ruff_rows),
    ("lint", Tool("flake8", (".flake8",)), _flake8_arguments, _flake8_rows),
)


def configured(project: Project, layout: Layout, purpose: Purpose) -> list[Checker]:
    return [
        Checker(tool, project, layout, arguments, rows)
        for use, tool, arguments, rows in _TOOLS
        if use == purpose and (tool.is_configured(project.base) or tool.is_configured(project.candidate))
    ]
