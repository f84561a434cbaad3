"""Each tree gets the Python packages that it declares, and nothing is installed for an environment that fits."""

import os
import sys
import zipfile
from pathlib import Path

import pytest

from gatewright.languages.python.fit import Fit
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.requirements import needs_of
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from gatewright.workspace.trees import Tree
from support.judging import CALC, PROJECT, WITH_PYTEST, gate, judged, rules_of, unittests
from support.python_environments import IGNORED, install_tiny, make_venv, wheels
from support.repos import commit, make_repo, write
from support.wheels import make_wheel

__all__ = ["wheels"]
COMMIT = "c" * 40
INSTALLED = {
    "tiny-1.dist-info/METADATA": "Name: tiny\nVersion: 1\nRequires-Dist: speedy; extra == 'fast'\n",
    "pytest-8.dist-info/METADATA": "",
    "forked-1.dist-info/direct_url.json": f'{{"url": "https://example.com/f.git", "commit_id": "{COMMIT}"}}',
}


def project(dependencies="", more=""):
    return {"pyproject.toml": f'[project]\nname = "calc"\nversion = "1"\ndependencies = [{dependencies}]\n{more}'}


def extras(text):
    return project(more=f"[project.optional-dependencies]\n{text}")


def lock(name="uv.lock", **versions):
    return {name: "".join(f'[[package]]\nname = "{each}"\nversion = "{pin}"\n\n' for each, pin in versions.items())}


def lacking(folder, before, after=None, *, has_pytest=True):
    """What the change must have installed, and what it should."""
    write(packages := folder / "site-packages", {k: v for k, v in INSTALLED.items() if has_pytest or "pytest" not in k})
    write(make_repo(folder / "r", before), after or {})
    repo = Repo.find(folder / "r")
    base, tree = Tree(repo, repo.tree_of("HEAD")), Tree(repo, working_tree(repo.top))
    python = Interpreter(sys.executable, sys.prefix, (3, 11, 0), (str(packages),))
    fit = Fit(tree, needs_of(tree), needs_of(base), needs_of(tree), python)
    found = fit.lacking(is_the_projects=True, needs_pytest=True)
    return sorted({line.text for line in found.firm}), sorted({line.text for line in found.wished})


POETRY = '[tool.poetry]\nname = "calc"\n[tool.poetry.dependencies]\npython = "^3.9"\n'
FITTING = {
    "only the test extra": (extras('test = ["pytest"]\ngpu = ["cupy", "tiny"]\ndev = ["tox", "pytest"]'), None),
    "a bump in an unused extra": (extras('gpu = ["cupy>1"]'), extras('gpu = ["cupy>2", "more"]')),
    "extras that exclude each other": (extras('one = ["tiny<2"]\ntwo = ["tiny>=2"]'), None),
    "an extra for earlier versions": (extras('one = ["tiny<1"]\ntwo = ["tiny>=1"]'), None),
    "another platform": ({"a": ""}, project("""'pywin32; sys_platform == "win32"', 'old; python_version < "3.9"'""")),
    "a lock with more": (project('"tiny"') | lock(tiny=1, colorama=1), lock(tiny="1.0", colorama=2)),
    "oldest versions": ({"requirements.txt": "tiny", "requirements-min.txt": "tiny==0.5"}, None),
    "tox beside an environment": ({"tox.ini": "[testenv]\ndeps =\n  pytest\n  coverage\n"}, None),
    "itself": ({"a": ""}, extras('all = ["calc[test]"]\ntest = ["pytest"]') | {"requirements.txt": "-e .[test]"}),
    "a package of its own": ({"requirements.txt": "./libs/a", "libs/a/pyproject.toml": '[project]\nname = "a"'}, None),
    "the same commit": ({"a": ""}, {"requirements.txt": f"git+https://example.com/f.git@{COMMIT}#egg=forked"}),
    "optional in Poetry": (
        {"pyproject.toml": POETRY + 'a = {version = "^1", optional = true}\nb = {version = "*", python = "<3.10"}'},
        None,
    ),
}
BUMPED = {
    "pyproject": (project('"tiny>=2"'), "tiny>=2"),
    "an include": ({"requirements.txt": "-r deps/a.in", "deps/a.in": "-r b.in", "deps/b.in": "tiny==2 # x"}, "tiny==2"),
    "a constraint": ({"requirements.txt": "-c pins.txt\ntiny", "pins.txt": "tiny==2\nother==1"}, "tiny==2"),
    "a group": (project(more='[dependency-groups]\na = ["tiny>1"]\ntest = [{include-group = "a"}]'), "tiny>1"),
    "setup.cfg": ({"setup.cfg": "[options]\ninstall_requires =\n  tiny>1\n"}, "tiny>1"),
    "setup.py": ({"setup.py": "NEEDS = ['tiny>1']\nsetup(install_requires=NEEDS)"}, "tiny>1"),
    "Poetry": ({"pyproject.toml": POETRY + 'tiny = "^2.1"'}, "tiny>=2.1,==2.*"),
    "an extra of a dependency": (project('"tiny[fast]"'), "tiny[fast]"),
    "a package of its own": (
        {"requirements.txt": "-e a", "a/pyproject.toml": '[project]\nname = "a"\ndependencies = ["tiny>1"]'},
        "tiny>1",
    ),
    "a commit": (project('"forked @ git+https://example.com/f.git@abc"'), "forked @ git+https://example.com/f.git@abc"),
    **{name: (lock(name, tiny=2), "tiny==2") for name in ("uv.lock", "poetry.lock", "pdm.lock")},
    "Pipfile.lock": ({"Pipfile.lock": '{"default": {"tiny": {"version": "==2"}}}'}, "tiny==2"),
}
NEEDS = 'dependencies = ["pytest", "a"]'
FOR_TESTS = {
    "tox.ini": "[base]\ndeps = a\n[new]\ndeps =\n  b\n  c\n"
    "[testenv]\ndeps =\n  pytest\n  {[base]deps}\n  lint: ruff\n  new: {[new]deps}\n",
    "tox.toml": '[env_run_base]\ndeps = ["pytest", "a"]',
    "noxfile.py": "def lint(s):\n    s.install('ruff')\ndef tests(s):\n    s.install('-e', '.', 'pytest', *['a'])",
    "hatch.toml": f'[envs.test]\n{NEEDS}\n[envs.lint]\ndependencies = ["ruff"]',
    "pyproject.toml": '[dependency-groups]\nlint = ["ruff"]\ndev = ["pytest", "a"]',
}


@pytest.mark.parametrize("name", FITTING)
def test_an_environment_that_fits_lacks_nothing(tmp_path, name):
    assert lacking(tmp_path, *FITTING[name]) == ([], [])


@pytest.mark.parametrize("name", BUMPED)
def test_a_bump_is_seen_whether_or_not_it_is_part_of_the_change(tmp_path, name):
    files, line = BUMPED[name]
    assert lacking(tmp_path / "new", {"README": ""}, files) == ([line], [])
    assert lacking(tmp_path / "old", files) in (([line], []), ([], [line]))


def test_a_bump_in_an_extra_that_the_person_has_installed_counts(tmp_path):
    assert lacking(tmp_path, extras('s3 = ["tiny"]'), extras('s3 = ["tiny>1"]')) == (["tiny>1"], [])


@pytest.mark.parametrize("name", FOR_TESTS)
def test_without_pytest_the_tests_get_what_their_runner_would_install(tmp_path, name):
    assert lacking(tmp_path, {name: FOR_TESTS[name]}, has_pytest=False) == (["pytest"], ["a"])


USES_TINY = {**IGNORED, **PROJECT, "tests/test_tiny.py": unittests("import tiny", old="assert tiny.VERSION == 1")}


@pytest.mark.parametrize("installed", ["1", "2"])
def test_a_committed_bump_breaks_a_test_whichever_version_is_installed(tmp_path, wheels, installed):
    repo = make_repo(tmp_path / "r", {**USES_TINY, "requirements.txt": "tiny==1\n"})
    install_tiny(wheels, make_venv(repo), installed)
    commit(repo, {"requirements.txt": "tiny==2\n"})
    assert rules_of(judged(repo, {}, base="HEAD~")) == ["broken-test"]


def test_a_wheel_in_the_repository_that_keeps_its_name_is_installed_anew(tmp_path, wheels):
    wheel = make_wheel(tmp_path / "vendor", "1")
    repo = make_repo(tmp_path / "r", {**USES_TINY, wheel.name: wheel.read_bytes(), "requirements.txt": wheel.name})
    install_tiny(wheels, make_venv(repo))
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(repo / wheel.name, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"VERSION = 1", b"VERSION = 3"))
    commit(repo, {})
    steps = []
    assert rules_of(judged(repo, {}, base="HEAD~", steps=steps)) == ["broken-test"]
    assert sum("installing" in step for step in steps) == 1


def test_an_old_dependency_that_cannot_be_installed_is_a_caveat(tmp_path, wheels):
    repo, steps = make_repo(tmp_path / "r", {**IGNORED, **PROJECT, "requirements.txt": "absent\n"}), []
    make_venv(repo)
    result = gate(judged(repo, {"data.json": ""}, steps=steps))
    assert (result.status, sum("installing" in step for step in steps)) == ("PASS", 1)
    assert "absent" in " ".join(result.caveats)


def test_a_declared_plugin_that_does_not_load_is_left_out_as_the_person_has_done(tmp_path, wheels):
    with zipfile.ZipFile(wheels / "tiny-2-py3-none-any.whl", "a") as wheel:
        wheel.writestr("aged.py", "def pytest_collect_file(long_gone):\n    pass\n")
        wheel.writestr("tiny-2.dist-info/entry_points.txt", "[pytest11]\naged = aged\n")
    make_venv(repo := make_repo(tmp_path / "r", {**IGNORED, **WITH_PYTEST, "requirements.txt": "tiny\n"}))
    packages = next(repo.glob(".venv/lib/*/site-packages"))
    (packages / "real.pth").write_text(str(Path(pytest.__file__).parents[1]))
    result = gate(judged(repo, {"data.json": ""}))
    assert result.status == "PASS" and "tiny" in " ".join(result.caveats)


def test_pytest_comes_from_tox_where_the_environment_has_none(tmp_path, wheels):
    with zipfile.ZipFile(wheels / "pytest-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("real.pth", str(Path(pytest.__file__).parents[1]))
        wheel.writestr("pytest-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: pytest\nVersion: 1\n")
        wheel.writestr("pytest-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("pytest-1.dist-info/RECORD", "")
    tox = {"tox.ini": "[testenv]\ndeps =\n  pytest\n  tiny\n", "conftest.py": "import tiny\n"}
    make_venv(repo := make_repo(tmp_path / "r", {**IGNORED, **WITH_PYTEST, **tox}))
    assert gate(judged(repo, {"data.json": ""})).summary == "1 passed"


def test_a_library_that_only_tox_names_is_installed_for_unittest_too(tmp_path, wheels):
    make_venv(repo := make_repo(tmp_path / "r", {**USES_TINY, "tox.ini": "[testenv]\ndeps = tiny==1\n"}))
    assert gate(judged(repo, {"data.json": ""})).status == "PASS"


def test_the_environment_that_tox_made_needs_no_install(tmp_path, wheels, monkeypatch):
    repo, steps = make_repo(tmp_path / "r", {**WITH_PYTEST, ".gitignore": ".tox\n", "uv.lock": ""}), []
    write(make_venv(repo / ".tox"), {"real.pth": str(Path(pytest.__file__).parents[1])})
    (repo / ".tox/.venv").rename(repo / ".tox/py3")
    make_venv(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}/.venv/bin:{os.environ['PATH']}")
    assert gate(judged(repo, {"data.json": ""}, steps=steps)).summary == "1 passed"
    assert not any("installing" in step for step in steps)


def test_source_may_not_start_to_import_a_package_that_only_the_person_has(tmp_path, wheels):
    repo = make_repo(tmp_path / "r", {**IGNORED, **PROJECT, **project()})
    install_tiny(wheels, make_venv(repo))
    assert judged(repo, {"calc.py": "import tiny\n" + CALC}).verdict == "FAIL"
    commit(repo, {})
    assert gate(judged(repo, {"other.py": "import tiny\n"})).summary == "1 passed"
