"""What the dashboard refuses, and the answers that it passes on to the commands."""

import os
from pathlib import Path

import psutil

from support.pages import dashboard
from support.repos import gatewright, make_repo, write
from support.sprints import BROKEN, MENDED, Project, req, until


def test_it_answers_only_its_own_page_with_the_token(tmp_path):
    project = make_repo(tmp_path / "project", {"README.md": "# A project\n"})
    with dashboard(project) as served:
        listening = [each.laddr for each in psutil.Process(served.process.pid).net_connections() if not each.raddr]
        assert listening == [("127.0.0.1", served.port)]
        pause = {"json": {"action": "pause", "sprint": "s"}}
        for method, path, more in (("GET", "/data", {}), ("GET", "/events", {}), ("POST", "/action", pause)):
            for token in ("", served.token[:-1], "é"):
                assert served.request(method, path, {"token": token}, **more).status_code == 403
        foreign = [
            {"Host": "example.com"},
            {"Host": f"localhost.example.com:{served.port}"},
            {"Origin": "null"},
            {"Origin": f"http://127.0.0.1:{served.port + 1}"},
        ]
        for headers in foreign:
            assert served.request("GET", "/", headers=headers).status_code == 403
            assert served.request("POST", "/action", headers=headers, **pause).status_code == 403
        own = served.request("POST", "/action", headers={"Origin": served.origin}, **pause)
        assert (own.status_code, "there is no sprint" in own.text) == (409, True)

        page = served.request("GET", "/", {"token": ""})
        assert page.status_code == 200 and served.token not in page.text
        assert page.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
        unreadable = [
            b"",
            b"\xff",
            b'{"action": "clean", "sprint": "s"}',
            b'{"action": "open", "sprint": "s", "task": "REQ-1"}',
            b'{"action": "reject", "sprint": "s", "text": "\\u0000"}',
        ]
        assert [served.request("POST", "/action", content=body).status_code for body in unreadable] == [400] * 5
        assert served.request("POST", "/action", content=b" " * 70_000).status_code == 413

        taken = gatewright(project, "dashboard", "--port", str(served.port))
        assert (taken.returncode, f"cannot listen on port {served.port}" in taken.stderr) == (2, True)
        served.interrupt()
    as_agent = gatewright(project, "dashboard", env={"GATEWRIGHT_ROLE": "coder"})
    assert (as_agent.returncode, as_agent.stdout) == (2, "")
    assert "there is no sprint" in gatewright(project, "report").stderr


def test_answers_go_through_the_commands_and_the_sprint_outlives_the_dashboard(tmp_path):
    key = "-".join(["sk", "live", "4f9a1c7e2b8d", "0365"])
    mended = {**MENDED, "sh": f"env >{tmp_path}/env; until [ -e {tmp_path}/go ]; do sleep 0.1; done"}
    leak = {"files": {"settings.ini": "aws = AKIA" + "QWERTYUIOPASDFGH\n", "notes.txt": f"{key} BROKEN\n"}}
    script = {"coder:REQ-1": [BROKEN, mended], "coder:REQ-2": [leak]}
    project = Project(tmp_path, req(1, tier=0), req(2, tier=0), script=script, settings="[roles.coder]\nattempts = 1")
    project("run", "--spec", "specification.yaml", expect=1)

    with dashboard(project.folder, SHOP_TOKEN=key) as served:
        files = served.data(served.data("task/REQ-2")["attempts"][0]["steps"][0]["diff"])["files"]
        diff = str([served.data(file["key"]) for file in files])
        assert "BROKEN" in diff and key not in diff and "AKIA" not in diff
        for absent in ("text/../log.sqlite", "picture/../log.sqlite", "diff/--output=x/HEAD", "task/REQ-9"):
            assert served.request("GET", "/data", {"key": absent}).status_code == 409

        tree = served.data("sprint")["tree"]
        refusals = {
            "not at UAT": served.act("accept", ship="merge", tree=tree),
            "has changed since": served.act("accept", ship="merge", tree="another"),
            "no sprint `earlier`": served.act("resume", sprint="earlier"),
            "has no task `--help`": served.act("skip", task="--help"),
        }
        assert {why: answer.text for why, answer in refusals.items() if why not in answer.text} == {}

        assert served.act("retry", task="REQ-1", text="--agent=x $(true)").status_code == 200
        assert served.act("resume").status_code == 200
        try:
            until((tmp_path / "env").exists)
            assert "pause it first" in served.act("skip", task="REQ-2").text
            assert served.act("pause").status_code == 200
            assert served.data("sprint")["standing"] == "pausing"
            family = [each for each in psutil.Process(served.process.pid).children() if "resume" in each.cmdline()]
            assert served.token not in str([each.as_dict(["cmdline", "environ"]) for each in family[:1]])
            served.interrupt()
        finally:
            write(tmp_path, {"go": ""})
        until(lambda: not family[0].is_running() or family[0].status() == psutil.STATUS_ZOMBIE)
    assert project.status()["reason"] == "requested"
    assert "--agent=x $(true)" in project.calls("coder", "REQ-1")[-1]["prompt"]

    with dashboard(project.folder) as again:
        assert again.token != served.token
        assert [step["verdict"] for step in again.data("task/REQ-1")["attempts"][1]["steps"]] == ["DONE"]
        assert again.act("skip", task="REQ-2").status_code == 200
        assert [(each["id"], each["lane"]) for each in again.data("board")["tasks"]] == [
            ("REQ-1", "paused"),
            ("REQ-2", "skipped"),
        ]
    kept = [path for folder in (tmp_path, Path(os.environ["XDG_CACHE_HOME"])) for path in folder.rglob("*")]
    assert not [path for path in kept if path.is_file() and served.token.encode() in path.read_bytes()]
