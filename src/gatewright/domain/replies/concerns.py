"""Reads what a role notes without blocking, and how it answers what others have noted."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec import Struct

from gatewright.domain.replies.all_clear import is_all_clear, is_label, sentences
from gatewright.domain.text import one_line

_MOST = 20
_TEXT_LIMIT = 1000
_BULLET = re.compile(r"([ \t]*)(?:[-*+\u2022]|\d+[.)])[ \t]+(?:\[[ xX]\] )?")
_HEADING = re.compile(r"\s*(?:#+ .*|\*\*[^*.]*\*\*:?|(?:[-*_=] ?){3,})\s*$")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=[^\s*])((?:`[^`]*`|[^*`])+)(?<=\S)\*\*(?!\w)|`[^`]*`")
_TABLE_RULE = re.compile(r"\s*\|[\s:|-]*-[\s:|-]*$")
_FENCE = re.compile(r"\s*(```|~~~)")
_ASSUMPTIONS = re.compile(r"(?i)\W*(?:\w+ ){0,2}assumptions?(?: \w+){0,3}[*_ ]*(?::[*_ ]*|$)")
_ASSUMES = re.compile(r"(?i)\bassum(?:e|es|ed|ing|ption)\b")
_CHECKED = r"(?:check(?:ed)?|test(?:ed)?|verif(?:y|ied)|confirm(?:ed)?|tr(?:y|ied)|run|look(?:ed)? at)\b"
_ADMITS = re.compile(
    rf"(?i)\b(?:(?:was|were|is|are|did|could|have|has|had)(?: not|n['\u2019]t| never)|cannot|unable to|not able to)"
    rf" (?:yet |been |be |\w+ly )*{_CHECKED}|\b(?:not (?:checked|tested|verified)|untested|unverified)\b"
)
# No blind tester can run its tests, which Gatewright then does.
_WORKS_BLIND = re.compile(r"(?i)\b(?:work(?:ing|ed)? blind|stubs?|stubbed|real (?:code|implementation))\b")
# Such as "- C2: FIXED. It now refuses None", also in bold, in a table, or as JSON.
_RESPONSE = re.compile(
    r"\b(C\d+(?:(?:, ?| and | & )C\d+){0,20})\b(?:\W|(?i:answer|verdict)){1,20}?(?i:(FIXED|FINE|STANDS))\b(.*)"
)
_NEXT_RESPONSE = re.compile(r'(?<=")(?=, "C\d+")')


class Stance(StrEnum):
    FIXED = "FIXED"
    FINE = "FINE"  # it was looked into, and is no fault
    STANDS = "STANDS"


class Response(Struct, frozen=True):
    stance: Stance
    reason: str


def read_responses(text: str) -> dict[str, Response]:
    """By the concern's id. One with no reason settles nothing, and of two on one concern, STANDS counts."""
    found: dict[str, Response] = {}
    for ids, word, rest in _RESPONSE.findall(_NEXT_RESPONSE.sub("\n", text)):
        stance, reason = Stance(word.upper()), one_line(re.sub(r'^[^\w`]+(reason\W+)?|["}|\s]+$', "", rest), 500)
        # In "C1: fixed only for lists" or "C1: FIXED? No", the word is no answer.
        is_meant = not rest.startswith("?") and (word.isupper() or not re.match(r" +\w", rest))
        if stance is Stance.STANDS or (is_meant and reason):
            for name in re.findall(r"C\d+", ids):
                if name not in found or stance is Stance.STANDS:
                    found[name] = Response(stance, reason)
    return found


def read_concerns(noted: Iterable[str], others: Iterable[str] = (), brief: str = "") -> tuple[str, ...]:
    """Each point of the `noted` sections, what the `others` admit was not checked, and what a brief assumes."""
    points = [point for section in noted for point in _points(section)]
    said = (sentence for section in others for point in _points(section) for sentence in sentences(point))
    points += [*(each for each in said if _ADMITS.search(each) and not _WORKS_BLIND.search(each)), *_assumptions(brief)]
    kept = [each for each in dict.fromkeys(points) if not (is_all_clear(each) or _is_response(each))]
    together = [" ".join(kept[_MOST - 1 :])] if kept[_MOST - 1 :] else []
    return tuple(one_line(each, _TEXT_LIMIT) for each in (*kept[: _MOST - 1], *together))


def _is_response(point: str) -> bool:
    return bool(_RESPONSE.match(point.lstrip("*_`[")) and read_responses(point))


def _points(section: str) -> Iterator[str]:
    """A list's items, a table's rows and the paragraphs. A title may be the finding, so it leads those below it."""
    title, is_bare = "", False
    for block in (" ".join(lines).strip() for lines in _blocks(section.split("\n"))):
        if _is_title(block):
            yield from [title] if is_bare else []
            title = "" if is_label(block) else re.sub(r"^# (\d+[.)] )?|:$", "", _plain(block))
            is_bare = bool(title)
        else:
            is_bare, stands_alone = False, not title or is_all_clear(block) or _is_response(block)
            yield _plain(block if stands_alone else f"{title}: {block}")
    yield from [title] if is_bare else []


def _is_title(block: str) -> bool:
    leads = block.rstrip("*_").endswith(":") and len(sentences(block)) == 1 and len(block) < 60
    return leads or block.startswith("# ")


def _plain(text: str) -> str:
    """A point is shown as text, where the signs for bold are only in the way."""
    return _BOLD.sub(lambda found: found[1] or found[0], text)


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    block: list[str] = []
    depth, is_fenced, is_closed = None, False, False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        bullet, is_row = _BULLET.match(line), line.lstrip().startswith("|")
        if _FENCE.match(line):
            is_fenced = not is_fenced
        elif is_fenced:
            block.append(line.strip())
        elif _HEADING.match(line):
            yield from [block] if block else []
            yield [f"# {line.strip().lstrip('# ')}"]
            block, depth, is_closed = [], None, True
        elif not line.strip() or _TABLE_RULE.match(line) or _TABLE_RULE.match(following):
            is_closed = True
        elif (depth is not None and len(line) - len(line.lstrip()) > depth) or not (bullet or is_row or is_closed):
            block.append(line.strip())
        else:
            yield from [block] if block else []
            depth, is_closed = len(bullet[1]) if bullet else None, is_row
            text = line[bullet.end() :] if bullet else line
            block = [": ".join(filter(None, map(str.strip, text.split("|")))) if is_row else text.strip()]
    yield from [block] if block else []


def _assumptions(brief: str) -> Iterator[str]:
    """What stands under a label that says so, and elsewhere each sentence that does."""
    listed: list[str] = []
    rest: list[str] = []
    is_listing, depth = False, -1
    for line in brief.split("\n"):
        indent, bullet = len(line) - len(line.lstrip()), _BULLET.match(line)
        if label := _ASSUMPTIONS.match(line):
            line = line[label.end() :]
            is_listing, depth = not line.strip(), indent if bullet else -1
            listed += ["", line]
            continue
        is_other_label = _HEADING.match(line) or re.match(r"[*_]*\w[\w ]{0,30}[*_]*:", line)
        is_listing = is_listing and not (is_other_label or (bullet and indent <= depth))
        (listed if is_listing else rest).append(line)
    elsewhere = (sentence for point in _points("\n".join(rest)) for sentence in sentences(point))
    yield from (f"Assumed: {point}" for point in _points("\n".join(listed)) if not is_all_clear(point))
    yield from filter(_ASSUMES.search, elsewhere)
