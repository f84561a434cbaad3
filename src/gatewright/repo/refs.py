"""Sets and deletes Gatewright's own refs, and sets the HEAD of its worktrees."""

import os

from gatewright.repo.batch import batch
from gatewright.repo.git import Repo


def point(repo: Repo, ref: str, commit: str) -> None:
    request = f"start\0option no-deref\0update {ref}\0{commit}\0\0commit\0"
    # Not synced: recovery writes again what a power cut leaves of these.
    batch(repo, "-c", "core.fsync=none", "update-ref", "-z", "--stdin").lines(os.fsencode(request), 2)


def delete_under(repo: Repo, folder: str) -> None:
    if deletions := repo.git("for-each-ref", "--format=delete %(refname)", folder):
        repo.git("update-ref", "--stdin", stdin=f"{deletions}\n".encode())
