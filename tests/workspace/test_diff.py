from gatewright.repo.git import Repo
from gatewright.workspace.diff import changed_files
from gatewright.workspace.trees import Tree
from support.repos import commit, make_repo

TEXT = "".join(f"line {number}\n" for number in range(1, 11))


def test_renames_binaries_line_ends_and_files_that_attributes_call_binary(tmp_path):
    old = {"p/moved é.py": TEXT, "p/gone": "x\ny", "p/crlf": "a\nb\n", "p/hidden.py": "a\n", "outside": "a"}
    folder = make_repo(tmp_path, {**old, ".gitattributes": "hidden.py -diff\n"})
    moved = TEXT.replace("line 3\n", "@@ -1 +1,9 @@\nindex 1..2\n")
    new = {"p/moved é.py": None, "p/sub/new\tname.py": moved, "p/gone": None, "p/image": b"\0\n", "outside": "b"}
    commit(folder, {**new, "p/crlf": "a\r\nb\r\nc\r\n", "p/hidden.py": "a\nb\n"})
    repo = Repo.find(folder / "p")
    files = changed_files(Tree(repo, repo.tree_of("HEAD^")), Tree(repo, repo.tree_of("HEAD")))
    assert {file.path: (file.old_path, file.added, file.removed) for file in files} == {
        "sub/new\tname.py": ("moved é.py", {3, 4}, {3}),
        "gone": ("gone", set(), {1, 2}),
        "image": (None, set(), set()),
        "crlf": ("crlf", {3}, set()),
        "hidden.py": ("hidden.py", {2}, set()),
    }


def test_a_nul_does_not_hide_the_lines_of_code(tmp_path):
    folder = make_repo(tmp_path, {"old.js": "one();\n"})
    video = (b"G" + bytes(187)) * 3
    commit(folder, {"old.js": b"one();\n// \0\xff\ntwo();\n", "new.rs": b'const A: &str = "\0";\n', "clip.ts": video})
    repo = Repo.find(folder)
    files = changed_files(Tree(repo, repo.tree_of("HEAD^")), Tree(repo, repo.tree_of("HEAD")))
    assert {file.path: file.added for file in files if file.is_text} == {"old.js": {2, 3}, "new.rs": {1}}
