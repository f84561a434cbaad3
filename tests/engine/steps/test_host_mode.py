import json
import re
import subprocess

from support.model_server import ModelServer
from support.repos import gatewright, write
from support.scripted_agent import reply_of
from support.sprints import SANITY, SHOP, Project

HOST = "[agents.default]\nhost = true\n"


def hosted(tmp_path, settings=""):
    project = Project(tmp_path)
    write(project.top, {"gatewright.toml": HOST + SANITY + settings})
    return project


def due(project):
    return json.loads(project("next", "--json").stdout)


def answer(project, role, files=None, reply=None, expect=3):
    step = due(project)
    assert (step["role"], f"Work only in {step['worktree']}" in step["prompt"]) == (role, True)
    write(step["worktree"], files or {})
    done = gatewright(project.top, "submit", step["step"], stdin=reply_of(role) if reply is None else reply)
    assert done.returncode == expect, done.stdout + done.stderr
    return step


def test_the_host_takes_every_step_under_the_same_rules(tmp_path):
    project = hosted(tmp_path)
    assert due(project)["step"] is None
    project.build(expect=3)
    assert due(project) == due(project)
    write(tmp_path, {"reply.md": reply_of("reviewer")})
    reply = ("--reply", str(tmp_path / "reply.md"))
    assert "is not due" in project("submit", "3-REQ-1-reviewer", *reply, expect=2).stderr
    answer(project, "expert")
    answer(project, "expert")

    first = answer(project, "coder", {"work.txt": "BROKEN\n"})
    assert "was submitted already" in project("submit", first["step"], *reply, expect=2).stderr
    answer(project, "tester")
    write(project.top, {"gatewright.toml": HOST + "[roles.coder]\nattempts = 1"})  # the host cannot change its rules
    assert "sanity" in due(project)["prompt"].partition("Why the last attempt failed")[2]
    answer(project, "coder", {"work.txt": "fine\n"})
    answer(project, "tester", reply="It all passes.")
    answer(project, "tester")
    answer(project, "reviewer", {"work.txt": "smuggled\n"})
    answer(project, "reviewer", expect=0)

    assert (project.landed(), project.show("work.txt"), due(project)["step"]) == (["REQ-1"], "fine", None)
    assert "[DEGRADED] the host agent reviews its own work" in project("status").stdout


def test_what_the_host_has_not_submitted_is_kept_when_its_step_is_replaced(tmp_path):
    project = hosted(tmp_path)
    project.build(expect=3)
    answer(project, "expert")
    answer(project, "expert")
    write(due(project)["worktree"], {"half.txt": "half\n"})
    project("task", "retry", "REQ-1", "--note", "Another way")
    project("resume", expect=3)
    assert project.show("half.txt", f"{project.branch}-REQ-1-cut-off") == "half"


def test_the_host_codes_while_models_review(tmp_path):
    with ModelServer(lambda request: reply_of(request.role)) as server:
        models = "".join(
            f'[agents.{name}]\nmodel = "{model}"\nbase_url = "{server.url}"\n'
            f'[delphi.experts.{name}]\nagent = "{name}"\n'
            for name, model in (("A", "deepseek-v4-pro"), ("B", "glm-5"))
        )
        project = hosted(tmp_path, models + '[roles.tester]\nagent = "A"\n[roles.reviewer]\nagent = "B"\n')
        project("run", "--spec", "specification.yaml", expect=3)
        answer(project, "coder", {"work.txt": "fine\n"})
    assert [request.role for request in server.requests] == ["expert"] * 2 + ["tester", "reviewer"] + ["expert"] * 2
    assert (due(project)["step"], "DEGRADED" in project("status").stdout) == (None, False)
    refused = project("accept", expect=2, env={"GATEWRIGHT_ROLE": "coder"})
    assert "cannot answer for the person" in refused.stderr


def test_the_commands_in_a_hosts_prompt_test_its_worktree(tmp_path):
    files = {("src/" if name == "till.py" else "") + name: text for name, text in SHOP.items()}
    project = Project(tmp_path, files=files)
    write(project.top, {"gatewright.toml": HOST})
    project.build("--tier", "0", expect=3)
    step = due(project)
    write(step["worktree"], {"src/till.py": "def total(prices):\n    return 5 * 147\n"})
    commands = re.findall("`(.*)`", step["prompt"].partition("The project's commands")[2].partition("\n## ")[0])
    done = subprocess.run("; ".join(commands), shell=True, cwd=step["worktree"], capture_output=True, text=True)
    assert "735 != 7" in done.stderr
