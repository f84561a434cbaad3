"""Turns a working folder into a git tree, without touching its index."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gatewright.domain.errors import UsageError
from gatewright.repo import commits, folders, leftovers, objects
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import GitError, git, own_index, split_nul

# What running tests and tools leaves behind. It is no part of a change, even with no .gitignore to say so.
LEFTOVERS = (
    "__pycache__/",
    "*.pyc",
    "*.egg-info/",
    ".tox/",
    ".nox/",
    ".hypothesis/",
    ".mypy_cache/",
    ".pytest_cache/",
    ".ruff_cache/",
    ".venv",
    "node_modules",
    ".sprint-state/",
    ".code-walkthrough-result.json",
)
WHOLE = ("-c", "core.sparseCheckout=false")
_DEEPEST = 64
_SMALL_TREE = 1000  # files
_noted: dict[Path, tuple[bytes, str]] = {}
# The tree of each worktree in which the last snapshot found neither the files nor the index changed.
unedited: dict[Path, str] = {}


class _Untracked(NamedTuple):
    top: Path
    leave_out: Sequence[str]
    is_unwanted: Callable[[str], bool]

    def listed(self, *more: str, env: dict[str, str] | None = None) -> tuple[bool, list[str], list[str]]:
        """Whether the options in `more` found anything, the new files, and the folders of other repositories."""
        excluded = [f"--exclude={pattern}" for pattern in (*LEFTOVERS, *self.leave_out)]
        rows = split_nul(git(self.top, "ls-files", "-zt", *more, "--others", "--exclude-standard", *excluded, env=env))
        is_cache = cache(partial(leftovers.is_cache, self.top))
        new = [
            path
            for path in (row[2:] for row in rows if row.startswith("?"))
            if leftovers.is_fixture(path) or not any(is_cache(str(each)) for each in PurePosixPath(path).parents[:-1])
        ]
        files = [path for path in new if not (path.endswith("/") or self.is_unwanted(path))]
        return any(not row.startswith("?") for row in rows), files, [path[:-1] for path in new if path.endswith("/")]


def at_project(prefix: str, patterns: Sequence[str]) -> list[str]:
    """Patterns that hold for the project's folder alone, for `leave_out`."""
    folder = re.sub(r"[\\*?\[]", r"\\\g<0>", prefix)
    return [f"/{folder}{pattern}" for pattern in patterns]


def git_dir(top: Path) -> Path | None:
    """Of a linked worktree. Without its `.git` file, git would act on whichever repository lies above the folder."""
    link = top / ".git"
    folder = top / os.fsdecode(link.read_bytes()).removeprefix("gitdir: ").strip() if link.is_file() else None
    return folder if folder and folder.is_dir() else None


def note_index(top: Path, tree: str) -> None:
    """Remember that the index of this linked worktree, as it is now, holds `tree`."""
    if folder := git_dir(top):
        _noted[top] = hashlib.sha256((folder / "index").read_bytes()).digest(), tree


def noted_tree(top: Path, index: Path) -> str | None:
    """What `note_index` was told, if nobody has written the index since."""
    digest, tree = _noted.get(top, (b"", None))
    return tree if tree and index.exists() and hashlib.sha256(index.read_bytes()).digest() == digest else None


def holds_only(top: Path, paths: Collection[str], inside: str = "") -> bool:
    """Whether `git clean` would find nothing to do. For a small tree, that is quicker to see than git is to start."""
    if len(paths) > _SMALL_TREE:
        return False
    try:
        with os.scandir(f"{top}/{inside}") as found:
            entries = [entry for entry in found if inside or entry.name != ".git"]
    except OSError:
        return False
    return (
        len(entries) > 0
        and inside.count("/") < _DEEPEST
        and all(
            holds_only(top, paths, f"{inside}{entry.name}/")
            if entry.is_dir(follow_symlinks=False)
            else inside + entry.name in paths
            for entry in entries
        )
    )


def check_out_aside(repository: Path, tree: str, top: Path, index: Path, paths: Collection[str] = ()) -> None:
    """Make `top` hold `tree`, whose files may be given as `paths`, and nothing else. The repository is not told."""
    top.mkdir(parents=True, exist_ok=True)
    env = {"GIT_DIR": str(repository), "GIT_WORK_TREE": str(top), "GIT_INDEX_FILE": str(index)}
    git(top, *WHOLE, "read-tree", "--reset", "-u", tree, env=env)
    if not holds_only(top, paths):
        git(top, *WHOLE, "clean", "-ffdxq", env=env)


def is_no_work(top: Path, path: str, old: Container[str]) -> bool:
    """Whether a new file stays out of a sprint, though no rule of git's says so."""
    return leftovers.is_scratch(top, path, old) or leftovers.is_local_dotenv(path)


def edited_tree(repo: Repo, top: Path, before: str, leave_out: Sequence[str], *, clones: bool = False) -> str:
    """What has become of a checkout of `before`.

    The files of a nested repository count as any others; those of one that has a remote only with `clones`.
    Git would rewrite a file that was committed before its attributes said `text` or `filter=lfs`. That is no edit.
    """
    old = objects.entries(repo, repo.tree_of(before))
    untracked = _Untracked(top, leave_out, lambda path: is_no_work(top, path, old))
    tree, nested = _own_tree(untracked)
    if tree == before and not nested:
        return tree
    links = (path for path, entry in objects.entries(repo, tree).items() if entry.mode == objects.SUBMODULE)
    is_scaffold = partial(_is_scaffold, top, clones)
    if scaffolds := list(filter(is_scaffold, (*nested, *(path for path in links if path not in old)))):
        tree = _with_nested(untracked, tree, scaffolds, is_scaffold)
    new = objects.entries(repo, tree)
    differing = (
        path for path, entry in new.items() if (was := old.get(path, entry)) != entry and was.mode == entry.mode
    )
    unlisted = old.keys() - new.keys() if repo.scratch else ()  # see Pool.take
    untouched = [path for path in (*differing, *unlisted) if _holds(top / path, old[path].blob)]
    return commits.with_paths_from(repo, tree, before, untouched) if untouched else tree


def _is_scaffold(top: Path, clones: bool, folder: str) -> bool:
    """Neither a worktree nor a submodule. Its settings are only read, as git must obey none that an agent wrote."""

    def values(file: Path, key: str) -> list[str]:
        said = git(top, "config", "-z", "--file", str(file), "--get-regexp", key, check=False)
        return [row.partition("\n")[2] for row in split_nul(said)]

    own = top / folder / ".git"
    is_submodule = folder in values(top / ".gitmodules", r"^submodule\..*\.path$")
    return own.is_dir() and not is_submodule and (clones or not values(own / "config", r"^remote\..*\.url$"))


def _with_nested(untracked: _Untracked, tree: str, nested: list[str], is_wanted: Callable[[str], bool]) -> str:
    """Git enters another repository's folder, and applies every ignore rule there, once the index has a file in it."""
    top, decoys = untracked.top, list[str]()
    with own_index() as env:
        git(top, *WHOLE, "read-tree", tree, env=env)
        while nested:
            decoys += (new_decoys := [f"{folder}/.gatewright-decoy" for folder in nested])
            rows = (f"{objects.FILE} {tree}\t{decoy}" for decoy in new_decoys)
            git(top, "update-index", "--replace", "-z", "--index-info", stdin=_listing(rows), env=env)
            _, files, deeper = untracked.listed(env=env)
            _add(top, files, env)
            nested = [each for each in deeper if f"{each}/.gatewright-decoy" not in decoys and is_wanted(each)]
        git(top, "update-index", "--force-remove", "-z", "--stdin", stdin=_listing(decoys), env=env)
        return git(top, "write-tree", env=env)


def _own_tree(untracked: _Untracked) -> tuple[str, list[str]]:
    top = untracked.top
    try:
        return _snapshot(untracked)
    except GitError:
        folders.open_up(top)
    try:
        return _snapshot(untracked)
    except GitError as error:
        raise UsageError(f"the files in {top} cannot be saved, as git says:\n{error.said}", "put that right.") from None


def _holds(file: Path, blob: str) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob


def working_tree(top: Path, leave_out: Sequence[str] = (), without: Container[str] = ()) -> str:
    """The tree of the files under `top`: tracked ones as they are now, and untracked ones that are not ignored."""
    return _snapshot(_Untracked(top, leave_out, lambda path: path in without or leftovers.is_litter(top, path)))[0]


def _snapshot(untracked: _Untracked) -> tuple[str, list[str]]:
    """The tree, and the nested repositories that it lacks."""
    top, folder = untracked.top, git_dir(untracked.top)
    index = folder / "index" if folder else Path(git(top, "rev-parse", "--path-format=absolute", "--git-path", "index"))
    unedited.pop(top, None)
    has_edits, new, nested = untracked.listed("--modified")
    if not (has_edits or new) and (tree := noted_tree(top, index)):
        unedited[top] = tree
        return tree, nested
    with own_index(index) as env:
        if has_edits:
            git(top, "add", "--update", "--sparse", env=env)
        _add(top, new, env)
        return git(top, "write-tree", env=env), nested


def tree_of_files(top: Path, paths: Sequence[str]) -> str:
    """A tree of these files alone, ignored or not."""
    with own_index() as env:
        _add(top, paths, env)
        return git(top, "write-tree", env=env)


def write_files(top: Path, commit: str, paths: Iterable[str]) -> None:
    """Write these files of a commit as untracked ones."""
    with own_index() as env:
        git(top, *WHOLE, "read-tree", commit, env=env)
        git(top, "checkout-index", "--force", "-z", "--stdin", stdin=_listing(paths), env=env)


def _add(top: Path, paths: Sequence[str], env: dict[str, str]) -> None:
    if paths:
        git(top, "update-index", "--add", "--replace", "-z", "--stdin", stdin=_listing(paths), env=env)


def _listing(rows: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))
