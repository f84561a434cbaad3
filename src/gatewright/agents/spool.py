"""Runs a program with its output going to a file, so that the reply is there even if Gatewright is not."""

import os
import shutil
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gatewright.agents import relay
from gatewright.agents.call import Call
from gatewright.repo import process

# With no secret to take out, a shell does what the relay does, and starts many times faster.
_SCRIPT = '"$@" >>"$0" || exit; true >"$0.whole"; exit 0'
_POLL_SECONDS = 0.05
_MOST_SECRET_CHARS = 30_000  # the system limits the length of a variable


def whole_reply(file: Path) -> str | None:
    """What the program printed, if it has exited with 0."""
    is_whole = file.with_name(f"{file.name}.whole").exists() and file.exists()
    return _end_of(file) if is_whole else None


def run(argv: Sequence[str], env: Mapping[str, str], call: Call) -> process.Outcome:
    """As `process.run`, which also says why a program cannot be started. A flood ends the program."""
    start = partial(
        process.run,
        cwd=call.folder,
        env=env,
        stdin=call.prompt,
        timeout=call.timeout,
        on_errors=call.on_errors,
        on_leftovers=None if call.sandbox else call.note_leftovers,
    )
    # By its whole path, the shell takes it for no command of its own.
    program = shutil.which(call.folder / argv[0] if "/" in argv[0] else argv[0], path=env.get("PATH"))
    if not call.reply_file or not program:
        return start(argv, on_output=call.on_output, give_up=lambda is_flooded: is_flooded)
    listed = "".join(f"{each}\n" for each in sorted(call.secrets, key=len) if "\0" not in each)
    listed = listed[:_MOST_SECRET_CHARS].rpartition("\n")[0]
    writer = [sys.executable, "-I", "-S", relay.__file__] if listed else ["/bin/sh", "-c", _SCRIPT]
    follower = _Follower(call.reply_file, call.on_output)
    follower.start()
    try:
        outcome = start(
            [*writer, str(call.reply_file), str(program), *argv[1:]],
            env={**env, relay.SECRETS: listed} if listed else env,
            give_up=lambda is_flooded: is_flooded or follower.flooded,
        )
    finally:
        follower.ended.set()
        follower.join()
    said = follower.said.decode(errors="replace")
    return replace(outcome, stdout=said, truncated=outcome.truncated or follower.flooded)


def _end_of(file: Path) -> str:
    with file.open("rb") as opened:
        opened.seek(max(0, file.stat().st_size - process.OUTPUT_LIMIT))
        return opened.read().decode(errors="replace")


class _Follower(threading.Thread):
    """Passes the output on as it comes, and keeps a flood from filling the disk."""

    def __init__(self, file: Path, on_output: Callable[[str], None]) -> None:
        super().__init__()
        self._path, self._file, self._on_output = file, file.open("w+b", buffering=0), on_output
        self.ended, self.said, self.flooded = threading.Event(), bytearray(), False

    def run(self) -> None:
        with self._file:
            while not self.ended.wait(_POLL_SECONDS):
                self._read()
            self._read()

    def _read(self) -> None:
        size = os.fstat(self._file.fileno()).st_size
        start = self._file.seek(max(min(self._file.tell(), size), size - process.OUTPUT_LIMIT))
        chunk = self._file.read(size - start)
        self.said += chunk
        del self.said[: -process.OUTPUT_LIMIT]
        if size > process.OUTPUT_LIMIT:
            self.flooded = True
            self._path.unlink(missing_ok=True)  # what is left in it is no reply
            self._file.truncate(self._file.seek(0))
        if chunk:
            self._on_output(chunk[-(2**16) :].decode(errors="replace"))
