"""What git itself cannot do is refused before any agent starts, with the fix."""

import os
import shutil
from pathlib import Path

import pytest

from gatewright.domain.errors import UsageError
from gatewright.engine.check.request import Request, check
from gatewright.engine.setup.diagnosis import diagnose
from gatewright.engine.sprint.order import Order
from gatewright.engine.sprint.starting import start
from gatewright.repo import readiness
from gatewright.repo.git import Repo
from support.repos import commit, git, make_repo, write
from support.sprints import Project

LFS = {".gitattributes": "*.bin filter=lfs -text\n"}


@pytest.fixture
def top(tmp_path):
    return make_repo(tmp_path / "repo", {"gatewright.toml": "[agents.default]\nhost = true\n"})


def refusal(top, also_by_check=False):
    repo = Repo.find(top)
    with pytest.raises(UsageError) as error, start(repo, Order(request="Add a till")):
        pass
    assert not repo.state_dir.exists()
    assert [row.fix for row in diagnose(repo) if row.level == "problem"] == [error.value.fix]
    if also_by_check:
        with pytest.raises(UsageError) as same:
            check(repo, Request())
        assert str(same.value) == str(error.value)
    return error.value


def only_on_path(monkeypatch, folder, **scripts):
    for name, text in scripts.items():
        write(folder, {name: f"#!/bin/sh\n{text}\n"})
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def pin_submodule(top, name):
    git(top, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{name}")
    git(top, "commit", "-qm", "Pin it")


def test_a_key_that_cannot_sign(top):
    for key, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": str(top / "gone")}.items():
        git(top, "config", key, value)
    error = refusal(top)
    assert "git cannot sign" in error.problem and "user.signingKey" in error.fix


def test_git_lfs_missing(top, tmp_path, monkeypatch):
    commit(top, LFS)
    git(top, "config", "filter.lfs.process", "git-lfs filter-process")
    only_on_path(monkeypatch, tmp_path / "bin", git=f'exec {shutil.which("git")} "$@"')
    assert "install git-lfs" in refusal(top, also_by_check=True).fix


def test_git_too_old(top, tmp_path, monkeypatch):
    old = f'case "$*" in *--version) echo git version 2.34.1;; *) exec {shutil.which("git")} "$@";; esac'
    only_on_path(monkeypatch, tmp_path / "bin", git=old)
    error = refusal(top, also_by_check=True)
    assert "2.34.1" in error.problem and "2.39" in error.fix


def test_a_branch_in_the_way_of_the_sprints(top):
    git(top, "branch", "gatewright")
    assert "git branch -m gatewright" in refusal(top).fix


def test_a_submodule_that_lacks_its_commit(top):
    make_repo(top / "lib", {})
    pin_submodule(top, "lib")
    assert "git submodule update" in refusal(top, also_by_check=True).fix


def test_what_git_leaves_out_too_is_only_noted(top):
    commit(top, LFS)
    pin_submodule(top, "lib")
    repo = Repo.find(top)
    submodule, lfs = readiness.check_checkout(repo, repo.tree_of("HEAD"))
    assert "lib is not cloned" in submodule and "only pointers" in lfs


@pytest.mark.parametrize("name", ["gatewright.toml", "tasks.md"])
def test_a_committed_file_past_its_limit(top, name):
    commit(top, {name: "#" * 5_000_000})
    write(top, {name: ""})
    with pytest.raises(UsageError, match=f"{name}: it is larger than"):
        check(Repo.find(top), Request(spec=top / "tasks.md"))


def test_a_linter_that_the_project_runs_and_that_cannot_be_had(tmp_path):
    project = Project(tmp_path, files={"Makefile": "lint:\n\tflake8 .\n", "till.py": "A = 1\n"})
    path = [folder for folder in os.get_exec_path() if not Path(folder, "flake8").exists()]
    said = project.build(expect=2, env={"PATH": os.pathsep.join(path), "PIP_NO_INDEX": "1"})
    assert "flake8" in said.stdout + said.stderr
    assert not project.calls()
