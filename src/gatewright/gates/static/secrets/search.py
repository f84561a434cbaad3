"""Finds secrets in lines of text: by an issuer's form, by the name that they are given, and in addresses."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from gatewright.domain.files import Kind, kind_of
from gatewright.gates.static.secrets import values
from gatewright.repo.issued_keys import key_forms

ADVICE = "Take it out and read it from the environment. If it is real and was ever pushed, revoke it."

# Every issued key has such a run. Most changes have none, and never load detect-secrets.
_LONG_RUN = re.compile(r"[A-Za-z\d]{20}|(?=[\w+/-]{0,19}\d)[\w+/-]{20}|xox\w-")
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}")
_PRIVATE_KEY = re.compile(r"BEGIN [A-Z\d ]{0,20}PRIVATE KEY|PuTTY-User-Key-File")
_KEY_BODY = re.compile(r"[A-Za-z\d+/]{16,}")
_IN_ADDRESS = re.compile(r"://[^\s:/@\"']*:(?P<value>[^\s/@,\"']{6,})@(?P<host>[\w.-]+)")
_NOWHERE = re.compile(r"localhost|127\.[\d.]+|(.*\.)?example\.\w+|.*\.(test|example|invalid|localhost)|host(name)?")
_NAMED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-]p(?:ass|wd)|secret)|token|credentials?|authorization"
    r"|(?:api|access|secret|private|auth|account|signing|encryption|master|client|service|license)[_.-]?key)"
    r"""["']?\]?(?:: ?\w+| string)?\s*(?:={1,3}>?|:=?|(?<=["']),)\s*[bru]?"""
    r"""(?P<quote>["'`]?)(?:(?:Bearer|Basic|token) )?"""
    r"""(?P<value>[^\s"'`]{6,})(?P=quote)(?!\w)""",
    re.IGNORECASE,
)
# Elsewhere, a value with no quotes is an expression.
_SETTINGS_FILE = re.compile(r"(^|/)(\.?[^/.]+|\.env.*|Dockerfile.*)$|\.(env|ya?ml|ini|cfg|conf|properties|sh|bash|md)$")
_ILLUSTRATION = re.compile(r"(^|[/._-])(examples?|samples?|template|fixtures?|mocks?|dist)([/._-]|$)", re.IGNORECASE)
_HASHES = re.compile(r"([.-]lock(\.(json|ya?ml|hcl))?|shrinkwrap\.json|\.sum|\.resolved|\.lockfile|\.svg|\.map)$")
_PIECE, _OVERLAP = 2000, 400
_LINES_OF_A_KEY = 8


class Secret(NamedTuple):
    kind: str
    value: str
    line: int
    blocks: bool
    is_issued: bool = False  # it has the form of one issuer's keys


def secrets_in(path: str, lines: Sequence[str], numbers: Set[int]) -> Iterator[Secret]:
    """In the lines with these numbers. Of one line, the surest come first."""
    illustrates = kind_of(path) in (Kind.TESTS, Kind.DOCS) or bool(_ILLUSTRATION.search(path))
    searches = (_issued_in_address, _in_address) if _HASHES.search(path) else (_issued, _in_address, _named)
    # A key that replaces another leaves its header as it was.
    headers = {number - 1 for number in numbers if number > 1 and "PRIVATE KEY" in lines[number - 2]}
    for number in sorted(numbers | headers):
        line = lines[number - 1]
        # A long line is read in pieces, as some patterns slow down with the square of its length.
        pieces = [line[start : start + _PIECE + _OVERLAP] for start in range(0, len(line), _PIECE)]
        found = (each for search in searches for piece in pieces for each in search(path, piece, number, illustrates))
        known = set()
        for secret in filter(None, [_private_key(path, lines, number), *found]):
            if secret.value not in known:
                known.add(secret.value)
                yield secret


def _issued(path: str, text: str, line: int, illustrates: bool) -> Iterator[Secret]:
    if not _LONG_RUN.search(text):
        return
    is_placeholder = values.is_made_up if illustrates else values.is_filler
    for pattern, kind in key_forms():
        for match in pattern.finditer(text):
            key = max(re.findall(r"[\w+/=.:-]+", match[0]), key=len)
            is_within_data = match[0][0].isalnum() and re.search(r"[A-Za-z\d+]$|\w{8}/$", text[: match.start()][-9:])
            if not (is_placeholder(key) or (is_within_data and match[0].startswith(key) and "://" not in text)):
                yield Secret(kind, key, line, blocks=True, is_issued=True)
    if not illustrates:
        yield from (Secret("a signed web token", match[0], line, blocks=True) for match in _JWT.finditer(text))


def _issued_in_address(path: str, text: str, line: int, illustrates: bool) -> Iterator[Secret]:
    """Among hashes, a key is known only where an address has its user."""
    for user in re.findall(r"://([^\s/@\"']+)@", text):
        yield from _issued(path, user, line, illustrates)


def _private_key(path: str, lines: Sequence[str], number: int) -> Secret | None:
    """A header with no key under it is code that reads keys. Test suites keep throwaway keys, so there one warns."""
    if not (header := _PRIVATE_KEY.search(lines[number - 1])):
        return None
    below = "\n".join([lines[number - 1][header.end() :], *lines[number : number + _LINES_OF_A_KEY]])
    body = key_body(below.partition("-END")[0])
    # A key's first line is much the same in all keys of its kind.
    return Secret("a private key", body[-1], number, kind_of(path) is not Kind.TESTS, is_issued=True) if body else None


def key_body(text: str) -> list[str]:
    return list(filter(values.is_random, _KEY_BODY.findall(text)))


def _in_address(path: str, text: str, line: int, illustrates: bool) -> Iterator[Secret]:
    for match in _IN_ADDRESS.finditer(text):
        if not _NOWHERE.fullmatch(match["host"]):
            yield from _judged("a password in an address", match["value"], line, illustrates, may_be_short=True)


def _named(path: str, text: str, line: int, illustrates: bool) -> Iterator[Secret]:
    for match in _NAMED.finditer(text):
        if match["quote"] or _SETTINGS_FILE.search(path):
            kind = "a password or secret" if match["password"] else "a key or token"
            yield from _judged(kind, match["value"].rstrip(",;"), line, illustrates, bool(match["password"]))


def _judged(kind: str, value: str, line: int, illustrates: bool, may_be_short: bool) -> Iterator[Secret]:
    """In tests, docs and examples most values are invented, so only a random one is reported, and it warns."""
    looks_real = values.is_password if may_be_short and not illustrates else values.is_random
    if values.is_literal(value) and not values.is_made_up(value) and looks_real(value):
        yield Secret(kind, value, line, blocks=not illustrates)
