"""Git as a host: installs the hooks, and says what each must check."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.hosts import git_folder, git_redirect
from gatewright.hosts.edits import Edit
from gatewright.repo import forks, spans
from gatewright.repo.git import Repo

_PROJECTS = "gatewright.project"
_FIELDS_OF_A_PUSH = 4

INSTALLED = "`git commit` now runs the quick gates, and `git push` all of them. Your own hooks still run."


def install(repo: Repo) -> list[Edit]:
    if theirs := git_redirect.shared_folder(repo):
        edits = git_folder.remove(repo) + git_redirect.install(repo, theirs)
    else:
        edits = git_redirect.remove(repo) + git_folder.install(repo)
    if (name := _name(repo)) not in _listed(repo):
        add = partial(repo.git, "config", "--local", "--add", _PROJECTS, name)
        edits.append(Edit(f"add `{name}` to {_PROJECTS} in git's settings", add))
    return edits


def remove(repo: Repo) -> list[Edit]:
    """The hooks stay while another project in the repository uses them. From the top folder, all of them go."""
    listed = _listed(repo)
    leaving = [name for name in listed if not repo.prefix or name == _name(repo)]
    unset = partial(repo.git, "config", "--local", "--fixed-value", "--unset-all", _PROJECTS)
    edits = [Edit(f"take `{name}` out of {_PROJECTS} in git's settings", partial(unset, name)) for name in leaving]
    return edits + (git_redirect.remove(repo) + git_folder.remove(repo) if leaving == listed else [])


def projects(repo: Repo) -> list[Path]:
    """The folders to check. A branch may lack some of them."""
    return [repo.top / name for name in _listed(repo) or [_name(repo)] if (repo.top / name).is_dir()]


def is_staged_in(repo: Repo, project: Path) -> bool:
    index = {name: os.environ[name] for name in ("GIT_INDEX_FILE",) if name in os.environ}
    return bool(repo.git("--literal-pathspecs", "diff", "--cached", "--name-only", "--", str(project), env=index))


def is_touched(repo: Repo, project: Path, commit: str, settled: Sequence[str]) -> bool:
    """Also by a commit that a later one undoes."""
    commits = ("rev-list", "-1", "--full-history", commit, *(f"^{each}" for each in settled))
    return bool(repo.git("--literal-pathspecs", *commits, "--", str(project)))


def pushed(repo: Repo, updates: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """For each ref in pre-push's input that brings new commits: its name, its last commit, and where they start."""
    for line in filter(None, updates.splitlines()):
        if len(fields := line.rsplit(" ", _FIELDS_OF_A_PUSH - 1)) != _FIELDS_OF_A_PUSH:
            raise UsageError("the input is not what git gives a pre-push hook.", "pass the hook's input on unchanged.")
        _, ours, ref, theirs = fields
        # A deletion names no commit. Notes, and other tools' refs, hold no code.
        is_code = ref.startswith(("refs/heads/", "refs/tags/", "refs/for/"))
        if is_code and (commit := repo.resolve(ours)) and (settled := _settled(repo, commit, repo.resolve(theirs))):
            yield ref, commit, settled


def _settled(repo: Repo, commit: str, replaced: str | None) -> tuple[str, ...]:
    """The nearest commits that a remote has. The empty tree if there is none, and nothing if `commit` is itself one."""
    listing = repo.git("rev-list", "--boundary", commit, "--not", "--remotes", *filter(None, [replaced])).split()
    if not listing:
        return ()
    published = forks.independent(repo, (entry[1:] for entry in listing if entry.startswith("-")))
    return tuple(published) or (spans.empty_tree(repo),)


def _name(repo: Repo) -> str:
    return repo.prefix.rstrip("/") or "."


def _listed(repo: Repo) -> list[str]:
    return git_redirect.config_values(repo, "--local", "--get-all", _PROJECTS)
