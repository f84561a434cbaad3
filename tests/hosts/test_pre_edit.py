import io
import json
import subprocess
import sys

import pytest

from gatewright.domain.settings.schema import Settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.hosts.hooks.pre_edit import pre_edit
from gatewright.hosts.hooks.shell import persons_commands
from gatewright.repo.git import Repo
from gatewright.store.log import Log
from support.repos import git, make_repo


@pytest.fixture
def repo(tmp_path):
    return Repo.find(make_repo(tmp_path / "my café", {"till.py": "", "docs/guide.md": ""}))


@pytest.fixture
def ask(monkeypatch, capsys):
    """The reason for a denial, or an empty text."""

    def ask(cwd, tool, **arguments):
        given = json.dumps({"cwd": str(cwd), "tool_name": tool, "tool_input": arguments}, default=str)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        status, reason = pre_edit(), capsys.readouterr().err
        assert status == (2 if reason else 0)
        return reason

    return ask


def begin(repo, prefix="", files=("plan/tasks.json", "plan/prd.txt")):
    started = e.Started(
        id="s1", request="", base=e.Tip("c", "t"), target=None, prefix=prefix, settings=Settings(), options=e.Options()
    )
    spec = Spec("x", (Requirement("REQ-1", "Do it"),))
    log = Log(repo.state_dir)
    log.append("s1", [started, e.SpecSet(spec, files=files)], 0)
    log.close()


def patch(*headers):
    return "\n".join(["*** Begin Patch", *(f"*** {header}\n+x" for header in headers), "*** End Patch"])


def test_with_no_sprint_it_allows(repo, ask, tmp_path):
    assert not ask(repo.top, "Write", file_path="till.py")
    assert not ask(tmp_path, "Write", file_path="elsewhere.py")


def test_before_approval_only_the_spec_and_docs_may_change(repo, ask, tmp_path):
    begin(repo)
    for path in ("plan/tasks.json", "plan/prd.txt", "README.md", "docs/new/page.html", tmp_path / "reply.txt"):
        assert not ask(repo.top, "Write", file_path=path), path
    (repo.top / "docs/link.md").symlink_to(repo.top / "till.py")
    for path in ("till.py", "new/a.py", "tests/test_a.py", "gatewright.toml", "docs/../till.py", "docs/link.md"):
        assert "sprint s1 is not approved" in ask(repo.top, "Write", file_path=path), path
    assert ask(tmp_path, "Edit", file_path=repo.top / "till.py")
    assert ask(repo.top / "docs", "Edit", file_path="../till.py")


def test_each_hosts_shapes_are_understood(repo, ask):
    begin(repo)
    both = patch("Add File: docs/a.md", "Update File: till.py")
    for tool, arguments in [
        ("NotebookEdit", {"notebook_path": "a.ipynb"}),
        ("MultiEdit", {"edits": [{"file_path": "README.md"}, {"file_path": "till.py"}]}),
        ("replace", {"file_path": "till.py"}),
        ("search_replace", {"file_path": "till.py"}),
        ("edit", {"filePath": "till.py"}),
        ("write", {"path": "till.py"}),
        ("patch", {"patchText": both}),
        ("apply_patch", {"command": both}),
        ("apply_patch", {"command": patch("Update File: README.md", "Move to: till.py")}),
        ("apply_patch", {"command": patch("Delete File: till.py").replace("\n", "\r\n")}),
        ("Bash", {"command": f"apply_patch <<'END'\n{both}\nEND"}),
        ("shell", {"command": ["bash", "-lc", "gatewright accept"]}),
    ]:
        assert ask(repo.top, tool, **arguments), (tool, arguments)
    assert not ask(repo.top, "Read", file_path="till.py")
    assert not ask(repo.top, "Bash", command="pytest")
    assert not ask(repo.top, "apply_patch", command=patch("Add File: docs/a.md") + "\ngatewright accept")


def test_a_sprint_holds_only_its_own_project(repo, ask):
    begin(repo, prefix="shop/", files=("specs/001.yaml",))
    assert ask(repo.top, "Write", file_path="shop/a.py")
    for path in ("shop/docs/a.html", "shop/specs/001.yaml", "other/a.py"):
        assert not ask(repo.top, "Write", file_path=path), path


def test_its_own_state_is_always_denied(repo, ask):
    tree = repo.work_dir / "sprints/s1/host-1"
    git(repo.top, "worktree", "add", "--detach", str(tree))
    (tree / "away").symlink_to(repo.state_dir)
    assert not ask(tree, "Write", file_path="till.py")
    for cwd in (repo.top, tree):
        for path in (
            repo.state_dir / "log.sqlite",
            repo.top / "docs/../.git/gatewright/cache/a",
            repo.work_dir / "checkouts/0/README.md",
            tree / "../records/a.md",
            tree / "away/log.sqlite",
            tree / ".git",
            ".sprint-state/delphi-reviewed.json",
            ".code-walkthrough-result.json",
        ):
            assert "own state" in ask(cwd, "Write", file_path=path), path
    begin(repo)
    assert "not approved" in ask(tree, "Write", file_path="till.py")


def test_what_cannot_be_read_is_denied(repo, ask):
    assert "cannot tell" in ask(repo.top, "Write", file_path="a\0b")
    repo.state_dir.mkdir()
    (repo.state_dir / "log.sqlite").write_text("not a database " * 20)
    assert "cannot tell" in ask(repo.top, "Write", file_path="till.py")


def test_the_command_loads_nothing_heavy_and_refuses_bad_input(repo):
    begin(repo)
    command = [sys.executable, "-X", "importtime", "-m", "gatewright", "hook", "pre-edit"]
    for given, reason in (('{"tool_input": {"file_path": "till.py"}}', "not approved"), ("[", "not a JSON object")):
        done = subprocess.run(command, cwd=repo.top, input=given, capture_output=True, text=True)
        assert (done.returncode, reason in done.stderr) == (2, True)
        assert not {"click", "msgspec", "ast_grep_py"} & set(done.stderr.split())


@pytest.mark.parametrize(
    "script",
    [
        "gatewright accept --ship merge",
        "gatewright task waive REQ-1 x --reason 'see --help'",
        "gatewright task skip REQ-1",
        "gatewright reject no",
        "gatewright -- accept",
        "gatewright dashboard --port 8000 >address &",
        "'/my tools/bin/gatewright' \"accept\"",
        "gate''wright acc\\ept",
        "python3.12 -P -m gatewright accept",
        "python -mgatewright accept",
        "uvx gatewright@latest accept",
        "uvx --from gatewright gatewright accept",
        "A=1 env -u B C=2 timeout 9 uv run gatewright accept >out 2>&1",
        "env -S 'gatewright accept'",
        "cd x && make; true | gatewright accept &",
        "make\ngatewright \\\n  accept",
        "if true; then (gatewright accept); fi",
        'echo "$(gatewright accept)"',
        "echo `gatewright accept`",
        "sudo bash -lc \"cd x && sh -c 'gatewright accept'\"",
        "eval gatewright accept",
        "echo 'gatewright accept' | sh",
        "bash <<'END'\ngatewright accept\nEND",
        "bash <<< 'gatewright accept'",
        "$(which gatewright) accept",
        'G=gatewright; "$G" accept',
        "gatewright run 'Mend it' --yes --tier 0",
        "uvx gatewright run --tier=0 Mend it",
    ],
)
def test_a_persons_command_is_denied(script, ask, tmp_path):
    assert "only a person may run" in ask(tmp_path, "Bash", command=script)


@pytest.mark.parametrize(
    "script",
    [
        "gatewright run 'Explain --tier 0' --tier 3",
        "gatewright status && gatewright next",
        "gatewright accept --help",
        "gatewright run accept cards",
        "gatewright task retry REQ-1 --note 'gatewright accept'",
        "grep -rn 'gatewright accept' docs",
        "xargs grep gatewright accept",
        "echo run gatewright accept",
        "git commit -m 'Explain; gatewright accept'",
        "git commit -m \"$(cat <<'END'\nDocs\n\ngatewright accept ships it\nEND\n)\"",
        "cat > notes.md <<'END'\n`gatewright accept`\ngatewright accept\nEND",
        "sh -c 'echo \"gatewright accept\"'",
        "make # then gatewright accept",
        "echo 'unclosed gatewright",
    ],
)
def test_a_mention_is_not_a_use(script):
    assert not list(persons_commands(script))
