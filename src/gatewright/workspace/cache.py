"""Results kept between runs, by everything that they depend on."""

import hashlib
import os
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from gatewright.repo.git import Repo

T = TypeVar("T")
_KEEP_SECONDS = 14 * 24 * 3600


def digest(*parts: object) -> str:
    """A short name for any values whose `repr` is stable: text, numbers, structs, and lists of them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def stamp(*paths: Path | str | None) -> list[tuple[str, int, int]]:
    """What changes when one of these files is rewritten, or one of these folders gains or loses an entry."""
    found = [Path(path) for path in paths if path and Path(path).exists()]
    return [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in found]


@cache
def _own_code() -> str:
    """Another Gatewright may judge otherwise."""
    # On plain strings, as every hook pays for this.
    folders = (
        each for name in ("gates", "languages", "workspace") for each in os.walk(Path(__file__).parents[1] / name)
    )
    files = sorted(f"{folder}/{name}" for folder, _, names in folders for name in names if name.endswith(".py"))
    return digest(
        [(file, found.st_mtime_ns, found.st_size) for file, found in zip(files, map(os.stat, files), strict=True)]
    )


@cache  # once is enough for a process
def forget_old(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another process is at it too
        for path in folder.glob("*"):
            if path.stat().st_mtime < time.time() - _KEEP_SECONDS:
                path.unlink()


class Cache:
    def __init__(self, repo: Repo, *, reading: bool = True) -> None:
        self.folder, self._reading = repo.state_dir / "cache", reading
        self._written: set[str] = set()

    def get(self, key: str, kind: type[T]) -> T | None:
        if not self._reading and key not in self._written:
            return None
        try:
            return msgspec.msgpack.decode(self._path(key).read_bytes(), type=kind)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def put(self, key: str, value: object) -> None:
        try:
            content = msgspec.msgpack.encode(value)
        except UnicodeEncodeError:  # it names a file whose name is not UTF-8, and is worked out again next time
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as aside:
            aside.write(content)
        Path(aside.name).replace(self._path(key))
        self._written.add(key)

    def drop(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / digest(_own_code(), key)
