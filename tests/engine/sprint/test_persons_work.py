"""What the person has written, or dropped, while a sprint waits for them."""

import os
import shutil
from pathlib import Path

import pytest

from support.repos import commit, git, make_repo, write
from support.sprints import BROKEN, Project, req


def at_uat(tmp_path, **given):
    project = Project(tmp_path, req(1, type="docs"), **given)
    project.to_uat()
    return project, Path(project.status()["outputs"]["worktree"])


def test_uncommitted_edits_outlive_the_cache_and_follow_a_copy_and_a_move(tmp_path):
    project, worktree = at_uat(tmp_path)
    write(worktree, {"README.md": "Mine.\n"})
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    original = project.top
    project.top = project.folder = shutil.copytree(original, tmp_path / "copy")
    project("accept")
    assert project.show("README.md", "main") == "Mine."
    project.top = project.folder = original.rename(tmp_path / "moved")
    assert Path(project("status").stdout.partition("To edit it:")[2].split()[0]).is_dir()
    project("accept")
    assert project.show("README.md", "main") == "Mine."
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_an_opened_task_follows_a_move_also_for_an_editor_that_has_the_old_path(tmp_path):
    project = Project(tmp_path, script={"coder": [BROKEN]}, settings="[roles.coder]\nattempts = 1")
    project.build(expect=1)
    opened = Path(project("task", "open", "REQ-1").stdout.strip())
    write(opened, {"work.txt": "mended\n"})
    project.top = project.folder = project.top.rename(tmp_path / "moved")
    project("task", "open", "REQ-1")
    write(opened, {"later.txt": "saved later\n"})
    project("task", "submit", "REQ-1")
    assert (project.show("work.txt"), project.show("later.txt")) == ("mended", "saved later")


def test_what_was_committed_or_staged_in_a_deleted_worktree_ships(tmp_path):
    project, worktree = at_uat(tmp_path)
    commit(worktree, {"committed.md": ""})
    write(worktree, {"staged.md": ""})
    git(worktree, "add", "staged.md")
    shutil.rmtree(worktree)
    project("accept")
    assert {"committed.md", "staged.md", "README.md"} <= set(project.files("main"))


@pytest.mark.parametrize("ending", ["accept", "abort"])
def test_the_end_of_a_sprint_deletes_no_file_that_the_person_made(tmp_path, ending):
    project, worktree = at_uat(tmp_path, files={".gitignore": "private/\nnode_modules/\ndist/\n"})
    own = {"dist/notes.txt": "mine", "private/notes.txt": "notes", ".env": "KEY=hunter2", "draft.md.bak": "draft"}
    write(worktree, {**own, "node_modules/a/index.js": "", "README.md": "An edit.\n"})
    git(worktree, "clone", "-q", str(make_repo(tmp_path / "other", {"theirs.txt": "theirs"})), "reference")
    said = project(ending).stderr
    [kept] = Path(os.environ["XDG_STATE_HOME"]).glob("gatewright/*/kept/*/*")
    assert {name: (kept / name).read_text() for name in own} == own
    assert {each.name for each in kept.iterdir()} == {"dist", "private", ".env", "draft.md.bak", "reference"}
    assert git(kept / "reference", "status", "--porcelain") == ""
    assert (str(kept.parent) in said, "private/notes.txt" in said, worktree.exists()) == (True, True, False)
    history = project.git("log", "--all", "-p")
    assert ("An edit." in history, "hunter2" in history, "theirs" in history) == (True, False, False)


def with_a_mistake(tmp_path, *requirements, **given):
    project = Project(tmp_path, *requirements or [req(1, type="docs")], **given)
    mistake = commit(project.top, {"mistake.txt": "oops\n", "README.md": "Mistaken.\n"}, "A mistake")
    return project, mistake


def add_remote(project):
    git(project.home, "clone", "-q", "--bare", str(project.top), "remote.git")
    project.git("remote", "add", "origin", str(project.home / "remote.git"))
    project.git("fetch", "-q", "origin")
    return project.home / "remote.git"


@pytest.mark.parametrize("how", ["reset", "amend"])
def test_a_commit_that_left_the_base_does_not_come_back(tmp_path, how):
    project, mistake = with_a_mistake(tmp_path, req(1, type="docs"), req(2, type="docs"))
    project.to_uat()
    project.git("reset", "-q", "--hard", "HEAD^")
    base = commit(project.top, {"right.txt": ""}) if how == "amend" else project.git("rev-parse", "HEAD")
    project("accept")
    assert (project.landed("main", base), "mistake.txt" in project.files("main")) == (["REQ-1", "REQ-2"], False)
    history = project.git("rev-list", "main").split()
    assert mistake not in history
    assert [task["commit"] for task in project.status()["tasks"]] == history[1::-1]


def test_nor_by_way_of_a_coder_who_mends_the_conflict(tmp_path):
    script = {
        "docmaster": [{"files": {"README.md": "Mistaken, and more.\n"}}],
        "coder": [{"files": {"README.md": "More.\n"}}],
    }
    project, mistake = with_a_mistake(tmp_path, script=script)
    project.to_uat()
    project.git("reset", "-q", "--hard", "HEAD^")
    project("accept", expect=1)
    project("reject", "Mend it", expect=3)
    project("accept")
    assert (project.show("README.md", "main"), "mistake.txt" in project.files("main")) == ("More.", False)
    assert mistake not in project.git("rev-list", "main")


@pytest.mark.parametrize("first", ["here", "there"])
def test_nor_from_the_remote_or_to_it(tmp_path, first):
    project, mistake = with_a_mistake(tmp_path, settings="[land]\npush = true")
    remote = add_remote(project)
    project.to_uat()
    drops = {
        "here": lambda: project.git("reset", "-q", "--hard", f"{mistake}^"),
        "there": lambda: git(remote, "update-ref", "refs/heads/main", f"{mistake}^"),
    }
    drops.pop(first)()
    assert mistake[:12] in project("accept", expect=2).stderr
    drops.popitem()[1]()
    project("resume")
    assert git(remote, "log", "--format=%s", "main").splitlines() == ["REQ-1: Do part 1", "Start the project"]
