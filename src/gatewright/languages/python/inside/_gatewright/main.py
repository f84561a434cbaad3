"""Starts the project's test runner."""

from __future__ import annotations

import json
import os
import sys
import warnings
from pathlib import Path

from . import journal, statements


def main() -> None:
    if journal.REQUEST["coverage"]:
        _list_statements()
    if journal.REQUEST["runner"] == "unittest":
        from .unittest_runner import run

        _get_ready()
        return run()
    import pytest

    _get_ready()
    # The options stay off the command line, which tests of a program may parse.
    sys.argv[:] = ["pytest"]
    ours = ["-p", f"{__package__}.pytest_plugin", "--tb=short", "--color=no", "-q", f"--basetemp={journal.FOLDER}/tmp"]
    sys.exit(pytest.main([*ours, *journal.REQUEST["options"]]))


def _get_ready() -> None:
    if journal.REQUEST["fork_when"]:
        from . import forks

        forks.start()
    _put_project_first()


def _put_project_first() -> None:
    """As `python -m` does, but only once the runner is loaded."""
    home = Path(journal.PROJECT, journal.REQUEST["home"])
    if home.is_dir():
        os.chdir(home)
    sys.path[:0] = dict.fromkeys([str(home), journal.PROJECT])


def _list_statements() -> None:
    """Here, because only the project's Python is sure to know the project's syntax."""
    found = {}
    for path in journal.REQUEST["sources"]:
        source = Path(path).read_bytes()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found[path] = statements.lines_of(source)
        except (SyntaxError, ValueError, RecursionError):  # none of it can run
            found[path] = {number: [] for number, line in enumerate(source.splitlines(), 1) if line.strip()}
    Path(journal.FOLDER, "statements.json").write_text(json.dumps(found))
