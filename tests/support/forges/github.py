"""GitHub's REST API, and the one query of its GraphQL API, as far as Gatewright uses them."""

import tempfile
from socketserver import ThreadingUnixStreamServer

from .service import HOME, TOKEN, Handler, Refusal, Service, Thread, serve

_REPO, _PAGES = f"/repos/{HOME}", "per_page page"
_CONCLUSIONS = {
    "running": None,
    "passed": "success",
    "failed": "failure",
    "cancelled": "cancelled",
    "skipped": "skipped",
}
_STATUSES = {"running": "pending", "passed": "success", "failed": "failure", "cancelled": "error"}
_ASSOCIATIONS = {"writer": "MEMBER", "reader": "MEMBER"}
_BODY_LIMIT = 65_536


class GitHub(Service):
    host, program = "github.localhost", "gh"
    routes = (
        ("GET", rf"{_REPO}/issues/(\d+)", "", "get_issue"),
        ("GET", rf"{_REPO}/issues/(\d+)/comments", _PAGES, "list_comments"),
        ("GET", rf"{_REPO}/pulls", f"head base state {_PAGES}", "list_pulls"),
        ("POST", rf"{_REPO}/pulls", "title head head_repo base body", "create"),
        ("GET", rf"{_REPO}/pulls/(\d+)", "", "get_pull"),
        ("PATCH", rf"{_REPO}/pulls/(\d+)", "body", "update"),
        ("GET", rf"{_REPO}/pulls/(\d+)/reviews", _PAGES, "list_reviews"),
        ("GET", rf"{_REPO}/pulls/(\d+)/comments", _PAGES, "list_line_comments"),
        ("GET", rf"{_REPO}/collaborators/([^/]+)/permission", "", "get_permission"),
        ("GET", rf"{_REPO}/actions/runs", f"head_sha branch event {_PAGES}", "list_runs"),
        ("GET", rf"{_REPO}/commits/(\w+)/status", _PAGES, "list_statuses"),
        ("GET", rf"{_REPO}/commits/(\w+)/check-runs", _PAGES, "list_check_runs"),
        ("GET", rf"{_REPO}/actions/runs/(\d+)/jobs", _PAGES, "list_jobs"),
        ("GET", rf"{_REPO}/actions/jobs/(\d+)/logs", "", "get_log"),
        ("POST", "/graphql", "query variables", "graphql"),
    )
    shows_check_runs = True

    def set_up(self, stack, settings, port):
        socket = f"{stack.enter_context(tempfile.TemporaryDirectory(dir='/tmp'))}/api"  # its path must be short
        serve(stack, ThreadingUnixStreamServer(socket, Handler), self)
        (settings / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
        quiet = {"GH_TELEMETRY": "false", "GH_NO_UPDATE_NOTIFIER": "1"}
        return {"GH_CONFIG_DIR": settings, "GH_HOST": self.host, "GH_TOKEN": TOKEN, **quiet}

    def issue_url(self, number):
        return f"https://{self.host}/{HOME}/issues/{number}"

    def get_issue(self, _, number):
        issue = self.found(self.issues | self.requests, number)
        fields = {"html_url": self.issue_url(number), "title": issue.title, "body": issue.body or None}
        return {**fields, "state": issue.state, **({"pull_request": {"url": ""}} if issue.branch else {})}

    def list_comments(self, query, number):
        thread = self.found(self.issues | self.requests, number)
        return self.page([_said(each) for each in thread.comments if not each.path], query)

    def list_line_comments(self, query, number):
        on_lines = (each for each in self.found(self.requests, number).comments if each.path)
        return self.page(
            [{**_said(c), "path": c.path, "line": 1, "pull_request_review_id": -c.id} for c in on_lines], query
        )

    def list_reviews(self, query, number):
        """Each comment on a line belongs to a review."""
        on_lines = (each for each in self.found(self.requests, number).comments if each.path)
        reviews = [
            {
                **_said(c),
                "id": -c.id,
                "node_id": f"R{c.id}",
                "body": "",
                "state": "PENDING" if c.is_draft else "COMMENTED",
            }
            for c in on_lines
        ]
        return self.page(reviews, query)

    def graphql(self, body):
        on_lines = [each for each in self.found(self.requests, body["variables"]["number"]).comments if each.path]
        reviews = [{"author": {"login": c.author}, "authorCanPushToRepository": c.author == "writer"} for c in on_lines]
        threads = [{"isResolved": each.resolved, "comments": {"nodes": [{"id": f"C{each.id}"}]}} for each in on_lines]
        pull = {"reviews": {"nodes": reviews}, "reviewThreads": {"nodes": threads}}
        return {"data": {"viewer": {"login": "me"}, "repository": {"pullRequest": pull}}}

    def get_permission(self, _, login):
        if self.source != HOME:
            raise Refusal(403, "Must have push access to view collaborator permission.")
        return {"permission": "read" if login in ("reader", "stranger") else "write"}

    def list_pulls(self, query):
        numbers = [
            number
            for number, each in reversed(self.requests.items())
            if query.get("state", "open") in ("all", "open" if each.state == "open" else "closed")
            and (query["head"], query["base"]) == (f"{each.project.split('/')[0]}:{each.branch}", each.base)
        ]
        return self.page([self.get_pull({}, number) for number in numbers], query)

    def create(self, body):
        owner, _, branch = body["head"].rpartition(":")
        request = Thread(body["title"], "", project=f"{owner or 'acme'}/shop", branch=branch, base=body["base"])
        _describe(request, body["body"])
        if not (body["title"] and self.head(request) and self.tip(request.base)):
            raise Refusal(422, "Validation Failed")
        if not (number := self.open_request(request)):
            raise Refusal(422, f"A pull request already exists for {body['head']}.")
        return self.get_pull({}, number)

    def update(self, body, number):
        _describe(self.found(self.requests, number), body["body"])
        return self.get_pull({}, number)

    def get_pull(self, _, number):
        request = self.found(self.requests, number)
        return {
            "number": int(number),
            "html_url": f"https://{self.host}/{HOME}/pull/{number}",
            "state": "open" if request.state == "open" else "closed",
            "body": request.body,
            "user": {"login": "me", "type": "User"},
            "head": {"sha": self.head(request)},
            "mergeable": bool(self.trial_merge(request)) if request.state == "open" else None,
            "merged_at": request.merged_as and "2027-01-01T00:00:00Z",
            "merge_commit_sha": request.merged_as or "f" * 40,
        }

    def list_runs(self, query):
        """With a bot's run and an earlier run, which are no verdict on the commit."""
        if "head_sha" not in query:
            return {"workflow_runs": [self._run(3, "passed", name="CI", event=query["event"])] * self.has_run_ci}
        commit, event = query["head_sha"], "push" if query["branch"] == "main" else "pull_request"
        runs = [self._run(1, "failed", name="Dependabot Updates", event="dynamic", workflow_id=2)]
        if state := self.ci(commit):
            own = {"name": "CI", "event": event, "workflow_id": 1}
            runs += [self._run(self.run_of(commit), state, **own), self._run(2, "failed", **own)]
        return {"total_count": len(runs), "workflow_runs": runs}

    def list_statuses(self, query, commit):
        """A service with a slash in its name reports by a status, and any other by a check run."""
        rows = [
            {"context": name, "state": _STATUSES[state], "target_url": None, "description": self.log}
            for name, state in self.reports(commit).items()
            if "/" in name
        ]
        return {"statuses": self.page(rows, query)}

    def list_check_runs(self, query, commit):
        if not self.shows_check_runs:
            raise Refusal(403, "Resource not accessible by personal access token")
        rows = [self._run(1, "failed", name="a scheduled job", app={"slug": "github-actions"})] + [
            self._run(2, state, name=name, app={"slug": name}, output={"title": None, "summary": self.log})
            for name, state in self.reports(commit).items()
            if "/" not in name
        ]
        return {"check_runs": self.page(rows, query)}

    def list_jobs(self, _, run):
        return {"total_count": 2, "jobs": [self._run(1, "passed", name="lint"), self._run(2, "failed", name="test")]}

    def get_log(self, _, job):
        lines = [*(self.log if job == "2" else "").split("\n"), "##[error]Process completed with exit code 1."]
        return "".join(f"2027-01-01T00:00:00.0000000Z {line}\n" for line in [*lines, *["Cleaning up"] * 1000])

    def _run(self, number, state, **more):
        status = "in_progress" if state == "running" else "completed"
        url = f"https://{self.host}/{HOME}/actions/runs/{number}"
        return {"id": number, "status": status, "conclusion": _CONCLUSIONS[state], "html_url": url, **more}


def _describe(request, body):
    if len(body) > _BODY_LIMIT:
        raise Refusal(422, f"Body is too long (maximum is {_BODY_LIMIT} characters)")
    request.body = body


def _said(comment):
    user = {"login": comment.author, "type": "Bot" if comment.author == "bot" else "User"}
    association = _ASSOCIATIONS.get(comment.author, "NONE")
    return {
        "id": comment.id,
        "node_id": f"C{comment.id}",
        "user": user,
        "body": comment.text,
        "author_association": association,
    }
