"""`resume --watch`: waits for news of pull requests, with the lock left free for other sprints."""

from collections.abc import Sequence

from gatewright.cli.driving import drive, record, stopping_on_signals
from gatewright.cli.main import INTERRUPTED
from gatewright.cli.terminal import tell
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import following
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.shipping import news
from gatewright.engine.shipping.forges import forge_for, with_remotes
from gatewright.engine.sprint.history import places_of, read_sprint
from gatewright.engine.sprint.session import open_session
from gatewright.engine.steps.context import StepContext
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs
from gatewright.store.lock import Lock

_FIRST_POLL, _LONGEST_POLL = 1.0, 60.0
_PATIENCE_SECONDS = 60


def watch(repo: Repo, codes: dict[str, int]) -> int:
    """Until none of these sprints waits on its pull request. `codes` are the exit codes that they have now."""
    delay, troubles = _FIRST_POLL, set[str]()
    if _waiting(repo, list(codes)):
        tell("Watching. Ctrl-C stops that, and other sprints can run meanwhile.")
    while waiting := _waiting(repo, list(codes)):
        try:
            with stopping_on_signals():
                process.wait(delay)
                changed = [sprint.id for sprint in waiting if _has_news(repo, sprint, troubles)]
        except process.Interrupted:
            return INTERRUPTED
        delay = min(2 * delay, _LONGEST_POLL)
        for sprint in _waiting(repo, changed):  # the person may have answered meanwhile
            if not Lock(repo.state_dir).is_held():
                codes[sprint.id], delay = _resume(repo, sprint.id), _FIRST_POLL
    return max(codes.values())


def _resume(repo: Repo, name: str) -> int:
    """Nobody is there, so neither changed settings nor edits in the sprint's worktree are taken up."""
    with open_session(repo, name, patience=_PATIENCE_SECONDS) as session:
        record(session, session.resumption(keep_settings=True))
        return drive(session)


def _waiting(repo: Repo, names: Sequence[str]) -> list[Sprint]:
    return [sprint for name in names if (sprint := read_sprint(repo, name)) and following.waits(sprint)]


def _has_news(repo: Repo, sprint: Sprint, troubles: set[str]) -> bool:
    """A forge that does not answer is asked again later, and each kind of trouble is told once."""
    context, request = StepContext(places_of(repo, sprint), sprint.settings, Blobs(repo.state_dir)), sprint.pull_request
    assert request
    try:
        forge = forge_for(repo, with_remotes(repo, sprint.settings.land, request.pushed))
        return following.has_news(request, news.in_full(forge, sprint.settings.land, request, context.redact))
    except UsageError as error:
        if (said := context.redact(error.problem)) not in troubles:
            troubles.add(said)
            tell(f"{said}\nIt is asked again later.")
        return False
