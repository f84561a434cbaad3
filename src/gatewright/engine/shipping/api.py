"""Calls a forge's API through `gh api` or `glab api`, which hold the person's login."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.repo import process
from gatewright.repo.git import Repo

T = TypeVar("T")
_CALL_SECONDS = 120
PAGE, _MOST_PAGES = 100, 20
_QUIET = {
    **dict.fromkeys(("GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER", "GLAB_NO_PROMPT", "NO_COLOR"), "1"),
    "GLAB_CHECK_UPDATE": "false",
}
# Each would put colours, warnings or the request's headers among what is read.
_NOISY = ("NO_PROMPT", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP")
_ESCAPES = "--allow-escape-sequences"


class Refused(UsageError):
    """The forge has no such thing, or does not show it to this account."""


class Api:
    def __init__(self, repo: Repo, program: str, host: str) -> None:
        self.repo, self.program, self.host = repo, program, host

    def get(self, shape: type[T], path: str, **query: str | int) -> T:
        return self._decoded(shape, self._call(f"{path}?{urlencode(query)}" if query else path))

    def page(self, shape: type[T], path: str, under: str = "", **query: str | int) -> list[T]:
        """`under` names the field that holds the list, where the answer is an object."""
        rows = list[shape]  # type: ignore[valid-type]
        if not under:
            return self.get(rows, path, **query)
        found: list[T] = getattr(self.get(msgspec.defstruct("Page", [(under, rows)]), path, **query), under)
        return found

    def every(self, shape: type[T], path: str, under: str = "", **query: str) -> list[T]:
        rows: list[T] = []
        for number in range(1, _MOST_PAGES + 1):
            rows += (page := self.page(shape, path, under, **query, per_page=PAGE, page=number))
            if len(page) < PAGE:
                return rows
        raise UsageError(f"{path} on {self.host} has more than {len(rows):,} entries, which is more than is read.")

    def send(self, shape: type[T], method: str, path: str, body: Mapping[str, object]) -> T:
        options = ("--method", method, "--header", "Content-Type: application/json", "--input", "-")
        return self._decoded(shape, self._call(path, *options, stdin=msgspec.json.encode(body).decode()))

    def log(self, path: str) -> str:
        """One that has expired, or is not shown to this account, does not hide that the job failed."""
        try:
            return self._call(path, *self._for_logs)
        except Refused:
            return "(The forge does not give out this log.)"

    @cached_property
    def _for_logs(self) -> list[str]:
        """Newer versions of gh print a coloured log only when asked to, and older ones do not know the flag."""
        return [_ESCAPES] if _ESCAPES in self._run("--help").stdout else []

    def _run(self, *args: str, stdin: str = "") -> process.Outcome:
        env = {name: value for name, value in process.inherited_environment().items() if name not in _NOISY} | _QUIET
        return process.run([self.program, "api", *args], cwd=self.repo.top, env=env, stdin=stdin, timeout=_CALL_SECONDS)

    def _call(self, path: str, *options: str, stdin: str = "") -> str:
        outcome = self._run("--hostname", self.host, *options, path, stdin=stdin)
        if outcome.ok:
            return outcome.stdout
        problem = (
            f"`{self.program} api {path.partition('?')[0]}` failed: {outcome.tail(600) or 'it did not end in time'}"
        )
        # GitHub also answers 403 to one who asks too often, and that says nothing of what was asked for.
        is_refused = re.search(r"\bHTTP (403|404|410)\b", outcome.stderr) and "rate limit" not in outcome.stderr
        fix = f"check `{self.program} auth status --hostname {self.host}`, and `remote` and `upstream` under [land]."
        raise (Refused if is_refused else UsageError)(problem, fix)

    def _decoded(self, shape: type[T], text: str) -> T:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.DecodeError as error:
            fix = f"see that {self.host} is a host for {self.program}, or choose `forge` under [land]."
            raise UsageError(f"cannot read what `{self.program} api` printed: {error}.", fix) from None
