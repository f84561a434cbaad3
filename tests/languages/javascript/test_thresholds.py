"""A coverage threshold that the project's own test command enforces."""

import json

import pytest

from support.judging import gate, judged, policy, rules_of
from support.languages import TOOLS, give_node_modules, package, use_node
from support.repos import make_repo, need

CODE = "exports.fee = (cents) => cents / 50;\n"
# Every line runs, and one branch does not.
CAPPED = "exports.fee = (cents) => (cents > 5000 ? 100 : cents / 50);\n"
ASSERTS = "() => require('assert').equal(require('./fee.js').fee(1000), 20)"
FOR_NODE = {"fee.js": CODE, "fee.test.js": f"require('node:test')('fee', {ASSERTS});\n"}
RULES = policy("tests", "coverage")


def with_c8(folder, script, files=None):
    need("mocha")
    make_repo(
        folder, {**FOR_NODE, "package.json": package(script, ["c8"]), ".gitignore": "node_modules\n", **(files or {})}
    )
    (folder / "node_modules").symlink_to(TOOLS / "runners/node_modules")
    return folder


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("c8 --100 node --test", {}),
        ("c8 node --test", {".c8rc.json": json.dumps({"check-coverage": True, "branches": 100})}),
    ],
)
def test_a_branch_that_no_test_takes_fails_as_it_does_for_the_project(tmp_path, script, files):
    assert rules_of(judged(with_c8(tmp_path, script, files), {"fee.js": CAPPED}, RULES), "coverage") == [
        "total-coverage"
    ]


def test_the_tools_own_comments_are_honoured(tmp_path):
    change = {"fee.js": f"/* c8 ignore next */\n{CAPPED}"}
    assert gate(judged(with_c8(tmp_path, "c8 --100 node --test"), change, RULES), "coverage").status == "PASS"


def test_a_threshold_that_the_base_misses_too_is_not_the_changes_fault(tmp_path):
    repo = with_c8(tmp_path, "c8 --100 node --test", {"fee.js": CAPPED})
    assert judged(repo, {"fee.js": CAPPED.replace("5000", "6000")}, RULES).verdict == "PASS"


def test_a_script_that_fails_before_it_measures_leaves_a_caveat(tmp_path):
    files = {"lint.js": "console.log('old.js: too long'); process.exit(1);\n"}
    report = judged(with_c8(tmp_path, "node lint.js && c8 --100 node --test", files), {"fee.js": CAPPED}, RULES)
    assert gate(report, "coverage").caveats


@pytest.mark.parametrize(("script", "verdict"), [("jest --coverage", "FAIL"), ("jest", "PASS")])
def test_jests_threshold_counts_only_where_the_script_measures(tmp_path, script, verdict):
    manifest = package(script, ["jest"], jest={"coverageThreshold": {"global": {"branches": 100}}})
    make_repo(tmp_path, {"fee.js": CODE, "fee.test.js": f"test('fee', {ASSERTS});\n", "package.json": manifest})
    give_node_modules(tmp_path)
    assert judged(tmp_path, {"fee.js": CAPPED}, RULES).verdict == verdict


def test_the_threshold_of_node_itself(tmp_path, monkeypatch):
    use_node("newer", monkeypatch)
    script = "node --test --experimental-test-coverage --test-coverage-branches=100"
    make_repo(tmp_path, {**FOR_NODE, "package.json": package(script)})
    assert rules_of(judged(tmp_path, {"fee.js": CAPPED}, RULES), "coverage") == ["total-coverage"]
