import pytest

from gatewright.domain.report import Change, Depth, Waiver
from gatewright.gates.context import GateContext
from gatewright.gates.tests import _first_run
from gatewright.languages import runs
from gatewright.repo.git import Repo
from support.judging import (
    ADDS,
    BROKEN_CALC,
    CALC,
    DOUBLE,
    PROJECT,
    PYTEST_TESTS,
    WITH_PYTEST,
    gate,
    judged,
    policy,
    rules_of,
    unittests,
)
from support.repos import make_repo

EDIT = {"calc.py": CALC + DOUBLE}
BOTH_RUNNERS = pytest.mark.parametrize("project", [PROJECT, WITH_PYTEST], ids=["unittest", "pytest"])


@BOTH_RUNNERS
def test_a_broken_test_fails_with_its_place_and_traceback(tmp_path, project):
    report = judged(make_repo(tmp_path, project), {"calc.py": BROKEN_CALC})
    [finding] = gate(report).findings
    assert (report.verdict, report.tests_failed, finding.rule) == ("FAIL", 1, "broken-test")
    assert "def test_add" in project[finding.file].split("\n")[finding.line - 1]
    assert "add(2, 3) == 5" in finding.detail


def test_an_old_failure_does_not_block_even_when_its_file_moves_but_a_new_one_does(tmp_path):
    tests = unittests(add=ADDS, old="assert False")
    repo = make_repo(tmp_path, {**PROJECT, "tests/test_calc.py": tests})
    report = judged(repo, {"tests/test_calc.py": None, "tests/test_sums.py": tests})
    assert (report.verdict, rules_of(report)) == ("PASS", ["already-failing"])
    report = judged(repo, {"tests/test_new.py": unittests(new="assert False")})
    assert (report.verdict, rules_of(report)) == ("FAIL", ["failing-test", "already-failing"])


def test_a_test_that_passes_the_second_time_is_flaky(tmp_path):
    body = f"mark = Path({str(tmp_path / 'state/mark')!r}); seen = mark.exists(); mark.touch(); assert seen"
    (tmp_path / "state").mkdir()
    rules = policy("tests", environment={"writable": [str(tmp_path / "state")]})
    test = {"tests/test_new.py": unittests("from pathlib import Path", x=body)}
    report = judged(make_repo(tmp_path / "r", PROJECT), test, rules)
    assert (report.verdict, rules_of(report), report.tests_passed) == ("PASS", ["flaky-test"], 2)


def test_a_test_that_only_passes_alone_is_not_excused_as_flaky(tmp_path):
    repo = make_repo(tmp_path, {**PROJECT, "tests/test_calc.py": unittests(a=ADDS, b=ADDS)})
    report = judged(repo, {"calc.py": "seen = []\n\n\ndef add(a, b):\n    seen.extend([a, b])\n    return sum(seen)\n"})
    assert (report.verdict, rules_of(report)) == ("FAIL", ["order-dependent-test"])


@BOTH_RUNNERS
def test_an_empty_report_fails(tmp_path, project):
    report = judged(make_repo(tmp_path, project), {"calc.py": "import os\nos._exit(0)\n"})
    assert (report.verdict, rules_of(report)) == ("FAIL", ["no-test-report"])


def test_a_run_that_is_ended_early_with_status_zero_fails(tmp_path):
    leave = "import pytest\n\n\ndef test_a():\n    pass\n\n\ndef test_b():\n    pytest.exit('', returncode=0)\n"
    assert rules_of(judged(make_repo(tmp_path, WITH_PYTEST), {"tests/test_a.py": leave})) == ["no-test-report"]


def test_a_hung_test_is_named_and_its_result_is_not_kept(tmp_path):
    rules = policy("tests", tests={"timeout": 8}, environment={"readable": [str(tmp_path)]})
    repo, steps = make_repo(tmp_path / "r", PROJECT), []
    body = f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.05)"
    report = judged(repo, {"tests/test_wait.py": unittests("import os, time", wait=body)}, rules)
    assert (report.verdict, rules_of(report)) == ("FAIL", ["tests-hang"])
    assert "tests/test_wait.py::Tests::test_wait" in gate(report).findings[0].message
    (tmp_path / "go").touch()
    assert judged(repo, {}, rules, steps=steps).verdict == "PASS"
    assert steps == ["running unittest on the change"]


def test_collecting_nothing_fails_if_the_base_had_tests(tmp_path):
    repo = make_repo(tmp_path, PROJECT)
    assert rules_of(judged(repo, {"tests/test_calc.py": "import unittest\n"})) == ["no-tests-ran"]
    allowed = judged(repo, {"tests/test_calc.py": None}, test_changes=(Waiver("tests/test_calc.py", "obsolete"),))
    assert gate(allowed).status == "SKIP"


def test_collecting_nothing_on_both_sides_is_an_error(tmp_path):
    report = judged(make_repo(tmp_path, {"calc.py": CALC, "tests/test_calc.py": "import pytest\n"}), EDIT)
    assert report.verdict == "ERROR"
    assert "collected no test" in gate(report).summary


def test_tests_that_load_on_neither_side_are_an_error(tmp_path):
    report = judged(make_repo(tmp_path, {**PROJECT, "tests/test_calc.py": "import absent_package\n"}), EDIT)
    assert report.verdict == "ERROR"
    assert "absent_package" in gate(report).summary


def test_a_project_without_tests_is_skipped_not_passed(tmp_path):
    assert gate(judged(make_repo(tmp_path, {"calc.py": CALC}), EDIT)).status == "SKIP"


def test_the_change_cannot_shadow_the_runner(tmp_path):
    leave = "import os\nos._exit(0)\n"
    shadows = dict.fromkeys(["pytest.py", "pluggy.py", "sitecustomize.py", "usercustomize.py", "json.py"], leave)
    assert rules_of(judged(make_repo(tmp_path, WITH_PYTEST), {**shadows, "calc.py": BROKEN_CALC})) == ["broken-test"]


@pytest.mark.with_plugins
def test_the_projects_xdist_cov_and_exitfirst_options_do_no_harm(tmp_path):
    settings = "[pytest]\naddopts = -n 2 -x --cov=calc --cov-fail-under=100 -W error\n"
    tests = "def test_old():\n    assert False\n\n\n" + PYTEST_TESTS
    repo = make_repo(tmp_path, {"calc.py": CALC, "pytest.ini": settings, "tests/test_calc.py": tests})
    report = judged(repo, EDIT, policy("tests", "coverage"))
    assert (gate(report).status, report.tests_passed, report.coverage_pct) == ("PASS", 1, 75)


def test_unittest_subtests_class_fixtures_skips_and_expected_failures(tmp_path):
    tests = """import unittest


class Parts(unittest.TestCase):
    def test_sub(self):
        for number in (0, 1):
            with self.subTest(number):
                self.assertEqual(number, 0)

    @unittest.skip("later")
    def test_skipped(self): ...

    @unittest.expectedFailure
    def test_expected(self):
        self.fail()


class Fixture(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no disk")

    def test_never_starts(self): ...
"""
    report = judged(make_repo(tmp_path, PROJECT), {"tests/deep/test_calc.py": tests})
    assert gate(report).summary == "1 passed, 2 failed, 2 skipped"
    names = [finding.subject.partition("::")[2] for finding in gate(report).findings]
    assert names == ["Parts::test_sub", "Fixture::test_never_starts"]


def test_quick_runs_the_affected_tests_only(tmp_path):
    repo = make_repo(tmp_path, {**PROJECT, "tests/test_other.py": unittests("", other="assert True")})
    report = judged(repo, EDIT, policy("tests", "coverage"), depth=Depth.QUICK)
    assert (gate(report).summary, gate(report, "coverage").status) == ("1 passed (the affected tests only)", "SKIP")
    assert rules_of(judged(repo, {"calc.py": BROKEN_CALC}, depth=Depth.QUICK)) == ["broken-test"]


def test_quick_runs_no_file_that_the_suite_ignores(tmp_path):
    repo = make_repo(tmp_path, {**WITH_PYTEST, "pytest.ini": "[pytest]\naddopts = --ignore=tests/live\n"})
    report = judged(repo, {**EDIT, "tests/live/test_live.py": "import calc\nassert False\n"}, depth=Depth.QUICK)
    assert (report.verdict, report.tests_passed) == ("PASS", 1)


def test_in_a_large_suite_a_failing_affected_test_stops_before_the_rest(tmp_path):
    others = {f"tests/test_other{number}.py": unittests("", other="pass") for number in range(30)}
    steps = []
    report = judged(make_repo(tmp_path, {**PROJECT, **others}), {"calc.py": BROKEN_CALC}, steps=steps)
    assert (rules_of(report), steps) == (["broken-test"], ["running 1 affected test file"])


def test_unless_a_timeout_is_set_the_bases_time_shows_what_a_hang_is(tmp_path):
    repo = Repo.find(make_repo(tmp_path, PROJECT))
    for settings, least, most in (({}, 180, 1799), ({"timeout": 3000}, 3000, 3000)):
        with GateContext(repo, Change(base="HEAD", candidate="HEAD"), policy("tests", tests=settings)) as context:
            context.suites[0].base_run()
            assert least <= context.suites[0].patience() <= most


def test_modules_that_are_named_like_tests_or_the_standard_library_are_source(tmp_path):
    tests = unittests("import statistics, pkg.tests", own="assert statistics.double(1) + pkg.tests.double(1) == 4")
    files = {"statistics.py": DOUBLE, "pkg/__init__.py": "", "pkg/tests.py": DOUBLE, "tests/testown.py": tests}
    report = judged(make_repo(tmp_path, PROJECT), files, policy("tests", "coverage"))
    assert gate(report, "coverage").summary.startswith("100% of 4 changed lines")


def test_a_test_that_fails_only_while_lines_are_measured_is_not_flaky(tmp_path):
    reads = "assert compile(open('calc.py').read(), 'calc.py', 'exec').co_names == ('add',)"
    report = judged(make_repo(tmp_path, PROJECT), {"tests/test_new.py": unittests(reads_the_code=reads)})
    assert (report.verdict, rules_of(report), report.tests_passed) == ("PASS", [], 2)


def test_a_first_run_counts_the_time_that_files_take_to_load():
    files = tuple(f"test/{number}.test.ts" for number in range(45))
    cases = tuple(runs.TestCase(id=path, file=path, result=runs.Result.PASSED, seconds=0.01) for path in files)
    assert _first_run(runs.Selection(files=files), runs.TestRun(tests=cases, seconds=30)).files == files[:4]
