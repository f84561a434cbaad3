import json

import pytest

from gatewright.gates.static.analysis import check_lint, check_types
from gatewright.workspace.project import CannotRun
from support.languages import TOOLS, case_in, give_node_modules, package
from support.repos import make_repo, write


def judged(folder, check, files, change):
    give_node_modules(make_repo(folder, {"package.json": package(uses=["typescript", "eslint"]), **files}))
    write(folder, change)
    with case_in(folder) as case:
        result = check(case)
    return result.status, [(finding.rule, finding.place) for finding in result.findings]


def test_tsc_reports_what_is_new_by_the_bases_settings(tmp_path):
    def settings(strict):
        return json.dumps({"compilerOptions": {"strict": strict, "lib": ["es5"], "types": [], "skipLibCheck": True}})

    old = "export const old: number = 'wrong before';\n"
    change = {"tsconfig.json": settings(False), "src/a b.ts": old + "export const fresh = (untyped) => untyped;\n"}
    result = judged(tmp_path, check_types, {"tsconfig.json": settings(True), "src/a b.ts": old}, change)
    assert result == ("FAIL", [("tsc/TS7006", "src/a b.ts:2")])


@pytest.mark.parametrize(("script", "status"), [("node --test", "PASS"), ("tsc", "FAIL")])
def test_tsc_only_warns_in_javascript_that_fails_it_and_never_runs_it(tmp_path, script, status):
    settings = json.dumps({"compilerOptions": {"checkJs": True, "lib": ["es5"], "types": [], "skipLibCheck": True}})
    files = {"package.json": package(script, ["typescript"]), "tsconfig.json": settings, "a.js": "one();\n"}
    assert judged(tmp_path, check_types, files, {"a.js": "one();\ntwo();\n"}) == (status, [("tsc/TS2304", "a.js:2")])


def test_tsc_that_stops_at_its_options_has_checked_nothing(tmp_path):
    settings = json.dumps({"compilerOptions": {"lib": ["es5"], "types": ["absent"]}})
    with pytest.raises(CannotRun, match="TS2688"):
        judged(tmp_path, check_types, {"tsconfig.json": settings, "a.ts": ""}, {"a.ts": "const a: number = '';"})


def test_eslint_reports_what_is_new_by_the_bases_settings(tmp_path):
    settings = "export default [{ ignores: ['made.js'] }, { rules: { eqeqeq: 'error' } }];"
    change = {"eslint.config.js": "module.exports = [{}];", "a.js": "1 == 2;\n3 != 4;\n", "made.js": "5 == 6;"}
    result = judged(tmp_path, check_lint, {"eslint.config.mjs": settings, "a.js": "1 == 2;\n"}, change)
    assert result == ("FAIL", [("eslint/eqeqeq", "a.js:2")])


@pytest.mark.parametrize(("step", "status"), [("npm test", "PASS"), ("npx eslint .", "FAIL")])
def test_eslint_only_warns_where_the_base_fails_it_and_ci_does_not_run_it(tmp_path, step, status):
    files = {
        "eslint.config.mjs": "export default [{ rules: { eqeqeq: 'error' } }];",
        ".github/workflows/ci.yml": f"jobs:\n  a:\n    steps:\n      - run: {step}\n",
        "a.js": "1 == 2;\n",
    }
    result = judged(tmp_path, check_lint, files, {"a.js": "1 == 2;\n3 != 4;\n"})
    assert result == (status, [("eslint/eqeqeq", "a.js:2")])


def tsconfig(options=(), **fields):
    quick = {"lib": ["es5"], "types": [], "skipLibCheck": True, "noEmit": True}
    return f"// Ours\n{json.dumps({'compilerOptions': quick | dict(options), **fields})[:-1]},}}"


UNTYPED = "export const fresh = (untyped) => untyped;\n"
SOLUTION = json.dumps({"files": [], "references": [{"path": "./tsconfig.app.json"}]})


@pytest.mark.parametrize(
    ("top", "edited"),
    [(SOLUTION, "tsconfig.app.json"), ('{"extends": "./shared"}', "shared.json")],
)
def test_an_alias_comes_from_the_change_and_strictness_from_the_base(tmp_path, top, edited):
    base = {"tsconfig.json": top, edited: tsconfig({"strict": True}), "src/one.ts": "export const one = 1;\n"}
    change = {edited: tsconfig({"paths": {"@/*": ["./src/*"]}}), "a.ts": "export { one } from '@/one';\n" + UNTYPED}
    assert judged(tmp_path, check_types, base, change) == ("FAIL", [("tsc/TS7006", "a.ts:2")])


@pytest.mark.parametrize(
    "hiding",
    [
        {"tsconfig.json": tsconfig({"strict": True}, exclude=["a.ts"])},
        {"tsconfig.json": tsconfig({"strict": True}, files=["b.ts"])},
        {
            "tsconfig.json": tsconfig({"strict": True}, extends="./lax.json"),
            "lax.json": tsconfig({"noImplicitAny": False}, exclude=["a.ts"]),
        },
        {"tsconfig.json": SOLUTION, "tsconfig.app.json": tsconfig()},
    ],
)
def test_a_change_cannot_hide_a_file_from_tsc(tmp_path, hiding):
    base = {"tsconfig.json": tsconfig({"strict": True}), "b.ts": ""}
    assert judged(tmp_path, check_types, base, {**hiding, "a.ts": UNTYPED}) == ("FAIL", [("tsc/TS7006", "a.ts:1")])


def test_a_syntax_error_on_the_base_does_not_let_tsc_pass_unchecked(tmp_path):
    with pytest.raises(CannotRun, match=r"old\.ts"):
        judged(tmp_path, check_types, {"tsconfig.json": tsconfig(), "old.ts": "let = ;("}, {"a.ts": "let a: 1 = 2;"})


def test_eslint_runs_in_the_package_that_has_it_on_what_its_script_names(tmp_path):
    base = {
        "web/package.json": package(scripts={"lint": "eslint src --max-warnings 0"}),
        "web/eslint.config.mjs": "export default [{ rules: { eqeqeq: 'warn' } }];",
    }
    change = dict.fromkeys(["web/src/a.js", "web/tool.js", "other.js"], "1 == 2;\n")
    assert judged(tmp_path, check_lint, base, change) == ("FAIL", [("eslint/eqeqeq", "web/src/a.js:1")])


OXLINT = '{"rules": {"no-debugger": "error"}, "ignorePatterns": ["made"]}'
COMPONENT = '<script setup lang="ts">\nconst a: number = "";\n</script>\n'


@pytest.mark.parametrize(
    ("check", "uses", "settings", "file", "text"),
    [
        (check_lint, "@biomejs/biome", {"biome.json": "{}"}, "a.ts", "\ndebugger;\n"),
        (check_lint, "oxlint", {".oxlintrc.json": OXLINT}, "a.ts", "\ndebugger;\n"),
        (check_types, "vue-tsc", {"tsconfig.json": tsconfig({"lib": ["es2020"]})}, "A.vue", COMPONENT),
        (
            check_types,
            "svelte-check",
            {"tsconfig.json": tsconfig({"lib": ["es2020", "dom"]})},
            "A.svelte",
            COMPONENT.replace(" setup", ""),
        ),
    ],
)
def test_other_checkers_run_where_the_project_has_them(tmp_path, check, uses, settings, file, text):
    if not (modules := TOOLS / "checkers/javascript/node_modules").exists():
        pytest.skip(f"{uses} is not installed; .ci/run installs it")
    make_repo(tmp_path, {"package.json": package(uses=["typescript", uses]), "b.ts": "", **settings})
    (tmp_path / "node_modules").symlink_to(modules)
    write(tmp_path, {file: text, **dict.fromkeys(settings)})
    with case_in(tmp_path) as case:
        assert [finding.place for finding in check(case).findings if finding.blocks] == [f"{file}:2"]


def test_a_reference_that_the_projects_own_tsc_never_builds_does_not_stop_it(tmp_path):
    base = {
        "package.json": package(uses=["typescript"], scripts={"build": "tsc && vite build"}),
        "tsconfig.json": tsconfig({"strict": True}, include=["src"], references=[{"path": "tsconfig.node.json"}]),
        "tsconfig.node.json": tsconfig({"composite": True, "noEmit": False, "types": ["absent"]}, files=["vite.ts"]),
        "vite.ts": "",
        "src/b.ts": "",
    }
    assert judged(tmp_path, check_types, base, {"src/a.ts": UNTYPED}) == ("FAIL", [("tsc/TS7006", "src/a.ts:1")])


def test_a_broken_tsconfig_stops_only_a_change_to_its_own_package(tmp_path):
    base = {"site/package.json": "{}", "site/tsconfig.json": '{"extends": "absent/tsconfig.json"}', "site/a.ts": ""}
    base |= {"lib/package.json": "{}", "lib/tsconfig.json": tsconfig({"strict": True}), "lib/b.ts": ""}
    assert judged(tmp_path / "a", check_types, base, {"lib/a.ts": UNTYPED}) == ("FAIL", [("tsc/TS7006", "lib/a.ts:1")])
    with pytest.raises(CannotRun):
        judged(tmp_path / "b", check_types, base, {"site/a.ts": UNTYPED})


def test_settings_that_the_new_dependencies_cannot_read_give_way_to_the_changes(tmp_path):
    base = {"eslint.config.mjs": "export { default } from 'dropped-preset';"}
    change = {"eslint.config.mjs": "export default [{ rules: { eqeqeq: 'error' } }];", "a.js": "1 == 2;\n"}
    with pytest.raises(CannotRun):
        judged(tmp_path / "same", check_lint, base | {"package.json": package("eslint", ["eslint"])}, change)
    change["package.json"] = package(uses=["eslint"])
    assert judged(tmp_path / "other", check_lint, base, change) == ("FAIL", [("eslint/eqeqeq", "a.js:1")])


@pytest.mark.parametrize("uses", [[], ["typescript"]])
def test_tsgo_checks_the_types_where_the_project_runs_it(tmp_path, uses):
    if not (program := TOOLS / "checkers/javascript/node_modules/.bin/tsgo").exists():
        pytest.skip("tsgo is not installed; .ci/run installs it")
    manifest = package(uses=[*uses, "@typescript/native-preview"], scripts={"types": "tsgo --noEmit"})
    files = {"package.json": manifest, "tsconfig.json": tsconfig({"strict": True, "lib": ["es2020"]}), "b.ts": ""}
    make_repo(tmp_path, {**files, ".gitignore": "node_modules\n"})
    (tmp_path / "node_modules/.bin").mkdir(parents=True)
    (tmp_path / "node_modules/.bin/tsgo").symlink_to(program.resolve())
    write(tmp_path, {"a.ts": UNTYPED})
    with case_in(tmp_path) as case:
        assert [(each.rule, each.place) for each in check_types(case).findings] == [("tsc/TS7006", "a.ts:1")]
