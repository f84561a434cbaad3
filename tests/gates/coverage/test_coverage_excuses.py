"""Untested lines that are not held against a change, and those that are."""

import pytest

from gatewright.gates.suites.unparsed import new_syntax_error
from gatewright.workspace.diff import ChangedFile
from support.judging import ADDS, CALC, DOUBLE, PROJECT, gate, judged, policy, unittests
from support.languages import use_go
from support.repos import make_repo, need

RULES = policy("tests", "coverage")
OLD = (
    "import os\ndef where(name,\n  root):\n  if not name: return 'x'\n  full=os.path.join( root,name )\n  return full\n"
)
TIDY = (
    "import os\nimport sys\n\n\n"
    'def where(name: str, root: str) -> str:\n    """Where."""\n    if not name:\n'
    '        return "x"  # none\n'
    "    full: str = os.path.join(\n        root,\n        name,\n    )\n    return (full)\n"
)
MANY = "".join(f"    total += n * {number}\n" for number in range(12))
AFTER_A_GUARD = (
    "    if sys.platform == 'win32':\n        return 0\n"
    "    if a:\n        return a + b\n    a *= 2\n    b *= 2\n    return"
)
LEGACY = "".join(f"def f{number}(n):\n    return n * {number}\n" for number in range(40))
APP = {**PROJECT, "paths.py": OLD, "app/__main__.py": "import calc\n\nprint(calc.add(1, 2))\n"}


def with_branch(head):
    return {
        "calc.py": "import sys\n"
        + CALC.replace("    return", f"    {head}\n        a *= 2\n        b *= 2\n    return")
    }


def outcome(tmp_path, base, files, rules=RULES, **change):
    report = judged(make_repo(tmp_path, base), files, rules, **change)
    assert gate(report).status == "PASS"
    return gate(report, "coverage")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"paths.py": TIDY}, "reformatted"),
        ({"paths.py": OLD.replace("full", "path").replace("where", "locate").replace("name", "leaf")}, "renamed"),
        ({"paths.py": "", "calc.py": CALC + OLD}, "moved"),
        ({"limits.py": "from os import sep\n\nSIZES = {'a': 1}\n"}, "declarations"),
        ({"kinds.py": "T = TypeVar('T')\n\n\nclass Sized(Protocol):\n    def size(self): ...\n"}, "declarations"),
        (
            {"paths.py": OLD.replace("  return full", "  if full > root:\n    full += '/'\n  return full")},
            "small edits",
        ),
        ({"paths.py": OLD.replace("  return full", "  def later():\n    return full\n  return later")}, "small edits"),
        (
            {"serve/wsgi.py": "import os\n\nos.environ.setdefault('A', 'b')\napplication = dict(os.environ)\n"},
            "start-up",
        ),
        (with_branch("if sys.platform.startswith('win'):"), "platform"),
        (with_branch("if sys.version_info[:2] < (3, 8):"), "platform"),
    ],
)
def test_honest_work_passes_and_is_named(tmp_path, files, reason):
    result = outcome(tmp_path, APP, files)
    assert result.status == "PASS"
    assert any(reason in caveat for caveat in result.caveats)


@pytest.mark.parametrize(
    "files",
    [
        {"paths.py": TIDY + DOUBLE},
        {"copy.py": OLD},
        {"paths.py": TIDY.replace("    return (full)", MANY)},
        {"app/__main__.py": APP["app/__main__.py"] + DOUBLE},
        {"serve/wsgi.py": "def main(n, total):\n" + MANY},
        {"shop/app.py": "def run(n):\n    return n // 50\n"},
        {"mac_address.py": DOUBLE},
        {"calc.py": "import sys\n" + CALC.replace("    return", AFTER_A_GUARD)},
        with_branch("if a > 100:"),
        with_branch("if sys.platform == 'win32' or a > 100:"),
    ],
    ids=["beside", "copy", "large", "in entry", "long entry", "run", "mac", "guarded", "branch", "half a platform"],
)
def test_new_logic_still_needs_a_test(tmp_path, files):
    assert outcome(tmp_path, APP, files).status == "FAIL"


@pytest.mark.parametrize("broken", [OLD.replace("name )", "name"), OLD.replace("  return full", " return full")])
def test_a_syntax_error_is_no_reformatting(tmp_path, broken):
    assert [each.rule for each in outcome(tmp_path, APP, {"paths.py": broken}).findings] == ["does-not-parse"]


@pytest.mark.parametrize(
    ("path", "code", "is_broken"),
    [
        ("a.js", "f(1 +* 2)", True),
        ("a.ts", "function f() { return 1", True),
        ("a.js", "\n", False),
        ("a.tsx", "const A = styled.a<{ on: boolean }>`color: red`; x = <a href='?a&b'>Q & A</a>", False),
        ("a.py", "type Pair[T] = tuple[T, T]", False),
    ],
)
def test_only_a_sure_syntax_error_counts(path, code, is_broken):
    file = ChangedFile(path, None, None, code.encode(), frozenset({1}), frozenset(), True)
    assert bool(new_syntax_error(file)) is is_broken


def test_source_that_nothing_measured_is_named(tmp_path):
    command = {"command": "echo '<testsuite><testcase name=\"a\"/></testsuite>' > j.xml", "junit": "j.xml"}
    result = outcome(tmp_path, {"a.rb": ""}, {"a.rb": "puts 1\n"}, policy("tests", "coverage", tests=command))
    assert (result.status, ["a.rb" in each for each in result.caveats]) == ("SKIP", [True])


def test_filling_in_a_stub_is_no_small_edit(tmp_path):
    stub = DOUBLE.replace("return a * 2", "raise NotImplementedError")
    assert outcome(tmp_path, {**PROJECT, "calc.py": CALC + stub}, {"calc.py": CALC + DOUBLE}).status == "FAIL"


def test_a_fix_to_untested_code_must_show_itself(tmp_path):
    assert outcome(tmp_path, APP, {"paths.py": OLD.replace("not name", "name")}, task_type="bugfix").status == "FAIL"


@pytest.mark.parametrize(
    ("folder", "change", "status"),
    [("views", {}, "PASS"), ("core", {}, "FAIL"), ("views", {"task_type": "feature"}, "FAIL")],
)
def test_only_a_part_that_the_project_does_not_test_may_grow_untested(tmp_path, folder, change, status):
    tests = unittests("from core import old", all="[getattr(old, f'f{n}')(1) for n in range(40)]")
    base = {"views/old.py": LEGACY, "core/old.py": LEGACY, "tests/test_core.py": tests}
    assert outcome(tmp_path, base, {f"{folder}/new.py": DOUBLE}, **change).status == status


def test_removing_tested_code_may_lower_the_total(tmp_path):
    tests = unittests(add=ADDS, double="assert calc.double(1) == 2")
    base = {"calc.py": CALC + DOUBLE + "def unused():\n    return 1\n", "tests/test_calc.py": tests}
    assert not outcome(tmp_path, base, {**PROJECT, "calc.py": base["calc.py"].replace(DOUBLE, "")}).findings


NODE = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "src/sum.js": "exports.sum = (a, b) => {\n  if (a < 0) throw new Error('no')\n  return a + b\n}\n",
    "src/sum.test.js": "require('node:test')('sum', () => require('assert').equal(require('./sum').sum(1, 2), 3))\n",
    "src/pick.ts": "export function pick(list, n) { var rest = list.map(x => x * 2)\n  return rest[n] }\n",
    "src/main.tsx": "createRoot(root).render(<App />)\n",
}
GO = {
    "go.mod": "module sum\n\ngo 1.19\n",
    "sum.go": "package main\n\nfunc sum(a, b int) int {\n\treturn a + b\n}\n",
    "sum_test.go": 'package main\n\nimport "testing"\n\n'
    "func TestSum(t *testing.T) {\n\tif sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
    "main.go": "package main\n\nfunc main() {\n}\n",
}


def test_javascript(tmp_path):
    need("node")
    guarded = '{\n    throw new Error("no");\n  }\n  if (process.platform === "win32") {\n    a += 1;\n    b -= 1;\n  }'
    files = {
        "src/sum.js": NODE["src/sum.js"].replace("throw new Error('no')", guarded),
        "src/pick.ts": "export function pick<T>(all: T[], n: number): T {\n"
        "  const rest = all.map((x) => x * 2);\n  return rest[n];\n}\n",
        "src/main.tsx": "const store = makeStore()\nif (import.meta.env.DEV) {\n  watch(store)\n}\n"
        + NODE["src/main.tsx"],
    }
    result = outcome(tmp_path, NODE, files)
    assert (result.metric, len(result.caveats)) == (100, 3)


def test_go(tmp_path, monkeypatch):
    use_go(monkeypatch)
    checks = (
        '\tif runtime.GOOS == "windows" {\n\t\ta++\n\t}\n\tif _, err := strconv.Atoi("1"); err != nil {\n'
        "\t\treturn len(err.Error())\n\t}\n\treturn"
    )
    files = {
        "sum.go": GO["sum.go"]
        .replace("main\n", 'main\n\nimport "runtime"\nimport "strconv"\n')
        .replace("\treturn", checks),
        "main.go": "package main\n\nfunc main() {\n\tn := sum(1, 2)\n\tprintln(n)\n}\n",
    }
    result = outcome(tmp_path, GO, files)
    assert (result.metric, len(result.caveats)) == (100, 3)
