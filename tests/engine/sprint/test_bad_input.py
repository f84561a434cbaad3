"""Bad input ends in exit 2, with the place and the fix, before any agent is paid for."""

import json

import pytest

from support.repos import gatewright, git, write
from support.sprints import SHOP, Project

CYCLE = "requirements:\n- {id: A, description: a, depends_on: [B]}\n- {id: B, description: b, depends_on: [A]}\n"
API = '[agents.default]\nmodel = "deepseek-v4-pro"\nprovider = "deepseek"\n'


@pytest.mark.parametrize(
    ("files", "args", "said"),
    [
        (
            {"specification.yaml": "requirements:\n  - id: A\n   description: a\n"},
            (),
            "specification.yaml:3: not valid YAML",
        ),
        ({"specification.yaml": CYCLE}, (), "specification.yaml:2: the dependencies form a cycle: A needs B needs A"),
        ({"specification.yaml": None}, (), "specification.yaml: there is no such file"),
        ({"gatewright.toml": None}, (), "gatewright init"),
        ({"gatewright.toml": "\n[sprint]\nbugdet = 1"}, (), "gatewright.toml:3: unknown key"),
        ({"gatewright.toml": "[sprint]"}, (), "there is no [agents.default]"),
        (
            {"gatewright.toml": '\n[agents.default]\nacp = ["no-such-agent"]'},
            (),
            "gatewright.toml:2: [agents.default]: the program",
        ),
        ({"gatewright.toml": API}, (), "DEEPSEEK_API_KEY"),
        ({}, ("--base", "nowhere"), "`nowhere` names no commit"),
        ({}, ("--budget", "lots"), "cannot read the budget"),
        ({}, ("--tier", "2"), "triage a request"),
    ],
)
def test_nothing_starts(tmp_path, files, args, said):
    project = Project(tmp_path)
    write(project.top, files)
    done = project.build(*args, expect=2, env={"DEEPSEEK_API_KEY": ""})
    assert said in done.stderr
    assert "Fix: " in done.stderr
    assert (project.calls(), project.git("branch", "--format=%(refname:short)"), done.stdout) == ([], "main", "")


def test_no_repository_and_no_commit(tmp_path):
    done = gatewright(tmp_path, "run", "anything", env={"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)})
    assert (done.returncode, "git init" in done.stderr) == (2, True)
    git(tmp_path, "init", "-q")
    done = gatewright(tmp_path, "run", "anything")
    assert (done.returncode, "no commit yet" in done.stderr) == (2, True)
    assert json.loads(gatewright(tmp_path, "status", "--json").stdout)["tasks"] == []


def test_a_base_whose_tests_cannot_run_leaves_nothing_behind(tmp_path):
    project = Project(tmp_path, files={**SHOP, "tests/conftest.py": "import a_package_that_is_missing\n"})
    assert "a_package_that_is_missing" in project.build(expect=2).stderr
    assert (project.calls(), project.git("branch", "--format=%(refname:short)")) == ([], "main")
    assert len(project.git("worktree", "list").splitlines()) == 1
