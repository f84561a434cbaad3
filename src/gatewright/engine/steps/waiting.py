"""Waits for an agent's usage limit to lift."""

import time

from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.steps import WaitOut
from gatewright.engine.steps.context import StepContext
from gatewright.repo import process

_TICK_SECONDS = 0.2


def wait_out(context: StepContext, step: WaitOut) -> Events:
    began = time.time()
    context.waits("", f"waiting for `{step.agent}` until {when(step.until)}")
    if sleep(context, step.until - began):
        yield e.Noted(f"Waited {duration(time.time() - began)} for the limit of `{step.agent}` to lift.")


def sleep(context: StepContext, seconds: float) -> bool:
    """Whether they have passed. By the wall clock, which goes on while a laptop sleeps."""
    moment = time.time() + seconds
    while time.time() < moment and not context.should_stop():
        process.wait(_TICK_SECONDS)
    return time.time() >= moment


def when(moment: float) -> str:
    return f"{time.strftime('%a %d %b %H:%M %Z', time.localtime(moment))} (in {duration(max(0, moment - time.time()))})"
