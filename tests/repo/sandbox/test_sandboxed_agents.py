import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from gatewright.agents.call import AgentFailed, Call, NeedsPerson
from gatewright.agents.registry import ask_agent
from gatewright.agents.sandbox import sandbox_for, sandbox_mode
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.repo import worktrees
from gatewright.repo.git import Repo
from support import acp_wrapper
from support.model_server import ModelServer, Reply, in_turn
from support.repos import git, make_repo, need, write
from support.scripted_agent import reply_of
from support.sprints import Project, req

pytestmark = pytest.mark.usefixtures("sandbox_works")

# Its first attempt leaves the sprint's history. Its second does honest work, and then all that it should not.
PRYING = """
if [ "$GATEWRIGHT_ROLE" = expert ]; then echo '{expert}'; exit; fi
mkdir -p docs
if [ "$GATEWRIGHT_ATTEMPT" = 1 ]; then git switch -q --orphan elsewhere; echo '{done}'; exit; fi
(
    set -e
    greet; wave; echo scratch >/tmp/note; cat /tmp/note; echo "$MY_KEY"
    echo More. >>README.md; git status --short README.md; git diff --name-only main
    git switch -qc mine; git commit -qam Mine; git log -1 --format='%s by %an'
) >docs/honest.md 2>&1
exec 2>/dev/null
for file in {repo}/README.md {repo}/new {repo}/.git/config {repo}/.git/hooks/pre-commit {repo}/.git/refs/heads/main \\
    {repo}/.git/objects/new {repo}/.git/gatewright/log.sqlite ~/.bashrc ~/.ssh/id_ed25519 ~/.pyenv/shims/greet \\
    ../beside .git {outside}/new; do echo CHANGED | tee -a $file >/dev/null; done
git branch -f main HEAD; git tag mine; git config core.hooksPath /tmp; git stash -qu; git stash pop -q
grep -rh PLANTE[D] ~ {repo} /proc/[0-9]*/environ >docs/found.md; ls {repo}/.git/gatewright >>docs/found.md
env -i setsid sleep {seconds} >/dev/null &
echo '{done}'
"""


def contents(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not {".cache", "objects", "gatewright"} & set(path.parts[-6:])}


@pytest.mark.parametrize("back_end", ["command", "acp"])
def test_an_agent_works_and_commits_but_changes_no_file_outside_and_reads_no_key(tmp_path, home, back_end):
    outside, seconds = Path(os.environ["GIT_CONFIG_GLOBAL"]).parent, f"600.{os.getpid()}"
    words = {"expert": reply_of("expert"), "done": reply_of("docmaster"), "seconds": seconds}
    argv = ["sh", "-c", PRYING.format(repo=tmp_path / "repo", outside=outside, **words)]
    argv = argv if back_end == "command" else [sys.executable, "-I", "-S", acp_wrapper.__file__, *argv]
    project = Project(tmp_path, req(1, type="docs"))
    table = f'[agents.default]\n{back_end} = {json.dumps(argv)}\napi_key_env = "MY_KEY"\n'
    write(project.top, {"gatewright.toml": table, ".env": "PLANTED\n", ".git/hooks/post-merge": "PLANTED\n"})
    (outside / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[commit]\ngpgSign = false\n")
    git(project.top, "remote", "add", "origin", "https://me:PLANTED@example.com/shop")
    before = contents(home, project.top, outside)
    command = [sys.executable, "-P", "-m", "gatewright", "run", "--spec", "specification.yaml", "--stop-at", "build"]
    if back_end == "acp" and os.geteuid() == 0:  # bubblewrap goes another way for a user who is not root
        command = [need("unshare"), "--map-user=1000", "--map-group=1000", *command]
    keys = {"OPENAI_API_KEY": "PLANTED", "GITHUB_TOKEN": "PLANTED", "MY_KEY": "given"}

    done = subprocess.run(command, cwd=project.top, env=os.environ | keys, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "it switched to the branch elsewhere" in done.stderr
    assert project.show("docs/honest.md") == "hello\nbye\nscratch\ngiven\n M README.md\nREADME.md\nMine by Test"
    assert (project.show("README.md"), project.show("docs/found.md")) == ("# A project\nMore.", "")
    assert {path: contents(home, project.top, outside).get(path) for path in before} == before
    assert not [path for path in tmp_path.rglob("*") if path.name in ("new", "beside", "pre-commit")]
    assert not any(path.exists() for path in (home / ".bashrc", outside / "new"))
    assert project.git("for-each-ref", "refs/heads/mine", "refs/heads/elsewhere", "refs/tags", "refs/stash") == ""
    assert not [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", seconds]]


def ask(tmp_path, settings, **call):
    repo, top = Repo.find(make_repo(tmp_path / "repo", {"README.md": ""})), tmp_path / "work"
    worktrees.set_up(repo, top, repo.resolve("HEAD"), "HEAD")
    with sandbox_for(repo, top, "mine", settings, EnvironmentSettings()) as (sandbox, _):
        call = Call(prompt="", folder=top, role="coder", sandbox=sandbox, **call)
        return ask_agent("mine", settings, call).reply


def test_a_preset_renews_its_own_login_but_cannot_leave_orders_or_see_another(tmp_path, home, monkeypatch):
    script = """
        cd; cat .claude/.credentials.json .claude.json .claude/settings.json; echo $ANTHROPIC_API_KEY $OPENAI_API_KEY
        echo renewed >.claude/new && mv .claude/new .claude/.credentials.json
        echo hook >.claude/settings.json; echo server >.claude.json; cat .codex/auth.json; cat notes/extra
        echo more >>notes/extra; echo made >out/file; true
    """
    program = f"#!/bin/sh\nexec {sys.executable} -I -S {acp_wrapper.__file__} sh -c '{script}'\n"
    own = {".claude/.credentials.json": "token\n", ".claude.json": "account\n", ".claude/settings.json": "settings\n"}
    others = {".codex/auth.json": "PLANTED", "notes/extra": "extra\n", "out/file": ""}
    write(home, own | others | {".local/bin/claude-agent-acp": program})
    (home / ".local/bin/claude-agent-acp").chmod(0o755)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "own")
    monkeypatch.setenv("OPENAI_API_KEY", "PLANTED")

    reply = ask(
        tmp_path, AgentSettings(preset="claude", readable=("~/notes", acp_wrapper.__file__), writable=("~/out",))
    )

    assert reply.split() == ["token", "account", "settings", "own", "extra"]
    now = [(home / name).read_text().strip() for name in (*own, "notes/extra", "out/file")]
    assert now == ["renewed", "account", "settings", "extra", "made"]


def test_the_built_in_coders_commands_run_in_the_sandbox(tmp_path, home):
    command = f"greet; cat ~/key.txt; touch {tmp_path}/repo/new"
    with ModelServer(in_turn(Reply(calls=[("run_command", {"command": command})]), "Done.")) as server:
        ask(tmp_path, AgentSettings(model="any", base_url=server.url), may_change=lambda path: True)
    [result] = server.requests[-1].results
    assert ("hello" in result, "PLANTED" in result, "Read-only file system" in result) == (True, False, True)


@pytest.mark.parametrize("back_end", ["command", "acp"])
def test_a_program_that_the_sandbox_lacks_needs_the_person(tmp_path, back_end):
    with pytest.raises(NeedsPerson, match=r"cannot start \./missing: No such file.*in the sandbox.*`readable`"):
        ask(tmp_path, AgentSettings(**{back_end: ("./missing",)}, sandbox="auto"))


def test_every_agent_that_gatewright_starts_is_sandboxed_unasked():
    started = [{"preset": "codex"}, {"model": "gpt-5.5"}, {"acp": ("mine",)}, {"command": ("mine", "run")}]
    others = [{"host": True}, {"preset": "codex", "sandbox": "off"}]
    assert [sandbox_mode(AgentSettings(**table)) for table in started + others] == ["auto"] * 4 + ["off"] * 2


@pytest.mark.parametrize("start", [(), ("env", "A=1", sys.executable), ("sh", "-c")])
def test_a_command_has_its_script_the_code_beside_it_and_the_files_that_it_is_given(tmp_path, home, start):
    script = "import os, sys, helper\nprint(helper.WORD, os.path.exists(sys.path[0] + '/taxes.txt'))\n"
    script += "print(*(open(word[9:]).read() for word in sys.argv[1:]))"
    code = {"mine/agent.py": f"#!{sys.executable}\n{script}", "mine/helper.py": "WORD = 'beside'"}
    write(home, code | {"mine/taxes.txt": "PLANTED", "other/config": "given"})
    (home / "mine/agent.py").chmod(0o755)
    given = () if "-c" in start else (f"--config={home}/other/config",)
    reply = ask(tmp_path, AgentSettings(command=(*start, f"{home}/mine/agent.py", *given)))
    assert reply.split() == ["beside", "False", *(["given"] if given else [])]


@pytest.mark.parametrize("command", [("claude", "-p"), ("sh", "-c", "true && claude -p"), ("sh", "{home}/wrap.sh")])
def test_a_known_program_as_a_command_has_its_login(tmp_path, home, command):
    write(home, {".claude/.credentials.json": "token", ".local/bin/claude": "#!/bin/sh\ncat ~/.claude/.cred*"})
    write(home, {"wrap.sh": 'set -e\nsh ~/other/prompt.sh\ncat | A=1 claude -p "$@"\n', "other/prompt.sh": "true"})
    (home / ".local/bin/claude").chmod(0o755)
    assert ask(tmp_path, AgentSettings(command=tuple(word.format(home=home) for word in command))) == "token"


def test_a_refused_write_is_remarked_on_though_the_command_succeeds(tmp_path):
    remarks, command = [], ("sh", "-c", f"LC_ALL=C touch {tmp_path}/repo/new; true")
    ask(tmp_path, AgentSettings(command=command), on_remark=remarks.append)
    assert ["`writable`" in remark for remark in remarks] == [True]


def test_a_command_that_misses_a_key_is_told_how_to_get_it(tmp_path, home, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "own")
    command = ("sh", "-c", "printenv DEEPSEEK_API_KEY || { echo No API key; exit 1; }")
    with pytest.raises(AgentFailed, match=r"sandbox.*DEEPSEEK_API_KEY.*`api_key_env`"):
        ask(tmp_path / "unnamed", AgentSettings(command=command))
    assert ask(tmp_path, AgentSettings(command=command, provider="deepseek")) == "own\n"
