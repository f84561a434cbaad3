"""Waits for a pull request's CI, or for any news of it, with the lock left free for other sprints."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from gatewright.cli.driving import drive, record, stopping_on_signals
from gatewright.cli.main import INTERRUPTED
from gatewright.cli.terminal import tell
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import following
from gatewright.domain.sprint.forge import ci_state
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


def await_ci(repo: Repo, name: str, code: int) -> int:
    """Under `wait_for_ci`, once for each commit that is pushed. `code` is the exit code that the sprint has now."""
    lock, awaited = Lock(repo.state_dir), None
    while sprint := next(iter(_waiting(repo, [name])), None):
        request, land = sprint.pull_request, sprint.settings.land
        if not (land.wait_for_ci and request and request.seen) or request.pushed == awaited:
            break
        if ci_state(request.seen.checks) in (None, "pending"):  # a result is only confirmed, as more checks may start
            tell("Waiting for CI. Ctrl-C stops that, and other sprints can run meanwhile.")
        awaited, checks = request.pushed, None
        try:
            with stopping_on_signals():
                with suppress(UsageError):  # the sprint meets it again, and pauses with it
                    forge = forge_for(repo, with_remotes(repo, land, awaited))
                    ask = partial(news.checks_of_request, forge, land, awaited, _context(repo, sprint).redact)
                    checks = news.awaited(ask, land.ci_timeout, lambda: not _is_wanted(repo, name), lambda _: True)
                while lock.is_held() and _is_wanted(repo, name):
                    process.wait(_FIRST_POLL)
        except process.Interrupted:
            return INTERRUPTED
        if checks == list(request.seen.checks) or not _is_wanted(repo, name):
            break
        code = _resume(repo, name)
    return code


def _is_wanted(repo: Repo, name: str) -> bool:
    """The person may have answered meanwhile, or asked for a pause."""
    return bool(_waiting(repo, [name])) and not Lock(repo.state_dir).asked()


def _context(repo: Repo, sprint: Sprint) -> StepContext:
    return StepContext(places_of(repo, sprint), sprint.settings, Blobs(repo.state_dir))


def _resume(repo: Repo, name: str) -> int:
    """Nobody is there, so neither changed settings nor edits in the sprint's worktree are taken up."""
    with open_session(repo, name, patience=_PATIENCE_SECONDS) as session:
        record(session, session.resumption(keep_settings=True))
        return drive(session)


def _waiting(repo: Repo, names: Sequence[str]) -> list[Sprint]:
    return [sprint for name in names if (sprint := read_sprint(repo, name)) and following.waits(sprint)]


def _has_news(repo: Repo, sprint: Sprint, troubles: set[str]) -> bool:
    """A forge that does not answer is asked again later, and each kind of trouble is told once."""
    context, request = _context(repo, sprint), sprint.pull_request
    assert request
    try:
        forge = forge_for(repo, with_remotes(repo, sprint.settings.land, request.pushed))
        return following.has_news(request, news.in_full(forge, sprint.settings.land, request, context.redact))
    except UsageError as error:
        if (said := context.redact(error.problem)) not in troubles:
            troubles.add(said)
            tell(f"{said}\nIt is asked again later.")
        return False
