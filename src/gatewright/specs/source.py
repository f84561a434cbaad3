"""Where a spec's files come from: the disk, or a git tree."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.text import decoded

Read = Callable[[str], bytes | None]
SIZE_LIMIT = 4 * 2**20
TOTAL_LIMIT = 2 * SIZE_LIMIT
MAX_FILES = 500
MAX_NAMES = 20_000
MAX_LINES = 50_000
_APART = "give the spec a folder of its own."


@dataclass(frozen=True, eq=False)
class Document:
    file: str
    text: str  # with its own line ends, so that an offset holds in the file too

    @property
    def name(self) -> str:
        return posixpath.basename(self.file).lower()

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.file)

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + self.text.count("\r") - self.text.count("\r\n")


@dataclass
class Source:
    read: Read
    listing: Callable[[str], list[str]]  # the names in a folder; none for a file
    _opened: dict[str, Document | None] = field(default_factory=dict)
    _listed: dict[str, list[str]] = field(default_factory=dict)
    _size: int = 0
    _lines: int = 0
    _names: int = 0

    def open(self, file: str) -> Document | None:
        if file not in self._opened:
            data = self.read(file)
            self._opened[file] = None if data is None else self._document(file, data)
        return self._opened[file]

    def neighbour(self, file: str) -> Document | None:
        """A file that may have nothing to do with the spec, and so need not be UTF-8."""
        try:
            return self.open(file)
        except UsageError as error:
            if isinstance(error.__context__, UnicodeDecodeError):
                self._opened[file] = None
                return None
            raise

    def children(self, folder: str) -> list[str]:
        if folder not in self._listed:
            self._listed[folder] = names = sorted(self.listing(folder))
            self._names += len(names)
            if self._names > MAX_NAMES:
                raise UsageError(f"the spec's folders hold more than {MAX_NAMES:,} files.", _APART, file=folder or ".")
        start = posixpath.join(folder, "")
        return [start + name for name in self._listed[folder]]

    def find(self, folder: str, relative: str) -> str | None:
        """A path below `folder`, in any letter case."""
        for part in relative.split("/"):
            found = [path for path in self.children(folder) if path.rpartition("/")[2].lower() == part]
            if not found:
                return None
            folder = found[-1]
        return folder

    def named(self, folder: str, *names: str) -> Document | None:
        found = (self.open(path) for name in names if (path := self.find(folder, name)))
        return next(filter(None, found), None)

    def _document(self, file: str, data: bytes) -> Document:
        decoded(data, file, SIZE_LIMIT)
        document = Document(file, data.decode("utf-8-sig"))
        self._size += len(data)
        self._lines += document.line_count if document.name.endswith((".md", ".markdown")) else 0
        for used, limit, what in (
            (self._size, TOTAL_LIMIT, f"{TOTAL_LIMIT // 2**20} MiB"),
            (self._lines, MAX_LINES, f"{MAX_LINES:,} lines of Markdown"),
            (len(self._opened), MAX_FILES, f"{MAX_FILES} files"),
        ):
            if used > limit:
                raise UsageError(f"with this file, the spec has more than {what}.", f"split it, or {_APART}", file=file)
        return document


def on_disk() -> Source:
    def read(file: str) -> bytes | None:
        try:
            with Path(file).open("rb") as stream:
                return stream.read(SIZE_LIMIT + 1)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None
        except OSError as error:
            raise UsageError(f"cannot be read: {error.strerror}.", "check the path.", file=file) from None

    def listing(folder: str) -> list[str]:
        try:
            with os.scandir(folder or ".") as entries:
                return list(islice((each.name for each in entries if each.is_file() or each.is_dir()), MAX_NAMES + 1))
        except OSError:
            return []

    return Source(read, listing)


def in_tree(read: Read, paths: Iterable[str]) -> Source:
    files = set(paths)
    folders = defaultdict[str, set[str]](set)
    for path in files:
        while path.strip("/"):
            path, name = posixpath.split(path)
            folders[path].add(name)
    return Source(lambda file: read(file) if file in files else None, lambda folder: list(folders.get(folder, ())))
