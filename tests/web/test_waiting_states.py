"""Every kind of wait, and the board of a sprint that stands still, from logs that were simulated."""

import time
from contextlib import closing

import pytest
from msgspec.structs import replace

from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.phases import Pause
from gatewright.engine.views import hints
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock
from gatewright.store.log import Log
from support.pages import dashboard
from support.repos import gatewright, make_repo
from support.simulation import Simulation
from support.waiting import at_a_limit, waiting_states


@pytest.fixture
def repo(tmp_path):
    return Repo.find(make_repo(tmp_path / "project", {"README.md": "# A project\n"}))


def store(repo, name, history):
    with closing(Log(repo.state_dir)) as log:
        log.append(name, [replace(history[0], id=name), *history[1:]], 0)


def test_the_page_offers_at_every_kind_of_pause_what_the_terminal_does(repo, tab):
    examples, seen = [], set()
    for seed in range(150):
        for journey in waiting_states(seed):
            reason, offered = journey.sprint.pause.reason, hints.foremost(journey.sprint)
            if not seen >= (news := {reason, *(hint.label for hint in offered)}):
                seen |= news
                examples.append((list(journey.history), offered))
    assert seen >= set(Pause)
    with dashboard(repo.top) as served:
        tab.page.goto(served.address)
        for number, (history, offered) in enumerate(examples):
            store(repo, name := f"wait-{number}", history)
            tab.go_to("Sprint")
            tab.sees(name, ".byline")
            if offered[0].answer == "accept":
                tab.page.get_by_role("link", name="Review the proof").click()
                tab.sees("Accept", "main button")
                offered = offered[:2]
            for hint in offered:
                within = tab.page.locator(f'main li[data-key="{hint.task}"]' if hint.task else "main")
                if hint.answer == "fix":
                    continue  # it stands beside its concern
                if hint.answer in ("open", "next"):
                    assert hint.command in within.inner_text()
                    continue
                within.get_by_role("button", name=hint.label, exact=True).first.press("Enter")
                assert "undefined" not in tab.page.locator("dialog").inner_text()
                tab.press("Cancel", "dialog")
        tab.leave()


def chain(length):
    """The first has landed, and the second is stuck with all the others behind it."""
    tasks = [Requirement(f"T{n}", "Stock the shop.", depends_on=(f"T{n - 1}",) * (n > 0)) for n in range(length)]
    simulation = Simulation(tasks)
    simulation.record([e.TaskMoved("T1", State.BLOCKED, "The shelf is missing.")])
    return simulation.run().history


def test_a_task_five_steps_behind_a_stuck_one_names_it(repo, tab):
    store(repo, "s", chain(7))
    with dashboard(repo.top) as served:
        tab.page.goto(f"{served.address}#view=board&task=T6")
        tab.sees("The shelf is missing.", '.callout [data-key="T1"]')
        tab.check_access("light", 375)
        tab.page.locator(".callout").get_by_role("link", name="T1").click()
        tab.sees("Needs you", ".callout h2")
        tab.go_to("Sprint")
        assert tab.page.locator("h1").inner_text() == "Stock the shop, and 6 more tasks"
        tab.leave()
    assert gatewright(repo.top, "status").stdout.count("It needs T1") == 5


def test_the_board_is_filtered_by_lane_and_a_picked_task_is_in_view_on_a_phone(repo, tab):
    store(repo, "s", chain(40))
    page = tab.page
    page.set_viewport_size({"width": 375, "height": 667})
    with dashboard(repo.top) as served:
        page.goto(f"{served.address}#view=board")
        for wanted, found in (("landed", ["T0"]), ("Needs you", ["T1"])):
            page.get_by_label("Filter the tasks").fill(wanted)
            assert page.locator(".task strong").all_inner_texts() == found
        page.get_by_label("Filter the tasks").fill("")
        page.locator('.map [data-key="T20"]').click()
        tab.sees("T20", ".node.focus")
        box = page.locator(".node.focus").bounding_box()
        assert 0 <= box["x"] <= 375 - box["width"] and 0 <= box["y"] <= 668 - box["height"]
        tab.leave()


def begun():
    """Its one task is with its coder, whose step is the second value."""
    simulation = Simulation([Requirement("T", "Do it")]).run()
    at = [getattr(event, "state", None) for event in simulation.history].index(State.IN_PROGRESS)
    return simulation.history[: at + 1], next(step for step in simulation.asked if step.task)


def test_a_paused_sprint_has_no_task_at_work(repo, tab):
    store(repo, "s", [*begun()[0], e.Paused(Pause.REQUESTED, "Paused as you asked.")])
    with dashboard(repo.top) as served:
        for place, within in (("view=board", ".lane h2"), ("view=board&task=T", "main .heading .badge")):
            tab.page.goto(f"{served.address}#{place}")
            tab.sees("Paused", within)
            assert not [word for word in ("At work", "Live") if word in tab.page.locator("body").inner_text()]
        tab.leave()
    assert "T  paused" in gatewright(repo.top, "status").stdout


def test_a_sprint_that_waits_out_a_usage_limit_says_so_and_spends_no_time(repo, tab):
    history, step = begun()
    store(repo, "s", [*history, at_a_limit(step, until=time.time() + 3600)])
    with Lock(repo.state_dir).held("test"), dashboard(repo.top) as served:
        tab.page.goto(served.address)
        tab.sees("is at a usage limit until", ".callout")
        assert "At work" not in tab.text() and served.data("sprint")["spend"]["seconds"] == 0
        tab.leave()
        shown = gatewright(repo.top, "status").stdout
    assert "T  limited" in shown and "Waiting for the limit of `default`" in shown
