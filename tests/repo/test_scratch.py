"""Looking at the person's folder leaves nothing in their object store."""

from gatewright.engine.check import Request, check
from gatewright.gates.table import GATES
from gatewright.repo.git import Repo
from gatewright.repo.scratch import UNTRACKED_LIMIT, persons_tree, scratch_objects
from support.judging import PROJECT, unittests
from support.repos import gatewright, git, make_repo, write
from support.sprints import Project, opinion

OTHERS = dict.fromkeys(each.name for each in GATES if each.name != "tests")
BASE = {**PROJECT, "gatewright.toml": "".join(f"[gates.{name}]\nenabled = false\n" for name in OTHERS)}


def stored(folder):
    return git(folder, "cat-file", "--batch-all-objects", "--batch-check")


def test_untracked_files_are_judged_and_not_stored(tmp_path):
    repo = make_repo(tmp_path, BASE)
    before = stored(repo)
    asks_git = "assert b'first' in subprocess.check_output(['git', 'show', ':notes.txt'])"
    for text, verdict in (("first", "PASS"), ("second", "FAIL")):
        write(repo, {"notes.txt": text, "tests/test_git.py": unittests("import subprocess", git=asks_git)})
        assert check(Repo.find(repo), Request()).verdict == verdict
    gatewright(repo, "doctor")
    assert stored(repo) == before


def test_a_huge_untracked_file_is_named_and_left_out_until_it_is_added(tmp_path):
    repo, name = make_repo(tmp_path, BASE), "data/[all] rows.bin"
    write(repo, {name: bytes(UNTRACKED_LIMIT + 1), "tests/test_a.py": unittests(a=f"open({name!r}).close()")})
    report = check(Repo.find(repo), Request())
    assert report.verdict == "FAIL" and any(name in caveat for caveat in report.caveats)
    assert not list(Repo.find(repo).work_dir.rglob("*.bin"))
    git(repo, "add", "data")
    assert check(Repo.find(repo), Request()).verdict == "PASS"


def test_a_data_set_of_many_files_is_cut_short_and_source_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("gatewright.repo.scratch._ALL_UNTRACKED_LIMIT", 250_000)
    repo = Repo.find(make_repo(tmp_path, {}))
    write(tmp_path, {"z.py": "z = 1\n", **{f"data/{n}.bin": bytes(100_000 + n) for n in range(4)}})
    with scratch_objects(repo):
        tree, huge = persons_tree(repo)
        assert (repo.files(tree), huge) == (["data/0.bin", "data/1.bin", "z.py"], ["data/2.bin", "data/3.bin"])


def test_a_review_shows_the_experts_new_files_and_stores_none(tmp_path):
    project = Project(tmp_path, script={"expert": [opinion("APPROVED")]}, files={".gitignore": "*.out\n"})
    write(project.top, {"kept.out": "staged, though ignored\n"})
    project.git("add", "-f", "kept.out")
    before = stored(project.top)
    write(project.top, {"notes.txt": "for my eyes\n", "run.log": "so far\n"})
    project("review")
    assert "for my eyes" in project.calls("expert")[0]["prompt"]
    assert stored(project.top) == before
