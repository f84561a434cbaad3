"""Starts the command line as a fork of a process that has imported it, as imports are most of a short command.

Each command is still a process of its own, with its folder, variables, pipes and exit code.
"""

import atexit
import gc
import importlib
import json
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

# They take turns, so that a command has other hashes than those before it, and an order by hash is found out.
_SERVERS = 3
_READ_AT_START = re.compile(r"(PYTHON|LC_|LD_|DYLD_|COVERAGE_).*|LANG|TZ")
_NOT_IMPORTED = re.compile(r"\.(inside|demo|web|mcp|workers|browser|__main__)\b")

idle = deque()


class Server:
    def __init__(self):
        self.env, self.process = _read_at_start(os.environ), None

    def start(self):
        self.line, theirs = socket.socketpair()
        self.answers = self.line.makefile()
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            # Python sets its streams up by their kind, so these are pipes as a command's are.
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            self.process = subprocess.Popen(command, cwd="/", env=self.env, pass_fds=[theirs.fileno()], **pipes)

    def stop(self):
        if self.process:
            self.answers.close()
            self.line.close()
            self.process.kill()
            self.process.communicate()
            self.process = None

    def run(self, args, cwd, env, stdin, timeout):
        if not self.process:
            self.start()
        (their_input, given), (output, their_output), (errors, their_errors) = os.pipe(), os.pipe(), os.pipe()
        theirs = [their_input, their_output, their_errors]
        socket.send_fds(self.line, [b"!"], theirs)
        for each in theirs:
            os.close(each)
        self.line.sendall(json.dumps([args, cwd, env], default=os.fspath).encode() + b"\n")
        pid = self._number()
        with ThreadPoolExecutor() as threads:
            threads.submit(_write, given, stdin)
            parts = [threads.submit(self._number), threads.submit(_read, output), threads.submit(_read, errors)]
            try:
                if wait(parts, timeout).not_done:
                    raise subprocess.TimeoutExpired(args, timeout)
            finally:
                if not parts[0].done():
                    os.kill(pid, signal.SIGKILL)
        return subprocess.CompletedProcess(args, *(part.result() for part in parts))

    def _number(self):
        answer = self.answers.readline()
        assert answer, self.process.stderr.read().decode()
        return int(answer)


@contextmanager
def serving():
    servers = [Server() for _ in range(_SERVERS * (sys.platform == "linux"))]  # macOS does not bear a bare fork
    idle.extend(servers)
    try:
        yield
    finally:
        idle.clear()
        for server in servers:
            server.stop()


def run(args, cwd, env, stdin, timeout):
    """None where only a new interpreter will do."""
    try:
        server = idle.popleft()
    except IndexError:
        return None
    try:
        is_alike = server.env == _read_at_start(env)
        return server.run(args, Path(cwd).resolve(strict=True), env, stdin, timeout) if is_alike else None
    except BaseException:
        server.stop()
        raise
    finally:
        idle.append(server)


def _read_at_start(env):
    return {name: value for name, value in env.items() if _READ_AT_START.fullmatch(name)}


def _write(pipe, text):
    with suppress(BrokenPipeError), os.fdopen(pipe, "w") as stream:
        stream.write(text)


def _read(pipe):
    with os.fdopen(pipe) as stream:
        return stream.read()


def _import_gatewright():
    package = Path(importlib.import_module("gatewright").__file__).parent
    gc.disable()
    for file in sorted(package.rglob("*.py")):
        name = ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        if not _NOT_IMPORTED.search(name):
            importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _fork_for_each_order(line):
    """Returns only in a fork, with its pipes and its order."""
    with line, line.makefile("rb") as orders:
        while pipes := socket.recv_fds(line, 1, 3)[1]:
            order = json.loads(orders.readline())
            if not (pid := os.fork()):
                return pipes, *order
            for pipe in pipes:
                os.close(pipe)
            line.sendall(b"%d\n" % pid)
            line.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    sys.exit()


def _become_the_command(pipes, args, cwd, env):
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = args
    sys.modules["gatewright.repo.process"].RUN_MARK = os.urandom(8).hex()
    try:
        runpy.run_module("gatewright", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        return end.code
    return 0


def _leave(codes):
    """After the threads and the other exit handlers. Taking the modules apart would copy most of their memory."""
    if codes and isinstance(codes[0], int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(codes[0])


if __name__ == "__main__":
    atexit.register(_leave, ending := [])
    _import_gatewright()
    ending.append(_become_the_command(*_fork_for_each_order(socket.socket(fileno=int(sys.argv[1])))))
    sys.exit(*ending)
