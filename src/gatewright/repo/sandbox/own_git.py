"""A repository that stands in for the person's, in which an agent or a test may commit, branch and stash at will."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from gatewright.repo import commits
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import call_git, git, split_nul
from gatewright.repo.sandbox.mounts import Access, Rule
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.repo.snapshot import git_dir

# What decides how files are read and who commits. No remote, and so no address with a token in it.
_CARRIED = re.compile(
    r"user\.(name|email)|core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode)|extensions\.objectformat"
    r"|filter\.lfs\.\w+"
)
_USUAL = {"core.repositoryformatversion": "1", "user.name": "Gatewright", "user.email": "gatewright@localhost"}


def with_own_git(sandbox: Sandbox, repo: Repo, top: Path, own: Path, *, has_history: bool = True) -> Sandbox:
    """Only the files count afterwards."""
    real = git_dir(top) or top / ".git"
    make_repository(repo, own, real / "index", {"config": _settings(top), **(borrowing(repo) if has_history else {})})
    head = git(top, "rev-parse", "HEAD") if has_history else _copy_of_head(repo, top, own)
    (own / "HEAD").write_text(f"{head}\n")
    if not has_history:
        sandbox = sandbox.with_rules(Access.HIDDEN, [*repo.object_folders, repo.common_dir / "lfs/objects"])
    for name in ("info/exclude", "info/attributes"):
        if (repo.common_dir / name).is_file():
            shutil.copy(repo.common_dir / name, own / name)
    # The real link stays as it is, so git outside the sandbox never reads settings that were written inside.
    (link := own.with_suffix(".link")).write_bytes(b"gitdir: " + os.fsencode(own) + b"\n")
    return replace(sandbox, rules=(*sandbox.rules, Rule(Access.FROZEN, str(top / ".git"), str(link)))).writing([own])


def make_repository(repo: Repo, own: Path, index: Path, texts: Mapping[str, str]) -> None:
    """Git's folder, with a copy of `index` and with these files. No `git init` is needed, which is slow."""
    for folder in ("objects/info", "objects/pack", "refs", "info"):
        (own / folder).mkdir(parents=True)
    for name, text in texts.items():
        (own / name).write_bytes(os.fsencode(text and f"{text}\n"))
    for file in (index, *index.parent.glob("sharedindex.*"), *repo.common_dir.glob("shallow")):
        shutil.copy2(file, own)


def borrowing(repo: Repo) -> dict[str, str]:
    """The person's objects, and copies of their refs: tests and builds ask for a tag, or compare with a branch."""
    layout = "--format=%(HEAD)%00%(objectname) %(refname)"
    listing = repo.git("for-each-ref", layout, "refs/heads", "refs/remotes", "refs/tags")
    rows = [row.split("\0") for row in listing.split("\n") if row]
    branch = next((f"ref: {ref.partition(' ')[2]}" for mark, ref in rows if mark == "*"), None)
    return {
        "HEAD": branch or repo.resolve("HEAD") or "ref: refs/heads/main",
        "packed-refs": "\n".join(ref for _, ref in rows),
        "objects/info/alternates": "\n".join(map(str, repo.object_folders)),
    }


def _copy_of_head(repo: Repo, top: Path, own: Path) -> str:
    """A commit with HEAD's files and no parent. `own` gets its objects and those of the index, and no other."""
    commit = commits.draft(repo, git(top, "rev-parse", "HEAD^{tree}"), [], "The base\n")
    listing = call_git(top, "rev-list", "--objects", "--no-object-names", commit, git(top, "write-tree")).stdout
    # Given a folder, git would write the pack beside the person's first, which may be on another disk.
    pack = call_git(top, "pack-objects", "--quiet", "--window=0", "--stdout", stdin=listing).stdout
    (file := own / "objects/pack/pack-base.pack").write_bytes(pack)
    git(top, "index-pack", str(file))
    return commit


def _settings(top: Path) -> str:
    listed = (entry.partition("\n") for entry in split_nul(git(top, "config", "--list", "-z")))
    carried = {key: value if has_value else "true" for key, has_value, value in listed if _CARRIED.fullmatch(key)}
    lines = []
    for key, value in (_USUAL | carried).items():
        section, _, name = key.rpartition(".")
        quoted = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        lines.append(f'[{section}]\n{name} = "{quoted}"')
    return "\n".join(lines)
