"""GitLab, through `glab api`."""

from collections.abc import Collection
from urllib.parse import quote

from msgspec import Struct

from gatewright.domain.sprint.forge import Comment, RequestState
from gatewright.engine.shipping.addresses import Address
from gatewright.engine.shipping.api import Api, Refused
from gatewright.engine.shipping.gitlab_ci import GitLabCI
from gatewright.engine.shipping.protocol import CI, Request, Review, Topic

_DEVELOPER = 30  # the lowest role that may push
_STATES: dict[str, RequestState] = {"merged": "merged", "closed": "closed"}  # `locked` is one that is being merged


class _User(Struct, frozen=True):
    id: int
    username: str
    bot: bool = False  # told only to one who asks for this user
    access_level: int = 0  # told only of a member


class _Project(Struct):
    id: int


class _MergeRequest(Struct):
    iid: int
    web_url: str
    state: str
    source_project_id: int | None = None
    sha: str | None = None
    description: str | None = None
    has_conflicts: bool = False
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None

    def read(self) -> Request:
        return Request(
            self.iid,
            self.web_url,
            _STATES.get(self.state, "open"),
            self.sha or "",
            self.description or "",
            self.has_conflicts,
            self.merge_commit_sha or self.squash_commit_sha or "",
        )


class _Position(Struct):
    new_path: str | None = None
    new_line: int | None = None


class _Note(Struct):
    id: int
    body: str
    author: _User
    system: bool = False
    internal: bool = False  # for members only, so no commit or description may quote it
    resolved: bool | None = None
    position: _Position | None = None

    def read(self) -> Comment:
        at = self.position or _Position()
        place = ":".join(map(str, filter(None, [at.new_path, at.new_line])))
        return Comment(str(self.id), self.author.username, self.body, place)


class _Issue(Struct):
    web_url: str
    title: str
    state: str
    description: str | None = None


def _project(path: str) -> str:
    return f"projects/{quote(path, safe='')}"


class GitLab:
    def __init__(self, api: Api, source: Address, target: Address) -> None:
        self.api, self.source, self.target = api, source, target
        self._requests = f"{_project(target.path)}/merge_requests"
        self.ci: CI = GitLabCI(api, _project(source.path), self._requests)

    def _id_of(self, where: Address) -> int:
        return self.api.get(_Project, _project(where.path)).id

    def requests_from(self, branch: str, base: str) -> list[Request]:
        """Any fork may have a branch of this name."""
        found = self.api.every(_MergeRequest, self._requests, source_branch=branch, target_branch=base)
        return [each.read() for each in found if each.source_project_id == self._id_of(self.source)]

    def create_request(self, branch: str, base: str, title: str, body: str) -> Request:
        fields = {"source_branch": branch, "target_branch": base, "title": title, "description": body}
        into = {} if self.source == self.target else {"target_project_id": self._id_of(self.target)}
        path = f"{_project(self.source.path)}/merge_requests"
        return self.api.send(_MergeRequest, "POST", path, {**fields, **into}).read()

    def request(self, number: int) -> Request:
        return self.api.get(_MergeRequest, f"{self._requests}/{number}").read()

    def describe(self, number: int, body: str) -> None:
        self.api.send(_MergeRequest, "PUT", f"{self._requests}/{number}", {"description": body})

    def review(self, number: int, but: Collection[str]) -> Review:
        if not (notes := self._notes(f"{self._requests}/{number}", but)):
            return Review([], 0)
        own = self.api.get(_User, "user").id
        writers = {user for user in {note.author for note in notes} if user.id == own or self._may_write(user)}
        heeded = [note.read() for note in notes if note.author in writers]
        return Review(heeded, len(notes) - len(heeded))

    def _notes(self, path: str, but: Collection[str] = ()) -> list[_Note]:
        """Those that people wrote, oldest first."""
        notes = [
            note
            for note in self.api.every(_Note, f"{path}/notes", sort="asc", order_by="created_at")
            if not (note.system or note.internal or note.resolved or str(note.id) in but)
        ]
        bots = set(filter(self._is_bot, {note.author for note in notes}))
        return [note for note in notes if note.author not in bots]

    def _is_bot(self, user: _User) -> bool:
        try:
            return self.api.get(_User, f"users/{user.id}").bot
        except Refused:  # nobody vouches for an account that is not shown
            return True

    def _may_write(self, user: _User) -> bool:
        try:
            return self.api.get(_User, f"{_project(self.target.path)}/members/all/{user.id}").access_level >= _DEVELOPER
        except Refused:
            return False

    def issue(self, project: str, number: int) -> Topic:
        found = self.api.get(_Issue, path := f"{_project(project)}/issues/{number}")
        comments = [note.read() for note in self._notes(path)]
        return Topic(found.web_url, found.title, found.description or "", found.state == "opened", comments)
