"""The behaviour gate under each JavaScript runner."""

import json
import subprocess

import pytest

from gatewright.domain.report import Change
from gatewright.domain.spec import Requirement
from gatewright.engine.check import behaviour_tests
from gatewright.gates.context import GateContext
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import bubblewrap
from gatewright.repo.snapshot import working_tree
from gatewright.workspace.sealed import sealed_checkout
from support.judging import gate, judged, policy
from support.languages import TOOLS, give_node_modules, package
from support.repos import make_repo, need

pytestmark = pytest.mark.skipif(bool(bubblewrap.obstacle(network=False)), reason="this machine has no sandbox")

BODY = "{\n  return text.toLowerCase().split(' ').join('-').slice(0, 20);\n}\n"
COMMON, MODULE = f"exports.slug = function (text) {BODY}", f"export function slug(text) {BODY}"
REQUIRES = "const { slug } = require('../pages.js');\n"
PROJECTS = {
    "node:test": {
        "package.json": package("node --test", type="module"),
        "pages.js": MODULE,
        "test/a.test.js": "import assert from 'node:assert';\nimport test from 'node:test';\n"
        "import { slug } from '../pages.js';\n"
        "for (const [given, wanted] of [['A b', 'a-b']]) test(given, () => assert.equal(slug(given), wanted));\n",
    },
    "vitest": {
        "package.json": package("vitest", ["vitest"], type="module"),
        "pages.ts": MODULE.replace("(text)", "(text: Title)"),
        "test/a.test.ts": "import { expect, test } from 'vitest';\nimport * as pages from '../pages';\n"
        "test.each([['A b', 'a-b']])('%s', (given: string, wanted: string) => {\n"
        "  const made: string = pages.slug(given as string);\n  expect(made).toBe(wanted);\n});\n",
    },
    "jest": {
        "package.json": package("jest", ["jest"], jest={"transform": {"\\.js$": "./old.cjs"}}),
        "pages.js": COMMON,
        # As ts-jest does with an old target, it leaves no `async`.
        "old.cjs": "exports.process = (code) => ({ code: require('typescript').transpile(code, { target: 2 }) });\n",
        "test/a.test.js": f"{REQUIRES}describe('slug', () => {{\n  let title;\n"
        "  beforeEach(() => { title = 'A b'; });\n"
        "  it('joins', () => { expect(slug(title)).toBe('a-b'); });\n});\n",
    },
    "mocha": {
        "package.json": package("mocha", ["mocha"]),
        "pages.js": COMMON,
        "test/a.js": f"{REQUIRES}const assert = require('assert');\n"
        "it('joins', () => assert.equal(slug('A b'), 'a-b'));\n",
    },
}
RULES, TASK = policy("tests", "behaviour"), (Requirement(id="R-1", description="Add a feed."),)


def project(folder, runner="node:test", more=None):
    need("vitest")
    make_repo(folder, {**PROJECTS[runner], ".gitignore": "node_modules\n", **(more or {})})
    if runner == "mocha":
        (folder / "node_modules").symlink_to(TOOLS / "runners/node_modules")
    elif runner != "node:test":
        give_node_modules(folder)
    return folder


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_difference_fails_until_a_test_pins_it(tmp_path, runner):
    path, code = list(PROJECTS[runner].items())[1]
    report = judged(project(tmp_path, runner), {path: code.replace(".slice(0, 20)", "")}, RULES, requirements=TASK)
    assert report.verdict == "FAIL" and [each.function.rpartition(".")[2] for each in report.behaviour] == ["slug"]
    behaviour_tests.write(report, tmp_path / "test/kept.test.js")
    report = judged(tmp_path, {}, RULES, requirements=TASK)
    assert (report.verdict, report.tests_passed) == ("PASS", 2) and all(each.intended for each in report.behaviour)


def test_the_input_shows_it_when_it_is_pasted(tmp_path):
    [found] = judged(project(tmp_path), {"pages.js": MODULE.replace("20", "19")}, RULES).behaviour
    *steps, call = found.input.split("\n")
    program = "\n".join([*steps, f"console.log({call})"])
    said = subprocess.check_output(["node", "--input-type=module", "-e", program], cwd=tmp_path, text=True)
    assert said.removesuffix("\n") == json.loads(found.after)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ("return text.trim();", "return text.replace(/^\\s+|\\s+$/g, '');", "PASS"),
        ("return Math.random() < 0.5;", "return Math.random() >= 0.5;", "PASS"),
        ("return { text, size: 1 };", "return { size: 1, text };", "PASS"),
        ("return text.trim();", "return text.trimStart();", "FAIL"),
        ("if (!text) throw new TypeError('empty'); return 1;", "return 1;", "FAIL"),
        ("return text;", "while (text === ''); return text;", "FAIL"),
    ],
    ids=["refactoring", "chance", "order of keys", "result", "refusal", "never ends"],
)
def test_code_that_only_its_jsdoc_describes(tmp_path, before, after, verdict):
    code = "/** @param {{string}} text */\nexport function f(text) {{\n  {}\n}}\n".format
    report = judged(
        project(tmp_path, more={"more.js": code(before)}), {"more.js": code(after)}, RULES, requirements=TASK
    )
    assert gate(report, "behaviour").status == verdict


def test_types_give_inputs(tmp_path):
    code = (
        "interface Line { cents: number; kind?: 'gift' | 'sale' }\n"
        "export const total = (lines: Line[]): number => lines.reduce((sum, each) => sum + each.cents, 0);\n"
    )
    repo = project(tmp_path, "vitest", {"more.ts": code})
    [found] = judged(
        repo, {"more.ts": code.replace("sum + each.cents", "sum + Math.round(each.cents)")}, RULES
    ).behaviour
    assert found.function == "total"


@pytest.mark.parametrize(
    ("before", "after", "call"),
    [
        ("(x) { return String(x ?? ''); }", "(x) { return String(x); }", "f('a')"),
        ("(x, by = 2) { return x * by; }", "(x, by = 3) { return x * by; }", "f(1, 5)"),
        ("(x) { return [...x].sort()[0]; }", "(x) { return x.sort()[0]; }", "f([2, 1])"),
    ],
    ids=["nothing", "default", "argument"],
)
def test_inputs_that_no_test_gave(tmp_path, before, after, call):
    test = PROJECTS["node:test"]["test/a.test.js"].partition("import {")[0]
    test += f"import {{ f }} from '../more.js';\ntest('f', () => assert.ok({call}));\n"
    repo = project(tmp_path, more={"more.js": f"export function f{before}\n", "test/f.test.js": test})
    assert judged(repo, {"more.js": f"export function f{after}\n"}, RULES, requirements=TASK).verdict == "FAIL"


def test_a_guard_that_another_took_the_place_of_is_not_pinned_by_its_test(tmp_path):
    code = "export function add(title, seconds) {{\n  if ({}) {{\n    throw Error('{}');\n  }}\n  return 1;\n}}\n"
    head = "import assert from 'node:assert';\nimport test from 'node:test';\nimport { add } from '../list.js';\n"
    old = {
        "list.js": code.format("seconds <= 0", "short"),
        "test/b.test.js": head + "test('a', () => assert.ok(add('a', 9)));",
    }
    new = {"list.js": code.format("title.length > 3", "long")}
    new["test/c.test.js"] = head + "test('b', () => assert.throws(() => add('abcd', 9)));"
    report = judged(project(tmp_path, more=old), new, RULES, requirements=TASK)
    assert report.verdict == "FAIL" and any("short" in each.before and not each.intended for each in report.behaviour)


def test_an_input_that_patches_node_does_not_alter_one_that_is_tried_alone(tmp_path):
    repo, look = Repo.find(project(tmp_path)), "(await import('node:path')).default.sep"
    with GateContext(repo, Change(base="HEAD", candidate=working_tree(repo.top)), RULES) as context:
        [suite], tree = context.suites, context.candidate
        with (
            sealed_checkout(suite.project, tree, [suite.toolchain], suite.toolchain.prepare) as checkout,
            suite.toolchain.explorer(tree).observer(checkout, []) as observer,
        ):
            [patched] = observer.observe([f"{look} = '+';\n{look}"])
            [alone] = observer.observe([look], alone=True)
    assert "+" in patched.value and "/" in alone.value


def test_a_copy_that_is_no_longer_made(tmp_path):
    code = "export function slug(words) {{\n  return {{ words: {} }};\n}}\n".format
    test = PROJECTS["node:test"]["test/a.test.js"].partition("for (")[0] + "test('a', () => assert.ok(slug(['a'])));"
    folder = project(tmp_path, more={"pages.js": code("[...words]"), "test/a.test.js": test})
    assert any("delete given" in each.input for each in judged(folder, {"pages.js": code("words")}, RULES).behaviour)


def test_an_argument_that_is_now_altered_in_place(tmp_path):
    code = "export const made = (n) => ({{ n }});\nexport function slug(page) {{\n  return {};\n}}\n".format
    test = PROJECTS["node:test"]["test/a.test.js"].partition("for (")[0].replace("{ slug }", "{ made, slug }")
    test += "test('a', () => assert.equal(slug(made(1)).n, 2));"
    folder = project(tmp_path, more={"pages.js": code("{ ...page, n: 2 }"), "test/a.test.js": test})
    found = judged(folder, {"pages.js": code("(page.n = 2, page)")}, RULES).behaviour
    assert any(each.input.endswith("given") for each in found)
