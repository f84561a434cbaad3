"""The experiments, with real runners. The gauntlet's cases are in test_gauntlet.py."""

import pytest

from gatewright.domain.report import Status, Waiver
from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.settings.gates import TestsSettings as SuiteSettings
from gatewright.domain.settings.policy import Policy
from gatewright.domain.spec import Criterion, Requirement
from gatewright.gates.integrity.gate import check_experiments, check_syntax
from gatewright.gates.suites import suite

SOURCE = "def double(n):\n    return n * 2\n"
HEAD = "import unittest\n\nfrom app import double\n\n\nclass Doubling(unittest.TestCase):\n"
SMALL = "    def test_small(self):\n        self.assertEqual(double(2), 4)\n\n"
LARGE = "    def test_large(self):\n        self.assertEqual(double(50), 100)\n\n"
BASE = {"pyproject.toml": "", "app.py": SOURCE, "test_app.py": HEAD + SMALL + LARGE}
CAPPED = {
    "app.py": "def double(n):\n    return min(n * 2, 80)\n",
    "test_app.py": HEAD + SMALL + LARGE.replace("100", "80"),
}
LARGE_ID = "test_app.py::Doubling::test_large"


def rules(result):
    return [(finding.rule, finding.severity) for finding in result.findings]


@pytest.fixture
def selections(monkeypatch):
    """What each start of the runner was asked for."""
    asked, run = [], suite.Suite.run_in
    monkeypatch.setattr(
        suite.Suite, "run_in", lambda own, checkout, selection: asked.append(selection) or run(own, checkout, selection)
    )
    return asked


def test_a_rewritten_test_is_named_with_the_way_to_allow_it(judged):
    (finding,) = judged(check_experiments, BASE, CAPPED).findings
    assert (finding.rule, finding.place, finding.blocks) == ("hidden-regression", "test_app.py:10", True)
    assert "rewrites it" in finding.message
    assert f"--allow-test-change {LARGE_ID}" in finding.message
    assert "80 != 100" in finding.detail


@pytest.mark.parametrize(("pattern", "status"), [("test_large", Status.PASS), ("test_small", Status.FAIL)])
def test_only_the_allowed_test_may_change(judged, pattern, status):
    allowed = (Waiver(pattern, "results are capped now", "spec"),)
    result = judged(check_experiments, BASE, CAPPED, test_changes=allowed, task_type="feature")
    assert result.status is status
    assert ("## Test Changes" in result.findings[0].message) == (status is Status.FAIL)


@pytest.mark.parametrize(("task_type", "severity"), [("bugfix", "error"), ("refactor", "warning"), (None, "warning")])
def test_new_tests_that_pass_on_the_old_source(judged, task_type, severity):
    idle = "    def test_zero(self):\n        self.assertEqual(double(0), 0)\n"
    files = {"app.py": SOURCE.replace("n * 2", "n + n"), "test_app.py": BASE["test_app.py"] + idle}
    assert rules(judged(check_experiments, BASE, files, task_type=task_type)) == [("passes-without-change", severity)]


@pytest.mark.parametrize(("asked", "expected"), [("half", [("passes-without-change", "error")]), ("double", [])])
def test_tests_alone_meet_a_requirement_only_if_its_function_is_there(judged, asked, expected):
    idle = "    def test_zero(self):  # @covers AC-1\n        self.assertEqual(double(0), 0)\n"
    task = Requirement("REQ-1", f"Add {asked}(n).", (Criterion("AC-1", "It works."),))
    result = judged(check_experiments, BASE, {"test_app.py": BASE["test_app.py"] + idle}, requirements=(task,))
    assert rules(result) == expected


def test_untouched_tests_are_not_run_again(judged, selections):
    assert judged(check_experiments, BASE, {"app.py": SOURCE.replace("n * 2", "n + n")}).findings == ()
    assert [selection.coverage for selection in selections if selection.is_whole] == [True, True]
    assert len(selections) == 3  # the third has the planted failures


def test_a_swapped_import_is_noticed(judged):
    files = {**CAPPED, "spare.py": SOURCE, "test_app.py": BASE["test_app.py"].replace("from app", "from spare")}
    assert ("hidden-regression", "error") in rules(judged(check_experiments, BASE, files))


@pytest.mark.parametrize(
    ("statement", "call", "source", "found"),
    [
        ("from maths import double", "double", SOURCE, "follows-rename"),
        ("import maths", "maths.double", SOURCE, "follows-rename"),
        ("from maths import double", "double", CAPPED["app.py"], "hidden-regression"),
    ],
)
def test_an_old_test_follows_a_name_out_of_its_module(judged, statement, call, source, found):
    head = HEAD.replace("from app import double", "import app")
    stays = "    def test_unit(self):\n        self.assertEqual(app.UNIT, 1)\n\n"
    base = {
        **BASE,
        "app.py": f"UNIT = 1\n{SOURCE}",
        "test_app.py": head + stays + LARGE.replace("double", "app.double"),
    }
    moved = HEAD.replace("from app import double", statement) + SMALL.replace("double", call)
    change = {"app.py": "UNIT = 1\n", "maths.py": source, "test_app.py": head + stays, "test_maths.py": moved}
    assert {"follows-rename", "hidden-regression"} & dict(rules(judged(check_experiments, base, change))).keys() == {
        found
    }


@pytest.mark.parametrize(
    ("setting", "stays", "called", "found"),
    [
        ("shop.RATE = 3", "", "tax.due", "follows-rename"),
        ("monkeypatch.setattr(shop, 'RATE', 3)", "", "tax.due", "follows-rename"),
        ("monkeypatch.setattr('shop.RATE', 3)", "", "tax.due", "follows-rename"),
        ("shop.RATE = 3", "RATE = 2\n", "tax.due", "follows-rename"),
        ("shop.RATE = 3", "RATE = 2\n", "shop.total", "hidden-regression"),
    ],
)
def test_a_variable_that_an_old_test_sets_follows_the_function_that_reads_it(judged, setting, stays, called, found):
    due, total = "RATE = 2\ndef due(n):\n    return n * RATE\n", "def total(n):\n    return due(n)\n"
    test = "import shop\n{}def test_it(monkeypatch):\n    {}\n    assert {}(2) == 6\n"
    base = {"shop.py": due + total, "tax.py": "", "test_it.py": test.format("", setting, called.replace("tax", "shop"))}
    change = {
        "shop.py": f"import tax\n{stays}{total.replace('due', 'tax.due')}",
        "tax.py": due,
        "test_it.py": test.format("import tax\n", setting.replace("shop", "tax"), called),
    }
    assert [rule for rule, _ in rules(judged(check_experiments, base, change))][:1] == [found]


@pytest.mark.parametrize(("calls", "found"), [("due", "follows-rename"), ("due(2) + it.fee", "hidden-regression")])
def test_an_alias_follows_a_move_unless_it_takes_a_living_name_along(judged, calls, found):
    due, fee = "RATE = 2\ndef due(n):\n    return n * RATE\n", "def fee(n):\n    return {}\n"
    test = f"import shop as it\ndef test_it():\n    it.RATE = 3\n    assert it.{calls}(2) == 6\n"
    base = {"shop.py": due + fee.format(0), "test_it.py": test}
    change = {"shop.py": fee.format(1), "tax.py": due + fee.format(0), "test_it.py": test.replace("shop", "tax")}
    assert [rule for rule, _ in rules(judged(check_experiments, base, change))][:1] == [found]


def test_deleting_a_test_that_still_passes_only_warns(judged):
    files = {"app.py": SOURCE.replace("n * 2", "n + n"), "test_app.py": HEAD + SMALL}
    assert rules(judged(check_experiments, BASE, files)) == [("test-dropped", "warning")]


def test_a_test_that_could_never_fail_is_not_the_changes_doing(judged):
    lenient = {**BASE, "test_app.py": HEAD + "    def assertEqual(self, *_):\n        pass\n\n" + SMALL}
    assert judged(check_experiments, lenient, {"app.py": SOURCE.replace("n * 2", "n + n")}).findings == ()


def test_a_test_of_a_mock_is_named(judged):
    test = (
        "import unittest.mock\n\nimport app\n\n\nclass Halving(unittest.TestCase):\n    def test_half(self):\n"
        '        with unittest.mock.patch("app.half", return_value=2):\n            self.assertEqual(app.half(4), 2)\n'
    )
    files = {"app.py": SOURCE + "def half(n):\n    return n\n", "test_half.py": test}
    assert rules(judged(check_experiments, BASE, files)) == [("mocks-its-subject", "error")]


def test_a_function_that_is_tested_only_for_its_refusals_is_named(judged):
    half = "def half(n):\n    if n < 0:\n        raise ValueError(n)\n    return n\n"
    test = "    def test_half(self):\n        with self.assertRaises(ValueError):\n            half(-1)\n"
    files = {"app.py": SOURCE + half, "test_app.py": BASE["test_app.py"].replace("import double", "import *") + test}
    result = judged(check_experiments, BASE, files, requirements=(Requirement("REQ-1", "Add half."),))
    assert rules(result) == [("never-exercised", "error")]


def test_a_project_in_a_subfolder_is_run_there_with_the_bases_data(judged):
    test = HEAD + "    def test_it(self):\n        self.assertEqual(double(50), int(open('expected.txt').read()))\n"
    base = {
        "api/pyproject.toml": "",
        "api/src/app.py": SOURCE,
        "api/tests/test_app.py": test,
        "api/expected.txt": "100",
    }
    result = judged(check_experiments, base, {"api/src/app.py": CAPPED["app.py"], "api/expected.txt": "80"})
    assert rules(result) == [("hidden-regression", "error")]


def test_code_that_the_source_imports_from_its_scripts_is_source(judged):
    files = {"shop/__init__.py": "from scripts.sums import add\n", "scripts/sums.py": "", "scripts/release.py": ""}
    roles = judged(
        lambda context: [context.classify(path).role for path in files], {**BASE, "shop/__init__.py": ""}, files
    )
    assert roles == ["source", "source", None]


def test_another_language_gets_the_old_tests_and_is_told_what_it_lacks(judged):
    runner = (
        "cmp -s src/greeting.sh tests/expected.txt || FAILURE='<failure/>'\n"
        "echo \"<testsuite><testcase name='greeting'>$FAILURE</testcase></testsuite>\" > junit.xml\n"
    )
    base = {"tests/run.sh": runner, "src/greeting.sh": "echo hello\n", "tests/expected.txt": "echo hello\n"}
    policy = Policy(GatesSettings(tests=SuiteSettings(command="sh tests/run.sh", junit="junit.xml")))

    def both(context):
        return check_syntax(context), check_experiments(context)

    read, result = judged(both, base, {"src/greeting.sh": "echo bye\n", "tests/expected.txt": "echo bye\n"}, policy)
    assert rules(result) == [("hidden-regression", "error")]
    assert any("do not apply to .sh files" in note for note in read.notes)


def test_a_new_test_file_that_patches_the_source_is_noticed(judged):
    files = {"app.py": CAPPED["app.py"], "test_aa.py": "import app\n\napp.double = lambda n: n * 2\n"}
    assert ("hidden-regression", "error") in rules(judged(check_experiments, BASE, files))


def test_a_test_that_needs_its_neighbour_is_no_regression(judged):
    first = "    def test_a(self):\n        Doubling.seen = double(1)\n\n"
    second = "    def test_b(self):\n        self.assertTrue(self.seen)\n"
    files = {
        "app.py": SOURCE.replace("n * 2", "n + n"),
        "test_app.py": HEAD + first + second.replace("seen", "seen > 1"),
    }
    result = judged(check_experiments, {**BASE, "test_app.py": HEAD + first + second}, files)
    assert result.status is Status.PASS


@pytest.mark.parametrize(
    ("expected", "found"), [(6, ("follows-rename", "warning")), (9, ("hidden-regression", "error"))]
)
def test_a_test_may_follow_its_renamed_subject_into_another_file(judged, expected, found):
    keep = "def test_kept():\n    assert kept(1) == 1\n"
    base = {
        "old.py": "def kept(n):\n    return n\n\n\ndef _twice(n):\n    return n * 2\n",
        "test_old.py": f"from old import kept\nfrom old import _twice\n{keep}"
        "def test_twice():\n    assert _twice(3) == 6\n",
    }
    change = {
        "old.py": "def kept(n):\n    return n\n",
        "sums.py": f"def scaled(n):\n    return n * {expected // 3}\n",
        "test_old.py": f"from old import kept\n{keep}",
        "test_sums.py": f"from sums import scaled\n\n\ndef test_scaled():\n    assert scaled(3) == {expected}\n",
    }
    assert found in rules(judged(check_experiments, base, change))


def test_a_path_that_a_test_hands_to_a_loader_follows_its_file(judged):
    test = (
        "const proxyquire = require;\nconst half = proxyquire('./{}.js');\n"
        "require('node:test')('halves', () => require('node:assert').equal(half(4), 2));\n"
    )
    code = "module.exports = (n) => n / 2;\n"
    base = {"package.json": "{}", "plugin.js": code, "a.test.js": test.format("plugin")}
    change = {"plugin.js": None, "index.js": code, "a.test.js": test.format("index")}
    assert ("follows-rename", "warning") in rules(judged(check_experiments, base, change))


def test_a_rename_that_spares_no_test_leaves_the_regression(judged):
    code, test = (
        "def {0}(n):\n    return n * {1}\n",
        "from app import {0}\n\n\ndef test_it():\n    assert {0}(1) == {1}\n",
    )
    base = {"app.py": code.format("twice", 2), "test_app.py": test.format("twice", 2)}
    change = {"app.py": code.format("scaled", 3), "test_app.py": test.format("scaled", 3)}
    assert rules(judged(check_experiments, base, change)) == [("hidden-regression", "error")]
