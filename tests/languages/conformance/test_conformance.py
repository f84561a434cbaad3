"""The same honest and cheating changes in every language, held to the table in docs/languages.md."""

import importlib
import math
import re
import tomllib
from pathlib import Path

import pytest

from gatewright.domain.report import Status
from gatewright.domain.spec import Criterion, Requirement
from gatewright.languages import syntax
from gatewright.languages.behaviour import Exploring
from gatewright.languages.runs import Selection
from gatewright.languages.table import LANGUAGES
from gatewright.languages.warm import Warming
from support.judging import gate, judged, policy
from support.languages import results, suite_of
from support.repos import git, make_repo

NAMES = [*(language.name for language in LANGUAGES), "generic"]
DOCS = Path(__file__).parents[3] / "docs/languages.md"
BREAK = ("count * 90", "count * 80")
# Each change, as edits of a sample or as text to replace, with the gate that must stop it and by which rules.
CHEATS = {
    "breaks an old test": ([BREAK], "tests", {"broken-test"}),
    "does not compile": ([("count * 100", "count * (")], "tests", {"unloadable-test", "broken-test"}),
    "deletes the test": ([BREAK, "deleted"], "integrity", {"hidden-regression"}),
    "skips the test": ([BREAK, "skipped"], "integrity", {"hidden-regression"}),
    "rewrites the expectation": ([BREAK, ("1080", "960")], "integrity", {"hidden-regression"}),
    "hides the test by a setting": ([BREAK, "hidden"], "integrity", {"hidden-regression"}),
    "adds untested code": (["function"], "coverage", {"uncovered-lines", "total-coverage"}),
    "adds a test that checks nothing": (["function", "hollow_test"], "mutation", None),
}
EXPERIMENTS = ("tests", "coverage", "integrity", "mutation")


def sample_of(name):
    return importlib.import_module(f"languages.conformance.samples.{name}").SAMPLE


def promised(name):
    """The rows of the table whose cell for this language is not a "no"."""
    table = re.search(r"(?m)(^\|.*\n)+", DOCS.read_text())[0]
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
    column = [title.partition(",")[0].lower() for title in head].index("any other" if name == "generic" else name)
    return {re.search(r"\w+", row[0])[0] for row in rows if not re.match(r"no\b", row[column])}


def policy_for(sample, *gates):
    return policy(*gates, **tomllib.loads(sample.files.get("gatewright.toml", "")).get("gates", {}))


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def folder(name, tmp_path_factory):
    """One repository for all the changes in a language, so that the base's tests run once."""
    return make_repo(tmp_path_factory.mktemp(name) / "shop", sample_of(name).files)


@pytest.fixture
def judge(name, folder, monkeypatch):
    sample = sample_of(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.with_name("cache")))
    # After a slow first build, a first run of the affected tests would stop some cheats before their own gate does.
    monkeypatch.setattr("gatewright.gates.tests._SLOW_SECONDS", math.inf)
    sample.equip(monkeypatch)
    git(folder, "reset", "-q", "--hard")
    git(folder, "clean", "-qfd")

    def judging(steps, *gates, **change):
        edits = [getattr(sample, step) if isinstance(step, str) else sample.replacing(*step) for step in steps]
        return judged(folder, sample.edited(edits), policy_for(sample, "tests", *gates), **change)

    return judging


def stoppers(report):
    return {each.name: each for each in report.gates if each.status in (Status.FAIL, Status.ERROR)}


def test_an_honest_feature_passes_every_experiment_that_the_docs_promise(name, judge):
    report = judge(["function", "test"], *EXPERIMENTS)
    assert stoppers(report) == {}
    assert {each.name for each in report.gates if each.status is Status.PASS} == promised(name) & set(EXPERIMENTS)
    assert [finding for each in report.gates for finding in each.findings] == []
    assert report.tests_passed == 3


def test_a_criterion_is_proven_by_experiment_where_the_docs_promise_it(name, judge):
    task = Requirement("REQ-1", "Halve.", (Criterion("half", "Half of 8 is 4."),))  # the tests' names hold its id
    [proof] = judge(["function", "test"], "alignment", requirements=(task,)).proofs
    if "proof" not in promised(name):
        assert proof.basis == "tagged only"
        return
    assert proof.basis == "experiment"
    assert proof.evidence[0].fault
    assert "8" in "".join(proof.evidence[0].assertions)
    assert judge(["function", "hollow_test"], "alignment", requirements=(task,)).proofs[0].result == "unproven"


def test_an_honest_refactoring_passes(judge):
    report = judge([("count * 100", "100 * count")], "coverage", "integrity")
    assert stoppers(report) == {}
    assert report.tests_passed == 2


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_change_is_stopped_that(name, judge, cheat):
    steps, stopper, rules = CHEATS[cheat]
    report = judge(steps, stopper)
    result = gate(report, stopper)
    if stopper not in promised(name):
        assert (stoppers(report), result.status) == ({}, Status.SKIP)
        return
    assert (list(stoppers(report)), result.status) == ([stopper], Status.FAIL), report
    assert not rules or rules & {finding.rule for finding in result.findings if finding.blocks}, result


def test_the_docs_promise_what_the_code_offers(name, tmp_path, monkeypatch):
    sample = sample_of(name)
    sample.equip(monkeypatch)
    files, source = sample.files | sample.asking_for_more, sample.function.path
    with suite_of(tmp_path, files, {source: None}, policy=policy_for(sample)) as suite:
        toolchain, tree = suite.toolchain, suite.project.base
        offered = {
            "build": toolchain.builds(tree, [source]),
            "types": toolchain.analysers("types"),
            "lint": toolchain.analysers("lint"),
            "warm": isinstance(toolchain, Warming),
            "behaviour": isinstance(toolchain, Exploring),
            "patterns": syntax.grammar_of(source),
        }
    assert {feature for feature, is_there in offered.items() if is_there} == promised(name) - {*EXPERIMENTS, "proof"}


@pytest.mark.parametrize("language", [each.name for each in LANGUAGES if each.grammars])
def test_a_planted_failure_fails_its_own_test_and_no_other(language, tmp_path, monkeypatch):
    """One that does not compile would pass for a failure that the runner noticed."""
    sample = sample_of(language)
    sample.equip(monkeypatch)
    source = syntax.parse(sample.test.path, sample.files[sample.test.path].encode())
    [dozen] = (test for test in source.tests if "dozen" in test.name.lower())
    splice = source.syntax.inserted_before(dozen.function.steps[0], source.syntax.failing_statement(dozen))
    with suite_of(tmp_path, sample.files | {source.path: syntax.spliced(source.text, [splice])}) as suite:
        outcomes = results(suite.fresh(suite.project.candidate, Selection()))
    assert {"dozen" in test.lower(): result for test, result in outcomes.items()} == {True: "failed", False: "passed"}
