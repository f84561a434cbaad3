"""What CI has said, as the real `gh` and `glab` bring it from stand-in APIs, and when that is believed."""

import pytest

from gatewright.domain.rules.following import has_news
from gatewright.domain.settings.schema import LandSettings
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.forge import Check, ci_state
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.engine.shipping import news
from gatewright.engine.shipping.forges import forge_for
from gatewright.repo import process
from gatewright.repo.git import Repo
from support.forges.service import HOME, Thread

# The forge's own CI, other services, the state of them all, and that of what may cause a revert.
CASES = [
    ("passed", {"ci/circleci": "failed"}, "failed", "passed"),
    ("passed", {"buildkite": "running"}, "pending", "passed"),
    ("failed", {"preview": "passed"}, "failed", "failed"),
    ("cancelled", {"coverage": "failed"}, "failed", "stopped"),
    ("skipped", {}, None, None),
]


@pytest.mark.parametrize("program", ["gh", "glab"])
def test_every_service_counts_and_only_the_forges_own_may_revert(hosted, program):
    project, service = hosted(program)
    ci, commit = forge_for(Repo.find(project.top), LandSettings(forge=program)).ci, service.tip("main")
    service.git("branch", "topic", "main")
    number = service.open_request(Thread("A change", "", project=HOME, branch="topic", base="main"))
    for own, others, whole, alone in CASES:
        service.ci, service.reports = {commit: own}.get, {commit: others}.get
        pushed = ci.of_push(commit, "main")
        assert (ci_state(pushed), ci_state([check for check in pushed if check.is_own])) == (whole, alone)
        assert ci_state(ci.of_request(number, commit, "topic")) == whole

    service.ci, service.reports = {}.get, {commit: {"ci/circleci": "passed"}}.get
    assert ci_state(ci.of_push(commit, "main")) == "pending"
    service.has_run_ci = False
    assert ci_state(ci.of_push(commit, "main")) == "passed"


def test_checks_that_the_token_may_not_read_are_no_pass(hosted):
    project, service = hosted()
    service.ci, service.shows_check_runs = lambda commit: "passed", False
    forge = forge_for(Repo.find(project.top), LandSettings())
    for ignored, state in (((), "hidden"), (("check runs",), "passed")):
        land = LandSettings(ignore_checks=ignored)
        assert ci_state(news.checks_of_push(forge, land, service.tip("main"), "main", str)) == state


def own(state):
    return Check("CI", state, path="runs/1")


@pytest.mark.parametrize(
    "polls",
    [
        [*[[Check("preview", "passed")]] * 3, [Check("preview", "passed"), Check("circleci", "failed")]],
        [*[[Check("coverage", "failed"), own("pending")]] * 3, [Check("coverage", "failed"), own("failed")]],
    ],
)
def test_a_bot_that_answers_first_does_not_end_the_wait(monkeypatch, polls):
    monkeypatch.setattr(process, "wait", lambda seconds: None)
    answers = iter(polls)
    assert news.awaited(lambda: next(answers, polls[-1]), 600, bool, lambda check: check.is_own) == polls[-1]


def test_a_watch_wakes_for_a_result_and_not_for_each_check():
    def seen(*states):
        return e.PullRequestSeen("open", "c", checks=tuple(map(Check, "ab", states)))

    request = PullRequest(e.PullRequestPushed(1, "", "origin", "origin", "topic", "c"), 1, seen("pending", "pending"))
    later = [seen("passed", "pending"), seen("failed", "pending"), seen("passed", "passed")]
    assert [has_news(request, each) for each in later] == [False, True, True]
