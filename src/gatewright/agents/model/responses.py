"""Translates chat completions to OpenAI's Responses API and back, for the models that call tools only there."""

from collections.abc import Iterator

from gatewright.agents.model.completion import Json

_ENDINGS = {"max_output_tokens": "length", "content_filter": "content_filter"}


def as_request(body: Json) -> Json:
    """The provider stores nothing, so the model's reasoning travels with the conversation."""
    return {
        **{name: value for name, value in body.items() if name != "messages"},
        "input": [item for message in body["messages"] for item in _items(message)],
        "tools": [{"type": "function", **tool["function"], "strict": False} for tool in body["tools"]],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }


def _items(message: Json) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
    elif isinstance(message["content"], list):
        yield {**message, "content": list(map(_part, message["content"]))}
    else:
        yield from message.get("extra_content", {}).get("items") or [message]


def _part(part: Json) -> Json:
    if part["type"] == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return {"type": "input_text", "text": part["text"]}


def as_chunk(event: Json) -> Json:
    """An event of the stream, or a whole response."""
    if event.get("type") == "response.output_text.delta":
        return {"choices": [{"delta": {"content": event["delta"]}}]}
    response = event.get("response", event)
    if event.get("type") == "error" or response.get("error"):
        return {"error": True}
    if response.get("status") not in ("completed", "incomplete"):
        return {}
    items, counts = response["output"], response.get("usage")
    calls = [{"id": item["call_id"], "function": item} for item in items if item["type"] == "function_call"]
    parts = (part for item in items if item["type"] == "message" for part in item["content"])
    text = "".join(part.get("text", "") for part in parts) if response is event else ""
    reason = (response.get("incomplete_details") or {}).get("reason")
    delta = {"content": text, "tool_calls": calls, "extra_content": {"items": items}}
    return {
        "model": response.get("model"),
        "choices": [{"delta": delta, "finish_reason": _ENDINGS.get(reason, "error") if reason else "stop"}],
        "usage": counts
        and {
            "prompt_tokens": counts["input_tokens"],
            "completion_tokens": counts["output_tokens"],
            "prompt_tokens_details": counts.get("input_tokens_details"),
        },
    }
