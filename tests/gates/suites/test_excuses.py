"""What fails on both trees, what only seems flaky, and what the machine did."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from gatewright.domain.report import Change, Waiver
from gatewright.gates.runner import baseline, judge
from gatewright.repo.git import Repo
from gatewright.workspace.trees import Tree
from support.judging import ADDS, CALC, DOUBLE, PROJECT, WITH_PYTEST, gate, judged, policy, rules_of, unittests
from support.languages import give_node_modules, package, use_node
from support.repos import git, make_repo, need

EDIT = {"calc.py": CALC + DOUBLE}
HALF = "\n\ndef half(a):\n    return a // 2\n"
NODE = "const test = require('node:test'), assert = require('node:assert'), calc = require('../calc.js');\n"
JS = "exports.add = (a, b) => a + b;\nexports.half = (a) => a >> 1;\n"


def with_test(body, imports="import calc", **more):
    return {**PROJECT, "tests/test_more.py": unittests(imports, it=body), **more}


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()


@pytest.mark.parametrize(
    ("files", "source"),
    [
        (with_test("self.assertEqual(calc.half(5), 2.5)"), "calc.py"),
        (
            {**WITH_PYTEST, "tests/test_half.py": "import calc\ndef test_half():\n    assert calc.half(5) == 2.5\n"},
            "calc.py",
        ),
        (
            {"test/a.test.js": NODE + "test('add', () => {});\ntest('half', () => assert.equal(calc.half(5), 2.5));"},
            "calc.js",
        ),
    ],
    ids=["unittest", "pytest", "node"],
)
def test_an_old_failure_is_excused_only_while_it_stays_the_same(tmp_path, files, source):
    code = CALC + HALF if source == "calc.py" else JS
    repo = make_repo(tmp_path, {**files, source: code})
    report = judged(repo, {source: "\n\n\n" + code})
    assert (report.verdict, rules_of(report), len(report.caveats)) == ("PASS", ["already-failing"], 1)
    assert report.caveats[0].startswith("1 test failed on both trees")
    worse = {source: code.replace("a // 2", "a * 2").replace("a >> 1", "a * 2")}
    report = judged(repo, worse)
    assert (report.verdict, rules_of(report)) == ("FAIL", ["another-failure"])
    assert judged(repo, {}, test_changes=(Waiver(gate(report).findings[0].subject, "half done"),)).verdict == "PASS"


def test_the_same_words_at_an_earlier_line_are_another_failure(tmp_path):
    body = "self.assertTrue(calc.half(4) == 2)\n        self.assertTrue(calc.half(5) == 2.5)"
    repo = make_repo(tmp_path, with_test(body) | {"calc.py": CALC + HALF})
    assert rules_of(judged(repo, {"calc.py": CALC + HALF.replace("//", "*")})) == ["another-failure"]


def test_a_second_subtest_that_fails_is_not_hidden_by_the_first(tmp_path):
    body = "for a in (5, 4):\n            with self.subTest(a): self.assertEqual(calc.half(a), a / 2)"
    repo = make_repo(tmp_path, with_test(body) | {"calc.py": CALC + HALF})
    assert rules_of(judged(repo, {"calc.py": CALC + HALF.replace("a // 2", "(a - 1) // 2")})) == ["another-failure"]


def test_a_failure_that_words_itself_anew_each_time_is_still_the_same(tmp_path):
    repo = make_repo(tmp_path, with_test("self.assertEqual(random.random(), object())", "import random"))
    assert rules_of(judged(repo, EDIT)) == ["already-failing"]


def test_an_old_failing_test_hides_no_error_outside_the_tests(tmp_path):
    hook = (
        "import calc\n\ndef pytest_sessionfinish(session):\n"
        "    for name in sorted(set(dir(calc)) & {'half', 'double'}):\n"
        "        print(f'\\nerror: {name} has no docstring'); session.exitstatus = 1\n"
    )
    old = {"conftest.py": hook, "tests/test_old.py": "def test_old():\n    assert False\n"}
    repo = make_repo(tmp_path / "new", WITH_PYTEST | old)
    assert rules_of(judged(repo, EDIT)) == ["failing-test", "already-failing"]
    repo = make_repo(tmp_path / "second", WITH_PYTEST | old | EDIT)
    assert judged(repo, {"calc.py": "\n" + CALC + DOUBLE}).verdict == "PASS"
    assert judged(repo, {"calc.py": CALC + DOUBLE + HALF}).verdict == "FAIL"


def test_an_old_unhandled_rejection_excuses_no_new_one(tmp_path):
    code = "export const start = () => { Promise.reject(new Error('no cache')); return 1; };\n"
    tests = (
        "import { test, expect } from 'vitest';\nimport { start } from './a.js';\n"
        "test('old', () => expect(1).toBe(2));\n"
        "test('starts', async () => { expect(start()).toBe(1); await new Promise((go) => setTimeout(go, 20)); });\n"
    )
    make_repo(
        tmp_path, {"package.json": package("vitest", ["vitest"], type="module"), "a.js": code, "a.test.js": tests}
    )
    give_node_modules(tmp_path)
    assert rules_of(judged(tmp_path, {"a.js": "\n" + code})) == ["already-failing"]
    assert (
        judged(tmp_path, {"a.js": code.replace("return", "Promise.reject(new Error('no disk')); return")}).verdict
        == "FAIL"
    )


@pytest.mark.parametrize("without", ["raise", "self.skipTest('the database is not running')"])
def test_a_pass_during_an_outage_says_so_and_is_not_kept(tmp_path, port, without):
    lines = (f"try: socket.create_connection({port}).close()", f"except OSError: {without}", "assert calc.half(4) == 2")
    body = "\n        ".join(lines)
    repo = make_repo(tmp_path, with_test(body, "import calc, socket") | {"calc.py": CALC + HALF})
    [caveat] = judged(repo, {"calc.py": CALC + HALF.replace("//", "*")}).caveats
    assert "`up`" in caveat
    with socket.create_server(port, backlog=32):
        assert rules_of(judged(repo, {})) == ["broken-test"]


@pytest.mark.parametrize("base_is_known", [True, False])
def test_a_busy_port_is_neither_the_changes_fault_nor_remembered(tmp_path, port, base_is_known):
    repo = make_repo(tmp_path, with_test(f"socket.create_server({port}).close()", "import socket"))
    assert not base_is_known or judged(repo, {"calc.py": CALC + HALF}).verdict == "PASS"
    with socket.create_server(port):
        report = judged(repo, EDIT)
    assert (report.verdict, rules_of(report)) == ("ERROR", ["not-the-change"])
    report = judged(repo, {})
    assert (report.verdict, report.tests_passed) == ("PASS", 2)


def test_runs_that_meet_on_a_port_are_tried_again_alone(tmp_path, port):
    repo = Repo.find(
        make_repo(tmp_path, with_test(f"with socket.create_server({port}): time.sleep(1)", "import socket, time"))
    )
    base = Tree(repo, repo.tree_of("HEAD"))
    trees = [base.with_files({"calc.py": f"{CALC}# {number}\n".encode()}) for number in range(2)]
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda tree: judge(repo, Change(base="HEAD", candidate=tree.id), policy("tests")), trees)
    assert [(report.verdict, report.tests_passed) for report in reports] == [("PASS", 2)] * 2


def test_a_test_may_move_a_file_of_the_project_to_a_temporary_folder(tmp_path):
    body = "os.rename('notes.txt', os.path.join(tempfile.mkdtemp(), 'aside')); assert calc.add(1, 2) == 3"
    repo = make_repo(tmp_path, with_test(body, "import calc, os, tempfile", **{"notes.txt": "kept"}))
    report = judged(repo, EDIT)
    assert (report.verdict, report.tests_passed, report.tests_failed) == ("PASS", 2, 0)


def test_a_test_that_has_rotted_since_the_base_ran_is_an_old_failure(tmp_path):
    rules = policy("tests", environment={"readable": [str(tmp_path)]})
    repo = make_repo(
        tmp_path / "r", with_test(f"assert not os.path.exists({str(tmp_path / 'expired')!r})", "import os")
    )
    assert judged(repo, {"calc.py": CALC + HALF}, rules).verdict == "PASS"
    (tmp_path / "expired").touch()
    assert rules_of(judged(repo, EDIT, rules)) == ["already-failing"]


@pytest.mark.parametrize(
    ("ignored", "needs"),
    [
        ("settings_local.py", "import settings_local"),
        ("pkg/rates.py", "from pkg import rates"),
        ("gen/", "import gen.messages"),
        ("prices.csv", "open('prices.csv')"),
    ],
)
def test_a_test_that_lacks_an_ignored_file_is_an_error_until_that_is_copied(tmp_path, ignored, needs):
    made = {ignored + "messages.py" * ignored.endswith("/"): "", ".gitignore": ignored, "pkg/__init__.py": ""}
    repo = make_repo(tmp_path, with_test(ADDS, f"import calc\n{needs}", **made))
    report = judged(repo, EDIT)
    assert (report.verdict, ignored in gate(report).summary) == ("ERROR", True)
    assert baseline(Repo.find(repo), "HEAD", policy("tests")).verdict == "ERROR"
    assert judged(repo, {}, policy("tests", environment={"copy": [ignored]})).tests_passed == 2


def test_so_is_one_in_javascript(tmp_path):
    need("node")
    tests = {"test/a.test.js": NODE + "test('a', () => {});", "test/b.test.js": NODE + "require('../config/local');"}
    make_repo(
        tmp_path, {"calc.js": JS, ".gitignore": "local.json", "config/local.json": "{}", "config/x.json": "", **tests}
    )
    assert "config/local.json" in gate(judged(tmp_path, {"calc.js": "\n" + JS})).summary


def test_a_package_that_the_person_lacks_too_is_excused_with_its_cure(tmp_path):
    report = judged(make_repo(tmp_path, with_test(ADDS, "import absent", **{".gitignore": "*.log", "a.log": ""})), EDIT)
    assert (report.verdict, "absent" in report.caveats[0], "`setup`" in report.caveats[0]) == ("PASS", True, True)


def test_a_test_that_lacks_one_of_the_persons_variables_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_REGION", "north")
    report = judged(make_repo(tmp_path, with_test("os.environ['SHOP_REGION']", "import os")), EDIT)
    assert (report.verdict, "SHOP_REGION" in gate(report).summary) == ("ERROR", True)


def test_the_checkout_has_the_tags_and_branches(tmp_path):
    asked = "subprocess.getoutput('git describe; git branch --show-current; git rev-list --count old').split()"
    repo = make_repo(tmp_path, with_test(f"assert {asked} == ['v1', 'main', '1']", "import subprocess"))
    git(repo, "tag", "-am", "First", "v1")
    git(repo, "branch", "old")
    assert gate(judged(repo, EDIT)).summary == "2 passed"


def test_what_a_failing_run_leaves_behind_does_not_make_the_test_flaky(tmp_path):
    body = "mark = Path('mark'); seen = mark.exists(); mark.touch(); assert seen"
    report = judged(make_repo(tmp_path, PROJECT), {"tests/test_new.py": unittests("from pathlib import Path", x=body)})
    assert rules_of(report) == ["failing-test"]


@pytest.mark.parametrize("version", ["machine", "newer"])
def test_an_old_failing_test_hides_no_late_throw_under_node(tmp_path, monkeypatch, version):
    use_node(version, monkeypatch)
    tests = NODE + "test('old', () => assert.fail());\ntest('add', () => assert.equal(calc.add(1, 2), 3));"
    repo = make_repo(tmp_path, {"calc.js": JS, "test/a.test.js": tests})
    late = JS.replace("a + b", "(setTimeout(() => { throw new Error('late'); }, 50), a + b)")
    assert judged(repo, {"calc.js": late}).verdict == "FAIL"


def test_a_base_that_cannot_be_set_up_lets_no_edit_of_an_old_test_through(tmp_path):
    rules = policy("tests", environment={"setup": "sh prepare.sh"})
    repo = make_repo(tmp_path, {**PROJECT, "prepare.sh": "exit 1\n"})
    report = judged(repo, {"prepare.sh": "exit 0\n"}, rules)
    assert (report.verdict, len(report.caveats)) == ("PASS", 2)
    weakened = {"tests/test_calc.py": unittests(add="pass")}
    assert judged(repo, weakened, rules).verdict == "ERROR"
    assert judged(repo, {}, rules, test_changes=(Waiver("tests/test_calc.py", "obsolete"),)).verdict == "PASS"


def test_the_call_that_fails_counts_and_the_rest_of_a_container_does_not(tmp_path):
    code = "RATES = {'de': 19}\n\n\ndef rate(code):\n    return RATES.get(code)\n"
    tests = (
        "import rates\n\ndef test_all():\n    for code in ('de', 'xx'):\n"
        "        assert rates.rate(code) is not None\n\n"
        "def test_listed():\n    assert 'xx' in sorted(rates.RATES)\n"
    )
    repo = make_repo(tmp_path, WITH_PYTEST | {"rates.py": code, "tests/test_rates.py": tests})
    assert rules_of(judged(repo, {"rates.py": code.replace("19}", "19, 'fr': 20}")})) == ["already-failing"]
    assert "another-failure" in rules_of(judged(repo, {"rates.py": code.replace("'de'", "'DE'")}))


def test_a_skip_for_want_of_an_ignored_module_is_an_error_too(tmp_path):
    files = {
        "tests/test_b.py": "import pytest\npytest.importorskip('local')\n",
        ".gitignore": "local.py",
        "local.py": "",
    }
    assert judged(make_repo(tmp_path, WITH_PYTEST | files), EDIT).verdict == "ERROR"


def test_a_pass_with_an_old_failure_is_reused_while_that_failure_stays(tmp_path):
    repo, rules = make_repo(tmp_path, with_test("assert False")), policy("tests", "mutation")
    first, steps = judged(repo, {"calc.py": CALC.replace("a + b", "b + a")}, rules), []
    assert (judged(repo, {}, rules, steps=steps), steps) == (first, [])
