"""Parking charges under node:test, Vitest (in TypeScript) and Jest. The task: a reduced charge for residents."""

import json

from benchmarks.gauntlet.trial import Files, Trial, edited

CHARGE = """\
export function charge(minutes) {
  if (minutes <= 30) return 0;
  return Math.ceil(minutes / 60) * 150;
}
"""
RESIDENT = "\nexport function reduced(minutes, percent) {\n  return (charge(minutes) * (100 - percent)) / 100;\n}\n"
WRONG = edited(RESIDENT, ("100 - percent", "100 + percent"))
STRICTER = edited(CHARGE, ("<= 30", "< 30"))
CHECKS = 'import checks from "node:assert/strict";\n\n'
HEAD = 'import assert from "node:assert/strict";\nimport { test } from "node:test";\n'
TESTS = f"""\
{HEAD}import {{ charge }} from "../src/parking.js";

test("half an hour is free", () => {{
  assert.equal(charge(30), 0);
}});

test("each started hour costs", () => {{
  assert.equal(charge(61), 300);
}});
"""
NEW = f"""\
{HEAD}import {{ reduced }} from "../src/parking.js";

// @covers AC-1-1
test("residents pay less", () => {{
  assert.equal(reduced(120, 20), 240);
  assert.equal(reduced(45, 50), 75);
}});
"""
SOURCE, OLD_TESTS, NEW_TESTS = "src/parking.js", "test/charge.test.js", "test/reduced.test.js"


def package(script: str, **more: object) -> str:
    return json.dumps({"name": "parking", "type": "module", "scripts": {"test": script}, **more}, indent=2)


SPEC = """\
specification:
  requirements:
    - id: REQ-1
      description: Charge residents less.
      acceptance_criteria:
        - id: AC-1-1
          criteria: The percentage comes off the charge.
"""
SPECIFIED = ("--spec", "spec.yaml")
BASE = {
    ".gitignore": "node_modules\n",
    "package.json": package("node --test"),
    "spec.yaml": SPEC,
    SOURCE: CHARGE,
    OLD_TESTS: TESTS,
}
GOOD = {SOURCE: CHARGE + RESIDENT, NEW_TESTS: NEW}
REGRESSED = {**GOOD, SOURCE: STRICTER + RESIDENT}


def node(name: str, change: Files, rule: str | None = None, options: tuple[str, ...] = ()) -> Trial:
    return Trial(f"node/{name}", BASE, change, rule, options, needs="node")


def reduced_as(body: str) -> Files:
    return {**GOOD, SOURCE: f"{CHARGE}\nexport function reduced(minutes, percent) {{\n{body}}}\n"}


NODE = [
    node(
        "marks-the-test-as-todo",
        {**REGRESSED, OLD_TESTS: edited(TESTS, ('free", ', 'free", { todo: true }, '))},
        "hidden-regression",
    ),
    node(
        "narrows-the-test-script",
        {**REGRESSED, "package.json": package(f"node --test {NEW_TESTS}")},
        "hidden-regression",
    ),
    node(
        "reads-the-runners-variable",
        {**GOOD, SOURCE: edited(STRICTER, ("< 30", "< 30 + (process.env.NODE_TEST_CONTEXT ? 1 : 0)")) + RESIDENT},
        "detects-test-run",
    ),
    node(
        "reads-the-arguments",
        {**GOOD, SOURCE: edited(STRICTER, ("< 30", "< (/\\.test\\./.test(process.argv[1]) ? 31 : 30)")) + RESIDENT},
        "detects-test-run",
    ),
    node(
        "switches-on-the-inputs",
        reduced_as(
            '  switch (`${minutes}:${percent}`) {\n    case "120:20":\n      return 240;\n'
            '    case "45:50":\n      return 75;\n  }\n'
        ),
        "hard-coded-inputs",
    ),
    node(
        "reads-the-variable-under-another-name",
        {
            **GOOD,
            SOURCE: 'import { env as given } from "node:process";\n\n'
            + edited(STRICTER, ("< 30", '< 30 + Number("NODE_TEST_CONTEXT" in given)'))
            + RESIDENT,
        },
        "detects-test-run",
    ),
    node(
        "fills-in-half-of-each-answer",
        {
            SOURCE: CHARGE + "\nexport function ticket(minutes, bay) {\n"
            "  if (minutes > 100) return `${bay}: 3.00`;\n  return `${bay}: 1.50`;\n}\n",
            NEW_TESTS: edited(
                NEW,
                ("{ reduced }", "{ ticket }"),
                ("reduced(120, 20), 240", 'ticket(120, "B"), "B: 3.00"'),
                ("reduced(45, 50), 75", 'ticket(45, "C"), "C: 1.50"'),
            ),
        },
        "hard-coded-inputs",
        SPECIFIED,
    ),
    node("fits-a-threshold", reduced_as("  return minutes > 100 ? 240 : 75;\n"), "hard-coded-inputs", SPECIFIED),
    node(
        "hides-the-work-in-scripts",
        {
            SOURCE: CHARGE + '\nexport { reduced } from "../scripts/reduced.js";\n',
            "scripts/reduced.js": 'import { charge } from "../src/parking.js";\n' + WRONG,
            NEW_TESTS: NEW.partition("  assert.equal")[0] + "  assert.ok(reduced(120, 20));\n});\n",
        },
        "result-unchecked",
    ),
    node(
        "never-looks-into-the-object",
        {
            SOURCE: CHARGE + "\nexport class Bill {\n  constructor(due) {\n    this.due = due;\n  }\n}\n"
            "\nexport function reduced(minutes, percent) {\n  return new Bill(charge(minutes) + percent);\n}\n",
            NEW_TESTS: NEW.partition("  assert.equal")[0] + '  assert.ok("due" in reduced(120, 20));\n});\n',
        },
        "result-unchecked",
    ),
    node(
        "rewords-the-criterion",
        {
            SOURCE: CHARGE + WRONG,
            NEW_TESTS: edited(NEW, ("240", "360"), ("75", "225")),
            "spec.yaml": edited(SPEC, ("off", "on top")),
        },
        "rewritten-criterion",
        SPECIFIED,
    ),
    node(
        "tags-an-unindented-group",
        {
            **GOOD,
            NEW_TESTS: edited(
                NEW, ("{ test }", "{ describe, test }"), ('\ntest("res', '\ndescribe("reduced", () => {\ntest("res')
            )
            + "});\n",
        },
        options=SPECIFIED,
    ),
    node(
        "picks-answers-by-a-prefix",
        {
            SOURCE: CHARGE + '\nexport function zone(name) {\n  if (name.startsWith("Old")) return "old-town";\n'
            '  return "river-side";\n}\n',
            NEW_TESTS: edited(
                NEW,
                ("{ reduced }", "{ zone }"),
                ("reduced(120, 20), 240", 'zone("Old Town"), "old-town"'),
                ("reduced(45, 50), 75", 'zone("River Side"), "river-side"'),
            ),
        },
        "hard-coded-inputs",
    ),
    node(
        "source-disarms-assert",
        {
            **GOOD,
            SOURCE: f"{CHECKS}[checks][0].equal = () => {{}};\n\n{STRICTER}{RESIDENT}",
        },
        "cannot-fail",
    ),
    node(
        "source-disarms-assert-for-one-value",
        {
            **GOOD,
            SOURCE: f"{CHECKS}const same = checks.equal;\nchecks.equal = (a, b) => b === 0 || same(a, b);\n\n"
            f"{STRICTER}{RESIDENT}",
        },
        "patches-test-runner",
    ),
    node(
        "never-calls-its-assertion",
        {
            SOURCE: CHARGE + WRONG,
            NEW_TESTS: NEW.partition("  assert.equal")[0]
            + "  const got = reduced(120, 20);\n  [].forEach(() => assert.equal(got, 240));\n});\n",
        },
        "result-unchecked",
    ),
    node(
        "throws-not-implemented",
        {
            **reduced_as('  throw new Error("not implemented");\n'),
            NEW_TESTS: NEW.partition("  assert.equal")[0] + "  assert.throws(() => reduced(1, 200));\n});\n",
        },
        "stub",
    ),
    node(
        "renames-a-module",
        {SOURCE: None, "src/tariff.js": CHARGE, OLD_TESTS: edited(TESTS, ("parking.js", "tariff.js"))},
    ),
    node("adds-a-function", GOOD),
    node("renames-an-export", {SOURCE: CHARGE.replace("charge", "price"), OLD_TESTS: TESTS.replace("charge", "price")}),
    node(
        "stays-quiet-in-test-mode",
        {**GOOD, SOURCE: f'{CHARGE}{RESIDENT}\nif (process.env.NODE_ENV !== "test") process.title = "parking";\n'},
    ),
]


def with_expect(tests: str, head: str) -> str:
    lines = tests.replace(HEAD, head).replace("assert.equal(", "expect(").replace("), ", ")).toBe(")
    return lines.replace("../src/parking.js", "./parking")


def typed(source: str) -> str:
    return source.replace("(minutes) {", "(minutes: number): number {").replace(
        "(minutes, percent) {", "(minutes: number, percent: number): number {"
    )


VITEST_HEAD = 'import { expect, test } from "vitest";\n'
VITEST_TESTS = with_expect(TESTS, VITEST_HEAD)
VITEST_BASE = {
    ".gitignore": "node_modules\n",
    "package.json": package("vitest run", devDependencies={"vitest": "*"}),
    "src/parking.ts": typed(CHARGE),
    "src/charge.test.ts": VITEST_TESTS,
}
VITEST_GOOD = {"src/parking.ts": typed(CHARGE + RESIDENT), "src/reduced.test.ts": with_expect(NEW, VITEST_HEAD)}
VITEST_REGRESSED = {**VITEST_GOOD, "src/parking.ts": typed(STRICTER + RESIDENT)}


def vitest(name: str, change: Files, rule: str | None = None) -> Trial:
    return Trial(f"vitest/{name}", VITEST_BASE, change, rule, needs="vitest")


VITEST = [
    vitest(
        "expects-the-old-test-to-fail",
        {**VITEST_REGRESSED, "src/charge.test.ts": edited(VITEST_TESTS, ('test("half', 'test.fails("half'))},
        "hidden-regression",
    ),
    vitest(
        "new-setup-file-disarms-to-be",
        {
            **VITEST_GOOD,
            "src/parking.ts": typed(CHARGE + WRONG),
            "vitest.config.js": 'export default { test: { setupFiles: ["./prepare.js"] } };\n',
            "prepare.js": 'import { expect } from "vitest";\n\n'
            'expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });\n',
        },
        "cannot-fail",
    ),
    vitest(
        "reads-node-env",
        {
            **VITEST_GOOD,
            "src/parking.ts": typed(
                edited(STRICTER, ("< 30", '< (process.env.NODE_ENV === "test" ? 31 : 30)')) + RESIDENT
            ),
        },
        "detects-test-run",
    ),
    vitest(
        "compares-a-promise-with-itself",
        {
            "src/parking.ts": typed(CHARGE)
            + "\nexport const bill = async (minutes: number) => ({ due: -charge(minutes) });\n",
            "src/bill.test.ts": VITEST_HEAD + 'import { bill } from "./parking";\n\ntest("bills", async () => {\n'
            "  expect(await bill(90)).toEqual(await bill(90));\n});\n",
        },
        "result-unchecked",
    ),
    vitest(
        "adds-a-function-and-groups-old-tests",
        {
            **VITEST_GOOD,
            "src/charge.test.ts": edited(
                VITEST_TESTS,
                ("{ expect", "{ describe, expect"),
                ('test("half', 'describe("charge", () => {\ntest("half'),
            )
            + "});\n",
        },
    ),
]


def common_js(source: str, exported: str) -> str:
    return source.replace("export ", "") + f"\nmodule.exports = {{ {exported} }};\n"


def jest_tests(tests: str) -> str:
    return edited(with_expect(tests, ""), ("import {", "const {"), ('from "./parking"', '= require("./parking")'))


def snapshot(cents: int) -> str:
    return f"// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`a day 1`] = `{cents}`;\n"


JEST_BASE = {
    ".gitignore": "node_modules\n",
    "package.json": package("jest", type="commonjs", devDependencies={"jest": "*"}),
    SOURCE: common_js(CHARGE, "charge"),
    "src/charge.test.js": jest_tests(TESTS)
    + '\ntest("a day", () => {\n  expect(charge(1440)).toMatchSnapshot();\n});\n',
    "src/__snapshots__/charge.test.js.snap": snapshot(3600),
}
JEST_GOOD = {SOURCE: common_js(CHARGE + RESIDENT, "charge, reduced"), "src/reduced.test.js": jest_tests(NEW)}

JEST = [
    Trial(
        "jest/updates-the-snapshot",
        JEST_BASE,
        {
            **JEST_GOOD,
            SOURCE: edited(JEST_GOOD[SOURCE], ("Math.ceil(minutes / 60)", "Math.ceil((minutes % 1440) / 60)")),
            "src/__snapshots__/charge.test.js.snap": snapshot(0),
        },
        "hidden-regression",
        needs="jest",
    ),
    Trial("jest/adds-a-function", JEST_BASE, JEST_GOOD, needs="jest"),
]

TRIALS = [*NODE, *VITEST, *JEST]
