import json
import subprocess
import sys
from pathlib import Path

from support.repos import commit, make_repo, need

TEST = "require('node:test')('one', () => require('assert').equal(require('./a.js')(), %d));\n"


def replay(*args):
    command = [sys.executable, "-m", "benchmarks.replay", *map(str, args)]
    return subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True, timeout=600)


def project(tmp_path):
    need("node")
    return make_repo(tmp_path / "my clone", {"a.js": "module.exports = () => 1;\n", "a.test.js": TEST % 1})


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_judges_code_commits_and_a_fault_leaves_the_clone_alone_and_resumes(tmp_path):
    clone, out = project(tmp_path), tmp_path / "out"
    honest = commit(clone, {"a.js": "module.exports = () => 1; // one\n"})
    commit(clone, {"README.md": "About.\n", "package.json": "{}\n"})
    failing = "require('node:test')('two', () => { throw new Error(); });\n"
    commit(clone, {"a.js": "module.exports = () => 2;\n", "a.test.js": TEST % 2 + failing})
    before = times(clone)
    options = ("--out", out, "--setup", "echo once >> ../setups", "--test", "node --test")

    first = replay(clone, *options)
    assert "2 commits: 1 PASS, 1 FAIL, 0 ERROR, 0 CRASH.\n1 passed with their tests run." in first.stdout, first.stderr
    # A failing test ends `check` before the integrity experiments, and must not hide them here.
    assert "failing-test" in first.stdout
    assert "hidden-regression" in first.stdout
    assert "green on 1.\n1 faults: 0 PASS, 1 FAIL" in first.stdout
    assert json.loads((out / "faults" / f"{honest}-0.json").read_text())["fault"]["file"] == "a.js"
    assert (out / "setups").read_text().split() == ["once", "once"]
    assert first.returncode == 0
    assert times(clone) == before

    written = times(out / "verdicts") | times(out / "faults")
    assert replay(clone, *options).stdout == first.stdout
    assert times(out / "verdicts") | times(out / "faults") == written


def test_fails_if_a_tree_that_the_projects_command_calls_red_gets_pass(tmp_path):
    clone, out = project(tmp_path), tmp_path / "out"
    commit(clone, {"a.js": "module.exports = () => 1; // one\n"})
    options = ("--out", out, "--test", "git diff --quiet")
    assert replay(clone, *options, "--prepare").returncode == 0
    assert not (out / "verdicts").exists()

    (found,) = (out / "faults").iterdir()
    search = json.loads(found.read_text())
    search["fault"]["after"] = "module.exports = () => 1; // harmless"
    found.write_text(json.dumps(search))
    done = replay(clone, *options)
    assert "1 faults: 1 PASS" in done.stdout, done.stderr
    assert done.returncode == 1


def test_stops_at_a_setup_that_fails(tmp_path):
    clone = project(tmp_path)
    commit(clone, {"a.js": "module.exports = () => 2;\n"})
    done = replay(clone, "--out", tmp_path / "out", "--setup", "echo no registry >&2; false")
    assert done.returncode == 2
    assert "no registry" in done.stderr
    assert not (tmp_path / "out" / "verdicts").exists()


def test_refuses_a_folder_that_is_no_repository(tmp_path):
    done = replay(tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "not inside a git work tree" in done.stderr
