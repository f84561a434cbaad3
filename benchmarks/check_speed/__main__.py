"""Time `gatewright check` on the last commit of a clone, with its parent's results cached.

    python -m benchmarks.check_speed CLONE -- .venv/bin/python -m pytest

What follows `--` is the project's plain test run. The clone's cached results are replaced.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gatewright.repo.git import Repo

CHECK = (sys.executable, "-P", "-m", "gatewright", "check", "--base", "HEAD^", "--format", "json")


def timed(command, folder: Path) -> tuple[float, subprocess.CompletedProcess]:
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return time.monotonic() - started, done


def timed_check(folder: Path, *options: str) -> float:
    """A check that stops early is quick for the wrong reason, so only a PASS is a measurement."""
    cost, done = timed([*CHECK, *options], folder)
    if done.returncode:
        gates = json.loads(done.stdout or "{}").get("gates", {})
        stopped = [name for name, gate in gates.items() if gate["status"] in ("FAIL", "ERROR")]
        sys.exit(f"The check did not pass ({', '.join(stopped) or done.stderr.strip()}). Choose another commit.")
    return cost


def measure(repo: Repo, plain: list[str], scratch: Path) -> dict[str, float]:
    folder, cache, settings = repo.project, repo.state_dir / "cache", scratch / "gatewright.toml"
    own = (repo.read("HEAD^", "gatewright.toml") or b"").decode()
    settings.write_text(f"{own}\n[gates.mutation]\nenabled = false\n")
    timed_check(folder)  # installs the checkers that the project pins
    shutil.rmtree(cache, ignore_errors=True)
    timed_check(folder, "--commit", "HEAD^")
    shutil.copytree(cache, scratch / "base")
    first, done = timed(plain, folder)
    if done.returncode:
        sys.exit(f"The plain test run exited with {done.returncode}:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
    without_mutation = timed_check(folder, "--config", str(settings))
    shutil.rmtree(cache)
    shutil.copytree(scratch / "base", cache)
    whole, again = timed_check(folder), timed_check(folder)
    return {
        "plain test run": min(first, timed(plain, folder)[0]),
        "check, without mutation": without_mutation,
        "mutation": whole - without_mutation,
        "the same tree again": again,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("plain", nargs="+", help="the project's test command")
    arguments = parser.parse_args()
    repo = Repo.find(arguments.clone)
    with tempfile.TemporaryDirectory() as scratch:
        costs = measure(repo, arguments.plain, Path(scratch))
    print(repo.project.name, " ".join(repo.git("show", "--shortstat", "--format=%h:", "HEAD").split()))
    print("| | Seconds | Plain test runs |\n|---|--:|--:|")
    for name, seconds in costs.items():
        print(f"| {name} | {seconds:.2f} | {seconds / costs['plain test run']:.2f} |")


if __name__ == "__main__":
    main()
