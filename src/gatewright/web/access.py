"""Who may talk to the dashboard: a page that it served itself, on loopback, with the token."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that it works through a forwarded one. A name that only resolves to loopback may be anyone's.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the rest of the policy is in the page
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        await (JSONResponse({"error": refusal}, 403) if refusal else self.app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> str:
        host = request.headers.get("host", "")
        if not _OWN_HOST.fullmatch(host):
            return "The dashboard answers only as 127.0.0.1 or localhost."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The dashboard answers only its own page."
        given = request.query_params.get("token", "").encode(errors="replace")
        # The page itself holds no data, and explains a missing token.
        if request.scope["path"] != "/" and not secrets.compare_digest(given, self.token.encode()):
            return "Open the address that `gatewright dashboard` printed. Its token is new at each start."
        return ""
