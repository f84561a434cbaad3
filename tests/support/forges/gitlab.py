"""GitLab's REST API, as far as Gatewright uses it. Its merge requests have pipelines for merged results."""

import re

from .service import FORK, HOME, PEOPLE, TOKEN, Refusal, Service, Thread

_PROJECTS = {HOME: 1, FORK: 2}
_ANY, _HOME, _PAGES = "/api/v4/projects/([^/]+)", "/api/v4/projects/(?:1|acme%2Fshop)", "per_page page"
_STATUSES = {
    "running": "running",
    "passed": "success",
    "failed": "failed",
    "cancelled": "canceled",
    "skipped": "skipped",
}
_ACCESS = {"writer": 30, "reader": 20, "bot": 40}
_TITLE_LIMIT = 255


class GitLab(Service):
    host, program = "gitlab.localhost", "glab"
    routes = (
        ("GET", _ANY, "", "get_project"),
        ("GET", "/api/v4/user", "", "get_own_user"),
        ("GET", r"/api/v4/users/(\d+)", "", "get_user"),
        ("GET", rf"{_HOME}/members/all/(\d+)", "", "get_member"),
        ("GET", rf"{_HOME}/issues/(\d+)", "", "get_issue"),
        ("GET", rf"{_HOME}/(issues|merge_requests)/(\d+)/notes", f"sort order_by {_PAGES}", "list_notes"),
        ("GET", rf"{_HOME}/merge_requests", f"source_branch target_branch {_PAGES}", "list_requests"),
        (
            "POST",
            rf"{_ANY}/merge_requests",
            "source_branch target_branch title description target_project_id",
            "create",
        ),
        ("GET", rf"{_HOME}/merge_requests/(\d+)", "", "get_request"),
        ("PUT", rf"{_HOME}/merge_requests/(\d+)", "description", "update"),
        ("GET", rf"{_HOME}/pipelines", f"sha ref source {_PAGES}", "list_pipelines"),
        ("GET", rf"{_ANY}/repository/commits/(\w+)/statuses", f"ref stage {_PAGES}", "list_statuses"),
        ("GET", rf"{_ANY}/repository/commits/(\w+)", "", "get_commit"),
        ("GET", rf"{_ANY}/pipelines/(\d+)/jobs", f"scope {_PAGES}", "list_jobs"),
        ("GET", rf"{_ANY}/jobs/(\d+)/trace", "", "get_trace"),
    )
    stale = None  # the commit whose pipeline a merge request still names

    def set_up(self, stack, settings, port):
        own = f"{{api_host: '127.0.0.1:{port}', api_protocol: http, token: {TOKEN}}}"
        (file := settings / "config.yml").write_text(f"host: {self.host}\nhosts:\n  {self.host}: {own}\n")
        file.chmod(0o600)
        return {"GLAB_CONFIG_DIR": settings, "GLAB_SEND_TELEMETRY": "false", "GLAB_CHECK_UPDATE": "false"}

    def issue_url(self, number):
        return f"https://{self.host}/{HOME}/-/issues/{number}"

    def get_project(self, _, project):
        if project not in _PROJECTS:
            raise Refusal(404, "404 Project Not Found")
        return {"id": _PROJECTS[project]}

    def get_own_user(self, _):
        return _user("me")

    def get_user(self, _, number):
        return {**_user(PEOPLE[int(number)]), "bot": PEOPLE[int(number)] == "bot"}

    def get_member(self, _, number):
        if (name := PEOPLE[int(number)]) not in _ACCESS:
            raise Refusal(404, "404 Not found")
        return {**_user(name), "access_level": _ACCESS[name]}

    def get_issue(self, _, number):
        issue = self.found(self.issues, number)
        fields = {"web_url": self.issue_url(number), "title": issue.title, "description": issue.body or None}
        return {**fields, "state": _state(issue)}

    def list_notes(self, query, kind, number):
        notes = [{"id": 1, "author": _user("writer"), "body": "changed the description", "system": True}]
        for each in self.found(self.issues if kind == "issues" else self.requests, number).comments:
            on_a_line = {"position": {"new_path": each.path, "new_line": 1}, "resolved": each.resolved}
            fields = {"id": each.id, "author": _user(each.author), "body": each.text, "system": False}
            notes.append(fields | (on_a_line if each.path else {}))
        return self.page(notes if query.get("sort") == "asc" else notes[::-1], query)

    def list_requests(self, query):
        wanted = query["source_branch"], query["target_branch"]
        numbers = [number for number, each in reversed(self.requests.items()) if (each.branch, each.base) == wanted]
        return self.page([self.get_request({}, number) for number in numbers], query)

    def create(self, body, project):
        if body.get("target_project_id", _PROJECTS[project]) != _PROJECTS[HOME]:
            self.strays.append("a merge request into the fork")
        request = Thread(body["title"], "", project=project, branch=body["source_branch"], base=body["target_branch"])
        self._describe(request, body["description"])
        if not (0 < len(body["title"]) <= _TITLE_LIMIT and self.head(request) and self.tip(request.base)):
            raise Refusal(400, "400 Bad request")
        if not (number := self.open_request(request)):
            raise Refusal(409, ["Another open merge request already exists for this source branch"])
        return self.get_request({}, number)

    def update(self, body, number):
        self._describe(self.found(self.requests, number), body["description"])
        return self.get_request({}, number)

    def _describe(self, request, description):
        self.strays += [f"the quick action {action}" for action in re.findall(r"(?m)^/\w+", description)]
        request.body = description

    def get_request(self, _, number):
        request = self.found(self.requests, number)
        ran_on = self.stale or self.head(request)
        return {
            "iid": int(number),
            "web_url": f"https://{self.host}/{HOME}/-/merge_requests/{number}",
            "state": _state(request),
            "description": request.body,
            "author": _user("me"),
            "source_project_id": _PROJECTS[request.project],
            "sha": self.head(request),
            "has_conflicts": request.state == "open" and not self.trial_merge(request),
            "merge_commit_sha": request.merged_as,
            "head_pipeline": self._pipeline(ran_on, _merged_result(ran_on), request.project),
        }

    def list_pipelines(self, query):
        """With a schedule's and a tag's, which are no verdict on the commit."""
        commit, size = query.get("sha", "earlier"), query.pop("per_page")
        other = {"id": 1, "project_id": 1, "sha": commit, "status": "failed", "web_url": "", "source": "push"}
        rows = [{**other, "source": "schedule", "ref": "main"}, {**other, "ref": "v1.0"}]
        if self.ci(commit) if "sha" in query else self.has_run_ci:
            own = self._pipeline(commit, commit, HOME) if "sha" in query else other
            rows.append({**own, "source": "push", "ref": "main"})
        return self.page([row for row in rows if query.items() <= row.items()], {"per_page": size})

    def _pipeline(self, commit, sha, project):
        """Other services' statuses join the pipeline that ran on the commit itself, or else make one."""
        states = [self.ci(commit), *(self.reports(commit).values() if sha == commit else ())]
        if not (state := next((each for each in ("running", "failed") if each in states), states[0])):
            return None
        number = self.run_of(commit)
        url = f"https://{self.host}/{project}/-/pipelines/{number}"
        return {"id": number, "project_id": _PROJECTS[project], "sha": sha, "status": _STATUSES[state], "web_url": url}

    def list_statuses(self, query, project, sha):
        """Those of jobs too, of any pipeline on the commit."""
        if not self.git("rev-parse", "-q", "--verify", f"{sha}^{{commit}}", project=self.source, check=False):
            return []  # a merged result
        jobs = [("nightly", "failed", 1), *([("test", self.ci(sha), self.run_of(sha))] if self.ci(sha) else [])]
        others = [(name, state, self.run_of(sha)) for name, state in self.reports(sha).items()]
        rows = [
            {"id": number, "name": name, "status": _STATUSES[state], "pipeline_id": pipeline, "description": self.log}
            for number, (name, state, pipeline) in enumerate([*others, *([] if "stage" in query else jobs)])
        ]
        return self.page(rows, query)

    def _must_have_run_in(self, project):
        if project != str(_PROJECTS[self.source]):
            raise Refusal(404, "404 Not found")

    def get_commit(self, _, project, sha):
        self._must_have_run_in(project)
        return {"id": sha, "parent_ids": [self.tip("main"), _merged_result(sha)]}

    def list_jobs(self, query, project, pipeline):
        self._must_have_run_in(project)
        jobs = [{"id": 1, "name": "lint", "allow_failure": True}, {"id": 2, "name": "test", "allow_failure": False}]
        return self.page([{**job, "status": "failed"} for job in jobs], query)

    def get_trace(self, _, project, job):
        self._must_have_run_in(project)
        said = self.log if job == "2" else "This job may fail."
        return (
            f"section_start:1798761600:step_script\r\x1b[0K{said}\n\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m\n"
        )


def _merged_result(commit):
    """Another commit's name, from which this one's can be had again."""
    return commit[::-1]


def _user(name):
    return {"id": PEOPLE.index(name), "username": name}


def _state(thread):
    return "opened" if thread.state == "open" else thread.state
