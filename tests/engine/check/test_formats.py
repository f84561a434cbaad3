import json
import shlex
from pathlib import Path

import click
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gatewright.domain.report import Depth, Finding, GateResult, Proof, Report, Status, Waiver
from gatewright.engine.check.formats import Origin, render
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.gates.context import names_test

SCHEMA = Path(__file__).parents[3] / ".tools/linters/sarif-schema.json"
ORIGIN = Origin("shop", "c0ffee", "apps/my shop/")
FAILING = Finding(rule="test-fails", file="tests/é.py", line=7, message="Fix `test_total`.", detail="E  1 != 2")
WARNING = Finding(rule="long-function", file="cart.py", line=1, severity="warning", message="Split it.")
ALLOWED = Finding(rule="test-changed", message="test_tax changed.", waived=Waiver("test_tax", "New rates", "spec"))


def report(*gates, depth=Depth.FULL, **figures):
    return Report(base="b" * 40, tree="a" * 40, depth=depth, gates=gates, **figures)


def failing(*findings, name="tests"):
    return GateResult(name=name, status=Status.FAIL, summary="1 test fails", findings=findings)


MIXED = report(
    GateResult(name="types", status=Status.ERROR, summary="mypy is not installed."),
    GateResult(name="lint", status=Status.SKIP, summary="no linter is configured"),
    GateResult(name="principles", status=Status.PASS, summary="1 new warning", findings=(WARNING,)),
    failing(FAILING),
    GateResult(name="coverage", status=Status.PASS, summary="90% ran", metric=90, threshold=80),
    GateResult(name="integrity", status=Status.PASS, findings=(ALLOWED,)),
    language="python",
    coverage_pct=90,
    alignment_pct=0,
    proofs=(Proof("R-1", "AC-1", "Adds a | b", "failed", ("tests/a.py::test_total",)),),
)


def test_text_says_what_failed_where_and_what_was_let_through():
    assert click.unstyle(render("text", MIXED, ORIGIN)).splitlines() == [
        "PASS   integrity",
        "PASS   principles: 1 new warning",
        "PASS   coverage: 90% ran",
        "SKIP   lint: no linter is configured",
        "warn   cart.py:1: Split it.",
        "waived test_tax changed.",
        "       allowed by the spec: New rates",
        "",
        "ERROR  types: mypy is not installed.",
        "",
        "FAIL   tests: 1 test fails",
        f"       - tests/é.py:7: Fix `test_total`. [{FAILING.id}]",
        "         | E  1 != 2",
        "",
        "FAIL: 3 of 5 gates passed, 1 failed, 1 could not run, 1 skipped.",
        "Fix each finding. If one is wrong, a person can waive it by the id in its brackets.",
    ]


def test_text_gives_one_way_to_allow_more_old_tests_than_it_shows():
    ids = [*(f"tests/my cart.py::test_{number}" for number in range(12)), "tests/tax.py::test_rate"]
    found = [Finding(rule="hidden-regression", message="No.", file=each.split("::")[0], subject=each) for each in ids]
    words = shlex.split(render("text", report(failing(*found, name="integrity")), ORIGIN).splitlines()[-1])
    assert set(words[::2]) == {"--allow-test-change"}
    allowed = [each for each in [*ids, "tests/tax.py::test_other"] if any(names_test(p, each) for p in words[1::2])]
    assert allowed == ids


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_a_check_says_what_it_left_out(name):
    said = render(name, report(GateResult(name="lint", status=Status.SKIP), depth=Depth.QUICK), ORIGIN)
    assert "nothing was checked" in said and "stopped before the whole test suite" in said


def test_json_has_the_fixed_fields():
    data = json.loads(render("json", MIXED, ORIGIN))
    assert (data["project"], data["commit"], data["language"]) == ("shop", "c0ffee", "python")
    assert data["overall"] == {"verdict": "FAIL", "score": 60, "gatesPassed": 3, "gatesTotal": 5, "coverage_pct": 90}
    assert [data["gates"]["coverage"][key] for key in ("metric", "threshold", "coverage")] == [90, 80, 90]
    assert (data["gates"]["principles"]["warnings"], data["testAlignment"]["score"]) == (1, 0)
    assert data["gates"]["tests"]["findings"][0]["id"] == FAILING.id


def test_json_leaves_out_what_was_not_measured():
    text = render("json", report(GateResult(name="coverage", status=Status.SKIP)), Origin("shop"))
    assert not [word for word in ("null", "score", "commit", "testAlignment", "coverage_pct") if word in text]


@pytest.mark.parametrize("given_report", [MIXED, report()])
def test_sarif_is_valid(given_report):
    if not SCHEMA.exists():
        pytest.skip("SARIF's schema is not installed; .ci/run installs it")
    jsonschema.validate(json.loads(render("sarif", given_report, ORIGIN)), json.loads(SCHEMA.read_bytes()))


def test_sarif_places_findings_in_the_repository():
    (run,) = json.loads(render("sarif", MIXED, ORIGIN))["runs"]
    results = {result["ruleId"]: result for result in run["results"]}
    place = results["tests/test-fails"]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == ("apps/my%20shop/tests/%C3%A9.py", {"startLine": 7})
    assert results["types/could-not-run"]["level"] == "error" and not run["invocations"][0]["executionSuccessful"]
    assert "New rates" in results["integrity/test-changed"]["suppressions"][0]["justification"]


def as_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def test_markdown_has_the_table_of_criteria():
    html = as_html(render("markdown", MIXED, ORIGIN)).replace("\n", "")
    assert "<td>AC-1: Adds a | b</td><td><code>tests/a.py::test_total</code></td><td><strong>failed</strong>" in html


PIECES = [*"`|\\*_#!<>&\n\r\x1b\x9b\u202e -", "\x1b[2J", "<img src=x>", "[a](b)", "~~a~~", "1. ", "`a`", "```", "@a"]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def saying(text):
    finding = Finding(rule="rule", file=f"{text}.py", message=text, detail=text)
    waived = Finding(rule="rule", message=text, waived=Waiver("", text))
    gate = GateResult(name=f"a{text}", status=Status.FAIL, summary=text, findings=(finding, waived))
    return report(gate, notes=(text,), proofs=(Proof("R", "AC", text, "passed", (text,)),))


def tags(markdown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inner = [child for token in tokens for child in token.children or () if child.type not in ("text", "code_inline")]
    return [token.type for token in (*tokens, *inner) if not token.type.startswith(("paragraph", "inline"))]


@given(hostile)
def test_a_tool_s_words_add_no_markup(text):
    assert tags(render("markdown", saying(text), ORIGIN)) == tags(render("markdown", saying("plain"), ORIGIN))


@given(hostile)
def test_a_tool_s_words_do_not_drive_the_terminal(text):
    shown = render("text", saying(text), ORIGIN)
    assert shown.count("\x1b") == render("text", saying("plain"), ORIGIN).count("\x1b")
    assert not set(shown + findings_for_agent(saying(text))) & set("\r\x9b\u202e")


def test_mentions_and_addresses_do_not_link():
    markdown = render("markdown", report(failing(Finding(rule="a", message="@team #12 https://a.b"))), ORIGIN)
    assert not [each for each in ("@team", "#12", "://") if each in markdown]


def test_an_agent_gets_only_what_blocks():
    said = findings_for_agent(MIXED)
    assert all(words in said for words in ("tests/é.py:7", "1 != 2", "mypy is not installed"))
    assert "Split it" not in said and "test_tax" not in said and findings_for_agent(report()) == ""


def test_a_flood_is_bounded_and_hides_no_other_gate():
    flood = [Finding(rule="E1", file=f"{n}.py", message="Long. " * 50, detail="x" * 9000) for n in range(2000)]
    flooded = report(failing(*flood, name="lint"), failing(FAILING))
    said = findings_for_agent(flooded)
    assert len(said) <= 12_000 and "1 != 2" in said and "more findings" in said
    assert len(render("markdown", flooded, ORIGIN)) < 65_536 and len(render("text", flooded, ORIGIN).splitlines()) < 30
