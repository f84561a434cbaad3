"""Reads a file that a person saved, and no more of it than its limit allows."""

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
