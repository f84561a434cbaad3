"""Markdown as lines that know their place and their headings. It is read by eye, as checklists are indented by eye."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from textwrap import dedent
from unicodedata import normalize

from msgspec import Struct

from gatewright.domain.errors import UsageError
from gatewright.domain.grouping import grouped
from gatewright.domain.text import ESCAPES
from gatewright.specs.source import MAX_LINES, Document

_LONGEST_EXAMPLE = 300
_UNSEEN = re.compile(rf"{ESCAPES.pattern}|[\ufeff\u200b]")  # from a terminal, a joined file or a web page
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_FENCE = re.compile(r"\s*+(?:[-*+] ++)?(`{3,9}+(?!.*`)|~{3,9}+(?!.*~))(.*)")
_HEADING = re.compile(r"\s{0,3}(#{1,6}+)(?:\s++|(?<=##))(.*)")
_COMMENT = re.compile(r"(?<!`)<!--(?:(?!<!--).){0,500}?-->")
_ENTRY = re.compile(
    r"\s*+(?P<bullet>[-*+•]\s++)?[*_]{0,2}"
    r"(?:(?:AC[- ]?)?(?P<number>\d{1,4}(?:\.\d{1,4})++|\d{1,4}[a-z]?(?=\\?[.):\uff0e、]))\\?[.):\uff0e、]?(?:\*\*:?)?)?"
)


class Heading(Struct, eq=False):
    level: int
    title: str


class Line(Struct, eq=False):
    number: int
    offset: int
    saved: str
    text: str  # as it is seen: comments are blanked out, and colour codes are gone
    is_code: bool
    under: tuple[Heading, ...]  # outermost first; a heading is under itself
    is_heading: bool

    @property
    def indent(self) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs(4))

    def offset_of(self, column: int) -> int:
        """Where this character of `text` is in the file."""
        for unseen in _UNSEEN.finditer(self.saved):
            if unseen.start() > column:
                break
            column += len(unseen[0])
        return self.offset + column


@lru_cache(maxsize=4)
def lines_of(document: Document) -> list[Line]:
    if document.line_count > MAX_LINES:
        raise UsageError(f"it has more than {MAX_LINES:,} lines.", "split it.", file=document.file, line=MAX_LINES)
    found = list(_LINE.finditer(document.text))
    seen = [_UNSEEN.sub("", match[1]).replace("\xa0", " ") for match in found]
    lines: list[Line] = []
    under: tuple[Heading, ...] = ()
    for match, (text, is_code) in zip(found, _visible(seen), strict=True):
        if heading := None if is_code else _HEADING.match(text):
            level = len(heading[1])
            under = (
                *(each for each in under if each.level < level),
                Heading(level, plain(normalize("NFC", heading[2][:500]).strip(" #"))),
            )
        lines.append(Line(len(lines) + 1, match.start(), match[1], text, is_code, under, bool(heading)))
    return lines


def _visible(texts: list[str]) -> Iterator[tuple[str, bool]]:
    """A fence or a comment that is never closed hides nothing, so that a stray mark cannot swallow tasks."""
    never_closed, at = set[str](), 0
    while at < len(texts):
        text, fence = texts[at], _FENCE.match(texts[at])
        opener = fence[1] if fence else "<!--" if text.lstrip().startswith("<!--") else ""
        end = _closing(texts, at, opener) if opener and opener not in never_closed else None
        if end is None:
            never_closed.add(opener)
            yield _COMMENT.sub(lambda comment: " " * len(comment[0]), text) if "-->" in text else text, False
        elif fence:
            yield from ((text, True) for text in texts[at : end + 1])
        else:
            yield from [("", False)] * (end - at)
            yield texts[end].partition("-->")[2].rjust(len(texts[end])), False
        at = (at if end is None else end) + 1


def _closing(texts: list[str], start: int, opener: str) -> int | None:
    if opener == "<!--":
        return next((at for at in range(start, len(texts)) if "-->" in texts[at]), None)
    # A block of Markdown may show blocks of its own, which writers rarely fence with fewer marks.
    nests, depth, first = re.search(r"(?:markdown|md)\s*$", texts[start]), 0, None
    for at in range(start + 1, len(texts)):
        text = texts[at].strip()
        if text.startswith(opener) and not text.strip(opener[0]):
            first, depth = first or at, depth - 1
            if depth < 0:
                return at
        elif nests and text.startswith(opener) and _FENCE.match(text):
            depth += 1
        if first and (depth > 1 or at > first + _LONGEST_EXAMPLE):
            break
    return first


def plain(text: str) -> str:
    return " ".join(text.replace("**", "").split())


def prose(lines: Iterable[Line]) -> str:
    texts = (line.text.rstrip() for line in lines if line.is_code or line.text.strip() != "---")
    return re.sub(r"\n{3,}", "\n\n", dedent("\n".join(texts))).strip("\n")


def by_heading(lines: Iterable[Line]) -> dict[Heading, list[Line]]:
    """All that stands under each heading, its own line first."""
    return grouped((heading, line) for line in lines for heading in line.under)


def by_nearest(headings: Container[Heading], lines: Iterable[Line]) -> dict[Heading, list[Line]]:
    """The same for some headings, with each line under the innermost of them alone."""
    owned = ((next((each for each in reversed(line.under) if each in headings), None), line) for line in lines)
    return grouped((owner, line) for owner, line in owned if owner)


def entries(lines: Iterable[Line], bullets: bool = False) -> list[tuple[str, str]]:
    """The number and the text of each outermost entry of the numbered lists, or of any list."""
    found: list[tuple[str, list[str]]] = []
    indent, is_open, after_gap = None, False, False
    for line in lines:
        start = None if line.is_code else _ENTRY.match(line.text)
        is_entry = start and (start["number"] or (bullets and start["bullet"]))
        if start and is_entry and (indent is None or line.indent <= indent + 1):
            text = line.text[start.end() if start["number"] else start.end("bullet") :]
            found.append((start["number"] or str(len(found) + 1), [text]))
            indent, is_open = line.indent, True
        elif line.is_heading or line.text.startswith(("---", "**")) or (after_gap and line.text[:1].strip()):
            indent, is_open = None, False
        elif is_open:
            found[-1][1].append(line.text)
        after_gap = not line.text.strip()
    return [(number, text) for number, texts in found if (text := "\n".join(filter(None, map(plain, texts))))]
