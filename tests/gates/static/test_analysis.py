import pytest

from gatewright.languages.python.analysers import Checker
from gatewright.repo.git import Repo
from support.judging import CALC, DOUBLE, gate, judged, policy, rules_of
from support.repos import make_repo, need

LINT, TYPES = policy("lint"), policy("types")
RUFF = '[tool.ruff]\nfix = true\nlint.select = ["F"]\n'


@pytest.mark.parametrize(
    ("tool", "settings"), [("ruff", {"pyproject.toml": RUFF}), ("flake8", {"setup.cfg": "[flake8]\nselect = F\n"})]
)
def test_only_new_findings_block_wherever_the_old_ones_move(tmp_path, tool, settings):
    need(tool)
    repo = make_repo(tmp_path, {**settings, "calc.py": "import os\n" + CALC})
    report = judged(repo, {"calc.py": None, "sums.py": "import sys\nimport os\n" + CALC}, LINT)
    assert [(finding.rule, finding.place) for finding in gate(report, "lint").findings] == [
        (f"{tool}/F401", "sums.py:1")
    ]


@pytest.mark.parametrize(
    "loosened",
    [
        {"pyproject.toml": RUFF.replace('"F"', '"W"')},
        {"pkg/ruff.toml": 'lint.ignore = ["F"]'},
        {"pyproject.toml": None},
    ],
)
def test_the_change_does_not_set_its_own_lint_rules(tmp_path, loosened):
    report = judged(make_repo(tmp_path, {"pyproject.toml": RUFF}), {**loosened, "pkg/calc.py": "import os\n"}, LINT)
    assert rules_of(report, "lint") == ["ruff/F401"]
    assert "settings of ruff" in report.notes[0]


def test_a_new_file_with_only_paths_in_it_does_not_displace_the_rules(tmp_path):
    repo = make_repo(tmp_path, {"pyproject.toml": RUFF.replace('"F"', '"T20"')})
    assert rules_of(judged(repo, {"ruff.toml": 'src = ["a"]', "calc.py": "print()\n"}, LINT), "lint") == ["ruff/T201"]


@pytest.mark.parametrize(
    ("command", "task_type", "code", "status"),
    [
        ("ruff check .", None, "", "PASS"),
        ("ruff check .", None, "print(1)\n", "PASS"),
        ("ruff check .", "refactor", "", "FAIL"),
        ("true", None, "", "FAIL"),
        ("ruff check --ignore F821 .", None, "print(nowhere)\n", "FAIL"),
    ],
)
def test_a_person_may_swap_one_linter_for_another(tmp_path, command, task_type, code, status):
    need("flake8")
    left_over = '{"devDependencies": {"flake8-rules": "1"}}'  # runs nothing
    repo = make_repo(tmp_path, {"Makefile": "lint:\n\tflake8 .\n", "calc.py": CALC, "package.json": left_over})
    change = {"Makefile": f"lint:\n\t{command}\n", "calc.py": f"{CALC}# {'long ' * 16}line\n\n\n{code}".strip() + "\n"}
    result = gate(judged(repo, change, LINT, task_type=task_type), "lint")
    assert (result.status, len(result.caveats)) == (status, status == "PASS" or bool(code))


def test_a_linter_that_the_change_brings_does_not_blame_it_for_old_code(tmp_path):
    repo = make_repo(tmp_path, {"calc.py": "import os\n" + CALC})
    report = judged(repo, {"pyproject.toml": RUFF, "calc.py": "import os\n" + CALC + DOUBLE}, LINT)
    assert gate(report, "lint").status == "PASS"


@pytest.mark.parametrize(
    ("tool", "settings"),
    [("mypy", "[tool.mypy]\nstrict = true\n"), ("pyright", "[tool.pyright]\n"), ("ty", "[tool.ty.rules]\n")],
)
def test_a_type_error_in_a_file_that_did_not_change_is_found(tmp_path, tool, settings):
    need(tool)
    size = "def size() -> int:\n    return int()\n"
    user = "from pkg.size import size\n\nold: bytes = 1\nnew: int = size()\n"
    files = {"pyproject.toml": settings, "src/pkg/__init__.py": "", "src/pkg/size.py": size, "src/pkg/user.py": user}
    report = judged(make_repo(tmp_path, files), {"src/pkg/size.py": size.replace("int", "str")}, TYPES)
    assert [finding.place for finding in gate(report, "types").findings] == ["src/pkg/user.py:4"]


@pytest.mark.parametrize("settings", ["", "explicit_package_bases = true\n"])
def test_mypy_may_be_started_inside_the_package(tmp_path, settings):
    need("mypy")
    files = {
        "Makefile": "types:\n\tcd pkg && mypy --config-file=../pyproject.toml .\n",
        "pyproject.toml": f"[tool.mypy]\nignore_missing_imports = true\n{settings}",
        "pkg/__init__.py": "",
        "pkg/size.py": "SIZE = 1\n",
        "pkg/user.py": "from pkg.size import SIZE\n",
    }
    report = judged(make_repo(tmp_path, files), {"pkg/size.py": "SIZE: str = 1\n"}, TYPES)
    assert [finding.place for finding in gate(report, "types").findings] == ["pkg/size.py:1"]


def test_a_change_of_only_new_files_is_not_blamed_for_the_old_ones(tmp_path):
    need("flake8")
    repo = make_repo(tmp_path, {".flake8": "[flake8]\n", "old.py": "import os\n"})
    assert gate(judged(repo, {"calc.py": CALC}, LINT), "lint").status == "PASS"


@pytest.mark.parametrize(
    ("rules", "settings", "stricter", "code", "comment"),
    [
        (
            TYPES,
            "[tool.mypy]\nwarn_unused_ignores = true\n",
            "disallow_untyped_defs = true",
            "def f(a):",
            "type: ignore",
        ),
        (LINT, '[tool.ruff.lint]\nselect = ["RUF100"]\n', 'extend-select = ["E741"]', "def f(l):", "noqa: E741"),
    ],
)
def test_a_suppression_that_the_changes_stricter_settings_need_is_not_idle(
    tmp_path, rules, settings, stricter, code, comment
):
    repo = make_repo(tmp_path, {"pyproject.toml": settings, "calc.py": f"{code}\n    pass\n"})
    change = {"pyproject.toml": settings + stricter, "calc.py": f"{code}  # {comment}\n    pass  # {comment}\n"}
    assert [each.line for result in judged(repo, change, rules).gates for each in result.findings] == [2]


def test_a_change_of_style_is_judged_by_its_own_rules_where_it_only_reformats(tmp_path):
    settings = '[tool.ruff.lint]\nselect = ["W191", "F401"]\n'
    repo = make_repo(tmp_path, {"pyproject.toml": settings, "calc.py": CALC, "more.py": CALC})
    tabs = CALC.replace("    ", "\t")
    change = {"pyproject.toml": "[tool.ruff.lint]\nselect = []\n", "calc.py": tabs, "more.py": "import os\n" + tabs}
    assert [(each.rule, each.file) for each in gate(judged(repo, change, LINT), "lint").findings] == [
        ("ruff/F401", "more.py")
    ]


@pytest.mark.parametrize(
    ("folder", "setting", "test", "task", "status"),
    [
        ("typing-examples", 'exclude = ["showcase.py"]', "", None, "PASS"),
        ("shop", 'exclude = ["showcase.py"]', "", None, "FAIL"),
        ("examples", 'exclude = ["showcase.py"]', "import showcase\n", None, "FAIL"),
        ("examples", 'exclude = ["showcase.py"]', "", "feature", "FAIL"),
        ("examples", 'disable_error_code = ["assignment"]', "", None, "FAIL"),
    ],
)
def test_a_person_may_leave_out_a_new_example_that_no_code_uses(tmp_path, folder, setting, test, task, status):
    need("mypy")
    settings = '[tool.mypy]\nfiles = ["."]\n'
    repo = make_repo(tmp_path, {"pyproject.toml": settings, "calc.py": CALC})
    change = {"pyproject.toml": settings + setting, "tests/test_it.py": test}
    change[f"{folder}/showcase.py"] = "size: int = ''\n"
    result = gate(judged(repo, change, TYPES, task_type=task), "types")
    assert (result.status, "showcase.py" in "".join(result.caveats)) == (status, status == "PASS")


def test_mypy_keeps_one_cache_when_the_projects_version_changes(tmp_path):
    need("mypy")
    settings = '[project]\nname = "calc"\nversion = "1"\n[tool.mypy]\n'
    repo = make_repo(tmp_path, {"pyproject.toml": settings, "calc.py": "x: int = 1\n"})
    report = judged(repo, {"pyproject.toml": settings.replace("1", "2"), "calc.py": "x: int = ''\n"}, TYPES)
    assert rules_of(report, "types") == ["mypy/assignment"]
    assert [each.parts[-4] for each in Repo.find(repo).work_dir.glob("mypy/checkouts/*/files/*/*")] == ["types"]


def test_a_checker_of_the_whole_project_runs_on_a_base_once(tmp_path, monkeypatch):
    need("flake8")
    repo = make_repo(tmp_path, {".flake8": "[flake8]\nselect = F\n", "calc.py": "import os\n", "sums.py": ""})
    trees, run = [], Checker.run
    monkeypatch.setattr(Checker, "run", lambda *given: trees.append(given[1].tree.id) or run(*given))
    for change in ({"calc.py": "import os\nONE = 1\n"}, {"sums.py": "TWO = 2\n"}):
        assert rules_of(judged(repo, change, LINT), "lint") == []
    assert len(trees) == len(set(trees)) == 3
