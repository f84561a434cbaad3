"""Asks the forge what has become of a pull request, and waits for CI. It writes nothing, so it needs no lock."""

import time
from collections.abc import Callable
from itertools import islice

from msgspec.structs import replace

from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.forge import Check, ci_state
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.engine.shipping import outside_text
from gatewright.engine.shipping.outside_text import Redact
from gatewright.engine.shipping.protocol import Forge, Request
from gatewright.repo import process

_FIRST_POLL, _LONGEST_POLL = 1.0, 30.0
_JOBS_SHOWN, _LOG_LIMIT = 3, 6000


def standing(found: Request) -> e.PullRequestSeen:
    return e.PullRequestSeen(found.state, found.head, merged_as=found.merged_as)


def in_full(forge: Forge, request: PullRequest, redact: Redact) -> e.PullRequestSeen:
    """All but the logs. Comments that do not fit are left for the next round."""
    pushed = request.pushed
    if (found := forge.request(pushed.number)).state != "open":
        return standing(found)
    checks, review = (
        forge.checks_of_request(pushed.number, pushed.commit, pushed.branch),
        forge.review(found, request.answered),
    )
    return replace(
        standing(found),
        conflicts=found.conflicts,
        checks=tuple(replace(check, name=outside_text.cleaned_line(check.name, redact)) for check in checks),
        comments=tuple(outside_text.first_comments(review.by_writers, redact)),
        unheeded=review.by_others,
    )


def failed_logs(forge: Forge, seen: e.PullRequestSeen, redact: Redact) -> str:
    jobs = (job for check in seen.checks if check.state == "failed" for job in forge.failed_jobs(check))
    logs = [
        f"== {outside_text.cleaned_line(name, redact)}\n{outside_text.end_of(log, _LOG_LIMIT, redact)}"
        for name, log in islice(jobs, _JOBS_SHOWN)
    ]
    return "\n\n".join(logs) or "(No job of its own failed, so there is no log.)"


def awaited(ask: Callable[[], list[Check]], seconds: float, should_stop: Callable[[], bool]) -> list[Check] | None:
    """The checks once they have a result, or the time is up. Workflows start one by one, so a pass is seen twice."""
    deadline, delay, before = time.monotonic() + seconds, _FIRST_POLL, None
    while not should_stop():
        state = ci_state(checks := ask())
        has_ended = state in ("passed", "stopped")
        if state == "failed" or (has_ended and checks == before):
            return checks
        if time.monotonic() > deadline and not has_ended:
            return checks
        process.wait(delay)
        before, delay = checks, min(2 * delay, _LONGEST_POLL)
    return None
