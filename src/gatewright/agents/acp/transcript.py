"""The client's side of a session: what the agent said, spent and asked for."""

import json
import re

from acp import RequestError

from gatewright.agents.acp.permissions import Json, objection, option_of
from gatewright.agents.call import Call
from gatewright.domain.sprint.usage import Usage
from gatewright.domain.text import one_line

_VERDICT = re.compile(r"^\W*(verdict|triage)\b(\W*$|\W*:)|\"verdict\"\s*:", re.IGNORECASE | re.MULTILINE)
_SECTION = re.compile(r"^#{1,4} \w", re.MULTILINE)
_THINKS_IN_OUTPUT = re.compile("codex|qwen")
_FROM_THE_MODEL = ("agent_message_chunk", "agent_thought_chunk", "tool_call")


class Transcript:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._messages: list[list[str]] = [[]]  # in pieces; a tool call ends each
        self._message_id: str | None = None
        self._tool_calls: dict[str, Json] = {}
        self._counted = Usage()
        self._streamed = Usage()
        self._cost: float | None = None
        self.retrying: str | None = None  # the error after which the model has not been heard again
        self.refusals: list[str] = []
        self.model: str | None = None
        self.program = ""  # as it names itself
        self.got_images = self.has_worked = False

    @property
    def usage(self) -> Usage:
        tokens = max(self._counted, self._streamed, key=lambda usage: usage.tokens)
        return Usage(tokens.input_tokens, tokens.output_tokens, self._cost, tokens.cached_tokens)

    @property
    def has_verdict(self) -> bool:
        return bool(_VERDICT.search(self.reply))

    @property
    def has_sections(self) -> bool:
        return bool(_SECTION.search(self.reply))

    @property
    def reply(self) -> str:
        """The last message. An agent may also report, tidy up with a tool, and then say goodbye."""
        messages = [message for pieces in self._messages if (message := "".join(pieces).strip())]
        with_verdict = [place for place, message in enumerate(messages) if _VERDICT.search(message)]
        with_sections = [place for place, message in enumerate(messages) if _SECTION.search(message)]
        start = (with_verdict or with_sections or [len(messages) - 1])[-1]
        while start - 1 in with_sections and start - 1 not in with_verdict:
            start -= 1
        return "\n\n".join(messages[start:])

    async def handle(self, method: str, params: Json | None, is_notification: bool) -> Json | None:
        if method == "session/request_permission" and params:
            return {"outcome": self._answer(params)}
        if not is_notification:
            raise RequestError.method_not_found(method)
        if method == "session/update" and params:
            self._take(params["update"])
        return None

    def end_turn(self, response: Json) -> None:
        self._messages.append([])
        self._counted += _tokens(response.get("usage") or {}, self.program)
        # Claude Code, Codex and Gemini CLI say here which models stood behind a name such as "auto".
        if used := ((response.get("_meta") or {}).get("quota") or {}).get("model_usage"):
            self.model = max(used, key=_written)["model"]

    def _take(self, update: Json) -> None:
        meta = update.get("_meta") or {}
        self._streamed += _tokens(meta.get("usage") or {}, self.program)
        if error := (meta.get("opencode/retry") or meta.get("codex") or {}).get("error"):
            self.retrying = json.dumps(error, ensure_ascii=False)
            self._call.on_output(f"\nRetrying after {one_line(self.retrying)}\n")
        elif update.get("sessionUpdate") in _FROM_THE_MODEL:
            self.retrying = None
            self.has_worked |= update["sessionUpdate"] != "agent_message_chunk"  # an error may come as a message
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}} if text:
                if update.get("messageId") not in (None, self._message_id):
                    self._messages.append([])
                    self._message_id = update["messageId"]
                self._messages[-1].append(text)
                self._call.on_output(text)
            case {"sessionUpdate": "tool_call"}:
                self._messages.append([])
                self._call.on_output(f"\n{one_line(str(self._remember(update).get('title', '')))}\n")
            case {"sessionUpdate": "tool_call_update"}:
                self._remember(update)
            case {"sessionUpdate": "usage_update", "cost": {"amount": int() | float() as amount, "currency": "USD"}}:
                self._cost = amount or None  # for the whole session; zero stands for an unknown price
            case {"sessionUpdate": "config_option_update"}:
                self.model = (model_option(update) or {}).get("currentValue", self.model)

    def _remember(self, news: Json) -> Json:
        """A permission request may hold only what changed since the tool call was announced."""
        tool_call = self._tool_calls.setdefault(news["toolCallId"], {})
        tool_call.update({name: value for name, value in news.items() if value is not None})
        if news.get("status") in ("completed", "failed"):
            del self._tool_calls[news["toolCallId"]]
        return tool_call

    def _answer(self, request: Json) -> Json:
        self._messages.append([])
        reason = objection(self._remember(request["toolCall"]), self._call)
        if reason is None and (allowed := option_of("allow_once", request["options"])):
            return allowed
        self.refusals.append(reason or "Nothing can be allowed for more than one use.")
        self._call.on_output(f"\nRefused: {self.refusals[-1]}\n")
        return option_of("reject_once", request["options"]) or {"outcome": "cancelled"}


def model_option(holder: Json) -> Json | None:
    options = holder.get("configOptions") or []
    return next((option for option in options if "model" in (option.get("category"), option.get("id"))), None)


def _written(model_usage: Json) -> int:
    counts = model_usage.get("token_count") or {}
    return int(counts.get("outputTokens") or counts.get("output_tokens") or 0)


def _tokens(counts: Json, program: str) -> Usage:
    """Agents differ on whether the input holds the cached tokens, and Gemini CLI's total lacks the thinking."""
    given, written = counts.get("inputTokens") or 0, counts.get("outputTokens") or 0
    if not _THINKS_IN_OUTPUT.search(program):
        written += counts.get("thoughtTokens") or 0
    total = max(counts.get("totalTokens") or 0, given + written)
    return Usage(total - written, written, None, min(counts.get("cachedReadTokens") or 0, total - written))
