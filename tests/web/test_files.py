"""The widgets, and the page of `check`."""

import json

from support.pages import hostile, missing
from support.repos import gatewright, make_repo, write

STATUS = {
    "id": "2030-01-02-1",
    "phase": 2,
    "status": "running",
    "branch": "gatewright/2030-01-02-1",
    "outputs": {"specification": "/somewhere/specification.yaml", "brief": "Charge late fees."},
    "metrics": {"tests_passed": 41, "tests_failed": 2, "coverage_pct": 79.96},
    "req_progress": {"done": 3, "total": 5},
    "learnings": [{"category": "decision", "summary": f"Lesson {number}"} for number in range(1, 8)],
    "tasks": [{"id": "REQ-1", "state": "completed"}],
    "message": "Under way.",
    "spend": {"tokens": 1_200_000, "cost_usd": 3.5, "seconds": 125},
}
FINDING = {"id": "r:1", "severity": "error", "file": "a.py", "line": 3, "message": "It fails.", "detail": "Trace"}
CHECK = {
    "project": "library",
    "generatedAt": "2030-01-02T03:04:05Z",
    "commit": "0123456789abcdef",
    "language": "python",
    "overall": {"verdict": "FAIL", "score": 33.3, "gatesPassed": 1, "gatesTotal": 3, "coverage_pct": 91.0},
    "gates": {
        "coverage": {"name": "coverage", "status": "PASS", "tool": "pytest", "metric": 95, "threshold": 80},
        "tests": {"name": "tests", "status": "FAIL", "coverage": 91.0, "warnings": 2, "findings": [FINDING]},
        "types": {"name": "types", "status": "ERROR", "summary": "mypy is missing", "warnings": 0, "findings": []},
        "lint": {"name": "lint", "status": "SKIP", "summary": "no linter", "warnings": 0, "findings": []},
    },
    "testAlignment": {"score": 50},
    "delphi": {
        "mode": "design",
        "verdict": "REJECTED",
        "consensus": 0.5,
        "threshold": 0.95,
        "rounds": 3,
        "degraded": True,
        "degradation_reason": "one model answered",
        "experts": [{"id": name, "role": "architecture", "verdict": "REQUEST_CHANGES"} for name in "AB"],
        "issues": [{"id": "I1", "severity": "major", "description": "No limit.", "where": "REQ-1"}],
        "disagreement": "I1: A must_fix",
    },
}


def with_hostile_texts(value, path, written):
    if isinstance(value, dict):
        return {key: with_hostile_texts(each, f"{path}.{key}", written) for key, each in value.items()}
    if isinstance(value, list):
        return [with_hostile_texts(each, path, written) for each in value]
    if not isinstance(value, str):
        return value
    written[path] = hostile(path.replace("_", ""))
    return written[path]


def test_the_sprint_widget(show, tab, tmp_path):
    text = show("sprint", STATUS, "dark")
    assert not missing(text, "Sprint 2030-01-02-1", "Running", "3 of 5 done", "41 passed", "2 failed", "3.50 USD")
    assert not missing(text, "79.9% of all lines", "/somewhere/specification.yaml", "Charge late fees.")
    assert tab.page.locator(".tile.good, .tile.bad").count() == 0, "no gate has spoken, and a tile has a verdict"
    assert tab.page.locator(".learnings li").all_text_contents() == [f"decisionLesson {n}" for n in (7, 6, 5, 4, 3)]
    track = [each.partition(": ")[2] for each in tab.page.locator(".track li").all_text_contents()]
    assert track == 3 * ["done"] + ["active"] + 6 * ["to come"]
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(31, 31, 31)"
    tab.check_access("light", 320)  # the editor's theme counts, whatever the system's is
    show("sprint", STATUS, "light")
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    tab.check_access("dark", 900)

    other_names = {"id": "s", "reqs": [{"status": "done"}, {"status": "pending"}], "learnings": [{"text": "Old."}]}
    assert not missing(
        show("sprint", other_names), "1 of 2 done", "Old.", "Tests Not measured", "Coverage Not measured"
    )
    odd = {"id": "s", "metrics": None, "outputs": {"a": None, "b": {"c": 1}}, "learnings": [None, "Bare."], "reqs": 3}
    assert not missing(show("sprint", odd), "Bare.", '{"c":1}')

    no_sprint = json.loads(gatewright(tmp_path / "editor", "status", "--json").stdout)
    assert all("No sprint yet" in show("sprint", data) for data in (None, {}, no_sprint))
    tab.check_access("dark", 320)

    written = {}
    text = show("sprint", with_hostile_texts(STATUS, "", written))
    assert {path for path, each in written.items() if each not in text} == {".tasks.id", ".tasks.state"}


def test_the_quality_widget(show, tab):
    text = show("quality", CHECK, "light")
    assert not missing(text, "The gates failed", "library", "01234567", "python", "2030", "33.3%", "1 of 3 passed")
    assert not missing(text, "95% of changed lines Threshold 80% · 91% of all ✓The gate passed", "Alignment 50%")
    assert not missing(text, "a.py:3 It fails.", "Warnings 2")
    assert not missing(text, "Tool pytest Metric 95% Threshold 80%", "[DEGRADED]", "Consensus 50%", "Threshold 95%")
    looks = "(all) => all.map((each) => [each.textContent, getComputedStyle(each).color])"
    labels, colours = zip(*tab.page.locator(".gate .badge").evaluate_all(looks), strict=True)
    assert labels == ("✕FAIL", "!ERROR", "✓PASS", "–SKIP") and len(set(colours)) == 4  # noqa: RUF001
    tab.check_access("dark", 320)
    show("quality", CHECK, "dark")
    tab.check_access("light", 900)

    text = show("quality", {"gates": {"tests": {"status": "odd"}, "lint": None}, "delphi": {}})
    assert not missing(text, "No verdict", "Score Not measured", "Did not pass") and "✓" not in text
    assert "nothing was checked" in show("quality", {"overall": {"verdict": "PASS", "gatesPassed": 0, "gatesTotal": 0}})
    assert all("No gate has run yet" in show("quality", data) for data in (None, {}, {"gates": {}}))

    written = {}
    text = show("quality", with_hostile_texts(CHECK, "", written))
    assert {path for path, each in written.items() if each not in text} == {".commit", ".delphi.mode"}


def test_check_writes_a_page_whose_policy_lets_no_other_script_run(tmp_path, tab):
    gates = '[gates.custom.refuses]\ncommand = "! cat new.txt"\n[gates.custom.absent]\ncommand = ["no-such-program"]\n'
    project = make_repo(tmp_path / "project", {"gatewright.toml": gates})
    write(project, {"new.txt": hostile("gate")})
    done = gatewright(project, "check", "--format", "html")
    assert done.returncode == 1, done.stderr
    write(tmp_path, {"check.html": done.stdout})
    tab.page.goto((tmp_path / "check.html").as_uri())
    text = " ".join(tab.text().split())
    assert not missing(text, "custom:refuses ✕FAIL", "custom:absent !ERROR", "Skipped, which proves", hostile("gate"))
    tab.check_access("light", 375)
    tab.press("Switch to the dark theme", "header")
    assert tab.page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"

    write(tmp_path, {"check.html": done.stdout.replace("</body>", f"{hostile('slipped in')}</body>")})
    tab.page.reload()
    assert "The gates failed" in tab.text()
    assert "Content Security Policy" in tab.errors.pop()
