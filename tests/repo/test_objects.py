"""The long-lived readers give what a new git would."""

import random

import psutil
import pytest

from gatewright.domain.errors import UsageError
from gatewright.repo import commits, objects, refs
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from support.repos import git, make_repo

NAMES = ["a", "a/b", "a.b", "a b/é", "line\nbreak", "tab\there", "z/y/x", "z/y", ":colon", "xx\n"]


@pytest.fixture
def repo(tmp_path):
    make_repo(tmp_path, {"README.md": "Hello\n"})
    return Repo.find(tmp_path)


def test_listings_that_are_worked_out_from_the_last_one_are_gits_own(repo):
    rng, before = random.Random(1), repo.tree_of("HEAD")
    for turn in range(25):
        for name in rng.sample(NAMES, 3):
            blob = repo.git("hash-object", "-w", "--stdin", stdin=f"{name} {turn}".encode())
            row = f"{rng.choice(['100644', '100755', '120000', '0'])} {blob}\t{name}\0"
            repo.git("update-index", "--replace", "-z", "--index-info", stdin=row.encode())
        tree = repo.git("write-tree")
        listed = [f"{entry.mode} blob {entry.blob}\t{path}\0" for path, entry in objects.entries(repo, tree).items()]
        assert "".join(listed) == repo.git("ls-tree", "-r", "-z", tree)
        changed = "".join(f"{path}\0" for path in objects.changed_lines(repo, before, tree))
        assert changed == repo.git("diff-tree", "-r", "-z", "--name-only", before, tree)
        assert all(repo.read(tree, path).startswith(path.encode()) for path in repo.files(tree) if path in NAMES)
        before = tree


def test_they_see_what_came_later_and_outlast_an_error_or_a_kill(repo):
    first = repo.resolve("HEAD")
    with pytest.raises(UsageError, match="nonexistent object"):
        refs.point(repo, "refs/gatewright/one", "1" * 40)
    refs.point(repo, "refs/gatewright/one", first)
    (repo.top / "README.md").write_text("Later\n")
    git(repo.top, "commit", "-qam", "Later")
    git(repo.top, "gc", "-q", "--prune=now")
    assert (repo.resolve("refs/gatewright/one"), repo.read("HEAD", "README.md")) == (first, b"Later\n")
    readers = [
        child for child in psutil.Process().children() if child.status() != "zombie" and child.cwd() == str(repo.top)
    ]
    for child in readers:
        child.kill()
        child.wait()
    assert readers
    assert (repo.read(first, "README.md"), repo.read(first, "absent"), repo.resolve("2" * 40)) == (
        b"Hello\n",
        None,
        None,
    )


def test_they_answer_though_the_person_has_git_hold_its_output_back(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_FLUSH", "0")
    repo = Repo.find(make_repo(tmp_path, {"README.md": "Hello\n"}))
    tree = repo.tree_of("HEAD")
    assert repo.tree_of(commits.draft(repo, tree, [], "A draft\n")) == tree


def test_a_snapshot_follows_a_file_that_becomes_a_folder_and_back(repo):
    (repo.top / "README.md").unlink()
    (repo.top / "README.md").mkdir()
    (repo.top / "README.md/inside").write_text("Here\n")
    assert repo.files(working_tree(repo.top)) == ["README.md/inside"]
    git(repo.top, "add", "-A")
    (repo.top / "README.md").rename(repo.top / "moved")
    (repo.top / "README.md").symlink_to("moved")
    assert repo.files(working_tree(repo.top)) == ["README.md", "moved/inside"]


def test_files_that_were_read_are_remembered_up_to_a_limit(repo, monkeypatch):
    monkeypatch.setattr(objects, "_MOST_BYTES_KEPT", 250)
    contents = [bytes([number]) * 100 for number in range(5)]
    names = [objects.stored(repo, content).blob for content in contents]
    assert [objects.blob(repo, name) for name in (*names, *reversed(names))] == [*contents, *reversed(contents)]
    assert sum(map(len, objects._read.values())) <= 250
