"""Talks to the person's remote, with their credentials and their own pre-push hook."""

from gatewright.domain.errors import UsageError
from gatewright.repo import process
from gatewright.repo.git import Repo

_NETWORK_SECONDS = 1800


def url_of(repo: Repo, remote: str) -> str:
    if remote not in repo.git("remote").split("\n"):
        fix = "add one with `git remote add`, or name yours with `remote` under [land]."
        raise UsageError(f"this repository has no remote `{remote}`.", fix)
    return repo.git("remote", "get-url", "--", remote)


def fetch_tip(repo: Repo, remote: str, branch: str) -> str | None:
    """The commit of a branch on the remote, or None if it has no such branch."""
    ref = f"refs/heads/{branch}"
    rows = [row.split("\t") for row in _over_the_network(repo, "ls-remote", "--", remote, ref).splitlines()]
    commit = next((commit for commit, name in rows if name == ref), None)
    if commit and not repo.resolve(commit):
        _over_the_network(repo, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, ref)
    return commit


def push(repo: Repo, remote: str, commit: str, branch: str) -> None:
    _over_the_network(repo, "push", "--quiet", "--", remote, f"{commit}:refs/heads/{branch}")


def _over_the_network(repo: Repo, *args: str) -> str:
    env = {**process.inherited_environment(), "GIT_TERMINAL_PROMPT": "0"}
    outcome = process.run(
        ["git", "-c", "core.fsync=loose-object,reference", *args], cwd=repo.top, env=env, timeout=_NETWORK_SECONDS
    )
    if not outcome.ok:
        said = "it did not end in time" if outcome.timed_out else outcome.tail()
        raise UsageError(f"`git {args[0]}` failed: {said}", "make it work from your own shell.")
    return outcome.stdout
