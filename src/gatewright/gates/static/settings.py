"""Reads a gate's own settings file, which a change does not get to rewrite for itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from gatewright.domain.errors import UsageError
from gatewright.domain.text import decoded
from gatewright.gates.context import GateContext
from gatewright.workspace.trees import Tree

T = TypeVar("T")
NO_CODE = "no source changed in a language that this gate reads"
_LARGEST = 2**20


def edit_notes(context: GateContext, pattern: str) -> list[str]:
    """One for each settings file with such a path that the change edits."""
    edited = sorted(path for path in context.changed_paths if re.search(pattern, path))
    return [f"The change edits {path}. That counts from the next change on." for path in edited]


def read_settings(
    context: GateContext, path: str, parse: Callable[[str], T], *, may_introduce: bool = False
) -> tuple[T | None, list[str]]:
    """The base's settings, and notes. The candidate's stand in if they mend the base's, or `may_introduce` a gate.

    Raises UsageError if the candidate's cannot be read, so that a broken file never lands.
    """

    def read(tree: Tree) -> T | None:
        return None if (content := tree.read(path)) is None else parse(decoded(content, path, _LARGEST))

    proposed, notes = read(context.candidate), edit_notes(context, f"^{re.escape(path)}$")
    if notes and (path in context.base or not may_introduce):
        with suppress(UsageError):
            return read(context.base), notes
    return proposed, []
