"""The real process under SIGKILL. `python -m benchmarks.crashes` does this at every boundary."""

import random

import pytest

from benchmarks.crashes import aims, stories
from benchmarks.crashes import world as worlds
from benchmarks.crashes.checks import Broken, Checks
from benchmarks.crashes.launcher import Aim
from benchmarks.crashes.person import PHASES, live
from support.repos import need


class Short(stories.Story):
    tasks = 1
    ending = "merged"
    on_main = ("REQ-1", "Keep the")
    deploys = pushes = 1

    def answer(self, person, status, states):
        return ["accept"]


class NoMishaps(random.Random):
    def random(self):
        return 0.4


def with_kills(story, home, *boundaries, sabotage="", whole_family=False):
    left = list(boundaries)

    def take_aim():
        return Aim(matching=left[0], whole_family=whole_family, torn_at=3) if left else None

    kills = live(story, home, NoMishaps(), take_aim, lambda kill: left.pop(0), sabotage)
    assert not left
    return kills


def test_a_kill_in_each_of_the_ten_phases_where_it_hurts_most(tmp_path):
    kills = with_kills(
        stories.Merged(),
        tmp_path,
        "before CREATE INDEX",
        "before Started",
        "ISOLATE .*torn git worktree",
        "THINK .*ended agent",
        "PLAN .*before Answered",
        "BUILD .*midway agent coder",
        "BUILD .*ended agent coder",
        "calls.take_up.*before Answered",
        "BUILD .*after .*Landed",
        "REVIEW .*ended agent",
        "UAT .*after Paused",
        "after TaskAdded",
        "FEEDBACK .*before LearningsCommitted",
        "SHIP .*during git push",
        "SHIP .*before Shipped",
        "LAND .*torn git merge$",
        "LAND .*during command",
        "CLEANUP .*while removing",
        "CLEANUP .*after .*Ended",
    )
    assert {kill["phase"] for kill in kills} == set(PHASES)
    assert any(kill["locks"] for kill in kills)


@pytest.mark.parametrize(
    ("story", "wanted"),
    [(stories.Reverted(), 14), (stories.Stuck(), 12), (stories.Aborted(), 4)],
    ids=["reverted", "stuck", "aborted"],
)
def test_thirty_seeded_kills_lose_nothing_and_land_nothing_twice(tmp_path, story, wanted):
    need("real-gh")
    dice, kills = random.Random(8), []

    def take_aim():
        return aims.at_random(dice, within=60) if len(kills) < wanted else None

    live(story, tmp_path, dice, take_aim, kills.append)
    assert len(kills) == wanted


def test_kills_around_a_pull_request_post_and_push_nothing_twice(tmp_path):
    need("real-gh")
    with_kills(
        stories.Followed(),
        tmp_path,
        "open_request.*during git push",
        "create_request.*during command",
        "before PullRequestPushed",
        "before .*FixRoundBegan",
        "after .*FixRoundBegan",
        "update_request.*during git push",
        "before PullRequestPushed",
        "after PushFound",
        "after BaseClashed",
        "CLEANUP .*before CleanedUp",
    )


def test_an_abort_that_is_killed_is_finished_by_the_next_command(tmp_path):
    with_kills(
        stories.Aborted(), tmp_path, "task.open_.*torn git read-tree", "after Ended", "while removing", "CleanedUp"
    )


def without(function):
    module, _, name = f"gatewright.engine.{function}".rpartition(".")
    return f"import {module} as module; module.{name} = lambda *_: None"


FORGETFUL_DEPLOY = "from gatewright.engine.steps import landing; landing._NOTING_THE_RESULT = 'exec \"$@\"'"


@pytest.mark.parametrize(
    ("sabotage", "boundary", "complaint"),
    [
        (without("recovery.calls.take_up"), "ended agent", "paid twice"),
        (without("recovery.calls.take_up"), "midway agent coder", "lost: the files of the cut-off call"),
        (without("recovery.orphans.end"), "midway agent reader", "left over: the processes"),
        (without("recovery.checkout.put_right"), "torn git merge$", "was left as it is"),
        (FORGETFUL_DEPLOY, "deploy.*during command", "twice: a deploy"),
    ],
    ids=["replies", "files", "orphans", "checkout", "deploys"],
)
def test_the_checks_fail_when_a_part_of_recovery_is_taken_out(tmp_path, sabotage, boundary, complaint):
    story = Short()
    with pytest.raises(Broken, match=complaint):
        with_kills(story, tmp_path, boundary, sabotage=sabotage)


@pytest.mark.parametrize(
    ("harm", "complaint"),
    [
        ("git commit -qm 'REQ-1: a' --allow-empty --only; git commit -qm 'REQ-1: a' --allow-empty --only", "twice"),
        ("git commit -qm 'REQ-1: a' --allow-empty --only", "unproven"),
        ("git reset -q", "checkout"),
        ("git stash drop -q", "checkout"),
        ("echo >> README.md", "checkout"),
    ],
)
def test_the_checks_see_harm_done_to_the_repository(tmp_path, harm, complaint):
    with worlds.opened(tmp_path, Short()) as world:
        checks = Checks(world)
        checks.after_command(is_settled=True, may_be_shipping=False)
        world.git("-c", f"alias.harm=!{harm}", "harm")
        with pytest.raises(Broken, match=f"^{complaint}"):
            checks.after_command(is_settled=True, may_be_shipping=False)
