"""Folders of a tree, with no slash at the end. The top is ""."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase


def innermost(path: str, folders: Iterable[str]) -> str | None:
    """The one that is, or most closely holds, this file or folder."""
    return max((each for each in folders if not each or f"{path}/".startswith(f"{each}/")), key=len, default=None)


def inside(folder: str, folders: Iterable[str]) -> list[str]:
    return [each for each in folders if each != folder and (not folder or each.startswith(f"{folder}/"))]


def is_listed(folder: str, patterns: Iterable[str]) -> bool:
    """As a workspace lists its members: `*` stays within one name, and `**` stands for any number of them."""
    return any(_fits(folder.split("/"), posixpath.normpath(each).split("/")) for each in patterns)


def _fits(parts: list[str], pattern: list[str]) -> bool:
    if pattern[:1] == ["**"]:
        return any(_fits(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    if not parts or not pattern:
        return parts == pattern
    return fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
