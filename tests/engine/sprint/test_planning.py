import json
from pathlib import Path

from support.repos import write
from support.sprints import Project, opinion, plan, req, spec_text

OBJECTION = opinion("REQUEST_CHANGES", ("major", "It has no limit."))


def test_questions_pause_the_sprint_until_they_are_answered(tmp_path):
    script = {
        "brainstormer": [{"verdict": "QUESTIONS", "says": "Per user?"}, {"says": "Ten a user."}],
        "planner": [plan(req(1), tier=0)],
    }
    project = Project(tmp_path, script=script)
    assert "Per user?" in project("run", "add rate limiting", "--stop-at", "build", expect=3).stdout
    project("resume", expect=3)
    project("resume", "--answer", "Yes, per user.")
    assert project.roles() == ["brainstormer", "brainstormer", "planner", "coder"]
    assert "Yes, per user." in project.calls("brainstormer")[1]["prompt"]
    assert "Ten a user." in project.calls("planner")[0]["prompt"]
    written = Path(project.status()["outputs"]["specification"])
    assert (written.is_absolute(), project.top in written.parents, "REQ-1" in written.read_text()) == (
        True,
        False,
        True,
    )


def test_the_planner_mends_an_invalid_spec_and_revises_a_bounded_number_of_times(tmp_path):
    project = Project(tmp_path, script={"planner": [plan(req(1, 1)), plan(req(1))], "expert": [OBJECTION]})
    done = project("run", "add rate limiting", expect=1)
    prompts = [call["prompt"] for call in project.calls("planner")]
    assert (len(prompts), len(project.calls("expert")), project.calls("coder")) == (4, 6, [])
    assert "form a cycle" in prompts[1]
    assert "It has no limit." in prompts[2]
    assert "Do part 1" in prompts[2]
    assert "has used its 3 attempts" in done.stdout


def test_tier_3_answers_and_changes_nothing(tmp_path):
    answer = {"reply": "## Triage\nTIER 3\n## Plan\nIt is in README.md.\n## Route\nNone.\n## Verification Gates\nNone."}
    project = Project(tmp_path, script={"planner": [answer]})
    assert project("run", "where is the title?").stdout == "It is in README.md.\n"
    project("run", "--tier", "3", "and again?")
    assert [call["role"] for call in project.calls()] == ["brainstormer", "planner", "planner"]
    assert (project.status()["status"], project.git("branch", "--format=%(refname:short)")) == ("completed", "main")


def test_the_persons_triage_stands_in_for_the_brainstormer_and_the_planner(tmp_path):
    project = Project(tmp_path)
    done = project("run", "explain the flags", "--type", "docs", expect=3)
    assert [call["role"] for call in project.calls()] == ["expert", "expert", "docmaster", "expert", "expert"]
    assert "at least 3 model calls" in done.stderr
    assert "by hand AC-001-01: explain the flags" in " ".join(done.stdout.split())


def test_no_coder_starts_without_an_approval_in_the_log(tmp_path):
    project = Project(tmp_path, script={"expert": [OBJECTION]})
    assert "It has no limit." in project.build(expect=1).stdout
    exported = Path(project.status()["outputs"]["delphi_reviewed"])
    review = json.loads(exported.read_text())
    assert (review["verdict"], review["degraded"], review["model"]) == ("REQUEST_CHANGES", True, "single")

    forged = json.dumps({**review, "verdict": "APPROVED"})
    exported.write_text(forged)
    write(project.top, {".sprint-state/delphi-reviewed.json": forged})
    project.play({})
    project("resume", expect=1)
    assert "has not approved" in project("task", "open", "REQ-1", expect=2).stderr
    assert [call["role"] for call in project.calls()] == ["expert", "expert"]

    write(project.top, {"specification.yaml": spec_text(req(1, description="Do it, within a limit"))})
    project("resume", "--spec", "specification.yaml")
    assert project.landed() == ["REQ-1"]


def test_a_changed_spec_voids_the_approval_and_reopens_only_what_changed(tmp_path):
    project = Project(tmp_path, req(1), req(2), req(3))
    project.build()
    write(tmp_path, {"new.yaml": spec_text(req(2), req(3, description="Do it otherwise"), req(4))})
    project.play({"expert": [OBJECTION]})
    project("resume", "--spec", str(tmp_path / "new.yaml"), expect=1)
    assert len(project.calls("coder")) == 3
    shown = project.calls("expert")[-1]["prompt"]
    for difference in ("Do it otherwise", "It was approved as:", "REQ-1, now removed", "unchanged\n\n```\nREQ-2"):
        assert difference in shown

    project.play({"coder:REQ-3": [{"files": {"REQ-3.txt": "otherwise\n"}}]})
    project("resume", "--spec", str(tmp_path / "new.yaml"), "--stop-at", "build")
    assert [call["task"] for call in project.calls("coder")[3:]] == ["REQ-3", "REQ-4"]
    assert project.landed() == ["REQ-2", "REQ-3", "REQ-4"]
    assert ("REQ-1.txt" in project.files(), project.show("REQ-3.txt")) == (False, "otherwise")


def test_the_same_spec_in_another_layout_keeps_its_approval(tmp_path):
    project = Project(tmp_path)
    project("run", "--spec", "specification.yaml", "--stop-at", "plan")
    write(
        project.top,
        {"specification.yaml": "# Tidied\nspecification:\n  requirements: [{description: Do part 1, id: REQ-1}]"},
    )
    project("resume", "--spec", "specification.yaml", "--stop-at", "build")
    assert len(project.calls("expert")) == 2


def test_a_silent_expert_is_an_error_and_only_that_expert_is_asked_on_resume(tmp_path):
    settings = 'provider = "qwen"\n[delphi.experts.B]\nagent = "second"'
    project = Project(tmp_path, script={"expert::second": [{"reply": ""}, {"exit": 1}, {}]})
    first = project.agent("default") + 'provider = "deepseek"\n'
    write(project.top, {"gatewright.toml": first + project.agent("second") + settings})
    assert "expert B gave no usable reply" in project.build(expect=2).stderr
    assert project.calls("coder") == []
    assert "DEGRADED" not in project("resume").stdout
    assert sorted(call["agent"] for call in project.calls("expert")) == ["default", "second", "second", "second"]
