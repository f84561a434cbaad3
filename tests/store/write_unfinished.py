"""Writes sprints that a release leaves unfinished, with a checkout of that release:

PYTHONPATH=CHECKOUT/src:tests python tests/store/write_unfinished.py VERSION
"""

import sys
import tempfile
from pathlib import Path

from store.write_fixture import SPEC, new_project, save

from support.repos import commit
from support.sprints import CHANGE_DUE, WITH_CRITERION, req, spec_text, unit_test, until

TIP = {
    "tip.py": "def tip(total):\n    return total // 10\n",
    "tests/test_tip.py": unit_test("tip", "tip", "tip(250), 25", "tip(99), 9", tags=("@test REQ-2", "@covers AC-2")),
}
TIPPING = {"acceptance_criteria": [{"id": "AC-2", "criteria": "The tip is a tenth of the total, rounded down."}]}
CODERS = {
    "coder:REQ-1": [{"files": CHANGE_DUE, "more": "## Learnings\n- [convention] Money is in cents."}],
    "coder:REQ-2": [{"files": TIP}],
}


def with_three_tasks(project):
    spec = spec_text(req(1, **WITH_CRITERION), req(2, 1, **TIPPING), req(3, 2, type="docs"))
    commit(project.top, {"specification.yaml": spec})


def killed_in_build(project):
    """One task has landed, the next has its code and waits for its tester, and the last has not begun."""
    with_three_tasks(project)
    sign = project.home / "testing"
    project.play({**CODERS, "tester:REQ-2": [{"sh": f"touch {sign}; while test -e {sign}; do sleep 1; done"}]})
    with project.spawn("run", *SPEC) as running:
        until(sign.exists)
        running.kill()


def stuck_in_build(project):
    """A reviewer has refused the second task until its attempts were used up."""
    with_three_tasks(project)
    project.play({**CODERS, "reviewer:REQ-2": [{"verdict": "REJECT"}]})
    project("run", *SPEC, expect=1)


def at_uat(project):
    with_three_tasks(project)
    project.play(CODERS)
    project.to_uat()


if __name__ == "__main__":
    for sprint in (killed_in_build, stuck_in_build, at_uat):
        with tempfile.TemporaryDirectory() as scratch:
            sprint(project := new_project(Path(scratch).resolve()))
            save(project, f"unfinished/{sys.argv[1]}-{sprint.__name__}.tar.xz")
