"""Hands a retry to the process that runs the sprint, as only that one may write to the log.

No other answer comes this way: an agent outside the sandbox could write here too, and a retry excuses nothing.
"""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import person
from gatewright.domain.sprint import events as e
from gatewright.engine.sprint.journal import Journal
from gatewright.repo.saved_files import write_durably
from gatewright.store.lock import Lock

_FOLDER = "inbox"
_POLL_SECONDS = 0.05


class Retry(msgspec.Struct, frozen=True):
    sprint: str
    task: str
    note: str
    agent: str | None


def hand_over(state_dir: Path, retry: Retry) -> bool:
    """Wait until the run has taken it. False if the run ended first."""
    path, lock = state_dir / _FOLDER / f"{time.time_ns()}.json", Lock(state_dir)
    write_durably(path, msgspec.json.encode(retry))
    try:
        while path.exists() and lock.is_held():
            time.sleep(_POLL_SECONDS)
    finally:
        is_withdrawn = _claim(path)
    return not is_withdrawn


def take(state_dir: Path, journal: Journal, busy: Collection[str]) -> bool:
    """Whether there was any. One for a task in `busy` waits, as that task's work is still being put on a branch."""
    taken = False
    for path in sorted((state_dir / _FOLDER).glob("*.json")):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            retry = msgspec.json.decode(path.read_bytes(), type=Retry)
            if retry.task not in busy and _claim(path) and retry.sprint == journal.sprint.id:
                _record(journal, retry)
                taken = True
    return taken


def _record(journal: Journal, retry: Retry) -> None:
    sprint = journal.sprint
    try:
        journal.record(person.retry(sprint, person.find_task(sprint, retry.task), retry.note, retry.agent))
    except UsageError as refusal:
        journal.record([e.Noted(f"The retry of {retry.task} came too late: {refusal.problem} {retry.note}".strip())])


def _claim(path: Path) -> bool:
    """Whoever removes the file acts on it, so no retry counts twice."""
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    return True
