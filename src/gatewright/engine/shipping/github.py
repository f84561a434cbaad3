"""GitHub, through `gh api`."""

from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint.forge import Comment
from gatewright.engine.shipping.addresses import Address
from gatewright.engine.shipping.api import Api, Refused
from gatewright.engine.shipping.github_ci import GitHubCI
from gatewright.engine.shipping.protocol import CI, Request, Review, Topic

# REST does not say which threads are resolved, and tells a permission only to those who may push.
_REVIEWS = """query($owner: String!, $name: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(last: 100) { nodes { author { login } authorCanPushToRepository } }
    reviewThreads(last: 100) { nodes { isResolved comments(last: 100) { nodes { id } } } }
  } }
}"""


class _User(Struct):
    login: str
    type: str = "User"


class _Head(Struct):
    sha: str


class _Pull(Struct):
    number: int
    html_url: str
    state: str
    head: _Head
    body: str | None = None
    merged_at: str | None = None
    merge_commit_sha: str | None = None  # until the merge, that of a trial
    mergeable: bool | None = None

    def read(self) -> Request:
        return Request(
            self.number,
            self.html_url,
            "merged" if self.merged_at else "open" if self.state == "open" else "closed",
            self.head.sha,
            self.body or "",
            self.mergeable is False,
            self.merge_commit_sha or "" if self.merged_at else "",
        )


class _Said(Struct):
    """A comment on the whole or on a line, or the summary of a review."""

    id: int
    node_id: str
    user: _User | None  # None for an account that was deleted
    body: str | None = None
    author_association: str = "NONE"
    state: str = "COMMENTED"
    path: str = ""
    line: int | None = None
    original_line: int | None = None
    pull_request_review_id: int | None = None

    def read(self) -> Comment | None:
        """None for a bot's. An approval's words ask for nothing, and a dismissed review's no longer do."""
        if not (self.user and self.user.type == "User" and self.body):
            return None
        place = ":".join(map(str, filter(None, [self.path, self.line or self.original_line])))
        asks = self.state in ("COMMENTED", "CHANGES_REQUESTED")
        return Comment(self.node_id, self.user.login, self.body, place) if asks else None


class _Permission(Struct):
    permission: str


class _Issue(Struct):
    html_url: str
    title: str
    state: str
    body: str | None = None
    pull_request: object = None


class GitHub:
    def __init__(self, api: Api, source: Address, target: Address) -> None:
        self.api, self.source, self.target = api, source, target
        self._home, self._owner = f"repos/{target.path}", source.path.partition("/")[0]
        self.ci: CI = GitHubCI(api, source, target)

    def requests_from(self, branch: str, base: str) -> list[Request]:
        pulls = self.api.every(_Pull, f"{self._home}/pulls", head=f"{self._owner}:{branch}", base=base, state="all")
        return [pull.read() for pull in pulls]

    def create_request(self, branch: str, base: str, title: str, body: str) -> Request:
        fields = {"head": f"{self._owner}:{branch}", "base": base, "title": title, "body": body}
        if self.source != self.target and self.target.path.startswith(f"{self._owner}/"):
            fields["head_repo"] = self.source.path  # the owner alone does not tell the fork from its parent
        return self.api.send(_Pull, "POST", f"{self._home}/pulls", fields).read()

    def request(self, number: int) -> Request:
        return self.api.get(_Pull, f"{self._home}/pulls/{number}").read()

    def describe(self, number: int, body: str) -> None:
        self.api.send(_Pull, "PATCH", f"{self._home}/pulls/{number}", {"body": body})

    def review(self, number: int, but: Collection[str]) -> Review:
        lists = f"pulls/{number}/reviews", f"pulls/{number}/comments", f"issues/{number}/comments"
        said = [each for path in lists for each in self.api.every(_Said, f"{self._home}/{path}")]
        drafts = {each.id for each in said if each.state == "PENDING"}  # the person's own are shown to them
        sent = (each.read() for each in said if each.pull_request_review_id not in drafts)
        new = [comment for comment in sent if comment and comment.id not in but]
        if not new:
            return Review([], 0)
        writers, resolved = self._writers_and_resolved(number)
        writers.update(each.user.login for each in said if each.user and each.author_association == "OWNER")
        new = [comment for comment in new if comment.id not in resolved]
        writers.update(filter(self._may_write, {comment.author for comment in new} - writers))
        heeded = [comment for comment in new if comment.author in writers]
        return Review(heeded, len(new) - len(heeded))

    def _writers_and_resolved(self, number: int) -> tuple[set[str], set[str]]:
        """The person who is logged in counts as a writer, also where they may push only to a fork."""
        owner, _, name = self.target.path.partition("/")
        asked = {"query": _REVIEWS, "variables": {"owner": owner, "name": name, "number": number}}
        data = self.api.send(dict[str, Any], "POST", "graphql", asked)["data"]
        pull = data["repository"]["pullRequest"]
        reviews, threads = pull["reviews"]["nodes"], pull["reviewThreads"]["nodes"]
        writers = [data["viewer"], *(each["author"] for each in reviews if each["authorCanPushToRepository"])]
        return (
            {each["login"] for each in writers if each},
            {comment["id"] for each in threads if each["isResolved"] for comment in each["comments"]["nodes"]},
        )

    def _may_write(self, login: str) -> bool:
        """A comment's MEMBER or COLLABORATOR does not say so: either may only be allowed to read."""
        try:
            found = self.api.get(_Permission, f"{self._home}/collaborators/{quote(login, safe='')}/permission")
        except Refused:
            return False
        return found.permission in ("admin", "write")

    def issue(self, project: str, number: int) -> Topic:
        path = f"repos/{project}/issues/{number}"
        found = self.api.get(_Issue, path)
        if found.pull_request:
            raise UsageError(f"{found.html_url} is a pull request.", "give --issue the number or address of an issue.")
        comments = [comment for each in self.api.every(_Said, f"{path}/comments") if (comment := each.read())]
        return Topic(found.html_url, found.title, found.body or "", found.state == "open", comments)
