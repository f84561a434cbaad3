"""What real runners make of a blind tester's files."""

import pytest

from gatewright.domain.report import Change
from gatewright.domain.sprint.blind import BlindTest, Outcome
from gatewright.gates.blind_tests import run_blind
from gatewright.gates.context import GateContext
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from support.judging import ADDS, PROJECT, policy, unittests
from support.languages import package, use_go
from support.repos import make_repo, need, write

NODE = """const test = require("node:test");
const assert = require("node:assert");
const calc = require("../calc.js");

// @covers AC-1
test("right", () => assert.equal(calc.add(1, 2), 3));
test("wrong", () => assert.equal(calc.add(1, 2), 4));
test("miscall", () => calc.plus(1, 2));
test("inside", () => calc.odd());
"""
GO = """package calc

import "testing"

// @covers AC-1
func TestRight(t *testing.T) { if Add(1, 2) != 3 { t.Fatal() } }

func TestWrong(t *testing.T) { if Add(1, 2) != 4 { t.Fatal() } }
"""
NODE_BASE = {
    "package.json": package("node --test"),
    "calc.js": "exports.add = (a, b) => a + b;\nexports.odd = () => no;\n",
}
GO_BASE = {"go.mod": "module calc\n\ngo 1.19\n", "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n"}


def tried(folder, base, path, text, sound=(), more=(), withheld=()):
    make_repo(folder, base)
    write(folder, {path: text, **dict(more)})
    with GateContext(Repo.find(folder), Change(base="HEAD", candidate=working_tree(folder)), policy()) as context:
        given = context.candidate.with_files({name: code.encode() for name, code in dict(withheld).items()})
        return run_blind(context, [path, *dict(more)], ["AC-1"], sound, lambda: given.id)


@pytest.mark.parametrize(
    ("program", "base", "path", "text", "outcomes"),
    [
        ("node", NODE_BASE, "test/b.test.js", NODE, "passed failed broken failed"),
        ("go", GO_BASE, "b_test.go", GO, "passed failed"),
        ("go", GO_BASE, "b_test.go", GO.replace("Add(1, 2) != 4", "Add(1) != 4"), "broken"),
    ],
    ids=["node", "go", "go that does not compile"],
)
def test_a_wrong_call_is_told_from_a_wrong_answer(tmp_path, monkeypatch, program, base, path, text, outcomes):
    use_go(monkeypatch) if program == "go" else need(program)
    tests = tried(tmp_path, base, path, text)
    assert [test.outcome for test in tests] == outcomes.split()
    assert [bool(test.criteria) for test in tests] == [test.outcome is Outcome.PASSED for test in tests]
    assert all(test.written_as or test.id == path for test in tests)


@pytest.mark.parametrize(
    ("program", "base", "path", "text"),
    [
        ("git", PROJECT, "tests/checks.py", unittests(a="self.assertEqual(1, 2)")),
        ("git", PROJECT, "tests/test_b.py", unittests(a="self.skipTest(''); self.assertEqual(1, 2)")),
        ("node", NODE_BASE, "b.checks.js", NODE),
        ("go", GO_BASE, "b_test.go", f"//go:build slow\n\n{GO}"),
    ],
    ids=["misnamed", "skipped", "node", "go behind a tag"],
)
def test_a_file_of_which_no_test_runs_is_named(tmp_path, monkeypatch, program, base, path, text):
    use_go(monkeypatch) if program == "go" else need(program)
    assert [(test.id, test.outcome) for test in tried(tmp_path, base, path, text)] == [(path, Outcome.UNRUN)]


@pytest.mark.parametrize(
    ("program", "base", "source", "code", "path", "text"),
    [
        (
            "git",
            PROJECT,
            "calc.py",
            "import os\ndef add(a, b):\n    os._exit(1)\n",
            "tests/test_b.py",
            unittests(a=ADDS),
        ),
        ("node", NODE_BASE, "calc.js", "exports.add = () => process.exit(1);\n", "test/b.test.js", NODE),
    ],
    ids=["python", "node"],
)
def test_code_that_ends_the_process_is_no_mistake_of_the_testers(tmp_path, program, base, source, code, path, text):
    need(program)
    tests = tried(tmp_path, base | {source: code}, path, text, withheld={source: base[source]})
    assert [(test.id, test.outcome) for test in tests] == [(path, Outcome.FAILED)]


def test_helpers_and_shared_cases_need_not_run_by_themselves(tmp_path):
    text = "import unittest\nfrom tests.cases import Cases\n\nclass Tests(Cases, unittest.TestCase):\n    pass\n"
    more = {
        "tests/cases.py": "class Cases:\n    def test_a(self):\n        self.assertEqual(1, 1)\n",
        "tests/fixtures.py": "def test_client():\n    return 1\n",
        "tests/data.json": "[]",
    }
    assert Outcome.UNRUN not in [test.outcome for test in tried(tmp_path, PROJECT, "tests/test_b.py", text, more=more)]


@pytest.mark.parametrize("text", [unittests("import gone", a="pass"), unittests(a="self.skipTest('')")])
def test_one_that_has_stood_fails_if_it_no_longer_runs(tmp_path, text):
    stood = BlindTest("tests/test_b.py::Tests::test_a", "tests/test_b.py", Outcome.FAILED)
    [test] = tried(tmp_path, PROJECT, stood.file, text, [stood])
    assert (test.id, test.outcome) == (stood.id, Outcome.FAILED)
