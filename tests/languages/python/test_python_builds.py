"""What an install of the tree itself would give its tests: extensions, metadata, scripts and version files."""

import re
import subprocess
import sys

import pytest

from gatewright.languages.python.native import built_sources
from gatewright.repo.git import Repo
from gatewright.workspace.trees import Tree
from support.judging import ADDS, BROKEN_CALC, CALC, gate, judged, policy, rules_of, unittests
from support.python_environments import IGNORED, make_venv
from support.repos import commit, git, make_repo, need, write

SOURCE = """#include <Python.h>
#include "size.h"
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "SIZE", SIZE);
    return made;
}
"""
SETUP = "from setuptools import *\nsetup(packages=['calc'], ext_modules=[Extension('calc.fast', ['c/fast.c']{})])"
COMPILED = {
    **IGNORED,
    "setup.py": SETUP.format(""),
    "c/fast.c": SOURCE,
    "c/size.h": "#define SIZE 4\n",
    "calc/__init__.py": "",
    "tests/test_fast.py": unittests("from calc import fast", size="assert fast.SIZE == 4"),
}
# Builds a wheel as maturin or Meson would, with nothing to download.
BACKEND = """import subprocess, sysconfig, zipfile
def build_wheel(folder, *_, **__):
    subprocess.run(["cc", "-shared", "-fPIC", "-I" + sysconfig.get_path("include"), "c/fast.c", "-o", "so"], check=True)
    with zipfile.ZipFile(f"{folder}/calc-1-py3-none-any.whl", "w") as wheel:
        wheel.write("so", "calc/fast.so")
        wheel.writestr("calc-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 1\\n")
        wheel.writestr("calc-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\n")
    return "calc-1-py3-none-any.whl"
"""


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("UV_OFFLINE", "1")


def builds(steps):
    return sum("building" in step for step in steps)


def test_a_committed_change_to_c_is_tested_with_its_own_build(tmp_path):
    need("cc")
    repo, steps = make_repo(tmp_path, COMPILED), []
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=repo, check=True)
    next(repo.glob("calc/*.so")).touch()  # setuptools rounds its time down, to before the sources were written
    assert (judged(repo, {"data.json": ""}, steps=steps).verdict, builds(steps)) == ("PASS", 0)
    commit(repo, {"c/size.h": "#define SIZE 5\n"})
    assert (rules_of(judged(repo, {}, base="HEAD~", steps=steps)), builds(steps)) == (["broken-test"], 2)
    honest = judged(repo, {"c/size.h": "#define SIZE (2 + 2)\n"}, base="HEAD~", steps=steps)
    assert (gate(honest).summary, builds(steps)) == ("1 passed", 3)


@pytest.mark.parametrize("optional", ["", ", optional=True"])
def test_c_that_does_not_compile_fails_even_where_the_build_goes_on_without_it(tmp_path, optional):
    need("cc")
    files = {**COMPILED, "setup.py": SETUP.format(optional), "tests/test_fast.py": unittests(any="pass")}
    assert judged(make_repo(tmp_path, files), {"c/fast.c": SOURCE + "oops"}).verdict == "FAIL"


def test_another_back_end_builds_a_wheel_in_an_environment_without_pip(tmp_path):
    need("cc")
    settings = '[build-system]\nrequires = []\nbuild-backend = "mesonpy"\nbackend-path = ["tools"]\n'
    files = {**COMPILED, "pyproject.toml": settings, "tools/mesonpy.py": BACKEND}
    del files["setup.py"]
    make_venv(repo := make_repo(tmp_path, files))
    assert rules_of(judged(repo, {"c/size.h": "#define SIZE 5\n"})) == ["broken-test"]


def test_a_wheel_that_loses_a_file_fails_the_build_and_a_new_version_builds_nothing(tmp_path):
    settings = '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n'
    settings += '[project]\nreadme = "A.md"\n'
    backend = re.sub("subprocess.run.*", "open('so', 'w').write(open('A.md').read())", BACKEND)
    repo, steps = make_repo(tmp_path, {**PACKAGE, "pyproject.toml": settings, "own.py": backend, "A.md": ""}), []
    bumped = judged(repo, {"pyproject.toml": settings + 'version = "2"\n'}, policy("build"), steps=steps)
    assert (gate(bumped, "build").status, steps) == ("SKIP", [])
    assert rules_of(judged(repo, {"A.md": None}, policy("build")), "build") == ["broken-build"]


def test_only_sources_that_the_build_names_count_as_built(tmp_path):
    repo = Repo.find(make_repo(tmp_path, {**COMPILED, "tools/probe.c": "", "server/main.rs": ""}))
    tree = Tree(repo, repo.tree_of("HEAD"))
    assert built_sources(tree) == {"c/fast.c", "c/size.h"}
    assert built_sources(tree.with_files({"setup.py": b"setup()"})) == set()


PACKAGE = {**IGNORED, "src/calc/__init__.py": CALC, "tests/test_calc.py": unittests(add=ADDS)}
INSTALLED = {
    "calc/__init__.py": CALC,
    "calc-1.0.dist-info/METADATA": "Name: calc\nVersion: 1.0\n",
    "calc-1.0.dist-info/entry_points.txt": "[console_scripts]\ncalc-old = calc:main\n",
}
MANIFESTS = {
    "pyproject.toml": '[project]\nname = "calc"\ndynamic = ["version"]\nscripts = {calc-new = "calc:main"}\n',
    "setup.cfg": "[metadata]\nname=calc\nversion=2.0\n[options.entry_points]\nconsole_scripts = calc-new = calc:main",
    "setup.py": "setup(name='calc', version='2.0', entry_points={'console_scripts': ['calc-new=calc:main']})",
}


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_the_tests_see_the_trees_own_version_and_scripts(tmp_path, manifest):
    repo = make_repo(tmp_path, PACKAGE)
    write(make_venv(repo), INSTALLED)
    write(repo, {".venv/bin/calc-old": "#!/bin/sh\n"})
    (repo / ".venv/bin/calc-old").chmod(0o755)
    tests = unittests(
        "import subprocess, sys, importlib.metadata as about",
        version="assert about.version('calc') == '2.0'",
        named="assert about.distribution('calc').entry_points.names == {'calc-new'}",
        beside_python="assert subprocess.call(sys.prefix + '/bin/calc-new', env={}) == 7",
        gone="assert subprocess.call('calc-old') == 127",
    )
    source = f'__version__ = "2.0"\n{CALC}\n\ndef main():\n    return 7\n'
    change = {manifest: MANIFESTS[manifest], "src/calc/__init__.py": source, "tests/test_about.py": tests}
    assert gate(judged(repo, change)).summary == "5 passed"


def test_a_child_with_no_variables_imports_the_tree_and_not_the_installed_copy(tmp_path):
    child = f"subprocess.run([sys.executable, '-I', '-c', 'import calc; {ADDS}'], env={{}}, check=True)"
    files = {"pyproject.toml": '[project]\nname = "calc"\nversion = "1.0"\n'}
    repo = make_repo(
        tmp_path, {**PACKAGE, **files, "tests/test_calc.py": unittests("import subprocess, sys", add=child)}
    )
    write(make_venv(repo), INSTALLED)
    assert rules_of(judged(repo, {"src/calc/__init__.py": BROKEN_CALC})) == ["broken-test"]


def test_tests_that_look_at_pythonpath_find_none_and_their_children_are_still_followed(tmp_path):
    repo = make_repo(tmp_path, PACKAGE)
    write(make_venv(repo), INSTALLED)
    write(repo, {".venv/bin/tool": f"#!{repo}/.venv/bin/python\nimport calc\ncalc.two()\n"})
    (repo / ".venv/bin/tool").chmod(0o755)
    tests = unittests(
        "import os, subprocess, sys",
        absent="assert 'PYTHONPATH' not in os.environ",
        child="assert subprocess.check_output('echo $PYTHONPATH', shell=True) == b'\\n'",
        own="subprocess.check_call([sys.executable, '-c', 'import calc; calc.one()'], env=os.environ | OWN)",
        script="subprocess.check_call('tool')",
    )
    source = f"{CALC}def one():\n    return 1\ndef two():\n    return 2\n"
    change = {"src/calc/__init__.py": source, "tests/test_path.py": f"OWN = {{'PYTHONPATH': 'x'}}\n{tests}"}
    report = judged(repo, change, policy("tests", "coverage"))
    assert (rules_of(report), gate(report, "coverage").metric) == ([], 100)


@pytest.mark.parametrize(
    "settings",
    [
        '[tool.setuptools_scm]\nversion_file = "src/calc/_version.py"',
        '[tool.hatch.build.hooks.vcs]\nversion-file = "src/calc/_version.py"',
        '[tool.pdm.version]\nsource = "scm"\nwrite_to = "calc/_version.py"\nwrite_template = "__version__ = \'{}\'"',
    ],
)
def test_a_version_file_is_written_where_nothing_was_ever_built(tmp_path, settings):
    tests = unittests("import calc._version", version="assert calc._version.__version__ == '1.2.0'")
    make_venv(repo := make_repo(tmp_path, {**PACKAGE, "pyproject.toml": settings, "tests/test_calc.py": tests}))
    git(repo, "tag", "v1.2.0")
    assert gate(judged(repo, {"data.json": ""})).summary == "1 passed"
