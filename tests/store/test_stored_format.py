"""Every later version must open the logs in fixtures/, and none may touch a log that is newer than itself."""

import json
import re
import shutil
import socket
import sqlite3
import tarfile
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from store import write_fixture
from store.write_unfinished import CODERS

from gatewright.cli.main import COMMANDS
from gatewright.cli.main import gatewright as commands
from gatewright.domain.errors import UsageError
from gatewright.domain.sprint.events import EVENT_TYPES
from gatewright.hosts.hooks.standing import unapproved_design
from gatewright.store.format import FORMAT_VERSION
from gatewright.store.log import Log
from support.repos import gatewright, git, make_repo, write
from support.scripted_agent import reply_of
from support.sprints import SHOP, Project

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*.tar.xz"))
UNFINISHED = sorted(Path(__file__).with_name("fixtures").glob("unfinished/*.tar.xz"))
FOLLOWED = sorted(Path(__file__).with_name("fixtures").glob("followed/*.tar.xz"))
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)


def restored(fixture, folder):
    """A repository with the fixture's branches and its log."""
    top = folder / "repo"
    with tarfile.open(fixture) as archive:
        write(top / ".git", {entry.name: archive.extractfile(entry).read() for entry in archive})
    git(top, "init", "-q", "-b", "unborn")
    git(top, "fetch", "-q", ".git/repository.bundle", "refs/*:refs/*")
    git(top, "switch", "-q", "main")
    write(top, {"gatewright.toml": "[agents.default]\nhost = true\n"})
    return top


def printed(*args):
    result = CliRunner().invoke(commands, args, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_what_a_release_wrote_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(write_fixture, "FIXTURES", tmp_path)
    write(tmp_path, {"0.1.0.tar.xz": "released"})
    with pytest.raises(SystemExit):
        write_fixture.save(Project(tmp_path), "0.1.0.tar.xz")
    assert (tmp_path / "0.1.0.tar.xz").read_text() == "released"


def test_every_kind_of_event_is_in_a_fixture(tmp_path):
    kinds = set()
    for number, fixture in enumerate(FIXTURES + FOLLOWED):
        log = Log(restored(fixture, tmp_path / str(number)) / ".git/gatewright")
        kinds |= {type(event) for sprint in log.sprints() for _, event in log.history(sprint)}
    assert not set(EVENT_TYPES) - kinds, "have a sprint in write_fixture.py record it, and run that script"


@pytest.mark.parametrize("fixture", FIXTURES + UNFINISHED + FOLLOWED, ids=lambda path: path.name)
def test_a_fixture_names_no_path_of_the_machine_that_wrote_it(tmp_path, fixture):
    top = restored(fixture, tmp_path)
    texts = [zlib.decompress(blob.read_bytes()) for blob in top.glob(".git/gatewright/blobs/*")]
    texts += [(top / ".git/gatewright/log.sqlite").read_bytes(), git(top, "log", "--all", "--patch").encode()]
    assert not re.findall(
        rb"(?<![\w/.])/(?:tmp|root|work|var|Users|private|home/(?!person))\b[\w/.-]*", b"\n".join(texts)
    )


@each_fixture
def test_status_log_and_report_read_an_old_log_whole(tmp_path, monkeypatch, fixture):
    monkeypatch.chdir(top := restored(fixture, tmp_path))
    merged, aborted, asked, waiting = sprints = json.loads(printed("status", "--all", "--json"))
    assert [(each["status"], each["phase"]) for each in sprints] == [
        ("merged", 8),
        ("failed", 4),
        ("completed", 8),
        ("paused", 1),
    ]
    assert [(task["id"], task["state"], task["attempt"]) for task in merged["tasks"]] == [
        ("REQ-1", "completed", 2),
        ("FIX-1", "completed", 1),
    ]
    assert merged["metrics"] == {"tests_passed": 2, "tests_failed": 0, "coverage_pct": 100}
    assert (merged["spend"]["tokens"], merged["learnings"][0]["summary"]) == (240, "Money is in cents.")
    assert (aborted["req_progress"], aborted["tasks"][4]["state"]) == ({"done": 4, "total": 5}, "skipped")
    assert git(top, "show", f"{aborted['tasks'][4]['kept_on']}:docs/REQ-15.md") == "About REQ-15."
    assert (asked["outputs"]["answer"], waiting["reason"]) == ("It adds up prices.", "host")
    for task in (*merged["tasks"], *aborted["tasks"][:4]):
        assert git(top, "log", "-1", "--format=%s", task["commit"]).startswith(f"{task['id']}:")

    told = "".join(printed("log", sprint["id"], "--prompts") for sprint in sprints)
    for words in (
        *(
            "Work out the change — 你好",
            "In which currency?",
            "In euros.",
            "test_change fails",
            "conflict with it: tea.txt",
        ),
        *("Serve both teas.", "The base had moved", "Deployed", "conflict: shared.txt", "Try once more."),
        *("It is meant to say so.", "Aborted by you", "--- prompt ---", "- [convention] Money is in cents."),
    ):
        assert words in told

    report = json.loads(printed("report", merged["id"], "--format", "json"))
    assert (report["overall"]["verdict"], report["overall"]["coverage_pct"]) == ("PASS", 100)
    assert (report["delphi"]["verdict"], report["delphi"]["degraded"]) == ("APPROVED", True)
    assert "It is meant to say so." in printed("report", aborted["id"])
    for sprint in sprints:
        assert sprint["id"] in printed("report", sprint["id"], "--format", "html")


@each_fixture
def test_the_sprint_that_an_old_log_left_under_way_goes_on_without_its_worktrees(tmp_path, fixture):
    top = restored(fixture, tmp_path)
    for role in ("expert", "expert", "coder"):
        step = json.loads(gatewright(top, "next", "--json").stdout)
        assert step["role"] == role
        if role == "expert":
            done = gatewright(top, "submit", step["step"], stdin=reply_of(role))
            assert done.returncode == 3, done.stderr


@pytest.mark.parametrize("fixture", FOLLOWED, ids=lambda path: path.name)
def test_an_old_log_of_a_pull_request_is_read_whole(tmp_path, monkeypatch, fixture):
    monkeypatch.chdir(restored(fixture, tmp_path))
    status = json.loads(printed("status", "--json"))
    assert (status["reason"], "/pull/" in status["outputs"]["pull_request"]) == ("pull-request", True)
    assert [task["id"] for task in status["tasks"]] == ["REQ-1", "FIX-1", "PUSH-1", "FIX-2"]
    told = printed("log", "--prompts")
    assert all(words in told for words in ("A coupon counts twice.", "It is red.", "Name it better."))


@pytest.mark.parametrize("fixture", UNFINISHED, ids=lambda path: path.name)
def test_a_sprint_that_a_release_left_unfinished_goes_on_to_its_end(tmp_path, fixture):
    project = Project(tmp_path, files=SHOP, script=CODERS)
    shutil.rmtree(project.top)
    write(restored(fixture, tmp_path), {"gatewright.toml": project.settings()})
    before = project.status()
    landed = {task["id"]: task["commit"] for task in before["tasks"] if task["state"] == "completed"}
    if project.states()["REQ-2"] == "failed":
        project("task", "retry", "REQ-2")
    if before["reason"] != "acceptance":
        project("resume", expect=3)
    project("accept")

    after = project.status()
    assert (after["status"], {task["state"] for task in after["tasks"]}) == ("merged", {"completed"})
    assert "REQ-1" in landed
    assert landed.items() <= {task["id"]: task["commit"] for task in after["tasks"]}.items()
    assert {"change.py", "tip.py", "docs/REQ-3.md"} <= set(project.files("main"))
    assert "Money is in cents." in project.show("AGENTS.md", "main")
    # Nothing that was paid for is asked for again.
    due = {"killed_in_build": ["tester", "reviewer"], "stuck_in_build": ["coder", "tester", "reviewer"]}
    left = fixture.name.removesuffix(".tar.xz").partition("-")[2]
    assert project.roles() == ([*due[left], "docmaster"] if left in due else [])
    assert len(project.calls("expert")) == (2 if left in due else 0)


ARGUMENTS = {
    "run": ["Do it"],
    "reject": ["No."],
    "fix": ["C1"],
    "submit": ["1-expert-A"],
    "review": ["README.md"],
    "task": ["skip", "REQ-1"],
}
# These have no use for the log, nor for its folder. The hooks and the tools of `mcp` run other commands.
APART = {"demo", "init", "spec", "install", "hook", "mcp"}


@pytest.mark.parametrize("ended", ["in good order", "in a crash"])
def test_every_command_refuses_a_newer_log_and_leaves_its_folder_as_it_is(tmp_path, monkeypatch, ended):
    monkeypatch.chdir(make_repo(tmp_path / "repo", {"README.md": "A design.\n", "gatewright.toml": ""}))
    state = tmp_path / "repo/.git/gatewright"
    (tmp_path / "newer").mkdir()
    with closing(sqlite3.connect(tmp_path / "newer/log.sqlite")) as newer:
        newer.executescript(
            f"PRAGMA user_version = {FORMAT_VERSION + 1}; PRAGMA journal_mode = WAL; CREATE TABLE t (c);"
        )
        if ended == "in good order":
            newer.close()
        shutil.copytree(tmp_path / "newer", state)

    def on_disk():
        return state.stat().st_mtime_ns, {file.name: file.read_bytes() for file in state.iterdir()}

    before = on_disk()
    assert len(before[1]) == (3 if ended == "in a crash" else 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        arguments = ARGUMENTS | {"worker": ["--temporal", f"127.0.0.1:{server.getsockname()[1]}"]}
        for name in sorted(set(COMMANDS) - APART):
            with pytest.raises(UsageError, match="upgrade Gatewright"), CliRunner().isolation():
                commands.main([name, *arguments.get(name, [])], standalone_mode=False)
            assert on_disk() == before, name
    with pytest.raises(UsageError, match="upgrade Gatewright"):
        unapproved_design(state)
    assert on_disk() == before
