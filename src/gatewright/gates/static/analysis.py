"""The types and lint gates: the project's own tools, with the base's settings, report nothing new."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import PurePosixPath

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import listed, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import mentions
from gatewright.gates.shared.novelty import new_findings
from gatewright.gates.shared.restated import Comparison
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.suites.suite import Suite
from gatewright.languages.protocol import Analyser, Purpose, Role
from gatewright.languages.shared.analysing import PART_FAILED, NoReport, Stopped, is_idle_suppression
from gatewright.languages.shared.task_files import is_run_by_project
from gatewright.languages.syntax import squeezed
from gatewright.repo.redaction import scrubbed
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, NewToolMissing
from gatewright.workspace.trees import Tree

_FOR_SHOW = re.compile(r"(?<![a-z])(example|sample|demo|doc|benchmark|fixture)s?/")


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
        analysis = _Analysis(context, suite, analyser, caveats)
        if analysis.edits_settings:
            notes.append(f"The change edits the settings of {analyser.name}. They count from the next change on.")
        # A change to another project can break this one's types.
        paths = [*(file.path for file in context.changes), *(context.changed_around if purpose == "types" else ())]
        if not any(map(analyser.reads, paths)):
            continue
        try:
            if analyser.absence:
                raise _LeftOut(analyser.absence)
            context.progress(f"running {analyser.name}")
            successors = _successors(context, analyser, [each for _, each in configured])
            findings += _worded(analyser, analysis.on_new_code(successors) if successors else analysis.findings())
            tools.append(analyser.name)
        except _LeftOut as left_out:
            caveats.append(f"{analyser.name} did not run: {left_out}")
        except NewToolMissing:
            if context.change.task_type:  # landed, it would stop every later task of the sprint
                raise
            caveats.append(f"{analyser.name} did not run: the change brings it in, and it could not be installed")
    if not tools:
        return skipped(purpose, "; ".join(caveats) or "no code changed", caveats, notes)
    return conclude(
        purpose, findings, tool=", ".join(tools), metric=len(findings), threshold=0, caveats=caveats, notes=notes
    )


def _successors(context: GateContext, analyser: Analyser, others: Sequence[Analyser]) -> str:
    """A person may swap one tool for another. Only dropping it would leave nothing to judge, and an agent may not."""

    def is_run(tool: Analyser) -> tuple[bool, bool]:
        name = rf"\b{re.escape(tool.name)}\b"
        return is_run_by_project(context.base, name), is_run_by_project(context.candidate, name)

    if len(others) < 2 or context.change.task_type or is_run(analyser) != (True, False):
        return ""
    return listed(each.name for each in others if not each.absence and is_run(each) == (False, True))


class _Analysis:
    """One tool on one change. It adds to `caveats` what it could not see."""

    def __init__(self, context: GateContext, suite: Suite, analyser: Analyser, caveats: list[str]) -> None:
        self._context, self._suite, self._analyser, self._caveats = context, suite, analyser, caveats
        self._said = partial(said_by, context, suite, analyser)
        self._files = [file for file in context.changes if analyser.reads(file.path)]
        self._paths = sorted(file.path for file in self._files if not file.deleted)
        self._tree = analyser.settled(context.candidate)
        self.edits_settings = self._tree.id != context.candidate.id

    def findings(self) -> list[Finding]:
        """Those that the change answers for."""
        name, is_enforced = self._analyser.name, self._analyser.is_enforced
        try:
            now = self._of_the_change()
        except CannotRun as error:
            if not is_enforced and self._of_the_base is None:
                raise _LeftOut("no command of the project runs it, and it does not work on the base either") from None
            if isinstance(error, Stopped) and (own := [each for each in error.findings if each.file in self._paths]):
                return own
            if isinstance(error, NoReport) and any(file.old_path for file in self._files) and self._of_the_base is None:
                raise NoReport(f"{name} does not work on the base either, so mend it there. {error}") from None
            raise
        if not (now := [finding for finding in now if not self._context.is_excluded(finding.file or "")]):
            return []
        now = self._without_failed_parts(now)
        if (before := self._of_the_base) is None:  # the change makes the tool work, and answers only for its own files
            new = [each for each in now if each.file in self._paths]
        else:
            new = new_findings(self._context, now, before)
        if new and self.edits_settings:
            with suppress(CannotRun):
                new = self._without_those_of_old_settings(new, now)
        # Nobody holds the project to a tool that no command runs and that the base fails.
        return new if before == [] or is_enforced else [replace(each, severity="warning") for each in new]

    def on_new_code(self, successors: str) -> list[Finding]:
        """Of a tool that the change retires. Its successors' rules are the change's own, so they cannot judge that."""
        reason, code = f"the change puts {successors} in its place", Comparison(self._files)
        written = {(file.path, line) for file in self._files for line in file.added - code.restated_lines(file.path)}
        if not written:
            raise _LeftOut(reason)
        try:
            findings = self.findings()
        except CannotRun:
            raise _LeftOut(reason) from None
        self._caveats.append(f"{self._analyser.name} judged only the new statements, as {reason}.")
        return [each for each in findings if (each.file, each.line) in written]

    def _of_the_change(self) -> list[Finding]:
        """A new version of a tool may refuse the old settings, and then only the change's own can judge."""
        try:
            return self._said(self._tree, self._paths)
        except CannotRun as error:
            if isinstance(error, Stopped | NewToolMissing) or not (
                self.edits_settings and self._suite.has_other_packages
            ):
                raise
        findings, name = self._said(self._context.candidate, self._paths), self._analyser.name
        self._caveats.append(f"{name} no longer works with the base's settings, so the change's own were used.")
        return findings

    @cached_property
    def _of_the_base(self) -> list[Finding] | None:
        old_paths = [file.old_path for file in self._files if file.old_path]
        try:
            return self._said(self._analyser.settled(self._context.base), old_paths)
        except CannotRun:
            return None

    def _without_failed_parts(self, now: list[Finding]) -> list[Finding]:
        """Raises CannotRun for a run that worked on the base."""
        before, name = self._of_the_base, self._analyser.name
        for part in (each for each in now if each.rule == PART_FAILED):
            if before is not None and not any(each.subject == part.subject for each in before):
                raise CannotRun(part.message)
            self._caveats.append(f"One run of {name} works on neither tree: {one_line(part.message, 300)}")
        return [each for each in now if each.rule != PART_FAILED]

    def _without_those_of_old_settings(self, new: list[Finding], now: list[Finding]) -> list[Finding]:
        """The change's own settings judge what can hide no fault, and the files that they set aside."""
        aside = set(filter(self._is_set_aside, {each.file for each in new if each.file}))
        theirs = self._harmless(new, now) | {each for each in new if each.file in aside}
        said = self._said(self._context.candidate, self._paths) if theirs else []
        still = {(each.place, each.rule) for each in said}
        gone = {each for each in theirs if (each.place, each.rule) not in still}
        if files := listed(sorted(aside.intersection(each.file for each in gone))):
            name = self._analyser.name
            self._caveats.append(
                f"{name} objects to {files}, which the change adds and leaves out in {name}'s settings."
            )
        return [each for each in new if each not in gone]

    def _is_set_aside(self, path: str) -> bool:
        """A new example that the edited settings name and no code does. An agent cannot waive."""
        context, name = self._context, PurePosixPath(path).with_suffix("")
        is_new = any(file.path == path and file.old is None for file in self._files)
        if context.change.task_type or not is_new or not _FOR_SHOW.search(path):
            return False
        settings = [file for file in context.all_changes if self._tree.read(file.path) != file.new]
        written = "\n".join(file.new_text.split("\n")[line - 1] for file in settings for line in file.added)
        users = set(context.candidate.files_with(name.name)) - {path, *(file.path for file in settings)}
        is_used = any(context.classify(each).role in (Role.SOURCE, Role.TEST, Role.SUPPORT) for each in users)
        return not is_used and any(mentions(written, part) for part in name.parts)

    def _harmless(self, new: list[Finding], now: list[Finding]) -> set[Finding]:
        """A needless suppression, and what a linter says of layout or of old code.

        A rule is about layout if it newly objects to a file that was only reformatted. It objects to old code where
        the change raises the language's version, which turns on rules that the base never had to meet.
        """
        context, harmless = self._context, set(filter(is_idle_suppression, new))
        if not any(each.name == self._analyser.name for each in self._suite.toolchain.analysers("lint")):
            return harmless
        reformatted = {file.path for file in context.changes if _bare(file.old_text) == _bare(file.new_text)}
        layout = {each.rule for each in new if each.file in reformatted}
        old_paths = [path for path in self._paths if path in context.base]
        written = new_findings(context, now, self._said(self._tree.taking(old_paths, context.base), old_paths))
        return harmless | {each for each in new if each.rule in layout or each not in written}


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
    asked = None if getattr(analyser, "ignores_paths", False) else paths
    key = digest("analysis", analyser.name, analyser.identity, tree.id, asked, suite.surroundings)
    if (findings := context.cache.get(key, list[Finding])) is None:
        with suite.checkout(tree) as checkout:
            findings = [scrubbed(each, context.project.secrets) for each in analyser.run(checkout, paths)]
        if not any(each.rule == PART_FAILED for each in findings):
            context.cache.put(key, findings)
    return findings
