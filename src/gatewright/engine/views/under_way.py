"""What a running sprint's agents are doing, for a command in another terminal."""

import time
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.sprint import live_output
from gatewright.engine.steps.waiting import when


def lines(state_dir: Path, sprint: Sprint) -> Iterator[str]:
    for agent, limit in sprint.limits.items():
        if limit.until > time.time():
            yield f"`{agent}` is at a usage limit until {when(limit.until)}"
    for speaker, said in live_output.speaking(state_dir, sprint.resumed_at):
        yield f"{speaker.task} {speaker.role} ({speaker.agent}), for {duration(time.time() - speaker.since)}".lstrip()
        if last := one_line(said.strip().rpartition("\n")[2], 200):
            yield f"    {last}"
