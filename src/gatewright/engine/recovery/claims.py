"""Before git touches what Gatewright shares with the person, a note on disk says so, and says how things stood."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.engine.recovery import checkout, git_locks
from gatewright.repo import branches, remotes
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import git
from gatewright.repo.saved_files import write_durably

DELETING_REFS = ("packed-refs.lock", "packed-refs.new")
_MAINTENANCE = "objects/maintenance.lock"


class _Claim(msgspec.Struct, frozen=True):
    locks: tuple[bytes, ...]
    move: checkout.Move | None = None


@contextmanager
def claimed(repo: Repo, locks: Sequence[str | Path], move: checkout.Move | None = None) -> Iterator[None]:
    """`locks` are those that git may take, from its common directory. One that is there already is someone else's."""
    free = (path for lock in locks if not (path := repo.common_dir / lock).exists())
    write_durably(_file(repo), msgspec.msgpack.encode(_Claim(tuple(map(os.fsencode, free)), move)))
    try:
        yield
    except (UsageError, OSError):
        with suppress(UsageError, OSError):  # then the next command tries again
            make_good(repo)
        raise
    _file(repo).unlink()


def make_good(repo: Repo) -> None:
    if not _file(repo).exists():
        return
    claim = msgspec.msgpack.decode(_file(repo).read_bytes(), type=_Claim)
    git_locks.clear(repo, (Path(os.fsdecode(lock)) for lock in claim.locks))
    if claim.move:
        checkout.put_right(claim.move)
    _file(repo).unlink()


def fetch_tip(repo: Repo, remote: str, branch: str) -> str | None:
    with claimed(repo, [f"refs/remotes/{remote}/{branch}.lock", _MAINTENANCE]):
        return remotes.fetch_tip(repo, remote, branch)


def push(repo: Repo, remote: str, commit: str, branch: str) -> None:
    with claimed(repo, [f"refs/remotes/{remote}/{branch}.lock"]):
        remotes.push(repo, remote, commit, branch)


def fast_forward(repo: Repo, branch: branches.Branch, commit: str) -> None:
    """All or nothing, also in the person's checkout."""
    locks: list[str | Path] = [f"refs/heads/{branch.name}.lock", _MAINTENANCE]
    move = None
    if top := branch.checked_out_in:
        own = Path(git(top, "rev-parse", "--absolute-git-dir"))
        locks += [*(own / f"{name}.lock" for name in ("index", "HEAD", "ORIG_HEAD", "AUTO_MERGE")), *DELETING_REFS]
        move = checkout.planned(top, branch.name, branch.commit, commit)
    with claimed(repo, locks, move):
        branches.fast_forward(repo, branch, commit)
        if move:
            checkout.flush(move)


def _file(repo: Repo) -> Path:
    return repo.state_dir / "claim"
