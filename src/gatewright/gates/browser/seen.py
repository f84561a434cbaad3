"""What the visitor is asked, and what it saw."""

from typing import Literal

from msgspec import Struct

from gatewright.domain.settings.app import AppSettings

SCREENS = {"desktop": (1280, 800), "phone": (390, 844)}
Rule = Literal["uncaught-error", "failed-request", "blank-page", "page-does-not-load", "accessibility"]


class Order(Struct, frozen=True, kw_only=True):
    app: AppSettings
    browser: str
    axe: str | None
    folder: str  # for the screenshots and the server's output
    timeout: float


class Trouble(Struct, frozen=True, kw_only=True):
    rule: Rule
    what: str  # the error, the request with its answer, or axe's rule
    detail: str = ""
    element: str = ""  # for axe: its HTML, and next its selector
    selector: str = ""
    doubt: str = ""  # why it may be no fault


class View(Struct, frozen=True, kw_only=True):
    """One page at one width."""

    page: str
    width: str
    status: int = 0  # 0 if no answer came
    led_to: str = ""  # if it was redirected
    troubles: tuple[Trouble, ...] = ()
    unchecked: str = ""  # why axe failed here
    screenshot: str = ""  # the visitor gives a file's name, and `visiting` makes that a hash
    text: str = ""  # what the screenshot may show, until that is searched for secrets
    shows_a_secret: bool = False
    output: str = ""  # the end of what the server said meanwhile

    def has(self, rule: Rule) -> bool:
        return any(trouble.rule == rule and not trouble.doubt for trouble in self.troubles)

    @property
    def is_shown(self) -> bool:
        return self.status < 400 and not (self.has("blank-page") or self.has("page-does-not-load"))

    @property
    def is_absent(self) -> bool:
        """A single-page application answers for any path, and draws nothing at one that it does not know."""
        is_crashed = self.has("uncaught-error") or self.has("failed-request")
        return self.status in (404, 410) or (self.has("blank-page") and not is_crashed)


class Visit(Struct, frozen=True, kw_only=True):
    views: tuple[View, ...] = ()
    not_started: str = ""  # why the application did not
    obstacle: str = ""  # what kept the visitor from judging it, with the fix
    output: str = ""  # the end of the server's, if it did not start
    browser: str = ""  # its version
