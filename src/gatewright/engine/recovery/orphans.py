"""The children of a run that died."""

import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from gatewright.repo import process

_GIT_SECONDS, _TIDY_SECONDS = 30, 5
_POLL_SECONDS = 0.02


def end(marks: str, tell: Callable[[str], None]) -> None:
    """A git that Gatewright started may be halfway through a write, so it gets time to finish. Agents do not."""
    gits = _matching(process.marked(marks), lambda each: each.name() == "git" and _leads(each))
    if gits := _left_after(gits, 1):
        tell(f"Waiting for git (process {gits[0].pid}), which the last run left at work.")
    for git in (gits := _left_after(gits, _GIT_SECONDS)):
        process.signal_group(git.pid, signal.SIGTERM)  # on which git removes its locks
    _left_after(gits, _TIDY_SECONDS)
    process.end_marked(marks)


def await_deploy(results: Path, timeout: float, tell: Callable[[str], None]) -> None:
    """Neither cut off nor run twice at once. The shell around it has its result's file among its arguments."""
    leaders = _matching(psutil.process_iter(), _leads)
    for shell in _matching(leaders, lambda each: any(Path(arg).parent == results for arg in each.cmdline())):
        tell(f"Waiting for the deploy (process {shell.pid}), which the last run left at work.")
        if _left_after([shell], shell.create_time() + timeout - time.time()):
            process.signal_group(shell.pid)


def _matching(processes: Iterable[psutil.Process], test: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
    found = []
    for each in processes:
        with suppress(psutil.Error, *process.UNREADABLE):
            found += [each] if test(each) else []
    return found


def _leads(each: psutil.Process) -> bool:
    return os.getsid(each.pid) == each.pid


def _left_after(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    deadline = time.monotonic() + seconds
    while (processes := _matching(processes, _is_alive)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return processes


def _is_alive(each: psutil.Process) -> bool:
    return each.is_running() and each.status() != psutil.STATUS_ZOMBIE
