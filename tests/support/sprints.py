"""Sprints through the real command line, on a real repository."""

import json
import subprocess
import sys
import time
from pathlib import Path

import yaml

from support import scripted_agent
from support.repos import gatewright, git, make_repo, write

# A real gate that costs next to nothing: no file may say BROKEN, and `tea` and `no-tea` cannot both be there.
SANITY = """
[gates.custom.sanity]
command = "! grep -rl --exclude=gatewright.toml --exclude-dir=.git BROKEN . && ! test -e tea.txt -a -e no-tea.txt"
"""
BROKEN = {"files": {"work.txt": "BROKEN\n"}}
MENDED = {"files": {"work.txt": "fine\n"}}


def unit_test(module, name, *checks, tags=()):
    """A test file for unittest, which starts several times faster than pytest. Each check is `got, expected`."""
    comments = "".join(f"    # {tag}\n" for tag in tags)
    body = "".join(f"        self.assertEqual({check})\n" for check in checks)
    head = f"import unittest\n\nfrom {module} import {name}\n\n\nclass T(unittest.TestCase):\n"
    return f"{head}{comments}    def test_{name}(self):\n{body}"


SHOP = {
    ".gitignore": "__pycache__/\n.env\n.venv/\n",
    "till.py": "def total(prices):\n    return sum(prices)\n",
    "tests/__init__.py": "",
    "tests/test_total.py": unit_test("till", "total", "total([3, 4]), 7"),
}
CHANGE_DUE = {
    "change.py": "def change(paid, due):\n    return paid - due\n",
    "tests/test_change.py": unit_test(
        "change", "change", "change(50, 35), 15", "change(9, 2), 7", tags=("@test REQ-1", "@covers AC-1")
    ),
}
WITH_CRITERION = {"acceptance_criteria": [{"id": "AC-1", "criteria": "The change is what was paid less what is due."}]}


def req(number, *needs, **fields):
    depends_on = [f"REQ-{each}" for each in needs]
    return {"id": f"REQ-{number}", "description": f"Do part {number}", "depends_on": depends_on, **fields}


def spec_text(*requirements):
    return yaml.safe_dump({"requirements": list(requirements)})


def plan(*requirements, tier=1):
    text = f"## Triage\nTIER {tier}\n## Plan\n```yaml\n{spec_text(*requirements)}```\n## Route\nIn order.\n"
    return {"reply": f"{text}## Verification Gates\nThe tests.\n"}


def opinion(verdict, *issues, **more):
    listed = [{"severity": severity, "description": text} for severity, text in issues]
    return {"reply": json.dumps({"verdict": verdict, "issues": listed, **more})}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Project:
    reach = 'sandbox = "off"\n'  # scripts signal to their test, and meddle, through files outside the worktree

    def __init__(self, home, *requirements, script=None, settings="", files=None, folder=""):
        self.home, self.top = home, home / "repo"
        self.folder = self.top / folder
        self.play(script or {})
        own = {"gatewright.toml": self.settings(settings), "specification.yaml": spec_text(*requirements or [req(1)])}
        given = {"README.md": "# A project\n"} if files is None else files
        make_repo(self.top, {str(Path(folder, name)): text for name, text in {**own, **given}.items()})

    def settings(self, more=""):
        return f"{self.agent('default')}\n{SANITY}\n{more.replace('$SECOND', self.agent('second'))}"

    def agent(self, name):
        command = [sys.executable, "-I", "-S", scripted_agent.__file__, str(self.home), name]
        return f"[agents.{name}]\ncommand = {json.dumps(command)}\n{self.reach}"

    def play(self, script):
        write(self.home, {"script.json": json.dumps(script)})

    def __call__(self, *args, expect=0, env=None):
        done = gatewright(self.folder, *args, env=env)
        assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def build(self, *args, expect=0, env=None):
        return self("run", "--spec", "specification.yaml", "--stop-at", "build", *args, expect=expect, env=env)

    def to_uat(self):
        done = self("run", "--spec", "specification.yaml", expect=3)
        assert "It is your turn" in done.stdout, done.stdout
        return done

    def spawn(self, *args):
        command = [sys.executable, "-P", "-m", "gatewright", *args]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, text=True, **pipes)

    def git(self, *args):
        return git(self.top, *args)

    def status(self, *args):
        return json.loads(self("status", "--json", *args).stdout)

    def states(self):
        return {task["id"]: task["state"] for task in self.status()["tasks"]}

    def calls(self, role=None, task=None):
        log = self.home / "calls.jsonl"
        calls = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        return [call for call in calls if role in (None, call["role"]) and task in (None, call["task"])]

    def roles(self, task=None):
        return [call["role"] for call in self.calls(task=task) if call["role"] != "expert"]

    @property
    def branch(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads/gatewright/").split()[0]

    def landed(self, branch=None, since="main"):
        """The tasks on the branch, oldest first."""
        subjects = self.git("log", "--reverse", "--format=%s", f"{since}..{branch or self.branch}").splitlines()
        return [subject.partition(":")[0] for subject in subjects]

    def show(self, path, ref=None):
        return self.git("show", f"{ref or self.branch}:{path}")

    def files(self, ref=None):
        return self.git("ls-tree", "-r", "--name-only", ref or self.branch).splitlines()
