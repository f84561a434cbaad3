"""Reads when a limit lifts, from what a provider or an agent program says of it."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from zoneinfo import ZoneInfo

# A field of JSON, or an older Claude Code's `usage limit reached|1749924000`.
_FIELD = re.compile(
    r"""(?:\b(?:resets?_?at|resets_in_seconds|retry_?delay)["'\\]*:[ "'\\]*|reached\|)([\w:.+-]+)""", re.IGNORECASE
)
_PHRASE = re.compile(
    r"\b(?:(?:resets|will reset|try again|retry|regain access) (?:at|in|after|on)|resets) (?=(.{1,80}))", re.IGNORECASE
)
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?(ms|s|m|h|d|(?:sec|second|min|minute|hr|hour|day)s?)(?![a-z])")
_DURATION = re.compile(rf"(?:{_AMOUNT.pattern}(?:,? and |, | )?)+")
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d[:.\d]*?)\.?(?![:.\d]) ?(Z|UTC|[+-]\d\d:?\d\d)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# `3pm`, `Mon 9am`, `Oct 27, 9:30am (Europe/Berlin)`, `Jul 5th, 2026 8:19 PM`.
_CLOCK = re.compile(
    rf"(?:(?P<weekday>{'|'.join(_WEEKDAYS)})\w*,? )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:\d{{4}},? )?)?(?:at )?"
    r"(?P<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?"
    r"(?: ?\((?P<zone>[\w/+-]+)\)| ?(?P<utc>UTC))?",
    re.IGNORECASE,
)
_BEIJING = timezone(timedelta(hours=8))  # Z.ai's dates, the only ones that come with no zone
_RECENT = timedelta(minutes=15)  # a time of day that has just passed does not mean tomorrow's
_FIRST_TIMESTAMP = 10**9


def reset_in_text(said: str, now: float | None = None) -> float | None:
    """Seconds from now."""
    now, said = now or time.time(), " ".join(said.split())
    told = (*_FIELD.findall(said), *_PHRASE.findall(said))
    return next((seconds for text in told if (seconds := _seconds(text, now)) is not None), None)


def reset_in_headers(headers: Mapping[str, str], status: int) -> float | None:
    """Every answer carries the ends of all its limits. They count in a 429, for the limits that have nothing left."""
    is_limited = status == HTTPStatus.TOO_MANY_REQUESTS
    names = ["retry-after"] if "retry-after" in headers else list(_used_up(headers)) if is_limited else []
    found = (_seconds(headers[name], time.time()) for name in names)
    return max((seconds for seconds in found if seconds is not None), default=None)


def _used_up(headers: Mapping[str, str]) -> Iterator[str]:
    for name in headers:
        left, status = (headers.get(name.replace("reset", word)) for word in ("remaining", "status"))
        if re.search(r"rate-?limit.*reset", name) and left in (None, "0") and status in (None, "rejected"):
            yield name


def _seconds(text: str, now: float) -> float | None:
    """`text` starts with a duration or a moment, or is a number that stands for either."""
    with suppress(ValueError, OverflowError, LookupError, OSError):  # no such date, or no such zone
        if found := _DURATION.match(text):
            amounts = _AMOUNT.findall(found[0])
            return sum(float(number) * _UNITS["ms" if unit == "ms" else unit[0]] for number, unit in amounts)
        if math.isfinite(moment := _moment(text, now)):
            return max(moment - now, 0)
    return None


def _moment(text: str, now: float) -> float:
    if found := _ISO.match(text):
        moment = datetime.fromisoformat(f"{found[1]}T{found[2]}{(found[3] or '').replace('UTC', 'Z')}")
        return moment.replace(tzinfo=moment.tzinfo or _BEIJING).timestamp()
    if found := _CLOCK.match(text):
        return _next_on_the_clock(found, now)
    if text.endswith(" GMT"):
        return parsedate_to_datetime(text).timestamp()
    number = float(text)
    return now + number if number < _FIRST_TIMESTAMP else number if number < 1000 * _FIRST_TIMESTAMP else number / 1000


def _next_on_the_clock(found: re.Match[str], now: float) -> float:
    """Without a zone it is this machine's, on which the agent program runs."""
    zone: tzinfo | None = ZoneInfo(found["zone"]) if found["zone"] else UTC if found["utc"] else None
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "pm") if found["half"] else int(found["hour"])
    today = datetime.fromtimestamp(now, zone)
    first = today.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    # A date that has passed is stale, and not next year's.
    days = (first + timedelta(days=ahead) for ahead in range(-1, 180))
    fitting = (day for day in days if day > today - _RECENT and _fits(found, day))
    return next(fitting, today).timestamp()


def _fits(found: re.Match[str], day: datetime) -> bool:
    if found["month"]:
        return (found["month"].lower(), int(found["day"])) == (_MONTHS[day.month - 1], day.day)
    return not found["weekday"] or found["weekday"].lower() == _WEEKDAYS[day.weekday()]
