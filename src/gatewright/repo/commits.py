"""Makes and compares commits with no checkout."""

import functools
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from gatewright.repo import objects
from gatewright.repo.batch import batch
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import GitError, call_git, own_index, split_nul, succeeds

_NAME, _EMAIL = "Gatewright", "gatewright@localhost"
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")
_MAX_LINKS = 8


class Merge(Struct, frozen=True):
    tree: str  # with conflict markers, if there are conflicts
    conflicts: tuple[str, ...]


@functools.cache
def identity(repo: Repo) -> Mapping[str, str]:
    """Git gives a hook the author of the commit at hand, who may be somebody else."""

    def known(who: str) -> tuple[str, str] | None:
        said = repo.git("var", f"GIT_{who}_IDENT", check=False)
        name, _, rest = said.partition(" <")
        return (name, rest.partition(">")[0]) if rest else None

    committer = known("COMMITTER") or (_NAME, _EMAIL)
    is_in_hook = "GIT_AUTHOR_DATE" in os.environ and "GIT_EXEC_PATH" in os.environ
    author = committer if is_in_hook else known("AUTHOR") or committer
    names = (f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL"))
    return dict(zip(names, (*author, *committer), strict=True))


@functools.cache
def signs(repo: Repo) -> bool:
    return repo.git("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"


def commit(repo: Repo, tree: str, parents: Sequence[str], message: str) -> str:
    options = [part for parent in parents for part in ("-p", parent)] + (["-S"] if signs(repo) else [])
    return repo.git("commit-tree", *options, tree, stdin=message.encode(errors="replace"), env=identity(repo))


def draft(repo: Repo, tree: str, parents: Sequence[str], message: str) -> str:
    """A commit that only keeps work safe. It is Gatewright's and not the person's, so it has no signature."""
    who = f"{_NAME} <{_EMAIL}> {int(time.time())} +0000"
    head = [f"tree {tree}", *(f"parent {parent}" for parent in parents), f"author {who}", f"committer {who}"]
    with tempfile.NamedTemporaryFile(prefix="gatewright-", buffering=0) as file:
        file.write("\n".join([*head, "", message]).encode(errors="replace"))
        writer = batch(repo, "hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths")
        return writer.lines(os.fsencode(file.name) + b"\n")[0]


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return succeeds(repo.top, "merge-base", "--is-ancestor", older, newer)


def diff(repo: Repo, old: str, new: str, paths: Sequence[str] = (), *, stat: bool = False) -> str:
    shape = ("--find-renames", "--stat=100" if stat else "--patch", *_PLAIN_DIFF)
    trees = repo.tree_of(old), repo.tree_of(new)
    if not paths:
        return objects.compared(repo, *trees, *shape).decode(errors="replace")
    done = call_git(repo.top, "--literal-pathspecs", "diff-tree", "-r", *shape, *trees, "--", *paths)
    return done.stdout.decode(errors="replace")


def merge(repo: Repo, ours: str, theirs: str) -> Merge:
    args = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    done = call_git(repo.top, *args, check=False)
    if not done.stdout:
        raise GitError(args, done)
    tree, *conflicts = split_nul(os.fsdecode(done.stdout))
    return Merge(tree, tuple(conflicts))


def replay(repo: Repo, old: str, new: str, onto: str) -> Merge:
    """Apply the difference between two trees to a third. Git 2.39 takes no merge base, so one is made."""
    base = draft(repo, old, [], "base")
    return merge(repo, draft(repo, onto, [base], "ours"), draft(repo, new, [base], "theirs"))


def in_their_favour(repo: Repo, merge: Merge, old: str, new: str, theirs: str) -> Merge:
    """The merge of the change from `old` to `new` with `theirs`, where each file in conflict is as in `theirs`.

    After a rename, or where a file meets a folder, git names a conflict by the place to which it has moved the file.
    """
    by_us, by_them = (objects.changed_lines(repo, old, side).keys() for side in (new, theirs))
    paths = set(merge.conflicts)
    if not paths <= by_us & by_them:
        merged, our_files, their_files = (objects.entries(repo, repo.tree_of(t)) for t in (merge.tree, new, theirs))
        paths |= ((by_us & our_files.keys()) | (by_them & their_files.keys())) - merged.keys()
    named = sorted(paths & (by_us | by_them)) or merge.conflicts
    return Merge(with_paths_from(repo, merge.tree, theirs, sorted(paths)), tuple(named))


def with_paths_from(repo: Repo, tree: str, source: str, paths: Sequence[str]) -> str:
    """`tree`, with these paths as they are in `source`, or gone if they are not there."""
    now, then = (objects.entries(repo, repo.tree_of(each)) for each in (tree, source))
    differing = {path: then.get(path) for path in paths if now.get(path) != then.get(path)}
    return with_entries(repo, tree, differing) if differing else repo.tree_of(tree)


def with_entries(repo: Repo, tree: str, entries: Mapping[str, objects.Entry | None]) -> str:
    """None deletes a file."""
    absent = objects.Entry("0", "0" * len(repo.tree_of(tree)))
    rows = "".join(f"{' '.join(entry or absent)}\t{path}\0" for path, entry in entries.items())
    with own_index() as env:
        repo.git("read-tree", "--no-sparse-checkout", tree, env=env)
        repo.git("update-index", "--replace", "-z", "--index-info", stdin=os.fsencode(rows), env=env)
        return repo.git("write-tree", env=env)


def follow_link(repo: Repo, tree: str, name: str) -> tuple[str | None, bytes]:
    """Where a file of the project really is, from the top of the repository, and its content. None if outside."""
    path = repo.prefix + name
    for _ in range(_MAX_LINKS):
        if path.startswith(("../", "/")):
            break
        entry = objects.entries(repo, repo.tree_of(tree)).get(path)
        content = objects.blob(repo, entry.blob) if entry and entry.mode != objects.SUBMODULE else b""
        if not (entry and entry.mode == objects.SYMLINK):
            return path, content
        path = os.path.normpath(PurePosixPath(path).parent / os.fsdecode(content))
    return None, b""
