"""Real sprints that wait, answered in Chromium. The terminal must tell the same."""

import json

from support.pages import dashboard
from support.repos import write
from support.sprints import BROKEN, MENDED, Project, plan, req, until

ONE_ATTEMPT = "[roles.coder]\nattempts = 1\n"


def held(tmp_path, name):
    return f"until [ -e {tmp_path / name} ]; do sleep 0.1; done"


def buttons(tab):
    return tab.page.locator("main .buttons button").all_inner_texts()


def answer(tab, name, text=None):
    tab.press(name)
    if text:
        tab.page.locator("dialog").get_by_role("textbox").fill(text)
    tab.press(name, "dialog")


def has_focus(tab):
    tab.page.locator("dialog").wait_for(state="detached")
    return tab.page.evaluate("document.activeElement.closest('main') && document.activeElement.tagName")


def test_a_skipped_tasks_dependents_are_answered_and_its_retry_withdraws_accept(tmp_path, tab):
    chain = [req(1, tier=0), req(2, 1, tier=0), req(3, 2, tier=0)]
    project = Project(tmp_path, *chain, script={"coder:REQ-1": [BROKEN, MENDED]}, settings=ONE_ATTEMPT)
    project("run", "--spec", "specification.yaml", expect=1)
    with dashboard(project.folder) as served:
        tab.page.goto(served.address)
        tab.press("Skip")
        named = tab.page.locator("dialog").inner_text()
        assert "REQ-2" in named and "REQ-3" in named
        tab.check_access("dark", 375)
        tab.page.keyboard.press("Escape")
        assert has_focus(tab) == "BUTTON"
        answer(tab, "Skip")
        tab.sees("Go on without it")
        assert has_focus(tab) == "MAIN"

        shown = project("resume", expect=1).stdout
        assert "task skip REQ-1 --anyway" in shown and "task skip REQ-1 --with-dependents" in shown
        tab.sees("Abort", "main button")
        assert buttons(tab) == ["Abort", "Go on without it", "Skip them too", "Retry"]
        assert [each["answer"] for each in project.status()["answers"]] == ["release", "drop", "retry", "abort"]
        answer(tab, "Go on without it")
        answer(tab, "Resume")
        tab.page.get_by_role("link", name="Review the proof").click()
        tab.sees("Accept", "main button")

        tree = served.data("sprint")["tree"]
        tab.page.goto(f"{served.address}#view=board&task=REQ-1")
        answer(tab, "Retry")
        tab.sees("The sprint is paused")
        tab.go_to("Proof")
        assert "Accept" not in buttons(tab)
        assert "REQ-1 is still to be built" in served.act("accept", ship="merge", tree=tree).text
        tab.leave()
    assert "gatewright accept" not in project("status").stdout
    assert "REQ-1 is still to be built" in project("accept", expect=2).stderr
    assert "gatewright accept" in project("resume", expect=3).stdout
    assert project.landed() == ["REQ-2", "REQ-3", "REQ-1"]


def test_four_findings_are_waived_together_and_shown_by_their_message(tmp_path, tab):
    gates = "".join(f'[gates.custom.no-{n}]\ncommand = "! test -e work.txt"\n' for n in range(4))
    script = {"coder": [MENDED]}
    project = Project(tmp_path, req(1, tier=0), req(2, tier=0), script=script, settings=ONE_ATTEMPT + gates)
    project("run", "--spec", "specification.yaml", expect=1)
    with dashboard(project.folder) as served:
        findings = served.data("task/REQ-1")["waivable"]
        assert len(findings) == 4
        refusal = project("task", "waive", "REQ-2", "--reason", "x", expect=2).stderr
        assert all(each["id"] in refusal and each["message"] in refusal for each in findings)
        project("task", "waive", "REQ-2", "--all", "--reason", "By the terminal.")
        project("task", "skip", "REQ-2")

        tab.page.goto(served.address)
        tab.press("Waive")
        tab.page.get_by_label("Why").fill("They are meant.")
        for box in (boxes := tab.page.get_by_role("checkbox").all()):
            box.uncheck()
        tab.press("Waive", "dialog")
        tab.sees("at least one", "dialog [role=alert]")
        for box in boxes:
            box.check()
        tab.press("Waive", "dialog")
        answer(tab, "Resume")
        tab.page.get_by_role("link", name="Review the proof").click()
        tab.sees("They are meant.")
        on_the_page = tab.text()
        tab.leave()
    for shown in (on_the_page, project("status").stdout, project("log", "REQ-2").stdout):
        assert all(each["message"].partition(". ")[0] in shown for each in findings)
    assert not any(each["id"] in on_the_page for each in findings)


def test_a_running_sprint_shows_its_step_takes_a_retry_and_shows_a_pause_and_a_kill(tmp_path, tab):
    slow = {"sh": f"echo Compiling the shop; {held(tmp_path, 'go')}"}  # to standard error
    script = {"coder:REQ-1": [BROKEN], "coder:REQ-2": [slow]}
    project = Project(tmp_path, req(1, tier=0), req(2, tier=0), script=script, settings=ONE_ATTEMPT)
    page = tab.page

    def shows_as(standing):
        tab.go_to("Board")
        tab.sees(standing, "header [role=status]")
        tab.sees("REQ-2", f".lane:has(h2:has-text('{standing}'))")
        tab.sees("REQ-1", ".lane:has(h2:has-text('Needs you'))")
        page.locator(".task", has_text="REQ-2").click()
        tab.sees(standing, "main .heading .badge")
        assert not [word for word in ("At work", "Live") if word in page.locator("body").inner_text()]
        tab.go_to("Sprint")
        tab.sees("1 task needs you")
        assert "Resume" in buttons(tab)
        assert f"REQ-2  {standing.lower()}" in project("status").stdout

    with dashboard(project.folder) as served, project.spawn("run", "--spec", "specification.yaml", "--jobs=2") as run:
        try:
            page.goto(served.address)
            tab.sees("Compiling the shop", ".last-line")
            tab.sees("1 task needs you")
            assert "Compiling the shop" in project("status").stdout
            for ticking in (page.locator(".card", has_text="At work now"), page.locator(".tile", has_text="Spend")):
                before = ticking.inner_text()
                until(lambda: ticking.inner_text() != before)  # noqa: B023

            assert buttons(tab) == ["Pause", "Retry"]
            tab.press("Retry")
            page.get_by_label("Advice").fill("Mind the till.")
            page.keyboard.press("Escape")
            answer(tab, "Retry")  # with the note that was typed before
            until(lambda: len(project.calls("coder", "REQ-1")) == 2)
            assert "Mind the till." in project.calls("coder", "REQ-1")[-1]["prompt"]
            until(lambda: served.data("task/REQ-1")["kept_on"])

            project("pause")
            tab.sees("Pausing", "header [role=status]")
            assert "Pause" not in buttons(tab) and project.status()["standing"] == "pausing"
            run.kill()
            shows_as("Interrupted")
            write(tmp_path, {"go": ""})
            project("task", "skip", "REQ-2")
            tab.sees("Paused", "header [role=status]")
            tab.leave()
        finally:
            write(tmp_path, {"go": ""})
            run.kill()


def test_questions_a_budget_and_a_plan_are_answered_from_the_page(tmp_path, tab):
    asks = {"verdict": "QUESTIONS", "says": "In which currency?"}
    script = {"brainstormer": [asks, {}], "planner": [plan(req(1, tier=0, description="Add the till."))]}
    project = Project(tmp_path, script=script)
    project("run", "Add a till", "--budget", "0.0001 s", expect=3)
    with dashboard(project.folder) as served:
        tab.page.goto(served.address)
        answer(tab, "Raise the budget", "plenty")
        tab.sees("cannot read the budget", "dialog [role=alert]")
        assert "409" in tab.errors.pop()
        tab.page.get_by_label("The new cap").fill("2 h")
        tab.press("Raise the budget", "dialog")
        tab.sees("In which currency?")
        answer(tab, "Answer", "In crowns.")
        tab.sees("Ready for your acceptance")
        assert "In crowns." in project.calls("brainstormer")[-1]["prompt"]
        project("abort")

        write(project.top, {"notes.txt": "The shop needs a till.\n"})
        assert "gatewright resume --yes" in project("run", "--spec", "notes.txt", expect=3).stdout
        tab.sees("The plan waits for you")
        tab.sees("Add the till.", ".callout")
        write(tmp_path, {"other.yaml": json.dumps({"requirements": [req(7, tier=0)]})})
        seen = served.data("sprint")["digest"]
        answer(tab, "Change the spec", str(tmp_path / "other.yaml"))
        tab.sees("Do part 7", ".callout")
        assert "has changed since" in served.act("confirm", digest=seen).text
        answer(tab, "Confirm")
        tab.sees("Ready for your acceptance")
        tab.leave()


def test_one_step_turns_a_concern_into_a_fix_task(tmp_path, tab):
    project = Project(tmp_path, req(1, tier=0), script={"coder:REQ-1": [{"more": "- A negative amount grows.\n"}]})
    assert "gatewright fix C1" in project.to_uat().stdout
    with dashboard(project.folder) as served:
        tab.page.goto(f"{served.address}#view=proof")
        answer(tab, "Make it a fix task", "Refuse it.")
        until(lambda: [each["lane"] for each in served.data("board")["tasks"]] == ["landed"] * 2)
        until(lambda: served.data("sprint")["actions"] == ["accept", "reject"])
        tab.leave()
    prompt = project.calls("coder", "FIX-1")[0]["prompt"]
    assert "A negative amount grows." in prompt and "Refuse it." in prompt
