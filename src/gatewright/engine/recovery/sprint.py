"""Brings the latest sprint to where it would stand had its process stopped in good order."""

from collections.abc import Callable

from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.loop import settle
from gatewright.engine.recovery import orphans, own_refs
from gatewright.engine.sprint import branch_sync
from gatewright.engine.sprint.journal import Journal
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import exports
from gatewright.repo import commits
from gatewright.workspace.services import stop_if_unused


def after_crash(journal: Journal, context: StepContext, tell: Callable[[str], None]) -> None:
    sprint, places = journal.sprint, context.places
    if sprint.phase is Phase.LAND:
        orphans.await_deploy(places.deploys, sprint.settings.land.deploy_timeout, tell)
    was_running = sprint.pause is not None and sprint.pause.reason is Pause.INTERRUPTED
    if was_running and not sprint.options.temporal:  # workers run their own
        stop_if_unused(context.repo, sprint.settings.environment)
    journal.record(_unnamed_branches(places, sprint))
    if sprint.is_over:
        settle(journal, context)
        return
    if sprint.phase is not Phase.CLEANUP:
        own_refs.hold_again(context, journal.log.history(sprint.id))
    journal.record(_merged(places, sprint))
    journal.record(branch_sync.catch_up(places, sprint))
    # The loop does this for a sprint that was running. Here a worktree that is behind would pass for an edit.
    if not was_running:
        journal.record(branch_sync.present(places, sprint))
        exports.write(places, sprint, journal.log)


def _merged(places: Places, sprint: Sprint) -> Events:
    """So that no `reject`, `rollback` or other way to ship can follow a merge that has happened."""
    accepted = sprint.acceptance if sprint.is_reviewed and sprint.is_accepted else None
    if sprint.phase is Phase.SHIP and not sprint.shipped and accepted and accepted.ship == "merge":
        land = sprint.settings.land
        folder = f"refs/remotes/{land.remote}" if land.pushes else "refs/heads"
        tip = places.repo.resolve(f"{folder}/{sprint.start.target}")
        if tip and commits.is_ancestor(places.repo, sprint.head.commit, tip):
            yield e.Shipped("merge")


def _unnamed_branches(places: Places, sprint: Sprint) -> Events:
    """Work that was rescued just before the crash, which the person has not been told of."""
    stems = (f"refs/heads/{places.side_branch(name)}*" for name in ("edits", "moved"))
    for name in places.repo.git("for-each-ref", "--format=%(refname:lstrip=2)", *stems).split():
        if not any(note.branch == name for note in sprint.notes):
            yield e.Noted(f"Changes that were not Gatewright's are kept on the branch {name}.", branch=name)
