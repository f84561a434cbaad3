"""Files that Gatewright writes whole. A last line holds a checksum, so one that the person has edited is known."""

import os
import zlib
from pathlib import Path

from gatewright.hosts import edits

_LARGEST = 2**20
_COMMENTS = {".md": "<!-- {} -->", ".html": "<!-- {} -->", ".toml": "# {}", ".js": "// {}"}


def write(path: Path, text: str) -> list[edits.Edit]:
    if os.path.lexists(path) and not is_ours(path):
        return [edits.Edit(f"keep {path}, which is your own", lambda: None)]
    return edits.write(path, _stamped(path, text))


def remove(path: Path) -> list[edits.Edit]:
    return [edits.remove(path)] if is_ours(path) else []


def is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST:
        return False
    content = path.read_text(encoding="utf-8-sig", errors="replace")
    return content == _stamped(path, content.rstrip().rpartition("\n")[0])


def _stamped(path: Path, text: str) -> str:
    text = text.rstrip()
    note = f"From `gatewright install`, which leaves this file alone once you edit it ({zlib.crc32(text.encode())})."
    return f"{text}\n\n{_COMMENTS[path.suffix].format(note)}\n"
