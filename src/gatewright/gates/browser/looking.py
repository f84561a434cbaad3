"""Opens one page, and notes what goes wrong there."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace
from playwright.async_api import Browser, ConsoleMessage, Error, Page, Request, Response

from gatewright.domain.text import one_line
from gatewright.gates.browser.seen import SCREENS, Order, Trouble, View
from gatewright.repo.pictures import SIZE_LIMIT

_SETTLE_MS = 5_000  # a page that polls is never idle
_DRAW_MS = 5_000
_TALLEST = 3_000
_CONSOLE_LIMIT = 10_000
_MOST_TROUBLES, _STACK_LINES = 200, 5
_NEVER_A_PAGE = ("image", "script", "stylesheet", "font")
_LOGGED = re.compile(r"(\b\w*(?:Error|Exception): .*)(?:\n.*){0,5}?\n +at .*(?:\n +at .*)*")  # with its stack
# So a framework says that a component threw, and that it draws an error's screen in its place.
_REPLACED = re.compile(r"The above error occurred in|Error handled by .*ErrorBoundary")
# What floats in a shadow tree, as a dev server's badge does, is not the page's content.
_HAS_CONTENT = """() => {
  const media = "img, svg, canvas, video, audio, iframe, embed, object, input, select, textarea, button, progress";
  const within = (root, isShadow) => [...root.children].some(element => {
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    if (style.display === "none" || style.opacity === "0" || (isShadow && style.position === "fixed")) return false;
    const hasText = [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const hasSize = style.display === "contents" || (box.width > 0 && box.height > 0);
    const isPicture = element.matches(media) || style.backgroundImage.includes("url(");
    if ((hasText || isPicture) && hasSize && style.visibility === "visible") return true;
    return within(element, isShadow) || (element.shadowRoot && within(element.shadowRoot, true));
  });
  return within(document.documentElement, false);
}"""
_TEXT = """() => {
  const within = root => [...root.querySelectorAll("*")].flatMap(element => [
    element.type === "password" || element.type === "hidden" ? "" : element.value ?? "",
    ...(element.shadowRoot ? [element.shadowRoot.textContent, ...within(element.shadowRoot)] : []),
  ]);
  return [document.documentElement.innerText ?? "", ...within(document)].filter(Boolean).join("\\n");
}"""
_RUN_AXE = """;axe.run(document, {iframes: false, resultTypes: ["violations"]}).then(found => found.violations)"""


async def look(browser: Browser, order: Order, address: str, view: View, file: Path) -> View:
    """`view` says which page, and at which width."""
    wide, high = SCREENS[view.width]
    is_phone = view.width == "phone"
    async with await browser.new_context(
        viewport={"width": wide, "height": high}, is_mobile=is_phone, has_touch=is_phone, ignore_https_errors=True
    ) as context:
        context.set_default_timeout(0)
        tab = _Tab(await context.new_page(), address, view)
        try:
            async with asyncio.timeout(order.timeout):
                await tab.open()
                await tab.photograph(file)
                await tab.check_accessibility(order.axe)
        except (TimeoutError, Error) as error:
            cause = tab.plain(error.message.split("\n")[0]) if isinstance(error, Error) else "it hangs"
            tab.troubles.append(Trouble(rule="page-does-not-load", what=cause))
        return replace(tab.view, troubles=tuple(tab.troubles))


class _Tab:
    def __init__(self, page: Page, address: str, view: View) -> None:
        self._page, self._address, self._host = page, address, urlsplit(address).netloc
        self.view, self.troubles = view, list[Trouble]()
        page.on("pageerror", self._on_error)
        page.on("console", self._on_console)
        page.on("response", self._on_response)
        page.on("requestfailed", self._on_failure)

    def plain(self, text: str) -> str:
        """Without what differs between two runs of one tree."""
        return re.sub(rf"\w+://{re.escape(self._host)}|{re.escape(str(Path.cwd()))}", "", text)

    async def open(self) -> None:
        asked = self._address + self.view.page
        response = await self._page.goto(asked)
        with suppress(Error):
            await self._page.wait_for_load_state("networkidle", timeout=_SETTLE_MS)
        try:
            await self._page.wait_for_function(_HAS_CONTENT, timeout=_DRAW_MS, polling=100)
        except Error:
            if not await self._page.evaluate(_HAS_CONTENT):
                self.troubles.append(Trouble(rule="blank-page", what="nothing is drawn"))
        now = self.plain(self._page.url)
        is_there = _path(self._page.url) == _path(asked) and self._is_own(self._page.url)
        self.view = replace(self.view, status=response.status if response else 0, led_to="" if is_there else now)

    async def photograph(self, file: Path) -> None:
        clip: Any = {"x": 0, "y": 0, "width": 2 * SCREENS[self.view.width][0], "height": _TALLEST}
        data = await self._page.screenshot(full_page=True, clip=clip, animations="disabled")
        if len(data) > SIZE_LIMIT:
            data = await self._page.screenshot(full_page=True, clip=clip, animations="disabled", type="jpeg")
        file.write_bytes(data)
        self.view = replace(self.view, screenshot=file.name, text=await self._page.evaluate(_TEXT))

    async def check_accessibility(self, axe: str | None) -> None:
        """In a world of its own, which the page's scripts can neither see nor forbid."""
        if not axe or await self._page.evaluate("document.contentType") not in ("text/html", "application/xhtml+xml"):
            return
        session = await self._page.context.new_cdp_session(self._page)
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        world = (await session.send("Page.createIsolatedWorld", {"frameId": frame}))["executionContextId"]
        code = Path(axe).read_text(encoding="utf-8") + _RUN_AXE
        question = {"expression": code, "contextId": world, "awaitPromise": True, "returnByValue": True}
        answer = await session.send("Runtime.evaluate", question)
        if "exceptionDetails" in answer:
            self.view = replace(self.view, unchecked=one_line(answer["result"].get("description", "it failed")))
        else:
            self.troubles += _serious(answer["result"]["value"])

    def _on_error(self, error: Error) -> None:
        said = f"{error.name}: {error.message}" if error.name else error.message
        stack = "\n".join(self.plain(error.stack or "").split("\n")[:_STACK_LINES])
        self._note(Trouble(rule="uncaught-error", what=self.plain(said), detail=stack))

    def _on_console(self, message: ConsoleMessage) -> None:
        text = self.plain(message.text[:_CONSOLE_LIMIT]) if message.type == "error" else ""
        if logged := _LOGGED.search(text):
            doubt = "" if _REPLACED.search(text) else "the page caught it, and logged it"
            stack = "\n".join(logged[0].split("\n")[:_STACK_LINES])
            self._note(Trouble(rule="uncaught-error", what=logged[1], detail=stack, doubt=doubt))

    def _on_response(self, response: Response) -> None:
        request, is_a_page = response.request, response.headers.get("content-type", "").startswith("text/html")
        if response.status >= 400:
            is_asking = response.status in (401, 403) and request.resource_type in ("fetch", "xhr")
            self._failed(request, f"status {response.status}", "nobody is logged in" * is_asking)
        elif response.ok and is_a_page and request.resource_type in _NEVER_A_PAGE:
            # So a single-page application's server answers for a file that is missing.
            self._failed(request, f"a page, and no {request.resource_type}")

    def _on_failure(self, request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # the page itself no longer wanted it
            self._failed(request, request.failure or "no answer")

    def _failed(self, request: Request, answer: str, doubt: str = "") -> None:
        if self._is_own(request.url):
            what = f"{request.method} {urlsplit(request.url).path} gets {answer}"
            self._note(Trouble(rule="failed-request", what=what, doubt=doubt))

    def _note(self, trouble: Trouble) -> None:
        if trouble not in self.troubles and len(self.troubles) < _MOST_TROUBLES:
            self.troubles.append(trouble)

    def _is_own(self, url: str) -> bool:
        return urlsplit(url).netloc == self._host


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def _serious(violations: list[dict[str, Any]]) -> Iterator[Trouble]:
    for violation in violations:
        for node in violation["nodes"]:
            if node["impact"] in ("serious", "critical"):
                yield Trouble(
                    rule="accessibility",
                    what=f"{violation['help']} ({violation['id']})",
                    detail=node.get("failureSummary", ""),
                    element=node["html"],
                    selector=str(node["target"]),
                )
