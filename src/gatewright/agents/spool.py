"""Runs a program with its output going to a file, so that the reply is there even if Gatewright is not."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from gatewright.agents import relay
from gatewright.agents.call import Call
from gatewright.repo import process

_GRACE_SECONDS = 5  # so that a Gatewright that is still there ends the program first, and says why
_CHUNK_BYTES = 2**16
_MOST_SECRET_CHARS = 30_000  # the system limits the length of a variable


def whole_reply(file: Path) -> str | None:
    """What the program printed, if it has exited with 0."""
    if not (file.with_name(f"{file.name}.whole").exists() and file.exists()):
        return None
    with file.open("rb") as output:
        return _end_of(output)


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
    program = shutil.which(call.folder / argv[0] if "/" in argv[0] else argv[0], path=env.get("PATH"))
    if not call.reply_file or not program:
        return start(argv, on_output=call.on_output, give_up=lambda is_flooded: is_flooded)
    listed = "".join(f"{each}\n" for each in sorted(call.secrets, key=len) if "\0" not in each)
    listed = listed[:_MOST_SECRET_CHARS].rpartition("\n")[0]
    # The program gets a pipe: given the file, `> /dev/stdout` would empty it. A shell starts a script with no `#!`.
    relayed = [sys.executable, "-I", "-S", relay.__file__, str(call.reply_file), "/bin/sh", "-c", 'exec "$0" "$@"']
    with call.reply_file.open("w+b", buffering=0) as output:

        def follow(is_flooded: bool) -> bool:
            """Passes on what has come meanwhile. Returns whether there is too much."""
            if chunk := output.read(_CHUNK_BYTES):
                call.on_output(chunk.decode(errors="replace"))
            return is_flooded or os.fstat(output.fileno()).st_size > process.OUTPUT_LIMIT

        own = {relay.SECRETS: listed, relay.LIMITS: f"{call.timeout + _GRACE_SECONDS} {process.OUTPUT_LIMIT}"}
        outcome = start([*relayed, str(program), *argv[1:]], env={**env, **own}, give_up=follow)
        if is_flooded := follow(outcome.truncated):
            call.reply_file.unlink(missing_ok=True)  # what is in it is no reply
        return replace(outcome, stdout=_end_of(output), truncated=is_flooded)


def _end_of(output: BinaryIO) -> str:
    output.seek(max(0, os.fstat(output.fileno()).st_size - process.OUTPUT_LIMIT))
    return output.read().decode(errors="replace")
