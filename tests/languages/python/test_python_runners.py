import pytest

from gatewright.languages.runs import Selection
from support.judging import gate, judged
from support.languages import results, suite_of
from support.repos import make_repo


def settings(options):
    return {"pytest.ini": f"[pytest]\naddopts = {options}\n"}


def test_a_run_that_pytest_fails_with_no_failed_test_has_failed(tmp_path):
    repo = make_repo(tmp_path, settings("--max-warnings=0"))
    result = gate(judged(repo, {"test_a.py": "import warnings\ndef test_a(): warnings.warn('old')\n"}))
    assert result.status == "FAIL"
    assert "pytest exited with 6" in result.findings[0].detail


def test_an_earlier_run_holds_no_test_back_and_a_subtest_passes_none(tmp_path):
    tests = """import pytest
def test_a(): assert False
def test_b(subtests):
    with subtests.test(): pass
    pytest.skip()
"""
    files = settings("--lf --stepwise-skip") | {"test_a.py": tests}
    with suite_of(tmp_path, files) as suite, suite.checkout(suite.project.candidate) as checkout:
        first, second = results(suite.run_in(checkout, Selection())), results(suite.run_in(checkout, Selection()))
    assert first == second == {"test_a.py::test_a": "failed", "test_a.py::test_b": "skipped"}


def test_tests_that_xdist_gives_up_on_are_missed(tmp_path):
    tests = "import os\ndef test_a(): os._exit(0)\ndef test_b(): pass\n"
    with suite_of(tmp_path, settings("-n1 --max-worker-restart=0") | {"test_a.py": tests}) as suite:
        assert "1 test that it never ran" in suite.run(suite.project.candidate, Selection()).problem.text


def test_the_hooks_of_benchmarks_with_no_tests_are_not_loaded(tmp_path):
    files = {"tests/test_a.py": "def test_a(): pass\n", "bench/conftest.py": "def pytest_of_a_missing_plugin(): ...\n"}
    with suite_of(tmp_path, files) as suite:
        run = suite.candidate_run()
    assert not run.problem and [test.result for test in run.tests] == ["passed"]


def test_a_skip_says_its_reason_and_no_more(tmp_path):
    tests = "import pytest\ndef test_a(): pytest.skip()\ndef test_b(): pytest.skip('no screen')\n"
    with suite_of(tmp_path, {"test_a.py": tests}) as suite:
        assert [test.message for test in suite.candidate_run().tests] == ["", "no screen"]


def test_a_skip_beside_a_test_that_is_named_test_case(tmp_path):
    tests = """import unittest
class Keys(unittest.TestCase):
    def test_case(self): pass
    def test_locale(self): self.skipTest("no locale")
    def test_parts(self):
        with self.subTest(part=1): self.skipTest("no part")
"""
    with suite_of(tmp_path, {"test_a.py": tests}) as suite:
        run = suite.candidate_run()
    assert not run.problem and [test.result for test in run.tests] == ["passed", "skipped", "skipped"]


def test_a_failed_class_tear_down_reaches_tests_with_ids_of_their_own(tmp_path):
    tests = """import unittest
class Named(unittest.TestCase):
    def id(self): return "own"
    def test_a(self): pass
    @classmethod
    def tearDownClass(cls): raise OSError
"""
    with suite_of(tmp_path, {"test_a.py": tests}) as suite:
        assert results(suite.run(suite.project.candidate, Selection())) == {"test_a.py::own": "failed"}


@pytest.mark.parametrize(
    ("tests", "runner"),
    [
        ("class TestOld(object): ...", "pytest"),
        ("class TestMixin: ...\nclass Real(TestMixin, unittest.TestCase): ...\ndef test_suite(): ...", "unittest"),
    ],
)
def test_the_style_of_the_tests_chooses_the_runner(tmp_path, tests, runner):
    with suite_of(tmp_path, {"test_a.py": tests}) as suite:
        assert suite.toolchain.runner == runner
