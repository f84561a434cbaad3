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
    author: str
    body: str
    conflicts: bool  # the forge may not have worked that out yet
    merged_as: str


class Review(NamedTuple):
    """Open comments. Those of bots, and of the account that opened the request, are in neither part."""

    by_writers: list[Comment]
    by_others: int


class Topic(NamedTuple):
    """An issue."""

    url: str
    title: str
    body: str
    is_open: bool
    comments: list[Comment]


class Forge(Protocol):
    source: Address  # where branches are pushed
    target: Address  # where pull requests and issues are; the same, unless the source is a fork

    def requests_from(self, branch: str, base: str) -> list[Request]: ...
    def create_request(self, branch: str, base: str, title: str, body: str) -> Request: ...
    def request(self, number: int) -> Request: ...
    def describe(self, number: int, body: str) -> None: ...
    def review(self, request: Request, but: Collection[str]) -> Review: ...
    def checks_of_request(self, number: int, commit: str, branch: str) -> list[Check]: ...
    def checks_of_push(self, commit: str, branch: str) -> list[Check]: ...
    def failed_jobs(self, check: Check) -> Iterator[tuple[str, str]]:
        """The name and the log of each."""

    def issue(self, project: str, number: int) -> Topic: ...
