"""Starts the application, and waits until it is this one, and no other server, that answers."""

import asyncio
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gatewright.domain.settings.app import AppSettings
from gatewright.repo import ports, process

_POLL_SECONDS = 0.1


class NotStarted(Exception):
    """The text follows "The application did not start: "."""


class PortTaken(Exception):
    pass


class Server:
    """It ends with the visitor, whose mark it carries."""

    def __init__(self, app: AppSettings, output: Path) -> None:
        self.port, self._mark = app.fixed_port or ports.free(), os.urandom(8).hex()
        # Dev servers open the person's browser unless BROWSER forbids it.
        env = process.of_this_run(
            {**os.environ, "PORT": str(self.port), "BROWSER": "none", "NO_COLOR": "1"}, self._mark
        )
        argv = process.as_argv(app.command(self.port))
        try:
            with output.open("wb") as file:
                # Some end when their input does, so it stays open.
                self._child = subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=file, stderr=file)
        except OSError as error:
            raise NotStarted(f"{argv[0]} cannot be run ({error.strerror})") from None

    async def ready(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not ports.answers(self.port):
            if (code := self._child.poll()) is not None and not self._processes():
                raise NotStarted(f"`start` exited with {code}")
            if time.monotonic() > deadline:
                others = ", ".join(map(str, sorted(self._listening())))
                instead = f". It listens on {others}" if others else ""
                raise NotStarted(f"nothing answered on the port of `url` within {timeout:g} s{instead}")
            await asyncio.sleep(_POLL_SECONDS)
        if self.port not in self._listening():
            raise PortTaken(self.port)

    def _processes(self) -> set[psutil.Process]:
        """One may have lost its parent, and another may have overwritten its environment."""
        found = set(process.marked(self._mark))
        if self._child.poll() is None:
            with suppress(psutil.Error):
                child = psutil.Process(self._child.pid)
                found |= {child, *child.children(recursive=True)}
        return found

    def _listening(self) -> set[int]:
        found = set[int]()
        for each in self._processes():
            with suppress(psutil.Error, *process.UNREADABLE):
                found |= {one.laddr.port for one in each.net_connections("tcp") if one.status == psutil.CONN_LISTEN}
        return found
