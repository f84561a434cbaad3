"""Reads the issue that a sprint starts from."""

import re

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.schema import LandSettings
from gatewright.domain.sprint.forge import Issue, as_text
from gatewright.domain.text import counted, one_line
from gatewright.engine.shipping import outside_text
from gatewright.engine.shipping.addresses import Address
from gatewright.engine.shipping.api import Refused
from gatewright.engine.shipping.forges import forge_for
from gatewright.repo.git import Repo

_BODY_LIMIT = 30_000
_PROJECT = r"(?P<project>\w[\w.-]*(?:/[.-]*\w[\w.-]*)+?)"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_FORMS = (
    re.compile(rf"(?:{_PROJECT}#|#)?{_NUMBER}"),
    re.compile(
        rf"https?://(?:www\.)?(?P<host>[\w.-]+)(?::\d+)?/{_PROJECT}(?:/-)?/(?:issues|work_items)/{_NUMBER}/?([?#].*)?"
    ),
)


def read_issue(repo: Repo, land: LandSettings, given: str, redact: outside_text.Redact) -> tuple[Issue, list[str]]:
    """The issue, and what the person should know of it."""
    forge = forge_for(repo, land)
    project, number = located(given, forge.target)
    try:
        found = forge.issue(project, number)
    except Refused as error:
        raise UsageError(f"{project} has no issue {number} that your account can read.", error.fix) from None
    comments = outside_text.first_comments(found.comments, redact)
    text = f"{outside_text.cleaned(found.body, _BODY_LIMIT, redact)}\n\n{as_text(comments)}".strip()
    issue = Issue(found.url, project, number, outside_text.cleaned_line(found.title, redact), text)
    notes = [f"It takes {issue.url}, with {counted(len(comments), 'comment')}: {issue.title}"]
    if left := len(found.comments) - len(comments):
        notes.append(f"Its last {counted(left, 'comment')} did not fit. Add what matters of them to the request.")
    if len(found.body) > _BODY_LIMIT:
        notes.append(f"Its text is longer than {_BODY_LIMIT:,} characters, so the middle is left out.")
    return issue, notes if found.is_open else [*notes, "That issue is closed."]


def located(given: str, home: Address) -> tuple[str, int]:
    found = next(filter(None, (form.fullmatch(given.strip()) for form in _FORMS)), None)
    if not found:
        raise UsageError(
            f"`{one_line(given)}` names no issue.", "give --issue its number, OWNER/NAME#NUMBER or its address."
        )
    # Asking another host would send it the token that is meant for this one.
    if (host := found.groupdict().get("host", home.host).lower()) != home.host:
        problem = f"that issue is on {host}, and this repository's remote is on {home.host}."
        raise UsageError(problem, "save its text in a file, and give that to --spec.")
    return found["project"] or home.path, int(found["number"])
