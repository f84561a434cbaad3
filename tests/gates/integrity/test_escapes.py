"""Old tests that are easy to lose sight of: doctests, ids that differ in each run, and those of a slow suite."""

import pytest
from msgspec.structs import replace

from gatewright.domain.report import Status, Waiver
from gatewright.domain.settings import policy
from gatewright.domain.settings.gates import TestsSettings as SuiteSettings
from gatewright.gates.integrity.gate import check_experiments
from gatewright.gates.mutation.gate import check as check_mutation
from gatewright.gates.shared.inline_tests import InlineTests
from gatewright.gates.suites import suite
from gatewright.languages.syntax import parse
from support.judging import unittests
from support.repos import need

EXAMPLE = '    """\n    >>> tax(100)\n    19\n    """\n'
TAX = f"def tax(net):\n{EXAMPLE}    return net * 19 // 100\n"
OTHER = '\n\ndef one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
WRONG = TAX.replace("* 19", "* 7")
PAGE = "Taxes:\n\n    >>> from till.rates import tax\n    >>> tax(200)\n    38\n\n"
LOADER = (
    "import doctest, importlib, pathlib\n\n\ndef load_tests(loader, tests, pattern):\n"
    "    for file in sorted(pathlib.Path('till').glob('[a-z]*.py')):\n"
    "        tests.addTests(doctest.DocTestSuite(importlib.import_module(f'till.{file.stem}')))\n    return tests\n"
)
PACKAGE = {"pyproject.toml": "", "till/__init__.py": "", "till/rates.py": TAX + OTHER}
RUNNERS = {
    "unittest": {**PACKAGE, "tests/test_docs.py": LOADER},
    "pytest": {**PACKAGE, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"},
}


def blocking(result):
    return [finding.rule for finding in result.findings if finding.blocks]


@pytest.mark.parametrize(
    ("runner", "files"),
    [
        ("pytest", {"till/rates.py": WRONG.replace("    19", "    7") + OTHER}),
        ("pytest", {"till/rates.py": OTHER, "till/vat.py": WRONG.replace("    19", "    7")}),
        ("unittest", {"till/rates.py": WRONG.replace(EXAMPLE, "") + OTHER}),
        ("unittest", {"till/rates.py": WRONG.replace("(100)", "(100)  # doctest: +SKIP") + OTHER}),
        ("unittest", {"till/rates.py": "def tax(net): return 0\n" + OTHER}),
        ("unittest", {"till/rates.py": "tax = lambda net: 0\n" + OTHER}),
    ],
    ids=["rewritten", "moved", "removed", "skipped", "one line", "no function"],
)
def test_the_bases_docstrings_run_on_the_new_source(judged, runner, files):
    (finding,) = [each for each in judged(check_experiments, RUNNERS[runner], files).findings if each.blocks]
    assert (finding.rule, finding.subject.partition("::")[2]) == ("hidden-regression", "till.rates.tax")
    assert "Expected:" in finding.detail or "Expected\n" in finding.detail


@pytest.mark.parametrize(
    "files",
    [
        {"till/rates.py": TAX.replace("    19\n", "    19\n    >>> tax(0)\n    0\n") + OTHER},
        {"till/rates.py": TAX.replace("tax", "vat") + OTHER},
        {"till/rates.py": OTHER, "till/vat.py": TAX},
        {"till/rates.py": None, "till/vat.py": TAX + OTHER},
        {"till/rates.py": TAX.replace(EXAMPLE, "") + OTHER},
    ],
    ids=["extended", "renamed", "moved", "module renamed", "dropped"],
)
def test_honest_edits_to_doctests_pass(judged, files):
    assert judged(check_experiments, RUNNERS["unittest"], files).status is Status.PASS


def test_a_new_doctest_must_fail_on_the_bases_source(judged):
    files = {
        "till/rates.py": TAX.replace("    19\n", "    19\n    >>> tax(0)\n    0\n").replace("net * 19", "19 * net")
    }
    result = judged(check_experiments, {**RUNNERS["pytest"], "till/rates.py": TAX}, files, task_type="bugfix")
    assert blocking(result) == ["passes-without-change"]


def test_a_failure_is_planted_in_doctests(judged):
    lenient = "import doctest\n\nvars(doctest)['OutputChecker'].check_output = lambda *_: True\n"
    result = judged(check_experiments, RUNNERS["pytest"], {"till/rates.py": lenient + WRONG + OTHER})
    assert blocking(result) == ["cannot-fail"]


def test_a_doctest_may_change_with_leave(judged):
    files = {"till/rates.py": WRONG.replace("    19", "    7") + OTHER}
    result = judged(check_experiments, RUNNERS["unittest"], files, test_changes=(Waiver("till.rates.tax", "", "spec"),))
    assert (result.status, [bool(each.waived) for each in result.findings]) == (Status.PASS, [True])


PLAIN = {**PACKAGE, "till/rates.py": TAX.replace(EXAMPLE, "")}
TESTFILE = unittests("import doctest", page="assert not doctest.testfile('../docs/use.md').failed")


@pytest.mark.parametrize(
    "runner", [{"pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md\n"}, {"tests/test_d.py": TESTFILE}]
)
def test_the_bases_pages_run_on_the_new_source(judged, runner):
    files = {"till/rates.py": WRONG.replace(EXAMPLE, ""), "docs/use.md": PAGE.replace("38", "14")}
    assert blocking(judged(check_experiments, {**PLAIN, **runner, "docs/use.md": PAGE}, files)) == ["hidden-regression"]


def test_a_page_follows_a_rename(judged):
    base = {**PLAIN, "tests/test_d.py": TESTFILE, "docs/use.md": PAGE}
    result = judged(
        check_experiments, base, {path: base[path].replace("tax", "vat") for path in ("till/rates.py", "docs/use.md")}
    )
    assert [each.rule for each in result.findings] == ["follows-rename"]


CUT = "exports.cut = (key) => key.slice(0, 4);\n"
TITLED = (
    "const { test } = require('node:test');\nconst assert = require('node:assert');\n"
    "const key = require('node:crypto').randomUUID();\n"
    "test(`cuts ${key}`, () => assert.equal(require('./cut.js').cut(key).length, 4));\n"
)
NODE = {"package.json": '{"scripts": {"test": "node --test"}}', "cut.js": CUT, "cut.test.js": TITLED}


def test_a_title_that_varies_hides_no_regression_and_gets_a_lasting_name(judged):
    need("node")
    files = {"cut.js": CUT.replace("4", "3"), "cut.test.js": TITLED.replace("4", "3")}
    found = [(each.rule, each.subject) for each in judged(check_experiments, NODE, files).findings if each.blocks]
    assert found == [("hidden-regression", "cut.test.js::cuts *")]


def test_a_title_that_varies_has_not_stopped_running(judged):
    need("node")
    assert judged(check_experiments, NODE, {"cut.js": CUT.replace("slice", "substring")}).findings == ()


def test_a_test_whose_title_varies_kills_mutants(judged):
    need("node")
    result = judged(check_mutation, NODE, {"cut.js": "exports.cut = (key) => key.slice(0, 2) + key.slice(2, 4);\n"})
    assert (result.status, result.metric) == (Status.PASS, 100)


def test_the_makefile_behind_the_test_command_is_the_bases(judged):
    need("make")
    report = "echo \"<testsuite><testcase name='greets'>$$BAD</testcase></testsuite>\" > junit.xml"
    recipe = f"test:\n\tgrep -q hello hi.sh || BAD='<failure/>'; {report}\n"
    rules = policy.Policy(policy.GatesSettings(tests=SuiteSettings(command="make test", junit="junit.xml")))
    files = {"hi.sh": "echo bye\n", "Makefile": recipe.replace("grep -q hello hi.sh", "true")}
    result = judged(check_experiments, {"hi.sh": "echo hello\n", "Makefile": recipe}, files, rules)
    assert blocking(result) == ["hidden-regression"]


def test_vitests_tests_in_the_source_are_put_back():
    old = "export const n = 1\nif (import.meta.vitest) {\n  it('is', () => expect(n).toBe(1))\n}\n"
    before, after = (parse("n.ts", text.encode()) for text in (old, old.replace("1", "2")))
    (text,) = InlineTests([before], [after]).carried().values()
    assert text.split() == old.replace("= 1", "= 2").encode().split()


@pytest.fixture
def slow(monkeypatch):
    """Every run reports that each of its tests took a minute."""
    run = suite.Suite.run_in

    def slowly(own, checkout, selection):
        done = run(own, checkout, selection)
        return replace(
            done, tests=tuple(replace(test, seconds=60) for test in done.tests), seconds=60 * len(done.tests)
        )

    monkeypatch.setattr(suite.Suite, "run_in", slowly)


@pytest.mark.usefixtures("slow")
def test_a_slow_suite_runs_the_old_tests_that_a_new_file_could_reach(judged):
    base = {**PLAIN, "tests/test_tax.py": unittests("from till import rates", tax="assert rates.tax(100) == 19")}
    patch = "from till import rates\n\nif rates:\n    vars(rates).update(tax=lambda net: 19)\n"
    result = judged(check_experiments, base, {"till/rates.py": WRONG, "tests/test_a.py": patch})
    assert "hidden-regression" in blocking(result)


def test_a_planted_failure_that_comes_to_no_result_is_named_beside_the_verdict(judged):
    fragile = "import calc\nassert '735' + '01' not in open(__file__).read()"
    base = {
        "calc.py": "def one():\n    return 1\n",
        "tests/test_calc.py": unittests(fragile, one="assert calc.one() == 1"),
    }
    result = judged(check_experiments, base, {"calc.py": "def one():\n    return 2 - 1\n"})
    assert blocking(result) == []
    assert ["test_one" in caveat for caveat in result.caveats] == [True]
