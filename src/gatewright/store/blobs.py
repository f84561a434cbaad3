"""Prompts, replies and review material: too large for the log, which names them by hash."""

import hashlib
import zlib
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.repo.saved_files import write_durably


class Blobs:
    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "blobs"

    def put(self, text: str) -> str:
        data = text.encode(errors="replace")
        name = hashlib.sha256(data).hexdigest()
        if not (self.folder / name).exists():
            write_durably(self.folder / name, zlib.compress(data))
        return name

    def get(self, name: str) -> str:
        try:
            return zlib.decompress((self.folder / name).read_bytes()).decode()
        except (FileNotFoundError, zlib.error):
            fix = "restore it from a backup. If a sprint needs it, `gatewright abort` keeps that sprint's work."
            raise UsageError(
                "a text that the log names is gone or damaged.", fix, file=str(self.folder / name)
            ) from None
