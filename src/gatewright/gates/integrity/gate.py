"""The integrity gate, in two halves: what the diff shows, and what experiments show."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import listed
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.new_tests import new_passing_tests, pass_without_the_change
from gatewright.gates.integrity.experiments.old_tests import hidden_regressions
from gatewright.gates.integrity.experiments.planted_failure import rigged_verdicts
from gatewright.gates.integrity.experiments.stopped_tests import stopped_tests
from gatewright.gates.integrity.experiments.unexercised import unexercised
from gatewright.gates.integrity.patterns.conflict_markers import conflict_markers
from gatewright.gates.integrity.patterns.hard_coding.expected_values import copied_answers
from gatewright.gates.integrity.patterns.hard_coding.input_lookups import input_lookups
from gatewright.gates.integrity.patterns.rigged_assertions import rigged_assertions
from gatewright.gates.integrity.patterns.stubs import stubs
from gatewright.gates.integrity.patterns.suppressions import suppressions
from gatewright.gates.integrity.test_mode import depends_on_test_mode, names_the_runner
from gatewright.gates.shared.edits import Edits
from gatewright.gates.shared.results import conclude, errored, skipped
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.workspace.side_by_side import side_by_side

NAME = "integrity"


def check_syntax(context: GateContext) -> GateResult:
    edits = Edits(context)
    checks = (names_the_runner, input_lookups, copied_answers, rigged_assertions, stubs)
    conflicts, quoting = conflict_markers(context)
    findings = [*conflicts, *(finding for check in checks for finding in check(edits)), *suppressions(context)]
    caveats = [f"The conflict markers in {listed(quoting)} are taken for examples."] if quoting else []
    code = [file.path for file in context.changes if context.classify(file.path).role in (Role.SOURCE, Role.TEST)]
    unread = listed(PurePosixPath(path).suffix for path in code if syntax.grammar_of(path) is None)
    notes = [f"integrity: the syntax checks and the planted failure do not apply to {unread} files."] if unread else []
    gravest = {finding.id: finding for finding in sorted(findings, key=lambda each: each.blocks)}
    return conclude(
        NAME, [finding for finding in findings if gravest[finding.id] is finding], caveats=caveats, notes=notes
    )


def check_experiments(context: GateContext) -> GateResult:
    suites = [suite for suite in context.suites if not suite.unaffected]
    if not suites:
        return skipped(NAME, "no experiments, as the change touches nothing that a test could notice")
    if problem := next(filter(None, (suite.candidate_run().problem for suite in suites)), None):
        return errored(NAME, f"The experiments need a test run. {problem.text}")
    edits, caveats = Edits(context), list[str]()
    findings = [finding for suite in suites for finding in _experiments(TestAssets(context, suite), edits, caveats)]
    return conclude(NAME, findings, caveats=caveats)


def _experiments(assets: TestAssets, edits: Edits, caveats: list[str]) -> Iterator[Finding]:
    new_tests, suite = new_passing_tests(assets, edits), assets.suite
    # Each has a tree and a checkout of its own, and starts nothing until it is read.
    experiments = (
        hidden_regressions(assets),
        rigged_verdicts(assets, new_tests, caveats),
        depends_on_test_mode(edits, suite),
        pass_without_the_change(assets, new_tests),
    )
    jobs = [partial(list[Finding], each) for each in experiments]
    found = side_by_side(jobs) if suite.may_overlap else [job() for job in jobs]
    yield from chain(*found)
    yield from stopped_tests(assets, {finding.subject for finding in found[0]})
    yield from unexercised(edits, suite.candidate_run().coverage or {})
