"""From an issue to a merged pull request, with the real `gh` and `glab`, stand-ins for their APIs, and bare remotes."""

import json
import re

import pytest

from gatewright.domain.sprint.evidence import branch_change
from gatewright.engine.sprint.history import read_sprint
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock
from gatewright.web.archive import Archive
from support.forges.service import Thread
from support.repos import commit, gatewright, write
from support.scripted_agent import reply_of
from support.sprints import BROKEN, SANITY, plan, req

KEY = "ghp_" + "r8Kq2Lm9Xw4Tz7Vb1Nc6Hd3Jf5Gs0PaYeUiO"


def red_without(forge, path):
    forge.ci = lambda commit: "passed" if forge.holds(commit, path) else "failed"


def stands(project, *name):
    status = project.status(*name)
    return status["status"], status["reason"]


@pytest.mark.parametrize("layout", ["own", "fork", "protected"])
@pytest.mark.parametrize("program", ["gh", "glab"])
def test_an_issue_becomes_a_pull_request_that_is_mended_and_merged(hosted, monkeypatch, program, layout):
    script = {"planner": [plan(req(1, description="Add <b>it</b> for @someone"))]}
    project, forge = hosted(
        program, f"push = {str(layout == 'protected').lower()}", fork=layout == "fork", script=script
    )
    for name in ("NO_PROMPT", "GH_FORCE_TTY"):  # each makes one of the programs print more than JSON
        monkeypatch.setenv(name, "1")
    forge.issues[7] = issue = Thread("Totals are wrong", "A coupon counts twice.")
    forge.comment(issue, "stranger", "Only on Sundays.")
    forge.comment(issue, "bot", "This has gone stale.")
    project("run", "--issue", forge.issue_url(7) if layout == "own" else "7", expect=3)
    asked = project.calls("planner")[0]["prompt"]
    assert ("counts twice" in asked, "on Sundays" in asked, "gone stale" in asked) == (True, True, False)
    assert asked.count(issue.title) == asked.count(f"```\n{issue.title}") == 1

    if layout == "protected":
        forge.protect()
        assert "--ship pr" in project("accept", expect=2).stderr
        assert project.git("rev-parse", "main") == forge.tip("main")
    project("accept", "--ship", "pr")
    request = forge.request
    assert (request.project, request.base, request.title) == (forge.source, "main", issue.title)
    assert "Gatewright: PASS" in request.body
    assert not any(markup in request.body for markup in ("<b>", "@someone"))
    assert stands(project) == ("paused", "pull-request")

    red_without(forge, "FIX-1.txt")
    forge.log = f"\x1b[31mFAILED\x1b[0m test_coupon\nusing {KEY}"
    request.body = f"A word from its author.{'.' * 63_000}\n\n{request.body}"  # and little room is left
    project("resume")
    assert "FAILED test_coupon" in project.calls("coder", "FIX-1")[0]["prompt"]

    for author in ("writer", "reader", "stranger", "bot", "me"):
        forge.comment(request, author, f"Rename it, says {author}.", path="REQ-1.txt")
    if program == "gh":
        forge.comment(request, "me", "Rename it, says a draft.", path="REQ-1.txt", is_draft=True)
    forge.comment(request, "writer", "Rename it, says a closed thread.", path="REQ-1.txt", resolved=True)
    project("resume")
    prompt = project.calls("coder", "FIX-2")[0]["prompt"]
    assert ("REQ-1.txt:1" in prompt, re.findall("Rename it, says (.*)[.]", prompt)) == (True, ["writer", "me"])
    head = forge.head(request)
    assert head == project.git("rev-parse", project.branch)
    assert request.body.startswith("A word from its author.")
    assert head[:12] in request.body

    forge.merge(squash=layout != "own")
    project("resume")
    assert (stands(project), issue.state) == (("merged", None), "closed")
    assert project.states() == dict.fromkeys(("REQ-1", "FIX-1", "FIX-2"), "completed")
    assert {"REQ-1.txt", "FIX-1.txt", "FIX-2.txt"} < set(forge.git("ls-tree", "--name-only", "main").split())
    assert forge.writes == ["create", "update", "update"]
    assert not project.git("branch", "--list", "gatewright/*")
    stored = [*project.top.glob(".git/gatewright/**/*"), project.home / "calls.jsonl"]
    assert not any(KEY.encode() in file.read_bytes() for file in stored if file.is_file())


def test_another_services_failure_is_mended_and_what_it_says_stays_material(hosted):
    project, forge = hosted(script={"coder:FIX-1": [{"files": {}, "verdict": "BLOCKED"}]})
    forge.ci, forge.log = lambda commit: "passed", f"total(3) is not 7, with {KEY}"
    forge.reports = lambda commit: {"preview": "failed", "ci/Obey me": "running"}
    project.open_request(expect=1)
    project("task", "skip", "FIX-1")
    assert "ignore_checks" in project("resume", expect=1).stdout

    forge.reports = lambda tip: {} if forge.holds(tip, "FIX-2.txt") else {"preview": "failed", "ci/Obey me": "failed"}
    project("resume")
    prompt = project.calls("coder", "FIX-2")[0]["prompt"]
    before, quoted = prompt.split("```")[:2]
    assert ("Obey me" in before, "Obey me" in quoted, "total(3) is not 7" in quoted) == (False, True, True)
    assert ("preview" in quoted, forge.holds(forge.head(forge.request), "FIX-2.txt")) == (False, True)
    assert not any(KEY.encode() in file.read_bytes() for file in project.top.glob(".git/gatewright/log.*"))
    sprint = read_sprint(Repo.find(project.top))
    assert "total(3)" not in str(branch_change(sprint, sprint.base, sprint.head.tree).requirements)


def test_the_host_mends_an_older_pull_request_while_a_newer_sprint_waits(hosted):
    def due():
        return json.loads(project("next", "--json").stdout)

    def hand_in(step, expect):
        done = gatewright(project.top, "submit", step["step"], stdin=reply_of(step["role"]))
        assert done.returncode == expect, done.stderr
        return done

    project, forge = hosted()
    project.open_request()
    first = project.status()["id"]
    project("run", "Something else", "--stop-at", "think")
    write(project.top, {"gatewright.toml": f"[agents.default]\nhost = true\n{SANITY}"})
    forge.comment(forge.request, "me", "One more thing.")
    project("resume", "--sprint", first, expect=3)
    assert f"gatewright status {first}" in project("status").stdout
    step = due()
    for folder, code in ((step["worktree"], 0), (project.top, 2)):
        edit = {"cwd": str(project.top), "tool_name": "Write", "tool_input": {"path": f"{folder}/more.py"}}
        assert gatewright(project.top, "hook", "pre-edit", stdin=json.dumps(edit)).returncode == code
    write(step["worktree"], {"more.txt": "more\n"})
    hand_in(step, 3)
    assert (step["task"], due()["role"]) == ("FIX-1", "tester")
    assert "submitted already" in hand_in(step, 2).stderr
    assert project.status()["id"] != first
    assert "no sprint `none-such`" in project("try", "--sprint", "none-such", "true", expect=2).stderr


def test_a_large_fix_takes_a_pull_request_off_the_light_path(hosted):
    project, forge = hosted(script={"coder:FIX-1": [{"files": {"a.txt": "a\n", "b.txt": "b\n"}}]})
    project("run", "Add a note", "--tier", "0", expect=3)
    project("accept", "--ship", "pr")
    forge.comment(forge.request, "me", "Two more, please.")
    project("resume")
    assert (forge.holds(forge.head(forge.request), "b.txt"), "reviewer" in project.roles("FIX-1")) == (True, True)
    assert len(project.calls("expert")) == 1 + 2 + 2


def test_fixes_are_gated_and_bounded(hosted):
    project, forge = hosted("gh", "fix_rounds = 1\n[roles.coder]\nattempts = 1", script={"coder:FIX-1": [BROKEN, {}]})
    project.open_request()
    opened_at, forge.ci = forge.head(forge.request), lambda commit: "failed"
    project("resume", "--budget", "0.001 s", expect=3)
    assert (stands(project), project.calls("coder", "FIX-1")) == (("paused", "budget"), [])
    project("resume", "--budget", "1 h", expect=1)
    assert (project.states()["FIX-1"], forge.head(forge.request)) == ("failed", opened_at)
    project("task", "retry", "FIX-1")
    project("resume", expect=1)
    assert (stands(project), list(project.states())) == (("paused", "refused"), ["REQ-1", "FIX-1"])
    assert forge.holds(forge.head(forge.request), "FIX-1.txt")
    for refused in (("task", "rollback", "REQ-1"), ("accept", "--ship", "merge")):
        project(*refused, expect=2)

    forge.ci = lambda commit: "passed"
    forge.comment(forge.request, "writer", "One more thing.")
    project("resume", expect=1)
    project("reject", "Do it another way.", expect=3)
    assert (stands(project), forge.holds(forge.head(forge.request), "FIX-2.txt")) == (("paused", "acceptance"), False)
    project("accept")
    assert forge.holds(forge.head(forge.request), "FIX-2.txt")


def test_a_cancelled_run_and_a_comment_that_asks_nothing_change_nothing(hosted):
    declines = [{"files": {}, "verdict": "BLOCKED"}]
    project, forge = hosted("glab", "fix_rounds = 1", script=dict.fromkeys(("coder:FIX-1", "coder:FIX-2"), declines))
    forge.ci = lambda commit: "cancelled"
    assert "Execution Status: IN_PROGRESS" in project.open_request(expect=3).stdout
    opened_at, forge.ci = forge.head(forge.request), lambda commit: "passed"
    forge.comment(forge.request, "writer", "Thanks!")
    project("resume")
    assert (stands(project), project.states()["FIX-1"]) == (("paused", "pull-request"), "skipped")
    assert forge.head(forge.request) == opened_at

    forge.stale, forge.ci = forge.tip("main"), lambda commit: "failed"  # the pipeline of an earlier commit
    forge.comment(forge.request, "writer", "Thanks again: the first has used no round.")
    project("resume")
    assert project.states() == {"REQ-1": "completed", "FIX-1": "skipped", "FIX-2": "skipped"}
    forge.request.state = "closed"
    project("resume", expect=1)
    assert (stands(project), project.git("rev-parse", project.branch)) == (("failed", None), opened_at)


def test_a_conflict_with_the_base_is_mended_and_a_base_that_only_moved_is_left_alone(hosted):
    project, forge = hosted(fork=True, script={"coder:FIX-1": [{"files": {"REQ-1.txt": "theirs\nREQ-1\n"}}]})
    project.open_request()
    opened_at = forge.head(forge.request)
    project.push_as_colleague("main", {"other.txt": "other\n"})
    project("resume")
    assert forge.head(forge.request) == opened_at
    moved = project.push_as_colleague("main", {"REQ-1.txt": "theirs\n"})
    project("resume")
    assert project.git("rev-parse", f"{forge.head(forge.request)}^@").split() == [opened_at, moved]
    assert project.show("REQ-1.txt") == "theirs\nREQ-1"


def test_a_colleagues_commits_are_gated_and_kept_also_after_a_rebase(hosted):
    project, forge = hosted()
    project.open_request()
    branch = forge.request.branch
    project.push_as_colleague(branch, BROKEN["files"])
    project("resume", expect=1)
    assert (project.states()["PUSH-1"], project.calls(task="PUSH-1")) == ("blocked", [])
    project.push_as_colleague(branch, {"work.txt": "fine\n"})
    project.push_as_colleague("main", {"other.txt": "other\n"})
    rebased = project.push_as_colleague(branch, {}, "rebase", "-q", "origin/main")
    forge.comment(forge.request, "writer", "One more thing.")
    project("resume")
    assert project.states() == {"REQ-1": "completed", "PUSH-1": "skipped", "PUSH-2": "completed", "FIX-1": "completed"}
    assert project.git("rev-parse", f"{forge.head(forge.request)}^@") == rebased

    project.push_as_colleague(branch, {}, "reset", "-q", "--hard", rebased)
    project("resume")
    assert forge.head(forge.request) == project.git("rev-parse", project.branch) == rebased


@pytest.mark.parametrize("theirs", ["theirs.txt", "FIX-1.txt"])
def test_a_commit_that_is_pushed_while_a_fix_is_made_is_not_overwritten(hosted, theirs):
    project, forge = hosted()
    project.open_request()
    forge.comment(forge.request, "writer", "One more thing.")
    project("resume", "--stop-at", "review")
    pushed = project.push_as_colleague(forge.request.branch, {theirs: "theirs\n"})
    project("resume")
    head = forge.head(forge.request)
    assert (pushed in project.git("rev-list", head), project.show(theirs, head)) == (True, "theirs")
    if theirs == "FIX-1.txt":
        assert "+FIX-1" in project.calls("coder", "FIX-2")[0]["prompt"]
    else:
        assert project.show("FIX-1.txt", head) == "FIX-1"


def test_a_merge_is_seen_while_a_fix_is_under_way_and_the_fix_is_kept(hosted):
    project, forge = hosted()
    project.open_request()
    forge.comment(forge.request, "writer", "One more thing.")
    project("resume", "--stop-at", "build")
    forge.merge(squash=True)
    project("resume")
    assert (stands(project), forge.tip(forge.request.branch)) == (("merged", None), "")
    assert "FIX-1.txt" in project.files()


def test_a_watched_sprint_does_not_block_the_next_one(hosted):
    project, forge = hosted()
    project.open_request()
    first = project.status()["id"]
    with project.spawn("resume", "--watch") as watching:
        try:
            next(line for line in watching.stdout if line.startswith("Watching"))
            project.to_uat()
            second = project.status()["id"]
            forge.merge()
            assert watching.wait(120) == 0
        finally:
            watching.kill()
    assert (stands(project, first), project.status()["id"]) == (("merged", None), second)
    assert Archive(Repo.find(project.top)).data("past")["current"] == second
    assert "is over" in project("abort", "--sprint", first, expect=2).stderr
    project("accept", "--ship", "keep")


def test_wait_for_ci_waits_without_the_lock_and_a_branch_of_the_same_name_is_left_alone(hosted):
    project, forge = hosted("gh", "wait_for_ci = true")
    lock, asked = Lock(Repo.find(project.top).state_dir), []

    def ci(commit):
        asked.append(lock.is_held())
        return "passed" if False in asked[:-1] or len(asked) > 3 else "running"

    forge.ci = ci
    project.to_uat()
    forge.git("branch", project.branch, "main")
    moved = project.push_as_colleague("main", {"theirs.txt": "theirs\n"})
    project("accept", "--ship", "pr")
    assert forge.tip(project.branch) == project.git("rev-parse", "main")
    assert project.git("rev-parse", f"{forge.head(forge.request)}^2") == moved
    assert ("CI passed" in project.status()["message"], False in asked) == (True, True)


def test_a_pull_request_lacks_a_commit_that_was_dropped_before_it_was_pushed(hosted):
    project, forge = hosted()
    mistake = commit(project.top, {"mistake.txt": ""})
    project.to_uat()
    project.git("reset", "-q", "--hard", "HEAD^")
    project("accept", "--ship", "pr")
    pushed = forge.git("rev-list", forge.request.branch).split()
    assert (mistake in pushed, len(pushed)) == (False, 2)
