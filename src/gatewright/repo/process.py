"""Starts child processes, and ends them together with all that they started."""

import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gatewright.domain.text import ending

if TYPE_CHECKING:
    import psutil

OUTPUT_LIMIT = 16 * 2**20
NOT_FOUND = 127
# Every descendant inherits this variable, also one that leaves its process group or loses its parent.
_LINEAGE = "GATEWRIGHT_LINEAGE"
# A git hook inherits these. They outrank the working folder, or change how git reads paths and dates its commits.
_OF_ANOTHER_COMMAND = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX"),
        *("NAMESPACE", "QUARANTINE_PATH", "SHALLOW_FILE", "GRAFT_FILE", "CONFIG", "DIFF_OPTS", "REFLOG_ACTION"),
        *(
            "LITERAL_PATHSPECS",
            "GLOB_PATHSPECS",
            "NOGLOB_PATHSPECS",
            "ICASE_PATHSPECS",
            "AUTHOR_DATE",
            "COMMITTER_DATE",
        ),
    )
)
UNREADABLE = (OSError, SystemError)  # on macOS, psutil raises the latter for some processes of other users
_POLL_SECONDS = 0.05
_SHORT_SECONDS = 1.0
_DYING_SECONDS = 2

RUN_MARK = os.urandom(8).hex()
stopping = threading.Event()
_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


class Interrupted(BaseException):
    """Gatewright is stopping. Whatever was under way has no result."""


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: str
    stderr: str
    timed_out: bool = False
    truncated: bool = False  # a stream passed OUTPUT_LIMIT, and only its end was kept
    seconds: float = 0.0
    started: bool = True

    @classmethod
    def of_no_start(cls, program: str, cause: str | None) -> "Outcome":
        return cls(NOT_FOUND, "", f"cannot start {program}: {cause}", started=False)

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    def tail(self, limit: int = 2000) -> str:
        return "\n".join(ending(text.strip(), limit) for text in (self.stdout, self.stderr) if text.strip())


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_COMMAND}


def on_path(name: str) -> str | None:
    """A relative entry of PATH does not count, as it would find a program that a change has brought along."""
    return _found(name, os.environ.get("PATH", os.defpath))


@cache  # the search along a long PATH is a tenth of a call of git
def _found(name: str, path: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join(filter(os.path.isabs, path.split(os.pathsep))))


def as_argv(command: str | Sequence[str]) -> list[str]:
    return ["sh", "-c", command] if isinstance(command, str) else list(command)


def stop_signals() -> list[signal.Signals]:
    """Under nohup, a hang-up stays ignored."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


def wait(seconds: float) -> None:
    """Sleep, unless Gatewright is told to stop or this thread's work is no longer wanted."""
    if stopping.wait(seconds) or ((unwanted := _unwanted.get()) and unwanted.is_set()):
        raise Interrupted


@contextmanager
def cancelled_by(unwanted: threading.Event) -> Iterator[None]:
    """Once the event is set, what this thread waits for or runs is interrupted."""
    token = _unwanted.set(unwanted)
    try:
        yield
    finally:
        _unwanted.reset(token)


def of_this_run(env: Mapping[str, str], *marks: str) -> dict[str, str]:
    """The environment for a child that can be found again, should Gatewright die."""
    return {**env, _LINEAGE: " ".join([os.environ.get(_LINEAGE, ""), RUN_MARK, *marks]).strip()}


def marked(mark: str, but: Set[int] = frozenset()) -> "list[psutil.Process]":
    """The processes that descend from the child, or the run, that was given this mark, or one of several."""
    import psutil

    found = []
    for pid in _listed_pids() - but:
        with suppress(psutil.Error, *UNREADABLE):
            if set(mark.split()) & set((process := psutil.Process(pid)).environ().get(_LINEAGE, "").split()):
                found.append(process)
    return found


def end_marked(mark: str, but: Set[int] = frozenset()) -> None:
    import psutil

    # A process may fork while the list is read, so look again until none is left.
    while found := marked(mark, but):
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        # One that is dying loses its mark before it lets go of its ports.
        deadline = time.monotonic() + _DYING_SECONDS
        while any(map(_is_still_there, found)) and time.monotonic() < deadline:
            time.sleep(0.005)


def _is_still_there(process: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


@contextmanager
def family(env: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Yield the environment for a child. On the way out, end whatever runs with it."""
    mark, started, older = os.urandom(8).hex(), time.monotonic(), _listed_pids()
    try:
        yield of_this_run(env, mark)
    finally:
        # Reading every process costs more than a short child, and so soon no process id has been used again.
        if time.monotonic() - started > _SHORT_SECONDS:
            end_marked(mark)
        elif _may_be_left(mark, older):
            end_marked(mark, older)


def _may_be_left(mark: str, older: Set[int]) -> bool:
    new = _listed_pids() - older
    if sys.platform != "linux":
        return bool(new)
    for pid in new:
        with suppress(OSError):
            if mark.encode() in Path(f"/proc/{pid}/environ").read_bytes():
                return True
    return False


def left_running(env: Mapping[str, str], but: Set[int] = frozenset()) -> list[str]:
    """The names of the processes that have the environment which `family` gave."""
    mark, names = env[_LINEAGE].split()[-1], list[str]()
    if but and not _may_be_left(mark, but):
        return names
    import psutil

    for process in marked(mark, but):
        with suppress(psutil.Error, *UNREADABLE):
            names.append(process.name())
    return names


def _listed_pids() -> set[int]:
    if sys.platform == "linux":
        return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208
    import psutil

    return set(psutil.pids())


def signal_group(leader: int, number: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def end_group(child: "subprocess.Popen[bytes]") -> None:
    signal_group(child.pid)
    child.wait()


def run(
    command: str | Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float,
    on_output: Callable[[str], None] | None = None,
    on_errors: Callable[[str], None] | None = None,
    on_leftovers: Callable[[list[str]], None] | None = None,
    give_up: Callable[[bool], bool] = lambda is_flooded: False,
) -> Outcome:
    """Run a command to its end. A program that cannot be started gives the code NOT_FOUND, as in a shell.

    `give_up` is asked all along, and told whether a stream has passed OUTPUT_LIMIT.
    """
    argv, started, older = as_argv(command), time.monotonic(), _listed_pids() if on_leftovers else set()

    def on_exit() -> None:
        if on_leftovers:
            on_leftovers(left_running(own, older))

    with family(inherited_environment() if env is None else env) as own, tempfile.TemporaryFile() as given:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=own, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            return Outcome.of_no_start(argv[0], error.strerror)
        with child:
            try:
                streams, timed_out = _collect(child, started + timeout, (on_output, on_errors), on_exit, give_up)
            finally:
                end_group(child)
    stdout, stderr = (stream[-OUTPUT_LIMIT:].decode(errors="replace") for stream in streams)
    truncated = any(len(stream) > OUTPUT_LIMIT for stream in streams)
    return Outcome(child.returncode, stdout, stderr, timed_out, truncated, time.monotonic() - started)


def _collect(
    child: "subprocess.Popen[bytes]",
    deadline: float,
    listeners: tuple[Callable[[str], None] | None, ...],  # one for each stream
    on_exit: Callable[[], None],
    give_up: Callable[[bool], bool],
) -> tuple[tuple[bytearray, bytearray], bool]:
    """Read both streams until the child ends, however long its descendants hold them open."""
    assert child.stdout and child.stderr
    streams = (bytearray(), bytearray())
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, streams[0])
        selector.register(child.stderr, selectors.EVENT_READ, streams[1])
        ended = False
        while time.monotonic() < deadline and not give_up(any(len(stream) > OUTPUT_LIMIT for stream in streams)):
            wait(0)
            if not ended and (ended := child.poll() is not None):
                on_exit()
                end_group(child)
            ready = selector.select(0 if ended else _POLL_SECONDS) if selector.get_map() else []
            if ended and not ready:
                return streams, False
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
            for key, _ in ready:
                if not (chunk := os.read(key.fd, 2**16)):
                    selector.unregister(key.fileobj)
                _keep(key.data, chunk)
                if chunk and (listener := listeners[key.data is streams[1]]):
                    listener(chunk.decode(errors="replace"))
        return streams, child.poll() is None


def _keep(stream: bytearray, chunk: bytes) -> None:
    stream += chunk
    if len(stream) > 2 * OUTPUT_LIMIT:
        del stream[: -OUTPUT_LIMIT - 1]


def run_service(command: str | Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float) -> Outcome:
    """Run a command that is meant to leave something running, such as a database."""
    argv, started = as_argv(command), time.monotonic()
    with tempfile.TemporaryFile() as output:
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            return Outcome.of_no_start(argv[0], error.strerror)
        try:
            while child.poll() is None and time.monotonic() < started + timeout:
                wait(_POLL_SECONDS)
        finally:
            if timed_out := child.poll() is None:
                end_group(child)
        said = os.pread(output.fileno(), OUTPUT_LIMIT, 0).decode(errors="replace")
    return Outcome(child.returncode, said, "", timed_out, seconds=time.monotonic() - started)
