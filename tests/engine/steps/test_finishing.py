"""REVIEW, UAT, FEEDBACK, SHIP and CLEANUP."""

import json
from pathlib import Path

import pytest

from support.model_server import ModelServer
from support.repos import commit, git, write
from support.sprints import BROKEN, CHANGE_DUE, MENDED, SHOP, WITH_CRITERION, Project, opinion, plan, req

APPROVED, OBJECTION = opinion("APPROVED"), opinion("REQUEST_CHANGES", ("major", "The name misleads."))
LEARNED = "## Learnings\n- [convention] Money is in cents.\n- [context] Only for now."


def test_one_sentence_goes_through_ten_phases_to_merged(tmp_path):
    wrong = {**CHANGE_DUE, "change.py": "def change(paid, due):\n    return due - paid\n"}
    script = {
        "planner": [plan(req(1, **WITH_CRITERION))],
        "coder": [{"files": wrong}, {"files": CHANGE_DUE, "more": LEARNED}],
    }
    with ModelServer(lambda _: APPROVED["reply"]) as first, ModelServer(lambda _: APPROVED["reply"]) as second:
        settings = "".join(
            f'[agents.{name}]\nmodel = "{model}"\nbase_url = "{server.url}"\n'
            f'[delphi.experts.{name}]\nagent = "{name}"\n'
            for name, model, server in (("A", "deepseek-v4-pro", first), ("B", "kimi-k2.6", second))
        )
        project = Project(tmp_path, files={**SHOP, "AGENTS.md": "# Our rules\n"}, script=script, settings=settings)
        start = project.git("rev-parse", "HEAD")
        uat = project("run", "work out the change", expect=3)
        assert project.git("rev-parse", "HEAD") == start
        shipped = project("accept", "--ship", "merge")
        assert (len(first.requests), len(second.requests)) == (2, 2)

    phases = [line[3:] for line in (uat.stderr + shipped.stderr).splitlines() if line.startswith("== ")]
    assert " ".join(phases) == "ISOLATE THINK PLAN BUILD REVIEW UAT FEEDBACK SHIP LAND CLEANUP"
    for shown in ("change.py", "AC-1  passed", "tests/test_change.py::T::test_change", "Money is in cents."):
        assert shown in uat.stdout
    status = project.status()
    assert (status["status"], status["phase"]) == ("merged", 8)
    assert status["metrics"] == {"tests_passed": 2, "tests_failed": 0, "coverage_pct": 100}
    walkthrough = json.loads(Path(status["outputs"]["code_walkthrough"]).read_text())
    assert (walkthrough["mode"], walkthrough["verdict"], walkthrough["degraded"]) == (
        "code-walkthrough",
        "APPROVED",
        False,
    )
    retrospective = Path(status["outputs"]["retrospective"]).read_text()
    for row in ("| REQ-1 | completed | 2 | gates |", "| tests | ", "| expert | 4 |", "| 480 |"):
        assert row in retrospective
    assert project.landed("main", start) == ["REQ-1", "Keep the sprint's learnings in AGENTS.md"]
    rules = (project.top / "AGENTS.md").read_text()
    assert (rules.startswith("# Our rules\n"), "Money is in cents." in rules, "Only for now" in rules) == (
        True,
        True,
        False,
    )
    assert (project.git("status", "--porcelain"), project.git("for-each-ref", "--format=%(refname)")) == (
        "",
        "refs/heads/main",
    )
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_the_next_sprint_uses_the_learnings_and_does_not_repeat_them(tmp_path):
    project = Project(tmp_path, script={"coder": [{"more": LEARNED}]}, files={"CLAUDE.md": "# Rules\n"})
    (project.top / "AGENTS.md").symlink_to("CLAUDE.md")
    commit(project.top, {})
    project.to_uat()
    project("accept")
    project("run", "one more", "--tier", "0", expect=3)
    project("accept")
    assert "- [convention] Money is in cents." in project.calls("coder", "REQ-001")[0]["prompt"]
    assert ((project.top / "AGENTS.md").is_symlink(), project.show("CLAUDE.md", "main").count("in cents")) == (True, 1)


def test_walkthrough_issues_become_fix_tasks_twice_at_most(tmp_path):
    project = Project(tmp_path, script={"expert": [APPROVED, APPROVED, OBJECTION]})
    done = project("run", "--spec", "specification.yaml", expect=1)
    assert project.landed() == ["REQ-1", "FIX-1", "FIX-2"]
    assert project.roles("FIX-1") == ["coder", "tester", "reviewer"]
    assert "The name misleads." in project.calls("coder", "FIX-1")[0]["prompt"]
    assert "REVIEW still does not pass" in done.stdout
    assert "not at UAT" in project("accept", expect=2).stderr
    project.play({})
    project("reject", "Call it a tally.", expect=3)
    assert project.landed()[-1] == "FIX-3"


def test_a_rejection_becomes_a_fix_task_behind_the_same_gates_and_a_new_walkthrough(tmp_path):
    project = Project(tmp_path, script={"coder:FIX-1": [BROKEN, MENDED]})
    project.to_uat()
    project("resume", expect=3)
    assert len(project.calls("expert")) == 4
    assert "This is answered: Say it more kindly." in project("reject", "Say it more kindly.", expect=3).stdout
    assert project.roles("FIX-1") == ["coder", "tester", "coder", "tester", "reviewer"]
    assert len(project.calls("expert")) == 6


def test_the_persons_edits_at_uat_are_gated_and_reviewed_again(tmp_path):
    project = Project(tmp_path)
    project.to_uat()
    worktree = project.status()["outputs"]["worktree"]
    write(worktree, {"REQ-1.txt": "BROKEN by hand\n"})
    project("accept", expect=1)
    assert "REQ-1.txt" not in project.files("main")
    write(worktree, {"REQ-1.txt": "better by hand\n"})
    project("resume", expect=3)
    assert "better by hand" in project.calls("expert")[-1]["prompt"]
    commit(worktree, {"more.txt": "more\n"}, "My own commit")
    project("accept")
    assert project.show("REQ-1.txt", "main") == "better by hand"
    assert "My own commit" in project.git("log", "--format=%s")
    assert not any("sprint-state" in name or "walkthrough" in name for name in project.files("main"))


def test_an_amended_commit_is_an_edit_and_tracked_exports_are_not(tmp_path):
    project = Project(tmp_path, files={".sprint-state/delphi-reviewed.json": "{}"})
    project.to_uat()
    worktree = Path(project.status()["outputs"]["worktree"])
    write(worktree, {"REQ-1.txt": "amended\n"})
    git(worktree, "commit", "-q", "--amend", "--no-edit", "REQ-1.txt")
    project.folder = worktree  # from where the person tried it
    project("accept")
    assert [project.show(name, "main") for name in ("REQ-1.txt", ".sprint-state/delphi-reviewed.json")] == [
        "amended",
        "{}",
    ]


def test_an_edit_can_be_mended_after_the_branch_has_moved_and_can_be_rolled_back(tmp_path):
    project = Project(tmp_path)
    project.to_uat()
    worktree = project.status()["outputs"]["worktree"]
    write(worktree, {"mine.txt": "BROKEN\n"})
    project("reject", "Add more.", expect=1)
    write(worktree, {"mine.txt": "mended\n"})
    project("task", "submit", "EDIT-1")
    assert (project.landed(), project.show("mine.txt")) == (["REQ-1", "FIX-1", "EDIT-1"], "mended")
    project("task", "rollback", "EDIT-1")
    project("resume", expect=3)
    assert project.landed() == ["REQ-1", "FIX-1"]


def test_shipping_keeps_uncommitted_work_or_stops_and_names_the_file(tmp_path):
    project = Project(tmp_path)
    project.to_uat()
    write(project.top, {"README.md": "my edit\n", "REQ-1.txt": "my own file\n"})
    assert "REQ-1.txt" in project("accept", expect=2).stderr
    assert (project.top / "REQ-1.txt").read_text() == "my own file\n"
    (project.top / "REQ-1.txt").rename(project.top / "aside.txt")
    project("resume")
    assert project.git("status", "--porcelain").splitlines() == [" M README.md", "?? aside.txt"]
    assert (project.top / "REQ-1.txt").read_text() == "REQ-1\n"


def test_a_base_that_moved_is_merged_in_and_gated_with_no_new_review(tmp_path):
    project = Project(tmp_path)
    project.to_uat()
    commit(project.top, {"theirs.txt": "theirs\n"})
    project.git("switch", "-qc", "elsewhere")
    assert "The base had moved" in project("accept").stderr
    assert {"theirs.txt", "REQ-1.txt"} <= set(project.files("main"))
    assert (len(project.calls("expert")), (project.top / "REQ-1.txt").exists()) == (4, False)


@pytest.mark.parametrize(
    ("theirs", "said"), [("no-tea.txt", "the gates say FAIL"), ("tea.txt", "conflict with it: tea.txt")]
)
def test_a_base_that_moved_and_now_fails_with_the_branch_is_not_merged(tmp_path, theirs, said):
    mended = {"files": {"tea.txt": None, "coffee.txt": "instead\n"}}
    project = Project(
        tmp_path,
        script={"coder:REQ-1": [{"files": {"tea.txt": "ours\n"}}], "coder:FIX-1": [{"verdict": "BLOCKED"}, mended]},
    )
    project.to_uat()
    moved = commit(project.top, {theirs: "theirs\n", "teammate.txt": "theirs too\n"})
    assert said in project("accept", expect=1).stdout
    assert (project.git("rev-parse", "main"), project.landed()) == (moved, ["REQ-1"])
    project("reject", "Serve coffee instead.", expect=1)
    project("task", "retry", "FIX-1")
    project("resume", expect=3)
    assert "<<<<<<<" not in project.git("log", "--patch", "--all")
    project("accept")
    assert {"coffee.txt", "teammate.txt"} <= set(project.files("main"))
    assert project.git("rev-parse", "main^2") == moved


@pytest.mark.parametrize(("how", "branches"), [("keep", 2), ("discard", 1)])
def test_keep_and_discard_leave_the_base_alone(tmp_path, how, branches):
    project = Project(tmp_path)
    project.to_uat()
    project("accept", "--ship", how)
    assert (project.status()["status"], "REQ-1.txt" in project.files("main")) == ("completed", False)
    assert len(project.git("branch").splitlines()) == branches
    assert ("Execution Status: PASS" in project("status").stdout) == (how == "keep")


def test_a_sprint_merged_by_hand_makes_way_for_the_next(tmp_path):
    project = Project(tmp_path)
    project.build()
    git(project.top, "merge", "-q", project.branch)
    project("run", "one more", "--tier", "0", "--stop-at", "build")
    assert [sprint["status"] for sprint in project.status("--all")] == ["merged", "paused"]
