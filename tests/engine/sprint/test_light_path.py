"""`--tier 0`: two calls for small work, and the whole way for any other."""

import json

import pytest

from support.repos import gatewright, write
from support.scripted_agent import reply_of
from support.sprints import SANITY, SHOP, Project, opinion, plan, req, unit_test, until

TYPO = {"files": {"README.md": "# The project\n"}}
LIGHT = ("run", "Mend the heading", "--tier", "0")
EXPERTS = ["expert"] * 2


def roles(project):
    return [call["role"] for call in project.calls()]


def test_a_fix_of_one_line_with_its_test_takes_two_calls_and_ships(tmp_path):
    fixed = {
        "till.py": "def total(prices):\n    return abs(sum(prices))\n",
        "tests/test_refund.py": unit_test("till", "total", "total([-3, -4]), 7", "total([2]), 2"),
    }
    project = Project(tmp_path, files=SHOP, script={"coder": [{"files": fixed}]})
    done = project("run", "A total is never negative", "--tier", "0", expect=3)
    assert "by one expert" in done.stdout
    assert "DEGRADED" not in done.stdout
    project("accept")
    assert (roles(project), project.status()["status"]) == (["coder", "expert"], "merged")
    assert "abs(sum(prices))" in project.calls("expert")[0]["prompt"]


def test_a_spec_takes_it_too_and_so_does_a_small_fix(tmp_path):
    script = {"expert": [opinion("REQUEST_CHANGES", ("major", "It lacks a note.")), opinion("APPROVED")]}
    project = Project(tmp_path, req(1), req(2), script=script)
    project("run", "--spec", "specification.yaml", "--tier", "0", "--jobs", "2", expect=3)
    assert roles(project) == ["coder", "coder", "expert", "coder", "expert"]


@pytest.mark.parametrize(
    ("words", "files", "calls"),
    [
        ("Add notes", {"a.txt": "a\n", "b.txt": "b\n"}, ["coder", *EXPERTS, "tester", "reviewer", *EXPERTS]),
        ("Wait longer", {"deploy/wait.txt": "9\n"}, ["coder", *EXPERTS, "tester", "reviewer", *EXPERTS]),
        (
            "Let more in",
            {"site.ini": "allowed_hosts = *\n"},
            ["coder", *["expert"] * 3, "architect", "sec-coder", "tester", "reviewer", *["expert"] * 3],
        ),
        ("Pin the image in the Dockerfile", {}, [*EXPERTS, "architect", "ops-coder", "reviewer", *EXPERTS]),
    ],
)
def test_other_work_gets_the_whole_gateway_and_both_reviews(tmp_path, words, files, calls):
    project = Project(tmp_path, script={"coder": [{"files": files, "says": "It is small and harmless."}]})
    done = project("run", words, "--tier", "0", expect=3)
    assert (roles(project), "not for the light path" in done.stderr) == (calls, True)
    assert files.keys() <= set(project.files())


def test_small_tasks_that_run_side_by_side_add_up(tmp_path):
    script = {f"coder:REQ-{n}": [{"files": {f"{n}.txt": "line\n" * 20}}] for n in (1, 2)}
    project = Project(tmp_path, req(1), req(2), script=script)
    project("run", "--spec", "specification.yaml", "--tier", "0", "--jobs", "2", expect=3)
    assert (roles(project).count("expert"), roles(project).count("reviewer") > 0) == (4, True)


def test_work_that_outgrew_it_does_not_land_if_the_design_review_refuses(tmp_path):
    script = {"coder": [{"files": {"a.txt": "a\n" * 31}}], "expert": [opinion("REQUEST_CHANGES", ("major", "No."))]}
    project = Project(tmp_path, script=script)
    project(*LIGHT, expect=1)
    assert project.landed() == []
    project("abort")
    assert "a.txt" in project.git("log", "--branches", "--name-only")


def test_it_survives_a_kill(tmp_path):
    sign = tmp_path / "asked"
    script = {"coder": [TYPO], "expert": [{"sh": f"touch {sign}; sleep 600"}, {}]}
    project = Project(tmp_path, script=script)
    with project.spawn(*LIGHT) as running:
        until(sign.exists)
        running.kill()
    assert "by one expert" in project("resume", expect=3).stdout
    assert roles(project) == ["coder", "expert", "expert"]


def test_the_host_takes_it_in_two_steps(tmp_path):
    project = Project(tmp_path)
    write(project.top, {"gatewright.toml": f"[agents.default]\nhost = true\n{SANITY}"})
    project(*LIGHT, expect=3)
    for role, files in (("coder", {"note.txt": "A note.\n"}), ("expert", {})):
        step = json.loads(project("next", "--json").stdout)
        edit = {"cwd": str(project.top), "tool_name": "Write", "tool_input": {"path": f"{step['worktree']}/note.txt"}}
        assert gatewright(project.top, "hook", "pre-edit", stdin=json.dumps(edit)).returncode == 0
        write(step["worktree"], files)
        done = gatewright(project.top, "submit", step["step"], stdin=reply_of(role))
        assert (step["role"], done.returncode) == (role, 3)
    assert (project.status()["reason"], "[DEGRADED]" in done.stdout) == ("acceptance", True)


@pytest.mark.parametrize(("args", "before"), [((), ["brainstormer", "planner"]), (("--tier", "0", "--by-agent"), [])])
def test_a_models_triage_keeps_both_reviews(tmp_path, args, before):
    project = Project(tmp_path, script={"planner": [plan(req(1), tier=0)]})
    project("run", "Mend the heading", *args, expect=3)
    assert roles(project) == [*before, *EXPERTS, "coder", *EXPERTS]
