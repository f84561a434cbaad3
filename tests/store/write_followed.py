"""Writes the log of a pull request: `PYTHONPATH=tests python tests/store/write_followed.py`.

At a release, run it and rename `followed/unreleased.tar.xz` for the version.
"""

import os
import tempfile
from pathlib import Path

from store.write_fixture import UNRELEASED, new_project, save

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
    save(project, f"followed/{UNRELEASED}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
