"""Logs that are too long to show whole, several sprints in one repository, and a page that is cut off."""

import json
import random
from contextlib import closing

import pytest

from benchmarks.dashboard_speed import long_log
from gatewright.domain.report import Depth, GateResult, Report, Status
from gatewright.domain.spec import Criterion, Requirement
from gatewright.domain.sprint import events as e
from gatewright.repo.git import Repo
from gatewright.store.log import Log
from gatewright.web import report
from gatewright.web.archive import VIEWS, Archive
from support.pages import PHONE, dashboard
from support.repos import make_repo
from support.simulation import Simulation


@pytest.fixture
def repo(tmp_path):
    repo = Repo.find(make_repo(tmp_path / "project", {"README.md": "# A project\n"}))
    long_log.write(repo, 3, "earlier")
    with closing(Log(repo.state_dir)) as log:
        log.append("earlier", [e.Ended("failed", "Given up.")], 0)
    long_log.write(repo, 60, "latest")
    return repo


def test_a_large_board_and_past_sprints(repo, tab):
    page = tab.page
    with dashboard(repo.top) as served:
        page.goto(f"{served.address}#view=board")
        tab.sees("Nearest to REQ-59")  # the stuck one
        assert page.locator(".map span").count() == 60
        page.locator('.map [data-key="REQ-20"]').click()
        tab.sees("Nearest to REQ-20")
        drawn = {each.get_attribute("data-key"): each.bounding_box()["x"] for each in page.locator(".node").all()}
        tasks = [each for each in served.data("board")["tasks"] if each["id"] in drawn]
        edges = [(needed, each["id"]) for each in tasks for needed in each["depends_on"] if needed in drawn]
        assert edges and all(drawn[needed] < drawn[task] for needed, task in edges)
        tab.check_access("light", PHONE)
        page.set_viewport_size({"width": 1280, "height": 800})
        tab.press("Show all 58")
        assert page.locator(".task").count() == 60
        page.get_by_label("Filter the tasks").press_sequentially("req-33")
        tab.sees("Nearest to REQ-33")
        page.locator(".task").click()
        tab.sees("Attempt 4")
        page.get_by_text("Diff").first.click()
        tab.sees("Git no longer has this work.")

        tab.go_to("Past sprints")
        tab.sees("2 sprints")
        cells = page.locator("tbody tr").last.locator("td").all_inner_texts()
        assert [cell.split("\n")[0] for cell in cells[1:]] == ["✕Failed", "2 of 3", "12", "10", "0.52 USD"]
        page.locator("tbody tr").last.get_by_role("link").click()
        tab.sees("Given up.")
        tab.go_to("Board")
        tab.sees("3 tasks")
        tab.leave()


@pytest.mark.parametrize("seed", range(3))
def test_following_a_troubled_sprint_gives_what_reading_it_at_once_does(tmp_path, seed):
    repo = Repo.find(make_repo(tmp_path, {"README.md": "# A project\n"}))
    tasks = [
        Requirement(f"T{n}", "Do it", (Criterion(f"C{n}", "It works"),), depends_on=("T0",) * (n == 3))
        for n in range(4)
    ]
    history = Simulation(tasks, random=random.Random(seed), trouble=0.2, jobs=3).run().history
    following = Archive(repo)

    def every_view(archive):
        indexed = archive.indexed()
        keys = (*VIEWS, "past", *(f"task/{name}" for name in indexed.sprint.tasks))
        return [json.dumps(archive.read(indexed, key) | {"generatedAt": None}) for key in keys]

    with closing(Log(repo.state_dir)) as log:
        for start in range(0, len(history), 5):
            log.append("s", history[start : start + 5], start)
            assert every_view(following) == every_view(Archive(repo))
    assert sum(len(following.data(f"task/{task.id}")["attempts"]) for task in tasks) > len(tasks)


def test_a_run_in_which_every_gate_was_skipped_is_not_shown_as_a_pass(repo):
    skipped = Report(base="b", tree="t", depth=Depth.FULL, gates=(GateResult(name="tests", status=Status.SKIP),))
    with closing(Log(repo.state_dir)) as log:
        log.append("latest", [e.Judged(task, skipped) for task in ("REQ-59", "REQ-60", "")], 0)
    archive = Archive(repo)
    assert archive.data("sprint")["trust"]["gates"]["verdict"] == "SKIP"
    assert archive.data("task/REQ-60")["attempts"][0]["steps"][0]["verdict"] == "SKIP"


def test_a_view_passes_over_events_that_it_does_not_know(repo):
    class Novel(e.Event, frozen=True):
        task: str

    archive = Archive(repo)
    indexed = archive.indexed()
    keys = ("sprint", "quality", "past", "task/REQ-59")
    before = [archive.read(indexed, key) | {"generatedAt": None} for key in keys]
    indexed.history.append((0, Novel("REQ-59")))
    indexed.by_task["REQ-59"].append((0, Novel("REQ-59")))
    assert [archive.read(indexed, key) | {"generatedAt": None} for key in keys] == before


def test_a_report_that_cannot_hold_every_diff_keeps_those_of_stuck_tasks(repo, monkeypatch):
    monkeypatch.setattr(report, "DIFFS_LIMIT", 4)
    archive = Archive(repo)
    page = report.render(archive, archive.indexed())

    def kept(task):
        return [f'"{each["steps"][0]["diff"]}":' in page for each in archive.data(f"task/{task}")["attempts"]]

    assert (kept("REQ-59"), kept("REQ-1")) == ([True] * 4, [False] * 4)


def test_the_page_says_when_it_lacks_the_token_or_has_lost_the_dashboard(repo, tab):
    with dashboard(repo.top) as served:
        tab.page.goto(served.origin)
        assert "Open the address that gatewright dashboard printed" in tab.text() and "REQ" not in tab.text()
        tab.page.goto(served.address)
        tab.sees("1 task needs you")
        served.interrupt()
    tab.sees("this may be out of date")
    tab.press("Skip")
    tab.press("Skip", "dialog")
    tab.sees("The dashboard does not answer.", "dialog [role=alert]")
    tab.leave()
    tab.errors = [each for each in tab.errors if not each.startswith("Failed to load resource")]
