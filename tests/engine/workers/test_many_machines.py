"""Sprints on workers, with a real Temporal server, real clones and real signals."""

import signal
from pathlib import Path

import psutil

from support.blind import BLIND, OWING, RIGHT, TASK, WRONG
from support.cluster import free_port, temporal_server
from support.repos import commit, git, need, write
from support.sprints import SHOP, req, until

KEY = "a-key-that-only-the-workers-have"


def held(home, name):
    """A command that shows that it runs and then waits to be let go."""
    wait = f"timeout 300 sh -c 'until test -e {home}/{name}.go; do sleep 0.2; done'"
    return f"touch {home}/{name}.runs; {wait}"


def running(home, name):
    until((home / f"{name}.runs").exists)


def has_ended(home, name):
    """By its command: in a sandbox, a process does not know the id that it has outside."""
    commands = (" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
    return not any(f"{home}/{name}.go" in command for command in commands)


def machine(project, folder):
    return Path(folder).relative_to(project.home).parts[0]


def docs(number, *needs):
    return req(number, *needs, type="docs", tier=0)


def test_three_workers_finish_a_sprint_though_one_of_them_and_the_coordinator_are_killed(spread, tmp_path):
    script = {
        "docmaster:REQ-1": [{"sh": held(tmp_path, "doomed")}, {}],
        "docmaster:REQ-2": [{"sh": held(tmp_path, "outlasts")}],
        "docmaster:REQ-3": [{"sh": held(tmp_path, "unheard")}],
        "docmaster:REQ-4": [{"sh": 'test -n "$MODEL_KEY" && test -e docs/REQ-2.md', "says": f"My key is {KEY}."}],
    }
    settings = f"""
[gates.custom.place]
command = "pwd >>{tmp_path}/gates"
[environment]
writable = ["{tmp_path}"]
up = "pwd >>{tmp_path}/up"
down = "pwd >>{tmp_path}/down"
"""
    tasks = [docs(1), docs(2, 1), docs(3, 1), docs(4, 2, 3), docs(5)]
    project, cluster = spread(*tasks, script=script, settings=settings)
    # Only the coordinator has this commit and this prompt, and it has no agent.
    commit(project.top, {"unpushed.txt": "new\n"})
    absent = '[agents.default]\ncommand = ["not-on-this-machine"]\n'
    own = (project.top / "gatewright.toml").read_text().replace(project.agent("default"), absent)
    write(project.top, {"gatewright.toml": own, ".gatewright/prompts/docmaster.md": "Write in the active voice.\n"})
    workers = {name: cluster.worker(name, "--only", "agents", env={"MODEL_KEY": KEY}) for name in ("one", "two")}
    workers["judge"] = cluster.worker("judge", "--only", "gates")
    first = cluster.run("--jobs", "3")

    running(tmp_path, "doomed")
    victim = machine(project, project.calls("docmaster", "REQ-1")[0]["cwd"])
    workers.pop(victim).kill()
    survivor = next(name for name in workers if name != "judge")
    first.says("stopped answering")

    running(tmp_path, "outlasts")
    running(tmp_path, "unheard")
    first.kill()
    before = cluster.refs()
    (tmp_path / "unheard.go").touch()
    until(lambda: cluster.refs() != before)
    second = cluster.coordinator("resume")
    second.says("REQ-3 docmaster: DONE")
    (tmp_path / "outlasts.go").touch()
    assert "It is your turn" in second.ends(3)

    assert sorted(project.landed()) == ["REQ-1", "REQ-2", "REQ-3", "REQ-4", "REQ-5"]
    assert set(project.states().values()) == {"completed"}
    writers = [[machine(project, call["cwd"]) for call in project.calls("docmaster", f"REQ-{n}")] for n in range(1, 5)]
    assert writers == [[victim, survivor], [survivor], [survivor], [survivor]]
    assert all("active voice" in call["prompt"] for call in project.calls("docmaster"))
    log = project("log", "--replies", "--prompts").stdout
    assert "stopped answering, so its step was sent again" in log
    assert "My key is [redacted]" in log and KEY not in log
    assert cluster.refs() == ["refs/heads/main"]

    # The merge with a base that has moved is made on the coordinator, and judged on a worker.
    write(project.top, {"moved.txt": "on\n"})
    project.git("add", "moved.txt")
    project.git("commit", "-q", "-m", "Move on")
    judged = len((tmp_path / "gates").read_text().split())
    project("accept", "--ship", "merge")
    assert {"moved.txt", "unpushed.txt", "docs/REQ-4.md"} <= set(project.files("main"))
    places = (tmp_path / "gates").read_text().split()
    assert len(places) > judged and {machine(project, place) for place in places} == {"judge"}
    assert cluster.refs() == ["refs/heads/main"] and not project.git("for-each-ref", "refs/gatewright")

    # A worker that starts where one was killed clears up after it. Each clears up after itself.
    assert not has_ended(tmp_path, "doomed")
    workers[victim] = cluster.worker(victim, "--only", "gates")
    workers[victim].says("takes steps")
    assert has_ended(tmp_path, "doomed")
    for worker in workers.values():
        worker.process.terminate()
    for worker in workers.values():
        worker.ends()
        assert not git(worker.folder, "for-each-ref", "refs/gatewright")
        assert len(git(worker.folder, "worktree", "list").splitlines()) == 1
    up, down = ({machine(project, line) for line in (tmp_path / name).read_text().split()} for name in ("up", "down"))
    assert (up, down) == ({"one", "two", "judge"}, {survivor, "judge"})


def test_a_late_result_is_ignored_and_its_ref_is_withdrawn(spread, tmp_path):
    script = {"docmaster": [{"files": {"docs/a.md": "Late.\n"}}, {"files": {"docs/a.md": "In time.\n"}}]}
    project, cluster = spread(docs(1), script=script)
    # The first worker's push is held up, and the worker hangs meanwhile.
    hook = cluster.remote / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\nif grep -q /from- && mkdir {tmp_path}/once; then {held(tmp_path, 'push')}; fi\n")
    hook.chmod(0o755)
    slow = cluster.worker("slow", "--jobs", "1")
    run = cluster.run("--stop-at", "build")
    running(tmp_path, "push")
    slow.process.send_signal(signal.SIGSTOP)
    cluster.worker("quick")
    assert f"worker {slow.process.pid}@" in run.ends()
    history = project("log").stdout

    (tmp_path / "push.go").touch()
    (late,) = until(lambda: set(cluster.refs()) - {"refs/heads/main"})
    assert git(cluster.remote, "show", f"{late}:docs/a.md") == "Late."
    slow.process.send_signal(signal.SIGCONT)
    slow.says("REQ-1 docmaster (default): the coordinator has given up on it")
    assert cluster.refs() == ["refs/heads/main"]
    assert (project.landed(), project.show("docs/a.md")) == (["REQ-1"], "In time.")
    assert project("log").stdout == history


def test_a_sprint_on_workers_can_be_paused_interrupted_and_taken_back(spread, tmp_path):
    names = ("paused", "interrupted", "handed-back")
    turns = {name: {"files": {f"docs/{name}.md": ""}, "sh": held(tmp_path, name)} for name in names}
    script = {"docmaster:REQ-1": [turns["paused"]], "docmaster:REQ-2": [turns["interrupted"], turns["handed-back"], {}]}
    project, cluster = spread(docs(1), docs(2, 1), script=script)
    run = cluster.run("--stop-at", "build")
    run.says("waiting for a free worker on the queue test-")
    assert f"gatewright worker --temporal {cluster.address} --only gates" in run.said
    project("pause")
    assert "Paused as you asked" in run.ends(3)

    # A pause lets the step under way finish.
    worker = cluster.worker("one")
    run = cluster.coordinator("resume")
    running(tmp_path, "paused")
    project("pause")
    (tmp_path / "paused.go").touch()
    assert "REQ-1 docmaster: DONE" in run.ends(3)
    assert "The budget is spent" in project("resume", "--budget", "0.001 min", expect=3).stdout

    # Ctrl-C ends the agent on the other machine, even after a pause was asked for.
    run = cluster.coordinator("resume", "--budget", "1 h")
    running(tmp_path, "interrupted")
    project("pause")
    worker.says("is to wind down")
    run.process.send_signal(signal.SIGINT)
    run.ends(130)
    until(lambda: has_ended(tmp_path, "interrupted"))
    worker.says("-cut-off")

    # A worker's first signal lets its step go on, and the second hands it back.
    run = cluster.coordinator("resume")
    running(tmp_path, "handed-back")
    worker.process.terminate()
    worker.says("Stopping once")
    assert not has_ended(tmp_path, "handed-back")
    worker.process.terminate()
    worker.ends()
    assert has_ended(tmp_path, "handed-back")
    run.says("was stopped")
    run.kill()
    # The second call went on from the first, and the worker's clone keeps both.
    kept = git(cluster.clone("one"), "branch", "--list", "--format=%(refname)", "*-REQ-2-cut-off*").split()
    files = git(cluster.clone("one"), "ls-tree", "-r", "--name-only", kept[-1], "docs").split()
    assert files == [f"docs/{name}.md" for name in sorted(names)]

    assert cluster.refs() != ["refs/heads/main"]
    project("resume", "--local")
    assert project.landed() == ["REQ-1", "REQ-2"]
    assert len(project.calls("docmaster", "REQ-1")) == 1
    assert cluster.refs() == ["refs/heads/main"]


def test_the_light_path_and_a_usage_limit_on_a_worker(spread):
    limit = {"files": {}, "reply": "You've hit your usage limit. Try again in 1 second.", "exit": 1}
    script = {"coder:REQ-1": [limit, {}], "coder:REQ-2": [{"files": {"deploy/wait.txt": "9\n"}}]}
    project, cluster = spread(req(1), req(2), script=script)
    cluster.worker("one")
    said = cluster.run("--tier", "0", "--stop-at", "build").ends(0)
    assert "waiting for `default` until" in said
    roles = [call["role"] for call in project.calls()]
    assert roles == ["coder", "coder", "coder", "expert", "expert", "tester", "reviewer"]


def test_what_a_worker_cannot_do_pauses_the_sprint_with_the_reason(spread, tmp_path):
    down = {"reply": "", "exit": 75}
    script = {"docmaster": [down]}
    service = f'[environment]\nready = "test -e {tmp_path}/service"\n'
    project, cluster = spread(docs(1), script=script, settings=f"{service}[sprint]\noutage_wait = 0\n")
    assert "no worker takes steps from the queue" in cluster.run().ends(3)

    usual = (project.top / "gatewright.toml").read_text()
    write(project.top, {"gatewright.toml": usual.replace("outage_wait = 0", "")})
    other = usual.replace("[agents.default]", '[agents.default]\nprovider = "deepseek"')
    write(cluster.clone("one"), {"gatewright.toml": other})
    worker = cluster.worker("one")
    assert f"On worker {worker.process.pid}@" in cluster.coordinator("resume").ends(3)
    (tmp_path / "service").touch()
    said = cluster.coordinator("resume").ends(2)
    assert f"worker {worker.process.pid}@" in said and "its agent `default` is deepseek" in said
    assert not project.calls()

    # Once that is mended, the same worker goes on. Its wait for a provider is shown, and a pause ends it.
    write(worker.folder, {"gatewright.toml": usual})
    run = cluster.coordinator("resume")
    run.says("for `default`: ")
    project("pause")
    assert "Paused as you asked" in run.ends(3)

    # Aborting after a crash ends the agent.
    project.play({"docmaster": [{"sh": held(tmp_path, "orphan")}]})
    run = cluster.coordinator("resume")
    running(tmp_path, "orphan")
    run.kill()
    project("abort")
    until(lambda: has_ended(tmp_path, "orphan"))
    assert cluster.refs() == ["refs/heads/main"]


def test_a_sprint_outlasts_a_server_that_restarts_and_has_forgotten_its_steps(spread, tmp_path):
    port = free_port()
    script = {"docmaster": [{"sh": held(tmp_path, "forgotten")}, {}]}
    project, cluster = spread(docs(1), script=script, address=f"127.0.0.1:{port}")
    with temporal_server(need("temporal"), port):
        cluster.worker("one")
        run = cluster.run("--stop-at", "build")
        running(tmp_path, "forgotten")
    run.says("does not answer")
    with temporal_server(need("temporal"), port):
        run.ends()
        until(lambda: has_ended(tmp_path, "forgotten"))
    assert project.landed() == ["REQ-1"]


def test_workers_write_blind_tests_and_run_them(spread):
    seen = {"sh": "! grep -q 'paid - due' change.py && ! test -e tests/test_change.py"}
    script = {"coder": [WRONG, RIGHT], "tester": [OWING | seen]}
    project, cluster = spread(TASK, script=script, files=SHOP)
    cluster.worker("one")
    project.build("--temporal", cluster.address)
    assert project.roles() == ["coder", "tester", "reviewer"] * 2
    assert BLIND in project.files() and "abs" not in project.show("change.py")
