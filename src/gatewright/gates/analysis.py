"""The types and lint gates: the project's own tools, with the base's settings, report nothing new."""

from collections.abc import Sequence

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import one_line
from gatewright.gates.cache import digest
from gatewright.gates.case import Case
from gatewright.gates.novelty import new_findings
from gatewright.gates.project import CannotRun, NewToolMissing
from gatewright.gates.results import conclude, skipped
from gatewright.gates.suite import Suite
from gatewright.gates.toolchains.protocol import Analyser, Purpose
from gatewright.gates.trees import Tree
from gatewright.repo.redaction import scrubbed


def check_types(case: Case) -> GateResult:
    return _check(case, "types", "type checker")


def check_lint(case: Case) -> GateResult:
    return _check(case, "lint", "linter")


def _check(case: Case, purpose: Purpose, noun: str) -> GateResult:
    configured = [(suite, analyser) for suite in case.suites for analyser in suite.toolchain.analysers(purpose)]
    if not configured:
        return skipped(purpose, f"the project configures no {noun}")
    findings, tools, reason = [], [], "no code changed"
    for suite, analyser in configured:
        tree = analyser.settled(case.candidate)
        if tree.id != case.candidate.id:
            case.notes.append(f"The change edits the settings of {analyser.name}. They count from the next change on.")
        if not any(analyser.reads(file.path) for file in case.changes):
            continue
        case.progress(f"running {analyser.name}")
        try:
            findings += _new(case, suite, analyser, tree)
            tools.append(analyser.name)
        except NewToolMissing:
            if case.change.task_type:  # landed, it would stop every later task of the sprint
                raise
            reason = f"the change brings in {analyser.name}, which is not installed; install it for the next change"
            case.notes.append(f"{analyser.name} did not run: {reason}.")
    if not tools:
        return skipped(purpose, reason)
    return conclude(purpose, findings, tool=", ".join(tools), metric=len(findings), threshold=0)


def _new(case: Case, suite: Suite, analyser: Analyser, tree: Tree) -> list[Finding]:
    files = [file for file in case.changes if analyser.reads(file.path)]
    now = said_by(case, suite, analyser, tree, [file.path for file in files if not file.deleted])
    if not (now := [finding for finding in now if not case.is_excluded(finding.file or "")]):
        return []
    old_paths = [file.old_path for file in files if file.old_path]
    try:
        before = said_by(case, suite, analyser, analyser.settled(case.base), old_paths)
    except CannotRun:  # the change may be what makes the tool work, so it answers only for its own files
        changed = {file.path for file in files}
        before, now = [], [finding for finding in now if finding.file in changed]
    return [
        replace(
            finding,
            rule=f"{analyser.name.replace(' ', '-')}/{finding.rule}",
            message=f"{one_line(finding.message, 500).rstrip('.')}. Correct it, so that {analyser.name} accepts it.",
        )
        for finding in new_findings(case, now, before)
    ]


def said_by(case: Case, suite: Suite, analyser: Analyser, tree: Tree, paths: Sequence[str]) -> list[Finding]:
    key = digest("analysis", analyser.name, tree.id, paths, suite.surroundings)
    if (findings := case.cache.get(key, list[Finding])) is None:
        with suite.lab(tree) as lab:
            findings = [scrubbed(each, case.project.secrets) for each in analyser.run(lab.site, paths)]
        case.cache.put(key, findings)
    return findings
