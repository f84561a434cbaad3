"""Turns what a sandbox may see into bubblewrap's mounts. The deepest rule for a path holds."""

# Paths are strings here, as this runs before every command and pathlib is several times slower.
# ruff: noqa: PTH110, PTH112, PTH118
import os
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple


class Access(IntEnum):
    """Of two rules for one path, the later of these holds."""

    READABLE = 0  # brought back if something above hides it
    HIDDEN = 1  # an empty folder, or a file that cannot be opened
    REPLACED = 2  # a folder of the sandbox's own stands in for it
    FROZEN = 3  # readable, and not writable even inside a writable folder
    WRITABLE = 4


class Rule(NamedTuple):
    access: Access
    path: str
    source: str = ""  # what appears there, if not the path itself


_COVERS = (Access.HIDDEN, Access.REPLACED)


def options(rules: Iterable[Rule]) -> list[str]:
    mounted: dict[str, Access] = {}
    words: list[str] = []
    placed = {each for rule in set(rules) for each in _placed(rule)}
    hidden = [path for access, path, *_ in placed if access is Access.HIDDEN]
    # What is hidden in a folder stays hidden under that folder's other name.
    for _, alias, real, _ in [each for each in placed if each[3]]:
        inside = (path for path in hidden if path.startswith(f"{real}/"))
        placed |= {(Access.HIDDEN, alias + path.removeprefix(real), path, False) for path in inside}
    for access, path, source, is_alias in sorted(placed, key=lambda each: (each[1], -each[0], each[2:])):
        is_covered = _access_above(path, mounted) in _COVERS
        if path in mounted or (not is_covered and (is_alias or access is Access.READABLE)):
            continue
        if not (is_covered and access is Access.HIDDEN and not os.path.isdir(source)):
            mounted[path] = access
            words += _mount(access, path, source)
    return words


def _placed(rule: Rule) -> Iterator[tuple[Access, str, str, bool]]:
    """A mount goes where the path really is. A link on the way there may itself be hidden, so it gets one too."""
    if not os.path.exists(rule.path):
        return
    real = os.path.realpath(rule.path)
    if real == os.sep:
        return
    yield rule.access, real, rule.source or real, False
    if real != rule.path and rule.access is not Access.HIDDEN:
        folder, name = os.path.split(rule.path)
        for alias in {rule.path, os.path.join(os.path.realpath(folder), name)} - {real}:
            yield rule.access, alias, rule.source or real, True


def _access_above(path: str, mounted: dict[str, Access]) -> Access | None:
    while path := path.rpartition(os.sep)[0]:
        if path in mounted:
            return mounted[path]
    return None


def _mount(access: Access, path: str, source: str) -> list[str]:
    if access is Access.HIDDEN:
        return ["--tmpfs", path] if os.path.isdir(source) else ["--ro-bind", os.devnull, path]
    if access in (Access.READABLE, Access.FROZEN):
        return ["--ro-bind-try", source, path]
    return ["--dev-bind-try" if source.startswith("/dev/") else "--bind-try", source, path]
