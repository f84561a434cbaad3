"""One timed run of each tool on a new repository. A run that did not land every task is an error."""

import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from gatewright.domain.settings.gate_table import GATES
from gatewright.repo.sandbox import bubblewrap

AGENT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("agent.py"))]
GATEWRIGHT = str(Path(sys.executable).with_name("gatewright"))
GATE = "test -s README.md"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # of the largest process


def timed(command: list[str], folder: Path, env: dict[str, str] | None = None) -> Cost:
    with (folder.parent / "output").open("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            raise SystemExit(f"{command[0]} exited with {child.returncode}:\n{output.read()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def git(folder: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout


def repository(home: Path, files: dict[str, str]) -> Path:
    folder = home / "repo"
    for name, text in {"README.md": "# Pages\n", "docs/index.md": "# Index\n", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def require_pages(folder: Path, branches: str, count: int) -> None:
    tip = git(folder, "for-each-ref", "--sort=-committerdate", "--count=1", "--format=%(objectname)", branches).strip()
    if (found := len(git(folder, "ls-tree", f"{tip}:docs").splitlines()) - 1) != count:
        raise SystemExit(f"{found} of {count} tasks landed in {folder}")


def gatewright(
    home: Path, count: int, *, kind: str = "docs", single_gate: bool = False, jobs: int = 1, seconds: float = 0
) -> Cost:
    settings = agent_settings("gatewright", str(seconds))
    if single_gate:
        settings += "".join(f"[gates.{name}]\nenabled = false\n" for name in {gate.name for gate in GATES})
        settings += f'[gates.custom.readme]\ncommand = "{GATE}"\n'
    tasks = (f"  - {{id: T{number}, description: Write page {number}., type: {kind}}}\n" for number in range(count))
    folder = repository(home, {"gatewright.toml": settings, "spec.yaml": "requirements:\n" + "".join(tasks)})
    return build(folder, "spec.yaml", count, jobs)


def agent_settings(*args: str) -> str:
    """With no sandbox for the agent, as in what it is compared with."""
    return f'[agents.default]\ncommand = {json.dumps([*AGENT, *args])}\nsandbox = "off"\n'


def build(folder: Path, spec: str, count: int, jobs: int) -> Cost:
    cost = timed([GATEWRIGHT, "run", "--spec", spec, "--stop-at", "build", "--jobs", str(jobs)], folder)
    require_pages(folder, "refs/heads/gatewright/", count)
    return cost


def orkestra(home: Path, count: int, *, program: Path, jobs: int) -> Cost:
    agent = f'adapter = "external"\ncommand = {json.dumps([*AGENT, "orkestra", str(count)])}\n'
    settings = (
        f'version = 1\n[project]\nname = "pages"\n[agents.one]\n{agent}[agents.two]\n{agent}[director]\nagent = "one"\n'
        f'[policy]\nmax_concurrency = {jobs}\n[verify]\ncommands = ["{GATE}"]\n'
    )
    files = {".orkestra/config.toml": settings, ".gitignore": ".orkestra/\n", "SPEC.md": "# Pages\n\nWrite them.\n"}
    cost = timed([str(program), "run"], folder := repository(home, files))
    require_pages(folder, "refs/heads/ork/*/integration", count)
    return cost


def floor(home: Path, count: int, *, jobs: int) -> Cost:
    """Only the children that features cannot do without, from a shell, with no log, no checks and nothing synced.

    That is two experts, and for each task three agents, a commit, a merge, and the sandboxed gate before and after it.
    """
    sandbox = [] if bubblewrap.obstacle() else ["bwrap", *bubblewrap.base_options()]
    gate = shlex.join([*sandbox, "sh", "-c", GATE])
    script = f"""set -e
job() {{
    git worktree add -q --detach ../work-$first && cd ../work-$first
    GATEWRIGHT_ROLE=expert "$@"
    for number in $(seq $first {jobs} {count}); do
        export GATEWRIGHT_TASK=T$number
        GATEWRIGHT_ROLE=coder "$@" && git add -A && git -c maintenance.auto=false commit -qm T$number
        GATEWRIGHT_ROLE=tester "$@" && {gate} && GATEWRIGHT_ROLE=reviewer "$@"
        flock ../turn sh -c 'git -c maintenance.auto=false merge -q --no-edit main && git update-ref refs/heads/main @'
        {gate}
    done
}}
for first in $(seq {jobs}); do job "$@" & done
wait"""
    cost = timed(["sh", "-c", script, "floor", *AGENT, "gatewright"], folder := repository(home, {}))
    require_pages(folder, "refs/heads/main", count)
    return cost


def bare_loop(home: Path, count: int) -> Cost:
    script = f"""set -e
for number in $(seq {count}); do
    git worktree add -q --detach ../work
    (cd ../work && GATEWRIGHT_ROLE=docmaster GATEWRIGHT_TASK=T$number "$@" && git add -A && git commit -qm T$number)
    git merge -q --ff-only $(git -C ../work rev-parse HEAD)
    git worktree remove ../work
done"""
    cost = timed(["sh", "-c", script, "loop", *AGENT, "gatewright"], folder := repository(home, {}))
    require_pages(folder, "refs/heads/main", count)
    return cost
