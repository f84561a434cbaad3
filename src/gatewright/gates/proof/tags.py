"""Finds the tests that `@covers` tags belong to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gatewright.languages.runs import TestCase
from gatewright.languages.shared.outline import DEFINITION, IN_EVERY_TEST, TRAILING_COMMENT, Outline

_TAG = re.compile(r"@covers\b:?([^@]*)", re.IGNORECASE)
_SPEC = re.compile(r"@spec:? +([\w./-]*\w)")


class Mark(NamedTuple):
    """A tag as it is written, and enough of its test to know it again in another place and layout."""

    file: str
    line: int
    reach: range  # the test's lines, counted from 0
    name: str
    words: tuple[str, ...]
    spec: str  # what `@spec` names


class Tag(NamedTuple):
    criterion: str
    test: TestCase
    file: str | None
    line: int | None


def _listed_in(line: str) -> list[str]:
    words = (word for listed in _TAG.findall(line) for word in re.split(r"[\s,;]+", listed))
    return [word.strip("\"'`.:()[]*/").casefold() for word in words]


def tags_in_comments(path: str, outline: Outline, tests: Iterable[TestCase], ids: Sequence[str]) -> Iterator[Tag]:
    known = {name.casefold(): name for name in ids}
    defined = [(line, test) for test in tests if (line := outline.definition(test, path)) is not None]
    definitions = sorted({line for line, _ in defined})
    for at, text in enumerate(outline.lines):
        named = [known[word] for word in _listed_in(text) if word in known]
        if not named:
            continue
        reach = outline.tagged(at, definitions)
        # Some runners report a whole file as one test, and every comment in it is inside that.
        own = [test for line, test in defined if line in reach or (test.id == path and not outline.is_code(at))]
        yield from (Tag(name, test, path, at + 1) for name in named for test in own)


def criteria_in_name(test: TestCase, ids: Sequence[str]) -> Iterator[str]:
    name = test.id.removeprefix(f"{test.file}::")
    for criterion in sorted(ids, key=len, reverse=True):
        name, found = _in_a_name(criterion).subn(" ", name)
        if found:
            yield criterion


@cache
def _in_a_name(criterion: str) -> re.Pattern[str]:
    """Such as `test_ac_1_1_refuses`. An id that is only a number needs the word "covers" before it."""
    parts = re.findall(r"[^\W\d_]+|\d+", criterion)
    joined = "".join(
        ("" if not at else r"[-_. ]" if part.isdigit() and parts[at - 1].isdigit() else r"[-_. ]?") + re.escape(part)
        for at, part in enumerate(parts)
    )
    start = r"(?:(?<![a-zA-Z0-9])|(?<=[a-z])(?=[A-Z]))" + ("" if criterion[:1].isalpha() else r"(?i:covers)[:_ ]+")
    return re.compile(rf"{start}(?i:{joined})(?![a-z0-9]|[-.]\d)" if parts else "(?!)")


def marks_in(path: str, text: str, criterion: str) -> list[Mark]:
    """The tags for one criterion, from the text alone: old commits have no test run to say where the tests are."""
    in_a_name, wanted = _in_a_name(criterion), criterion.casefold()
    if wanted not in text.casefold() and not in_a_name.search(text):
        return []
    outline, marks = Outline(text), []
    definitions = [at for at, line in enumerate(outline.lines) if DEFINITION.match(line) and outline.is_code(at)]
    for at, line in enumerate(outline.lines):
        reach = outline.tagged(at, definitions) if wanted in _listed_in(line) else range(0)
        if not reach and (wanted in _listed_in(line) or (outline.is_code(at) and in_a_name.search(line))):
            reach = outline.statement(at, definitions)
        if reach:
            code = "\n".join(TRAILING_COMMENT.sub("", outline.lines[n]) for n in reach if outline.is_code(n))
            head, spec = DEFINITION.search(code), _SPEC.search(line)
            name, body = (head["name"] or head["title"] or "", code[head.end() :]) if head else ("", code)
            words = tuple(word for word in re.findall(r"\w+", body) if not IN_EVERY_TEST.fullmatch(word))
            marks.append(Mark(path, at + 1, reach, name, words, spec[1] if spec else ""))
    return marks
