"""Tells when a change is documentation that no test can notice."""

import posixpath
import re

from gatewright.domain.files import PROSE, RUNS_PROSE, Kind, kind_of
from gatewright.languages.protocol import Role, Toolchain
from gatewright.workspace.trees import Tree


def only_prose_differs(base: Tree, candidate: Tree, toolchain: Toolchain) -> bool:
    """True if every changed file is prose, and no code or test setting names it, its folder or its kind of file."""
    before, after = (tree.repository_entries if tree.outer is tree else tree.entries for tree in (base, candidate))
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    if not changed:
        return True
    local = [path.removeprefix(base.repo.prefix) if base.outer is base else path for path in changed]
    if not all(kind_of(path) is Kind.DOCS and PROSE.search(path) and not toolchain.role(path) for path in local):
        return False
    if toolchain.checks_prose():
        return False
    roles = {path: role for path in candidate.paths if (role := toolchain.role(path))}
    if Role.SOURCE not in roles.values():  # the toolchain does not know what the tests read
        return False
    names = {posixpath.basename(path) for path in local}
    # A folder or a suffix counts where a string starts or ends with it, as in "docs/" and "*.md".
    folders = {folder for path in local for folder in path.split("/")[:-1]}
    suffixes = {suffix for name in names if (suffix := posixpath.splitext(name)[1])}
    clues = [
        *(rf"{re.escape(name)}[\"'`]|embed .*{re.escape(name)}" for name in names),
        *(rf"[\"'`][./]*{re.escape(folder)}[/\"'`]" for folder in folders),
        *(rf"[*}}\"'`]{re.escape(suffix)}[\"'`]" for suffix in suffixes),
    ]
    in_code = re.compile("|".join(clues).encode(errors="replace") + b"|" + RUNS_PROSE)
    in_settings = re.compile(RUNS_PROSE)
    return not any(
        (in_settings if roles[path] is Role.MANIFEST else in_code).search(content)
        for path, content in candidate.read_many(roles).items()
    )
