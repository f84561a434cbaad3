"""The types and lint gates: the project's own tools, with the base's settings, report nothing new."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import one_line
from gatewright.gates.context import GateContext
from gatewright.gates.shared.novelty import new_findings
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.suites.suite import Suite
from gatewright.languages.protocol import Analyser, Purpose
from gatewright.languages.shared.analysing import PART_FAILED, NoReport, Stopped, is_idle_suppression
from gatewright.languages.syntax import squeezed
from gatewright.repo.redaction import scrubbed
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, NewToolMissing
from gatewright.workspace.trees import Tree


class _LeftOut(Exception):
    """Why a tool that the project has settings for is not run."""


def check_types(context: GateContext) -> GateResult:
    return _check(context, "types", "type checker")


def check_lint(context: GateContext) -> GateResult:
    return _check(context, "lint", "linter")


def _check(context: GateContext, purpose: Purpose, noun: str) -> GateResult:
    configured = [(suite, analyser) for suite in context.suites for analyser in suite.toolchain.analysers(purpose)]
    if not configured:
        return skipped(purpose, f"the project configures no {noun} that this gate knows")
    findings, tools, caveats, notes = [], [], list[str](), []
    for suite, analyser in configured:
        tree = analyser.settled(context.candidate)
        if tree.id != context.candidate.id:
            notes.append(f"The change edits the settings of {analyser.name}. They count from the next change on.")
        # A change to another project can break this one's types.
        paths = [*(file.path for file in context.changes), *(context.changed_around if purpose == "types" else ())]
        if not any(map(analyser.reads, paths)):
            continue
        try:
            if analyser.absence:
                raise _LeftOut(analyser.absence)
            context.progress(f"running {analyser.name}")
            findings += _worded(analyser, _new(context, suite, analyser, tree, caveats))
            tools.append(analyser.name)
        except _LeftOut as reason:
            caveats.append(f"{analyser.name} did not run: {reason}")
        except NewToolMissing:
            if context.change.task_type:  # landed, it would stop every later task of the sprint
                raise
            caveats.append(f"{analyser.name} did not run: the change brings it in, and it could not be installed")
    if not tools:
        return skipped(purpose, "; ".join(caveats) or "no code changed", caveats, notes)
    return conclude(
        purpose, findings, tool=", ".join(tools), metric=len(findings), threshold=0, caveats=caveats, notes=notes
    )


def _new(context: GateContext, suite: Suite, analyser: Analyser, tree: Tree, caveats: list[str]) -> list[Finding]:
    files = [file for file in context.changes if analyser.reads(file.path)]
    changed = {file.path for file in files if not file.deleted}

    def on_base() -> list[Finding] | None:
        try:
            old_paths = [file.old_path for file in files if file.old_path]
            return said_by(context, suite, analyser, analyser.settled(context.base), old_paths)
        except CannotRun:
            return None

    try:
        now = _of_the_change(context, suite, analyser, tree, sorted(changed), caveats)
    except CannotRun as error:
        if not analyser.is_enforced and on_base() is None:
            raise _LeftOut("no command of the project runs it, and it does not work on the base either") from None
        if isinstance(error, Stopped) and (own := [each for each in error.findings if each.file in changed]):
            return own
        if isinstance(error, NoReport) and any(file.old_path for file in files) and on_base() is None:
            raise NoReport(f"{analyser.name} does not work on the base either, so mend it there. {error}") from None
        raise
    if not (now := [finding for finding in now if not context.is_excluded(finding.file or "")]):
        return []
    # The change may be what makes the tool work, and then it answers only for its own files.
    before = on_base()
    caveats += _failed_parts(analyser, now, before)
    now = [each for each in now if each.rule != PART_FAILED]
    new = [each for each in now if each.file in changed] if before is None else new_findings(context, now, before)
    if tree.id != context.candidate.id:
        new = _without_those_of_old_settings(context, suite, analyser, tree, sorted(changed), now, new)
    # Nobody holds the project to a tool that no command runs and that the base fails.
    return new if before == [] or analyser.is_enforced else [replace(each, severity="warning") for each in new]


def _failed_parts(analyser: Analyser, now: list[Finding], before: list[Finding] | None) -> Iterator[str]:
    """Raises CannotRun for a run that worked on the base."""
    for part in (each for each in now if each.rule == PART_FAILED):
        if before is not None and not any(each.subject == part.subject for each in before):
            raise CannotRun(part.message)
        yield f"One run of {analyser.name} works on neither tree: {one_line(part.message, 300)}"


def _of_the_change(
    context: GateContext, suite: Suite, analyser: Analyser, tree: Tree, paths: list[str], caveats: list[str]
) -> list[Finding]:
    """A new version of a tool may refuse the old settings, and then only the change's own can judge."""
    try:
        return said_by(context, suite, analyser, tree, paths)
    except CannotRun as error:
        is_upgraded = suite.toolchain.dependencies(context.base) != suite.toolchain.dependencies(context.candidate)
        if isinstance(error, Stopped | NewToolMissing) or tree.id == context.candidate.id or not is_upgraded:
            raise
    findings = said_by(context, suite, analyser, context.candidate, paths)
    caveats.append(f"{analyser.name} no longer works with the base's settings, so the change's own were used.")
    return findings


def _without_those_of_old_settings(
    context: GateContext,
    suite: Suite,
    analyser: Analyser,
    tree: Tree,
    paths: list[str],
    now: list[Finding],
    findings: list[Finding],
) -> list[Finding]:
    """The change's own settings judge what can hide no fault: a needless suppression, layout, and old code.

    A linter's rule is about layout if it newly objects to a file that was only reformatted. It objects to old code
    where the change raises the language's version, which turns on rules that the base never had to meet.
    """
    harmless = set(filter(is_idle_suppression, findings))
    try:
        if findings and any(each.name == analyser.name for each in suite.toolchain.analysers("lint")):
            reformatted = {file.path for file in context.changes if _bare(file.old_text) == _bare(file.new_text)}
            layout = {each.rule for each in findings if each.file in reformatted}
            old_paths = [path for path in paths if path in context.base]
            of_old_code = said_by(context, suite, analyser, tree.taking(old_paths, context.base), old_paths)
            written = new_findings(context, now, of_old_code)
            harmless |= {each for each in findings if each.rule in layout or each not in written}
        said = said_by(context, suite, analyser, context.candidate, paths) if harmless else []
    except CannotRun:
        return findings
    still = {(each.place, each.rule) for each in said}
    return [each for each in findings if each not in harmless or (each.place, each.rule) in still]


def _bare(code: str) -> str:
    return squeezed(code).replace("(", "").replace(")", "")


def _worded(analyser: Analyser, findings: Sequence[Finding]) -> list[Finding]:
    return [
        replace(
            finding,
            rule=f"{analyser.name.replace(' ', '-')}/{finding.rule}",
            message=f"{one_line(finding.message, 500).rstrip('.')}. Correct it, so that {analyser.name} accepts it.",
        )
        for finding in findings
    ]


def said_by(context: GateContext, suite: Suite, analyser: Analyser, tree: Tree, paths: Sequence[str]) -> list[Finding]:
    key = digest("analysis", analyser.name, analyser.identity, tree.id, paths, suite.surroundings)
    if (findings := context.cache.get(key, list[Finding])) is None:
        with suite.session(tree) as session:
            findings = [scrubbed(each, context.project.secrets) for each in analyser.run(session.checkout, paths)]
        if not any(each.rule == PART_FAILED for each in findings):
            context.cache.put(key, findings)
    return findings
