import socket
import sys
import zipfile
from tempfile import TemporaryDirectory

import pytest

from gatewright.domain.errors import UsageError
from gatewright.languages.runs import Selection
from gatewright.repo.sandbox import bubblewrap
from support.judging import PROJECT, gate, judged, policy, unittests
from support.languages import results, suite_of, use_go
from support.repos import gatewright, make_repo, write
from support.sprints import Project, req

README = {"README.md": ""}


def checking(command, environment=None, **gates):
    return policy(environment=environment, custom={"mine": {"command": command}}, **gates)


def passes(repo, rules):
    result = gate(judged(repo, {"new.txt": ""}, rules), "custom:mine")
    assert result.status == "PASS", result.findings or result.summary
    return True


def test_a_gate_has_its_tools_git_and_a_database_socket_but_no_key(tmp_path, home, sandbox_works, monkeypatch):
    repo = make_repo(home / "src/shop", README | {".gitignore": ".env\n", ".env": "PLANTED"})
    write(repo, {".git/gatewright/log.sqlite": "PLANTED"})
    write(tmp_path, {"data/in": "given", "out/file": "", "ca.pem": "trusted"})
    (home / "code").symlink_to(home / "src")
    write(tmp_path, {"gitconfig": "[user]\nname = Test\nemail = test@example.com\n[commit]\ngpgSign = true\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("SHOP_CA", str(tmp_path / "ca.pem"))
    connect = f"{sys.executable} -ISc 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'"
    script = f"""set -ex
        test "$(greet) $(wave) $(cat {tmp_path}/data/in $SHOP_CA)" = "hello bye giventrusted"
        git log --oneline | grep -q Start; git init -q /tmp/own; git -C /tmp/own commit -qm Own --allow-empty
        mkdir -p ~/.cache/pip; touch ~/.cache/pip/kept made-here; echo made >{tmp_path}/out/file
        {connect} $DATABASE/.s.PGSQL.5432
        if {connect} $DATABASE/agent.sock || grep -r PLANTE[D] ~/ ~/code/; then exit 1; fi
        if touch {repo}/new || touch {tmp_path}/data/new || touch ~/.pyenv/new; then exit 1; fi
    """
    settings = {"readable": [f"{tmp_path}/data", "~/code"], "writable": ["../../../out"], "pass_env": ["SHOP_CA"]}
    with TemporaryDirectory() as sockets, socket.socket(socket.AF_UNIX) as one, socket.socket(socket.AF_UNIX) as other:
        for server, name in ((one, ".s.PGSQL.5432"), (other, "agent.sock")):
            server.bind(f"{sockets}/{name}")
            server.listen()
        assert passes(repo, checking(script.replace("$DATABASE", sockets), settings))
    assert (tmp_path / "out/file").read_text() == "made\n"
    assert not (home / ".cache/pip").exists()
    assert passes(repo, checking("test -e ~/.cache/pip/kept && test ! -e /tmp/own"))


def test_a_link_in_the_change_opens_nothing(tmp_path, home, sandbox_works):
    tests = unittests("import os", key=f"assert not os.path.exists({str(home / 'key.txt')!r})")
    repo = make_repo(tmp_path / "r", {**PROJECT, "tests/test_key.py": tests, "setup.sh": ""})
    setup = "ln -s ~/key.txt .venv/bin/key && ln -s ~/key.txt venv"
    assert gate(judged(repo, {"a.json": ""}, policy("tests", environment={"setup": setup}))).summary == "2 passed"


def test_without_network_a_gate_has_only_its_own_loopback_and_installs_still_work(tmp_path, home, sandbox_works):
    repo = make_repo(tmp_path / "r", README)
    with socket.create_server(("127.0.0.1", 0)) as server:
        python = f"{sys.executable} -ISc 'from socket import *; %s'"
        outer = python % f'create_connection(("127.0.0.1", {server.getsockname()[1]}))'
        own = python % 'server = create_server(("127.0.0.1", 0)); create_connection(server.getsockname())'
        assert passes(repo, checking(outer))
        install = {"setup": f"{outer} && grep -q PLANTED ~/.npmrc"}
        assert passes(repo, checking(f"{own} && ! {outer} && ! grep PLANTED ~/.npmrc", install, network=False))


def test_a_refused_write_is_explained(tmp_path, sandbox_works):
    repo = make_repo(tmp_path / "r", README)
    report = judged(repo, {"new.txt": ""}, checking(f"LC_ALL=C touch {repo}/out"))
    assert (report.verdict, "`writable` under [environment]" in report.notes[0]) == ("FAIL", True)
    assert passes(repo, checking(f"touch {repo}/out", sandbox="off"))


def test_go_builds_from_the_persons_downloads_without_writing_there(tmp_path, home, sandbox_works, monkeypatch):
    use_go(monkeypatch)
    downloads, module = home / "go/pkg/mod/cache/download/example.test/private/@v", "module example.test/private\n"
    write(downloads, {"v1.0.0.mod": module, "v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(downloads / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.test/private@v1.0.0/go.mod", module)
        archive.writestr("example.test/private@v1.0.0/one.go", "package private\n\nconst One = 1\n")
    write(home, {".config/go/env": "GOPRIVATE=example.test\nGOFLAGS=-mod=mod\nGOPROXY=off\n"})
    test = (
        'package shop\nimport ("testing"; "example.test/private")\nfunc TestOne(t *testing.T) { t.Log(private.One) }\n'
    )
    files = {"go.mod": "module shop\n\ngo 1.21\n\nrequire example.test/private v1.0.0\n", "shop_test.go": test}
    before = sorted((home / "go").rglob("*"))
    with suite_of(tmp_path / "r", files) as suite:
        assert list(results(suite.run(suite.project.candidate, Selection())).values()) == ["passed"]
    assert sorted((home / "go").rglob("*")) == before


def test_where_it_does_not_work_auto_says_so_and_anything_stricter_refuses(tmp_path, no_namespaces):
    repo, cause = make_repo(tmp_path / "r", README), "bubblewrap does not work here (bwrap: setting up uid map"
    report = judged(repo, {"new.txt": ""}, checking("true"))
    assert (report.verdict, f"no sandbox: {cause}" in report.notes[0]) == ("PASS", True)
    for strict in ({"sandbox": "required"}, {"network": False}, {"network": False, "sandbox": "off"}):
        with pytest.raises(UsageError, match="sandbox"):
            judged(repo, {}, checking(f"touch {tmp_path}/ran", **strict))
    assert not (tmp_path / "ran").exists()


def test_a_sprint_says_once_that_it_has_no_sandbox_or_refuses_to_start(tmp_path, no_namespaces):
    project = Project(tmp_path, req(1, type="docs"))
    table = project.agent("default").removesuffix(project.reach)
    for settings in (f'{table}sandbox = "required"\n', f'{table}[gates]\nsandbox = "required"\n'):
        write(project.top, {"gatewright.toml": settings})
        assert "allow it user namespaces" in project("doctor", expect=2).stdout
        assert '`sandbox = "required"` is set, but' in project.build(expect=2).stderr
        assert (project.calls(), project.status()["tasks"]) == ([], [])
    write(project.top, {"gatewright.toml": table})
    assert project.build().stderr.count("the agent `default` runs with no sandbox: bubblewrap does not work") == 1


def test_other_systems_are_told_why(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert bubblewrap.obstacle().problem == "bubblewrap is not installed."
    monkeypatch.setattr(sys, "platform", "darwin")
    assert bubblewrap.obstacle().problem == "bubblewrap runs only on Linux."


def test_doctor_says_what_holds(tmp_path, home, sandbox_works):
    write(home, {".local/bin/codex-acp": "", ".codex/auth.json": "{}"})
    (home / ".local/bin/codex-acp").chmod(0o755)
    agents = '[agents.default]\npreset = "codex"\n[agents.mine]\ncommand = ["true"]\n[roles.tester]\nagent = "mine"\n'
    settings = f'{agents}[gates]\nnetwork = false\n[environment]\nwritable = ["~/gone"]\n'
    said = gatewright(make_repo(tmp_path / "r", {"gatewright.toml": settings}), "doctor").stdout
    assert f"codex-acp over ACP, in the sandbox, with its login in {home}/.codex" in said
    assert "the command true, in the sandbox" in said
    assert "a home of their own, ~/gone. Your keys and the log are hidden. The network is cut off" in said
    assert f"{home}/gone does not exist" in said


def test_what_a_test_prints_is_redacted_in_the_report_and_the_cache(tmp_path):
    secrets = {"SHOP_TOKEN": "tok-" + "7c1e" * 8, "HOUSE_KEY": "key-" + "9d2b" * 8}
    settings = (
        '[agents.default]\nmodel = "any"\nbase_url = "http://127.0.0.1:1"\napi_key_env = "HOUSE_KEY"\n'
        '[environment]\npass_env = ["*_TOKEN", "*_KEY"]\ncopy = [".env*"]\n'
    )
    told = "(os.environ['SHOP_TOKEN'], os.environ['SHOP_TOKEN'][9:], open('.env').read(), os.getenv('HOUSE_KEY'))"
    repo = make_repo(tmp_path, {**PROJECT, "gatewright.toml": settings, ".gitignore": ".env\n"})
    write(repo, {".env": "DB_PASSWORD='correct horse battery'\n"})
    write(repo, {"tests/test_env.py": unittests("import os", env=f"raise ValueError({told})")})
    done = gatewright(repo, "check", "--quick", "--format", "json", env=secrets)
    assert "('[redacted]', '[redacted]', \\\"DB_PASSWORD='[redacted]'\\\\n\\\", None)" in done.stdout
    stored = b"".join(path.read_bytes() for path in repo.glob(".git/gatewright/cache/*"))
    assert not any(part in done.stdout + done.stderr + str(stored) for part in ("7c1e7c1e", "9d2b", "correct horse"))
