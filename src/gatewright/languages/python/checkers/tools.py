"""Each checker's command line and report."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gatewright.languages.protocol import Purpose
from gatewright.languages.python.sections import Tool
from gatewright.languages.shared.tables import table

Row = tuple[str, int | None, str, str]  # file, line, code, message
_MYPY_ERROR = re.compile(r"^(?:(.+?)(?::(\d+))?(?::\d+)*: )?error: (.*?)(?:  \[([\w-]+)\])?$", re.MULTILINE)
_TY_ERROR = re.compile(r"^(.+?):(\d+):\d+: error\[([\w-]+)\]:? (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Kind:
    settings: Tool
    purpose: Purpose
    rows: Callable[[str], Iterator[Row]]
    options: tuple[str, ...]  # for a report that can be read
    dropped: str  # the project's options that would change that report, or the files
    python_option: str = ""
    command: tuple[str, ...] = ()
    program: str = ""  # where it goes by another tool's settings

    @property
    def name(self) -> str:
        return self.program or self.settings.name


def _ruff_rows(output: str) -> Iterator[Row]:
    for row in json.loads(output):
        yield row["filename"], table(row, "location").get("row"), row["code"] or "invalid-syntax", row["message"]


def _flake8_rows(output: str) -> Iterator[Row]:
    for fields in (line.split("\t", 4) for line in output.splitlines()):
        if len(fields) == 5 and fields[2].isdecimal():
            yield fields[1], int(fields[2]), fields[3], fields[4]


def _mypy_rows(output: str) -> Iterator[Row]:
    """From its text, as it writes JSON only since 1.11."""
    for file, line, message, code in _MYPY_ERROR.findall(output):
        if not line and not code:  # about the run itself, such as two modules of one name; nothing was checked
            raise ValueError(message)
        yield file, int(line or 0) or None, code or "error", message


def _pyright_rows(output: str) -> Iterator[Row]:
    rows: list[dict[str, Any]] = json.JSONDecoder().raw_decode(output[output.index("{\n") :])[0]["generalDiagnostics"]
    for row in rows:
        if row["severity"] != "information":
            code = row.get("rule", "error") if row["severity"] == "error" else WARNING
            yield row["file"], table(row, "range", "start").get("line", 0) + 1, code, row["message"]


def _ty_rows(output: str) -> Iterator[Row]:
    for file, line, code, message in _TY_ERROR.findall(output.replace(": warning[", f": error[{WARNING}] [")):
        yield file, int(line), code, message


WARNING = "warning"  # the code of a row that counts only if it makes the tool fail
_PYRIGHT_PATHS = ("extraPaths", "stubPath", "venvPath", "venv", "pythonVersion", "+include")
_RUFF_PATHS = ("src", "namespace-packages", "target-version")
_ISORT_PATHS = tuple(
    f"{start}isort.known-{kind}" for start in ("", "lint.") for kind in ("first-party", "third-party", "local-folder")
)
_MYPY_PATHS = ("mypy_path", "namespace_packages", "explicit_package_bases", "python_version", "+files", "+packages")
KINDS = (
    Kind(
        Tool("mypy", ("mypy.ini", ".mypy.ini"), _MYPY_PATHS),
        "types",
        _mypy_rows,
        ("--no-pretty", "--show-error-codes", "--no-color-output", "--show-absolute-path"),
        r"--(pretty|install-types|non-interactive|junit-\w+|[\w-]+-report|cache-dir|python-executable|output)|-O",
        "--python-executable",
    ),
    *(
        Kind(
            Tool(name, files, _PYRIGHT_PATHS),
            "types",
            _pyright_rows,
            ("--outputjson",),
            r"--(outputjson|pythonpath|venvpath|stats|verbose)",
            "--pythonpath",
        )
        for name, files in (("pyright", ("pyrightconfig.json",)), ("basedpyright", ()))
    ),
    Kind(
        Tool("ty", ("ty.toml",), ("environment.root", "environment.extra-paths", "environment.python-version")),
        "types",
        _ty_rows,
        ("--output-format=concise", "--color=never"),
        r"--(output-format|color|python|venv|quiet|fix)|-q",
        "--python",
        ("check",),
    ),
    Kind(
        Tool("ruff", (".ruff.toml", "ruff.toml"), (*_RUFF_PATHS, *_ISORT_PATHS)),
        "lint",
        _ruff_rows,
        ("--no-fix", "--no-fix-only", "--no-cache", "--force-exclude"),
        r"--((no-)?(fix|cache|force-exclude)|(output-)?format|output-file|diff|statistics|quiet|silent|show-\w+"
        r"|exit-non-zero-on-fix|cache-dir)|-[qson]",
        command=("check",),
    ),
    Kind(
        Tool("flake8", (".flake8",)),
        "lint",
        _flake8_rows,
        ("--format=\t%(path)s\t%(row)d\t%(code)s\t%(text)s",),
        r"--(format|quiet|output-file|tee|diff)|-q+",
    ),
)
# ruff's option for this has had two names.
VARIABLES = {"RUFF_FORMAT": "json", "RUFF_OUTPUT_FORMAT": "json", "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
