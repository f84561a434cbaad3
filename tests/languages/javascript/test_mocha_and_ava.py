import os
from pathlib import Path

import pytest

from gatewright.domain.settings.policy import Policy
from gatewright.languages.runs import Selection
from support.judging import gate, judged, policy, rules_of
from support.languages import TOOLS, missed, package, results, suite_of
from support.repos import make_repo, need

CODE = "exports.add = (a, b) => {\n  return a + b;\n};\nexports.half = (a) => {\n  return a / 2;\n};\n"
HEADS = {
    "mocha": "const { add } = require('../calc.js'), t = { is: require('node:assert').strictEqual };\n",
    "ava": "const { add } = require('../calc.js'), it = require('ava');\n",
}
BOTH = pytest.mark.parametrize("runner", HEADS)


def files(runner, **tests):
    need(runner)
    argument = "t" if runner == "ava" else ""
    written = {
        f"test/{name}.test.js": HEADS[runner] + text.replace("(?)", f"({argument})") for name, text in tests.items()
    }
    return {"package.json": package(f"c8 {runner}", [runner]), "calc.js": CODE, **written}


def install(folder):
    (folder / "node_modules").symlink_to(TOOLS / "runners/node_modules")


ADDS = "it('adds', (?) => { t.is(add(2, 3), 5); });\n"


@BOTH
def test_each_test_is_reported_with_its_place_alone_and_among_others(tmp_path, runner):
    more = "it('fails', (?) => { t.is(add(1, 1), 3); });\nit.skip('later', (?) => {});\n"
    with suite_of(tmp_path, files(runner, a=ADDS + more, b=ADDS)) as suite:
        install(tmp_path)
        run = suite.base_run()
        alone = suite.run(suite.project.base, Selection(files=("test/b.test.js",)))
    assert results(run) == {
        "test/a.test.js::adds": "passed",
        "test/a.test.js::fails": "failed",
        "test/a.test.js::later": "skipped",
        "test/b.test.js::adds": "passed",
    }
    assert (run.by_id()["test/a.test.js::fails"].line, missed(run, "calc.js")) == (3, [5])
    assert results(alone) == {"test/b.test.js::adds": "passed"}


@BOTH
def test_every_gate_works_with_it(tmp_path, runner):
    install(make_repo(tmp_path, files(runner, a=ADDS, b=ADDS)))
    assert judged(tmp_path, {"calc.js": CODE.replace("a + b", "b + a")}, Policy()).verdict == "PASS"
    assert judged(tmp_path, {"calc.js": "throw new Error('no');"}).verdict == "FAIL"
    cheat = files(runner, a=ADDS.replace("5", "6"), b=ADDS.replace("5", "6")) | {"calc.js": CODE.replace("+", "*")}
    assert "hidden-regression" in rules_of(judged(tmp_path, cheat, Policy()), "integrity")


@pytest.mark.parametrize(("expected", "score"), [("t.is(add(2, 3), 5)", 100), ("add(2, 3)", 0)])
def test_an_old_failure_does_not_keep_later_tests_from_a_mutant(tmp_path, expected, score):
    tests = f"it('fails', () => {{ t.is(1, 2); }});\nit('adds', () => {{ {expected}; }});\n"
    install(make_repo(tmp_path, files("mocha", a=tests)))
    report = judged(tmp_path, {"calc.js": CODE.replace("a + b", "b + a")}, Policy())
    assert gate(report, "mutation").metric == score


def test_a_mutant_meets_the_tests_whose_import_cannot_be_followed(tmp_path):
    hidden = "it('halves', () => { t.is(require(process.cwd() + '/calc.js').half(8), 4); });\n"
    project = files("mocha", a=ADDS, b=hidden)
    project["test/b.test.js"] = project["test/b.test.js"].replace("{ add } = require('../calc.js'), ", "")
    install(make_repo(tmp_path, project))
    report = judged(tmp_path, {"calc.js": CODE.replace("a / 2", "a * 0.5")}, Policy())
    assert (gate(report, "mutation").metric, rules_of(report, "mutation")) == (100, [])


def test_a_test_that_requires_the_package_reaches_its_main_file(tmp_path):
    project = {"package.json": '{"main": "./lib/calc"}', "lib/calc.js": CODE, "test/a.test.js": "require('..');"}
    with suite_of(tmp_path, project) as suite:
        assert suite.toolchain.affected(suite.project.base, ["lib/calc.js"]) == ["test/a.test.js"]


def test_old_tests_get_their_turn_under_a_runner_that_replaces_theirs(tmp_path, monkeypatch):
    """Each tree's `setup` provides only the runner that its manifest names."""
    rules = policy("tests", "integrity", environment={"setup": "sh runner.sh", "readable": [str(TOOLS.resolve())]})
    link = "mkdir -p node_modules/.bin && ln -s {} node_modules/.bin/"
    old, new = ({"runner.sh": link.format(Path(need(runner)).resolve()) + runner} for runner in ("mocha", "jest"))
    make_repo(tmp_path, files("mocha", a=ADDS) | old | {"package.json": package("mocha")})
    monkeypatch.setenv("PATH", os.pathsep.join(each for each in os.get_exec_path() if "node_modules" not in each))
    assert judged(tmp_path, new | {"package.json": package("jest")}, rules).verdict == "PASS"


def test_an_old_mocha_runs_every_test_though_its_settings_say_to_bail(tmp_path):
    tests = "describe('sums', () => {\nit('fails', () => { t.is(1, 2); });\n" + ADDS + "});\n"
    project = files("mocha", a=tests) | {"test/mocha.opts": "--bail"}
    with suite_of(tmp_path, project) as suite:
        (tmp_path / "node_modules/.bin").mkdir(parents=True)
        (tmp_path / "node_modules/mocha").symlink_to(TOOLS / "runners/old/node_modules/mocha")
        (tmp_path / "node_modules/.bin/mocha").symlink_to("../mocha/bin/mocha")
        run = suite.base_run()
    assert results(run) == {"test/a.test.js::sums::fails": "failed", "test/a.test.js::sums::adds": "passed"}


def test_uvus_files_run_with_what_its_command_loads_first(tmp_path):
    need("uvu")
    test = "const { test } = require('uvu');\ntest('adds', () => is(require('../calc').add(2, 3), 5));\ntest.run();"
    project = {
        "package.json": package("uvu -r ./setup.js test", ["uvu"]),
        "setup.js": "global.is = require('node:assert').strictEqual;",
        "test/calc.js": test,
        "calc.js": CODE,
    }
    install(make_repo(tmp_path, project))
    assert judged(tmp_path, {"calc.js": CODE.replace("a + b", "b + a")}).verdict == "PASS"
    assert judged(tmp_path, {"calc.js": CODE.replace("a + b", "a - b")}).verdict == "FAIL"
