"""Git's entries for Gatewright's worktrees. One that is half made can stop `git gc`, `git branch` and `git fetch`."""

import os
import re
import shutil
from pathlib import Path

from gatewright.repo.git import Repo

# The sprint and the name. The folder above depends on where the repository was at the time.
OWN_LINK = re.compile(r"/.*/[0-9a-f]{12}/sprints/(?!review-|worker-)([^/]+)/(sprint|(?:open|host|work)-[^/]+)/\.git")
_OWN_NAME = re.compile(r"(sprint|work-|open-.+|host-.+)\d*")


def forget_broken(repo: Repo) -> None:
    """Not `git worktree prune`, which would take the person's entries too, and spares a half-made one."""
    for entry in repo.common_dir.glob("worktrees/*"):
        if _is_own_and_broken(repo, entry):
            (entry / "gitdir").unlink(missing_ok=True)
            shutil.rmtree(entry)


def _is_own_and_broken(repo: Repo, entry: Path) -> bool:
    if not (link := _text(entry / "gitdir")).endswith("/.git"):  # git had not yet written where the worktree is
        return entry.is_dir() and bool(_OWN_NAME.fullmatch(entry.name))
    link_back = (entry / link).resolve()
    is_own = OWN_LINK.fullmatch(link) or link_back.is_relative_to(repo.work_dir / "sprints")
    if not is_own or link_back.parent.parent.name.startswith("review-"):
        return False  # `gatewright review` takes no lock, and may be making one now
    return not (_text(link_back) and _text(entry / "commondir") and _text(entry / "HEAD").strip("0"))


def _text(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip() if file.is_file() else ""
