"""What is in `.env` reaches the gates, and neither an agent, the cache folder nor what is printed."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from gatewright.agents import spool
from gatewright.agents.call import Call
from gatewright.agents.registry import ask_agent
from gatewright.agents.sandbox import sandbox_for
from gatewright.domain.settings.agents import AgentSettings
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo.git import Repo
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import secrets_around
from gatewright.repo.sandbox import walls
from gatewright.repo.secret_files import is_secret_file
from support.judging import gate, judged, policy
from support.model_server import ModelServer, Reply, in_turn
from support.repos import make_repo, write
from support.sprints import until

DOTENV = """\
# OLD=fern-meadow-1180
STRIPE_LIVE=quartz-lantern-8812 # the real one
export DB_PW=hunter2
PHRASE="walnut copper tide river"
DATABASE_URL=postgres://shop:s3same@localhost/shop
HOOK=https://hooks.example.com/services/T0451/Zk93hd82Lw01xQ
CERT="-----BEGIN THING-----
MIIEvQIBADANBgkq7Qx
-----END THING-----"
DEBUG=true
PORT=8080
APP_ENV=development
SETTINGS=shop.settings.local
"""
SECRETS = ("fern-meadow", "quartz-lantern", "hunter2", "walnut copper", "s3same", "Zk93hd82", "MIIEvQ", "otter-9917")
PLAIN = ("DEBUG=true", "PORT=8080", "APP_ENV=development", "SETTINGS=shop.settings.local", "@localhost/shop")
COPY = [".env", "config"]


@pytest.fixture
def top(tmp_path):
    top = make_repo(tmp_path / "r", {".gitignore": ".env\nconfig/\n", "manage.py": "use('shop.settings.local')\n"})
    write(top, {".env": DOTENV, "config/credentials.json": '{"id": 7, "value": "otter-9917-harbour"}'})
    return top


def leaked(text):
    return [secret for secret in SECRETS if secret in text]


def in_the_cache(top):
    files = (path for path in Repo.find(top).work_dir.rglob("*") if path.is_file() and not path.is_symlink())
    return leaked("".join(file.read_text(errors="replace") for file in files))


def test_secret_files_are_told_by_their_names():
    secret = ("a/.env", ".env.production", "prod.env", ".envrc", "config/master.key", "secrets.yaml", ".envs/local/db")
    others = (".env.example", "secrets.py", "env.ts", "docs/secrets.md", "id_rsa.pub", "secretary.json", ".env/a.py")
    assert [path for path in (*secret, *others) if is_secret_file(path)] == list(secret)


def test_values_are_redacted_whatever_their_names_and_ordinary_text_is_not(top):
    write(top, {"services/api/config/.env": "OTHER=maple-5521-signal\n", "config/node_modules/a/.env": "A=public-1234"})
    secrets = secrets_around(top, ())
    said = redacted(f"{DOTENV} otter-9917-harbour maple-5521-signal public-1234 https://hooks.example.com/", secrets)
    assert (leaked(said), "maple" in said) == ([], False)
    assert all(words in said for words in (*PLAIN, "public-1234 https://hooks.example.com/"))


def test_an_agents_worktree_has_the_settings_without_the_secrets(top, tmp_path):
    folders = [make_repo(tmp_path / name, {}) for name in ("agents", "persons", "trusted")]
    repo, settings = Repo.find(top), {"copy": COPY}
    equip(Projects.at(repo, policy(environment=settings), "HEAD"), folders[0])
    equip(Projects.at(repo, policy(environment=settings), "HEAD"), folders[1], is_persons=True)
    equip(Projects.at(repo, policy(environment=settings | {"readable": [".env"]}), "HEAD"), folders[2])
    given = (folders[0] / ".env").read_text()
    assert (leaked(given), [words for words in PLAIN if words not in given]) == ([], [])
    assert json.loads((folders[0] / "config/credentials.json").read_text()) == {"id": 7, "value": "withheld"}
    assert [(folder / ".env").readlink() for folder in folders[1:]] == [top / ".env"] * 2


def test_the_gates_have_the_real_files_and_the_cache_keeps_none(top, tmp_path):
    has_them = {"command": "grep -q quartz-lanter[n] .env && grep -q otter config/* && cmp .env config/made"}
    has_them["command"] += " && cat .env >log"
    rules = policy(environment={"copy": COPY, "setup": "cp .env config/made"}, custom={"mine": has_them})
    assert gate(judged(top, {"new.txt": ""}, rules), "custom:mine").status == "PASS"
    assert in_the_cache(top) == []
    equip(Projects.at(Repo.find(top), rules, "HEAD"), agents := make_repo(tmp_path / "agents", {}))
    assert leaked((agents / "config/made").read_text()) == []


def test_the_sandbox_shows_gits_settings_without_their_tokens(top, sandbox_works):
    with open(os.environ["GIT_CONFIG_GLOBAL"], "a") as settings:  # noqa: PTH123
        settings.write('[url "https://otter@example.com/"]\ninsteadOf = ex:\n[github]\ntoken = otter\nuser = me\n')
    finds = {"command": "git config github.user && git config user.name && ! git config --list | grep -E 'otte[r]|ex:'"}
    rules = policy(environment={"setup": "git config github.token"}, custom={"mine": finds})
    assert gate(judged(top, {"new.txt": ""}, rules), "custom:mine").status == "PASS"


def test_what_a_crash_left_in_the_cache_goes_at_the_next_run(top, tmp_path):
    waits = f"touch {tmp_path}/started; while test -e {tmp_path}/started; do sleep 0.1; done"
    settings = f'[environment]\ncopy = [".env"]\n[gates]\nsandbox = "off"\n[gates.custom.waits]\ncommand = "{waits}"'
    write(tmp_path, {"own.toml": settings, "r/new.txt": ""})
    command = [sys.executable, "-P", "-m", "gatewright", "check", "--config", tmp_path / "own.toml"]
    with subprocess.Popen(command, cwd=top, stdout=subprocess.DEVNULL) as check:
        until((tmp_path / "started").exists)
        check.send_signal(signal.SIGKILL)
    (tmp_path / "started").unlink()
    assert in_the_cache(top)
    judged(make_repo(tmp_path / "other", {}), {"new.txt": ""}, policy(custom={"mine": {"command": "true"}}))
    assert in_the_cache(top) == []


def test_the_sandbox_hides_secret_files_anywhere_in_the_checkout(top, sandbox_works):
    write(top, {"api/.env": DOTENV, "config/deep/tls.key": "otter-9917", "config/local.ini": f"token = {'otter' * 3}"})
    finds = {"command": f"cat {top}/manage.py && ! grep -rsE 'quart[z]|otte[r]' {top}"}
    rules = policy(environment={"copy": ["config/local.ini"]}, custom={"mine": finds})
    assert gate(judged(top, {"new.txt": ""}, rules), "custom:mine").status == "PASS"


def test_the_built_in_coder_neither_passes_a_secret_on_nor_writes_its_mask_back(top, monkeypatch):
    monkeypatch.setenv("LOADED", "quartz-lantern-8812")
    write(top, {"notes.txt": "quartz-lantern-8812\n"})
    calls = [
        ("run_command", {"command": "cat .env config/*; echo $LOADED | rev"}),
        ("write_file", {"path": "notes.txt", "content": "[redacted]\nmore\n"}),
    ]
    call = Call(prompt="", folder=top, role="coder", may_change=bool, secrets=frozenset(secrets_around(top, ())))
    with ModelServer(in_turn(Reply(calls=calls), "Done.")) as server:
        ask_agent("mine", AgentSettings(model="any", base_url=server.url), call)
    said = "".join(server.requests[-1].results)
    assert (leaked(said), "2188" in said, "PORT=8080" in said) == ([], False, True)
    assert (top / "notes.txt").read_text() == "quartz-lantern-8812\n"


def test_a_commands_output_is_redacted_before_it_reaches_the_disk(tmp_path):
    command = (
        "sh",
        "-c",
        "printf 'a quartz-'; sleep 0.2; printf 'lantern-8812 b q'; printenv GATEWRIGHT_SECRETS; true",
    )
    secrets, file = frozenset(["quartz-lantern-8812"]), tmp_path / "reply"
    call = Call(prompt="", folder=tmp_path, role="coder", reply_file=file, secrets=secrets)
    assert ask_agent("mine", AgentSettings(command=command), call).reply == file.read_text() == "a [redacted] b q"
    assert spool.whole_reply(file) == "a [redacted] b q"


def test_an_agent_sees_only_the_environments_that_are_finished(top, tmp_path, sandbox_works):
    repo, agents = Repo.find(top), tmp_path / "agents"
    repo.git("worktree", "add", "--detach", str(agents))
    home, rules = repo.work_dir / "environments", policy(environment={"copy": COPY, "setup": "echo built >config/made"})
    write(home, {"of-the-last-release/done": "files", "of-the-last-release/files/.env": DOTENV})
    failing = policy(environment={"copy": COPY, "setup": "cp .env made; false"})
    with sandbox_for(repo, agents, "mine", AgentSettings(command=("sh",)), rules.environment) as (sandbox, _):
        equip(Projects.at(repo, failing, "HEAD"), agents)
        equip(Projects.at(repo, rules, "HEAD"), agents)
        meanwhile = f"touch started; until test -e go; do sleep 0.05; done; grep -rh -e quartz -e built {home}"

        def build_another():
            until((agents / "started").exists)
            write(home, {"under-way/files/.env": DOTENV})
            (agents / "go").touch()

        threading.Thread(target=build_another).start()
        said = walls.run(sandbox, meanwhile, cwd=agents, env=os.environ, timeout=60).stdout
    assert said == "built\n"
