"""A stand-in for an OpenAI-compatible model server, on loopback. Only the model's words are scripted.

with ModelServer(lambda request: "Hello.") as server:
    ...  # server.url, then server.requests
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROMPT_TOKENS, COMPLETION_TOKENS = 100, 20


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def messages(self):
        return self.body["messages"]

    def said_by(self, *roles):
        return [text_of(message) for message in self.messages if message["role"] in roles]

    @property
    def prompt(self):
        return "\n".join(self.said_by("user"))

    @property
    def role(self):
        """Gatewright's role, from the first line of its prompt."""
        named = re.search(r"^# Role: ([\w-]+)", self.prompt, re.MULTILINE)
        return named and named[1]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools") or []}

    @property
    def results(self):
        return self.said_by("tool")

    @property
    def turn(self):
        """How many replies the conversation already holds."""
        return len(self.said_by("assistant"))

    @property
    def is_aside(self):
        """Whether an agent asks for its own ends, such as a session's title, and not about the task."""
        instructions = "\n".join(self.said_by("system", "developer"))[:400]
        about_session = re.search(r"\btitle\b|name conversations|memory extraction", instructions, re.IGNORECASE)
        return bool(about_session) or "Reply with ONLY the suggestion" in text_of(self.messages[-1])


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments), or with a third: more fields of the call
    model: str | None = None  # the one asked for, unless given
    fields: dict = field(default_factory=dict)  # more fields of the message, such as reasoning_content
    usage: dict | None = None
    finish_reason: str | None = None
    cut_off: bool = False  # the stream ends before the reply does
    whole: bool = False  # one JSON body, even if a stream was asked for


@dataclass
class Failure:
    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)


def in_turn(*replies):
    """A script that gives each reply in its turn of a conversation, and then the last again."""
    return lambda request: replies[min(request.turn, len(replies) - 1)]


class ModelServer(ThreadingHTTPServer):
    """`script` takes a Request, and returns text, a Reply or a Failure.

    `responses` takes the body of a request to the Responses API, and returns the events of its stream.
    """

    def __init__(self, script, responses=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.responses = script, responses
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.asides = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/responses") and self.server.responses:
            events = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in self.server.responses(body))
            return self._send(200, "text/event-stream", "".join(events))
        if not self.path.endswith("/chat/completions"):
            return self._fail(Failure(404))
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        (self.server.asides if request.is_aside else self.server.requests).append(request)
        reply = "A title" if request.is_aside else self.server.script(request)
        if isinstance(reply, Failure):
            return self._fail(reply)
        return self._answer(request, Reply(reply) if isinstance(reply, str) else reply)

    def _fail(self, failure):
        self._send(
            failure.status, "application/json", json.dumps({"error": {"message": failure.message}}), failure.headers
        )

    def _answer(self, request, reply):
        head = {"id": "chat", "created": 0, "model": reply.model or request.body["model"]}
        calls = [_call(f"call_{request.turn}_{index}", *call) for index, call in enumerate(reply.calls)]
        ending = {"index": 0, "finish_reason": reply.finish_reason or ("tool_calls" if calls else "stop")}
        counts = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
        usage = {**counts, "total_tokens": sum(counts.values())} if reply.usage is None else reply.usage
        if reply.whole or not request.body.get("stream"):
            message = {"role": "assistant", "content": reply.text, "tool_calls": calls or None, **reply.fields}
            whole = {**head, "object": "chat.completion", "choices": [{**ending, "message": message}], "usage": usage}
            return self._send(200, "application/json", json.dumps(whole))
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in _deltas(reply, calls)]
        if not reply.cut_off:
            chunks += [{"choices": [{**ending, "delta": {}}]}, {"choices": [], "usage": usage}]
        events = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
        events += [] if reply.cut_off else ["[DONE]"]
        return self._send(200, "text/event-stream", "".join(f"data: {event}\n\n" for event in events))

    def _send(self, status, content_type, text, headers=None):
        with suppress(ConnectionError):  # the client may have been stopped
            self.send_response(status)
            for name, value in {"Content-Type": content_type, **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())


def _call(identity, name, arguments, fields=None):
    function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return {"id": identity, "type": "function", "function": function, **(fields or {})}


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _deltas(reply, calls):
    yield {"role": "assistant", **reply.fields}
    yield from ({"content": half} for half in _halves(reply.text) if half)
    for index, call in enumerate(calls):
        first, second = _halves(call["function"]["arguments"])
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": first}}]}
        yield {"tool_calls": [{"index": index, "function": {"arguments": second}}]}
