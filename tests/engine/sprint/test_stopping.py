import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from gatewright.store.lock import Lock
from support.model_server import Failure, ModelServer
from support.repos import write
from support.scripted_agent import reply_of
from support.sprints import Project, plan, req, until

BUILD = ("run", "--spec", "specification.yaml", "--stop-at", "build")


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def midway(tmp_path):
    """A sprint whose second coder has left a daemon, and waits for the file `go`."""
    hang = f"setsid sleep 600 & echo $! > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; "
    hang += f"until test -e {tmp_path}/go; do sleep 0.1; done"
    project = Project(tmp_path, req(1), req(2), script={"coder:REQ-2": [{"sh": hang}, {}]})
    with project.spawn(*BUILD) as running:
        daemon = psutil.Process(int(until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())))
        yield project, running, daemon.pid
        (tmp_path / "go").touch()
        running.kill()
        with suppress(psutil.NoSuchProcess):
            daemon.kill()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_after_a_stop_or_a_crash_no_child_is_left_and_no_step_is_paid_twice(midway, how):
    project, running, daemon = midway
    running.send_signal(how)
    assert running.wait(60) == (-how if how == signal.SIGKILL else 130)
    assert is_alive(daemon) == (how == signal.SIGKILL)
    assert (project.status()["status"], project.landed()) == ("paused", ["REQ-1"])
    project("resume")
    assert not is_alive(daemon)
    assert project.landed() == ["REQ-1", "REQ-2"]
    assert (len(project.calls("expert")), len(project.calls("coder", "REQ-1"))) == (2, 1)
    assert [call["attempt"] for call in project.calls("coder", "REQ-2")] == [1, 1]


def test_a_second_run_is_refused_and_pause_lets_the_step_finish(midway):
    project, running, _ = midway
    for command in (BUILD, ("resume",), ("task", "skip", "REQ-2")):
        assert f"process {running.pid} holds its lock" in project(*command, expect=2).stderr
    assert project.status()["status"] == "running"
    project("pause")
    (project.home / "go").touch()
    assert running.wait(60) == 3
    assert project.roles("REQ-2") == ["coder"]
    project("resume")
    assert project.roles("REQ-2") == ["coder", "tester", "reviewer"]


def test_abort_stops_a_running_sprint(midway):
    project, running, daemon = midway
    project("abort", expect=2, env={"GATEWRIGHT_ROLE": "coder"})
    assert not Lock(project.top / ".git/gatewright").asked() and running.poll() is None
    project("abort")
    running.wait(60)
    assert (project.status()["status"], project.landed(), is_alive(daemon)) == ("failed", ["REQ-1"], False)


def test_a_landing_that_only_the_log_holds_reaches_the_branch_once(tmp_path):
    project = Project(tmp_path)
    project.build()
    project.git("branch", "--force", project.branch, "main")
    project("resume", expect=3)
    assert (project.landed(), len(project.calls("coder"))) == (["REQ-1"], 1)


def remote_reviewer(server, more=""):
    return f'[agents.api]\nmodel = "m"\nbase_url = "{server.url}"\n[roles.reviewer]\nagent = "api"\n{more}'


def test_the_budget_pauses_the_sprint_and_the_person_is_told(tmp_path):
    with ModelServer(lambda request: reply_of("reviewer")) as server:
        notify = f"""[sprint]\nnotify = 'echo "$1" >> {tmp_path}/told'"""
        project = Project(tmp_path, req(1), req(2), settings=remote_reviewer(server, notify))
        project.build("--budget", "100 tokens", expect=3)
        assert (project.landed(), project.roles("REQ-2"), project.status()["spend"]["tokens"]) == (["REQ-1"], [], 120)
        assert "paused: The budget is spent: 120 of 100 tokens" in (tmp_path / "told").read_text()
        project("resume", expect=3)
        project("resume", "--budget", "1k tokens")
    assert project.landed() == ["REQ-1", "REQ-2"]
    assert "120 tokens" in project("log").stdout


def test_an_outage_waits_then_pauses_and_uses_no_attempt(tmp_path):
    replies = [Failure(503), Failure(429, headers={"Retry-After": "3600000"}), reply_of("reviewer")]
    with ModelServer(lambda request: replies.pop(0)) as server:
        project = Project(tmp_path, settings=remote_reviewer(server, "[roles.coder]\nattempts = 1"))
        done = project.build(expect=3)
        assert "waiting 2s for `api`" in done.stderr
        assert "No attempt was used" in done.stdout
        project("resume")
    assert (project.landed(), replies) == (["REQ-1"], [])


def test_resume_takes_up_new_agents_but_not_new_gates(tmp_path):
    project = Project(tmp_path, script={"coder::second": [{"files": {"work.txt": "BROKEN"}}]})
    project("run", "--spec", "specification.yaml", "--stop-at", "plan")
    assert project.roles() == []
    settings = project.settings('enabled = false\n$SECOND\n[roles.coder]\nagent = "second"\nattempts = 1')
    write(project.top, {"gatewright.toml": settings})
    assert "counts from the next sprint" in project("resume", expect=1).stderr
    assert ([call["agent"] for call in project.calls("coder")], project.landed()) == (["second"], [])


def test_at_a_terminal_questions_are_asked_the_plan_is_confirmed_and_the_board_is_live(tmp_path):
    script = {
        "brainstormer": [{"verdict": "QUESTIONS", "says": "Which colour?"}, {}],
        "planner": [plan(req(1))],
        "coder": [{"sh": "sleep 1"}],
    }
    project = Project(tmp_path, script=script)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-P", "-m", "gatewright", "run", "paint it", "--stop-at", "build"]
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, cwd=project.top, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as running:
        os.close(theirs)
        os.write(ours, b"Green.\ny\n")
        screen = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
            while chunk := terminal.read(4096):
                screen += chunk
    assert running.returncode == 0, screen
    for shown in (
        b"Which colour?",
        b"at least 5 model calls",
        b"Build it?",
        b"[BUILD]",
        b"> REQ-1 coder",
        b"0 of 1 tasks done",
    ):
        assert shown in screen
    assert "Green." in project.calls("planner")[0]["prompt"]
