"""Which values in a file of settings are secret. In a file such as `.env` that does not depend on their names."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gatewright.repo.git_calls import call_git
from gatewright.repo.secret_files import is_dotenv, is_secret_file

WITHHELD = "withheld"
# A shorter value is a placeholder such as "none" or "postgres", and hiding it would garble ordinary text.
SHORTEST_KEY, SHORTEST_SECRET = 8, 12
_FILE_LIMIT = 2**20

SECRET_NAME = re.compile(r"(KEY|KEY_BASE|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|_PASS|_PAT|CREDENTIALS?)$", re.IGNORECASE)
PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*:([^\s@/]{12,})@")
_MAY_BE_NAMED = re.compile(r"key|token|secret|pass|_pat|credential|@")
_TELLING_NAME = re.compile(r"SECRET|PASSW|(^|[_.-])(PASS|PWD?|PIN|KEY|TOKEN|SALT|AUTH)$", re.IGNORECASE)
_SETTING = re.compile(
    r"""(?m)(?:^[ \t#]*(?:export |//\S*:(?=_))?|[{,][ \t]*(?="))["']?([\w.-]+)["']?[ \t]*(?:=|:(?![ \t]*[{\[]))[ \t]*"""
    r"""(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([{\[].*|\S.*?)(?=[ \t]+#|,[ \t]*"|[ \t\r]*$))"""
)
_URL = re.compile(r"([\w+:.-]+://)(?:([^\s:/@]*)(?::(\S*))?@)?([^\s/?]*)(\S*)")
_THIS_MACHINE = re.compile(r"(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|)(:\d+)?")
_USUAL = re.compile(
    r"true|false|yes|no|on|off|none|null|[01]|postgres(ql)?|password|secret|changeme|root|admin|test(ing)?|example"
    r"|dev(elopment)?|production|staging|localhost|127\.0\.0\.1|0\.0\.0\.0|\$\{?\w+\}?|",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r"[A-Za-z_-]{1,7}|[\d.]{1,6}[a-z]{0,2}|(\.{1,2}|~)/\S*|[a-z_.-]*(/[a-z_.-]*)+")
_WORDS = re.compile(r"[^\W\d_]{1,20}(?:[ .,'&@-]{1,3}[^\W\d_]{1,20})*[.!]?")
_RANDOM = re.compile(r"(?=[\w%+-]*(?:\d|[a-z][A-Z]))[\w%+-]{12,}")


def in_files(project: Path, files: Iterable[Path]) -> set[str]:
    """What to redact. A short word or number stays, as it is also found in ordinary text."""
    sure, likely = set[str](), set[str]()
    for file in files:
        text, path = _text_of(file), os.path.relpath(file, project)
        sure |= _by_name(text)
        if is_secret_file(path):
            for name, value in _settings(text):
                parts = _secret_parts(name, value)
                likely |= {part for part in parts if _stands_out(part, _is_telling(name) or part != value)}
            if not is_dotenv(path):
                likely |= {line for line in text.split() if re.fullmatch(r"[\w+/.-]{16,}=*", line)}
    return sure | (likely - _committed(project, frozenset(likely - sure)))


def wording_in(files: Iterable[Path]) -> set[str]:
    """Values that read as words, under names that tell of no secret: a site's title, or its support address."""
    settings = (each for file in files for each in _settings(_text_of(file)))
    return {value for name, value in settings if _WORDS.fullmatch(value) and not _is_telling(name)}


def stand_in(project: Path, file: Path) -> bytes | None:
    """The file without its secrets, or None if it has none."""
    text, path = _text_of(file), os.path.relpath(file, project)
    if is_dotenv(path) and text:
        return _dotenv_stand_in(project, text).encode()
    if is_secret_file(path) and ("\N{REPLACEMENT CHARACTER}" in text or not _settings(text)):
        return b""
    secrets = in_files(project, [file])
    if is_secret_file(path):  # here a short one goes too
        secrets |= {part for name, value in _settings(text) if _is_telling(name) for part in _secret_parts(name, value)}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, WITHHELD)
    return text.encode() if secrets else None


def _dotenv_stand_in(project: Path, text: str) -> str:
    """It has no comments, in which old keys are often kept."""
    settings = _settings(re.sub(r"(?m)^[ \t]*#.*", "", text))
    public = _committed(project, frozenset(value for _, value in settings if value and "\n" not in value))
    lines = ["# Secret values are withheld from agents. The gates have the real ones."]
    for name, value in settings:
        shown = value if value in public and not _by_name(f"{name}={value}") else _withheld(name, value)
        lines.append(f'{name}="{shown}"' if re.search(r"[\s#&;]", shown) else f"{name}={shown}")
    return "\n".join(lines) + "\n"


def _withheld(name: str, value: str) -> str:
    """A value of the same kind, so that the project still starts."""
    parts = list(_secret_parts(name, value))
    if not (url := _URL.fullmatch(value)):
        return value if not parts else "0" * len(value) if value.isdecimal() else WITHHELD
    if not _THIS_MACHINE.fullmatch(url[4]):
        return f"{url[1]}{WITHHELD}.invalid"
    return functools.reduce(lambda shown, part: shown.replace(part, WITHHELD), parts, value)


def _secret_parts(name: str, value: str) -> Iterator[str]:
    if url := _URL.fullmatch(value):
        _, user, password, _, rest = url.groups("")
        given = re.findall(r"(?i)(?:key|token|secret|password|sig)=([^&]+)", rest)
        words = re.findall(r"[\w%+-]{16,}", rest)
        parts = [password, *given, *words, *_RANDOM.findall(f"{user} {rest}")]
    elif not _is_telling(name) and (_HARMLESS.fullmatch(value) or os.path.lexists(value)):
        parts = []
    else:
        parts = [*_lines(value), *(_RANDOM.findall(value) if value.startswith(("{", "[")) else ())]
    yield from (part for part in parts if not _USUAL.fullmatch(part))


def _stands_out(value: str, is_telling: bool) -> bool:
    if value.isalpha() or value.isdecimal():
        return len(value) >= (SHORTEST_KEY if is_telling else 16 if value.islower() else SHORTEST_SECRET)
    return len(value) >= (6 if is_telling else SHORTEST_KEY)


def _is_telling(name: str) -> bool:
    return bool(_TELLING_NAME.search(name) or SECRET_NAME.search(name))


def _by_name(text: str) -> set[str]:
    if not _MAY_BE_NAMED.search(text.lower()):  # a folder of data is passed over quickly
        return set()
    return named_as_secret(_settings(text)) | set(PASSWORD_IN_URL.findall(text))


def named_as_secret(settings: Iterable[tuple[str, str]]) -> set[str]:
    values = (value for name, value in settings if SECRET_NAME.search(name) and not value.startswith(os.sep))
    return {line for value in values for line in _lines(value) if len(line) >= SHORTEST_SECRET}


def _lines(value: str) -> list[str]:
    return [line.strip() for line in re.split(r"\n|\\n", value) if not line.startswith("-----")]


def _settings(text: str) -> list[tuple[str, str]]:
    return [(name, "".join(value)) for name, *value in _SETTING.findall(text)]


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.stat().st_size < _FILE_LIMIT else ""
    except OSError:  # it has gone, or is another user's
        return ""


@functools.lru_cache(maxsize=32)
def _committed(project: Path, values: frozenset[str]) -> frozenset[str]:
    """Those that the project's own files spell out, as in `.env.example`. Hiding them would garble its code."""
    if not values:
        return values
    options = ("-FIwoh", "--no-color", "--no-line-number", "--no-column", "-f", "-", "HEAD", "--", ":/")
    found = call_git(project, "grep", *options, stdin="\n".join(values).encode(), check=False).stdout
    return values.intersection(found.decode(errors="replace").splitlines())
