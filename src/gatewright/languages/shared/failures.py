"""Tells whether two failures are the same one, whatever moved around it."""

import posixpath
import re
from collections import Counter

from gatewright.domain.text import printable
from gatewright.languages.runs import TestCase
from gatewright.workspace.cache import digest

# What differs between two runs of one failure: addresses, ids, folders, places, moments, durations and ports.
_INCIDENTAL = re.compile(
    r"\b0x[0-9a-fA-F]{5,}|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\bid='\d+'|(?<![\w.])/(?:[^\s/'\"]+/)+"
    r"|\btmp\w{6,}|(?<=[a-z]):\d+(:\d+)?\b|(?<=\.\d):\d{4,5}\b|\bline \d+|\(\d+,\d+\)"
    r"|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*|\b\d\d:\d\d:\d\d[\d.]*|\b\d+(\.\d+)? ?(ms|s|seconds)\b"
)
_FRAME = re.compile(r"\s+at \S|\s*❯ |\s*>?\s*\d*\s+\|( |$)|\s*File \"|Traceback \(|During handling|The above exception")  # noqa: RUF001
_PYTEST_EXTRA = re.compile(r"E\s+(File \"|\^+$)")
# Of pytest's notes, only the call counts. Nor does it matter what else a container holds.
_NOTE = re.compile(r"^\+\s+(?:where|and) .*? = (.*)")
_OBJECT = re.compile(r"<[^<>]*>|\[.*\]|\{.*\}")
_CONTAINER = re.compile(r"(?<= in )[\[{(].*")
_VALUE = re.compile(r"\w*\d\w*|'[^']*'|\"[^\"]*\"")
_COMPLAINT = re.compile(r"error|warn|fail|exception|unhandled|reject|not ok|panic|unused|[✖✗✘]|\.\w+[:(]\d+", re.I)
_GOOD_NEWS = re.compile(r"\s*([✓✔√]|ok\b|PASS)|.*\b\d+ pass(ed|ing)\b")
_MOST_COMPLAINTS = 5000

CRASH = re.compile(r"^(Traceback \(most recent|panic: |Exception in thread|Node\.js v\d)|' panicked at ", re.MULTILINE)
BUSY = re.compile(r"(?i)address already in use|EADDRINUSE|port \S+ is (already )?in use|database is locked")
CROSS_DEVICE = re.compile(r"(?i)cross-device link|\bEXDEV\b")
_SERVICE = r"(database|db|server|service|postgres\w*|mysql|redis|mongo\w*|docker|network)"
OUTAGE = re.compile(
    r"(?i)connection ?(refused|reset|error)|ECONN(REFUSED|RESET)|\bENOTFOUND|EAI_AGAIN|fetch failed|is unreachable"
    r"|(could not|cannot|can't|unable to|failed to) (connect|reach)|name resolution|name or service not known"
    rf"|no such host|not (reachable|listening)|\b{_SERVICE}\b.*\b(down|not available|unavailable|not running)\b"
    rf"|\b(no|needs?|requires?) (an? |the )?(running )?{_SERVICE}\b"
)


def cause(message: str) -> list[str]:
    """The lines that say what went wrong, without the frames that say where."""
    lines = message.partition("\ngoroutine ")[0].splitlines()
    if marked := [line for line in lines if line.startswith("E ")]:
        lines = [line[1:] for line in marked if not _PYTEST_EXTRA.match(line)]
    elif "Traceback (most recent call last)" in message:
        lines = [line for line in lines if not line.startswith(" ")]
    return [line.strip() for line in lines if line.strip() and not _FRAME.match(line)]


def complaints(output: str) -> tuple[str, ...]:
    """Marks for what a command that has no report objects to. They hold none of its words, so no secret either."""
    lines = [line for line in printable(output).splitlines() if line.strip() and not _GOOD_NEWS.match(line)]
    telling = list(filter(_COMPLAINT.search, lines)) or lines
    # A count of problems goes up and down, and takes its noun along.
    plain = (re.sub(r"\d+|s\b|\s+", "", _INCIDENTAL.sub("", line)) for line in telling[:_MOST_COMPLAINTS])
    return tuple(digest(line)[:8] for line in plain)


def is_same(now: TestCase, before: TestCase, *, in_same_file: bool = True) -> bool:
    """With `in_same_file`, the test's file has not changed, so it must also have stopped at the same line."""
    if now.result is not before.result:
        return False
    if now.complaints or before.complaints:
        return not Counter(now.complaints) - Counter(before.complaints)
    if in_same_file and len({_stop(now), _stop(before)} - {None}) > 1:
        return False
    new, old = (_steady(each.message, now.varies or before.varies) for each in (now, before))
    if now.is_cut or before.is_cut:  # the cut falls elsewhere once a frame has changed
        return new[:1] == old[:1] or new[-1:] == old[-1:]
    return set(new) <= set(old) and bool(new) == bool(old)


def _steady(message: str, varies: bool) -> list[str]:
    lines = [_to_the_point(_INCIDENTAL.sub("", line)) for line in cause(message)]
    return [_VALUE.sub("", line) for line in lines[:1]] if varies else lines


def _to_the_point(line: str) -> str:
    return _OBJECT.sub("", note[1]) if (note := _NOTE.match(line)) else _CONTAINER.sub("", line)


def _stop(test: TestCase) -> str | None:
    name = re.escape(posixpath.basename(test.file or "")) or "(?!)"
    found = re.search(rf"\b{name}(?::|\", line )(\d+)", test.message)
    return found[1] if found else None
