"""The dashboard's routes. Only its own page uses them, so they are no public interface."""

import asyncio
import json
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from gatewright.domain.errors import UsageError
from gatewright.domain.text import printable
from gatewright.engine.sprint import live_output
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock
from gatewright.web import actions, documents
from gatewright.web.access import Guard
from gatewright.web.archive import Archive

LOOPBACK = "127.0.0.1"
BODY_LIMIT = 2**16
_POLL_SECONDS = 0.25


class Dashboard:
    def __init__(self, repo: Repo) -> None:
        self.archive, self.lock = Archive(repo), Lock(repo.state_dir)
        self.token = secrets.token_urlsafe(24)  # never in a file, a variable or an argument
        routes = [
            Route("/", lambda _: HTMLResponse(documents.page("Gatewright"))),
            Route("/data", self._data),
            Route("/events", self._events),
            Route("/action", self._action, methods=["POST"]),
        ]
        app = Starlette(routes=routes, exception_handlers={UsageError: _refused})
        config = uvicorn.Config(
            Guard(app, self.token),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self.server = uvicorn.Server(config)

    def serve(self, port: int, announce: Callable[[str], None]) -> None:
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            problem = f"cannot listen on port {port}: {os.strerror(error.errno or 0)}."
            raise UsageError(problem, "choose another with --port, or leave it out for a free one.") from None
        with listener:
            self.archive.indexed()  # a log that cannot be read is told here, and the first view need not wait
            announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={self.token}")
            self.server.run([listener])

    def _data(self, request: Request) -> Response:
        asked = request.query_params
        return _json(self.archive.data(asked.get("key", ""), asked.get("sprint")))

    async def _action(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > BODY_LIMIT:
                return _json({"error": f"An answer may have {BODY_LIMIT:,} bytes at most."}, 413)
        try:
            action = msgspec.json.decode(body, type=actions.Action)
        except (msgspec.DecodeError, UnicodeError) as error:
            return _json({"error": f"The answer cannot be read: {error}."}, 400)
        await run_in_threadpool(actions.take, self.archive, action)
        return _json({})

    async def _events(self, _request: Request) -> Response:
        return StreamingResponse(self._news(), media_type="text/event-stream")

    async def _news(self) -> AsyncIterator[str]:
        """`log` only says that something has changed: the page then asks for the view that it shows."""
        sent: dict[str, object] = {}
        yield "retry: 1000\n\n"
        while not self.server.should_exit:
            now = await run_in_threadpool(self._now)
            for name, value in now.items():
                if name not in sent or sent[name] != value:
                    yield f"event: {name}\ndata: {json.dumps(value)}\n\n"
            sent = now
            await asyncio.sleep(_POLL_SECONDS)

    def _now(self) -> dict[str, object]:
        try:
            is_running = self.lock.is_held()
            mark = [self.archive.log.newest(), is_running, self.lock.asked()]
            indexed = self.archive.indexed() if is_running else None
        except (UsageError, OSError) as error:
            return {"log": str(error)}
        if indexed is None or (sprint := indexed.sprint).status != "running":
            return {"log": mark, "output": [], "clock": None}
        speaking = live_output.speaking(self.archive.repo.state_dir, sprint.resumed_at)
        output = [msgspec.structs.asdict(speaker) | {"text": printable(said)} for speaker, said in speaking]
        return {"log": mark, "output": output, "clock": {"now": int(time.time()), "spent": int(sprint.seconds)}}


def _json(value: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


def _refused(_request: Request, error: Exception) -> Response:
    return _json({"error": str(error)}, 409)
