"""Moves branches without ever leaving a checkout stale or losing a commit."""

import os
import re
from itertools import count
from pathlib import Path

from msgspec import Struct

from gatewright.domain.branch_names import BRANCH_PREFIX, DETACHED
from gatewright.domain.errors import UsageError
from gatewright.repo.batch import batch
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import GitError, git

# Each outranks a setting of the person's, such as `branch.main.mergeOptions`.
_ONLY_FORWARD = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")


class Branch(Struct, frozen=True):
    name: str
    commit: str
    checked_out_in: Path | None


def safe_name(text: str) -> str:
    """Fit for a folder and for part of a branch's name."""
    return re.sub(r"[^\w-]", "_", text)


def find(repo: Repo, name: str) -> Branch | None:
    """The name DETACHED finds the checkout's own HEAD, as long as that is on no branch."""
    if name == DETACHED:
        commit = None if repo.current_branch() else repo.resolve("HEAD")
        return Branch(name, commit, repo.top) if commit else None
    if _is_in_no_checkout(repo, name):
        commit = repo.resolve(f"refs/heads/{name}")
        return Branch(name, commit, None) if commit else None
    fields = "--format=%(refname)%00%(objectname)%00%(HEAD)%00%(worktreepath)"
    for row in repo.git("for-each-ref", fields, f"refs/heads/{name}").split("\n"):
        if row.startswith(f"refs/heads/{name}\0"):
            _, commit, mark, worktree = row.split("\0")
            return Branch(name, commit, repo.top if mark == "*" else _checkout(repo, name, worktree))
    return None


def _is_in_no_checkout(repo: Repo, name: str) -> bool:
    """Certain without starting git, as it is at each landing. With reftable, a HEAD file says only `.invalid`."""
    try:
        heads = (repo.common_dir / "HEAD", *repo.common_dir.glob("worktrees/*/HEAD"))
        said = b"".join(head.read_bytes() for head in heads)
    except OSError:
        return False
    return name.startswith(BRANCH_PREFIX[:-1]) and os.fsencode(f"{name}\n") not in said and b"/.invalid" not in said


def _checkout(repo: Repo, name: str, worktree: str) -> Path | None:
    """Git also names a bare repository as the place where its default branch is checked out."""
    if not worktree or Path(worktree) != repo.common_dir:
        return Path(worktree) if worktree else None
    listed = (each.split("\0") for each in repo.git("worktree", "list", "--porcelain", "-z").split("\0\0"))
    return next(
        (Path(each[0].removeprefix("worktree ")) for each in listed if f"branch refs/heads/{name}" in each), None
    )


def _is_being_rebased(repo: Repo, name: str) -> bool:
    """Its checkout has a detached HEAD meanwhile."""
    notes = (*repo.common_dir.glob("rebase-*/head-name"), *repo.common_dir.glob("worktrees/*/rebase-*/head-name"))
    return any(os.fsdecode(note.read_bytes()).strip() == f"refs/heads/{name}" for note in notes)


def move(repo: Repo, name: str, commit: str, was: Branch | None) -> None:
    """Only if nobody else has moved it since `was` was read."""
    if was and was.checked_out_in:
        problem = f"the branch {name} must move, but it is checked out in {was.checked_out_in}."
        raise UsageError(problem, "switch that checkout to another branch.")
    request = f"start\0update refs/heads/{name}\0{commit}\0{was.commit if was else '0' * len(commit)}\0commit\0"
    batch(repo, "update-ref", "-m", "gatewright", "-z", "--stdin").lines(os.fsencode(request), 2)


def keep(repo: Repo, stem: str, commit: str) -> str:
    """Put a commit on a branch of its own, and return the name."""
    for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
        found = find(repo, name)
        if found is None:
            move(repo, name, commit, None)
        if found is None or found.commit == commit:
            break
    return name


def fast_forward(repo: Repo, branch: Branch, commit: str) -> None:
    """Where the branch is checked out, git carries uncommitted work along, or refuses and names the file."""
    if _is_being_rebased(repo, branch.name):
        raise UsageError(f"{branch.name} is being rebased.", "finish or abort that.")
    if branch.checked_out_in is None:
        move(repo, branch.name, commit, branch)
        return
    try:
        git(branch.checked_out_in, "-c", "core.fsync=all", "merge", *_ONLY_FORWARD, commit)
    except GitError as error:
        raise UsageError(
            f"{branch.name} in {branch.checked_out_in} was left as it is, because git says:\n{error.said}",
            "commit that work or move it aside.",
        ) from None


def delete(repo: Repo, branch: Branch) -> None:
    repo.git("update-ref", "-d", f"refs/heads/{branch.name}", branch.commit)
