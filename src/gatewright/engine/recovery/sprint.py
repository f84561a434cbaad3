"""Brings the latest sprint to where it would stand had its process stopped in good order."""

import re
from collections.abc import Callable

from gatewright.domain import events as e
from gatewright.domain.phases import Pause, Phase
from gatewright.domain.rules import Events
from gatewright.domain.sprint import Sprint
from gatewright.engine import exports, mirror
from gatewright.engine.journal import Journal
from gatewright.engine.loop import settle
from gatewright.engine.places import Places
from gatewright.engine.recovery import orphans, own_refs
from gatewright.engine.workshop import Workshop
from gatewright.gates.services import stop_if_unused
from gatewright.repo import branches, commits


def after_crash(journal: Journal, shop: Workshop, tell: Callable[[str], None]) -> None:
    sprint, places = journal.sprint, shop.places
    if sprint.phase is Phase.LAND:
        orphans.await_deploy(places.deploys, sprint.settings.land.deploy_timeout, tell)
    was_running = sprint.pause is not None and sprint.pause.reason is Pause.INTERRUPTED
    if was_running and not sprint.options.temporal:  # workers run their own
        stop_if_unused(shop.repo, sprint.settings.environment)
    journal.record(_unnamed_branches(places, sprint))
    if sprint.is_over:
        settle(journal, shop)
        return
    if sprint.phase is not Phase.CLEANUP:
        own_refs.hold_again(shop, journal.log.history(sprint.id))
    journal.record(_merged(places, sprint))
    journal.record(mirror.catch_up(places, sprint))
    # The loop does this for a sprint that was running. Here a worktree that is behind would pass for an edit.
    if not was_running:
        journal.record(mirror.present(places, sprint))
        exports.write(places, sprint, journal.log)


def _merged(places: Places, sprint: Sprint) -> Events:
    """So that no `reject`, `rollback` or other way to ship can follow a merge that has happened."""
    accepted = sprint.acceptance if sprint.is_reviewed and sprint.is_accepted else None
    if sprint.phase is Phase.SHIP and not sprint.shipped and accepted and accepted.ship == "merge":
        target = branches.find(places.repo, str(sprint.start.target))
        if target and commits.is_ancestor(places.repo, sprint.head.commit, target.commit):
            yield e.Shipped("merge")


def _unnamed_branches(places: Places, sprint: Sprint) -> Events:
    """Work that was rescued just before the crash, which the person has not been told of."""
    stems = (f"refs/heads/{places.side_branch(name)}*" for name in ("edits", "moved"))
    for name in places.repo.git("for-each-ref", "--format=%(refname:lstrip=2)", *stems).split():
        if not any(re.search(rf"{re.escape(name)}\.$", note) for note in sprint.notes):
            yield e.Noted(f"Changes that were not Gatewright's are kept on the branch {name}.")
