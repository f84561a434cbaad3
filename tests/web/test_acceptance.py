"""The acceptance screen, on the page and in the report."""

from contextlib import closing

from msgspec.structs import replace

from gatewright.domain.pictures import Screenshots
from gatewright.domain.sprint import events as e
from gatewright.repo import pictures
from gatewright.repo.git import Repo
from gatewright.store.log import Log
from gatewright.web.archive import Archive
from support.images import png
from support.pages import PHONE, dashboard, hostile, missing
from support.repos import write
from support.sprints import CHANGE_DUE, SHOP, WITH_CRITERION, Project, req, unit_test, until


def test_the_account_is_shown_in_its_order_and_a_concern_becomes_a_fix_task(tmp_path, tab):
    (tmp_path / "shot.png").write_bytes(png())
    tipped = {
        "till.py": "def total(prices):\n    return sum(prices) + 1\n",
        "tests/test_total.py": unit_test("till", "total", "total([3, 4]), 8"),
    }
    coder = {"files": CHANGE_DUE | tipped, "sh": f"cp {tmp_path}/shot.png .", "first": "See ![The till](shot.png)\n"}
    script = {"coder:REQ-1": [coder], "reviewer:REQ-1": [{"says": f"A refund crashes {hostile('concern')}"}]}
    task = req(1, changes_tests=["tests/test_total.py*"], **WITH_CRITERION)
    project, page = Project(tmp_path, task, script=script, files=SHOP), tab.page
    project.to_uat()
    write(tmp_path, {"report.html": project("report", "--format", "html").stdout})
    wanted = {
        "Needs your decision": (hostile("concern"), "the reviewer of REQ-1"),
        "Behaviour that changed": ("shot.png, from the coder",),
        "Old tests that changed": ("total([3, 4]), 7", "total([3, 4]), 8"),
        "Criteria and their proof": ("AC-1", "change(50, 35), 15"),
        "Waived, sampled, skipped or excused": ("not independent",),
        "Files": ("till.py", "sum(prices) + 1"),
    }

    with dashboard(project.folder) as served:
        for address, theme in (((tmp_path / "report.html").as_uri(), "dark"), (served.address, "light")):
            page.goto(f"{address}#view=proof")
            tab.text()
            parts = {each.get_attribute("data-key"): each.inner_text() for each in page.locator(".part").all()}
            assert [title for title in parts if title != "Warnings"] == list(wanted)
            assert not [each for title, texts in wanted.items() for each in missing(parts[title], *texts)]
            assert page.locator("figure img").get_attribute("src") == pictures.image_of(png()).data_url
            assert page.locator(".decision .primary").count() == 0, "Accept is urged over an open concern"
            tab.check_access(theme, PHONE)
        page.locator(".points > li", has_text="A refund crashes").get_by_role("button").first.click()
        page.locator("dialog .primary").click()
        until(lambda: project.calls("coder", "FIX-1"))
        until(lambda: served.data("sprint")["status"] == "paused")
        tab.leave()
    assert "A refund crashes" in project.calls("coder", "FIX-1")[0]["prompt"]


def test_edits_and_a_new_hook_are_shown_and_accept_ships_no_edit_unseen(tmp_path, tab):
    hook = f"mkdir -p {tmp_path}/repo/.git/hooks; echo true >{tmp_path}/repo/.git/hooks/post-merge"
    project, page = Project(tmp_path, req(1, tier=0), script={"coder": [{"sh": hook}]}), tab.page
    project.to_uat()
    worktree = project.status()["outputs"]["worktree"]

    def is_refused():
        tab.press("Accept", "dialog")
        tab.sees("have changed since you looked", "dialog [role=alert]")
        tab.press("Cancel", "dialog")
        return "409" in tab.errors.pop() and project.status()["reason"] == "acceptance"

    with dashboard(project.folder) as served:
        page.goto(f"{served.address}#view=proof")
        tab.sees("post-merge", '[data-key="Warnings"]')
        tab.press("Accept")
        write(worktree, {"mine.txt": "first thought\n"})
        assert is_refused()
        tab.sees("mine.txt", '[data-key="Needs your decision"]')
        tab.sees("mine.txt", ".files")
        assert "first thought" in tab.text()

        tab.press("Accept")
        write(worktree, {"mine.txt": "second thought\n"})
        assert is_refused()
        until(lambda: "second thought" in tab.text())
        tab.press("Accept")
        tab.sees("1 file", "dialog")
        tab.check_access("dark", PHONE)
        tab.press("Accept", "dialog")
        tab.sees("Merged into main.", ".callout")
        tab.leave()
    assert project.show("mine.txt", "main") == "second thought"


def test_screenshots_are_shown_on_the_page_and_kept_in_the_report(tmp_path, tab):
    project = Project(tmp_path, req(1, tier=0))
    project.to_uat()
    repo = Repo.find(project.top)
    before, after = (pictures.keep(repo, pictures.image_of(png(shade))) for shade in (0, 255))
    pairs = (
        Screenshots(page="/", width="desktop", before=before, after=after),
        Screenshots(page="/new", width="phone", after=after),
        Screenshots(page="/gone", width="phone", before="0" * 64, after="0" * 64),
    )
    sprint = Archive(repo).indexed().sprint
    with closing(Log(repo.state_dir)) as log:
        log.append(sprint.id, [e.Judged("", replace(sprint.branch_report, screenshots=pairs))], 0)
    write(tmp_path, {"report.html": project("report", "--format", "html").stdout})

    with dashboard(project.folder) as served:
        for address in (served.address, (tmp_path / "report.html").as_uri()):
            page = tab.leave()
            page.goto(f"{address}#view=proof")
            assert not missing(tab.text(), "no such page", "no longer kept")
            shown = [each.get_attribute("src") for each in page.locator("main img").all()]
            assert shown == [pictures.read(repo, each).data_url for each in (before, after, after)]
            page.get_by_role("button", name="/ at desktop width, before").click()
            page.wait_for_function("() => document.querySelector('dialog img').naturalWidth === 1")
            tab.press("Close", "dialog")
            tab.check_access("light", PHONE)
            tab.go_to("Quality")
            assert "no such page" in tab.text() and page.locator("main img").count() == len(shown)
        tab.leave()
