"""Makes text from people, agents and tools fit to show."""

import re
from collections.abc import Iterable, Sequence

from gatewright.domain.errors import UsageError

ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\(B")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Drop whatever a terminal would obey instead of show."""
    return _CONTROLS.sub("", ESCAPES.sub("", text))


def one_line(text: str, limit: int = 100) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shortened(text: str, limit: int) -> str:
    """Keep both ends of a long text, and say how much is missing."""
    if len(text) <= limit:
        return text
    start, end = text[: limit // 2], ending(text, limit // 2)
    return f"{start}\n[… {len(text) - len(start) - len(end)} characters left out …]\n{end}"


def ending(text: str, limit: int) -> str:
    """The end of a long text, from the start of a line or else of a word, unless that would lose much of it."""
    if len(text) <= limit:
        return text
    first = len(text) - limit - 1
    breaks = (text.find(mark, first, first + limit // 2) for mark in "\n ")
    return text[next((at for at in breaks if at >= 0), first) + 1 :]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> list[str]:
    return [*names[:most], *([f"and {len(names) - most:,} more"] if names[most:] else [])]


def listed(names: Iterable[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The fix for a name that is not one of `choices`."""
    from difflib import get_close_matches

    known = sorted(choices)
    nearest = get_close_matches(word.lower(), known, n=1) or get_close_matches(word, known, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use one of: {one_line(', '.join(known), 400)}."


def too_large(file: str, limit: int) -> UsageError:
    size = f"{limit // 2**20} MiB" if limit % 2**20 == 0 else f"{limit // 1024} KiB" if limit % 1024 == 0 else ""
    return UsageError(f"it is larger than {size or f'{limit:,} bytes'}.", "split it, or shorten it.", file=file)


def decoded(data: bytes, file: str, limit: int) -> str:
    """The text of a file that a person saved."""
    if len(data) > limit:
        raise too_large(file, limit)
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError("the file is not UTF-8 text.", "save it as UTF-8.", file=file, line=line) from None
