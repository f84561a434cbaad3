"""The steps that judge trees."""

from gatewright.domain import events as e
from gatewright.domain import steps as s
from gatewright.domain.budget import duration
from gatewright.domain.errors import UsageError
from gatewright.domain.report import Change, Report, Status
from gatewright.domain.rules import Events
from gatewright.domain.text import one_line
from gatewright.engine.formats.agent import findings_for_agent
from gatewright.engine.workshop import Workshop
from gatewright.gates.runner import baseline
from gatewright.gates.services import NotReady
from gatewright.repo import process

_WAITS = (5, 15)


def isolate(shop: Workshop, step: s.Isolate) -> Events:
    report = baseline(shop.repo, step.base.commit, shop.settings.policy, lambda text: shop.progress("", text))
    yield e.Isolated(shop.without_secrets(report))


def judged(shop: Workshop, task: str, change: Change, landed: str | None = None) -> e.Judged:
    report = _judged_in_spite_of_the_machine(shop, task, change)
    # If the base cannot be judged either, no coder can mend it, and no attempt is used.
    if (
        report.verdict is Status.ERROR
        and (base := baseline(shop.repo, landed or change.base, shop.settings.policy)).verdict is Status.ERROR
    ):
        raise UsageError(f"the gates cannot run, with or without this change.\n{findings_for_agent(base)}")
    return e.Judged(task, report, findings_for_agent(report))


def _judged_in_spite_of_the_machine(shop: Workshop, task: str, change: Change) -> Report:
    """A busy port or an outage is waited for a little, and then pauses the sprint. It uses no attempt."""
    waits = iter(_WAITS)
    while trouble := _outside_trouble(report := shop.judge(change, task)):
        if (seconds := next(waits, None)) is None or shop.should_stop():
            raise NotReady(f"{trouble}\nNo attempt was used.")
        shop.progress(task, f"waiting {duration(seconds)}: {one_line(trouble, 200)}")
        process.wait(seconds)
    return report


def _outside_trouble(report: Report) -> str:
    if report.verdict is not Status.ERROR:
        return ""
    from gatewright.gates.excuses import NOT_THE_CHANGE

    findings = (finding for gate in report.gates for finding in gate.findings)
    return next((finding.message for finding in findings if finding.rule == NOT_THE_CHANGE), "")


def judge(shop: Workshop, step: s.Judge) -> Events:
    yield judged(shop, step.task, step.change)
