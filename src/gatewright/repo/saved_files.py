"""Reads a file that a person saved, or that need not be there, and writes one whole or not at all."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.text import too_large


def read_within(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}.", "check the path.", file=str(path)) from None
    if len(data) > limit:
        raise too_large(str(path), limit)
    return data


def content_of(path: Path) -> bytes:
    """Empty if it cannot be read."""
    with suppress(OSError):
        return path.read_bytes()
    return b""


def text_of(path: Path, limit: int = -1) -> str:
    """Its first `limit` characters. Empty if it cannot be read."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(limit)
    return ""


def write_durably(path: Path, data: bytes, mode: int = 0o600) -> None:
    """As git does: the content is synced before it is named, and the disk's next sync takes the name along."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, aside = tempfile.mkstemp(dir=path.parent, prefix="unfinished-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(handle, mode)
            os.fsync(handle)
        Path(aside).replace(path)
    except OSError:
        Path(aside).unlink(missing_ok=True)
        raise
