"""Waits for asynchronous work from a plain thread."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from gatewright.repo import process

T = TypeVar("T")
_POLL_SECONDS = 0.05


def run_until(work: Coroutine[Any, Any, T], deadline: float) -> T:
    """Raises TimeoutError at the deadline (of `time.monotonic`), and Interrupted once the work is not wanted."""

    async def watch() -> T:
        task = asyncio.create_task(work)
        while not task.done():
            process.wait(0)
            if time.monotonic() >= deadline:
                raise TimeoutError  # asyncio.run then cancels the task, and lets it clean up
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        return task.result()

    return asyncio.run(watch())
