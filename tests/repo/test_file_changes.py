from gatewright.repo.file_changes import changed_files
from gatewright.repo.git import Repo
from support.repos import commit, git, make_repo


def test_each_kind_of_change_comes_with_its_counts(tmp_path):
    long = "".join(f"line {number}\n" for number in range(20))
    make_repo(tmp_path, {"old.txt": long, "gone.txt": "a\nb\n", "link": "text\n", "same.txt": "same\n"})
    base = git(tmp_path, "rev-parse", "HEAD")
    (tmp_path / "link").unlink()
    (tmp_path / "link").symlink_to("same.txt")
    head = commit(tmp_path, {"old.txt": None, ":new\tname": f"{long}more\n", "gone.txt": None, "logo.png": b"\0\1"})
    found = changed_files(Repo.find(tmp_path), base, head)
    assert {each.path: (each.old_path, each.kind, each.added, each.removed) for each in found} == {
        ":new\tname": ("old.txt", "renamed", 1, 0),
        "gone.txt": ("gone.txt", "deleted", 0, 2),
        "link": ("link", "changed", 1, 1),
        "logo.png": ("logo.png", "added", None, None),
    }
    assert [each.path for each in found if not each.new] == ["gone.txt"]
