"""A person's checkout with work in progress, and the proof that it is as they left it."""

from pathlib import Path

from support.repos import git, write

HOOKS = ("pre-commit", "commit-msg", "post-commit", "post-checkout", "post-merge", "reference-transaction")


def leave_work_in(top, tracked):
    """A stash, and then an edit that is staged, one that is not, and a new file."""
    write(top, {tracked: "stashed\r\n"})
    git(top, "-c", "user.name=Me", "-c", "user.email=me@example.com", "stash", "-q")
    write(top, {tracked: "staged\r\n"})
    git(top, "add", tracked)
    write(top, {tracked: "not staged\r\n", "untracked.txt": "mine\r\n"})


def add_hooks(folder, marker):
    for name in HOOKS:
        write(folder, {name: f"#!/bin/sh\necho {name} >> '{marker}'\nexit 1\n"})
        (folder / name).chmod(0o755)


def state_of(top, but=()):
    """All that the person could notice, except for the files named in `but`."""
    common = Path(git(top, "rev-parse", "--path-format=absolute", "--git-common-dir"))
    files = [path for path in top.rglob("*") if ".git" not in path.relative_to(top).parts and path.name not in but]
    index = git(top, "ls-files", "-zts").split("\0")
    return {
        "files": {path: path.is_file() and path.read_bytes() for path in files},
        "index": [row for row in index if not row.endswith(tuple(but))],
        "branch": git(top, "branch", "--show-current"),
        "stash": git(top, "stash", "list", "--format=%H"),
        "settings": {path: path.read_bytes() for path in (common / "config", *common.glob("hooks/*"))},
    }
