"""What git itself could not do in this repository, found before any work is paid for."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.branch_names import BRANCH_PREFIX
from gatewright.domain.errors import UsageError
from gatewright.repo import branches, commits, objects, submodules
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import NEWER_GIT, OLDEST_GIT, GitError, succeeds

_USES_LFS = re.compile(rb"(?m)^[^#\n]*[ \t]filter=lfs\b")


def check_version(repo: Repo) -> str:
    version = repo.git("--version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise UsageError(f"{version} is too old.", NEWER_GIT)
    return version


def check_checkout(repo: Repo, tree: str) -> list[str]:
    """Returns a note on each part of `tree` that a checkout will lack."""
    absent = [path for path, clone, _ in submodules.pinned(repo, tree) if not clone]
    notes = [
        f"The submodule {path} is not cloned, so it is empty. If tests need it, {submodules.UPDATE}" for path in absent
    ]
    return [*notes, *_lfs(repo, tree)]


def check_commits(repo: Repo, tree: str) -> None:
    if blocker := branches.find(repo, BRANCH_PREFIX.rstrip("/")):
        problem = f"git cannot make branches under {BRANCH_PREFIX} while there is a branch {blocker.name}."
        raise UsageError(problem, f"rename it: `git branch -m {blocker.name} NEW-NAME`.")
    if commits.signs(repo):
        try:
            commits.commit(repo, tree, [], "Try the signing key\n")
        except GitError as error:
            fix = "unlock the key or correct user.signingKey, or turn signing off: `git config commit.gpgSign false`."
            raise UsageError(f"commit.gpgSign is set, and git cannot sign:\n{error.said}", fix) from None


def _lfs(repo: Repo, tree: str) -> Iterator[str]:
    attributes = (entry for path, entry in objects.entries(repo, tree).items() if path.endswith(".gitattributes"))
    if not any(_USES_LFS.search(objects.blob(repo, entry.blob)) for entry in attributes):
        return
    fix = "install git-lfs, and run `git lfs install`."
    if not succeeds(repo.top, "config", "--get-regexp", r"^filter\.lfs\.(process|smudge)$"):
        yield f"Git LFS is not set up, so its files are only pointers. If tests need them, {fix}"
    elif not (shutil.which("git-lfs") or Path(repo.git("--exec-path"), "git-lfs").exists()):
        raise UsageError("this repository uses Git LFS, and git-lfs is not on PATH.", fix)
