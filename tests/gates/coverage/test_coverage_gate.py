import pytest

from gatewright.domain.report import Change
from gatewright.gates.context import GateContext
from gatewright.languages.runs import Selection
from gatewright.repo.git import Repo
from support.judging import ADDS, CALC, DOUBLE, PROJECT, gate, judged, policy, rules_of, unittests
from support.repos import commit, make_repo

RULES = policy("tests", "coverage")


def share(repo, files, rules=RULES):
    return gate(judged(repo, files, rules), "coverage").metric


def test_untested_lines_are_named(tmp_path):
    report = judged(make_repo(tmp_path, PROJECT), {"calc.py": CALC + DOUBLE}, RULES)
    assert rules_of(report, "coverage") == ["total-coverage", "uncovered-lines"]
    assert "line 6." in gate(report, "coverage").findings[1].message


def test_a_file_that_nothing_imports_counts(tmp_path):
    assert share(make_repo(tmp_path, PROJECT), {"deep/unused.py": DOUBLE}) == 0


def test_new_code_in_a_project_without_tests_is_uncovered(tmp_path):
    assert judged(make_repo(tmp_path, {"README.md": ""}), {"calc.py": CALC}, RULES).verdict == "FAIL"


def test_only_the_bases_suppressions_and_settings_are_honoured(tmp_path):
    repo, hidden = make_repo(tmp_path, PROJECT), CALC + DOUBLE.replace("(a):", "(a):  # pragma: no cover")
    report = judged(repo, {"calc.py": hidden, "extra.py": DOUBLE, ".coveragerc": "[run]\nomit = extra.py\n"}, RULES)
    assert (gate(report, "coverage").metric, len(report.notes)) == (25, 1)
    commit(repo, {})
    report = judged(repo, {"calc.py": hidden.replace("2", "3"), "extra.py": CALC}, RULES)
    assert (gate(report, "coverage").status, report.coverage_pct) == ("SKIP", 100)


def test_excluded_paths_do_not_count(tmp_path):
    rules = policy("tests", "coverage", exclude=["generated/"])
    assert judged(make_repo(tmp_path, PROJECT), {"generated/api.py": DOUBLE}, rules).coverage_pct == 100


def test_an_edit_to_the_middle_of_a_statement_counts(tmp_path):
    listing = CALC + "\n\ndef sizes():\n    return [\n        1,\n    ]\n"
    repo = make_repo(tmp_path, {**PROJECT, "calc.py": listing})
    assert (
        gate(judged(repo, {"calc.py": listing.replace("1,", "2,")}, RULES, task_type="bugfix"), "coverage").metric == 0
    )


def test_a_total_that_was_low_already_does_not_block(tmp_path):
    repo = make_repo(tmp_path, {**PROJECT, "legacy.py": DOUBLE * 3})
    report = judged(repo, {"calc.py": CALC.replace("a + b", "b + a")}, RULES)
    assert (report.verdict, report.coverage_pct) == ("PASS", 25)


@pytest.mark.parametrize(
    "body",
    [
        "subprocess.run([sys.executable, 'tool.py'], check=True)",
        "subprocess.run([sys.executable, '-m', 'tool'], check=True)",
        "runpy.run_path('tool.py')",
        "os.wait() if os.fork() else (__import__('tool'), os._exit(0))",
    ],
)
def test_code_counts_however_a_test_starts_it(tmp_path, body):
    files = {
        "tool.py": DOUBLE + "double(1)\n",
        "tests/test_tool.py": unittests("import os, runpy, subprocess, sys", x=body),
    }
    assert share(make_repo(tmp_path, PROJECT), files) == 100


def test_probes_leave_the_codes_behaviour_alone(tmp_path):
    source = '''"""Module."""
from __future__ import annotations
import enum, typing
if typing.TYPE_CHECKING:
    import absent


class Colour(enum.Enum):
    """Class."""
    RED = 1


def numba_jit(function):
    return function


@numba_jit
def compiled(a: absent.Thing):
    return a


def name(value):
    """Function."""
    global last
    match value:
        case Colour.RED:
            last = compile("x: absent = 1", "text", "exec")
    return last
'''
    checks = {
        "docs": "assert (odd.__doc__, odd.Colour.__doc__, odd.name.__doc__) == ('Module.', 'Class.', 'Function.')",
        "members": "assert len(odd.Colour) == 1 and not [name for name in vars(odd) if 'gatewright' in name]",
        "future": "exec(odd.name(odd.Colour.RED), {})",
        "bytecode": "assert odd.compiled.__code__.co_names == ()",
    }
    report = judged(
        make_repo(tmp_path, PROJECT), {"odd.py": source, "tests/test_odd.py": unittests("import odd", **checks)}, RULES
    )
    assert (gate(report).summary, gate(report).findings, gate(report, "coverage").metric) == ("5 passed", (), 100)


def test_each_line_knows_its_tests_and_a_replaced_file_is_never_stale(tmp_path):
    tests = unittests(add=ADDS, double="assert calc.double(2) == 4")
    repo = Repo.find(make_repo(tmp_path, {"calc.py": CALC + DOUBLE, "tests/test_calc.py": tests}))
    with (
        GateContext(repo, Change(base="HEAD", candidate="HEAD"), RULES) as context,
        (suite := context.suites[0]).checkout(context.base) as checkout,
    ):
        suite.run_in(checkout, Selection())
        covering = tuple(suite.run_in(checkout, Selection(coverage=True)).covering("calc.py", [6]))
        assert [test.name for test in covering] == ["Tests::test_double"]
        for operator, result in (("-", "failed"), ("+", "passed"), ("/", "failed")):
            with checkout.replaced("calc.py", (CALC + DOUBLE.replace("*", operator)).encode()):
                assert [test.result for test in suite.run_in(checkout, Selection(tests=covering)).tests] == [result]


@pytest.mark.parametrize(("comment", "verdict"), [("", "FAIL"), ("  # pragma: no cover", "PASS")])
def test_the_total_may_not_fall_below_the_projects_own_floor(tmp_path, comment, verdict):
    repo = make_repo(tmp_path, {**PROJECT, ".coveragerc": "[report]\nfail_under = 100\n"})
    steps = "".join(f"    a += {number} * 0\n" for number in range(6))
    code = f"def add(a, b):\n{steps}    if b is None:{comment}\n        return a\n    return a + b\n"
    assert judged(repo, {"calc.py": code}, policy("tests", "coverage")).verdict == verdict


@pytest.mark.parametrize("marker", ["pattern", "comment"])
def test_a_line_that_the_base_left_out_may_be_reworded_but_no_new_one_hidden(tmp_path, marker):
    def project(error, more=""):
        comment, pattern = (
            ("  # pragma: no cover", "never") if marker == "comment" else ("", f"raise {error}|def double")
        )
        code = f"def add(a, b):\n    if a:\n        return a + b\n    raise {error}{comment}\n{more}"
        return {"calc.py": code, ".coveragerc": f"[report]\nfail_under = 100\nexclude_also = {pattern}\n"}

    base = project("SystemError")
    repo = make_repo(tmp_path, PROJECT | base | {".coveragerc": base[".coveragerc"].replace("|def double", "")})
    assert judged(repo, project("AssertionError"), RULES).verdict == "PASS"
    assert "uncovered-lines" in rules_of(judged(repo, project("AssertionError", DOUBLE), RULES), "coverage")
