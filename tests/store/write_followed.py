"""Writes this version's log of a pull request: `PYTHONPATH=tests python tests/store/write_followed.py`.

Run it before each release, and never change the fixture of a version that has been released.
"""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path

from store.write_fixture import new_project, save

from support.forges import GitHub
from support.forges.service import Thread
from support.repos import commit, git
from support.sprints import plan, req


def main(home):
    """From an issue, through a red run, a comment and a colleague's commit, to a pull request that waits."""
    project, forge = new_project(home), GitHub(home / "forge")
    project.play({"planner": [plan(req(1))]})
    with forge.serving() as programs:
        os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
        forge.connect(project.git)
        forge.issues[7] = Thread("Totals are wrong", "A coupon counts twice.")
        forge.ci, forge.log = lambda tip: "passed" if forge.holds(tip, "FIX-1.txt") else "failed", "It is red."
        project("run", "--issue", "7", expect=3)
        project("accept", "--ship", "pr")
        git(home, "clone", "-q", "--branch", forge.request.branch, forge.folder(), "theirs")
        commit(home / "theirs", {"theirs.txt": "theirs\n"})
        git(home / "theirs", "push", "-q")
        forge.comment(forge.request, "writer", "Name it better.")
        project("resume")
    save(project, f"followed/{version('gatewright')}.tar.xz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
