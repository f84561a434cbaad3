"""The bytes of pictures, as ordinary files that are named by their hash.

A new one lies among the cached results, and goes when they do. One that the log names is held for good.
"""

import base64
import hashlib
import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatewright.repo.git import Repo
from gatewright.repo.saved_files import write_durably

SIZE_LIMIT = 3 * 2**20  # in base64, that is within what the models' APIs take
# No SVG, which can hold a script.
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n....IHDR",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
}
_CACHED, _HELD = "cache", "pictures"


class Image(NamedTuple):
    kind: str  # also its file's suffix
    data: bytes

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def media_type(self) -> str:
        return f"image/{self.kind}"

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


def image_of(data: bytes) -> Image | None:
    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), None)
    return Image(kind, data) if kind and len(data) <= SIZE_LIMIT else None


def image_in(folder: Path, file: Path) -> Image | None:
    """For a folder that an agent or the project's code could write to. No link leads out of it."""
    with suppress(OSError, ValueError, RuntimeError):
        real = file.resolve()
        if real.is_relative_to(folder.resolve()) and stat.S_ISREG(real.stat().st_mode):
            with real.open("rb") as opened:
                return image_of(opened.read(SIZE_LIMIT + 1))
    return None


def keep(repo: Repo, image: Image) -> str:
    """Returns its hash."""
    write_durably(repo.state_dir / _CACHED / f"{image.hash}.{image.kind}", image.data)
    return image.hash


def hold(repo: Repo, names: Iterable[str]) -> None:
    for file in filter(None, (path_of(repo, name) for name in names)):
        (folder := repo.state_dir / _HELD).mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # another thread was first
            file.replace(folder / file.name)


def renew(repo: Repo, names: Iterable[str]) -> bool:
    """For a cached result that is used again. Returns whether all its pictures are still there."""
    files = [path_of(repo, name) for name in names]
    for file in filter(None, files):
        with suppress(FileNotFoundError):
            os.utime(file)
    return all(files)


def path_of(repo: Repo, name: str) -> Path | None:
    """A file that the person can open, unless it is no longer kept."""
    places = (repo.state_dir / folder / f"{name}.{kind}" for folder in (_HELD, _CACHED) for kind in _SIGNATURES)
    return next(filter(Path.is_file, places), None)


def read(repo: Repo, name: str) -> Image | None:
    file = path_of(repo, name)
    return image_in(repo.state_dir, file) if file else None
