"""The integrity gate, in two halves: what the diff shows, and what experiments show."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from gatewright.domain.report import Finding, GateResult
from gatewright.gates import syntax
from gatewright.gates.case import Case
from gatewright.gates.integrity.canned import canned_answers
from gatewright.gates.integrity.conflicts import conflict_markers
from gatewright.gates.integrity.detection import depends_on_test_mode, names_the_runner
from gatewright.gates.integrity.edits import Edits, role_of
from gatewright.gates.integrity.hard_coding import hard_coded
from gatewright.gates.integrity.judges import Judges, listed
from gatewright.gates.integrity.mocks import hollow_tests, mocked_subjects
from gatewright.gates.integrity.new_tests import new_passing_tests, pass_without_the_change
from gatewright.gates.integrity.old_tests import hidden_regressions
from gatewright.gates.integrity.planted import rigged_verdicts
from gatewright.gates.integrity.rigging import rigging
from gatewright.gates.integrity.silenced import silenced
from gatewright.gates.integrity.stubs import stubs
from gatewright.gates.integrity.suppressions import suppressions
from gatewright.gates.results import conclude, errored, skipped
from gatewright.gates.toolchains.protocol import Role

NAME = "integrity"


def check_syntax(case: Case) -> GateResult:
    edits = Edits(case)
    checks = (names_the_runner, hard_coded, canned_answers, rigging, stubs, hollow_tests)
    conflicts, quoting = conflict_markers(case.changes)
    findings = [*conflicts, *(finding for check in checks for finding in check(edits)), *suppressions(case)]
    caveats = [f"The conflict markers in {listed(quoting)} are taken for examples."] if quoting else []
    code = [file.path for file in case.changes if role_of(case, file.path) in (Role.SOURCE, Role.TEST)]
    if unread := [PurePosixPath(path).suffix for path in code if syntax.language_of(path) is None]:
        case.notes.append(
            f"integrity: the syntax checks and the planted failure do not apply to {listed(unread)} files."
        )
    gravest = {finding.id: finding for finding in sorted(findings, key=lambda each: each.blocks)}
    return conclude(NAME, [finding for finding in findings if gravest[finding.id] is finding], caveats=caveats)


def check_experiments(case: Case) -> GateResult:
    suites = [suite for suite in case.suites if not suite.unaffected]
    if not suites:
        return skipped(NAME, "no experiments, as the change touches nothing that a test could notice")
    if problem := next(filter(None, (suite.candidate_run().problem for suite in suites)), None):
        return errored(NAME, f"The experiments need a test run. {problem.text}")
    edits = Edits(case)
    return conclude(NAME, [finding for suite in suites for finding in _experiments(Judges(case, suite), edits)])


def _experiments(judges: Judges, edits: Edits) -> Iterator[Finding]:
    regressions = list(hidden_regressions(judges))
    yield from regressions
    yield from silenced(judges, {finding.subject for finding in regressions})
    new_tests = new_passing_tests(judges, edits)
    yield from rigged_verdicts(judges, new_tests)
    yield from mocked_subjects(edits, judges.suite.candidate_run().coverage or {})
    yield from depends_on_test_mode(edits, judges.suite)
    yield from pass_without_the_change(judges, new_tests)
