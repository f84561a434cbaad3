"""One conversation with a model, within a call's time."""

import json
import re
import time
from collections.abc import Sequence

from gatewright.agents.call import AgentFailed, BudgetSpent, Call, ProviderDown
from gatewright.agents.endpoint import endpoint_of
from gatewright.agents.keys import secret_values
from gatewright.agents.model.api import Api
from gatewright.agents.model.completion import Completion, Json
from gatewright.agents.presets import context_chars, provider_of_url
from gatewright.agents.spend import priced
from gatewright.agents.waiting import run_until
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.sprint.usage import Usage
from gatewright.repo import process
from gatewright.repo.masking import redacted

_RETRY_SECONDS = (1, 5, 20)
_LONGEST_RETRY_SECONDS = 60
_CHARS_PER_TOKEN = 4
_BROKEN_OFF = ("error", "insufficient_system_resource", "network_error")
_FILTERED = ("content_filter", "sensitive")
_OUT_OF_ROOM = ("length", "model_context_window_exceeded")
_MALFORMED_CALL = re.compile("malformed_function_call|unexpected_tool_call", re.IGNORECASE)  # Gemini's
_ASKS = 3


class Chat:
    def __init__(self, settings: AgentSettings, call: Call) -> None:
        self._settings, self._call, self._api = settings, call, Api(settings)
        self._under_way = False
        self.secrets = secret_values([settings]) | call.secrets
        self.context_chars = context_chars(settings)
        self.deadline = time.monotonic() + call.timeout
        self.temperature = settings.temperature
        self.is_makers_own = provider_of_url(endpoint_of(settings).base_url) is not None
        self.messages: list[Json] = []
        self.usage = Usage()
        self.model: str | None = None

    def add(self, role: str, text: str, **fields: str) -> None:
        content = redacted(text, self.secrets).encode(errors="replace").decode()
        self.messages.append({"role": role, "content": content, **fields})

    def say(self, text: str) -> str:
        self.add("user", text)
        return self.complete().text

    def complete(self, tools: Sequence[Json] = ()) -> Completion:
        for _ in range(_ASKS):
            completion = self._despite_outages(tools)
            if not _MALFORMED_CALL.search(completion.finish_reason or ""):
                self.messages.append(completion.for_history())
                return completion
        raise AgentFailed(f"wrote a tool call that its provider could not read, {_ASKS} times in a row.")

    def _despite_outages(self, tools: Sequence[Json]) -> Completion:
        # An outage is the engine's to wait out, but that would throw away a conversation that is under way.
        for usual_delay in _RETRY_SECONDS if self._under_way else ():
            try:
                return self._complete_once(tools)
            except ProviderDown as outage:
                delay = usual_delay if outage.retry_after is None else outage.retry_after
                if delay > min(_LONGEST_RETRY_SECONDS, self.deadline - time.monotonic()):
                    raise
                process.wait(delay)
        return self._complete_once(tools)

    def _complete_once(self, tools: Sequence[Json]) -> Completion:
        if self._under_way:
            BudgetSpent.check(self._call, priced(self.usage, self._settings))
        completion = Completion()

        def take(chunk: Json) -> None:
            self._call.on_output(completion.add(chunk))
            if len(completion.message["content"]) > 2 * self.context_chars:
                raise AgentFailed("went on writing past the size of its context window.")

        options = {"model": self._settings.model, "tools": tools or None, "temperature": self.temperature}
        body = {"messages": self._with_images()} | {name: value for name, value in options.items() if value is not None}
        try:
            ended = run_until(self._api.request(body, take), self.deadline)
        except TimeoutError:
            raise AgentFailed(f"timed out after {self._call.timeout:g} s.") from None
        finally:
            self.usage += completion.usage or self._estimate(completion)
        if not (ended or completion.finish_reason) or completion.finish_reason in _BROKEN_OFF:
            raise ProviderDown("was cut off in the middle of a reply.")
        if completion.finish_reason in _FILTERED:
            raise AgentFailed("was stopped by its provider's content filter, so its reply is not whole.")
        if completion.finish_reason in _OUT_OF_ROOM and not completion.tool_calls:
            raise AgentFailed("was stopped at the model's limit of output, so its reply is not whole.")
        self.model = completion.model or self.model
        self._under_way = True
        return completion

    def _with_images(self) -> list[Json]:
        """They go with the first question. They stay out of `messages`, whose length stands for its tokens."""
        if not self._call.images:
            return self.messages
        first = next(message for message in self.messages if message["role"] == "user")
        parts: list[Json] = [{"type": "text", "text": first["content"]}]
        for caption, image in self._call.images:
            parts += [{"type": "text", "text": caption}, {"type": "image_url", "image_url": {"url": image.data_url}}]
        return [{**message, "content": parts} if message is first else message for message in self.messages]

    def _estimate(self, completion: Completion) -> Usage:
        """A budget must also run down where a server counts nothing, or is cut off before it does."""
        if completion.message == Completion().message:
            return Usage()
        sent, received = (len(json.dumps(part, ensure_ascii=False)) for part in (self.messages, completion.message))
        return Usage(sent // _CHARS_PER_TOKEN, received // _CHARS_PER_TOKEN)
