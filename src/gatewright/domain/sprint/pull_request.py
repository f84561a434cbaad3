"""A sprint's pull request, and what has been done about what was said on it."""

from msgspec import Struct, field

from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.forge import Check


class PullRequest(Struct):
    pushed: e.PullRequestPushed  # the latest
    landings: int  # how many the sprint had when it opened
    seen: e.PullRequestSeen | None = None  # None once that may be out of date
    end: e.PullRequestSeen | None = None  # as it was merged or closed
    is_known_open: bool = True  # since the sprint was last resumed
    rounds: list[str] = field(default_factory=list)  # the task of each that was only about comments, or else ""
    red: set[tuple[str, str]] = field(default_factory=set)  # commits, and failed checks on them that have had a task
    answered: set[str] = field(default_factory=set)  # comments that have had theirs
    optional: set[str] = field(default_factory=set)  # tasks that may turn out to ask for no change
    taken: str = ""  # the last commit of somebody else's that became a task

    def newly_red(self, seen: e.PullRequestSeen) -> list[Check]:
        """A bot that fails early does not use up the task for CI that fails later."""
        failed = (check for check in seen.checks if check.state == "failed")
        return [check for check in failed if (self.pushed.commit, check.name) not in self.red]
