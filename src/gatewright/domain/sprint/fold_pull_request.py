"""Folds the events of a pull request."""

from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.domain.sprint.state import Sprint


def apply_to_pull_request(
    event: e.PullRequestPushed | e.PullRequestSeen | e.FixRoundBegan | e.PushFound, sprint: Sprint
) -> None:
    if isinstance(event, e.PullRequestPushed):
        sprint.pull_request = sprint.pull_request or PullRequest(event, len(sprint.landings))
        sprint.pull_request.pushed = event
        return
    request = sprint.pull_request
    assert request
    match event:
        case e.PullRequestSeen():
            request.seen, request.is_known_open = event, event.state == "open"
            if event.state != "open":
                request.end, sprint.shipped = event, e.Shipped("pr", request.pushed.url)
        case e.FixRoundBegan():
            request.rounds.append("" if event.red or sprint.clash else event.for_comments)
            sprint.clash = None
            if event.red and request.seen:
                request.red.update((event.red, check.name) for check in request.newly_red(request.seen))
            request.answered.update(event.comments)
            request.optional.update(filter(None, [event.for_comments]))
        case e.PushFound():
            request.taken = event.commit


def forget_what_was_seen(sprint: Sprint, *, after_a_pause: bool = False) -> None:
    if request := sprint.pull_request:
        request.seen = None
        request.is_known_open &= not after_a_pause
