"""A program: it reads an order, starts the application, opens its pages, and prints what it saw.

With the browser in the application's sandbox, the pages' code is confined too, and needs no network to be reached.
"""

import asyncio
import json
import sys
from itertools import product
from pathlib import Path

import msgspec
from msgspec.structs import replace
from playwright.async_api import Browser, Error, async_playwright

from gatewright.domain.text import one_line, printable
from gatewright.gates.browser.looking import look
from gatewright.gates.browser.seen import SCREENS, Order, View, Visit
from gatewright.gates.browser.server import NotStarted, PortTaken, Server
from gatewright.repo.saved_files import content_of

_QUIET = ["--disable-gpu", "--disable-quic", "--no-pings"]
_OUTPUT_SHOWN = 2000


def main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    output = Path(order.folder, "output")
    try:
        visit = asyncio.run(_visit(order, output))
    except NotStarted as cause:
        visit = Visit(not_started=str(cause), output=_said(output))
    except PortTaken as port:
        fix = "Stop that server, or have `start` under [app] run the application itself, and not in a container."
        visit = Visit(obstacle=f"What answers on port {port} is no process that `start` began. {fix}")
    # Not msgspec's writer, which refuses the half of a surrogate pair that a page may hold.
    sys.stdout.buffer.write(json.dumps(msgspec.to_builtins(visit), ensure_ascii=False).encode(errors="replace"))


async def _visit(order: Order, output: Path) -> Visit:
    server = Server(order.app, output)
    await server.ready(order.timeout)
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(executable_path=order.browser, args=_QUIET)
        except Error as error:
            fix = "Name another as `program` under [gates.browser]; a snap cannot start in the sandbox."
            return Visit(obstacle=f"{order.browser} did not start ({one_line(error.message, 300)}). {fix}")
        address, views = order.app.address(server.port), list[View]()
        for page, width in product(order.app.pages, SCREENS):
            file = Path(order.folder, f"screenshot-{len(views)}")
            since = output.stat().st_size
            view = await _settled(browser, order, address, View(page=page, width=width), file)
            views.append(replace(view, output=_said(output, since)))
        return Visit(views=tuple(views), browser=browser.version)


def _said(output: Path, since: int = 0) -> str:
    text = content_of(output)[since:][-_OUTPUT_SHOWN:].decode(errors="replace")
    return printable(text).replace(f"{Path.cwd()}/", "").strip()


async def _settled(browser: Browser, order: Order, address: str, view: View, file: Path) -> View:
    """A dev server may stumble at its first request, while it bundles. What a second look does not show is doubtful."""
    first = await look(browser, order, address, view, file)
    if not (early := [each for each in first.troubles if each.rule != "accessibility"]) or first.is_absent:
        return first
    second = await look(browser, order, address, view, file)
    gone = (replace(each, doubt="it happened only once in two loads") for each in early if each not in second.troubles)
    return replace(second, troubles=(*second.troubles, *gone))
