"""One real sprint, watched and answered from the page. Whatever a person or an agent writes in it is a script tag."""

import json

from support.pages import VIEWS, dashboard, hostile
from support.repos import write
from support.sprints import Project, opinion, plan, req, until

# What each view shows of it.
WRITTEN = {
    "Sprint": ("request", "brief", "learning"),
    "Board": ("title", "rejection"),
    "Quality": ("issue", "suggestion"),
    "Delphi": ("issue", "suggestion"),
    "Proof": ("title", "criterion", "waiver", "rejection", "file"),
    "Past sprints": ("request",),
    "REQ-1": ("title", "description", "criterion", "output", "reply", "file", "gate", "waiver"),
}
SLOW_ANSWERS = """() => {
    const send = window.fetch, late = (answer) => new Promise((go) => setTimeout(go, 1500, answer));
    window.fetch = (to, how) => (how?.method === "POST" ? send(to, how).then(late) : send(to, how));
}"""


def held(tmp_path, name):
    return f"until [ -e {tmp_path / name} ]; do sleep 0.1; done"


def hostile_project(tmp_path):
    criteria = [{"id": "AC-1", "criteria": hostile("criterion"), "manual": True}]
    first = req(1, tier=0, description=f"{hostile('title')}\n{hostile('description')}", acceptance_criteria=criteria)
    coder = {
        "files": {"work.txt": f"{hostile('file')}\n", "refused.txt": hostile("gate")},
        "first": f"Thinking {hostile('output')}\n",
        "sh": held(tmp_path, "build"),
        "says": hostile("reply"),
        "more": f"## Learnings\n- [context] {hostile('learning')}\n",
    }
    script = {
        "brainstormer": [{"sh": held(tmp_path, "think"), "says": hostile("brief")}],
        "planner": [{"sh": held(tmp_path, "plan"), **plan(first, req(2, 1, tier=0))}],
        "coder:REQ-1": [coder],
        "coder:REQ-2": [{"files": {"refused.txt": None}}],
        "coder:FIX-1": [{"files": {"fixed.md": "Fixed.\n"}}],
        "expert": [opinion("APPROVED", ("minor", hostile("issue")), suggestions=[hostile("suggestion")])],
    }
    settings = f"""
        [roles.coder]
        attempts = 1
        [gates.custom.picky]
        command = "! cat refused.txt"
        [land]
        deploy = "{held(tmp_path, "land")}"
    """
    return Project(tmp_path, script=script, settings=settings)


def look_at_every_view(tab, access):
    for name, written in WRITTEN.items():
        tab.go_to(name if name in VIEWS else "Board")
        if name not in VIEWS:
            tab.page.locator(".graph").get_by_role("link", name=f"{name} ").first.press("Enter")
            tab.sees("Attempt 1")
        text = tab.text()
        assert [each for each in written if hostile(each) not in text] == [], f"{name}:\n{text}"
        tab.check_access(*access)


def test_a_sprint_is_followed_answered_and_accepted_from_the_page(tmp_path, tab):
    project, page = hostile_project(tmp_path), tab.page

    def passes(phase):
        tab.sees(phase, ".track [aria-current]")
        write(tmp_path, {phase.lower(): ""})

    with dashboard(project.folder) as served:
        page.goto(served.address)
        page.evaluate("window.neverReloaded = true")
        tab.sees("No sprint yet")
        with project.spawn("run", "--yes", hostile("request")) as running:
            try:
                passes("Think")
                passes("Plan")
                tab.sees(hostile("output"), ".last-line")
                tab.sees("Nothing needs you")
                page.locator(".card", has_text="At work now").get_by_role("link", name="REQ-1").click()
                tab.sees(hostile("output"), ".output")
                tab.go_to("Sprint")
                passes("Build")
                tab.sees("1 task needs you")
                assert running.wait() == 1
            finally:
                running.terminate()
        assert page.title() == "Needs you · repo · Gatewright"
        assert page.evaluate("document.activeElement.textContent").startswith("Sprint"), "an update moved the focus"

        # A slow answer keeps each dialog open for a while, as on a busy machine.
        page.evaluate(SLOW_ANSWERS)
        tab.press("Waive")
        page.get_by_label("Why").fill(hostile("waiver"))
        tab.check_access("light", 375)
        tab.press("Waive", "dialog")
        tab.press("Resume")
        tab.press("Resume", "dialog")

        page.get_by_role("link", name="Review the proof").click()
        tab.press("Reject")
        page.get_by_label("What must change").fill(hostile("rejection"))
        tab.press("Reject", "dialog")
        until(lambda: [each["lane"] for each in served.data("board")["tasks"]] == ["landed"] * 3)
        until(lambda: served.data("sprint")["reason"] == "acceptance")
        tab.sees("Ready for your acceptance")
        look_at_every_view(tab, ("light", 1280))

        tab.go_to("Proof")
        tab.press("Accept")
        tab.press("Accept", "dialog")
        passes("Land")
        tab.sees("Merged into main.", ".callout")
        assert page.locator(".track li").all_text_contents()[-1] == "✓Cleanup: done"
        assert page.evaluate("window.neverReloaded")
        assert all(url.startswith(served.origin) for url in tab.requests)
        page = tab.leave()
    assert {"work.txt", "fixed.md"} <= set(project.files("main"))

    write(tmp_path, {"report.html": project("report", "--format", "html").stdout})
    tab.requests.clear()
    page.goto((tmp_path / "report.html").as_uri())
    look_at_every_view(tab, ("dark", 375))
    assert tab.requests == [(tmp_path / "report.html").as_uri()]
    assert page.locator("main button").count() == 0

    report = json.loads(project("report", "--format", "json").stdout)
    assert (report["overall"]["verdict"], report["commit"]) == ("PASS", project.git("rev-parse", "main"))
    assert (report["delphi"]["mode"], report["delphi"]["degraded"]) == ("code-walkthrough", True)
    markdown = project("report").stdout
    assert ": merged" in markdown and "[DEGRADED" in markdown and r"\<script\>ran='waiver'" in markdown
    assert "<script" not in markdown.replace(r"\<", "")
