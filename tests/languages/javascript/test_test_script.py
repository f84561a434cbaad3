"""Every command of package.json's test script counts."""

import json

import pytest

from gatewright.domain.report import Depth
from support.judging import gate, judged, policy, rules_of
from support.languages import package
from support.repos import make_repo, need, write

CODE = "exports.add = (a, b) => a + b;\nexports.unit = 'cent';\n"
EURO = {"calc.js": CODE.replace("cent", "euro")}
FILES = {
    "calc.js": CODE,
    "smoke.js": "require('node:assert').equal(require('./calc.js').unit, 'cent');\n",
    "test/a.test.js": "require('node:test')('add', () => require('assert').equal(require('../calc').add(1, 2), 3));",
}


def project(folder, files=None, **scripts):
    need("node")
    return make_repo(folder, {**FILES, "package.json": json.dumps({"scripts": scripts}), **(files or {})})


@pytest.mark.parametrize(
    ("scripts", "rule"),
    [
        ({"test": "node smoke.js && node --test test"}, "broken-test"),
        ({"test": "node --test test", "posttest": "npm run smoke", "smoke": "node smoke.js"}, "broken-test"),
        ({"test": "node --test test && cat calc.js | grep -q cent"}, "failing-command"),
        ({"pretest": "npm run lint", "lint": "! grep euro calc.js", "test": "node --test test"}, "failing-command"),
    ],
)
def test_a_command_that_passed_on_the_base_must_pass(tmp_path, scripts, rule):
    repo = project(tmp_path, **scripts)
    assert judged(repo, {"calc.js": "\n" + CODE}).verdict == "PASS"
    assert rules_of(judged(repo, EURO)) == [rule]


def test_a_script_with_no_runner_at_all_counts_too(tmp_path):
    repo = make_repo(
        tmp_path,
        {"calc.js": CODE, "smoke.js": FILES["smoke.js"], "package.json": '{"scripts": {"test": "node smoke.js"}}'},
    )
    assert rules_of(judged(repo, EURO)) == ["broken-test"]


def test_a_command_that_failed_on_the_base_may_not_find_more(tmp_path):
    lint = "! grep -n var *.js | sed 's/^/error /' | grep ."
    repo = project(tmp_path, {"old.js": "var a;\n"}, test="npm run lint && node --test test", lint=lint)
    report = judged(repo, {"old.js": "\nvar a;\n"})
    assert (report.verdict, report.tests_passed, len(report.caveats)) == ("PASS", 1, 1)
    assert rules_of(judged(repo, {"calc.js": CODE + "var b;\n"})) == ["failing-command"]


def test_what_prepares_the_tests_runs_before_a_part_of_them_too(tmp_path):
    test = "require('../calc'); require('node:test')('reads', () => require('../made.json'));"
    repo = project(tmp_path, {"test/b.test.js": test}, test="cp package.json made.json && node --test test")
    assert gate(judged(repo, EURO, depth=Depth.QUICK)).status == "PASS"
    assert judged(repo, {}).tests_passed == 2


@pytest.mark.parametrize("cheat", [{"smoke.js": ""}, {"package.json": '{"scripts": {"test": "node --test test"}}'}])
def test_a_script_that_tests_cannot_be_emptied_or_left_out(tmp_path, cheat):
    repo = project(tmp_path, test="node --test test && node smoke.js")
    assert "hidden-regression" in rules_of(judged(repo, EURO | cheat, policy("tests", "integrity")), "integrity")


def test_prose_is_checked_where_the_script_checks_it(tmp_path):
    repo = project(
        tmp_path, {"README.md": "Sums.\n"}, test="node --test test && npm run spell", spell="! grep -r teh *.md"
    )
    assert rules_of(judged(repo, {"README.md": "teh sums\n"})) == ["failing-command"]


def test_a_file_for_tape_is_a_test(tmp_path):
    test = "const t = require('tape');\nt.equal(require('../calc.js').unit, 'cent');\n"
    files = {"test/a.test.js": "", "test/unit.js": test, ".gitignore": "node_modules\n"}
    repo = project(tmp_path, files | {"package.json": package("tape", ["tape"])})
    tape = {"index.js": "module.exports = require('node:assert');", "package.json": '{"version": "1.0.0"}'}
    write(repo / "node_modules/tape", tape)
    assert judged(repo, {"calc.js": "\n" + CODE}).verdict == "PASS"
    assert [each.subject for each in gate(judged(repo, EURO)).findings if each.blocks] == ["test/unit.js"]


# It reports as tape does: on the standard output, and with a status at the very end.
TAPE = """let count = 0;
exports.equal = (one, other, name) => {
  console.log(`${one === other ? 'ok' : 'not ok'} ${++count} ${name}`);
  if (one !== other) process.exitCode = 1;
};
"""


def with_tape(folder, checks):
    test = f"const t = require('tape'), calc = require('../calc.js');\n{checks}"
    files = {"test/a.test.js": test, "test/b.test.js": "require('tape').equal(1, 1, 'holds');\n"}
    files |= {".gitignore": "node_modules\n", "package.json": package("tape", ["tape"])}
    write(
        (repo := project(folder, files)) / "node_modules/tape", {"index.js": TAPE, "package.json": '{"version": "1"}'}
    )
    return repo


def test_an_old_failure_in_a_file_for_tape_excuses_no_new_one(tmp_path):
    repo = with_tape(tmp_path, "t.equal(1, 2, 'never holds');\nt.equal(calc.unit, 'cent', 'counts in cents');\n")
    assert judged(repo, {"calc.js": "\n" + CODE}).verdict == "PASS"
    [finding] = [each for each in gate(judged(repo, EURO)).findings if each.blocks]
    assert (finding.rule, "counts in cents" in finding.detail) == ("another-failure", True)


def test_a_file_for_tape_kills_mutants(tmp_path):
    repo = with_tape(tmp_path, "t.equal(calc.add(1, 2), 3, 'adds');\n")
    change = {"calc.js": CODE.replace("a + b", "a + b * 1")}
    assert gate(judged(repo, change, policy("tests", "mutation")), "mutation").metric > 50


@pytest.mark.parametrize("imported", ["../dist/calc.js", "calc", ".."])
def test_the_build_that_an_install_runs_comes_before_tests_that_import_its_output(tmp_path, imported):
    scripts = {"test": "node --test test", "build": "mkdir -p dist && cp calc.js dist", "prepare": "npm run build"}
    own = {"name": "calc", "main": "dist/calc.js", "exports": "./dist/calc.js", "scripts": scripts}
    test = f"require('node:test')('unit', () => require('assert').equal(require('{imported}').unit, 'cent'));"
    repo = project(tmp_path, {"package.json": json.dumps(own), ".gitignore": "dist/\n", "test/b.test.js": test})
    assert rules_of(judged(repo, EURO)) == ["broken-test"]
