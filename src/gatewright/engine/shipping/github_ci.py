"""CI on GitHub: the runs of Actions, and the statuses and check runs that other services put on a commit."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from gatewright.domain.sprint.forge import Check, CheckState
from gatewright.engine.shipping.addresses import Address
from gatewright.engine.shipping.api import PAGE, Api, Refused

_STATES: dict[str | None, CheckState] = {
    **dict.fromkeys(("success", "neutral"), "passed"),
    **dict.fromkeys(("failure", "timed_out", "error"), "failed"),
    "pending": "pending",
}
_TIME = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")
_ERROR = "##[error]"


class _Run(Struct):
    id: int
    name: str | None
    status: str | None
    conclusion: str | None
    html_url: str | None
    event: str = ""  # only a workflow's run has this and the next
    workflow_id: int = 0

    @property
    def state(self) -> CheckState:
        return _STATES.get(self.conclusion, "stopped") if self.status == "completed" else "pending"

    def read(self, path: str) -> Check:
        return Check(self.name or "a workflow", self.state, self.html_url or "", f"{path}/{self.id}")


class _App(Struct):
    slug: str = ""


class _Output(Struct):
    title: str | None = None
    summary: str | None = None
    text: str | None = None


class _CheckRun(_Run):
    app: _App | None = None
    output: _Output = field(default_factory=_Output)


class _Status(Struct):
    context: str
    state: str
    target_url: str | None = None
    description: str | None = None


class GitHubCI:
    def __init__(self, api: Api, source: Address, target: Address) -> None:
        self.api, self._source, self._target = api, f"repos/{source.path}", f"repos/{target.path}"

    def of_request(self, number: int, commit: str, branch: str) -> list[Check]:
        events = ("push", "pull_request", "pull_request_target")
        return self._checks(self._target, commit, branch, events, event="pull_request")

    def of_push(self, commit: str, branch: str) -> list[Check]:
        return self._checks(self._source, commit, branch, ("push", "pull_request"), event="push", branch=branch)

    def _checks(self, home: str, commit: str, pushed: str, events: tuple[str, ...], **usual: str) -> list[Check]:
        """Only `events` count: a schedule, a bot or a tag runs other work on the same commit.

        `usual` finds runs on other commits, which show that one is still to come for this.
        """
        path = f"{home}/actions/runs"
        runs = self.api.page(_Run, path, "workflow_runs", head_sha=commit, branch=pushed, per_page=PAGE)
        # The newest comes first, and replaces its workflow's earlier runs.
        newest = {(run.workflow_id, run.event): run for run in reversed(runs) if run.event in events}
        own = [run.read(path) for run in newest.values() if run.conclusion != "skipped"]
        others = self._of_others(f"{home}/commits/{commit}")
        if others and not own and any(self.api.page(_Run, path, "workflow_runs", **usual, per_page=1)):
            own = [Check("GitHub Actions", "pending")]
        return [*own, *others]

    def _of_others(self, commit: str) -> list[Check]:
        """A fine-grained token may be allowed to read Actions, and not these."""
        checks: list[Check] = []
        for kind, read in (("commit statuses", self._statuses), ("check runs", self._check_runs)):
            try:
                checks += read(commit)
            except Refused:
                checks.append(Check(kind, "hidden"))
        return checks

    def _statuses(self, commit: str) -> list[Check]:
        return [
            Check(each.context, _STATES.get(each.state, "stopped"), each.target_url or "", said=each.description or "")
            for each in self.api.every(_Status, f"{commit}/status", "statuses")
        ]

    def _check_runs(self, commit: str) -> list[Check]:
        """Each job of Actions is one too, whatever started it."""
        return [
            Check(run.name or "a check", run.state, run.html_url or "", said="\n".join(filter(None, said)))
            for run in self.api.every(_CheckRun, f"{commit}/check-runs", "check_runs")
            if run.conclusion not in ("skipped", "neutral") and run.app != _App("github-actions")
            for said in [(run.output.title, run.output.summary, run.output.text)]
        ]

    def failed_jobs(self, check: Check) -> Iterator[tuple[str, str]]:
        for job in self.api.every(_Run, f"{check.path}/jobs", "jobs"):
            if job.state == "failed":
                log = _TIME.sub("", self.api.log(f"{self._target}/actions/jobs/{job.id}/logs"))
                before, error, after = log.rpartition(_ERROR)  # what follows that line is the runner tidying up
                yield job.name or "a job", before + error + after.partition("\n")[0] if error else log
