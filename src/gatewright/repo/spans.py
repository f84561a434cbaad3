"""Where a person's change begins, and which parts of it came in from elsewhere."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gatewright.domain.errors import UsageError
from gatewright.repo import forks
from gatewright.repo.git import Repo
from gatewright.repo.saved_files import content_of
from gatewright.repo.snapshot import git_dir

_SQUASHED = re.compile(rb"^commit ([0-9a-f]{40,64})\b", re.MULTILINE)


class Arrival(NamedTuple):
    """Work that is not the change's own, and that the base lacks: the step from `old` to `new`."""

    old: str | None  # None for where `new` left the base
    new: str
    how: str  # ends "It came with …"


@dataclass(frozen=True)
class Span:
    base: str  # a commit, or a tree
    tip: str | None
    heads: tuple[str, ...] = ()  # the change's own commits lead up to these
    sides: tuple[str, ...] = ()  # and start after these, and after the base
    arrivals: tuple[Arrival, ...] = ()
    notes: tuple[str, ...] = ()

    def commits_before(self, repo: Repo, candidate: str) -> tuple[str, ...]:
        """The change's own commits, oldest first. One that holds just the candidate has nothing more to show."""
        if set(self.heads) <= {self.base, *self.sides}:
            return ()
        others = (f"^{each}" for each in (self.base, *self.sides))
        listing = repo.git("rev-list", "--reverse", "--no-commit-header", "--format=%H %T", *self.heads, *others, "--")
        return tuple(commit for commit, tree in map(str.split, listing.splitlines()) if tree != candidate)


def empty_tree(repo: Repo) -> str:
    return repo.git("hash-object", "-t", "tree", "--stdin")


def find(repo: Repo, *, base: str | None, commit: str | None, staged: bool, settled: Sequence[str] = ()) -> Span:
    """The arguments are those of `check`."""
    tip = repo.commit_named(commit) if commit else repo.resolve("HEAD")
    named = settled[0] if settled else base
    if named and not repo.resolve(named) and (tree := repo.resolve(named, "tree")):
        return Span(tree, tip, (tip,) if tip and tree == empty_tree(repo) else ())
    if tip is None:
        return Span(repo.commit_named(base) if base else empty_tree(repo), None)
    incoming, applied = ([], []) if commit else _under_way(repo)
    if staged and not incoming:
        return Span(tip, tip, arrivals=tuple(applied))
    heads, branches = [tip, *incoming], forks.Branches(repo)
    try:
        mains, shared = branches.default(heads)
    except UsageError:
        if not (named or staged):
            raise
        mains, shared = [], []
    if settled or staged:
        starts = forks.independent(repo, settled or heads)
    elif base:
        if not (starts := _after_named(repo, branches, base, heads, shared)):
            note = f"This clone is too shallow to tell where the change left {base}, so all that differs counts."
            return Span(repo.commit_named(base), tip, notes=(note,) if forks.is_shallow(repo) else ())
    elif commit and shared in ([], [tip]):
        return _of_one_commit(repo, tip, commit)
    else:
        starts = shared or heads
    first, *sides = sorted(starts, key=lambda start: _distance(repo, start, mains)) if starts[1:] else starts
    merged = (Arrival(None, side, f"the merge of {side[:8]}") for side in sides)
    ahead = [main for main in mains if main not in (*starts, tip) and (not settled or branches.is_remote(main))]
    return Span(first, tip, tuple(heads), tuple(sides), (*applied, *merged, *_since_the_fork(repo, ahead, tip)))


def _since_the_fork(repo: Repo, mains: list[str], tip: str) -> Iterator[Arrival]:
    """What a squash or a cherry-pick took from the default branch leaves no trace in the history."""
    for main in mains:
        if (fork := forks.merge_base(repo, main, tip)) not in (None, main, tip):
            yield Arrival(fork, main, f"the default branch, at {main[:8]}")


def _of_one_commit(repo: Repo, tip: str, name: str) -> Span:
    if parent := repo.resolve(f"{tip}^"):
        return Span(parent, tip, (tip,))
    if "\nparent " in repo.git("cat-file", "commit", tip).partition("\n\n")[0]:
        raise UsageError(f"this clone is too shallow to hold the parent of {name}.", forks.DEEPEN)
    return Span(empty_tree(repo), tip)


def _after_named(repo: Repo, branches: forks.Branches, name: str, heads: list[str], of_main: list[str]) -> list[str]:
    """A branch counts as far as any copy of it has come. So does the default one, if it was merged in since."""
    named = repo.commit_named(name)
    own = forks.forks_from(repo, heads, [named])
    if own != heads[:1] and (copies := [each for each in branches.copies(name) if each != named]):
        # A copy that has all of the change already would leave nothing to judge.
        own = further if (further := forks.forks_from(repo, heads, [named, *copies])) != heads[:1] else own
    if not own or own == of_main or heads[0] in of_main:
        return own
    both = forks.independent(repo, [*own, *of_main])
    return both if set(own) <= set(both) else own


def _distance(repo: Repo, start: str, mains: list[str]) -> list[int]:
    """The base is the start that lies on the default branch, or nearest to it: its rules are the project's."""
    counts = [int(repo.git("rev-list", "--count", start, f"^{main}", "--")) for main in mains]
    return [min(counts, default=0), *counts]


def _under_way(repo: Repo) -> tuple[list[str], list[Arrival]]:
    """The commits that are being merged in, and what is being picked or reverted."""
    own = git_dir(repo.top) or repo.common_dir
    incoming = _commits(repo, content_of(own / "MERGE_HEAD").split())
    squashed = forks.independent(repo, _commits(repo, _SQUASHED.findall(content_of(own / "SQUASH_MSG"))))
    # A squash or a pick of one's own unpublished work makes a new commit of it, which is judged like any other.
    incoming += [each for head in squashed for each in _published_part(repo, head)]
    applied = [
        Arrival(f"{pick}^", pick, f"the cherry-pick of {pick[:8]}")
        for pick in _commits(repo, content_of(own / "CHERRY_PICK_HEAD").split())
        if _published_part(repo, pick) == [pick]
    ]
    for undone in _commits(repo, content_of(own / "REVERT_HEAD").split()):
        applied.append(Arrival(undone, f"{undone}^", f"the revert of {undone[:8]}"))
    return incoming, [each for each in applied if each.old and repo.resolve(each.old) and repo.resolve(each.new)]


def _published_part(repo: Repo, head: str) -> list[str]:
    mains, _ = forks.Branches(repo).default([head])
    listing = repo.git("rev-list", "--boundary", head, "--not", "--remotes", *mains, "--").split()
    return forks.independent(repo, (each[1:] for each in listing if each.startswith("-"))) if listing else [head]


def _commits(repo: Repo, names: list[bytes]) -> list[str]:
    return [commit for name in names if (commit := repo.resolve(os.fsdecode(name)))]
