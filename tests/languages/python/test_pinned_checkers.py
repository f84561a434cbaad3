"""A checker that the project gets through pre-commit, a task runner or a lock. The index is a folder of wheels."""

import json
import os
import tarfile
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from gatewright.languages.python.analysers import configured
from gatewright.languages.python.layout import Layout
from gatewright.languages.python.surroundings import Surroundings
from support.judging import CALC, DOUBLE, gate, judged, policy, rules_of
from support.languages import case_in
from support.python_environments import make_venv
from support.repos import make_repo, need, write

LINT, TYPES = policy("lint"), policy("types")
HOOKS = ".pre-commit-config.yaml"
# A release that tells itself from the real ruff on PATH: it objects to its own version number.
OLD_RUFF = """import json, sys
def main():
    bad = [path for path in sys.argv[2:] if path.endswith(".py") and "VERSION" in open(path).read()]
    print(json.dumps([{"filename": path, "code": "V", "message": "Bad", "location": {"row": 1}} for path in bad]))
    return bool(bad)
"""


def hook(tool, rev, **fields):
    repository = {"repo": f"https://example.com/mirrors-{tool}", "rev": rev, "hooks": [{"id": tool, **fields}]}
    return json.dumps({"repos": [repository]})


def local(entry, **fields):
    return json.dumps({"repos": [{"repo": "local", "hooks": [{"entry": entry, "language": "system", **fields}]}]})


def publish_ruff(folder, version, name="ruff"):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("old_ruff.py", OLD_RUFF.replace("VERSION", version))
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name} = old_ruff:main\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def index(tmp_path, monkeypatch):
    (folder := tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def test_the_bases_pin_is_brought_and_wins_over_path_and_is_an_error_offline(tmp_path, index):
    repo = make_repo(tmp_path / "r", {HOOKS: hook("ruff", "v0.1.1", exclude="^docs/"), "calc.py": CALC})
    change = {"calc.py": "# 0.1.1\nimport os\n", "docs/conf.py": "# 0.1.1\n", HOOKS: hook("ruff", "v0.1.0")}
    offline = gate(judged(repo, change, LINT), "lint")
    assert (offline.status, "ruff==0.1.1" in offline.summary) == ("ERROR", True)
    publish_ruff(index, "0.1.1")
    assert [(each.rule, each.file) for each in gate(judged(repo, {}, LINT), "lint").findings] == [("ruff/V", "calc.py")]
    publish_ruff(index, "0.2.0")
    assert judged(repo, {HOOKS: hook("ruff", "v0.2.0")}, LINT).verdict == "PASS"


def test_a_command_that_names_only_a_lowest_version_takes_the_hooks_pin(tmp_path, index):
    publish_ruff(index, "0.1.1")
    task = "[testenv:lint]\ndeps = ruff>=0.1\ncommands = ruff check\n"
    repo = make_repo(tmp_path / "r", {HOOKS: hook("ruff", "v0.1.1"), "tox.ini": task, "calc.py": CALC})
    assert gate(judged(repo, {"calc.py": "import os\n" + CALC}, LINT), "lint").status == "PASS"


OLD_PYRIGHT = """#!/bin/sh
case "$*" in *--pythonpath*) exit 4;; esac
printf '{\\n"generalDiagnostics": []}'
"""


def test_an_old_pyright_comes_from_npm_while_the_registry_is_known(tmp_path, index, monkeypatch):
    need("npm")
    publish_ruff(index, "1.1.275", "pyright")
    with tarfile.open(index / "pyright.tgz", "w:gz") as archive:
        manifest = {"name": "pyright", "version": "1.1.275", "bin": "run.sh"}
        write(tmp_path / "p", {"package.json": json.dumps(manifest), "run.sh": OLD_PYRIGHT})
        archive.add(tmp_path / "p", "package")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=index)) as server:
        monkeypatch.setenv("npm_config_registry", url := f"http://127.0.0.1:{server.server_port}")
        release = manifest | {"bin": {"pyright": "run.sh"}, "dist": {"tarball": f"{url}/pyright.tgz"}}
        (index / "pyright").write_text(json.dumps({"name": "pyright", "versions": {"1.1.275": release}}))
        Thread(target=server.serve_forever, daemon=True).start()
        repo = make_repo(tmp_path / "r", {HOOKS: hook("pyright", "v1.1.275"), "calc.py": CALC})
        result = gate(judged(repo, {"calc.py": CALC + DOUBLE}, TYPES), "types")
        server.shutdown()
    assert result.status == "PASS"


def test_a_tool_that_the_change_brings_and_that_cannot_be_had_is_a_caveat(tmp_path, index):
    report = judged(make_repo(tmp_path / "r", {"calc.py": CALC}), {HOOKS: hook("ruff", "v0.1.1"), "calc.py": ""}, LINT)
    assert (gate(report, "lint").status, len(gate(report, "lint").caveats)) == ("SKIP", 1)


NOX = """PATHS = ["src", "tests"]
def lint(session):
    session.install("-r", "lint.txt")
    session.run("python", "-m", "flake8", *PATHS, *session.posargs)
"""
TOX = """[vars]
paths = src
[testenv]
deps =
    typing: mypy==1.2
    lint: mypy==1.0
commands =
    - mypy docs
    typing: {envpython} -m mypy --strict {[vars]paths} {posargs:tests}
"""
WORKFLOW = """jobs:
  lint:
    steps:
    - run: pip install flake8==6.0.0
    - run: |
        flake8 . --select=E9 --jobs ${{ runner.temp }}
        flake8 . --exit-zero --max-complexity=10
"""
FROZEN = """repos:
- repo: https://github.com/pycqa/flake8
  rev: 1978e2b0de6efa0cb2a2b6f3f7986aa6569dd2be  # frozen: 7.10
  hooks:
  - {id: flake8, args: [--select=B], additional_dependencies: [flake8-bugbear]}
"""
GROUP = '[dependency-groups]\ndev = ["mypy>=1", "types-six", "tox"]\n[tool.mypy]\nstrict = true\n'
HATCH = '[envs.x]\ndependencies = ["ruff~=0.4"]\nscripts.lint = ["ruff format .", "ruff check {args:src}"]\n'


@pytest.mark.parametrize(
    ("files", "command", "installed"),
    [
        ({HOOKS: FROZEN}, "flake8 --select=B", "flake8-bugbear flake8==7.10"),
        ({HOOKS: hook("mypy", "v1.5.0", args=[])}, "mypy", "mypy==1.5.0"),
        (
            {HOOKS: hook("mypy", "v1.5.0", args=[], additional_dependencies=["types-all", "types-six"])},
            "mypy",
            "mypy==1.5.0 types-six",
        ),
        ({HOOKS: local("uv run --frozen ruff check"), "requirements-dev.txt": "ruff==0.3.0"}, "ruff", "ruff==0.3.0"),
        (
            {"noxfile.py": NOX, "lint.txt": "flake8==5.0\npep8-naming\nblack"},
            "flake8 src tests",
            "flake8==5.0 pep8-naming",
        ),
        ({"tox.ini": TOX}, "mypy --strict src tests", "mypy==1.2"),
        ({"tox.toml": '[env.t]\ncommands = [["ty", "check", "src"]]'}, "ty src", "ty"),
        ({"hatch.toml": HATCH}, "ruff src", "ruff~=0.4"),
        ({"Makefile": "SRC := src\nlint:\n\t@$(BIN)/ruff check $(SRC)\n\tmypy src || true\n"}, "ruff src", "ruff"),
        ({".github/workflows/ci.yml": WORKFLOW}, "flake8 . --select=E9", "flake8==6.0.0"),
        (
            {"pyproject.toml": GROUP, "uv.lock": '[[package]]\nname = "mypy"\nversion = "1.9"\n'},
            "mypy",
            "mypy==1.9 types-six",
        ),
        (
            {"pyrightconfig.json": "{}", "requirements-dev.txt": "basedpyright==1.2\n"},
            "basedpyright",
            "basedpyright==1.2",
        ),
    ],
)
def test_where_a_project_says_how_it_is_checked(tmp_path, files, command, installed):
    with case_in(make_repo(tmp_path, {**files, "src/calc.py": CALC})) as case:
        layout = Layout(case.base, case.candidate)
        found = configured(case.project, layout, Surroundings(case.project, layout, False))
        [checker] = [*found["types"], *found["lint"]]
        [use] = checker.rules.uses(checker.kind)
        assert " ".join([checker.name, *checker.options]) == command
        assert sorted(checker.rules.requirements(checker.kind, use).values()) == installed.split()


@pytest.mark.parametrize(
    "files",
    [
        {HOOKS: local("ruff check --fix", files="^src/", types=["python"])},
        {"Makefile": "lint:\n\truff check --output-format github src\n"},
        {"tox.ini": "[testenv:lint]\ncommands = flake8 --count --select F src gone\n"},
    ],
)
def test_only_what_the_project_lints_is_linted(tmp_path, files):
    change = {"src/calc.py": "import os\n", "tools/x.py": "import os\n"}
    report = judged(make_repo(tmp_path, {**files, "src/calc.py": CALC}), change, LINT)
    assert [finding.file for finding in gate(report, "lint").findings] == ["src/calc.py"]


@pytest.mark.parametrize(("in_ci", "linted"), [("pre-commit run", ["src/calc.py"]), ("tox", ["src/calc.py", "x.py"])])
def test_beside_a_hook_tox_counts_only_if_ci_starts_it(tmp_path, in_ci, linted):
    files = {
        HOOKS: local("ruff check", files="^src/"),
        "tox.ini": "[testenv:lint]\ncommands = ruff check .\n",
        ".github/workflows/ci.yml": f"jobs:\n  lint:\n    steps:\n    - run: {in_ci}\n",
    }
    report = judged(make_repo(tmp_path, files), {"src/calc.py": "import os\n", "x.py": "import os\n"}, LINT)
    assert sorted(finding.file for finding in gate(report, "lint").findings) == linted


def test_a_hook_at_the_top_of_the_repository_serves_a_project_below(tmp_path):
    make_repo(tmp_path, {HOOKS: local("ruff check", files="^api/app/"), "api/app/calc.py": CALC})
    report = judged(tmp_path / "api", {"app/calc.py": "import os\n", "x.py": "import os\n"}, LINT)
    assert [finding.file for finding in gate(report, "lint").findings] == ["app/calc.py"]


def test_a_type_checker_gets_the_version_of_a_package_that_the_change_moves_to(tmp_path):
    tox, needs = "[testenv:types]\ndeps =\n  mypy\n  types-six\n  {}\ncommands = mypy\n", "requirements.txt"
    repo = make_repo(tmp_path, {"tox.ini": tox.format("fields<4"), needs: "fields>=3\n", "calc.py": CALC})
    write(repo, {"tox.ini": tox.format("").replace("types-six", ""), needs: "fields>=4\n"})
    with case_in(repo) as case:
        layout = Layout(case.base, case.candidate)
        [checker] = configured(case.project, layout, Surroundings(case.project, layout, False))["types"]
        assert [sorted(wanted.values()) for _, wanted in checker._runs] == [["fields>=4", "mypy", "types-six"]]


def test_a_hooks_mypy_does_not_see_the_projects_packages(tmp_path):
    repo = make_repo(tmp_path, {HOOKS: hook("mypy", "main"), "calc.py": CALC})
    report = judged(repo, {"calc.py": "import click\n\na: int = click.style('')\nb: int = ''\n"}, TYPES)
    assert [finding.line for finding in gate(report, "types").findings] == [4]


def test_settings_that_nothing_runs_stop_nobody(tmp_path):
    files = {"Makefile": "lint:\n\truff check\n", ".flake8": "[flake8]\nmax-line-length = 5\n", "calc.py": CALC}
    repo = make_repo(tmp_path, files)
    result = gate(judged(repo, {"calc.py": CALC + DOUBLE}, LINT), "lint")
    assert (result.status, result.tool, len(result.caveats)) == ("PASS", "ruff", 1)
    repo = make_repo(tmp_path / "declared", {**files, "requirements.txt": "flake8\n"})
    result = gate(judged(repo, {"calc.py": CALC + DOUBLE}, LINT), "lint")
    assert (result.status, {finding.severity for finding in result.findings}) == ("PASS", {"warning"})


def test_where_imports_are_found_comes_from_the_change_and_strictness_from_the_base(tmp_path):
    repo = make_repo(tmp_path, {"mypy.ini": "[mypy]\nfiles = app.py\nstrict = true\n", "app.py": ""})
    change = {
        "mypy.ini": "[mypy]\nfiles = lib\nmypy_path = lib\n[mypy-untyped.*]\nignore_missing_imports = true\n",
        "lib/helper.py": "",
        "app.py": "import helper\nimport untyped\n" + CALC,
    }
    assert rules_of(judged(repo, change, TYPES), "types") == ["mypy/no-untyped-def"]


@pytest.mark.parametrize(
    ("ignored", "added", "rules"),
    [('"UP007"', "", []), ("", "", ["ruff/UP007"]), ('"UP007"', "b: Union[str, bytes] = ''\n", ["ruff/UP007"])],
)
def test_a_rule_that_a_newer_python_turns_on_may_be_turned_off_for_old_code(tmp_path, ignored, added, rules):
    settings = 'target-version = "py{}"\n[lint]\nselect = ["UP007"]\nignore = [{}]\n'.format
    code = "from typing import Union\na: Union[int, str] = 1\n"
    repo = make_repo(tmp_path, {"ruff.toml": settings(39, ""), "calc.py": code})
    change = {"ruff.toml": settings(310, ignored), "calc.py": f"{code}c = 2\n{added}"}
    assert rules_of(judged(repo, change, LINT), "lint") == rules


def test_a_syntax_error_on_the_base_does_not_let_mypy_pass_unchecked(tmp_path):
    repo = make_repo(tmp_path, {"mypy.ini": "[mypy]\n", "calc.py": "def (:\n"})
    assert judged(repo, {"calc.py": "def (:\n\n", "new.py": "a: int = ''\n"}, TYPES).verdict == "FAIL"


def test_one_command_that_works_on_neither_tree_leaves_the_others_to_judge(tmp_path):
    commands = "lint:\n\truff check --no-such-option .\n\truff check .\n"
    repo = make_repo(tmp_path, {"Makefile": commands, "calc.py": CALC})
    report = judged(repo, {"calc.py": CALC + DOUBLE}, LINT)
    assert (gate(report, "lint").status, len(report.caveats)) == ("PASS", 1)
    assert rules_of(judged(repo, {"calc.py": "import os\n"}, LINT), "lint") == ["ruff/F401"]


def test_settings_alone_bring_the_tool_where_nothing_else_checks(tmp_path, index, monkeypatch):
    repo = make_repo(tmp_path / "r", {"ruff.toml": "", "calc.py": CALC})
    monkeypatch.setenv("PATH", os.pathsep.join(each for each in os.get_exec_path() if not Path(each, "ruff").exists()))
    publish_ruff(index, "0.1.1")
    assert rules_of(judged(repo, {"calc.py": "# 0.1.1\n"}, LINT), "lint") == ["ruff/V"]


def test_a_checker_is_not_installed_again_for_each_version_of_the_project(tmp_path, index):
    publish_ruff(index, "0.1.1", name="flake8")
    files = {".gitignore": ".venv\n", "tox.ini": "[testenv:lint]\ndeps = flake8==0.1.1\ncommands = flake8\n"}
    repo, steps = make_repo(tmp_path / "r", files | {"requirements-dev.txt": "", "calc.py": CALC}), []
    (record := make_venv(repo) / "calc-1.dev1.dist-info").mkdir()
    (record / "direct_url.json").write_text(json.dumps({"url": repo.as_uri(), "dir_info": {}}))
    judged(repo, {"calc.py": DOUBLE}, LINT, steps=steps)
    record.rename(record.with_name("calc-1.dev2.dist-info"))
    judged(repo, {"calc.py": ""}, LINT, steps=steps)
    assert sum("installing flake8" in step for step in steps) == 1
