"""`hook pre-edit`: denies a host's tool call that the process does not allow."""

import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gatewright.domain.errors import Exit, UsageError
from gatewright.domain.files import Kind, kind_of
from gatewright.domain.text import printable
from gatewright.hosts.hooks.calls import DENY, Call, read_call
from gatewright.hosts.hooks.standing import Unapproved, unapproved_design
from gatewright.repo.git import Repo

_EXPORTS = frozenset({".sprint-state", ".code-walkthrough-result.json"})
_USUAL_SPEC = "specification.yaml"
# Of all that is in the work folder, only the files of a sprint's worktrees are for editing.
_IN_A_WORKTREE = re.compile(r"sprints/[^/]+/(?!records/)[^/]+/(?!\.git$).+", re.DOTALL)


def pre_edit() -> int:
    try:
        reason = next(_objections(read_call()), None)
    except (UsageError, OSError, ValueError, RecursionError, sqlite3.Error) as error:
        reason = f"it cannot tell whether this is allowed: {error}"  # any exit status but DENY would let it through
    if reason is None:
        return Exit.OK
    print(printable(f"Gatewright denies this: {reason}"), file=sys.stderr)
    return DENY


def _objections(call: Call) -> Iterator[str]:
    if "gatewright" in re.sub(r"""["'\\]""", "", call.script):
        from gatewright.hosts.hooks.shell import persons_commands

        for name in persons_commands(call.script):
            yield f"only a person may run `gatewright {name}`. Ask them to run it in their own terminal."
    for file in call.files:
        # A tool may write through a link, or replace the link itself.
        for path in dict.fromkeys([_real(file), _real(file.parent) / file.name, _real(os.path.normpath(file))]):
            yield from _against_editing(path, _real(call.cwd))


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def _against_editing(path: Path, cwd: Path) -> Iterator[str]:
    repo = _repo_around(path)
    is_export = not _EXPORTS.isdisjoint(part.lower() for part in path.parts)
    if is_export or any(each and _is_state(path, each) for each in (repo, _repo_around(cwd))):
        yield f"{path} is part of Gatewright's own state, which only Gatewright writes."
    if repo and (design := unapproved_design(repo.state_dir)) and not _is_open(path, repo, design):
        yield (
            f"the design of sprint {design.sprint} is not approved yet, so only the spec and docs may change, and "
            f"{path} is neither. Go on with Gatewright's `next` tool, or `gatewright next`."
        )


def _repo_around(path: Path) -> Repo | None:
    top = next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)
    return _repo_at(top) if top else None


@cache
def _repo_at(top: Path) -> Repo | None:
    try:
        return Repo.find(top)
    except UsageError:
        return None  # no sprint can run where git does not


def _is_state(path: Path, repo: Repo) -> bool:
    work_dir = repo.work_dir
    if path.is_relative_to(work_dir):
        return not _IN_A_WORKTREE.fullmatch(path.relative_to(work_dir).as_posix())
    return path.is_relative_to(_real(repo.state_dir))


def _is_open(path: Path, repo: Repo, design: Unapproved) -> bool:
    """Neither another project of the repository nor a fix for an older pull request is this sprint's concern."""
    sprints = repo.work_dir / "sprints"
    if path.is_relative_to(sprints) and not path.is_relative_to(sprints / design.sprint):
        return True
    project = repo.top / design.prefix
    if not path.is_relative_to(project) or kind_of(path.relative_to(project).as_posix()) is Kind.DOCS:
        return True
    return any(path == _real(project / name) for name in design.spec_files or [_USUAL_SPEC])
