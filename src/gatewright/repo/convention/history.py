"""The convention that a project's recent commits keep to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from gatewright.domain.convention import KNOWN_TYPES, USUAL_TYPES, USUAL_WIDTH, Case, Convention, Form
from gatewright.domain.sprint.naming import SPRINT_TRAILER
from gatewright.domain.text import printable
from gatewright.repo.git import Repo

TICKET = r"(?:\b(?:[A-Z][A-Z\d]{1,9}|gh)-|(?<![\w&])#)\d{1,7}\b"
_T = TypeVar("_T")
_READ, _RECENT, _ENOUGH = 300, 40, 5
_SHORT_HEADER = 50
_MOST_NAMES = 60
_NOT_BY_A_PERSON = re.compile(r"\[bot\]|\bbot\b|dependabot|renovate|github-actions|semantic-release", re.I)
_BY_GIT = re.compile(r"Merge |Revert \"|(?:fixup|squash|amend)! |v?\d+\.\d+\S*$|Initial commit$", re.I)
_MERGED = re.compile(r"Merge (?:pull request #\d+ from [^/\s]+/(\S+)|branch '([^']+)'(?! of))")
_SCOPE = rf"(?:\((?:(?P<ticket>{TICKET})|(?P<scope>[^()]{{1,40}}))\))?"
# What may stand before the subject, each at most once and in any order.
_MARKS = tuple(
    map(
        re.compile,
        (
            rf"[\[(]?(?P<ticket>{TICKET})[\])]?(?::| -| \|)? +",
            r"(?P<code>:[a-z\d_+-]+:) ?",
            r"(?P<emoji>[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\u200d\u2640\u2642\U0001f000-\U0001faff]*) ?",
            rf"(?P<word>\w[\w./-]{{0,39}}){_SCOPE}!? ?: +",
            r"\[(?P<word>\w[\w./ -]{0,39})\]:? +",
        ),
    )
)
_LAST_TICKET = re.compile(rf" [\[(](?!#)(?P<ticket>{TICKET})[\])]$")  # a squash adds `(#12)` by itself


class Commit(NamedTuple):
    header: str
    form: Form
    fields: dict[str, str]
    is_signed_off: bool


class Past(NamedTuple):
    commits: list[Commit]  # the newest first
    merged_branches: list[str]


def read(repo: Repo, base: str) -> Past:
    shown = f"--format=%an%x1f%s%x1f%(trailers:key=Signed-off-by,key={SPRINT_TRAILER},keyonly)"
    log = repo.git("log", "-z", "--no-show-signature", f"--max-count={_READ}", shown, base, "--", check=False)
    past = Past([], [])
    for author, header, trailers in (row.split("\x1f") for row in log.split("\0") if row.count("\x1f") == 2):
        if merged := _MERGED.match(header):
            past.merged_branches.append(merged[1] or merged[2])
        elif not (_NOT_BY_A_PERSON.search(author) or _BY_GIT.match(header) or SPRINT_TRAILER in trailers):
            past.commits.append(_parsed(re.sub(r" \([#!]\d+\)$", "", printable(header[:300])), bool(trailers.strip())))
    return past


def tickets(commits: Sequence[Commit]) -> list[str]:
    return [each.fields["ticket"] for each in commits if "ticket" in each.fields]


def convention_of(commits: Sequence[Commit]) -> Convention:
    """What most of the recent commits have, so that a project which has changed its ways is followed."""
    recent = commits[:_RECENT]
    usual = {name for name in ("ticket", "code", "emoji", "word") if is_usual(name in each.fields for each in recent)}
    signs = is_usual(each.is_signed_off for each in recent)
    if not usual and len(recent) < _ENOUGH:
        return Convention(signs_off=signs)
    unusual = {"ticket", "code", "emoji", "word"} - usual
    keeping = [each for each in recent if usual <= each.fields.keys() and (usual or len(each.form) == 1)] or recent
    forms = (tuple(p for p in each.form if not any(f"{{{name}}}" in p for name in unusual)) for each in keeping)
    form = commonest(forms)[0] if usual else ("{subject}",)
    words = [each.fields["word"] for each in commits if "word" in each.fields and "word" in usual]
    has_types = is_usual(word.lower() in KNOWN_TYPES for word in words)
    scopes = [each.fields["scope"] for each in commits if "scope" in each.fields] if has_types else words
    subjects = [each.fields["subject"] for each in keeping]
    has_scopes = len(keeping) >= _ENOUGH and all("scope" in each.fields for each in keeping)
    is_terse = len(recent) == _RECENT and all(len(each.header) <= _SHORT_HEADER for each in recent)
    return Convention(
        header=_with_fields(form, has_types, "word" in usual),
        types=_types(words) if has_types else (),
        scopes=commonest(scopes)[:_MOST_NAMES],
        needs_scope=has_scopes if has_types else bool(words),
        case=_case(subjects),
        full_stop=is_usual(each.endswith(".") for each in subjects),
        header_limit=_SHORT_HEADER if is_terse else USUAL_WIDTH,
        signs_off=signs,
    )


def is_usual(cases: Iterable[bool], at_least: int = 3) -> bool:
    counts = Counter(cases)
    return counts[True] >= at_least and counts[True] > counts[False]


def commonest(values: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(value for value, _ in Counter(values).most_common())


def _parsed(header: str, is_signed_off: bool) -> Commit:
    form, fields, rest = list[str](), dict[str, str](), header
    while found := next(filter(None, (_unseen(mark.match(rest), fields) for mark in _MARKS)), None):
        fields.update({name: value for name, value in found.groupdict().items() if value})
        form += _pieces(found)
        rest = rest[found.end() :]
    last = None if "ticket" in fields else _LAST_TICKET.search(rest)
    fields.update(last.groupdict() if last else {}, subject=rest[: last.start()] if last else rest)
    return Commit(header, (*form, "{subject}", *(_pieces(last) if last else ())), fields, is_signed_off)


def _unseen(found: re.Match[str] | None, fields: dict[str, str]) -> re.Match[str] | None:
    return found if found and not any(value and name in fields for name, value in found.groupdict().items()) else None


def _pieces(found: re.Match[str]) -> list[str]:
    if "scope" in found.groupdict():
        return ["{word}", "({ticket})" if found["ticket"] else "({scope})", " : " if " :" in found[0] else ": "]
    [(name, value)] = found.groupdict().items()
    return [found[0].replace(value, f"{{{name}}}", 1)]


def _with_fields(form: Form, has_types: bool, has_word: bool) -> Form:
    """The word before the colon is a type, as in `fix: …`, or else a place in the code, as in `net/http: …`."""
    idle = () if has_types else ("({scope})",) if has_word else ("({scope})", ": ", " : ")
    return tuple(piece.replace("{word}", "{type}" if has_types else "{scope}") for piece in form if piece not in idle)


def _types(words: list[str]) -> tuple[str, ...]:
    """A project that uses the usual types allows them all, though it has not needed each of late."""
    seen = commonest(words)[:_MOST_NAMES]
    if not is_usual(word in USUAL_TYPES for word in words):
        return seen
    otherwise = {"feat": "feature", "docs": "doc", "test": "tests", "fix": "bugfix"}
    return (*seen, *(each for each in USUAL_TYPES if each not in seen and otherwise.get(each) not in seen))


def _case(subjects: list[str]) -> Case:
    firsts = [each[0] for each in subjects if each[:1].lower() != each[:1].upper()]
    if is_usual(map(str.islower, firsts)):
        return "lower-first"
    return "upper-first" if is_usual(map(str.isupper, firsts)) else ""
