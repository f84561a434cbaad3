"""Finds where a branch left the default one, whatever that is called."""

import os
from collections.abc import Iterator

from gatewright.domain.errors import UsageError
from gatewright.repo.git import Repo, call_git

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_BRANCHES = ("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
DEEPEN = "run `git fetch --unshallow`, or name a commit that is here with --base."


def is_shallow(repo: Repo) -> bool:
    return (repo.common_dir / "shallow").exists()


def merge_base(repo: Repo, *commits: str) -> str | None:
    return _asked(repo, "merge-base", *commits) or None


def fork_point(repo: Repo, tip: str) -> str | None:
    """Where `tip` left the default branch, or else its upstream. On the default branch, that is `tip` itself."""
    tips = dict(row.split(" ") for row in repo.git(*_BRANCHES).split("\n") if row)
    remotes = sorted({ref.split("/")[2] for ref in tips if ref.startswith("refs/remotes/")}, key="origin".__ne__)
    for name in _default_names(repo, [remote for remote in remotes if f"refs/remotes/{remote}/HEAD" in tips]):
        refs = [f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in remotes[:1])]
        if commits := [tips[ref] for ref in refs if ref in tips]:
            if fork := merge_base(repo, tip, *commits):
                return fork
            if is_shallow(repo):
                raise UsageError(f"this clone is too shallow to tell where the change left {name}.", DEEPEN)
    return merge_base(repo, tip, upstream) if (upstream := repo.resolve("@{upstream}")) else None


def _default_names(repo: Repo, remotes: list[str]) -> Iterator[str]:
    for remote in remotes[:1]:
        yield _asked(repo, "symbolic-ref", f"refs/remotes/{remote}/HEAD").removeprefix(f"refs/remotes/{remote}/")
    yield from _USUAL_NAMES
    yield _asked(repo, "config", "init.defaultBranch")
    # The branch that the repository began with, as long as its reflog remembers.
    births = ("--basic-regexp", "--grep-reflog=^commit (initial)", "--grep-reflog=^clone:")
    for entry in _asked(
        repo, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%gD", *births
    ).split():
        yield entry.partition("@{")[0].removeprefix("refs/heads/")


def _asked(repo: Repo, *args: str) -> str:
    return os.fsdecode(call_git(repo.top, *args, check=False).stdout).strip()
