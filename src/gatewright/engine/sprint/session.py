"""Holding the lock: the only way to start a sprint or to change one."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.delphi.panel import needs_third_expert
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import printable
from gatewright.engine.recovery import claims, git_locks, moving, worktrees
from gatewright.engine.setup.configuration import for_the_log, load_settings
from gatewright.engine.sprint import receipts
from gatewright.engine.sprint.history import NoSprint, meant, places_of
from gatewright.engine.sprint.journal import Journal
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import narration
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs
from gatewright.store.format import refuse_if_newer
from gatewright.store.lock import Lock
from gatewright.store.log import Log


class Session(Struct):
    lock: Lock
    journal: Journal
    context: StepContext

    @classmethod
    def of(cls, repo: Repo, lock: Lock, log: Log, sprint_id: str) -> "Session":
        journal = Journal(log, sprint_id)
        places = places_of(repo, journal.sprint)
        return cls(lock, journal, StepContext(places, journal.sprint.settings, Blobs(repo.state_dir)))

    @property
    def sprint(self) -> Sprint:
        return self.journal.sprint

    def resumption(self, options: e.Options | None = None, *, keep_settings: bool = False) -> Events:
        """Takes up the person's agents, roles and budget. What judges the work stays as the sprint began."""
        sprint, repo = self.sprint, self.context.repo
        third = needs_third_expert(task.requirement for task in sprint.tasks.values())
        settings = load_settings(repo, with_third_expert=third, on_workers=bool((options or sprint.options).temporal))
        if keep_settings and for_the_log(settings) != sprint.settings:
            # A host agent can write the file, so only the person's own `resume` takes a change up.
            same = {
                name: agent
                for name, agent in settings.agents.items()
                if replace(agent, env={}) == sprint.settings.agents.get(name)
            }
            settings = replace(sprint.settings, agents=sprint.settings.agents | same)
        if sprint.baseline and settings.policy != sprint.settings.policy:
            yield e.Noted(
                f"[gates], [environment], [projects] or [app] in {SETTINGS_FILE} changed. "
                "That counts from the next sprint on."
            )
            kept = sprint.settings
            settings = replace(
                settings, gates=kept.gates, environment=kept.environment, projects=kept.projects, app=kept.app
            )
        options = options or sprint.options
        if settings.sprint.budget != sprint.settings.sprint.budget and options.budget == sprint.options.budget:
            options = replace(options, budget=None)  # the file is newer than the flag
        self.context.settings = settings
        yield e.Resumed(for_the_log(settings), options)


@contextmanager
def locked(repo: Repo, patience: float = 0.5) -> Iterator[tuple[Lock, Log]]:
    """Whatever the last holder left is put right first."""
    lock, log = Lock(repo.state_dir), Log(repo.state_dir)
    refuse_if_newer(repo.state_dir)
    with lock.held(process.RUN_MARK, patience) as left_by, closing(log):
        _recover(repo, lock, log, left_by)
        receipts.begin(repo)
        yield lock, log
        with suppress(UsageError, OSError):  # then the next holder does it
            receipts.drop_concluded(repo)
            _recover_sprint(repo, lock, log, crashed=False)


def _recover(repo: Repo, lock: Lock, log: Log, left_by: str) -> None:
    if left_by:
        from gatewright.engine.recovery import orphans, own_refs

        orphans.end(left_by, _tell)
        own_refs.forget_empty(repo)
    for said in moving.follow(repo):
        _tell(said)
    worktrees.forget_broken(repo)
    git_locks.clear(repo, git_locks.on_own_refs(repo))
    claims.make_good(repo)
    _recover_sprint(repo, lock, log, crashed=bool(left_by))


def _recover_sprint(repo: Repo, lock: Lock, log: Log, crashed: bool) -> None:
    left = receipts.left(repo)
    if (crashed or left) and (name := log.last_written()):
        from gatewright.engine.recovery import calls, sprint

        session = _stopped(repo, lock, log, name)
        session.journal.listeners.append(lambda event: _tell(narration.told(event)))
        calls.take_up(session.journal, session.context, left)
        if crashed:
            sprint.after_crash(session.journal, session.context, _tell)


def _stopped(repo: Repo, lock: Lock, log: Log, sprint_id: str) -> Session:
    session = Session.of(repo, lock, log, sprint_id)
    if session.sprint.status != "running":
        return session
    # Dated as the last event, since no time was spent on it after the crash.
    log.append(sprint_id, [e.Paused(Pause.INTERRUPTED, "Its process ended without warning.")], session.sprint.last_at)
    return Session.of(repo, lock, log, sprint_id)


def _tell(text: str) -> None:
    if text:
        print(printable(text), file=sys.stderr)


def refuse_an_agent() -> None:
    if "GATEWRIGHT_ROLE" in os.environ:
        raise UsageError(
            "an agent that a sprint started cannot answer for the person.", "run this from your own shell."
        )


@contextmanager
def open_session(repo: Repo, sprint_id: str | None = None, *, patience: float = 0.5) -> Iterator[Session]:
    """The named sprint, or else the one that is under way."""
    refuse_an_agent()
    with locked(repo, patience) as (lock, log):
        if not (name := meant(log, sprint_id)):
            raise NoSprint
        session = _stopped(repo, lock, log, name)
        sprint = session.sprint
        if sprint.is_over:
            raise UsageError(f"sprint {sprint.id} is over ({sprint.status}).", "start another with `gatewright run`.")
        yield session
