"""The lines of JSON between Gatewright and an agent's process, among whatever else that process prints."""

import asyncio
import json
from collections import deque
from contextlib import suppress

from gatewright.agents.acp.permissions import Json

# Far more than a reply, as the output of each of the agent's tools passes through here, often several times.
FLOOD_BYTES = 256 * 2**20
_CHUNK_BYTES = 2**16
_TAIL_BYTES = 2000


class Wire:
    """A transport for the library, whose own has no limit, and drops a whole message for one byte that is not UTF-8."""

    def __init__(self, child: asyncio.subprocess.Process) -> None:
        assert child.stdin and child.stdout and child.stderr
        self._child, self._input, self._output = child, child.stdin, child.stdout
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._errors, self._size = b"", 0
        self.is_garbled = False
        self.drained = asyncio.create_task(self._drain(child.stderr))  # a pipe that nobody reads fills, and it hangs

    @property
    def is_flooded(self) -> bool:
        return self._size > FLOOD_BYTES

    @property
    def last_words(self) -> str:
        return self._errors.decode(errors="replace").strip()

    async def send(self, message: Json) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")
        await self._input.drain()

    async def receive(self) -> Json | None:
        while self._lines or await self._read_lines():
            line = self._lines.popleft()
            text = line.decode(errors="replace")
            self.is_garbled |= text.encode() != line
            with suppress(ValueError, RecursionError):
                message: Json = json.loads(text)
                return message
        return None

    async def close(self) -> None:
        self._input.close()

    async def _read_lines(self) -> bool:
        while not self._lines and (chunk := await self._read(self._output)):
            whole, line_end, rest = chunk.rpartition(b"\n")
            if line_end:
                if b"{" in (text := bytes(self._unfinished) + whole):
                    self._lines.extend(line for line in text.split(b"\n") if line.lstrip().startswith(b"{"))
                self._unfinished.clear()
            self._unfinished += rest
        return bool(self._lines)

    async def _drain(self, errors: asyncio.StreamReader) -> None:
        while chunk := await self._read(errors):
            self._errors = (self._errors + chunk)[-_TAIL_BYTES:]

    async def _read(self, stream: asyncio.StreamReader) -> bytes:
        chunk = await stream.read(_CHUNK_BYTES)
        self._size += len(chunk)
        if not self.is_flooded:
            return chunk
        with suppress(ProcessLookupError):
            self._child.kill()
        return b""
