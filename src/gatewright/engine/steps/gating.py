"""The steps that judge trees."""

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Change, Report, Status
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.budget import duration
from gatewright.domain.text import one_line
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.ticking import ticked
from gatewright.gates.runner import baseline
from gatewright.repo import process
from gatewright.repo.redaction import scrubbed
from gatewright.workspace.services import NotReady

_WAITS = (5, 15)


def isolate(context: StepContext, step: s.Isolate) -> Events:
    policy, threads = context.settings.policy, context.settings.limits.gates
    report = baseline(context.repo, step.base.commit, policy, lambda text: context.progress("", text), threads)
    yield e.Isolated(scrubbed(report, context.secrets))


def judged(context: StepContext, task: str, change: Change, landed: str | None = None) -> e.Judged:
    report = _judged_in_spite_of_the_machine(context, task, change)
    # If the base cannot be judged either, no coder can mend it, and no attempt is used.
    if (
        report.verdict is Status.ERROR
        and (base := baseline(context.repo, landed or change.base, context.settings.policy)).verdict is Status.ERROR
    ):
        raise UsageError(f"the gates cannot run, with or without this change.\n{findings_for_agent(base)}")
    return e.Judged(task, report, findings_for_agent(report))


def _judged_in_spite_of_the_machine(context: StepContext, task: str, change: Change) -> Report:
    """A busy port or an outage is waited for a little, and then pauses the sprint. It uses no attempt."""
    waits = iter(_WAITS)
    while trouble := _outside_trouble(report := context.judge(change, task)):
        if (seconds := next(waits, None)) is None or context.should_stop():
            raise NotReady(f"{trouble}\nNo attempt was used.")
        context.waits(task, f"waiting {duration(seconds)}: {one_line(trouble, 200)}")
        process.wait(seconds)
    return report


def _outside_trouble(report: Report) -> str:
    if report.verdict is not Status.ERROR:
        return ""
    from gatewright.gates.suites.excuses import NOT_THE_CHANGE

    findings = (finding for gate in report.gates for finding in gate.findings)
    return next((finding.message for finding in findings if finding.rule == NOT_THE_CHANGE), "")


def judge(context: StepContext, step: s.Judge) -> Events:
    candidate = ticked(context.repo, step.change.candidate, step.ticks)
    yield judged(context, step.task, replace(step.change, candidate=candidate))
