"""One request to an OpenAI-compatible API.

Not through OpenAI's client, which sends what it finds in OPENAI_* variables to whichever server it is pointed at.
"""

import json
import re
from collections.abc import Callable
from http import HTTPStatus

import httpx2

from gatewright.agents.call import AgentError, AgentFailed, NeedsPerson, ProviderDown
from gatewright.agents.endpoint import endpoint_of
from gatewright.agents.failures import kind_of_failure
from gatewright.agents.keys import read_key, secret_values
from gatewright.agents.model import responses
from gatewright.agents.model.completion import Json
from gatewright.agents.resets import reset_in_headers, reset_in_text
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.text import one_line
from gatewright.repo.masking import redacted

_TIMEOUT = httpx2.Timeout(None, connect=20)  # the call's own deadline bounds the rest
_WITH_USAGE = {"stream_options": {"include_usage": True}}
_NO_TOOLS = re.compile(
    r"(?=.*(tool|function))(?=.*(not support|unsupported|n't support|--enable-auto-tool-choice|--jinja))", re.IGNORECASE
)
_NO_MODEL = re.compile(r"model.?not.?(found|exist)|unknown model|invalid model", re.IGNORECASE)


class ToolsRefused(AgentFailed):
    """The server offers this model without tools."""


class _OnlyInResponses(ToolsRefused):
    """It offers them through the Responses API."""


class Api:
    def __init__(self, settings: AgentSettings) -> None:
        self._settings, self._endpoint = settings, endpoint_of(settings)
        self._url = self._endpoint.base_url
        self._uses_responses = False

    async def request(self, body: Json, on_chunk: Callable[[Json], None]) -> bool:
        """Returns whether the server marked the end of its answer."""
        if not (self._uses_responses and "tools" in body):
            try:
                return await self._post("chat/completions", body | _WITH_USAGE, on_chunk)
            except _OnlyInResponses:
                self._uses_responses = True
        return await self._post("responses", responses.as_request(body), on_chunk)

    async def _post(self, path: str, body: Json, on_chunk: Callable[[Json], None]) -> bool:
        variable = self._endpoint.key_variable
        key = variable and read_key(self._settings, variable)
        url = httpx2.URL(self._url)
        try:
            async with (
                httpx2.AsyncClient(
                    timeout=_TIMEOUT, headers={"Authorization": f"Bearer {key}"} if key else {}
                ) as client,
                client.stream(
                    "POST",
                    url.copy_with(path=f"{url.path.rstrip('/')}/{path}"),
                    json={**body, "stream": True},
                ) as response,
            ):
                if not response.is_success:
                    await response.aread()
                    raise self._refusal(response, offered_tools="tools" in body)
                return await self._read(response, responses.as_chunk if path == "responses" else dict, on_chunk)
        except httpx2.HTTPError as error:
            raise ProviderDown(f"lost the connection to {self._url}: {error!r}") from None
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            raise ProviderDown(f"got no chat completion from {self._url}: {error!r}") from None

    async def _read(
        self, response: httpx2.Response, as_chunk: Callable[[Json], Json], on_chunk: Callable[[Json], None]
    ) -> bool:
        if "event-stream" not in response.headers.get("content-type", ""):
            whole = as_chunk(json.loads(await response.aread()))
            if not whole.get("choices"):
                raise self._error_in_answer(response.text)
            on_chunk(whole)
            return True
        ended = False
        async for event in httpx2.EventSource(response):
            if event.data.strip() == "[DONE]":
                ended = True
            elif event.data.strip():
                chunk = as_chunk(json.loads(event.data))
                if chunk.get("error") or (chunk.get("base_resp") or {}).get("status_code"):  # the second is MiniMax's
                    raise self._error_in_answer(event.data)
                on_chunk(chunk)
        return ended

    def _quoted(self, said: str) -> str:
        return one_line(redacted(said, secret_values([self._settings])), 600)

    def _error_in_answer(self, text: str) -> AgentError:
        said = self._quoted(text)
        kind = NeedsPerson if kind_of_failure(said) is NeedsPerson else ProviderDown
        return kind(f"got an error from {self._url}: {said}")

    def _refusal(self, response: httpx2.Response, *, offered_tools: bool) -> AgentError:
        said = self._quoted(response.text)
        message = f"got HTTP {response.status_code} from {self._url}: {said}"
        if offered_tools and _NO_TOOLS.match(said):
            return (_OnlyInResponses if "/responses" in said else ToolsRefused)(message)
        if offered_tools and self._uses_responses and response.status_code == HTTPStatus.NOT_FOUND:
            return ToolsRefused(message)  # a gateway passed on the advice, and has no such API
        if response.is_redirect or response.status_code == HTTPStatus.NOT_FOUND or _NO_MODEL.search(said):
            return NeedsPerson(f"{message}\nCheck `model` and `base_url`.")
        kind = kind_of_failure(said, response.status_code)
        if kind is ProviderDown:
            seconds = reset_in_headers(response.headers, response.status_code)
            ends = (each for each in (seconds, reset_in_text(response.text)) if each is not None)
            return ProviderDown(message, retry_after=max(ends, default=None))
        if kind is NeedsPerson:
            variable = self._endpoint.key_variable
            message += (
                f"\nCheck the key in {variable}, and the account's credit." if variable else "\nSet `api_key_env`."
            )
        return kind(message)
