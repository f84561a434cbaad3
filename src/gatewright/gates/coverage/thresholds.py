"""Thresholds that only the project's own coverage tool can judge. What the base met, the change must meet."""

import re

from gatewright.domain.report import Finding
from gatewright.gates.context import GateContext
from gatewright.gates.suites.suite import Suite
from gatewright.workspace import services
from gatewright.workspace.cache import digest
from gatewright.workspace.trees import Tree

_FIGURE = re.compile(r"[\d.]+")


def newly_missed(context: GateContext) -> tuple[list[Finding], list[str]]:
    """The findings, and the caveats."""
    findings, caveats = list[Finding](), list[str]()
    for suite in (suite for suite in context.suites if not suite.unaffected):
        if (missed := _missed(context, suite, context.candidate)) is None:
            caveats.append("The project's own test command fails, so its thresholds of coverage were not checked.")
        elif missed:
            before = {_FIGURE.sub("", said) for said in _missed(context, suite, context.base) or ()}
            findings += (_finding(said) for said in missed if _FIGURE.sub("", said) not in before)
    return findings, caveats


def _finding(said: str) -> Finding:
    message = f"The project's own test command now fails: {said.rstrip('.')}. Test what the change left out."
    return Finding(rule="total-coverage", message=message, subject=_FIGURE.sub("", said))


def _missed(context: GateContext, suite: Suite, tree: Tree) -> list[str] | None:
    if not suite.toolchain.has_thresholds(tree):
        return []
    key = digest("thresholds", tree.id, suite.surroundings)
    if (missed := context.cache.get(key, list[str])) is None:
        context.progress("running the project's own coverage tool")
        with context.checkout(tree) as checkout, services.turn(context.project, checkout):
            missed = suite.toolchain.missed_thresholds(checkout, suite.patience())
        if missed is not None:
            context.cache.put(key, missed)
    return missed
