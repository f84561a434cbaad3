"""What a running sprint's agents are doing, for a command in another terminal."""

import time
from collections.abc import Iterator
from pathlib import Path

from gatewright.domain.rules.lanes import limits_waited_out
from gatewright.domain.sprint.budget import duration
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.sprint import live_output
from gatewright.engine.steps.waiting import when


def lines(state_dir: Path, sprint: Sprint) -> Iterator[str]:
    for agent, limit in sprint.limits.items():
        if limit.until > time.time():
            yield f"`{agent}` is at a usage limit until {when(limit.until)}"
    for agent, until in limits_waited_out(sprint).items():
        yield f"Waiting for the limit of `{agent}`, which lifts in {duration(max(0, until - time.time()))}."
    for speaker, said in live_output.speaking(state_dir, sprint.resumed_at):
        yield f"{speaker.task} {speaker.role} ({speaker.agent}), for {duration(time.time() - speaker.since)}".lstrip()
        if last := one_line(said.strip().rpartition("\n")[2], 200):
            yield f"    {last}"
