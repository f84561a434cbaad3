"""Nothing on the page or in a widget looks better than what the gates, the experts and the person said."""

import json
import sys

from support import acp_wrapper, scripted_agent
from support.model_server import COMPLETION_TOKENS, PROMPT_TOKENS, ModelServer
from support.pages import PHONE, dashboard, missing
from support.repos import gatewright, make_repo, write
from support.sprints import BROKEN, CHANGE_DUE, SHOP, Project, opinion, req, unit_test

ONE_ATTEMPT = "[roles.coder]\nattempts = 1\n"
WELL_TESTED = SHOP | {"till.py": SHOP["till.py"] + "".join(f"RATE_{n} = {n}\n" for n in range(40))}
PARTLY_TESTED = "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n"
# Of seven new lines, no test runs one: 85.7%.
SIGN = {
    "sign.py": f"LOW = -1\nHIGH = 1\nZERO = 0\n\n\n{PARTLY_TESTED}",
    "tests/test_sign.py": unit_test("sign", "sign", "sign(3), 1"),
}


def tile(tab, label):
    found = tab.page.locator(".tile").filter(has=tab.page.get_by_role("heading", name=label))
    return found.get_attribute("class").split()[1:], " ".join(found.inner_text().split())


def quality(project):
    return json.loads(project("report", "--format", "json").stdout)


def test_a_tile_fails_with_its_gate_on_the_changed_lines_however_high_the_total_is(tmp_path, tab, show):
    project = make_repo(tmp_path / "project", WELL_TESTED)
    write(project, SIGN | {"sign.py": PARTLY_TESTED})
    checked = json.loads(gatewright(project, "check", "--format", "json").stdout)
    assert checked["overall"]["coverage_pct"] > 95
    for theme in ("light", "dark"):
        show("quality", checked, theme)
        tones, said = tile(tab, "Coverage")
        assert tones == ["bad"] and not missing(said, "75% of changed lines", "Threshold 80%", "The gate failed")
        tab.check_access(theme, PHONE)


def test_a_tile_has_the_projects_threshold_on_the_page_and_in_both_widgets(tmp_path, tab, show):
    script = {"coder:REQ-1": [{"files": SIGN}]}
    settings = f"{ONE_ATTEMPT}[gates.coverage]\nthreshold = 95"
    project = Project(tmp_path, req(1, tier=0), script=script, settings=settings, files=WELL_TESTED)
    project.build(expect=1)

    def fails():
        tones, said = tile(tab, "Coverage")
        return tones == ["bad"] and not missing(said, "85.7% of changed lines", "Threshold 95%")

    with dashboard(project.folder) as served:
        tab.page.goto(served.address)
        assert fails()
        tab.go_to("Quality")
        assert fails()
        tab.leave()
    for name, data in (("sprint", project.status()), ("quality", quality(project))):
        show(name, data, "dark")
        assert fails(), name


def test_a_criterion_that_is_only_tagged_is_not_counted_as_proved(tmp_path, tab):
    test = unit_test("till", "change", "change, __import__('change').change", tags=("@covers AC-1",))
    files = {"till.py": f"from change import change\n\n\n{SHOP['till.py']}", "tests/test_exported.py": test}
    base = SHOP | {"change.py": CHANGE_DUE["change.py"]}
    task = req(1, acceptance_criteria=[{"id": "AC-1", "criteria": "The till exports change."}])
    project = Project(tmp_path, task, script={"coder": [{"files": files}]}, files=base)
    project.build()
    assert "tagged only" in project("report").stdout
    with dashboard(project.folder) as served:
        tab.page.goto(f"{served.address}#view=proof")
        tab.sees("0 of 1 criterion proved", ".decision")
        tab.sees("1 only tagged", ".decision")
        tab.leave()


def test_a_waiver_a_stuck_fix_and_a_discard_are_called_what_they_are(tmp_path, tab, show):
    script = {
        "coder:REQ-1": [BROKEN],
        "coder:FIX-1": [{"verdict": "BLOCKED", "says": "No such file.", "files": {}}, {"files": {"no.txt": "no\n"}}],
    }
    settings = f'{ONE_ATTEMPT}[gates.custom.picky]\ncommand = "! test -e no.txt"'
    project = Project(tmp_path, req(1, tier=0), script=script, settings=settings)
    project("run", "--spec", "specification.yaml", expect=1)
    project("task", "waive", "REQ-1", "--reason", "It is a test word.")
    project("resume", expect=3)
    show("quality", quality(project), "light")
    assert tab.page.locator(".heading .badge").inner_text().endswith("WAIVED")
    tab.requests.clear()

    with dashboard(project.folder) as served:
        tab.page.goto(served.address)
        tab.sees("WAIVED", ".evidence")
        tab.go_to("Quality")
        tab.sees("only by a waiver", "h1")
        gate = tab.page.locator('.gate[data-key="custom:sanity"]')
        assert not missing(gate.inner_text(), "WAIVED", "It is a test word.") and "PASS" not in gate.inner_text()

        project("reject", "Mend the word.", expect=1)
        tab.sees("FIX-1 is stuck", "h1")
        tab.sees("No such file.", ".notice.bad")
        project("task", "retry", "FIX-1")
        project("resume", expect=1)
        tab.sees("The gates failed", "h1")
        tab.sees("custom:picky", ".gate.bad")
        tab.go_to("Proof")
        tab.sees("FIX-1", ".part.bad")
        tab.sees("Gates: failed", ".decision")

        project("task", "skip", "FIX-1")
        project("resume", expect=3)
        project("accept", "--ship", "discard")
        for view, part in (("Sprint", ".byline"), ("Past sprints", "tbody")):
            tab.go_to(view)
            tab.sees("Discarded", f"{part} .badge.skip")
            assert tab.page.locator(f"{part} .good, .callout.good").count() == 0
        tab.leave()
    text = show("sprint", project.status(), "dark")
    assert "Discarded" in text and "Completed" not in text and "Ship : skipped" in text


def test_a_review_shows_who_held_what_in_each_round_and_what_it_judged(tmp_path, tab):
    fine, slow = opinion("APPROVED"), ("major", "It reads the file twice.")
    script = {  # the first turn of each is the design review
        "expert::default": [
            fine,
            opinion("REQUEST_CHANGES", slow, ("minor", "A name is short.")),
            opinion("REQUEST_CHANGES", positions={"I1": "must_fix"}),
            opinion("APPROVED", positions={"I1": "acceptable"}),
        ],
        "expert::second": [fine, fine, opinion("APPROVED", positions={"I1": "acceptable"})],
    }
    settings = 'provider = "deepseek"\n[delphi.experts.B]\nagent = "second"'
    project = Project(tmp_path, req(1, tier=0), script=script)
    first = f'{project.agent("default")}provider = "qwen"\n'
    write(project.top, {"gatewright.toml": first + project.agent("second") + settings})
    project.to_uat()
    with dashboard(project.folder) as served:
        tab.page.goto(f"{served.address}#view=delphi")
        review = tab.page.locator(".review", has_text="Code walkthrough")
        assert project.git("rev-parse", f"{project.branch}^{{tree}}")[:8] in review.inner_text()
        major, minor = review.locator(".issues > li").all()
        assert major.locator("dd").all_inner_texts() == [
            "A must fix",
            "A must fix, B acceptable",
            "A acceptable, B acceptable",
        ]
        assert not missing(major.inner_text(), slow[1], "Closed", "round 3")
        assert not missing(minor.inner_text(), "A name is short.", "Round 1", "Noted")
        tab.check_access("dark", PHONE)
        tab.leave()


def test_the_tokens_and_the_cost_of_an_acp_agent_and_of_a_model_api_are_shown(tmp_path, tab):
    project = Project(tmp_path)
    scripted = [sys.executable, "-I", "-S", scripted_agent.__file__, str(tmp_path), "default"]
    acp = json.dumps([sys.executable, "-I", "-S", acp_wrapper.__file__, *scripted])
    with ModelServer(lambda _: scripted_agent.reply_of("reviewer")) as server:
        api = f'model = "small"\nbase_url = "{server.url}"\ninput_price = 1000\noutput_price = 2000\n'
        agents = f'[agents.default]\nacp = {acp}\n{project.reach}[agents.api]\n{api}[roles.reviewer]\nagent = "api"'
        write(project.top, {"gatewright.toml": agents})
        project.build()
    calls = len(project.calls())
    tokens = calls * acp_wrapper.TOKENS + PROMPT_TOKENS + COMPLETION_TOKENS
    spent = f"{calls * acp_wrapper.USD + 0.14:.2f} USD", f"{round(tokens / 1000, 1):g}K tokens"
    with dashboard(project.folder) as served:
        tab.page.goto(served.address)
        assert not missing(tile(tab, "Spend")[1], *spent)
        tab.go_to("Past sprints")
        assert not missing(tab.page.locator("tbody").inner_text(), *spent)
        tab.page.goto(f"{served.address}#view=board&task=REQ-1")
        step = tab.page.locator(".step")
        assert not missing(step.filter(has_text="Coder said").inner_text(), "1.5K tokens", "0.25 USD")
        assert not missing(step.filter(has_text="Reviewer said").inner_text(), "small", "120 tokens", "0.14 USD")
        tab.leave()
