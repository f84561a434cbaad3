"""What the person asked `run` for: a request, a spec, a plan in prose or an issue."""

from functools import partial
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from gatewright.agents.keys import secret_values
from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Criterion, Requirement, Spec, TaskType
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.forge import Issue
from gatewright.domain.sprint.gateways import INSPECTION
from gatewright.engine.setup.configuration import read_settings
from gatewright.engine.sprint import given_plan
from gatewright.repo.git import Repo
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import secrets_around
from gatewright.specs.reader import OnlyProse, read_spec

REQUEST_LIMIT = 100_000


class Order(Struct, frozen=True, kw_only=True):
    request: str = ""
    spec: Path | None = None
    issue: str | None = None
    base: str | None = None
    type: TaskType | None = None
    tier: int | None = None
    ticket: str = ""
    is_confirmed: bool = False  # beforehand, whatever the planner makes of it
    by_agent: bool = False  # a host's model passed it on, and may have chosen the tier itself
    options: e.Options = field(default_factory=e.Options)

    @property
    def is_triaged(self) -> bool:
        return self.type is not None or self.tier is not None

    @property
    def is_light(self) -> bool:
        return self.tier == 0 and not self.by_agent


def read_open_spec(repo: Repo, tree: str, path: Path) -> Spec:
    if not (spec := read_spec(path)).requirements:
        raise UsageError("nothing is left to do: every item is ticked.", "untick what must be built.", file=str(path))
    return given_plan.with_documents(repo, tree, spec, _redactor(repo))


def issue_of(repo: Repo, order: Order) -> tuple[Issue | None, list[str]]:
    if order.issue is None:
        return None, []
    from gatewright.engine.shipping.issues import read_issue

    return read_issue(repo, read_settings(repo).land, order.issue, _redactor(repo))


def _redactor(repo: Repo) -> given_plan.Redact:
    settings = read_settings(repo)
    secrets = secret_values(settings.agents.values()) | secrets_around(repo.project, settings.environment.copy)
    return partial(redacted, secrets=secrets)


def what_to_build(
    repo: Repo, base: e.Tip, order: Order, issue: Issue | None
) -> tuple[Order, Spec | None, given_plan.Prose | None]:
    """A text with no tasks is the planner's brief, or else the request that the person has triaged."""
    if not order.spec:
        return order, _as_one_task(order, issue), None
    try:
        spec = read_open_spec(repo, base.tree, order.spec)
    except OnlyProse as found:
        prose = given_plan.as_prose(repo, base.tree, found.document, _redactor(repo))
        order = replace(order, request=order.request.strip() or prose.title)
        if order.is_triaged:
            order = replace(order, request=f"{order.request}\n\n{prose.text}")
        else:
            prose.notes.append(f"{found.document.file} holds no list of tasks, so the planner makes one of it.")
        return order, _as_one_task(order, issue), prose
    if order.is_triaged and (order.type or not order.is_light):
        raise UsageError("--type and --tier triage a request, not a spec.", "set `type` and `tier` in the spec.")
    return order, spec, None


def _as_one_task(order: Order, issue: Issue | None) -> Spec | None:
    if not order.request.strip():
        raise UsageError(
            "there is nothing to build.", 'say what you want, as in `gatewright run "add ..."`, or give --spec PATH.'
        )
    if len(order.request) > REQUEST_LIMIT:
        raise UsageError(f"the request is longer than {REQUEST_LIMIT:,} characters.", "write a spec, and give --spec.")
    if not order.is_triaged or order.tier == INSPECTION:
        return None
    request = order.request.encode(errors="replace").decode().strip()
    by_hand = Criterion("AC-001-01", request, manual=True)
    tier = 1 if order.tier is None else order.tier
    described = f"{request}\n\n{issue.material}" if issue else request
    return Spec("request", (Requirement("REQ-001", described, (by_hand,), order.type or "feature", tier),))
