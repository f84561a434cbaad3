"""What is asked of a forge. Texts come as their authors wrote them; see `outside_text`."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from gatewright.domain.sprint.forge import Check, Comment, RequestState
from gatewright.engine.shipping.addresses import Address


class Request(NamedTuple):
    """A pull request, or a merge request."""

    number: int
    url: str
    state: RequestState
    head: str
    body: str
    conflicts: bool  # the forge may not have worked that out yet
    merged_as: str


class Review(NamedTuple):
    """Open comments. Those of bots are in neither part."""

    by_writers: list[Comment]  # and by the account that is logged in: Gatewright posts none, so they are the person's
    by_others: int


class Topic(NamedTuple):
    """An issue."""

    url: str
    title: str
    body: str
    is_open: bool
    comments: list[Comment]


class CI(Protocol):
    """The checks on one commit. One that was skipped is left out, as it is no pass."""

    def of_request(self, number: int, commit: str, branch: str) -> list[Check]: ...
    def of_push(self, commit: str, branch: str) -> list[Check]: ...
    def failed_jobs(self, check: Check) -> Iterator[tuple[str, str]]:
        """The name and the log of each, for one of the forge's own runs."""


class Forge(Protocol):
    source: Address  # where branches are pushed
    target: Address  # where pull requests and issues are; the same, unless the source is a fork
    ci: CI

    def requests_from(self, branch: str, base: str) -> list[Request]: ...
    def create_request(self, branch: str, base: str, title: str, body: str) -> Request: ...
    def request(self, number: int) -> Request: ...
    def describe(self, number: int, body: str) -> None: ...
    def review(self, number: int, but: Collection[str]) -> Review: ...
    def issue(self, project: str, number: int) -> Topic: ...
