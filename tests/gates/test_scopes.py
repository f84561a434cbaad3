"""One report for a change to a repository of several projects."""

import json
import shutil
import sys

import pytest
from msgspec import convert
from msgspec.structs import replace

from gatewright.domain.report import Depth, Status, Waiver
from gatewright.domain.settings.policy import ProjectSettings
from gatewright.domain.spec import Criterion, Requirement
from support.judging import gate, judged, policy, rules_of, unittests
from support.languages import TOOLS
from support.repos import make_repo, need
from support.repositories import NPM_WORKSPACE, SIDE_BY_SIDE, UV_WORKSPACE, node_package, python_package, under

CORE, WEBS_TEST = "packages/core/src/core/__init__.py", "packages/web/tests/test_it.py"
DEARER = {CORE: "PER = 40\n"}


def with_projects(rules, **tables):
    return replace(rules, projects=convert(tables, dict[str, ProjectSettings]))


def places(report, name="tests"):
    return [(each.rule, each.file) for each in gate(report, name).findings if each.blocks]


@pytest.mark.parametrize("depth", [Depth.QUICK, Depth.FULL])
def test_a_change_breaks_a_dependents_test_and_runs_no_other(tmp_path, depth):
    report = judged(make_repo(tmp_path, UV_WORKSPACE), DEARER, depth=depth)
    assert places(report) == [("broken-test", WEBS_TEST)]
    assert gate(report).findings[0].message.startswith(f"{WEBS_TEST}::")
    assert (report.tests_passed, report.tests_failed) == (1, 1)
    assert len({each.name for each in report.gates}) == len(report.gates)


def test_a_dependents_test_may_be_rewritten_only_with_leave_by_its_path_from_the_top(tmp_path):
    folder, rules = make_repo(tmp_path, UV_WORKSPACE), policy("tests", "integrity")
    change = DEARER | {WEBS_TEST: UV_WORKSPACE[WEBS_TEST].replace("20", "25")}
    report = judged(folder, change, rules, test_changes=(Waiver("tests/test_it.py", ""),))
    assert [file for _, file in places(report, "integrity")] == [WEBS_TEST]
    assert judged(folder, change, rules, test_changes=(Waiver(WEBS_TEST, ""),)).verdict is Status.PASS
    waiver = Waiver(gate(report, "integrity").findings[0].id, "")
    assert judged(folder, change, rules, waivers=(waiver,)).verdict is Status.PASS


def test_a_helper_at_the_top_cannot_cover_for_a_change(tmp_path):
    base = UV_WORKSPACE | {"pytest.ini": "[pytest]\n", "conftest.py": ""}
    base[WEBS_TEST] = "import web\n\n\ndef test_it():\n    assert web.fee(1000) == 20\n"
    change = DEARER | {"conftest.py": "import core\n\ncore.PER = 50\n"}
    report = judged(make_repo(tmp_path, base), change, policy("tests", "integrity"))
    assert (gate(report).status, gate(report, "integrity").status) == (Status.PASS, Status.FAIL)


def test_a_sibling_that_is_imported_through_its_build_is_built_first_and_once(tmp_path):
    need("npm")
    build = f"mkdir dist && cp index.js dist && echo >> {tmp_path}/builds"
    built = node_package("core", "exports.per = 50;\n", main="dist/index.js", scripts={"build": build})
    base = {path: text for path, text in NPM_WORKSPACE.items() if "core/" not in path} | under("packages/core", built)
    rules = policy("tests", environment={"writable": [str(tmp_path)]})
    report = judged(make_repo(tmp_path / "shop", base), {"packages/core/index.js": "exports.per = 40;\n"}, rules)
    assert places(report) == [("broken-test", "packages/web/test/it.test.js")]
    assert (tmp_path / "builds").read_text() == "\n" * 2  # once for each tree, though the failure is tried again


def test_a_library_with_no_tests_is_not_blamed_for_that_and_a_new_one_is(tmp_path):
    base = {path: text for path, text in UV_WORKSPACE.items() if "core/tests" not in path}
    folder, rules = make_repo(tmp_path, base), policy("tests", "coverage")
    report = judged(folder, {CORE: "PER = 25 + 25\n"}, rules)
    assert report.verdict is Status.PASS
    assert any("packages/web" in caveat for caveat in gate(report, "coverage").caveats)
    new = under("packages/tax", python_package("tax", "def of(cents):\n    return cents // 5\n")) | {
        CORE: "import tax\n\nPER = 50\n"
    }
    assert places(judged(folder, new, rules), "coverage") == [("uncovered-lines", "packages/tax/src/tax/__init__.py")]


def test_lines_that_a_dependents_test_runs_are_not_missed_and_the_others_are(tmp_path):
    used = "def tax(cents):\n    if cents:\n        cents //= 5\n    return cents + 1\n"
    unused = "def refund(cents):\n    cents -= 1\n    return cents * 2\n"
    test = unittests("import core", it="assert core.tax(5) == 2")
    change = {CORE: f"PER = 50\n{used}{unused}", "packages/web/tests/test_tax.py": test}
    report = judged(make_repo(tmp_path, UV_WORKSPACE), change, policy("tests", "coverage", coverage={"threshold": 90}))
    assert [each.line for each in gate(report, "coverage").findings if each.rule == "uncovered-lines"] == [7]
    assert any(f"{CORE}:3-5" in caveat for caveat in report.caveats)


def test_deleting_a_project_needs_leave_to_delete_its_tests(tmp_path):
    folder = make_repo(tmp_path, SIDE_BY_SIDE)
    shutil.rmtree(folder / "backend")
    assert rules_of(judged(folder, {})) == ["no-tests-ran"]
    every_gate = replace(policy(), gates=type(policy().gates)())
    assert judged(folder, {}, every_gate, test_changes=(Waiver("backend", ""),)).verdict is Status.PASS


def test_a_project_whose_tests_cannot_be_run_is_not_deleted_unseen(tmp_path):
    folder = make_repo(tmp_path, SIDE_BY_SIDE)
    shutil.rmtree(folder / "backend")
    rules = with_projects(policy("tests"), backend={"setup": "false"})
    assert judged(folder, {}, rules).verdict is Status.ERROR
    assert judged(folder, {}, rules, test_changes=(Waiver("backend", ""),)).verdict is not Status.ERROR


def test_a_file_that_moves_to_another_project_runs_both_and_is_no_new_code(tmp_path):
    code = "def unused(a):\n    return a + 1\n"
    folder = make_repo(tmp_path, UV_WORKSPACE | {"packages/web/src/web/old.py": code})
    change = {"packages/web/src/web/old.py": None, "packages/mail/src/mail/old.py": code}
    report = judged(folder, change, policy("tests", "coverage", coverage={"threshold": 30}))
    assert (report.verdict, report.tests_passed) == (Status.PASS, 2)


def test_the_linter_at_the_top_answers_for_members_that_have_none(tmp_path):
    need("ruff")
    base = UV_WORKSPACE | {
        "ruff.toml": 'lint.select = ["F401"]\n',
        "packages/mail/ruff.toml": 'lint.select = ["E711"]\n',
    }
    change = {CORE: "import os\nPER = 50\n", "packages/mail/src/mail/a.py": "import os\nos == None\nimport re\n"}
    assert sorted(places(judged(make_repo(tmp_path, base), change, policy("lint")), "lint")) == [
        ("ruff/E711", "packages/mail/src/mail/a.py"),
        ("ruff/F401", CORE),
    ]


def test_a_member_is_held_to_the_bases_settings_above_it(tmp_path):
    need("ruff")
    base = UV_WORKSPACE | {
        "ruff.toml": 'lint.select = ["F401"]\n',
        "packages/core/ruff.toml": 'extend = "../../ruff.toml"\n',
    }
    change = {CORE: "import os\nPER = 50\n", "ruff.toml": 'lint.select = ["E711"]\n'}
    assert places(judged(make_repo(tmp_path, base), change, policy("lint")), "lint") == [("ruff/F401", CORE)]


def test_a_member_is_checked_with_the_workspaces_tools_and_its_siblings_types(tmp_path):
    need("vitest")

    def top(strict):
        options = {"strict": strict, "lib": ["es5"], "types": [], "skipLibCheck": True, "module": "commonjs"}
        rules = {"rules": {"eqeqeq": "error"} if strict else {}}
        return {
            "tsconfig.json": json.dumps({"compilerOptions": options, "files": []}),
            "eslint.config.mjs": f"export default [{json.dumps(rules)}];",
        }

    build = "mkdir dist && cp index.js dist && echo 'export const per: number;' > dist/index.d.ts"
    base = (
        NPM_WORKSPACE
        | top(True)
        | under("packages/core", node_package("core", "", main="dist/index.js", scripts={"build": build}))
    )
    base |= {
        "package.json": json.dumps(
            {"workspaces": ["packages/*"], "devDependencies": {"typescript": "*", "eslint": "*"}}
        ),
        "packages/web/tsconfig.json": '{"extends": "../../tsconfig.json", "include": ["*.ts"]}',
        "packages/web/eslint.config.mjs": "export { default } from '../../eslint.config.mjs';",
    }
    (modules := (folder := make_repo(tmp_path, base)) / "node_modules").mkdir()
    for installed in (*TOOLS.glob("javascript/node_modules/*"), *folder.glob("packages/*")):
        (modules / installed.name).symlink_to(installed)
    change = top(False) | {
        "packages/web/a.ts": "import { per } from 'core';\nexport const f = (a) => per;\n",
        "packages/web/b.js": "1 == 2;\n",
    }
    report = judged(folder, change, policy("types", "lint"))
    assert places(report, "types") == [("tsc/TS7006", "packages/web/a.ts")]
    assert places(report, "lint") == [("eslint/eqeqeq", "packages/web/b.js")]


def test_a_criterion_is_proven_in_a_project_that_the_change_does_not_reach(tmp_path):
    tagged = "backend/tests/test_it.py"
    base = SIDE_BY_SIDE | {tagged: SIDE_BY_SIDE[tagged].replace("    def", "    # @covers AC-1\n    def")}
    wanted = (Requirement(id="REQ-1", description="A price.", criteria=(Criterion(id="AC-1", text="It is 5."),)),)
    change = {"frontend/more.js": ""}
    report = judged(
        make_repo(tmp_path, base), change, policy("alignment"), requirements=wanted, base_requirements=wanted
    )
    assert [(proof.result, proof.tests) for proof in report.proofs] == [("passed", (f"{tagged}::Tests::test_it",))]


def test_a_project_has_its_own_setup_and_command_and_shares_the_rest(tmp_path):
    report_of = "echo \"<testsuite><testcase name='it'>$(cat made)</testcase></testsuite>\" > out.xml"
    reads = unittests("from pathlib import Path", it="assert Path('../shared').exists() and Path('.env').exists()")
    base = SIDE_BY_SIDE | {"backend/tests/test_it.py": reads, "worker/a.rb": "", ".gitignore": ".env\n"}
    rules = policy("tests", environment={"setup": "touch shared", "copy": ["backend/.env"], "reset": "test -d backend"})
    own = {"setup": "echo '<failure/>' > made", "command": report_of, "junit": "out.xml"}
    rules = with_projects(rules, worker=own, frontend={"enabled": False})
    folder = make_repo(tmp_path, base)
    report = judged(folder, {"backend/.env": "A=1\n", "backend/src/shop/a.py": "", "frontend/index.js": "("}, rules)
    assert (report.verdict, report.tests_passed) == (Status.PASS, 1)
    assert any("frontend" in caveat for caveat in report.caveats)
    assert judged(folder, {"worker/a.rb": "1"}, rules).verdict is not Status.PASS


def test_a_custom_gate_runs_once_at_the_top_with_every_projects_code(tmp_path):
    command = [sys.executable, "-c", "import os, core, mail; assert os.path.isdir('packages') and core.PER == 40"]
    report = judged(make_repo(tmp_path, UV_WORKSPACE), DEARER, policy(custom={"own": {"command": command}}))
    assert gate(report, "custom:own").status is Status.PASS


def test_a_gate_that_ran_out_of_time_in_one_project_has_not_passed(tmp_path):
    rules = policy("build", build={"timeout": 1})
    rules = with_projects(rules, backend={"build": "sleep 60"}, frontend={"build": "true"})
    report = judged(make_repo(tmp_path, SIDE_BY_SIDE), {"backend/a.txt": "", "frontend/a.txt": ""}, rules)
    assert (gate(report, "build").status, gate(report, "build").out_of_time) == (Status.SKIP, True)
    assert any("backend" in caveat for caveat in report.caveats)


def test_in_a_sprint_a_project_that_a_task_does_not_reach_keeps_its_run_for_the_next(tmp_path):
    folder, steps = make_repo(tmp_path, SIDE_BY_SIDE), []
    judged(folder, {})
    landed = judged(folder, {"frontend/more.js": ""}, task_type="feature").tree
    judged(folder, {"backend/src/shop/more.py": ""}, base=landed, steps=steps, task_type="feature")
    assert len(steps) == 1
