"""The commands that a prompt names are run as an agent would run them: in its worktree, inside its sandbox."""

import importlib
import re

import pytest

from gatewright.agents.sandbox import inherited_by, sandbox_for
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.policy import Policy
from gatewright.languages.projects.commands import own_commands
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo import worktrees
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import walls
from support.judging import policy
from support.languages import give_node_modules, package
from support.repos import make_repo, need, write
from support.sprints import unit_test

AGENT = AgentSettings(command=("sh",))
TILL = {"till.py": "def total(prices):\n    return sum(prices)\n"}
UNIT_TEST = unit_test("till", "total", "total([3, 4]), 7")
PYTEST = "from till import total\n\n\ndef test_total():\n    assert total([3, 4]) == 7\n"


def failures(top, edits):
    """Runs every command after the agent has made these edits. Returns what each that failed has said."""
    need("bwrap")
    repo, rules = Repo.find(top), Policy()
    folder, head = repo.work_dir / "agents", repo.git("rev-parse", "HEAD")
    worktrees.set_up(repo, folder, head, repo.tree_of(head))
    results = {}
    with sandbox_for(repo, folder, "default", AGENT, rules.environment) as (given, _):
        env, sandbox = equip(Projects.at(repo, rules, head), folder, given)
        sandbox = sandbox.showing_paths_in(env.values())
        write(folder, edits)
        for line in own_commands(Projects.at(repo, rules, head)):
            *places, command = re.findall("`([^`]*)`", line)
            for place in places or ["."]:
                done = walls.run(sandbox, command, cwd=folder / place, env={**inherited_by(AGENT), **env}, timeout=600)
                results[f"{re.match('[a-z]+', line)[0]} {place}".removesuffix(" .")] = (
                    "" if done.ok else done.stdout + done.stderr
                )
    return results


@pytest.mark.parametrize("language", ["python", "javascript", "go", "rust", "java"])
def test_in_each_language_only_the_tests_fail_on_a_wrong_result(tmp_path, monkeypatch, language):
    sample = importlib.import_module(f"languages.conformance.samples.{language}").SAMPLE
    sample.equip(monkeypatch)
    top = make_repo(tmp_path / "repo", sample.files)
    said = failures(top, sample.edited([sample.replacing("* 90", "* 91")]))
    assert "dozen" in said.pop("tests").lower() and not any(said.values())


@pytest.mark.parametrize(
    "tests",
    [
        {"tests/test_till.py": UNIT_TEST},
        {"tests/__init__.py": "", "tests/unit/__init__.py": "", "tests/unit/till_test.py": UNIT_TEST},
        {"tests.py": PYTEST},
    ],
    ids=["no package", "packages", "a name that pytest does not know"],
)
def test_pythons_command_finds_the_tests_wherever_they_lie(tmp_path, tests):
    top = make_repo(tmp_path / "repo", TILL | tests)
    assert "735" in failures(top, {"till.py": "def total(prices):\n    return 5 * 147\n"})["tests"]


def test_each_project_has_its_own_commands_and_the_checkers_are_the_gates(tmp_path):
    api = TILL | {"test_till.py": PYTEST, "pyproject.toml": '[project]\nname = "api"\n[tool.ruff]\nfix = true\n'}
    scripts = {"test": "vitest --watch", "lint": "eslint --fix .", "build": "node --check a.js"}
    web = {
        "package.json": package(uses=["vitest", "eslint", "typescript"], scripts=scripts, type="module"),
        "eslint.config.js": "export default [{ rules: { 'no-debugger': 'error' } }];\n",
        "tsconfig.json": '{"compilerOptions": {"types": []}, "files": ["b.ts"]}',
        "a.js": "export const a = 1;\n",
        "b.ts": "export const b: number = 1;\n",
        "a.test.js": "import { expect, test } from 'vitest';\nimport { a } from './a.js';\n"
        "test('a', () => expect(a).toBe(1));\n",
    }
    files = {f"{root}/{name}": text for root, own in (("api", api), ("web", web)) for name, text in own.items()}
    top = make_repo(tmp_path / "repo", files | {".gitignore": "node_modules\n"})
    give_node_modules(top / "web")
    edits = {"api/till.py": f"import os\n{TILL['till.py']}", "web/b.ts": "export const b: number = '';\n"}
    said = failures(top, edits)
    assert "F401" in said.pop("lint api/") and "TS2322" in said.pop("types web/")
    assert said == dict.fromkeys(("tests api/", "tests web/", "lint web/", "build web/"), "")


def test_the_commands_in_the_settings_replace_those_that_are_found(tmp_path):
    repo = Repo.find(make_repo(tmp_path / "repo", {"go.mod": "module shop\n", "shop.go": "package shop\n"}))
    gates = {"tests": {"command": "make check", "junit": "out.xml"}, "build": {"command": ["make", "a b"]}}
    lines = own_commands(Projects.at(repo, policy("lint", **gates), "HEAD"))
    assert lines == ["tests: `make check`", "lint: `go vet ./...`", "build: `make 'a b'`"]
