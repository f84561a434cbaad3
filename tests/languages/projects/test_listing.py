"""Which projects a repository has, and which of them a change reaches."""

import json

import pytest

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.parsing import parse_settings
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.projects.advice import diagnose
from gatewright.languages.projects.listing import Projects
from gatewright.languages.protocol import Role
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from gatewright.workspace.project import Project
from gatewright.workspace.trees import Tree
from support.judging import PROJECT
from support.repos import gatewright, make_repo, write
from support.repositories import NPM_WORKSPACE, SIDE_BY_SIDE, UV_WORKSPACE, node_package, python_package, under

MEMBERS = ["", "packages/core/", "packages/mail/", "packages/web/"]
LIBRARY = python_package("shop", "", "pass")
PLUGIN = python_package("plugin", "A = 1\n", "pass")


def listed(folder, base, change=None, settings=""):
    write(make_repo(folder, base), change or {})
    repo, policy = Repo.find(folder), parse_settings(settings.encode(), "gatewright.toml").policy
    return Projects(Project(repo, policy, Tree(repo, repo.tree_of("HEAD")), Tree(repo, working_tree(repo.top))))


def reached(folder, base, change, settings=""):
    return [
        root.rstrip("/").rpartition("/")[2] for root in listed(folder, base, change, settings).reached(list(change))
    ]


def with_root(**fields):
    return NPM_WORKSPACE | {"package.json": json.dumps(fields)}


def go_module(name, code=""):
    return under(name, {"go.mod": f"module shop/{name}\n", "a.go": f"package a\n{code}", "a_test.go": "package a\n"})


@pytest.mark.parametrize(
    ("files", "roots"),
    [
        (UV_WORKSPACE, MEMBERS),
        (NPM_WORKSPACE, MEMBERS),
        (with_root(workspaces={"packages": ["packages/*"]}, packageManager="yarn@1.22.0"), MEMBERS),
        (with_root(private=True) | {"pnpm-workspace.yaml": "packages:\n  - packages/*\n"}, MEMBERS),
        (SIDE_BY_SIDE, ["", "backend/", "frontend/"]),
        (under("api", {"pom.xml": "", "db/pom.xml": "", "db/src/main/java/A.java": ""}), ["", "api/"]),
        (LIBRARY | under("fees", {"Cargo.toml": '[package]\nname = "fees"', "src/lib.rs": ""}), ["", "fees/"]),
        (under("api", {"requirements.txt": "", **PROJECT}) | go_module("worker"), ["", "api/", "worker/"]),
        (LIBRARY | under("apps/docs", node_package("site", "1", "true")), ["", "apps/docs/"]),
    ],
)
def test_projects_are_found_without_settings(tmp_path, files, roots):
    assert listed(tmp_path, files).roots == roots


@pytest.mark.parametrize(
    "files",
    [
        *(LIBRARY | under(folder, PLUGIN) for folder in ("tests/data/x", "examples/x", "src/shop/templates/x", "docs")),
        LIBRARY | under("{{cookiecutter.name}}", PLUGIN),
        LIBRARY | under("plugin", python_package("plugin", "A = 1\n")),  # only the tests at the top can test it
        LIBRARY | {"conftest.py": ""} | under("plugin", PLUGIN),
        LIBRARY | {"src/shop/package.json": '{"name": "styles"}', "src/shop/page.js": ""},
        with_root(workspaces=["packages/*"], scripts={"test": "jest"}),
        node_package("a", "", "true") | {"esm/package.json": '{"type": "module"}', "esm/a.js": "", "esm/a.test.js": ""},
    ],
)
def test_what_the_project_around_it_tests_or_only_reads_is_no_project(tmp_path, files):
    assert listed(tmp_path, files).is_single


@pytest.mark.parametrize(
    ("base", "change", "names"),
    [
        (UV_WORKSPACE, {"packages/core/src/core/__init__.py": ""}, ["core", "web"]),
        (UV_WORKSPACE, {"packages/web/src/web/__init__.py": ""}, ["web"]),
        (UV_WORKSPACE, {"packages/core/README.md": ""}, ["core"]),
        (UV_WORKSPACE, {"uv.lock": ""}, ["", "core", "mail", "web"]),
        (
            UV_WORKSPACE | {"packages/mail/src/mail/a.py": "from web import fee"},
            {"packages/core/a.py": ""},
            ["core", "mail", "web"],
        ),
        (NPM_WORKSPACE, {"packages/core/index.js": ""}, ["core", "web"]),
        (NPM_WORKSPACE, {"tsconfig.base.json": "{}"}, ["", "core", "mail", "web"]),
        (
            NPM_WORKSPACE | {"packages/mail/a.js": "import '../core/index'"},
            {"packages/core/a.js": ""},
            ["core", "mail", "web"],
        ),
        (
            SIDE_BY_SIDE | {"frontend/a.js": "// see ../backend/src\nf('backend', '/backend/src')"},
            {"backend/a.py": ""},
            ["backend"],
        ),
        (SIDE_BY_SIDE, {"frontend/index.js": ""}, ["frontend"]),
        (SIDE_BY_SIDE, {"README.md": "", ".github/workflows/ci.yml": ""}, [""]),
        (SIDE_BY_SIDE, {"yarn.lock": ""}, ["", "frontend"]),
        (SIDE_BY_SIDE, {"schema/prices.json": "{}"}, ["", "backend", "frontend"]),
        (
            SIDE_BY_SIDE | {"backend/a.py": 'TOP / "frontend" / "index.js"'},
            {"frontend/index.js": ""},
            ["backend", "frontend"],
        ),
        (go_module("a") | go_module("b", 'import "shop/a/x"') | go_module("ab"), {"a/a.go": ""}, ["a", "b"]),
        (LIBRARY | under("plugin", PLUGIN), {"plugin/src/plugin/a.py": ""}, ["", "plugin"]),
        (LIBRARY | under("page", node_package("page", "", "true")), {"src/shop/form.html": ""}, [""]),
    ],
)
def test_a_change_reaches_what_depends_on_it(tmp_path, base, change, names):
    assert reached(tmp_path, base, change) == names


def test_services_whose_packages_share_a_name_do_not_depend_on_each_other(tmp_path):
    service = {"requirements.txt": "", "app/__init__.py": "", "tests/test_app.py": "import app\n"}
    assert reached(tmp_path, under("a", service) | under("b", service), {"a/app/x.py": ""}) == ["a"]


@pytest.mark.parametrize(
    "change",
    [
        {"pyproject.toml": "[tool.uv.workspace]\nmembers = []\n"},
        {"packages/web/pyproject.toml": None},
        {"packages/core/src/pyproject.toml": "[project]\nname = 'x'\n", "packages/core/src/tests/test_x.py": ""},
        {"conftest.py": "", "pyproject.toml": None},
    ],
)
def test_a_change_to_the_manifests_leaves_the_bases_projects_as_they_are(tmp_path, change):
    projects = listed(tmp_path, UV_WORKSPACE, change)
    assert projects.roots == MEMBERS
    assert "packages/web/" in projects.reached(["packages/core/src/core/__init__.py"])


def test_a_new_manifest_makes_a_project_only_of_a_new_folder(tmp_path):
    page = node_package("page", "", "true")
    base, change = LIBRARY | {"data/prices.json": "{}"}, under("data", page) | under("page", page)
    assert listed(tmp_path, base, change).roots == ["", "page/"]


def test_a_file_is_classified_by_its_own_project(tmp_path):
    projects = listed(tmp_path, SIDE_BY_SIDE)
    paths = ("backend/src/shop/__init__.py", "frontend/test/it.test.js", "backend/docs/conf.py", "README.md")
    assert [projects.classify(path)[:2] for path in paths] == [
        ("backend/", Role.SOURCE),
        ("frontend/", Role.TEST),
        ("backend/", Role.PROSE),
        ("", Role.PROSE),
    ]


def test_the_settings_name_projects_and_what_they_depend_on(tmp_path):
    settings = '[projects.api]\nroot = "./backend/"\n[projects.frontend]\ndepends_on = ["api"]\n'
    assert reached(tmp_path, SIDE_BY_SIDE, {"backend/a.py": ""}, settings) == ["backend", "frontend"]


def test_a_command_for_the_whole_keeps_it_one_project(tmp_path):
    assert listed(tmp_path, SIDE_BY_SIDE, settings='[gates.tests]\ncommand = "make"\njunit = "a.xml"').is_single


@pytest.mark.parametrize(
    ("table", "word"),
    [
        ('root = "../x"', "outside"),
        ('root = "bakend"', "bakend"),
        ('root = "backend"\nlanguage = "pyton"', "python"),
        ('root = "backend"\ndepends_on = ["fronted"]', "frontend"),
        ('root = "backend"\ncommand = "make"', "junit"),
        ('root = "backend"\n[projects.backend]', "root"),
    ],
)
def test_a_mistake_in_a_projects_table_is_named(tmp_path, table, word):
    with pytest.raises(UsageError) as refusal:
        listed(tmp_path, SIDE_BY_SIDE, settings=f"[projects.api]\n{table}")
    assert word in f"{refusal.value.problem} {refusal.value.fix}"


@pytest.mark.parametrize(("check", "commands"), [("", []), (" && tsc", ["make", "tsc"])])
def test_the_top_of_a_workspace_is_built_for_its_tests_only_if_it_checks_something(tmp_path, check, commands):
    scripts = {"build": "make", "pretest": "npm run build", "test": f"npm test --workspaces{check}"}
    repo = Repo.find(
        make_repo(
            tmp_path, NPM_WORKSPACE | {"package.json": json.dumps({"workspaces": ["packages/*"], "scripts": scripts})}
        )
    )
    top = Projects.at(repo, parse_settings(b"", "gatewright.toml").policy, "HEAD").judged[""]
    assert [step.text for step in Layout(top.base).steps] == commands


def test_doctor_misses_no_tests_at_the_top_of_a_workspace(tmp_path):
    rows = diagnose(Repo.find(make_repo(tmp_path, NPM_WORKSPACE)), parse_settings(b"", "gatewright.toml").policy)
    assert [row.level for row in rows if row.subject == "tests"] == ["ok"] * 3


def test_doctor_lists_the_projects(tmp_path):
    said = gatewright(make_repo(tmp_path, SIDE_BY_SIDE), "doctor").stdout
    assert "backend: python with unittest" in said
    assert "frontend: javascript with node:test" in said
