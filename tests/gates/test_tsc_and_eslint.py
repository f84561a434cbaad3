import json

import pytest

from gatewright.gates.analysis import check_lint, check_types
from gatewright.gates.project import CannotRun
from support.languages import case_in, give_node_modules, package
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


def test_tsc_that_stops_at_its_options_has_checked_nothing(tmp_path):
    settings = json.dumps({"compilerOptions": {"lib": ["es5"], "types": ["absent"]}})
    with pytest.raises(CannotRun, match="TS2688"):
        judged(tmp_path, check_types, {"tsconfig.json": settings, "a.ts": ""}, {"a.ts": "const a: number = '';"})


def test_eslint_reports_what_is_new_by_the_bases_settings(tmp_path):
    settings = "export default [{ ignores: ['made.js'] }, { rules: { eqeqeq: 'error' } }];"
    change = {"eslint.config.js": "module.exports = [{}];", "a.js": "1 == 2;\n3 != 4;\n", "made.js": "5 == 6;"}
    result = judged(tmp_path, check_lint, {"eslint.config.mjs": settings, "a.js": "1 == 2;\n"}, change)
    assert result == ("FAIL", [("eslint/eqeqeq", "a.js:2")])
