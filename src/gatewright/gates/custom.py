"""A gate that the project adds: a command, with an optional SARIF or JUnit report."""

import posixpath
import re
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.policy import CustomGate
from gatewright.domain.report import Finding, GateResult
from gatewright.gates import services
from gatewright.gates.case import Case
from gatewright.gates.novelty import new_findings
from gatewright.gates.project import CannotRun, Site
from gatewright.gates.reports import BadReport
from gatewright.gates.results import conclude
from gatewright.gates.runs import Result
from gatewright.gates.trees import Tree
from gatewright.repo.process import NOT_FOUND, Outcome

_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|ruby|perl")
_CRASH = re.compile(r"^(Traceback \(most recent|panic: |Exception in thread|Node\.js v\d)|' panicked at ", re.MULTILINE)
_NOT_EXECUTABLE, _FIRST_SIGNAL = 126, 128
_UNEXPLAINED = "exit-status"


class _Run(NamedTuple):
    code: int
    findings: list[Finding]


def check(case: Case, name: str, settings: CustomGate) -> GateResult:
    words = settings.command.split() if isinstance(settings.command, str) else settings.command
    case.progress(f"running {name}")
    findings = _new(case, name, settings, case.candidate)
    # The change does not set its own rules, so a script that it edits must also pass as the base has it.
    script = posixpath.normpath(words[1 if len(words) > 1 and _INTERPRETER.fullmatch(words[0]) else 0]) if words else ""
    if not findings and script in case.base and case.base.entries[script] != case.candidate.entries.get(script):
        case.notes.append(f"The change edits {script}, the script of {name}. The base's version was run too.")
        findings = _new(case, name, settings, case.candidate.taking([script], case.base))
    findings = [replace(finding, rule=f"{name.replace(':', '/')}/{finding.rule}") for finding in findings]
    return conclude(name, findings, tool=words[0] if words else None)


def _new(case: Case, name: str, settings: CustomGate, tree: Tree) -> list[Finding]:
    now = _run(case, name, settings, tree)
    findings = [each for each in now.findings if not case.is_excluded(each.file or "")]
    # An exit status cannot show that nothing grew worse, so one that no report explains is never excused.
    if not now.findings or any(each.rule == _UNEXPLAINED for each in findings):
        return findings
    try:
        before = _run(case, name, settings, case.base)
    except CannotRun:
        return findings
    new = new_findings(case, findings, [each for each in before.findings if each.rule != _UNEXPLAINED])
    is_excluded = len(findings) < len(now.findings)
    # A status may count the findings, and so fall. If it rises with nothing new to show, the report is not whole.
    if now.code > before.code and not any(each.blocks for each in new) and not ((new or is_excluded) and now.code == 1):
        message = f"{name} exited with {now.code}, and with {before.code} on the base, and its report does not say why."
        new.append(Finding(rule=_UNEXPLAINED, message=f"{message} Run it, and mend what it says.", subject=name))
    return new


def _run(case: Case, name: str, settings: CustomGate, tree: Tree) -> _Run:
    with case.site(tree) as site, services.turn(case.repo, case.policy.environment, site):
        if settings.report:
            if not (inside := site.relative(str((site.folder / settings.report).resolve()))):
                raise CannotRun(f"Its `report`, {settings.report}, lies outside the project. Give a path inside it.")
            (site.folder / inside).unlink(missing_ok=True)
            (site.folder / inside).parent.mkdir(parents=True, exist_ok=True)
        outcome = site.run(settings.command, timeout=settings.timeout)
        if not outcome.ok:
            services.ensure_ready(case.repo, case.policy.environment)
        if outcome.timed_out:
            raise CannotRun(f"It was stopped after {settings.timeout:g} s. Make it end, or raise its `timeout`.")
        if outcome.code == NOT_FOUND:
            raise CannotRun(f"Its command was not found ({outcome.tail(200)}). Install it, or correct `command`.")
        if not 0 <= outcome.code < _FIRST_SIGNAL or outcome.code == _NOT_EXECUTABLE:
            raise CannotRun(f"It was killed, or could not start (exit {outcome.code}: {outcome.tail(300)}). Mend that.")
        findings = _reported(site, settings.report, outcome) if settings.report else []
    if not outcome.ok and not _explains(findings, outcome):
        message = f"{name} exited with {outcome.code}. Mend what it reports."
        findings.append(Finding(rule=_UNEXPLAINED, message=message, subject=name, detail=outcome.tail()))
    return _Run(outcome.code, findings)


def _explains(findings: list[Finding], outcome: Outcome) -> bool:
    """Whether the report accounts for a failing status. Some tools exit with 1 for warnings alone."""
    if _CRASH.search(outcome.stderr) and not any(each.rule == "failing" for each in findings):
        return False
    return any(each.blocks for each in findings) or (
        bool(findings) and outcome.code == 1 and not outcome.stderr.strip()
    )


def _reported(site: Site, report: str, outcome: Outcome) -> list[Finding]:
    from gatewright.gates.reports.junit import read_junit
    from gatewright.gates.reports.sarif import read_sarif

    try:
        data = (site.folder / report).read_bytes()
        if not data.decode("utf-8-sig", errors="replace").lstrip().startswith("<"):
            return read_sarif(data, site.relative)
        if not (tests := read_junit(data, site.relative)):
            raise BadReport("it holds no test")
    except (OSError, BadReport) as error:
        why = "it was not written" if isinstance(error, OSError) else error
        raise CannotRun(
            f"{report} cannot be read: {why}. Make the command write SARIF or JUnit XML there. {outcome.tail(300)}"
        ) from None
    return [
        Finding(
            rule="failing",
            message=f"{test.id} fails. Make it pass.",
            file=test.file,
            line=test.line,
            subject=test.id,
            detail=test.message,
        )
        for test in tests
        if test.result is Result.FAILED
    ]
