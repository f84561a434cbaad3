"""Puts inputs to one tree. The project's own runner loads `node/observe.js` in the place of a test file."""

import json
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from dataclasses import replace

import msgspec

from gatewright.languages.behaviour import Observed, Watched
from gatewright.languages.javascript.behaviour.marks import marked
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.script import Command
from gatewright.languages.javascript.session import NODE_FILES
from gatewright.languages.javascript.testing import ScriptRun
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Selection
from gatewright.languages.shared.resident import Resident
from gatewright.languages.shared.running import NoResults
from gatewright.languages.warm import on_disk
from gatewright.repo import process
from gatewright.workspace.project import Checkout

_SECONDS, _ALONE = 1, 6  # for one input; alone it gets this many times as long
_LOADING_SECONDS, _LIFE_SECONDS = 120, 3600
_MOST_DEATHS = 6
_DIED = Observed(has_died=True)


class InTheRunner(ExitStack):
    def __init__(self, checkout: Checkout, layout: Layout, watched: Sequence[Watched]) -> None:
        super().__init__()
        self._layout, self._running, self._is_hopeless = layout, ExitStack(), False
        self._resident: Resident | None = None
        self._is_worn = False
        self._checkout = replace(
            checkout, sandbox=checkout.sandbox and checkout.sandbox.writing(self._written(checkout))
        )
        self.enter_context(on_disk(checkout, list(marked(checkout.tree, watched))))
        self.callback(self._stop)

    def observe(self, inputs: Sequence[str], *, alone: bool = False, chance: int = 0) -> list[Observed]:
        if alone and inputs and self._is_worn:  # an input may have patched a package or Node.js, which stay loaded
            self._stop()
            self._is_worn = False
        self._is_worn |= not alone
        seen: list[Observed] = []
        seconds = _SECONDS * (_ALONE if alone else 1)
        while len(seen) < len(inputs) and (alone or seen.count(_DIED) < _MOST_DEATHS) and (resident := self._started()):
            batch = inputs[len(seen) : len(seen) + 20]
            question = {"inputs": batch, "alone": alone, "chance": chance, "milliseconds": seconds * 1000}
            try:
                for at in range(len(batch)):
                    said = (
                        resident.answer(seconds * 20)
                        if at
                        else resident.ask(question, seconds * 20 + _LOADING_SECONDS * (not seen))
                    )
                    answer = msgspec.convert(said, Observed)
                    seen.append(_DIED if answer.has_died else answer)
            except (EOFError, OSError):  # also a timeout: a loop that began after an `await`
                seen.append(_DIED)
                self._stop()
        return seen + [Observed(has_died=True, is_untried=True)] * (len(inputs) - len(seen))

    def _written(self, checkout: Checkout) -> list[str]:
        """Runners keep caches in node_modules, and a build may write anywhere."""
        if any(isinstance(step, Command) and step.kind == "build" for step in self._layout.steps):
            return [str(checkout.folder)]
        folders = (checkout.folder / launch.folder / "node_modules" for launch in self._layout.launches)
        return [str(folder) for folder in (*folders, checkout.folder / "node_modules") if not folder.is_symlink()]

    def _started(self) -> Resident | None:
        if self._resident is None and not self._is_hopeless:
            self._resident = self._start()
            self._is_hopeless = self._resident is None
        return self._resident

    def _start(self) -> Resident | None:
        checkout, running, unwanted = self._checkout, self._running, threading.Event()
        hosts = [
            path
            for path in self._layout.files(Role.TEST)
            if "-d." not in path and path not in self._layout.browser_tests
        ]
        (address := checkout.scratch / "inputs").unlink(missing_ok=True)
        server = running.enter_context(socket.socket(socket.AF_UNIX))
        server.bind(str(address))
        server.listen()
        server.settimeout(0.05)
        # AVA ends a file that declares no test, and loads modules as Node.js does.
        launches = [each for each in self._layout.launches if hosts and each.runner != "ava"]
        host = min(hosts, key=len) if launches else "gatewright-inputs.mjs"
        loader = next((each.runner for each in launches if each.runner in ("vitest", "jest")), "native")
        results, core, start = (
            (NODE_FILES / name).read_text() for name in ("observe-results.js", "observe.js", f"observe-{loader}.js")
        )
        places = json.dumps({"root": str(checkout.folder), "socket": str(address)})
        # As a string, since the project's compiler may rewrite code for an engine that has no `async`.
        quoted = json.dumps(f"'use strict';{results}{core}return observe;")
        text = f"// @ts-nocheck\nconst observe = new Function({quoted})();\n{start.replace('PLACES', places)}"
        running.enter_context(checkout.replaced(host, text.encode()))

        def run() -> None:
            with suppress(NoResults), process.cancelled_by(unwanted):
                if not launches:
                    checkout.run(["node", host], timeout=_LIFE_SECONDS)
                    return
                ScriptRun(checkout, self._layout, Selection(files=(host,)), time.monotonic() + _LIFE_SECONDS).run()

        runner: Future[None] = running.enter_context(ThreadPoolExecutor(1)).submit(copy_context().run, run)
        running.callback(unwanted.set)
        deadline = time.monotonic() + _LOADING_SECONDS
        while not runner.done() and time.monotonic() < deadline:
            process.wait(0)
            with suppress(TimeoutError):
                stream = running.enter_context(running.enter_context(server.accept()[0]).makefile("rwb", 0))
                return Resident(stream, stream)  # type: ignore[arg-type]
        return None

    def _stop(self) -> None:
        self._resident = None
        self._running.close()
