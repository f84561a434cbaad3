"""Git's lock files. One names no owner, so it counts as left behind only if no git is at work in the repository."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gatewright.domain.branch_names import BRANCH_PREFIX
from gatewright.domain.errors import UsageError
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.repo.watching import stamp_of

# An editor's built-in git is no process of that name, and holds a lock for a moment.
_SETTLE_SECONDS = 0.25
_PATIENCE_SECONDS = 3


def on_own_refs(repo: Repo) -> list[Path]:
    folders = (repo.common_dir / "refs/gatewright", repo.common_dir / "refs/heads" / BRANCH_PREFIX)
    return [lock for folder in folders for lock in folder.rglob("*.lock")]


def clear(repo: Repo, locks: Iterable[Path]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    seen = {lock: stamp for lock in locks if (stamp := stamp_of(lock))}
    while seen:
        time.sleep(_SETTLE_SECONDS)
        holder = _git_at_work(repo)
        seen = {lock: stamp for lock, stamp in seen.items() if stamp_of(lock) == stamp}
        if seen and holder is None:
            for lock in seen:
                lock.unlink(missing_ok=True)
            return
        if seen and time.monotonic() > deadline:
            raise UsageError(
                f"{next(iter(seen))} is in the way, and a git that is running here (process {holder}) may hold it.",
                "let that git end, then run this command again.",
            )


def _git_at_work(repo: Repo) -> int | None:
    """Not by open files: git closes a lock long before it lets go of it."""
    import psutil

    links = {file.parent: os.fsdecode(file.read_bytes()).strip() for file in repo.common_dir.glob("worktrees/*/gitdir")}
    linked = [(entry / link).resolve().parent for entry, link in links.items() if link.endswith("/.git")]
    main = repo.common_dir.parent if repo.common_dir.name == ".git" else repo.common_dir
    folders = [repo.top, main, *linked]
    own = {each.pid for each in process.marked(process.RUN_MARK)}
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if each.name() != "git" or each.pid in own or "fsmonitor--daemon" in each.cmdline():
                continue
            given = [arg.removeprefix("--git-dir=") for arg in each.cmdline() if arg.startswith("--git-dir=")]
            places = [Path(each.cwd(), path).resolve() for path in (".", each.environ().get("GIT_DIR", "."), *given)]
            if any(place.is_relative_to(folder) for place in places for folder in folders):
                return each.pid
    return None
