"""How an agent runs a Python project's tests and checkers in its worktree."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gatewright.domain.grouping import grouped
from gatewright.languages.protocol import OwnCommand
from gatewright.languages.python.analysers import Checker
from gatewright.languages.python.layout import above_packages
from gatewright.workspace.project import CannotRun, Checkout, Project

_BIN = ".venv/bin"  # of the layer that each project has in a worktree
_FOUND_BY_PYTEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")


def with_pytest(
    project: Project, home: str, tests: Sequence[str], wider: Sequence[str], apart: Sequence[str]
) -> OwnCommand:
    """`wider` are the options by which it collects files of other names too. `apart` are folders to leave out."""
    options = [*(() if all(map(_FOUND_BY_PYTEST.search, tests)) else wider)]
    options += [f"--ignore={posixpath.relpath(folder, home or '.')}" for folder in apart]
    return OwnCommand("tests", shlex.join([_program(project, "python", home), "-m", "pytest", *options]), home)


def with_unittest(project: Project, home: str, tests: Sequence[str]) -> Iterator[OwnCommand]:
    tree = project.base
    around = [str(folder) for folder in PurePosixPath(posixpath.commonpath(tests), "*").parents]
    for folder in (each for each in (home or ".", *around) if "django" in tree.text(str(Path(each, "manage.py")))):
        yield OwnCommand("tests", f"{_program(project, 'python', folder)} manage.py test", folder)
        return
    # Discovery enters only packages, so each folder that is none needs a run of its own.
    for top, files in grouped((above_packages(tree, path), path) for path in tests).items():
        start = posixpath.commonpath([posixpath.dirname(path) for path in files]) or "."
        pattern = [] if all(posixpath.basename(path).startswith("test") for path in files) else ["-p", "*.py"]
        places = ["-s", posixpath.relpath(start, home or "."), "-t", posixpath.relpath(top, home or ".")]
        command = [_program(project, "python", home), "-m", "unittest", "discover", *places, *pattern]
        yield OwnCommand("tests", shlex.join(command), home)


def of_checker(checker: Checker) -> Iterator[OwnCommand]:
    for folder, arguments in checker.command_lines():
        command = shlex.join([_program(checker.project, checker.name, folder), *arguments])
        yield OwnCommand(checker.kind.purpose, command, folder)


def lend_checker(checker: Checker, checkout: Checkout) -> Iterator[Path]:
    """Links the version that the gates run into the layer. Yields what a sandbox must show for that."""
    folder = checkout.folder / _BIN
    with suppress(CannotRun):  # the gate will say why
        program, link = Path(checker.program(checkout).path), folder / checker.name
        if program != link and folder.resolve() == folder and folder.is_dir():
            link.unlink(missing_ok=True)
            link.symlink_to(program)
        yield link.resolve().parents[1]


def _program(project: Project, name: str, folder: str) -> str:
    """Of several projects' layers, only one can be first on PATH."""
    return os.path.relpath(f"/project/{_BIN}/{name}", f"/project/{folder}") if project.outer else name
