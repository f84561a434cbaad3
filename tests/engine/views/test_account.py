"""The one account, as the terminal, the reports and the pull request show it."""

import json
from pathlib import Path

import pytest

from gatewright.domain.spec import Requirement
from gatewright.engine.sprint.history import places_of, read_sprint
from gatewright.engine.views import phrases, pull_request
from gatewright.engine.views.account import terminal
from gatewright.engine.views.account.old_tests import rewritten
from gatewright.repo.file_changes import changed_files
from gatewright.repo.git import Repo
from support.false_keys import AWS, TOKEN
from support.repos import commit, make_repo, write
from support.simulation import Simulation
from support.sprints import CHANGE_DUE, SHOP, WITH_CRITERION, Project, req, unit_test


def in_order(text, *phrases):
    places = [text.index(each) for each in phrases]
    return places == sorted(places)


def test_every_format_tells_the_same_in_the_same_order(tmp_path):
    work = {
        **CHANGE_DUE,
        "till.py": "def total(prices):\n    return sum(prices) + 2\n",
        "tests/test_total.py": unit_test("till", "total", "total([3, 4]), 9", "total([]), 2"),
        "work.txt": "BROKEN\n",
    }
    hook = 'echo true > "$(git rev-parse --git-common-dir)/hooks/pre-push"'
    script = {
        "coder": [{"files": work, "sh": hook}],
        "reviewer": [{"more": "## Concerns\n- Paying too little gives <b>negative</b> change, @everyone."}],
    }
    task = req(1, changes_tests=["tests/test_total.py"], **WITH_CRITERION)
    project = Project(tmp_path, task, script=script, files=SHOP, settings="[roles.coder]\nattempts = 1")
    project("run", "--spec", "specification.yaml", expect=1)
    project("task", "waive", "REQ-1", "--reason", "It is meant to say so.")
    project("resume", expect=3)
    write(Path(project.status()["outputs"]["worktree"]), {"mine.txt": "Mine.\n"})

    repo = Repo.find(project.top)
    places = places_of(repo, sprint := read_sprint(repo, None))
    screen, report, request = project("status").stdout, project("report").stdout, pull_request.body(places, sprint)
    for text in (screen, report, request):
        decide, old_test = ("Paying too little", "mine.txt"), ("total([3, 4]), 7", "total([3, 4]), 9")
        rest = ("what was paid less", "WAIVED", "It is meant to say so.", "pre-push")
        assert in_order(text, *decide, "Behaviour that", *old_test, *rest, "Files"), text
        assert sprint.tasks["REQ-1"].waivers[0].target not in text and "new error" not in text.partition("Gates")[0]
    assert "PASS, with 1 open concern and 1 waiver" in screen
    told = project.calls("reviewer")[-1]["prompt"]
    assert "sanity: WAIVED" in told and "It is meant to say so." in told
    assert "<b>" not in report + request and "@everyone" not in request
    narrow = "\n".join(terminal.lines(places, sprint, 50))
    assert "\n\nProof\n" in narrow and max(map(len, narrow.partition("Behaviour that")[0].split("\n"))) <= 50

    account = json.loads(project("report", "--format", "json").stdout)["account"]
    assert (account["verdict"], [each["id"] for each in account["concerns"]]) == ("WAIVED", ["C1"])
    assert [(each["test"], bool(each["allowed"])) for each in account["old_tests"]] == [
        ("tests/test_total.py::T::test_total", True)
    ]
    assert [([file["path"] for file in each["files"]], each["has_landed"]) for each in account["edits"]] == [
        (["mine.txt"], False)
    ]


def test_a_secret_in_an_old_test_an_assertion_or_a_reply_is_shown_nowhere(tmp_path):
    def tested(total):
        return unit_test("till", "total", f"total([3, 4]), {total}, '{AWS}'", f"1, 1, dict(token='{TOKEN}')")

    checks = f"change(50, 35), 15, dict(token='{TOKEN}')", "change(9, 2), 7"
    work = CHANGE_DUE | {
        "tests/test_total.py": tested("3 + 4"),
        "tests/test_change.py": unit_test("change", "change", *checks, tags=("@test REQ-1", "@covers AC-1")),
    }
    script = {"coder": [{"files": work}], "reviewer": [{"more": f"## Concerns\n- The key {AWS} is in a test."}]}
    task = req(1, changes_tests=["tests/test_total.py"], **WITH_CRITERION)
    project = Project(tmp_path, task, script=script, files=SHOP | {"tests/test_total.py": tested(7)})
    screen, repo = project.to_uat().stdout, Repo.find(project.top)
    request = pull_request.body(places_of(repo, sprint := read_sprint(repo, None)), sprint)
    for text in (screen, request, *(project("report", "--format", each).stdout for each in ("markdown", "json"))):
        assert "is in a test" in text and "change(50, 35)" in text and "test_total" in text
        assert AWS not in text and TOKEN not in text


def test_one_command_makes_a_fix_of_a_concern_whose_regression_test_is_proof(tmp_path):
    tags = ("@test FIX-1", "@covers AC-FIX-1")
    mended = {
        "change.py": "def change(paid, due):\n    return max(paid - due, 0)\n",
        "tests/test_little.py": unit_test("change", "change", "change(2, 9), 0", "change(1, 30), 0", tags=tags),
    }
    reworded = {
        "change.py": "def change(paid, due):\n    return max(0, paid - due)\n",
        "tests/test_same.py": unit_test(
            "change", "change", "change(8, 3), 5", tags=("@test FIX-2", "@covers AC-FIX-2")
        ),
    }
    script = {
        "coder:REQ-1": [{"files": CHANGE_DUE, "more": "## Concerns\n- Paying too little gives negative change."}],
        "coder:FIX-1": [{"files": mended}],
        "coder:FIX-2": [{"files": reworded}],
    }
    project = Project(tmp_path, req(1, **WITH_CRITERION), script=script, files=SHOP)
    project.to_uat()
    assert "`python -m unittest discover" in project.calls("coder")[0]["prompt"]
    assert any("negative change" in call["prompt"] for call in project.calls("expert"))
    assert "C1" in project("fix", "C7", expect=2).stderr
    project("fix", "C1", expect=3)
    project("reject", "Put the zero first.", expect=3)

    account = json.loads(project("report", "--format", "json").stdout)["account"]
    proofs = {each["proof"]["criterion"]: each["proof"] for each in account["criteria"]}
    assert (proofs["AC-FIX-1"]["result"], proofs["AC-FIX-1"]["evidence"][0]["on_base"]) == ("passed", "failed")
    assert proofs["AC-FIX-2"]["result"] == "manual"
    assert (account["concerns"], [each["fix"] for each in account["settled"]]) == ([], ["FIX-1"])


ONE, TWO = "def test_one():\n    assert f(1) == 10\n", "def test_two():\n    assert f(2) == 20\n"
CASES = '@parametrize("text", ["a, b and c"])\n'
JS = "test('one', () => {\n  assert.equal(f(1), 10);\n});\n"
RUST = (
    "pub fn f() -> u8 { 10 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() { assert_eq!(super::f(), 10); }\n}\n"
)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"test_a.py": f"from a import f\n{ONE}"}, {"test_a.py": f"from a import f, g\n# New.\n{TWO}\n{ONE}"}, []),
        ({"test_a.py": ONE + TWO}, {"test_a.py": ONE, "test_b.py": TWO}, []),
        ({"test_a.py": ONE}, {"test_a.py": ONE.replace("\n", "\r\n")}, []),
        ({"test_a.py": ONE + TWO}, {"test_a.py": ONE}, [("test_a.py::test_two", "20", "")]),
        ({"test_a.py": ONE}, {"test_a.py": f"@skip\n{ONE}"}, [("test_a.py::test_one", "10", "@skip")]),
        ({"test_a.py": ONE}, {"test_a.py": ONE.replace("one", "uno")}, [("test_a.py::test_one", "one", "uno")]),
        ({"test_a.py": f"WANT = 10\n{ONE}"}, {"test_a.py": f"WANT = 11\n{ONE}"}, [("test_a.py", "= 10", "= 11")]),
        (
            {"test_a.py": CASES + ONE},
            {"test_a.py": CASES.replace(" and", ", and") + ONE},
            [("test_a.py::test_one", "b and", "b, and")],
        ),
        ({"test_a.py": CASES + ONE}, {"test_a.py": CASES.replace('"]', '",\n]').replace('"', "'") + ONE}, []),
        ({"tests/want.json": "[10]\n"}, {"tests/want.json": "[11]\n"}, [("tests/want.json", "10", "11")]),
        ({"a.test.js": JS}, {"a.test.js": JS.replace("10", "11")}, [("a.test.js::one", "10", "11")]),
        ({"src/lib.rs": RUST}, {"src/lib.rs": RUST.replace("10", "11")}, [("src/lib.rs::tests::one", "10", "11")]),
    ],
    ids=[
        "added",
        "moved",
        "line ends",
        "removed",
        "skipped",
        "renamed",
        "table",
        "a comma",
        "layout",
        "data",
        "javascript",
        "inline",
    ],
)
def test_an_old_test_is_shown_if_it_reads_otherwise(tmp_path, before, after, expected):
    repo = Repo.find(top := make_repo(tmp_path / "repo", before))
    commit(top, after)
    found = rewritten(repo, tuple(changed_files(repo, "HEAD~", "HEAD")))
    assert [each.test for each in found] == [name for name, _, _ in expected]
    for each, (_, was, now) in zip(found, expected, strict=True):
        assert was in each.before and now in each.after and bool(now) == bool(each.after)


def test_a_title_joins_its_first_task_without_the_full_stop():
    sprint = Simulation([Requirement(f"T{n}", "Open the shop.") for n in range(3)]).sprint
    assert phrases.title(sprint) == pull_request.title(sprint) == "Open the shop, and 2 more tasks"
