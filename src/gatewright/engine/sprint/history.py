"""Reads sprints from the log, without taking the lock."""

import copy
import time
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.fold import fold
from gatewright.domain.sprint.fold_limits import seconds_spent
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import suggestion
from gatewright.engine.sprint.places import Places
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock
from gatewright.store.log import Log


class NoSprint(UsageError):
    def __init__(self) -> None:
        super().__init__("there is no sprint in this repository.", "start one with `gatewright run`.")


def read_sprint(repo: Repo, sprint_id: str | None = None) -> Sprint | None:
    """The named sprint, or else the latest."""
    log = Log(repo.state_dir)
    if not (name := meant(log, sprint_id)):
        return None
    was_locked = (lock := Lock(repo.state_dir)).is_held()
    return as_of_now(fold(log.history(name)), lock, was_locked)


def named_or_latest(known: list[str], sprint_id: str | None) -> str | None:
    if sprint_id and sprint_id not in known:
        fix = suggestion(sprint_id, known) if known else "start one with `gatewright run`."
        raise UsageError(f"there is no sprint `{sprint_id}` here.", fix)
    return sprint_id or next(reversed(known), None)


def meant(log: Log, sprint_id: str | None = None) -> str | None:
    """The named sprint, or else the newest. Once that is over or has a pull request, the one last worked on."""
    name = named_or_latest(log.sprints(), sprint_id)
    if sprint_id or (last := log.last_written()) == name:
        return name
    return last if any(name in log.sprints_with(kind) for kind in (e.PullRequestPushed, e.Ended)) else name


def with_pull_requests(repo: Repo) -> list[str]:
    """The sprints that have one and are not over."""
    log = Log(repo.state_dir)
    opened = log.sprints_with(e.PullRequestPushed)
    ended = set(log.sprints_with(e.Ended)) if opened else set()
    return [name for name in opened if name not in ended]


def others_with_pull_requests(repo: Repo, sprint: Sprint) -> list[Sprint]:
    return [other for name in with_pull_requests(repo) if name != sprint.id and (other := read_sprint(repo, name))]


def as_of_now(sprint: Sprint, lock: Lock, was_locked: bool) -> Sprint:
    """A shallow copy with what the log cannot know: that its process has died, or is asked to pause, and the time.

    `was_locked` is from before the log was read, as the run may have ended in good order since.
    """
    sprint = copy.copy(sprint)
    if sprint.status == "running" and not (was_locked or lock.is_held()):
        sprint.status, sprint.pause = "paused", e.Paused(Pause.INTERRUPTED, "Its process ended without warning.")
    elif sprint.status == "running":
        sprint.seconds += seconds_spent(sprint, None, time.time())
        sprint.is_pausing = bool(lock.asked())
    return sprint


def places_of(repo: Repo, sprint: Sprint) -> Places:
    """A sprint's project stays the folder in which it was started, wherever a later command is run."""
    checkout = Path(sprint.start.checkout)
    # The repository may have been moved or copied since.
    is_elsewhere = checkout != repo.top and (checkout / ".git").exists()
    top = checkout if is_elsewhere and Repo.find(checkout).common_dir == repo.common_dir else repo.top
    return Places(Repo(top, repo.common_dir, sprint.start.prefix), sprint.id)
