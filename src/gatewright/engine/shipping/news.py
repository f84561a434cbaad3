"""Asks the forge what has become of a pull request, and waits for CI. It writes nothing, so it needs no lock."""

import time
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

from msgspec.structs import replace

from gatewright.domain.settings.schema import LandSettings
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.forge import Check, ci_state
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.engine.shipping import outside_text
from gatewright.engine.shipping.outside_text import Redact
from gatewright.engine.shipping.protocol import Forge, Request
from gatewright.repo import process

_FIRST_POLL, _LONGEST_POLL = 1.0, 30.0
_JOBS_SHOWN, _LOG_LIMIT, _ADDRESS_LIMIT = 3, 6000, 500


def standing(found: Request) -> e.PullRequestSeen:
    return e.PullRequestSeen(found.state, found.head, merged_as=found.merged_as)


def in_full(forge: Forge, land: LandSettings, request: PullRequest, redact: Redact) -> e.PullRequestSeen:
    """All but the logs. Comments that do not fit are left for the next round."""
    if (found := forge.request(request.pushed.number)).state != "open":
        return standing(found)
    review = forge.review(found.number, request.answered)
    return replace(
        standing(found),
        conflicts=found.conflicts,
        checks=tuple(checks_of_request(forge, land, request.pushed, redact)),
        comments=tuple(outside_text.first_comments(review.by_writers, redact)),
        unheeded=review.by_others,
    )


def checks_of_request(forge: Forge, land: LandSettings, pushed: e.PullRequestPushed, redact: Redact) -> list[Check]:
    return _that_count(forge.ci.of_request(pushed.number, pushed.commit, pushed.branch), land, redact)


def checks_of_push(forge: Forge, land: LandSettings, commit: str, branch: str, redact: Redact) -> list[Check]:
    return _that_count(forge.ci.of_push(commit, branch), land, redact)


def _that_count(checks: Iterable[Check], land: LandSettings, redact: Redact) -> list[Check]:
    return [
        replace(
            check,
            name=outside_text.cleaned_line(check.name, redact),
            url=outside_text.cleaned_line(check.url, redact, _ADDRESS_LIMIT),
            said=outside_text.cleaned(check.said, _LOG_LIMIT, redact) if check.state == "failed" else "",
        )
        for check in checks
        if not any(check.name == given or fnmatchcase(check.name, given) for given in land.ignore_checks)
    ]


def failed_logs(forge: Forge, checks: Iterable[Check], redact: Redact) -> str:
    jobs = (job for check in checks for job in _failed_jobs(forge, check))
    logs = [
        f"== {outside_text.cleaned_line(name, redact)}\n{outside_text.end_of(log, _LOG_LIMIT, redact)}"
        for name, log in islice(jobs, _JOBS_SHOWN)
    ]
    return "\n\n".join(logs) or "(No job of its own failed, so there is no log.)"


def _failed_jobs(forge: Forge, check: Check) -> Iterator[tuple[str, str]]:
    if check.is_own:
        yield from forge.ci.failed_jobs(check)
    else:
        yield check.name, check.said or "(This service keeps its log to itself.)"


def awaited(
    ask: Callable[[], list[Check]], seconds: float, should_stop: Callable[[], bool], is_final: Callable[[Check], bool]
) -> list[Check] | None:
    """The checks once they have all ended, one has failed that `is_final`, or the time is up.

    They start one by one, so a result is seen twice. A bot may answer before another service's CI has begun, so a
    pass that lacks a run of the forge's own is believed only after the first, quick polls.
    """
    deadline, delay, before = time.monotonic() + seconds, _FIRST_POLL, None
    while not should_stop():
        checks, is_late = ask(), time.monotonic() > deadline
        if any(check.state == "failed" and is_final(check) for check in checks):
            return checks
        if not checks or any(check.state == "pending" for check in checks):
            if is_late:
                return checks
        elif checks == before:
            is_hasty = ci_state(checks) == "passed" and not any(check.is_own for check in checks)
            if is_late or delay == _LONGEST_POLL or not is_hasty:
                return checks
        process.wait(delay)
        before, delay = checks, min(2 * delay, _LONGEST_POLL)
    return None
