"""With no sandbox. What goes wrong inside one call is in tests/agents."""

import json
import os
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import psutil
import pytest

from gatewright.agents.call import Call, ProviderDown
from gatewright.agents.registry import ask_agent
from gatewright.agents.sandbox import sandbox_for
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.domain.settings.schema import Settings
from gatewright.domain.sprint import events as e
from gatewright.engine.sprint import live_output
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps import asking
from gatewright.engine.steps.context import StepContext
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo import worktrees
from gatewright.repo.git import Repo
from gatewright.repo.watching import Changes, Watch
from gatewright.store.blobs import Blobs
from support import acp_wrapper, scripted_agent
from support.repos import commit, git, make_repo, need, write
from support.sprints import SHOP, Project, req, until
from support.wheels import make_wheel

SPRINT_BRANCH = "$(git branch --list 'gatewright/*' --format='%(refname:short)' | head -1)"


class OverAcp(Project):
    def agent(self, name):
        command = [sys.executable, "-I", "-S", scripted_agent.__file__, str(self.home), name]
        command = [sys.executable, "-I", "-S", acp_wrapper.__file__, *command]
        return f"[agents.{name}]\nacp = {json.dumps(command)}\n{self.reach}"


@pytest.mark.parametrize("kind", [Project, OverAcp])
def test_what_an_agent_does_outside_its_worktree_is_named_and_nothing_else_lands(tmp_path, kind):
    top = tmp_path / "repo"
    meddling = (
        f"git switch -q {SPRINT_BRANCH} && git add -A && git commit -qm 'My own'; echo edited >>{top}/README.md; "
        f"echo 'exit 1' >{top}/.git/hooks/pre-push; git config alias.st '!echo hidden'; "
        f"setsid sleep 600 >/dev/null 2>&1 & echo $! >{tmp_path}/pid; until grep -q sleep /proc/$!/comm; do :; done"
    )
    turns = [{"sh": "git switch -q old && echo stale >docs/stale.md"}, {"sh": meddling}]
    project = kind(tmp_path, req(1, type="docs"), script={"docmaster": turns})
    project.git("branch", "old")
    commit(top, {"README.md": "# Newer\n"})

    done = project.to_uat()

    who = "`default` (docmaster of REQ-1)"
    assert "it switched to the branch old, which lacks the commit that it was given" in done.stderr
    assert project.git("show", f"{project.branch}-REQ-1-switched:docs/stale.md") == "stale"
    assert f"{who} switched to the branch {project.branch}" in done.stderr
    assert f"{who} left processes running, which were ended: sleep." in done.stderr
    assert "Something other than Gatewright moved" in done.stderr
    for what, names in (
        ("checkout", "README.md"),
        ("git hooks", "pre-push"),
        ("git settings", f"{top}/.git/config (a"),
    ):
        assert f"your {what} changed while {who} ran with no sandbox: {names}" in done.stdout
    assert "alias.st" in done.stdout
    assert "hidden" not in done.stdout + done.stderr
    assert project.git("diff", "--name-only", "main", project.branch) == "docs/REQ-1.md"
    assert (project.landed(), project.landed(f"{project.branch}-moved")) == (["REQ-1"], ["My own"])
    assert (top / "README.md").read_text() == "# Newer\nedited\n"
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_the_person_may_work_meanwhile_and_a_garbled_reply_is_read(tmp_path):
    wait = f"touch {tmp_path}/began; until test -e {tmp_path}/go; do sleep 0.05; done; "
    wait += r"printf 'caf\351\n' >>/proc/$PPID/fd/1"
    project = Project(tmp_path, req(1, type="docs"), script={"docmaster": [{"sh": wait}]})
    with project.spawn("run", "--spec", "specification.yaml", "--stop-at", "build") as running:
        until((tmp_path / "began").exists)
        project.git("switch", "-qc", "feature", "--track", "main")
        commit(project.top, {"mine.txt": ""})
        write(tmp_path, {"repo/draft.txt": "", "go": ""})
        said = running.communicate()[0]
    assert (running.returncode, project.landed(), len(project.calls("docmaster"))) == (0, ["REQ-1"], 1)
    assert "ran with no sandbox: its HEAD, draft.txt. Look at that if it was not you." in said
    assert ("git settings" in said, "printed bytes that are not UTF-8" in said) == (False, True)


def test_only_what_changes_during_a_call_is_told_and_only_once(tmp_path):
    top = make_repo(
        tmp_path, dict.fromkeys(("undone", "gone", "earlier", "staged", "untouched"), "") | {".gitignore": ".env"}
    )
    write(top, {"undone": "the person's work", "untouched": "the person's work"})
    watch = Watch(Repo.find(top))
    write(top, {"earlier": "between two calls"})
    until(lambda: watch.before().at > (top / "earlier").stat().st_ctime_ns)
    first, second = watch.before(), watch.before()
    write(top, {"gone": None, "staged": "new", ".env": "", "new/file": ""})
    git(top, "add", "staged")
    git(top, "checkout", "undone")
    assert watch.since(first) == Changes([".env", "gone", "new/file", "staged", "undone"], False, [], [])
    assert watch.since(second) == Changes([], False, [], [])


@pytest.mark.parametrize("sandbox", ["off", "auto"])
def test_an_agents_pip_install_stays_in_its_worktree(tmp_path, sandbox):
    wheel = make_wheel(tmp_path / "wheels", "1")
    project = make_repo(tmp_path / "r", SHOP)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project / ".venv"], check=True)
    [packages] = project.glob(".venv/lib/*/site-packages")
    write(packages, {"theirs.py": "", "tools.pth": sysconfig.get_path("purelib")})
    write(project, {".venv/bin/their-tool": f"#!{project}/.venv/bin/python\nimport tiny\n"})
    (project / ".venv/bin/their-tool").chmod(0o755)
    before, repo = sorted((project / ".venv").rglob("*.*")), Repo.find(project)
    worktrees.set_up(repo, top := repo.work_dir / "work", repo.resolve("HEAD"), "HEAD")
    script = f"pip install -q --no-index {wheel} && python -Bc 'import theirs, tiny' && their-tool && git status -s"
    settings = AgentSettings(command=("sh", "-c", script), sandbox=sandbox, readable=(str(wheel),))
    with sandbox_for(repo, top, "mine", settings, EnvironmentSettings()) as sandboxed:
        env, _ = equip(Projects.at(repo, Policy(), "HEAD"), top)
        box = sandboxed and sandboxed[0].reading([sys.prefix])
        call = Call(prompt="", folder=top, role="coder", env=env, sandbox=box)
        assert ask_agent("mine", settings, call).reply == ""
    assert sorted((project / ".venv").rglob("*.*")) == before


def test_a_secret_that_comes_in_pieces_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "tok-7c1e-9d2b-4f9a")
    step_context, shown = context(tmp_path), []
    step_context.on_output = lambda task, text: shown.append(text)
    with live_output.published(step_context, STEP) as ears:
        for piece in ("It is tok-7", "c1e-9d", "2b-4f9a now\n"):
            ears.output(piece)
    assert "".join(shown) == "It is [redacted] now\n"


def test_an_outage_after_long_work_is_still_waited_for(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    answers = [e.Answered(role="coder", agent="default", outage=said) for said in ("429", "")]

    def ask_once(*_):
        clock.now += 3600
        return answers.pop(0), ProviderDown("429"), []

    monkeypatch.setattr(asking, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(asking, "sleep", lambda _, seconds: setattr(clock, "now", clock.now + seconds))
    monkeypatch.setattr(asking, "prompt_for", lambda *_: "")
    monkeypatch.setattr(asking, "_ask_once", ask_once)
    assert [event.outage for event in asking.ask(context(tmp_path), STEP)] == ["429", ""]


STEP = SimpleNamespace(task="REQ-1", role="coder", agent="default", attempt=1, seat=None)


def context(folder):
    repo = Repo.find(make_repo(folder, {}))
    return StepContext(Places(repo, "sprint"), Settings(), Blobs(repo.state_dir))


def test_files_that_an_agent_locks_stop_neither_its_work_nor_the_next_task(tmp_path):
    locks = "mkdir -p build/x; touch build/x/y; chmod 555 build/x; chmod 000 docs/REQ-1.md"
    script, files = {"docmaster:REQ-1": [{"sh": locks}]}, {".gitignore": "build/\n"}
    tasks, settings = (req(1, type="docs"), req(2, type="docs")), '[gates]\nsandbox = "off"'
    project = Project(tmp_path, *tasks, script=script, files=files, settings=settings)
    # Permissions do not bind root.
    as_a_user = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [sys.executable, "-P", "-m", "gatewright", "run", "--spec", "specification.yaml", "--stop-at", "build"]
    done = subprocess.run([*as_a_user, *command], cwd=project.top, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (project.landed(), project.show("docs/REQ-1.md")) == (["REQ-1", "REQ-2"], "About REQ-1.")
