"""`[app]`: how the project's application is started, and which of its pages are opened."""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from gatewright.domain.settings.section import Command, Section

PORT = "{port}"  # stands for a free one
_ON_THIS_MACHINE = re.compile(
    r"(?P<scheme>https?)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::(?P<port>\d{1,5}|\{port\}))?(?:/\S*)?"
)


class AppSettings(Section, frozen=True, kw_only=True):
    start: Command
    url: str = f"http://127.0.0.1:{PORT}"
    pages: Annotated[tuple[str, ...], Meta(min_length=1, max_length=50)] = ("/",)
    root: str = ""  # the folder in which `start` runs

    @property
    def fixed_port(self) -> int | None:
        found = _ON_THIS_MACHINE.fullmatch(self.url)
        if not found or found["port"] == PORT:
            return None
        return int(found["port"] or (443 if found["scheme"] == "https" else 80))

    @property
    def shown_start(self) -> str:
        return self.start if isinstance(self.start, str) else shlex.join(self.start)

    def command(self, port: int) -> Command:
        if isinstance(self.start, str):
            return self.start.replace(PORT, str(port))
        return tuple(word.replace(PORT, str(port)) for word in self.start)

    def address(self, port: int) -> str:
        """With no slash at the end, as each page begins with one."""
        return self.url.replace(PORT, str(port)).rstrip("/")

    def mistakes(self) -> Iterator[tuple[str, str, str]]:
        """Each with its key, and the fix."""
        if not _ON_THIS_MACHINE.fullmatch(self.url) or not (self.fixed_port is None or 0 < self.fixed_port < 2**16):
            yield "url", f"{self.url} is no address on this machine.", f'write one such as "http://localhost:{PORT}".'
        if PORT in self.shown_start and self.fixed_port:
            yield "url", f"`start` has {PORT}, and `url` has not.", f"write {PORT} in both, for a free port."
        for page in (page for page in self.pages if not page.startswith("/")):
            yield "pages", f"the page {page} is no path.", 'begin it with a slash, as in "/cart".'
        if self.root.startswith(("/", "~")) or ".." in self.root.split("/"):
            yield "root", f"{self.root} lies outside.", "give a path from this file's folder downwards."
