"""What is left of a change that conflicts never undoes what has landed, and names all that it has lost."""

import pytest

from gatewright.repo import commits
from gatewright.repo.git import Repo
from support.repos import commit, git, make_repo

TEXT = "".join(f"line {number}\n" for number in range(20))
ONE, TWO = TEXT.replace("line 3", "one"), TEXT.replace("line 3", "two")
# Each has two changes that conflict, whichever lands first.
CLASHES = {
    "one line": ({"old/a": ONE}, {"old/a": TWO}),
    "an edit and a deletion": ({"old/a": ONE}, {"old/a": None}),
    "an edit and a rename with an edit": ({"old/a": ONE}, {"old/a": None, "old/b": TWO}),
    "a file and a folder": ({"x": "file\n"}, {"x/y": "in a folder\n"}),
    "a new file in a renamed folder": ({"old/b": "new\n"}, {"old/a": None, "new/a": TEXT}),
    "two renames": ({"old/a": None, "old/b": TEXT}, {"old/a": None, "old/c": TEXT}),
}


@pytest.mark.parametrize("name", CLASHES)
def test_what_has_landed_stays_and_what_is_lost_is_shown(tmp_path, name):
    repo = Repo.find(make_repo(tmp_path, {"old/a": TEXT}))
    base, sides = repo.resolve("HEAD"), []
    for number, files in enumerate(CLASHES[name]):
        git(tmp_path, "reset", "-q", "--hard", base)
        sides.append((commit(tmp_path, {**files, f"clean-{number}": f"{number}\n"}), number, files))
    for (landed, _, theirs), (work, number, files) in (sides, sides[::-1]):
        merge = commits.replay(repo, *map(repo.tree_of, (base, work, landed)))
        assert merge.conflicts
        left = commits.in_their_favour(repo, merge, base, work, landed)
        assert all(repo.read(left.tree, path) == repo.read(landed, path) for path in theirs)
        assert f"clean-{number}" in repo.files(left.tree)
        lost = commits.diff(repo, base, work, left.conflicts)
        assert all(path in lost for path, text in files.items() if text and repo.read(left.tree, path) != text.encode())
        assert "~" not in "".join([*left.conflicts, *repo.files(left.tree)])
