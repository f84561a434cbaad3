"""A real Temporal server on loopback, a shared remote, and workers that each have a clone and a cache of their own."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from support.repos import git
from support.sprints import until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def temporal_server(program, port=None):
    port = port or free_port()
    command = [program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, "--log-level", "never"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Server:" in line for line in server.stdout), "Temporal did not start"
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


class Running:
    """A command in the background, and what it has printed."""

    def __init__(self, folder, args, output, env):
        self.folder, self.output = folder, output
        with output.open("w") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "gatewright", *args],
                cwd=folder,
                env=os.environ | env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )

    @property
    def said(self):
        return self.output.read_text()

    def says(self, text):
        until(lambda: text in self.said or self.process.poll() is not None)
        assert text in self.said, self.said

    def ends(self, status=0):
        assert self.process.wait(300) == status, self.said
        assert "Traceback" not in self.said, self.said
        return self.said

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster(ExitStack):
    def __init__(self, top, address):
        super().__init__()
        self.top, self.home, self.address, self.started = top, top.parent, address, 0
        self.remote = self.home / "remote.git"
        git(self.home, "clone", "-q", "--bare", top, self.remote)
        git(top, "remote", "add", "origin", self.remote)

    def clone(self, name):
        if not (clone := self.home / name / "clone").exists():
            # Not --local, which would link every object of the remote.
            git(self.home, "clone", "-q", "--no-local", self.remote, clone)
        return clone

    def worker(self, name, *args, env=None):
        env = {"XDG_CACHE_HOME": str(self.home / name / "cache"), **(env or {})}
        return self._start(self.clone(name), ["worker", "--temporal", self.address, *args], env)

    def coordinator(self, *args, env=None):
        return self._start(self.top, args, env or {})

    def run(self, *args, env=None):
        return self.coordinator("run", "--spec", "specification.yaml", "--temporal", self.address, *args, env=env)

    def refs(self):
        return git(self.remote, "for-each-ref", "--format=%(refname)").split()

    def _start(self, folder, args, env):
        self.started += 1
        running = Running(folder, args, self.home / f"output-{self.started}.txt", env)
        self.callback(running.kill)
        return running
