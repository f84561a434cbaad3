"""A gate report, written out for a person, a program or an agent: one module for each format."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gatewright.domain.report import Report

FORMATS = ("text", "json", "sarif", "markdown")


class Origin(NamedTuple):
    """Where a report comes from."""

    project: str  # the name of the project's folder
    commit: str | None = None
    prefix: str = ""  # the project's folder inside the repository: "" or "some/folder/"
    file_of: Callable[[str], Path | None] = lambda name: None  # a picture's, by its hash
    is_uncommitted: bool = False  # what was judged lies on top of `commit`


def render(name: str, report: Report, origin: Origin) -> str:
    """The report in one of `FORMATS`, with no final newline. Print it with `click.echo`, which minds the colours."""
    text: str = importlib.import_module(f"{__name__}.{name}").render(report, origin)
    return text
