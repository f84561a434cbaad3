"""The behaviour gate: what the old code did, the new code does too, unless somebody meant otherwise."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import counted, listed, one_line
from gatewright.gates.behaviour.comparing import Comparison, Found
from gatewright.gates.behaviour.targets import Target, targets_of
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edits
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.suites.suite import Suite
from gatewright.languages.behaviour import Exploring
from gatewright.languages.protocol import Role
from gatewright.workspace import isolation
from gatewright.workspace.project import CannotRun

NAME, RULE = "behaviour", "behaviour-changed"
_OF_A_FUNCTION, _OF_A_CHANGE = 3, 10
_CALL_LENGTH = 120


def check(context: GateContext) -> GateResult:
    changed = [(suite, targets) for suite in context.suites if (targets := _targets(context, suite))]
    if not changed:
        return skipped(NAME, "no old function changed")
    if not (isolation.can_seal(context.policy) or context.policy.gates.behaviour.chosen):
        why = "varied inputs need the sandbox; to run them without it, set `enabled = true` under [gates.behaviour]"
        return skipped(NAME, why, ["Old behaviour was not compared, as there is no sandbox."])
    try:
        done = [
            _compared(context, suite, suite.toolchain, targets)
            for suite, targets in changed
            if isinstance(suite.toolchain, Exploring)
        ]
    except CannotRun as error:  # the tests have run, so what is missing is a secret or a variable that only they get
        return skipped(
            NAME, "its checkouts could not be set up", [f"Old behaviour was not compared. {one_line(str(error), 300)}"]
        )
    if not done:
        return skipped(NAME, f"does not apply to {listed(suite.toolchain.language for suite, _ in changed)}")
    return _result(context, done)


def _compared(context: GateContext, suite: Suite, toolchain: Exploring, targets: list[Target]) -> Comparison:
    context.progress("comparing old and new behaviour")
    with Comparison(context, suite, toolchain.explorer(context.candidate), targets) as comparison:
        comparison.run()
    return comparison


def _targets(context: GateContext, suite: Suite) -> list[Target]:
    edits = [edit for edit in Edits(context).written if suite.toolchain.role(edit.file.path) is Role.SOURCE]
    return (
        targets_of(edits, context.base, context.candidate, suite.files(context.candidate, Role.SOURCE)) if edits else []
    )


def _result(context: GateContext, done: list[Comparison]) -> GateResult:
    tried, caveats = sum(each.tried for each in done), list(_caveats(done))
    if not tried:
        return skipped(NAME, "no input reached a changed function", caveats)
    shown = list(_shown([found for each in done for found in each.found]))
    must_be_meant = bool(context.change.requirements or context.change.task_type)
    findings = [_finding(found, must_be_meant) for found in shown if not found.difference.intended]
    counts = [counted(tried, "input"), counted(len(shown), "difference") if shown else "no difference"]
    if passed_over := sum(each.passed_over for each in done):
        counts.append(f"{passed_over:,} more only in errors")
    result = conclude(NAME, findings, ", ".join(counts), metric=tried, caveats=caveats)
    return replace(result, behaviour=tuple(found.difference for found in shown))


def _caveats(done: list[Comparison]) -> Iterator[str]:
    if unreached := [target.name for each in done for target in each.unreached]:
        yield f"No input reached {listed(unreached, 5)}, so old and new behaviour were not compared there."
    if untried := sum(each.untried for each in done):
        yield (
            f"Old behaviour was not compared on {counted(untried, 'input')}, as the code did not load, or too many "
            "others did not end."
        )
    if undecided := [target.name for each in done for target in each.undecided]:
        yield f"There were too many edits to try whether a test depends on each, in {listed(undecided, 5)}."


def _shown(found: list[Found]) -> Iterator[Found]:
    """A function's surprises. What a test shows already is shown only where there is nothing else."""
    taken, kinds = Counter[tuple[str, str]](), set[tuple[object, ...]]()
    sure = sorted((each for each in found if not each.is_doubtful), key=_expectedness)
    for each in (*sure, *(each for each in found if each.is_doubtful)):
        place = (each.difference.file, each.difference.function)
        is_plainly_meant = each.difference.intended and not each.is_doubtful
        kind = (place, each.kind, each.is_second_look, is_plainly_meant)
        most = 1 if each.is_tested else _OF_A_FUNCTION + each.is_doubtful
        if taken[place] < most and taken.total() < _OF_A_CHANGE and (is_plainly_meant or kind not in kinds):
            taken[place] += 1
            kinds.add(kind)
            yield each


def _expectedness(found: Found) -> tuple[bool, bool]:
    return found.difference.intended, found.is_tested


def _finding(found: Found, must_be_meant: bool) -> Finding:
    difference = found.difference
    # The steps that lead to it can be long, and the finding's detail has them all.
    call = difference.call if len(difference.call) <= _CALL_LENGTH else "…; " + difference.input.rpartition("\n")[2]
    message = (
        f"`{difference.function}` behaves otherwise: `{one_line(call, _CALL_LENGTH)}`. Before: {difference.before}. "
        f"Now: {difference.after}. Put the old behaviour back; if the change is meant, add a test of it."
    )
    return Finding(
        rule=RULE,
        message=message,
        file=difference.file,
        line=difference.line,
        severity="error" if must_be_meant and not found.is_doubtful else "warning",
        subject=f"{difference.function} {found.kind.name.lower()}",
        detail=difference.input,
    )
