"""What the type checkers and linters of all languages share."""

import re
from collections.abc import Callable, Mapping, Sequence

from gatewright.domain.report import Finding
from gatewright.domain.text import ending
from gatewright.repo.process import NOT_FOUND, Outcome
from gatewright.workspace.project import CannotRun, Checkout

SECONDS = 900
PART_FAILED = "part-failed"
_IDLE_SUPPRESSION = re.compile(
    r"(?i)\b(unused|unnecessary|useless)\b.{0,25}(ignore|noqa|nolint|disable|expect-error|suppress)|suppressions/unused"
)
_FRAMES = re.compile(r"^\s+at \S.*\n?", re.MULTILINE)


class Stopped(CannotRun):
    """The tool checked nothing because of these findings, such as a syntax error. The base cannot excuse them."""

    def __init__(self, tool: str, findings: Sequence[Finding]) -> None:
        first = findings[0]
        super().__init__(f"{tool} checks nothing until this is mended: {first.place}: {first.rule} {first.message}")
        self.findings = findings


def in_parts(
    parts: Mapping[str, Callable[[], list[Finding]]], may_fail: Callable[[str, CannotRun], bool]
) -> list[Finding]:
    """A tool's several runs. While another works, one that does not leaves a mark, for the base's to excuse."""
    findings, failed = list[Finding](), list[CannotRun]()
    for name, run in parts.items():
        try:
            known = set(findings)
            findings += [each for each in run() if each not in known]
        except CannotRun as error:
            if not may_fail(name, error):
                raise
            failed.append(error)
            findings.append(Finding(rule=PART_FAILED, message=str(error), subject=name))
    if failed and len(failed) == len(parts):
        raise failed[0]
    return findings


def is_idle_suppression(finding: Finding) -> bool:
    """Whether a tool says that a comment silences nothing."""
    return bool(_IDLE_SUPPRESSION.search(f"{finding.rule} {finding.message}"))


class NoReport(CannotRun):
    """The tool started, and gave up."""


def ended_by_itself(outcome: Outcome, highest: int = 1) -> bool:
    """With a status that means "clean" or "found something", and a whole report."""
    return 0 <= outcome.code <= highest and not outcome.timed_out and not outcome.truncated


def no_report(tool: str, outcome: Outcome, checkout: Checkout) -> CannotRun:
    if outcome.code == NOT_FOUND:
        return CannotRun(f"{tool} is not installed. Add it to the project's dependencies, and install them.")
    how = f"was stopped after {SECONDS} s" if outcome.timed_out else f"exited with {outcome.code}"
    said = ending(_FRAMES.sub("", outcome.tail(8000)), 800).replace(f"{checkout.folder}/", "")
    return NoReport(f"{tool} {how} and left no whole report. Run it yourself, and mend this: {said}")
