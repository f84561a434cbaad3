import os
import subprocess
import sys
from pathlib import Path

import pytest

from gatewright.domain.settings.policy import Policy
from gatewright.languages.projects.advice import diagnose
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo.git import Repo
from support.judging import (
    ADDS,
    BROKEN_CALC,
    CALC,
    DOUBLE,
    PROJECT,
    WITH_PYTEST,
    gate,
    judged,
    policy,
    rules_of,
    unittests,
)
from support.python_environments import IGNORED, install_tiny, make_venv, wheels
from support.repos import commit, git, make_repo, need, write

__all__ = ["wheels"]
TOOLS = Path(__file__).parents[3] / ".tools"
MANIFEST = '[project]\nname = "calc"\nversion = "1.0"\ndependencies = [{}]\n'
# What setuptools writes for an editable install, in short.
FINDER = """import sys
from importlib.util import spec_from_file_location


class _EditableFinder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "calc" else None


sys.meta_path.append(_EditableFinder)
"""


def packaged(folder):
    return {**IGNORED, f"{folder}/calc/__init__.py": CALC, "tests/test_calc.py": PROJECT["tests/test_calc.py"]}


@pytest.mark.parametrize("folder", ["src", "python/lib"])
@pytest.mark.parametrize("install", ["path", "finder", "copy"])
def test_the_tests_run_the_candidates_code_however_the_project_is_installed(tmp_path, install, folder):
    repo, source = make_repo(tmp_path, packaged(folder)), f"{folder}/calc/__init__.py"
    installed = {
        "path": {"calc.pth": str(repo / folder)},
        "finder": {"calc.pth": "import __editable___calc", "__editable___calc.py": FINDER.format(str(repo / source))},
        "copy": {"calc/__init__.py": CALC},
    }
    write(make_venv(repo), installed[install])
    # The person's checkout holds the broken code, so the base passes only if its imports are redirected too.
    assert rules_of(judged(repo, {source: BROKEN_CALC})) == ["broken-test"]


def test_a_module_may_become_a_package_though_an_editable_install_names_its_file(tmp_path):
    repo = make_repo(tmp_path, {**IGNORED, **PROJECT})
    write(
        make_venv(repo), {"calc.pth": "import editable_calc", "editable_calc.py": FINDER.format(str(repo / "calc.py"))}
    )
    (repo / "calc.py").unlink()
    report = judged(repo, {"calc/__init__.py": CALC})
    assert (report.verdict, report.tests_passed) == ("PASS", 1)


def test_a_fixed_path_to_the_persons_checkout_is_an_error(tmp_path):
    tests = unittests(f"import sys\nsys.path.insert(0, {str(tmp_path)!r})\nimport calc", add=ADDS)
    report = judged(make_repo(tmp_path, {**PROJECT, "tests/test_calc.py": tests}), {"calc.py": CALC + DOUBLE})
    assert (report.verdict, "not the tree under test" in gate(report).summary) == ("ERROR", True)


def test_a_generated_version_file_comes_along_and_no_other_ignored_file(tmp_path):
    source = "src/calc/__init__.py"
    repo = make_repo(
        tmp_path, {**packaged("src"), source: "from . import _version\n" + CALC, "src/calc/_version.py": ""}
    )
    write(make_venv(repo), {"calc.pth": str(repo / "src")})
    assert gate(judged(repo, {"data.json": ""})).summary == "1 passed"
    assert rules_of(judged(repo, {source: "import calc_local\n" + CALC, "src/calc_local.py": ""})) == [
        "unloadable-test"
    ]


def test_the_static_manifest_and_compiled_translations_come_along(tmp_path):
    tests = unittests(
        "import json, pathlib",
        static="assert set(json.load(open('out/staticfiles.json'))['paths']) == {'a.css', 'b.css'}",
        words="assert pathlib.Path('locale/de.mo').exists()",
    )
    repo = make_repo(tmp_path, {".gitignore": "out/\n*.mo\n", "manage.py": "", "locale/de.po": "", "calc.py": CALC})
    write(repo, {"out/staticfiles.json": '{"paths": {"a.css": "a.1.css"}}', "locale/de.mo": ""})
    assert gate(judged(repo, {"test_pages.py": tests, "shop/static/b.css": ""})).summary == "2 passed"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tox.ini", "[testenv]\nsetenv =\n  MODE = {env:MODE:full}\n  OWN={toxinidir}/calc.py\n  pg: DB = pg\n"),
        ("tox.toml", "[env_run_base]\nset_env = {MODE = 'full', OWN = '{tox_root}/calc.py', DB = '{env_dir}'}\n"),
        ("hatch.toml", "[envs.default.env-vars]\nMODE = 'full'\nOWN = 'calc.py'\n"),
    ],
)
def test_the_tests_get_the_variables_that_the_bases_task_runner_sets(tmp_path, name, text):
    tests = unittests(
        "from os import environ, path",
        given="assert (environ['MODE'], path.isfile(environ['OWN']), 'DB' in environ) == ('full', True, False)",
    )
    repo = make_repo(tmp_path, {name: text, "calc.py": CALC})
    assert gate(judged(repo, {"test_mode.py": tests, name: text.replace("full", "lax")})).summary == "1 passed"


def test_an_extension_that_was_built_from_other_sources_is_not_used(tmp_path):
    repo = make_repo(tmp_path, {**packaged("src"), "src/calc/fast.c": "int a;", "src/calc/fast.so": ""})
    assert judged(repo, {"data.json": ""}).verdict == "PASS"
    assert "`setup`" in gate(judged(repo, {"src/calc/fast.c": "int b;"})).findings[0].message


def test_a_missing_pytest_is_an_error_and_doctor_says_so(tmp_path):
    repo = make_repo(tmp_path, {**IGNORED, **WITH_PYTEST})
    make_venv(repo)
    report = judged(repo, {"calc.py": CALC + DOUBLE}, policy("tests", "coverage"))
    assert (report.verdict, gate(report, "coverage").status) == ("ERROR", "SKIP")
    assert f"not installed for {repo}/.venv/bin/python" in gate(report).summary
    assert [row.level for row in diagnose(Repo.find(repo), Policy())] == ["ok", "problem"]


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_other_versions_of_python_get_coverage_with_nothing_installed(tmp_path, version):
    repo = make_repo(tmp_path, {**IGNORED, **PROJECT})
    make_venv(repo, need(str(TOOLS / f"pythons/{version}/bin/python")))
    tests = unittests("import sys", version=f"assert sys.version.startswith('{version}.')")
    report = judged(repo, {"calc.py": CALC + DOUBLE, "tests/test_version.py": tests}, policy("tests", "coverage"))
    assert (gate(report).summary, report.coverage_pct) == ("2 passed", 75)


def test_a_new_dependency_is_installed_once_and_not_into_the_persons_environment(tmp_path, wheels):
    repo, steps = make_repo(tmp_path / "r", {**IGNORED, **PROJECT, "pyproject.toml": MANIFEST.format('"tiny"')}), []
    packages = make_venv(repo)
    install_tiny(wheels, packages)
    before = sorted(packages.iterdir())
    bumped = MANIFEST.format('"tiny"').replace("1.0", "1.1")
    assert judged(repo, {"pyproject.toml": bumped}, steps=steps).verdict == "PASS"
    assert not any("installing" in step for step in steps)
    uses = {"tests/test_tiny.py": unittests("import tiny", new="assert tiny.VERSION == 2")}
    for source in (CALC, CALC + DOUBLE):
        report = judged(repo, {**uses, "pyproject.toml": MANIFEST.format('"tiny>=2"'), "calc.py": source}, steps=steps)
        assert gate(report).summary == "2 passed"
    assert (sum("installing" in step for step in steps), sorted(packages.iterdir())) == (1, before)


def test_a_dependency_that_cannot_be_installed_fails(tmp_path, wheels):
    report = judged(make_repo(tmp_path / "r", PROJECT), {"requirements.txt": "tiny==3\n"})
    assert (report.verdict, "tiny==3" in gate(report).findings[0].message) == ("FAIL", True)


def test_a_dropped_dependency_cannot_be_imported(tmp_path, wheels):
    files = {**IGNORED, **PROJECT, "requirements.txt": "tiny\n", "calc.py": "import tiny\n" + CALC}
    repo = make_repo(tmp_path / "r", files)
    install_tiny(wheels, make_venv(repo))
    assert "no longer a dependency" in gate(judged(repo, {"requirements.txt": ""})).findings[0].detail


def test_a_uv_project_with_no_environment_gets_one_from_its_lock(tmp_path, wheels):
    settings = MANIFEST.format('"tiny"') + f'[tool.uv]\nno-index = true\nfind-links = ["{wheels}"]\n'
    repo = make_repo(tmp_path / "r", {**PROJECT, "pyproject.toml": settings, "calc.py": "import tiny\n" + CALC})
    subprocess.run([need("uv"), "lock", "--quiet", "--python", sys.executable], cwd=repo, check=True)
    commit(repo, {})
    assert gate(judged(repo, {"data.json": ""})).summary == "1 passed"
    assert not (repo / ".venv").exists()


def test_setup_installs_into_its_own_environment_once_for_each_set_of_dependencies(tmp_path, wheels):
    command = f"pip install -q -r requirements.txt && echo >> {tmp_path}/count && mkdir build && touch build/made"
    tests = unittests("import os, tiny", made="assert os.path.exists('build/made')")
    repo = make_repo(tmp_path / "r", {**PROJECT, "requirements.txt": "tiny==1\n", "tests/test_tiny.py": tests})
    for files, runs in (({"a.json": ""}, 1), ({"b.json": ""}, 1), ({"requirements.txt": "tiny==2\n"}, 2)):
        rules = policy("tests", environment={"setup": command, "writable": [str(tmp_path)]})
        assert gate(judged(repo, files, rules)).summary == "2 passed"
        assert len((tmp_path / "count").read_text()) == runs
    assert subprocess.run([sys.executable, "-c", "import tiny"], capture_output=True).returncode


def test_an_equipped_worktree_imports_its_own_code(tmp_path):
    repo, worktree = make_repo(tmp_path / "r", {**packaged("src"), "settings_local.py": ""}), tmp_path / "w"
    write(make_venv(repo), {"calc.pth": str(repo / "src")})
    git(repo, "worktree", "add", "-q", "--detach", str(worktree))
    env, _ = equip(Projects.at(Repo.find(repo), policy(environment={"copy": ["*_local.py"]}), "HEAD"), worktree)
    script = "import calc, settings_local; print(calc.__file__)"
    done = subprocess.run(["python", "-c", script], cwd=worktree, env=os.environ | env, capture_output=True, text=True)
    assert done.stdout == f"{worktree}/src/calc/__init__.py\n"


def test_poetrys_environment_is_used_and_a_new_lock_gets_a_layer(tmp_path, wheels, monkeypatch):
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    settings = (
        '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.9"\ntiny = {{path = "{}"}}\n'
    )

    def lock(version):
        uses = {"tests/test_tiny.py": unittests("import tiny", tiny=f"assert tiny.VERSION == {version}")}
        write(repo, {**uses, "pyproject.toml": settings.format(wheels / f"tiny-{version}-py3-none-any.whl")})
        subprocess.run([need("poetry"), "lock", "--quiet"], cwd=repo, check=True)

    repo, steps = make_repo(tmp_path / "r", PROJECT), []
    lock(1)
    subprocess.run(["poetry", "install", "--quiet"], cwd=repo, check=True)
    commit(repo, {})
    lock(2)
    assert gate(judged(repo, {}, steps=steps)).summary == "2 passed"
    assert [step.split()[0] for step in steps] == ["running", "running", "installing"]
    [own] = Path(os.environ["XDG_CACHE_HOME"]).glob("pypoetry/virtualenvs/*/lib/*/site-packages/tiny.py")
    assert own.read_text() == "VERSION = 1\n"


def test_django_tests_get_their_database_in_the_active_environment(tmp_path, monkeypatch):
    admin = need(str(TOOLS / "python/environment/bin/django-admin"))
    monkeypatch.setenv("VIRTUAL_ENV", str(TOOLS / "python/environment"))
    (site := tmp_path / "site").mkdir()
    subprocess.run([admin, "startproject", "shop", site], check=True)
    imports = "import django.test as unittest\nfrom django.contrib.auth.models import User"
    tests = unittests(imports, empty="assert User.objects.count() == 0")
    # Django runs this one last, though it is loaded first: it empties the tables that migrations filled.
    tests += "\n\nclass Flushing(unittest.TransactionTestCase):\n    def test_last(self): User.flushed = True\n"
    tests = tests.replace("== 0", "== 0 and not hasattr(User, 'flushed')")
    repo = make_repo(tmp_path, {"requirements.txt": ""})
    report = judged(repo, {"site/shop/tests.py": tests})
    assert (gate(report).summary, gate(report).findings) == ("2 passed", ())


@pytest.mark.parametrize(
    ("starter", "settings"),
    [
        ({"tox.ini": "[testenv]\ncommands = python -m django test --settings=tests.conf\n"}, "tests/conf.py"),
        ({"runtests.py": "import os\nos.environ['DJANGO_SETTINGS_MODULE'] = 'tests.conf'\n"}, "tests/conf.py"),
        ({}, "tests/settings.py"),
    ],
)
def test_a_django_app_needs_no_manage_script(tmp_path, monkeypatch, starter, settings):
    need(str(TOOLS / "python/environment/bin/django-admin"))
    monkeypatch.setenv("VIRTUAL_ENV", str(TOOLS / "python/environment"))
    text = (
        "INSTALLED_APPS = ['django.contrib.auth', 'django.contrib.contenttypes']\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n"
    )
    imports = "import django.test as unittest\nfrom django.contrib.auth.models import User"
    repo = make_repo(tmp_path, {**starter, settings: text, "tests/__init__.py": "", "calc.py": CALC})
    report = judged(repo, {"tests/test_users.py": unittests(imports, empty="assert User.objects.count() == 0")})
    assert (gate(report).summary, gate(report).findings) == ("1 passed", ())


def test_a_plugin_of_a_version_that_the_layer_replaces_is_not_loaded(tmp_path, wheels):
    repo = make_repo(tmp_path / "r", {**IGNORED, **WITH_PYTEST, "requirements.txt": "tiny\n"})
    packages = make_venv(repo)
    install_tiny(wheels, packages)
    plugin = {"tiny-1.dist-info/entry_points.txt": "[pytest11]\ntiny = tiny:OLD\n", "tiny.py": "OLD = object()\n"}
    write(packages, {**plugin, "tools.pth": str(Path(pytest.__file__).parents[1])})
    assert gate(judged(repo, {"requirements.txt": "tiny==2\n"})).summary == "1 passed"
