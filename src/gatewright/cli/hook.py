"""`gatewright hook`: what another program's hooks call."""

import contextlib
import os
import sys
from pathlib import Path

import click

from gatewright.domain.errors import Exit
from gatewright.domain.text import printable
from gatewright.hosts import git
from gatewright.repo.git import Repo


@click.group()
def hook() -> None:
    """Entry points for hooks; `gatewright install` sets them up."""
    # The pre-commit framework activates the environment that it made for Gatewright, which is not the project's.
    if os.environ.get("PRE_COMMIT") and any(Path(sys.prefix).glob(".install_state_v*")):
        os.environ.pop("VIRTUAL_ENV", None)
        os.environ["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if each != f"{sys.prefix}/bin")


@hook.command("pre-commit")
def pre_commit() -> int:
    """Run the quick gates on what git is about to commit."""
    repo = Repo.find(Path.cwd())
    if index := os.environ.get("GIT_INDEX_FILE"):
        os.environ["GIT_INDEX_FILE"] = str(repo.top / index)
    statuses = [
        _check(repo, project, "what is staged", "--staged", "--quick")
        for project in git.projects(repo)
        if git.is_staged_in(repo, project)
    ]
    return max(statuses, default=Exit.OK)


@hook.command("pre-push")
def pre_push() -> int:
    """Run all the gates on the commits being pushed, which git names on standard input."""
    repo = Repo.find(Path.cwd())
    changes = {(commit, settled): ref for ref, commit, settled in git.pushed(repo, _updates())}
    statuses = [
        _check(repo, project, ref, "--commit", commit, *(f"--settled={each}" for each in settled))
        for (commit, settled), ref in changes.items()
        for project in git.projects(repo)
        if git.is_touched(repo, project, commit, settled)
    ]
    return max(statuses, default=Exit.OK)


@hook.command("pre-edit")
def pre_edit() -> int:
    """Judge a host agent's tool call, given as JSON on standard input. Exit 2 denies it."""
    from gatewright.hosts.hooks.pre_edit import pre_edit

    return pre_edit()


@hook.command()
def stop() -> int:
    """Run the quick gates when a host agent wants to finish. Exit 2 sends it back to the findings."""
    from gatewright.hosts.hooks.stop import stop

    return stop()


def _updates() -> str:
    """The pre-commit framework reads git's input itself, and passes it on in variables."""
    if given := os.fsdecode(sys.stdin.buffer.read()):
        return given
    if not (ref := os.environ.get("PRE_COMMIT_REMOTE_BRANCH")):
        return ""
    ours = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    return f"{ref} {ours} {ref} {os.environ.get('PRE_COMMIT_FROM_REF', '0')}"


def _check(repo: Repo, project: Path, subject: str, *arguments: str) -> int:
    from gatewright.cli.check import check

    where = "" if project == repo.top else f" in {project.relative_to(repo.top)}"
    click.echo(printable(f"Gatewright checks {subject}{where}."), err=True)
    with contextlib.chdir(project):
        return int(check.main(arguments, "gatewright check", standalone_mode=False) or Exit.OK)
