"""The steps that judge trees."""

from gatewright.domain import events as e
from gatewright.domain import steps as s
from gatewright.domain.errors import UsageError
from gatewright.domain.report import Change, Status
from gatewright.domain.rules import Events
from gatewright.engine.formats.agent import findings_for_agent
from gatewright.engine.workshop import Workshop
from gatewright.gates.runner import baseline


def isolate(shop: Workshop, step: s.Isolate) -> Events:
    report = baseline(shop.repo, step.base.commit, shop.settings.policy, lambda text: shop.progress("", text))
    yield e.Isolated(shop.without_secrets(report))


def judged(shop: Workshop, task: str, change: Change, landed: str | None = None) -> e.Judged:
    report = shop.judge(change, task)
    # If the base cannot be judged either, no coder can mend it, and no attempt is used.
    if (
        report.verdict is Status.ERROR
        and (base := baseline(shop.repo, landed or change.base, shop.settings.policy)).verdict is Status.ERROR
    ):
        raise UsageError(f"the gates cannot run, with or without this change.\n{findings_for_agent(base)}")
    return e.Judged(task, report, findings_for_agent(report))


def judge(shop: Workshop, step: s.Judge) -> Events:
    yield judged(shop, step.task, step.change)
