"""Prints text that may come from an agent, a tool or a file."""

import json
import shutil
import sys
from collections.abc import Iterable

import click

from gatewright.domain.text import printable

_WIDEST = 120


def say(text: str | Iterable[str]) -> None:
    """A result, on standard output."""
    click.echo(printable(text if isinstance(text, str) else "\n".join(text)))


def tell(text: str) -> None:
    """Progress, on standard error."""
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def width() -> int | None:
    """At which to wrap sentences. A file or a pipe gets each on one line."""
    return min(max(shutil.get_terminal_size().columns, 40), _WIDEST) if sys.stdout.isatty() else None


def has_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
