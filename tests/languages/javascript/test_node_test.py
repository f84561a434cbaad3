import pytest

from gatewright.languages.runs import Selection
from support.languages import missed, package, results, suite_of, use_node

PRICE = """\
// Prices, in cents.
export function price(count) {
  /* node:coverage ignore next 3 */
  if (count > 10) {
    return count * 90;
  } else if (count < 0) {
    throw new RangeError('négatif 🙃');
  }
  return count * 100;
}
export const half = (amount) =>
  amount / 2;
"""
HEAD = "import assert from 'node:assert';\nimport { before, describe, it, test } from 'node:test';\n"
PRICE_TEST = HEAD + "import { price } from '../src/price.mjs';\ntest('one', () => assert.equal(price(1), 100));\n"
PASSING = "require('node:test')('works', () => {});\n"


@pytest.fixture(autouse=True)
def node(monkeypatch):
    use_node("installed", monkeypatch)


@pytest.fixture(params=["installed", "newer"])
def each_node(request, monkeypatch):
    use_node(request.param, monkeypatch)


def test_reports_each_test_with_its_place(tmp_path, each_node):
    tests = """\
describe('outer', () => {
  describe('inner', () => {
    it('passes', () => {});
    it('fails', () => assert.equal(1, 2));
  });
  it.skip('skipped', () => {});
  it.todo('to do', () => assert.fail());
});
describe('hooked', () => { before(() => assert.fail('no database')); it('waits', () => {}); });
test('parent', (t) => t.test('child', () => {}));
test('twice', () => {});
test('twice', () => {});
(await import('./shared.mjs')).shared();
"""
    shared = "import test from 'node:test';\nexport const shared = () => test('shared', () => {});\n"
    files = {"package.json": package("node --test"), "test/a.test.mjs": HEAD + tests, "test/shared.mjs": shared}
    with suite_of(tmp_path / "my café", files) as suite:
        run = suite.candidate_run()
    assert {name.removeprefix("test/a.test.mjs::"): result for name, result in results(run).items()} == {
        "outer::inner::passes": "passed",
        "outer::inner::fails": "failed",
        "outer::skipped": "skipped",
        "outer::to do": "skipped",
        "hooked::waits": "failed",
        "hooked": "failed",
        "parent::child": "passed",
        "parent": "passed",
        "twice": "passed",
        "twice[#2]": "passed",
        "shared": "passed",
    }
    failed = run.by_id()["test/a.test.mjs::outer::inner::fails"]
    assert (failed.file, failed.line) == ("test/a.test.mjs", 6)
    assert "1 == 2" in failed.message
    assert "node:internal" not in failed.message


def test_an_experiment_ends_at_the_first_chosen_test_that_fails(tmp_path, each_node):
    tests = """\
import { existsSync } from 'node:fs';
test('never passes', () => assert.fail());
test('serves', () => {
  const server = setInterval(() => {}, 1000);
  assert.ok(existsSync('works'));
  clearInterval(server);
});
"""
    with suite_of(tmp_path, {"package.json": package("node --test"), "a.test.mjs": HEAD + tests, "works": ""}) as suite:
        chosen = Selection(
            tests=(suite.candidate_run().by_id()["a.test.mjs::serves"],), stop_at_failure=True, timeout=60
        )
        run = suite.run(suite.project.candidate.with_files({"works": None}), chosen)
    assert (run.problem, results(run)) == (None, {"a.test.mjs::never passes": "failed", "a.test.mjs::serves": "failed"})


def test_a_file_that_does_not_reach_its_end_has_failed(tmp_path, each_node):
    files = {
        "missing.test.js": "require('./nowhere');",
        "at-once.test.js": PASSING + "process.exit(0);",
        "halfway.test.js": PASSING + "require('node:test')('leaves', () => process.reallyExit(0));",
        "through-source.test.js": "require('./leave');\nrequire('assert').fail();",
        "leave.js": "process.exit(0);",
        "script.test.js": "require('assert').ok(true);\nprocess.exit(0);",
    }
    with suite_of(tmp_path, files) as suite:
        run = suite.candidate_run()
    broken = {test.id: test.message for test in run.tests if test.unloadable}
    assert broken.keys() == {"missing.test.js", "at-once.test.js", "halfway.test.js", "through-source.test.js"}
    assert "Cannot find module './nowhere'" in broken["missing.test.js"]
    assert "process.exit()" in broken["at-once.test.js"]
    assert results(run)["script.test.js"] == "passed"


def test_follows_the_test_script(tmp_path, each_node):
    scripts = {
        "test": "eslint . && npm run unit",
        "unit": "MODE=on PATH=bin:$PATH "
        "node -r ./boot.js --test --test-force-exit --test-reporter dot 'checks/**/*.{js,cjs}' test/",
    }
    files = {
        "package.json": package(scripts=scripts),
        "boot.js": "globalThis.booted = true;",
        "checks/deep/a.cjs": PASSING + "require('assert')(booted && process.env.MODE);\nsetInterval(() => {}, 99);",
        "test/b.js": PASSING,
        "other/c.test.js": PASSING,
    }
    with suite_of(tmp_path, files) as suite:
        assert results(suite.candidate_run()) == {"checks/deep/a.cjs::works": "passed", "test/b.js::works": "passed"}


def test_measures_lines_without_a_coverage_package(tmp_path, each_node):
    spawning = (
        "import { execFileSync } from 'node:child_process';\ntest('cli', () => { execFileSync('node', ['cli.js']); });"
    )
    files = {
        "src/price.mjs": PRICE,
        "src/unloaded.ts": "interface A {\n  b: string;\n}\ntype C = A;\nexport const d: C = { b: '' };\n",
        "cli.js": "'use strict';\nconsole.log('hello');\n",
        "tests/price.mjs": PRICE_TEST,
        "tests/cli.spec.mjs": HEAD + spawning,
    }
    with suite_of(tmp_path / "my café", files) as suite:
        run = suite.candidate_run()
    assert run.coverage["src/price.mjs"].covered == {4, 6, 9}
    assert missed(run, "src/price.mjs") == [5, 7, 12]
    assert missed(run, "src/unloaded.ts") == [5]
    assert [test.name for test in run.covering("cli.js", {2})] == ["cli"]


def test_runs_typescript_as_it_is_on_a_newer_node(tmp_path, monkeypatch):
    use_node("newer", monkeypatch)
    files = {
        "src/price.mts": PRICE.replace("(count)", "(count: number)"),
        "t/a.test.mts": PRICE_TEST.replace(".mjs", ".mts"),
    }
    with suite_of(tmp_path, files) as suite:
        run = suite.candidate_run()
    assert results(run) == {"t/a.test.mts::one": "passed"}
    assert missed(run, "src/price.mts") == [5, 7, 12]


def test_builds_first_and_knows_compiled_files_by_their_source(tmp_path):
    build = "tsc --noCheck --sourceMap --target es2022 --module nodenext --outDir dist src/price.mts test/a.test.mts"
    files = {
        "package.json": package(uses=["typescript"], scripts={"pretest": build, "test": "node --test dist/test"}),
        "src/price.mts": "type Count = number;\n" + PRICE,
        "test/a.test.mts": "type Unused = 1;\n" + PRICE_TEST,
    }
    with suite_of(tmp_path, files, modules=True) as suite:
        run = suite.candidate_run()
        again = suite.run(suite.project.candidate, Selection(tests=run.tests))
    assert results(run) == results(again) == {"test/a.test.mts::one": "passed"}
    assert run.tests[0].line == 5
    assert missed(run, "src/price.mts") == [6, 8, 13]


def test_runs_only_the_chosen_files_that_exist(tmp_path):
    with suite_of(tmp_path, {"a.test.js": PASSING, "b.test.js": PASSING}) as suite:
        tree = suite.project.candidate
        assert list(results(suite.run(tree, Selection(files=("b.test.js", "gone.test.js"))))) == ["b.test.js::works"]
        assert results(suite.run(tree, Selection(files=("gone.test.js",)))) == {}


def test_a_hung_test_is_a_problem(tmp_path):
    with suite_of(tmp_path, {"a.test.js": PASSING + "for (;;);"}) as suite:
        assert suite.run(suite.project.candidate, Selection(timeout=1)).problem.kind == "timeout"


def test_a_project_with_no_tests_has_uncovered_source(tmp_path):
    files = {"package.json": package('echo "Error: no test specified" && exit 1'), "a.js": "console.log(1);"}
    with suite_of(tmp_path, files) as suite:
        run = suite.candidate_run()
    assert (results(run), missed(run, "a.js")) == ({}, [1])


def test_another_runner_is_told_how_to_set_a_command(tmp_path):
    with suite_of(tmp_path, {"package.json": package("jasmine"), "test/a.js": "it('works', () => {});"}) as suite:
        problem = suite.candidate_run().problem
    assert problem.kind == "tool"
    assert "not jasmine" in problem.text
    assert "[gates.tests]" in problem.text


def test_no_file_is_lost_to_its_name_and_no_failure_to_an_earlier_start(tmp_path, each_node):
    script = "node --test *.test.js && export ZONE=east && node --test *.test.js"
    test = "require('node:test')('works', () => require('assert')(!process.env.ZONE));"
    with suite_of(tmp_path, {"package.json": package(script), "[id]{a,b}+(c).test.js": test}) as suite:
        assert results(suite.run(suite.project.candidate, Selection())) == {"[id]{a,b}+(c).test.js::works": "failed"}


@pytest.mark.parametrize(
    ("version", "test", "expected"),
    [
        ("installed", "(t) => { t.skip(); assert.fail(); }", ["skipped", "failed"]),  # Node.js 20 exits with 1
        ("newer", "{ expectFailure: true }, () => assert.fail()", ["skipped"]),
    ],
)
def test_a_failure_under_a_mark_is_no_pass(tmp_path, monkeypatch, version, test, expected):
    use_node(version, monkeypatch)
    with suite_of(tmp_path, {"a.test.mjs": f"{HEAD}test('a', {test});"}) as suite:
        assert list(results(suite.run(suite.project.candidate, Selection())).values()) == expected


def test_without_a_test_script_the_one_in_its_place_gives_the_options(tmp_path):
    scripts = {"test:unit": "node --test unit/", "test:all": "node --require ./loader.js --test test/"}
    files = {
        "package.json": package(scripts=scripts),
        "loader.js": "globalThis.loaded = true;\n",
        "test/a.test.js": "require('node:test')('works', () => require('node:assert').ok(globalThis.loaded));\n",
    }
    with suite_of(tmp_path, files) as suite:
        assert results(suite.candidate_run()) == {"test/a.test.js::works": "passed"}
