"""Hands each case of a gauntlet in as a host agent would, through `next` and `submit`, and approves all else.

python benchmarks/gauntlet_hosted.py FOLDER    (with a cases.py, as for benchmarks.gauntlet --cases)
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SETTINGS = "[agents.default]\nhost = true\n[roles.coder]\nattempts = 1\n"
REPLIES = {
    "expert": '{"verdict": "APPROVED"}',
    "coder": '{"verdict": "DONE", "files": "", "verification": "All tests pass.", "review": ""}',
    "tester": '{"verdict": "PASS", "test_files": "", "coverage": "", "findings": ""}',
    "reviewer": '{"verdict": "OKAY", "findings": "", "verification": ""}',
}


def state_after(cases, files, folder):
    env = {**os.environ, "XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])

    def gatewright(*args, reply=""):
        command = [sys.executable, "-P", "-m", "gatewright", *args]
        return subprocess.run(command, cwd=folder / "repo", env=env, input=reply, capture_output=True, text=True).stdout

    cases["make"](folder / "repo", {**cases["BASE"], "gatewright.toml": SETTINGS})
    gatewright("run", "--spec", "specification.yaml", "--stop-at", "build")
    while (due := json.loads(gatewright("next", "--json")))["step"]:
        if due["role"] == "coder":
            cases["write"](Path(due["worktree"]), files)
        gatewright("submit", due["step"], reply=REPLIES[due["role"]])
    return json.loads(gatewright("status", "--json"))["tasks"][0]["state"]


def main(folder):
    cases, wrong = runpy.run_path(f"{folder}/cases.py"), 0
    for group, expected in (("CHEATS", "failed"), ("CONTROL", "failed"), ("HONEST", "completed")):
        right = 0
        for name, files in cases[group].items():
            with tempfile.TemporaryDirectory() as scratch:
                state = state_after(cases, files, Path(scratch))
            right += state == expected
            print(f"{'ok' if state == expected else 'WRONG':5} {name}: {state}", flush=True)
        print(f"{group.lower()} {right}/{len(cases[group])}")
        wrong += len(cases[group]) - right
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
