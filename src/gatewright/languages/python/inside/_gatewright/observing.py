"""Stays alive, and runs each batch of inputs in forks that can be killed."""

from __future__ import annotations

import gc
import json
import os
import random
import resource
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any

from .watching import Watcher

_CPU_SECONDS, _CLOCK_SECONDS, _ALONE = 0.3, 5, 10  # alone, an input gets ten times as long
_MEMORY = 2**30
_MOST_DEATHS = 12


def main() -> None:
    questions, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    project, (home, pythonpath, watched) = os.getcwd(), json.loads(questions.readline())  # noqa: PTH109
    os.chdir(home or ".")
    sys.path[:0] = dict.fromkeys([*map(os.path.abspath, pythonpath), os.getcwd(), project])  # noqa: PTH109
    sys.argv[1:], sys.dont_write_bytecode = [], True
    warnings.simplefilter("ignore")
    if os.environ.get("DJANGO_SETTINGS_MODULE"):
        _load("import django; django.setup()")
    watcher = Watcher(project, watched)
    loaded: set[str] = set()
    print("null", file=answers, flush=True)
    for line in questions:
        inputs, alone, chance = json.loads(line)
        for row in sorted(
            {row for code in inputs for row in code.split("\n") if row.startswith(("from ", "import "))} - loaded
        ):
            loaded.add(row)
            _load(row)
        print(json.dumps(_observe(watcher, inputs, alone, chance)), file=answers, flush=True)


def _load(code: str) -> None:
    """Once, before the forks. What fails here fails again in the input that needs it."""
    with suppress(BaseException):
        exec(code, {})


def _observe(watcher: Watcher, inputs: list[str], alone: bool, chance: int) -> list[Any]:
    seen: list[Any] = []
    deaths = 0
    while len(seen) < len(inputs) and (alone or deaths < _MOST_DEATHS):
        batch = inputs[len(seen) : len(seen) + 1 if alone else None]
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                _in_a_fork(watcher, batch, writing, _ALONE if alone else 1, chance)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as lines:
            done = [json.loads(line) for _, line in zip(batch, lines) if line.endswith("\n")]  # noqa: B905
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        deaths += len(done) < len(batch)
        seen += done + [{"has_died": True}] * (len(done) < len(batch))
    return seen + [{"has_died": True, "is_untried": True}] * (len(inputs) - len(seen))


def _in_a_fork(watcher: Watcher, inputs: list[str], writing: int, patience: int, chance: int) -> None:
    os.setsid()
    gc.freeze()  # a collection would touch, and so copy, every page
    with suppress(OSError, ValueError), open("/proc/self/statm") as sizes:  # noqa: PTH123
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + _MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_MEMORY // 16, _MEMORY // 16))
    own = os.getpid()
    for code in inputs:
        # With no handler the kernel ends the process, even inside one long C call.
        for timer, number, seconds in (
            (signal.ITIMER_PROF, signal.SIGPROF, _CPU_SECONDS),
            (signal.ITIMER_REAL, signal.SIGALRM, _CLOCK_SECONDS),
        ):
            signal.signal(number, signal.SIG_DFL)
            signal.setitimer(timer, seconds * patience)
        random.seed(chance)
        said = json.dumps(watcher.observe(code, patience > 1)) + "\n"
        if os.getpid() != own:  # the input forked
            return
        with open(writing, "w", closefd=False) as pipe:
            pipe.write(said)
