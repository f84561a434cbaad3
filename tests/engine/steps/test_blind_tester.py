"""The blind tester, with real git, a real runner and the real sandbox."""

import json
import sys
from pathlib import Path

import pytest

from gatewright.repo.sandbox import bubblewrap
from support import scripted_agent
from support.blind import BLIND, OWING, RIGHT, TASK, WRONG, writes
from support.repos import gatewright, write
from support.sprints import CHANGE_DUE, SHOP, Project, unit_test

FAST = "".join(f"[gates.{name}]\nenabled = false\n" for name in ("mutation", "behaviour", "integrity", "security"))
TWO_TESTS = OWING["files"][BLIND] + "\n    def test_more(self):\n        self.assertEqual(change(8, 1), 9)\n"


def sprint(home, kind=Project, settings="", **script):
    return kind(home, TASK, script={"coder": [RIGHT], **script}, files=SHOP, settings=FAST + settings)


def rules(line):
    return {"more": f"## Rulings\n- {line}"}


def report(project):
    return project("report", "--format", "markdown").stdout.replace("\\", "")


class Sandboxed(Project):
    def agent(self, name):
        folders = {"readable": [str(Path(scripted_agent.__file__).parent), sys.prefix], "writable": [str(self.home)]}
        self.reach = "".join(f"{key} = {json.dumps(value)}\n" for key, value in folders.items())
        return super().agent(name)


@pytest.mark.skipif(bool(bubblewrap.obstacle()), reason="there is no sandbox here")
def test_it_can_reach_only_the_interface_and_its_test_lands_as_an_independent_check(tmp_path):
    work = CHANGE_DUE | {"rates.json": '"paid - due"', "NOTES.md": "paid - due", "__pycache__/x": "paid - due"}
    look = f"""{{
        grep -rs '' . ~/note; git log --all -p; git cat-file --batch --batch-all-objects
        find {tmp_path}/repo/.git -type f | sed 's/^/reached /'
    }} > {tmp_path}/seen; git diff HEAD --stat | grep change.py"""
    coder = {"files": work, "sh": "cp change.py ~/note; git add -A; git commit -qm Mine"}
    project = sprint(tmp_path, Sandboxed, coder=[coder], tester=[OWING | {"sh": look}])
    accepting = project.to_uat().stdout
    seen = (tmp_path / "seen").read_text(errors="replace") + project.calls("tester")[0]["prompt"]
    assert "def change(paid, due)" in seen and "sum(prices)" in seen
    assert [text for text in ("paid - due", "change(50, 35)", "reached /") if text in seen] == []
    assert project.roles() == ["coder", "tester", "reviewer"]
    assert (project.show(BLIND), project.show("change.py")) == (
        OWING["files"][BLIND].strip(),
        work["change.py"].strip(),
    )
    assert "checked independently" in accepting and "checked independently" in report(project)


def test_a_test_that_stands_cannot_be_changed_and_a_fix_meets_fresh_cases(tmp_path):
    fitted = {"change.py": "def change(paid, due):\n    return -7 if paid == 3 else abs(paid - due)\n"}
    coder = [WRONG, writes("change(3, 10), 7"), {"files": fitted}, RIGHT]
    tester, reviewer = [OWING, writes("change(1, 5), -4")], [{}, rules("T1: CODE. It is owed."), {}]
    project = sprint(tmp_path, coder=coder, tester=tester, reviewer=reviewer, settings="[roles.coder]\nattempts = 4")
    project.build()
    assert " ".join(project.roles()) == "coder tester reviewer coder coder tester reviewer coder reviewer"
    _, told, refused, again = (call["prompt"] for call in project.calls("coder"))
    assert "change(3, 10)" in told and "7 != -7" in told
    assert f"undone: {BLIND}" in refused and "It is owed." in again
    fresh = project.calls("tester")[1]["prompt"]
    assert "Fresh cases" in fresh and "paid == 3" not in fresh
    assert "-7" in project.show(BLIND) and "-4" in project.show("tests/test_owing_blind.py")
    assert "not blind: the tester ran with no sandbox" in report(project)


def test_a_test_that_is_ruled_wrong_is_dropped_alone_and_named(tmp_path):
    project = sprint(tmp_path, tester=[{"files": {BLIND: TWO_TESTS}}], reviewer=[rules("T1: TEST. It adds."), {}])
    project.build()
    assert project.roles() == ["coder", "tester", "reviewer", "reviewer"]
    assert project.show(BLIND) == OWING["files"][BLIND].strip()
    assert "test_more was dropped, as the reviewer ruled it wrong: It adds." in report(project)


def test_where_the_criterion_allows_both_the_person_decides(tmp_path):
    project = sprint(tmp_path, coder=[WRONG], tester=[OWING], reviewer=[rules("T1: BOTH"), {}])
    assert "task waive REQ-1 blind-test:" in project.build(expect=1).stdout
    assert project.states() == {"REQ-1": "blocked"}
    project("task", "waive", "REQ-1", "--reason", "Debts are positive.")
    project("resume")
    assert (project.landed(), BLIND in project.files()) == (["REQ-1"], False)
    assert "only the coder's tests prove it" in report(project)


REFUSED = {"files": {BLIND: OWING["files"][BLIND] + "# BROKEN\n"}}
NAMING_GATE = '[gates.custom.style]\ncommand = "! grep -rn --include=*.py BROKEN ."\n'


@pytest.mark.parametrize(
    ("turns", "error", "lands"),
    [
        ([writes("due(3, 10), -7", name="due"), OWING], "cannot import name 'due'", True),
        ([writes("change(3), -7")], "missing 1 required", False),
        ([REFUSED], "BROKEN", False),
    ],
)
def test_the_tester_hears_once_of_its_own_mistake_and_it_costs_no_attempt(tmp_path, turns, error, lands):
    project = sprint(tmp_path, tester=turns, settings=f"{NAMING_GATE}[roles.coder]\nattempts = 1")
    project.build()
    assert project.roles() == ["coder", "tester", "tester", "reviewer"]
    assert error in project.calls("tester")[1]["prompt"]
    assert (BLIND in project.files(), "was dropped" in report(project)) == (lands, not lands)


def test_a_file_that_the_runner_leaves_out_goes_back_and_then_does_not_land(tmp_path):
    project = sprint(tmp_path, tester=[writes("change(3, 10), 99", path="tests/owing_checks.py")])
    project.build()
    assert "runs no test of this file" in project.calls("tester")[1]["prompt"]
    assert "tests/owing_checks.py" not in project.files()
    assert "tests/owing_checks.py was dropped, as the project's runner does not run it" in report(project)


def test_an_error_inside_the_code_is_not_the_testers_mistake(tmp_path):
    code = "def change(paid, due):\n    return paid - due if paid > due else owed(due)\n"
    coder = [{"files": CHANGE_DUE | {"change.py": code}}]
    project = sprint(tmp_path, coder=coder, tester=[OWING], settings="[roles.coder]\nattempts = 1")
    gatewright(project.top, "run", "--spec", "specification.yaml")
    assert (project.roles(), project.states()) == (["coder", "tester", "reviewer"], {"REQ-1": "failed"})


def test_tests_in_a_file_that_is_taken_get_their_own_and_a_wrong_tag_stops_nothing(tmp_path):
    old = SHOP["tests/test_total.py"].replace("from till", "from change import change\nfrom till")
    files = writes("change(3, 10), -7", path="tests/test_change.py", tag="AC-9")["files"]
    files["tests/test_total.py"] = f"{old}\n    def test_even(self):\n        self.assertEqual(change(4, 4), 0)\n"
    project = sprint(tmp_path, tester=[{"files": files}])
    project.build()
    assert project.roles() == ["coder", "tester", "reviewer"]
    for path in ("tests/test_change.py", "tests/test_total.py"):
        assert project.show(path) == (SHOP | CHANGE_DUE)[path].strip()
    assert "-7" in project.show("tests/test_change_blind.py")
    assert (
        project.show("tests/test_total_blind.py")
        == unit_test("change", "change", "change(4, 4), 0").replace("test_change", "test_even").strip()
    )
    assert "only the coder's tests prove it" in report(project)


def test_the_host_gets_the_interface_too_and_its_tests_are_not_called_blind(tmp_path):
    project = sprint(tmp_path, settings='[agents.host]\nhost = true\n[roles.tester]\nagent = "host"\n')
    project.build(expect=3)
    step = json.loads(project("next", "--json").stdout)
    folder = Path(step["worktree"])
    assert "paid - due" not in (folder / "change.py").read_text() + step["prompt"]
    assert not (folder / "tests/test_change.py").exists()
    write(folder, OWING["files"])
    write(tmp_path, {"reply": scripted_agent.reply_of("tester")})
    project("submit", step["step"], "--reply", str(tmp_path / "reply"))
    assert BLIND in project.files() and "paid - due" in project.show("change.py")
    assert "not blind: the host agent" in report(project)
