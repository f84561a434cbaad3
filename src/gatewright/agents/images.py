"""Asks with images where the agent takes them. Few say beforehand that their model reads only text."""

import re
import time

from msgspec.structs import replace

from gatewright.agents.call import AgentError, AgentFailed, Answer, Call
from gatewright.agents.registry import ask_agent
from gatewright.domain.settings.agents import AgentSettings

MOST_SENT = 12
_ABOUT_IMAGES = re.compile(r"(?i)image|\bvision\b|multi-?modal")


def ask(name: str, settings: AgentSettings, call: Call) -> Answer:
    deadline = time.monotonic() + call.timeout
    try:
        return ask_agent(name, settings, call)
    except AgentError as error:
        is_refused = isinstance(error, AgentFailed) or _ABOUT_IMAGES.search(str(error))
        if not (error.met_images and is_refused) or time.monotonic() >= deadline:
            raise
    answer = ask_agent(name, settings, replace(call, images=(), timeout=deadline - time.monotonic()))
    call.on_remark("took no images, so it may not have seen the pictures.")
    return answer
