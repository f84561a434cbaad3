"""Reads an expert's reply."""

import re
from collections.abc import Iterator
from typing import Any, Literal, cast, get_args

from msgspec import Struct, field

from gatewright.domain.replies.concerns import Response, read_responses
from gatewright.domain.replies.reply import within_limit
from gatewright.domain.replies.sections import as_text, json_objects, key_of, without_thinking
from gatewright.domain.replies.verdicts import Unreadable
from gatewright.domain.text import shortened

Verdict = Literal["APPROVED", "REQUEST_CHANGES", "REJECTED"]
Severity = Literal["critical", "major", "minor"]
Position = Literal["must_fix", "acceptable"]
_OTHER_SPELLINGS = {
    "approve": "APPROVED",
    "reject": "REJECTED",
    "changesrequested": "REQUEST_CHANGES",
    "blocker": "critical",
    "high": "major",
    "medium": "major",
    "low": "minor",
    "nit": "minor",
    "info": "minor",
}
_TEXT_LIMIT = 2000


class Issue(Struct, frozen=True, omit_defaults=True):
    severity: Severity
    description: str
    where: str = ""
    id: str = ""  # its number, once it has one

    def __str__(self) -> str:
        return f"[{self.severity}] {self.description}" + (f" ({self.where})" if self.where else "")


class Opinion(Struct, frozen=True, omit_defaults=True):
    verdict: Verdict
    issues: tuple[Issue, ...] = ()
    strengths: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    positions: dict[str, Position] = field(default_factory=dict)
    responses: dict[str, Response] = field(default_factory=dict)  # to the concerns in the material, by id


def read_opinion(text: str) -> Opinion:
    text = without_thinking(within_limit(text))
    replies = [fields for fields in json_objects(text) if "verdict" in fields]
    # A verdict in broken JSON must not be outvoted by one that the reply only quotes.
    if not replies or len(re.findall(r'(?i)(?<!\\)"verdict"\s*:', text)) > sum(
        len(each["verdict"]) for each in replies
    ):
        raise Unreadable("it holds no valid JSON object with a `verdict`")
    verdicts = {_choice(said, get_args(Verdict)) for fields in replies for said in fields["verdict"]}
    if len(verdicts) > 1 or None in verdicts:
        raise Unreadable(f"its `verdict` must be exactly one of {', '.join(get_args(Verdict))}")

    def listed(name: str) -> list[Any]:
        values = [value for fields in replies for value in fields.get(name, ()) if value]
        return [item for value in values for item in (value if isinstance(value, list) else [value])]

    return Opinion(
        cast(Verdict, verdicts.pop()),
        tuple(dict.fromkeys(map(_issue, listed("issues")))),
        tuple(map(_text, listed("strengths"))),
        tuple(map(_text, listed("suggestions"))),
        dict(_positions(listed("positions"))),
        read_responses(shortened(as_text(listed("answers")), 20 * _TEXT_LIMIT)),
    )


def _choice(said: Any, choices: tuple[str, ...]) -> str | None:
    key = key_of(said) if isinstance(said, str) else ""
    return next((choice for choice in choices if key_of(choice) == key or _OTHER_SPELLINGS.get(key) == choice), None)


def _positions(given: list[Any]) -> Iterator[tuple[str, Position]]:
    """As a mapping, or as a list of objects, and with or without a reason after the position."""
    for entry in (entry for entry in given if isinstance(entry, dict)):
        for number, said in [(entry.get("id") or entry.get("issue"), entry)] if "position" in entry else entry.items():
            text = as_text(said.get("position") if isinstance(said, dict) else said)
            if position := _choice(re.split(r" - |[:,.(\u2013\u2014]", text)[0], get_args(Position)):
                yield as_text(number).upper(), cast(Position, position)


def _text(value: Any) -> str:
    return shortened(as_text(value).strip(), _TEXT_LIMIT)


def _issue(said: Any) -> Issue:
    fields = {key_of(key): value for key, value in said.items()} if isinstance(said, dict) else {}
    severity = _choice(fields.get("severity"), get_args(Severity))
    if not severity or not (description := _text(fields.get("description"))):
        raise Unreadable("each of its `issues` needs a `description`, and a `severity` of critical, major or minor")
    number = re.fullmatch(r"I\d+", _text(fields.get("id")).upper())
    return Issue(cast(Severity, severity), description, _text(fields.get("where")), number[0] if number else "")
