"""Keeps a large copied folder, such as installed packages, aside while its checkout is cleaned for the next user."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gatewright.repo.folders import remove
from gatewright.repo.git import Repo

_FILES = "files"
_LENT = "lent"  # names the folder while that is in the checkout, and dates from when the copy was whole


def shelf_of(repo: Repo, top: Path) -> Path:
    return repo.work_dir / "shelves" / _name(top)


@contextmanager
def reused(repo: Repo, top: Path, folder: Path) -> Iterator[None]:
    """Puts back all that nobody touched of the last copy at `folder`, which the caller then makes whole."""
    (place := shelf_of(repo, top) / _name(folder)).mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # there is none, or it lies on another disk
        (place / _FILES).rename(top / folder)
    yield
    (place / _LENT).write_bytes(os.fsencode(folder))


def put_away(repo: Repo, top: Path) -> None:
    """What cannot be moved is left to be cleaned with the rest."""
    for lent in shelf_of(repo, top).glob(f"*/{_LENT}"):
        with suppress(OSError):
            folder, since = top / os.fsdecode(lent.read_bytes()), lent.stat().st_ctime_ns
            lent.unlink()
            if folder != top and folder.resolve() == folder:  # a test may have put a link to the person's files there
                _drop_touched(folder, since)
                folder.chmod(lent.parent.stat().st_mode)
                folder.rename(lent.with_name(_FILES))


def _drop_touched(folder: Path, since: int) -> None:
    """Unlike the time of modification, that of the last change cannot be set back."""
    waiting = [str(folder)]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.stat(follow_symlinks=False).st_ctime_ns > since:
                    remove(Path(entry))
                elif entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)


def _name(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
