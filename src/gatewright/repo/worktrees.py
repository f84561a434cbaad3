"""Worktrees outside the person's checkout. Each has a detached HEAD, so that no branch is tied up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.repo import folders, objects, refs, shelves, submodules
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import GitError, git, split_nul
from gatewright.repo.snapshot import WHOLE, git_dir, holds_only, note_index, noted_tree, unedited

# Git's own bookkeeping of worktrees is not safe against a second `add` or `remove` at the same moment.
_bookkeeping = threading.Lock()


def is_worktree(folder: Path) -> bool:
    return git_dir(folder) is not None


def set_up(repo: Repo, folder: Path, head: str, tree: str, *, keep_ignored: bool = False, has_it: bool = False) -> None:
    """Make `folder` hold exactly `tree`, as staged changes on `head`, whatever was left there.

    With `has_it` and `keep_ignored`, its index and its tracked files are known to be right already.
    """
    if (own := git_dir(folder)) and own.resolve().parent == repo.common_dir.resolve() / "worktrees":
        try:
            if (own / "HEAD").read_bytes().strip() != head.encode():
                refs.point(repo, f"worktrees/{own.name}/HEAD", head)
            if not keep_ignored:
                shelves.put_away(repo, folder)
            if not (has_it and keep_ignored) or (folder / ".gitmodules").exists():
                _forget_hidden_files(folder, own / "index")
                _check_out(repo, folder, tree)
            if not holds_only(folder, objects.entries(repo, repo.tree_of(tree))):
                git(folder, "clean", "-ffdq", *(() if keep_ignored else ("-x",)))
            return
        except (GitError, OSError):
            pass  # a stale lock, or something that an agent broke: start again
    if folder.exists():
        remove(repo, folder)
    with _bookkeeping:
        options = ("--quiet", "--force", "--force", "--detach", "--no-checkout")
        # A relative link would lead nowhere once the repository has moved.
        repo.git(*WHOLE, "-c", "worktree.useRelativePaths=false", "worktree", "add", *options, str(folder), head)
    _check_out(repo, folder, tree)


def _forget_hidden_files(folder: Path, index: Path) -> None:
    """Git neither resets nor saves a file that the last user marked as skipped or unchanged."""
    if not noted_tree(folder, index) and any(row[0] != "H" for row in split_nul(git(folder, "ls-files", "-vz"))):
        index.unlink()


def _check_out(repo: Repo, folder: Path, tree: str) -> None:
    git(folder, "read-tree", "--reset", "-u", "--no-sparse-checkout", tree)
    note_index(folder, repo.tree_of(tree))
    if (folder / ".gitmodules").exists() and (own := git_dir(folder)):
        submodules.fill(repo, repo.tree_of(tree), folder, own / submodules.INDEXES)


def remove(repo: Repo, folder: Path) -> None:
    """Not `worktree prune`, which would also forget the person's own worktrees on a disk that is not mounted."""
    try:
        folders.remove(folder)
        folders.remove(shelves.shelf_of(repo, folder))
    except PermissionError as error:
        problem = f"the worktree {folder} holds `{error.filename}`, which you may not delete."
        raise UsageError(problem, "delete it as its owner. A container may have left it.") from None
    with _bookkeeping:
        repo.git("worktree", "remove", "--force", "--force", str(folder), check=False)


class Pool:
    """Reusing a worktree is several times faster than making one."""

    def __init__(self, repo: Repo, folder: Path) -> None:
        self.repo, self.folder = repo, folder
        self._guard = threading.Lock()
        self._taken: set[int] = set()
        self._last_user: dict[int, str] = {}
        self._aside: set[Path] = set()

    def set_aside(self, folder: Path) -> None:
        """Lend it to nobody else: it holds work that has not been saved."""
        self._aside.add(folder)

    @contextmanager
    def take(self, user: str, head: str, tree: str) -> Iterator[Path]:
        """A user that comes back finds its ignored files, such as a build, where it left them."""
        with self._guard:
            own = (number for number, last in self._last_user.items() if last == user and number not in self._taken)
            number = next(own, None) or next(number for number in count(1) if number not in self._taken)
            is_back = self._last_user.get(number) == user
            self._taken.add(number)
            self._last_user[number] = user
        folder = self.folder / f"work-{number}"
        try:
            set_up(self.repo, folder, head, tree, keep_ignored=is_back, has_it=unedited.pop(folder, None) == tree)
            if self.repo.scratch:  # an index that names objects which the repository lacks would stop `git gc`
                git(folder, "read-tree", "--reset", "--no-sparse-checkout", head)
            yield folder
        finally:
            with self._guard:
                if folder not in self._aside:
                    self._taken.remove(number)
