"""A limit with a known end is waited out."""

import time

import pytest

from gatewright.domain.settings.schema import SprintSettings
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import usage_limits
from gatewright.domain.sprint.fold import apply
from gatewright.store.log import Log
from support.model_server import Failure, ModelServer
from support.repos import write
from support.scripted_agent import reply_of
from support.simulation import Simulation
from support.sprints import Project, req

ONE_ATTEMPT = "[roles.docmaster]\nattempts = 1\n[sprint]\noutage_wait = 0\n"


def limited(tmp_path, wait):
    turns = [
        {"files": {"docs/half.md": "Half.\n"}, "reply": f"You've hit your usage limit. Try again in {wait}.", "exit": 1}
    ]
    return Project(tmp_path, req(1, type="docs"), script={"docmaster": [*turns, {}]}, settings=ONE_ATTEMPT)


def waiting(project, *args):
    running = project.spawn(*args)
    assert any("waiting for `default` until" in line for line in running.stdout)
    return running


def test_the_step_goes_on_from_its_work_when_the_limit_has_lifted(tmp_path):
    project = limited(tmp_path, "2 seconds")
    assert "waiting for `default` until" in project.build().stderr
    assert {"docs/half.md", "docs/REQ-1.md"} <= set(project.files())
    assert [call["attempt"] for call in project.calls("docmaster")] == [1, 1]
    assert "is at a limit until" in project("log").stdout
    log = Log(project.top / ".git/gatewright")
    answers = [(at, each) for at, each in log.history(log.sprints()[0]) if isinstance(each, e.Answered) and each.task]
    assert answers[0][1].until <= answers[1][0] - answers[1][1].seconds


def test_a_wait_outlives_a_kill_and_after_a_pause_the_agent_is_asked_at_once(tmp_path):
    project = limited(tmp_path, "5 hours")
    with waiting(project, "run", "--spec", "specification.yaml", "--stop-at", "build") as running:
        running.kill()
    with waiting(project, "resume") as running:
        project("pause")
        assert (running.wait(120), len(project.calls("docmaster"))) == (3, 1)
    project("resume")
    assert "docs/half.md" in project.files()


def test_abort_ends_a_wait(tmp_path):
    project = limited(tmp_path, "5 hours")
    with waiting(project, "run", "--spec", "specification.yaml") as running:
        assert "usage limit until" in project("status").stdout
        project("abort")
        running.wait(120)
    assert project.status()["status"] == "failed"


def test_a_review_on_its_own_waits_too(tmp_path):
    replies = [Failure(429, headers={"Retry-After": "1"}), *[reply_of("expert")] * 2]
    with ModelServer(lambda _: replies.pop(0)) as server:
        project = Project(tmp_path)
        agent = f'[agents.default]\nmodel = "m"\nbase_url = "{server.url}"\n'
        write(project.top, {"gatewright.toml": f"{agent}[sprint]\noutage_wait = 0\n"})
        project("review", "README.md")
    assert not replies


def test_waiting_uses_none_of_the_budgets_time():
    sprint = Simulation([Requirement("R", "Do it")]).sprint
    apply(sprint, e.Answered(role="planner", agent="default", outage="A limit.", until=18_000), 10)
    apply(sprint, e.Answered(role="planner", agent="other", seconds=60), 500)
    apply(sprint, e.Noted("It has lifted."), 18_005)
    assert (sprint.seconds, sprint.limit_on("default")) == (75, None)


@pytest.mark.parametrize(("seconds", "waits"), [(5 * 3600, 3), (600, 3), (1, 13), (30 * 86_400, 0)])
def test_an_end_that_is_far_off_or_keeps_moving_is_not_waited_for(seconds, waits):
    limit, now = None, time.time()
    for _ in range(waits):
        limit = usage_limits.after(limit, now + seconds, now)
        assert not limit.too_long(SprintSettings(), now)
        now = limit.until
    assert usage_limits.after(limit, now + seconds, now).too_long(SprintSettings(), now)


def test_calls_side_by_side_meet_one_limit():
    limit = None
    for moment in range(8):
        limit = usage_limits.after(limit, 18_000, moment)
    assert (limit.until, limit.too_long(SprintSettings(), 8)) == (18_000, "")
