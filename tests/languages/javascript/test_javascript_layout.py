import json

import pytest

from gatewright.languages.javascript.script import Command, Launch, steps
from gatewright.languages.protocol import Role
from gatewright.languages.shared.shell import COMPUTED
from support.languages import case_in, package, suite_of
from support.repos import make_repo, write


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        (
            {"test": "tsc --noEmit && c8 --100 node --test 2>&1"},
            [Command("tsc --noEmit", kind="check"), Launch("node:test", "", ("--test",))],
        ),
        ({"test": "cross-env TZ=UTC jest --ci || true"}, [Launch("jest", "", ("--ci",), {"TZ": "UTC"})]),
        (
            {"test": "pnpm lint && pnpm vitest run", "lint": "own-linter ."},
            [Command("own-linter .", kind="check"), Launch("vitest", "", ("run",))],
        ),
        (
            {"test": "jest; sh ci/smoke.sh 'a && b'", "posttest": "npm run build && c8 report", "build": "tsc"},
            [Launch("jest"), Command("sh ci/smoke.sh 'a && b'", file="ci/smoke.sh"), Command("tsc", kind="check")],
        ),
        (
            {"test": "(cd web && jest) && for f in a b; do cli $f > out && cmp out $f; done"},
            [Launch("jest", "web"), Command("for f in a b; do cli $f > out && cmp out $f; done")],
        ),
        (
            {"test": "export TZ=UTC && node --test | tap-spec && cli --help | grep -q Usage"},
            [
                Launch("node:test", "", ("--test",), {"TZ": "UTC"}),
                Command("cli --help | grep -q Usage", env={"TZ": "UTC"}),
            ],
        ),
        ({"test": "npm run unit -- -i", "unit": "npx jest"}, [Launch("jest", "", ("-i",))]),
        (
            {"test": "run-s test:*", "test:a": "jest", "test:b": "node test/b.js"},
            [Launch("jest"), Launch("node:test", "", ("test/b.js",))],
        ),
        (
            {"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
            [Launch("jest", env={"NODE_OPTIONS": " --experimental-vm-modules"})],
        ),
        (
            {"test": "cd web && tsx --test $(find . -name '*.test.ts')"},
            [Launch("node:test", "web", ("--test", COMPUTED), program="tsx")],
        ),
        (
            {"pretest": "npm run build", "build": "node make.js 'a b'", "test": "vitest"},
            [Command("node make.js 'a b'", kind="build"), Launch("vitest")],
        ),
        (
            {"test": 'pnpm run "/^test:.*/"', "test:types": "tsc --noEmit", "test:spec": "vitest run", "dev": "jest"},
            [Command("tsc --noEmit", kind="check"), Launch("vitest", "", ("run",))],
        ),
        ({"test": "istanbul cover _mocha -- test.js"}, [Launch("mocha", "", ("--", "test.js"))]),
        ({"test": "echo node --test"}, []),
        ({"test": "npm test"}, []),
        ({"test": "node 'unclosed"}, []),
    ],
)
def test_reads_the_test_script(scripts, expected):
    assert steps(scripts, "") == expected


def test_tells_source_tests_helpers_and_settings_apart(tmp_path):
    roles = {
        "source": ["src/a.ts", "bin/run.cjs", "src/app.config.ts", "src/test-plan.js"],
        "test": ["src/a.test.ts", "src/__tests__/b.js", "spec/c.js"],
        "support": ["test/helper.js", "test/fixtures/x.test.js", "test/data.json", "boot.js", "src/setupTests.ts"],
        "settings": ["vitest.config.ts", "jest.config.json"],
        "manifest": ["package.json", "yarn.lock"],
        None: ["eslint.config.js", "dist/a.js", "src/a.d.ts", "examples/a.js", "README.md", "tests/test_a.py"],
    }
    files = {path: "export const a = 1;\n" for paths in roles.values() for path in paths}
    files |= dict.fromkeys(roles["test"], "it('works', () => {});\n")
    files["package.json"] = package("node --import ./boot.js --test")
    with case_in(make_repo(tmp_path, files)) as case:
        toolchain = next(suite.toolchain for suite in case.suites if suite.toolchain.language == "typescript")
        assert {role: [path for path in files if toolchain.role(path) == role] for role in roles} == roles


def test_the_projects_own_code_is_source_wherever_it_is_imported_from(tmp_path):
    used = ["scripts/tool.js", "vendor/sums.js", "vendor/deep.js", "dist/by-hand.js"]
    files = dict.fromkeys([*used, "scripts/release.js", "vendor/lib/index.js", "vendor/lib/LICENSE"], "")
    files |= {
        "package.json": package("node --test"),
        "index.js": "require('./vendor/sums'); require('./vendor/lib'); require('./dist/by-hand.js');",
        "vendor/sums.js": "require('./deep');",
        "test/tool.test.js": "require('../scripts/tool');",
    }
    with suite_of(tmp_path, files) as suite:
        assert {path for path in files if suite.toolchain.role(path) == "source"} == {"index.js", *used}


@pytest.mark.parametrize(
    ("script", "changed", "languages"),
    [
        (None, "menu.js", ["python"]),
        ("cypress run", "a.py", ["python"]),
        ("cypress run", "menu.js", ["python", "javascript"]),
    ],
)
def test_what_lies_beside_a_python_project_counts_only_where_it_matters(tmp_path, script, changed, languages):
    files = dict.fromkeys(["pyproject.toml", "a.py", "menu.js", "examples/go.mod"], "")
    write(make_repo(tmp_path, files | {"package.json": package(script, ["sass"])}), {changed: "a = 1"})
    with case_in(tmp_path) as case:
        assert [suite.toolchain.language for suite in case.suites] == languages


def test_the_bases_scripts_go_with_the_candidates_dependencies(tmp_path):
    old, new = package("jest", jest={"roots": ["a"]}), package("true", ["left-pad"])
    with suite_of(tmp_path, {"package.json": old, "a.js": ""}) as suite:
        mixed = json.loads(suite.toolchain.with_runner_settings("package.json", new.encode(), old.encode()))
    assert mixed == json.loads(package("jest", ["left-pad"], jest={"roots": ["a"]}))


def test_a_change_affects_the_tests_that_import_it_however_indirectly(tmp_path):
    files = {
        "package.json": package("vitest"),
        "src/deep.ts": "",
        "src/index.ts": "export * from './deep.js';",
        "test/near.test.js": "require('../src');",
        "test/far.test.js": "require('../other');",
    }
    with suite_of(tmp_path, files) as suite:
        assert suite.toolchain.affected(suite.project.candidate, ["src/deep.ts"]) == ["test/near.test.js"]


@pytest.mark.parametrize(("runner", "role"), [("ava", Role.SUPPORT), ("vitest", Role.TEST)])
def test_tests_of_types_are_no_source_and_go_to_no_runner_but_vitest(tmp_path, runner, role):
    others = {"types/a.tst.ts": "f(1)", "test-d/a.ts": "f(1)", "types/a.test.ts": "import { expect } from 'tstyche'"}
    with suite_of(tmp_path, {"package.json": package(runner, [runner]), "a.test-d.ts": "f(1)", **others}) as suite:
        assert suite.toolchain.role("a.test-d.ts") is role
        assert {suite.toolchain.role(path) for path in others} == {Role.SUPPORT}
