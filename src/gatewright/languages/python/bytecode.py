"""Keeps compiled files from one run to the next, as compiling a large suite can take longer than running part of it."""

import os
import posixpath
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gatewright.languages.python.interpreter import INSIDE
from gatewright.repo.folders import remove
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.project import Checkout

# From 2001 to 2018: never the time of a file that was just written, and late enough for a zip archive.
_TIMES = range(10**9, 10**9 + 2**29)
_TABLES = Path(".hypothesis/unicode_data")  # Hypothesis takes longer to work these out than most tests take


def date_by_content(checkout: Checkout) -> None:
    """Python and mypy trust their caches where a file's size and second agree, so let the second stand for the text."""
    for file in (checkout.folder / path for path in checkout.tree.paths if path.endswith((".py", ".pyi"))):
        with suppress(FileNotFoundError):
            if not file.is_symlink() and int(file.stat().st_mtime) not in _TIMES:
                moment = _TIMES[zlib.crc32(file.read_bytes()) % len(_TIMES)]
                os.utime(file, (moment, moment))


@contextmanager
def kept_bytecode(checkout: Checkout, probed: Sequence[str] = ()) -> Iterator[None]:
    """Only what Python compiled in this checkout is ever loaded; a `__pycache__` that the tree brings is dropped.

    A folder has other bytecode while one of its files is `probed` for coverage.
    """
    date_by_content(checkout)
    store = checkout.tree.repo.work_dir / "bytecode"
    store.mkdir(exist_ok=True)
    kinds = dict.fromkeys(map(posixpath.dirname, probed), stamp(INSIDE / "_gatewright/statements.py"))
    folders = {posixpath.dirname(path) for path in checkout.tree.paths if path.endswith(".py")}
    caches = [(checkout.folder / folder / "__pycache__", kinds.get(folder)) for folder in folders]
    caches += [] if (checkout.folder / _TABLES.parent).exists() else [(checkout.folder / _TABLES, None)]
    places = [(used, store / digest(str(used), kind)) for used, kind in caches]
    for used, kept in places:
        remove(used)
        with suppress(OSError):
            if kept.exists():
                used.parent.mkdir(exist_ok=True)
                kept.rename(used)
    try:
        yield
    finally:
        for used, kept in places:
            with suppress(OSError):
                used.rename(kept)
