"""A file's text as its author sees it, whatever form it is stored in."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19]")
_STRING = re.compile(r'(?:"(?P<key>[^"\\]*+)"\s*:\s*)?(?P<value>"(?:[^"\\]++|\\.)*+")')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# As `%env` takes and prints it, and as a shell does.
_VARIABLE = re.compile(r"""^(\s*(?:%(?:set_)?env |env: |!?export |!)?[A-Z][A-Z\d_]*)=([^\s"']+)$""")


class Text(NamedTuple):
    lines: list[str]
    numbers: list[int]  # for each, the line of the file that holds it
    whole: str


def text_of(path: str, content: bytes | None) -> Text:
    stored = _decoded(content or b"").split("\n")
    if not path.lower().endswith(".ipynb"):
        return Text(stored, list(range(1, len(stored) + 1)), "\n".join(stored))
    found = [(line, number) for number, row in enumerate(stored, 1) for line in _in_notebook(row)]
    lines = [line for line, _ in found]
    return Text(lines, [number for _, number in found], "\n".join(lines))


def _decoded(content: bytes) -> str:
    """UTF-8, -16 or -32. PowerShell's `>>` adds UTF-16 to a file of any kind, which then reads well with no NULs."""
    text = content.decode(json.detect_encoding(content), errors="replace")
    is_binary = b"\0" in content[:8000] and _CONTROL.search(text[:8000])
    return "" if is_binary else text.replace("\0", "")


def _in_notebook(row: str) -> list[str]:
    """Cells and their outputs are strings of JSON, with their quotes escaped."""
    lines = []
    for match in _STRING.finditer(row):
        if (key := match["key"] or "").startswith(("image/", "audio/", "video/", "application/pdf")):
            continue
        if key and "\\" not in match["value"]:
            lines.append(match[0])
            continue
        with suppress(ValueError):
            lines += _COLOUR.sub("", json.loads(match["value"])).encode(errors="replace").decode().splitlines()
    return [_VARIABLE.sub(r'\1="\2"', line) for line in lines]
