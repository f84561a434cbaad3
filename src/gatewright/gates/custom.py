"""A gate that the project adds: a command, with an optional SARIF or JUnit report."""

import posixpath
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.settings.gates import CustomGate
from gatewright.gates.context import GateContext
from gatewright.gates.shared.novelty import new_findings
from gatewright.gates.shared.results import conclude
from gatewright.gates.suites.excuses import about
from gatewright.languages.reports import BadReport
from gatewright.languages.reports.junit import read_junit
from gatewright.languages.reports.sarif import read_sarif
from gatewright.languages.runs import Result
from gatewright.languages.shared import shell
from gatewright.languages.shared.failures import CRASH
from gatewright.repo.process import NOT_FOUND, Outcome
from gatewright.workspace import services
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

_NOT_EXECUTABLE, _FIRST_SIGNAL = 126, 128
_UNEXPLAINED = "exit-status"


class _Run(NamedTuple):
    code: int
    findings: list[Finding]


def check(context: GateContext, name: str, settings: CustomGate) -> GateResult:
    words = settings.command.split() if isinstance(settings.command, str) else settings.command
    context.progress(f"running {name}")
    findings = _new(context, name, settings, context.candidate)
    # The change does not set its own rules, so a script that it edits must also pass as the base has it.
    script, notes = posixpath.normpath(next(iter(shell.started(words)), "")), []
    if not findings and script in context.base and not context.is_unchanged(script):
        notes.append(f"The change edits {script}, the script of {name}. The base's version was run too.")
        findings = _new(context, name, settings, context.candidate.taking([script], context.base))
    findings = [replace(finding, rule=f"{name.replace(':', '/')}/{finding.rule}") for finding in findings]
    return conclude(name, findings, tool=words[0] if words else None, notes=notes)


def _new(context: GateContext, name: str, settings: CustomGate, tree: Tree) -> list[Finding]:
    now = _run(context, name, settings, tree)
    findings = [each for each in now.findings if not context.is_excluded(each.file or "")]
    # An exit status cannot show that nothing grew worse, so one that no report explains is never excused.
    if not now.findings or any(each.rule == _UNEXPLAINED for each in findings):
        return findings
    try:
        before = _run(context, name, settings, context.base)
    except CannotRun:
        return findings
    new = new_findings(context, findings, [each for each in before.findings if each.rule != _UNEXPLAINED])
    is_excluded = len(findings) < len(now.findings)
    # A status may count the findings, and so fall. If it rises with nothing new to show, the report is not whole.
    if now.code > before.code and not any(each.blocks for each in new) and not ((new or is_excluded) and now.code == 1):
        message = f"{name} exited with {now.code}, and with {before.code} on the base, and its report does not say why."
        new.append(Finding(rule=_UNEXPLAINED, message=f"{message} Run it, and mend what it says.", subject=name))
    return new


def _run(context: GateContext, name: str, settings: CustomGate, tree: Tree) -> _Run:
    with context.checkout(tree) as checkout, services.turn(context.project, checkout):
        if settings.report:
            if not (inside := checkout.relative(str((checkout.folder / settings.report).resolve()))):
                raise CannotRun(f"Its `report`, {settings.report}, lies outside the project. Give a path inside it.")
            (checkout.folder / inside).unlink(missing_ok=True)
            (checkout.folder / inside).parent.mkdir(parents=True, exist_ok=True)
        outcome = checkout.run(settings.command, timeout=settings.timeout)
        if not outcome.ok:
            services.ensure_ready(context.repo, context.policy.environment)
        if outcome.timed_out:
            raise CannotRun(f"It was stopped after {settings.timeout:g} s. Make it end, or raise its `timeout`.")
        if outcome.code == NOT_FOUND:
            raise CannotRun(f"Its command was not found ({outcome.tail(200)}). Install it, or correct `command`.")
        if not 0 <= outcome.code < _FIRST_SIGNAL or outcome.code == _NOT_EXECUTABLE:
            raise CannotRun(f"It was killed, or could not start (exit {outcome.code}: {outcome.tail(300)}). Mend that.")
        findings = _reported(checkout, settings.report, outcome) if settings.report else []
    if not outcome.ok and not _explains(findings, outcome):
        message = f"{name} exited with {outcome.code}. Mend what it reports."
        findings.append(Finding(rule=_UNEXPLAINED, message=message, subject=name, detail=outcome.tail()))
    return _Run(outcome.code, findings)


def _explains(findings: list[Finding], outcome: Outcome) -> bool:
    """Whether the report accounts for a failing status. Some tools exit with 1 for warnings alone."""
    if CRASH.search(outcome.stderr) and not any(each.rule == "failing" for each in findings):
        return False
    return any(each.blocks for each in findings) or (
        bool(findings) and outcome.code == 1 and not outcome.stderr.strip()
    )


def _reported(checkout: Checkout, report: str, outcome: Outcome) -> list[Finding]:
    try:
        data = (checkout.folder / report).read_bytes()
        if not data.decode("utf-8-sig", errors="replace").lstrip().startswith("<"):
            return read_sarif(data, checkout.relative)
        if not (tests := read_junit(data, checkout.relative)):
            raise BadReport("it holds no test")
    except (OSError, BadReport) as error:
        why = "it was not written" if isinstance(error, OSError) else error
        raise CannotRun(
            f"{report} cannot be read: {why}. Make the command write SARIF or JUnit XML there. {outcome.tail(300)}"
        ) from None
    return [about(test, "failing", f"{test.id} fails. Make it pass.") for test in tests if test.result is Result.FAILED]
