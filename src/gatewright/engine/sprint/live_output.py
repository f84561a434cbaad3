"""What each agent is saying right now, in one small file for each call, so that another process can follow it."""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from gatewright.domain.sprint.steps import Ask
from gatewright.engine.steps.context import StepContext
from gatewright.repo.branches import safe_name
from gatewright.repo.masking import split_stream

KEPT_BYTES = 16 * 2**10
_FOLDER = "live"
_WORD_LIMIT = 4096
_FINISHED_WORDS = re.compile(r".*\s", re.DOTALL)


class Speaker(msgspec.Struct, frozen=True):
    task: str
    role: str
    agent: str
    attempt: int
    since: float


class Ears(NamedTuple):
    """One for each stream, so that neither comes between the pieces of a word in the other."""

    output: Callable[[str], None] = lambda text: None
    errors: Callable[[str], None] = lambda text: None


class _Tail:
    """The speaker on the first line, then the end of what it has said. A failed write never stops the work."""

    def __init__(self, path: Path, speaker: Speaker) -> None:
        self.path, self.head = path, msgspec.json.encode(speaker) + b"\n"
        self.said = b""
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(self.head)

    def add(self, text: str) -> None:
        data = text.encode()
        self.said += data
        with suppress(OSError):
            if len(self.said) > 2 * KEPT_BYTES:
                self.said = self.said[-KEPT_BYTES:]
                self.path.write_bytes(self.head + self.said)
            else:
                with self.path.open("ab") as file:
                    file.write(data)


@contextmanager
def published(context: StepContext, step: Ask) -> Iterator[Ears]:
    """Yield what takes the agent's output. An expert's words stay out of the file, as the others must not see them."""
    role = f"expert {step.seat.expert}, round {step.seat.round}" if step.seat else step.role
    path = context.repo.state_dir / _FOLDER / safe_name(role if step.seat else step.task or role)
    tail, turn = _Tail(path, Speaker(step.task, role, step.agent, step.attempt, time.time())), threading.Lock()

    def show(text: str) -> None:
        with turn:
            context.on_output(step.task, shown := context.redact(text))
            if not step.seat:
                tail.add(shown)

    try:
        yield Ears(_by_whole_words(show, context.secrets), _by_whole_words(show, context.secrets))
    finally:
        with suppress(OSError):
            path.unlink()


def _by_whole_words(show: Callable[[str], None], secrets: Collection[str]) -> Callable[[str], None]:
    """A secret may come in two pieces, so a word waits until it is whole, and so do words with which one begins."""
    held_back = ""

    def take(text: str) -> None:
        nonlocal held_back
        text, begun = split_stream(held_back + text, secrets)
        finished = _FINISHED_WORDS.match(text)
        cut = finished.end() if finished else 0
        held_back = text[cut:][-_WORD_LIMIT:] + begun
        if cut:
            show(text[:cut])

    return take


def speaking(state_dir: Path, since: float) -> Iterator[tuple[Speaker, str]]:
    """Each call that is under way, with its latest output. One from before `since` was left by a crash."""
    for path in sorted((state_dir / _FOLDER).glob("*")):
        with suppress(OSError, msgspec.DecodeError):  # it has just begun, or just ended
            head, _, said = path.read_bytes().partition(b"\n")
            if (speaker := msgspec.json.decode(head, type=Speaker)).since >= since:
                yield speaker, said[-KEPT_BYTES:].decode(errors="replace")
