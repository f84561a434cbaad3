"""Clean checkouts of any tree, kept for reuse and lent to one caller at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, count
from pathlib import Path

from gatewright.repo import shelves, submodules
from gatewright.repo.folders import remove
from gatewright.repo.git_calls import GitError
from gatewright.repo.locks import try_lock
from gatewright.repo.process import wait
from gatewright.repo.sandbox.own_git import borrowing, make_repository
from gatewright.repo.snapshot import check_out_aside
from gatewright.workspace.side_by_side import idle
from gatewright.workspace.trees import Tree

_SHA256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256"
_preferred = ContextVar[tuple[str, ...]]("preferred", default=())


@contextmanager
def first_free(folder: Path, names: Iterable[object]) -> Iterator[str]:
    """Lock the first of `names` that no thread or process holds, waiting if all are held. A crash frees it."""
    folder.mkdir(parents=True, exist_ok=True)
    while True:
        for name in names:
            with (folder / f"{name}.lock").open("w") as lock:
                if try_lock(lock):
                    yield str(name)
                    return
        with idle():
            wait(0.05)


@contextmanager
def preferring(name: str) -> Iterator[None]:
    """Within this, the checkout of that name is lent whenever it is free. A tool's cache may hold only for one path."""
    token = _preferred.set((name,))
    try:
        yield
    finally:
        _preferred.reset(token)


@contextmanager
def borrowed(tree: Tree) -> Iterator[Path]:
    """The project's folder in a checkout that holds `tree` and nothing else."""
    pool = tree.repo.work_dir / "checkouts"
    with first_free(pool, chain(_preferred.get(), count())) as name:
        yield check_out(tree, pool / name)


def check_out(tree: Tree, place: Path) -> Path:
    # The folder keeps the repository's name, which some projects import themselves by.
    top = place / "files" / (tree.repo.top.name or "repository")
    try:
        _update(tree, place, top)
    except (GitError, OSError):  # a test or a crash left it in a state that git cannot undo
        remove(place)
        _update(tree, place, top)
    settings = {"config": _SHA256} if len(tree.id) > 40 else {}
    make_repository(tree.repo, top / ".git", place / "index", borrowing(tree.repo) | settings)
    (folder := top / tree.repo.prefix).mkdir(parents=True, exist_ok=True)
    return folder


def top_of(folder: Path, prefix: str) -> Path:
    """The top of the checkout in which `folder` is the project's folder."""
    return folder.parents[prefix.count("/") - 1] if prefix else folder


def _update(tree: Tree, place: Path, top: Path) -> None:
    top.mkdir(parents=True, exist_ok=True)
    for stray in (top / ".git", *(path for path in top.parent.iterdir() if path != top)):
        remove(stray)
    shelves.put_away(tree.repo, top)
    check_out_aside(tree.repo.common_dir, tree.id, top, place / "index", tree.repository_entries)
    submodules.fill(tree.repo, tree.id, top, place / "submodule-indexes")
