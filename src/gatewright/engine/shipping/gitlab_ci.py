"""CI on GitLab: the pipeline, and the statuses that other services put on a commit."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.sprint.forge import Check, CheckState, ci_state
from gatewright.engine.shipping.api import Api, Refused

_STATES: dict[str, CheckState] = {"success": "passed", "failed": "failed", "canceled": "stopped", "manual": "stopped"}
_SECTION = re.compile(r"section_(start|end):\d+:\S+\r")


class _Commit(Struct):
    parent_ids: list[str]


class _Pipeline(Struct):
    id: int
    project_id: int
    sha: str
    status: str
    web_url: str

    @property
    def project(self) -> str:
        return f"projects/{self.project_id}"


class _Job(Struct):
    """Or another service's status."""

    id: int
    name: str
    status: str
    allow_failure: bool = False
    pipeline_id: int | None = None
    target_url: str | None = None
    description: str | None = None

    @property
    def counts(self) -> bool:
        return not self.allow_failure and self.status != "skipped"

    def read(self) -> Check:
        return Check(self.name, _STATES.get(self.status, "pending"), self.target_url or "", said=self.description or "")


class _MergeRequest(Struct):
    head_pipeline: _Pipeline | None = None


class GitLabCI:
    def __init__(self, api: Api, source: str, requests: str) -> None:
        """Both are paths in the API."""
        self.api, self._source, self._requests = api, source, requests

    def of_request(self, number: int, commit: str, branch: str) -> list[Check]:
        """A pipeline for merged results runs on a merge of the commit. After a push, the old one is named a while."""
        if not (pipeline := self.api.get(_MergeRequest, f"{self._requests}/{number}").head_pipeline):
            return []
        ran_on = _commit(pipeline.project, pipeline.sha)
        if pipeline.sha == commit:
            return self._checks(ran_on, pipeline)
        if commit not in self.api.get(_Commit, ran_on).parent_ids[1:]:
            return []
        return [*self._checks(ran_on, pipeline), *self._checks(_commit(self._source, commit), None)]

    def of_push(self, commit: str, branch: str) -> list[Check]:
        pipeline = self._last_pushed(ref=branch, sha=commit)
        checks = self._checks(_commit(self._source, commit), pipeline, ref=branch)
        is_to_come = checks and not pipeline and self._last_pushed(ref=branch)
        return [Check("GitLab CI", "pending"), *checks] if is_to_come else checks

    def _last_pushed(self, **query: str) -> _Pipeline | None:
        found = self.api.get(list[_Pipeline], f"{self._source}/pipelines", **query, source="push", per_page=1)
        return next(iter(found), None)

    def _checks(self, commit: str, pipeline: _Pipeline | None, **query: str) -> list[Check]:
        own = []
        if pipeline and pipeline.status != "skipped":
            state, path = _STATES.get(pipeline.status, "pending"), f"{pipeline.project}/pipelines/{pipeline.id}"
            own = [Check(f"pipeline {pipeline.id}", state, pipeline.web_url, path)]
        try:
            others = self.api.every(_Job, f"{commit}/statuses", **query, stage="external")
        except Refused:
            return [*own, Check("commit statuses", "hidden")]
        if pipeline and own and any(each.pipeline_id == pipeline.id for each in others):
            # GitLab adds them to the pipeline, whose own result must then be worked out from its jobs.
            jobs = (each for each in self.api.every(_Job, f"{commit}/statuses") if each.pipeline_id == pipeline.id)
            alone = ci_state([each.read() for each in jobs if each.counts and each.id not in {o.id for o in others}])
            own = [replace(own[0], state=alone)] if alone else []
        newest = {each.name: each for each in sorted(others, key=lambda each: each.id)}
        return [*own, *(each.read() for each in newest.values() if each.counts)]

    def failed_jobs(self, check: Check) -> Iterator[tuple[str, str]]:
        project = check.path.rpartition("/pipelines/")[0]
        for job in self.api.every(_Job, f"{check.path}/jobs", scope="failed"):
            if job.counts:
                yield job.name, _SECTION.sub("", self.api.log(f"{project}/jobs/{job.id}/trace"))


def _commit(project: str, sha: str) -> str:
    return f"{project}/repository/commits/{quote(sha, safe='')}"
