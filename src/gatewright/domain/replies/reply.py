"""Reads a role's reply. One that cannot be read never passes."""

import re

from msgspec import Struct

from gatewright.domain.pictures import Picture
from gatewright.domain.replies.concerns import Response, read_concerns, read_responses
from gatewright.domain.replies.rulings import Ruling, read_rulings
from gatewright.domain.replies.sections import find_sections
from gatewright.domain.replies.verdicts import Unreadable, read_verdict
from gatewright.domain.report import Waiver
from gatewright.domain.sprint.learnings import Learning, read_learnings
from gatewright.domain.sprint.roles import ROLES, Role
from gatewright.domain.text import one_line, shortened

REPLY_LIMIT = 1_000_000
_NOTE_LIMIT = 12_000
_OPTIONAL = _LEARNINGS, _TEST_CHANGES, _RULINGS = "Learnings", "Test Changes", "Rulings"
_CONCERNS, _ANSWERS = "Concerns", "Answers"
# Where a role says what it did, and so may admit what it left undone.
_OF_CHECKS = ("Verification", "Validation", "Visual Behavior", "Coverage", "Security Analysis", "Changed Paths")


class Reply(Struct, frozen=True, omit_defaults=True):
    verdict: str
    sections: dict[str, str]
    learnings: tuple[Learning, ...] = ()
    test_changes: tuple[Waiver, ...] = ()  # asked for, not yet allowed
    rulings: dict[str, Ruling] = {}  # on the blind tests that fail
    pictures: tuple[Picture, ...] = ()  # the images that it names
    concerns: tuple[str, ...] = ()  # what it notes, whatever its verdict
    responses: dict[str, Response] = {}  # to the concerns of others, by id

    @property
    def text(self) -> str:
        """What the next role, or a person, reads."""
        return shortened("\n\n".join(f"{name}: {body}" for name, body in self.sections.items() if body), _NOTE_LIMIT)


def within_limit(text: str) -> str:
    if len(text) > REPLY_LIMIT:
        raise Unreadable(f"it is longer than {REPLY_LIMIT:,} characters")
    return text


def read_reply(role: str, text: str) -> Reply:
    rules = ROLES[role]
    text = within_limit(text)
    holds_verdict = rules.sections[:1] if rules.verdicts else ()
    found = find_sections(text, (*rules.sections, *_OPTIONAL), (*holds_verdict, *_OPTIONAL))
    if missing := [name for name in rules.sections if name not in found]:
        raise Unreadable(f"it has no section {', '.join(f'`## {name}`' for name in missing)}")
    concerns, responses = _noted(rules, text)
    return Reply(
        verdict=read_verdict(found[rules.sections[0]], rules.verdicts) if rules.verdicts else "",
        sections={name: found[name] for name in rules.sections},
        learnings=read_learnings(found.get(_LEARNINGS, "")),
        test_changes=_test_changes(found.get(_TEST_CHANGES, "")),
        rulings=read_rulings(found.get(_RULINGS, "")[:_NOTE_LIMIT]),
        concerns=concerns,
        responses=responses,
    )


def _noted(rules: Role, text: str) -> tuple[tuple[str, ...], dict[str, Response]]:
    """A reading of its own, so that a heading "Concerns" inside a refusal's findings takes nothing from those."""
    found = find_sections(text, (*rules.sections, *_OPTIONAL, _CONCERNS, _ANSWERS), _OPTIONAL)
    found = {name: shortened(body, 2 * _NOTE_LIMIT) for name, body in found.items()}
    noted = [found.get(name, "") for name in (*rules.notes_in, _CONCERNS)]
    concerns = read_concerns(noted, (found.get(name, "") for name in _OF_CHECKS), found.get("Brief", ""))
    return concerns, read_responses("\n".join([found.get(_ANSWERS, ""), *noted]))


def _test_changes(section: str) -> tuple[Waiver, ...]:
    """Lines such as "- `tests/test_cart.py::test_total`: the function is renamed"."""
    line = re.compile(
        r"(?m)^[ \t]*(?:[-*+][ \t]+)?(?:`([^`\n]+)`|([\w*][^\s`]*?(?:/|::|\.\w)\S*?)(?=:?\s|$))[:\s-]*?(.*)$"
    )
    requests = [
        Waiver(quoted or bare, one_line(reason.lstrip(": -\u2013\u2014"), 500), by="delphi")
        for quoted, bare, reason in line.findall(section[:_NOTE_LIMIT])
    ]
    return tuple(request for request in requests if request.target.lower().rstrip(".") not in ("n/a", "none"))
