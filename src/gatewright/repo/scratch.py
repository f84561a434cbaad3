"""Looks at the person's own folder without leaving a copy of its files in their repository."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gatewright.domain.text import counted
from gatewright.repo.git import Repo, diverted, split_nul
from gatewright.repo.snapshot import LEFTOVERS, at_project, working_tree

UNTRACKED_LIMIT = 10 * 2**20


@contextmanager
def scratch_objects(repo: Repo) -> Iterator[None]:
    """Meanwhile git writes objects to a temporary folder, in every thread. So nothing that lasts may name a new one."""
    if repo.scratch:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="gatewright-objects-") as name:
        (folder := Path(name).resolve()).joinpath("info").mkdir()
        (folder / "info/alternates").write_bytes(os.fsencode(repo.common_dir / "objects") + b"\n")
        diverted[repo] = folder
        try:
            yield
        finally:
            del diverted[repo]


def persons_tree(repo: Repo, leave_out: Sequence[str] = ()) -> tuple[str, list[str]]:
    """The working tree without its huge untracked files, and their paths. Call it under `scratch_objects`."""
    excluded = [f"--exclude={pattern}" for pattern in (*LEFTOVERS, *leave_out)]
    huge = []
    for path in split_nul(repo.git("ls-files", "-z", "--others", "--exclude-standard", *excluded)):
        with suppress(FileNotFoundError):
            if (repo.top / path).lstat().st_size > UNTRACKED_LIMIT:
                huge.append(path)
    return working_tree(repo.top, [*leave_out, *(each for path in huge for each in at_project(path, [""]))]), huge


def left_out(huge: Sequence[str]) -> str:
    names = ", ".join(huge[:5]) + ", …" * (len(huge) > 5)
    what = f"{counted(len(huge), 'untracked file')} over {UNTRACKED_LIMIT // 2**20} MiB"
    return f"Left out: {what} ({names}). `git add` what belongs to the change, and have git ignore the rest."
