"""Turns a working folder into a git tree, without touching its index."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Container, Sequence
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.repo import commits, folders, objects
from gatewright.repo.git import GitError, Repo, git, split_nul

# What running tests and tools leaves behind. It is no part of a change, even with no .gitignore to say so.
LEFTOVERS = (
    "__pycache__/",
    "*.pyc",
    "*.egg-info/",
    ".coverage",
    ".coverage.*",
    "coverage.xml",
    "htmlcov/",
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
_noted: dict[Path, tuple[bytes, str]] = {}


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


def holds_only(top: Path, paths: Container[str], inside: str = "") -> bool:
    """Whether `git clean` would find nothing to do, which is quicker to see than git is to start."""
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


def check_out_aside(repository: Path, tree: str, top: Path, index: Path, paths: Container[str] = ()) -> None:
    """Make `top` hold `tree`, whose files may be given as `paths`, and nothing else. The repository is not told."""
    top.mkdir(parents=True, exist_ok=True)
    env = {"GIT_DIR": str(repository), "GIT_WORK_TREE": str(top), "GIT_INDEX_FILE": str(index)}
    git(top, *WHOLE, "read-tree", "--reset", "-u", tree, env=env)
    if not holds_only(top, paths):
        git(top, *WHOLE, "clean", "-ffdxq", env=env)


def edited_tree(repo: Repo, top: Path, before: str, leave_out: Sequence[str]) -> str:
    """What has become of a checkout of `before`.

    Git would rewrite a file that was committed before its attributes said `text` or `filter=lfs`. That is no edit.
    """
    if (tree := _own_tree(top, leave_out)) == before:
        return tree
    old, new = objects.entries(repo, repo.tree_of(before)), objects.entries(repo, tree)
    differing = (
        path for path, entry in new.items() if (was := old.get(path, entry)) != entry and was.mode == entry.mode
    )
    untouched = [path for path in differing if _holds(top / path, old[path].blob)]
    return commits.with_paths_from(repo, tree, before, untouched) if untouched else tree


def _own_tree(top: Path, leave_out: Sequence[str]) -> str:
    try:
        return working_tree(top, leave_out)
    except GitError:
        folders.open_up(top)
    try:
        return working_tree(top, leave_out)
    except GitError as error:
        raise UsageError(f"the files in {top} cannot be saved, as git says:\n{error.said}", "put that right.") from None


def _holds(file: Path, blob: str) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob


def working_tree(top: Path, leave_out: Sequence[str] = ()) -> str:
    """The tree of the files under `top`: tracked ones as they are now, and untracked ones that are not ignored."""
    folder = git_dir(top)
    index = folder / "index" if folder else Path(git(top, "rev-parse", "--path-format=absolute", "--git-path", "index"))
    excluded = [f"--exclude={pattern}" for pattern in (*LEFTOVERS, *leave_out)]
    rows = split_nul(git(top, "ls-files", "-zt", "--modified", "--others", "--exclude-standard", *excluded))
    has_edits = any(not row.startswith("?") for row in rows)
    # A name that ends in a slash is another repository.
    new = [row[2:] for row in rows if row.startswith("?") and not row.endswith("/")]
    digest, tree = _noted.get(top, (b"", ""))
    if not (has_edits or new) and tree and index.exists() and hashlib.sha256(index.read_bytes()).digest() == digest:
        return tree
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        if index.exists():
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        if has_edits:
            git(top, "add", "--update", "--sparse", env=env)
        if new:
            git(top, "update-index", "--add", "--replace", "-z", "--stdin", stdin=os.fsencode("\0".join(new)), env=env)
        return git(top, "write-tree", env=env)
