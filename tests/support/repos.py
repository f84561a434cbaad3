"""Real repositories in temporary folders, and the real command line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import forked


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout.rstrip("\n")


def write(folder, files):
    """Write text or bytes by path; None deletes the file."""
    for name, content in files.items():
        path = Path(folder, name)
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="Change the project"):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    commit(folder, files, "Start the project")
    return folder


def gatewright(folder, *args, env=None, stdin=""):
    env, seconds = {**os.environ, **(env or {})}, 600
    return forked.run(args, folder, env, stdin, seconds) or subprocess.run(
        [sys.executable, "-P", "-m", "gatewright", *args],
        cwd=folder,
        env=env,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=seconds,
    )


def need(program):
    """The path of another program. Without it the test skips, which fails the run in CI."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed; .ci/run installs it")
