import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.repos import commit, git, make_repo, need

ROOT = Path(__file__).parents[2]
ACTION = (ROOT / "action.yml").read_text()
SCRIPTS = [step["run"] for step in yaml.safe_load(ACTION)["runs"]["steps"] if "run" in step]


def test_the_documented_workflow_passes_actionlint(tmp_path):
    example = re.search(r"```yaml\n(name: .*?)```", (ROOT / "docs/check.md").read_text(), re.DOTALL)[1]
    local, count = re.subn(r"OWNER/gatewright@\S+", "./gatewright", example)
    files = {"gatewright/action.yml": ACTION, ".github/workflows/gates.yml": local}
    done = subprocess.run([need("actionlint")], cwd=make_repo(tmp_path, files), capture_output=True, text=True)
    assert (count, done.returncode, done.stdout) == (1, 0, "")


@pytest.mark.parametrize("script", SCRIPTS, ids=["install", "check"])
def test_scripts_pass_shellcheck_and_interpolate_nothing(script):
    assert "${{" not in script
    done = subprocess.run([need("shellcheck"), "--shell=bash", "-"], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def run_step(tmp_path):
    (tmp_path / "gatewright").symlink_to(sys.prefix)
    runner = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_OUTPUT": tmp_path / "output",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
    }
    empty = dict.fromkeys(("BASE", "BEFORE", "SPEC", "QUICK", "SARIF_FILE", "GITHUB_BASE_REF"), "")

    def run(folder, **given):
        shell, env = ["bash", "-eo", "pipefail", "-c", SCRIPTS[-1]], os.environ | runner | empty | given
        return subprocess.run(shell, cwd=folder, env=env, capture_output=True, text=True)

    return run


def test_a_pull_request_gets_its_verdict_summary_and_sarif(project, tmp_path, tangled, run_step):
    commit(project, {"a.py": tangled})
    commit(project, {"b.py": "b = 2\n"})
    assert run_step(project, GITHUB_BASE_REF="main", SARIF_FILE="the $report.sarif").returncode == 1
    assert (tmp_path / "output").read_text() == "verdict=FAIL\n"
    assert (tmp_path / "summary").read_text().startswith("## Gatewright: FAIL")
    assert len(json.loads((project / "the $report.sarif").read_text())["runs"][0]["results"]) == 1


def test_a_push_is_judged_from_the_commit_before_it(project, tmp_path, tangled, run_step):
    before = commit(project, {"a.py": tangled})
    commit(project, {"b.py": "b = 2\n"})
    assert run_step(project, BEFORE=before, QUICK="true").returncode == 0
    assert run_step(project, BASE="no such ref").returncode == 2
    assert (tmp_path / "output").read_text() == "verdict=PASS\nverdict=ERROR\n"


def test_a_shallow_clone_is_refused(project, tmp_path, run_step):
    git(tmp_path, "clone", "-q", "--depth=1", project.as_uri(), "shallow")
    done = run_step(tmp_path / "shallow")
    assert done.returncode == 2 and "fetch-depth: 0" in done.stdout


@pytest.mark.parametrize("has_own_commits", [True, False])
def test_a_push_that_merges_main_is_not_blamed_for_it(project, tangled, run_step, has_own_commits):
    git(project, "branch", "topic")
    commit(project, {"theirs.py": tangled})
    git(project, "push", "-q", "origin", "main")
    git(project, "switch", "-q", "topic")
    before = commit(project, {"b.py": "b = 2\n"}) if has_own_commits else git(project, "rev-parse", "HEAD")
    git(project, "merge", "-q", "--no-edit", "main")
    commit(project, {"b.py": "b = 3\n"})
    assert run_step(project, BEFORE=before, MAIN="main", QUICK="true").returncode == 0
