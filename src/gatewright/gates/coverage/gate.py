"""The coverage gate: the changed lines ran, and a total that was high enough stays so."""

from collections.abc import Container, Iterator, Mapping
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import counted, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.coverage.dependents import Place, run_by_dependents
from gatewright.gates.coverage.excuses import Excuse, Excuses
from gatewright.gates.coverage.thresholds import newly_missed
from gatewright.gates.shared.edits import inline_test_lines
from gatewright.gates.shared.results import conclude, percent, skipped
from gatewright.gates.suites.suite import Suite
from gatewright.gates.suites.unparsed import new_syntax_error
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Coverage, TestRun
from gatewright.workspace.project import CannotRun
from gatewright.workspace.trees import Tree

NAME = "coverage"


def check(context: GateContext) -> GateResult:
    threshold = context.policy.gates.coverage.threshold
    suites = [suite for suite in context.suites if not suite.unaffected or suite.known(context.base)]
    runs = [(suite, suite.candidate_run()) for suite in suites]
    if problem := next((run.problem for _, run in runs if run.problem), None):
        raise CannotRun(problem.text)
    if not context.suites:
        return skipped(NAME, "no tests were run")
    if all(run.coverage is None for _, run in runs):
        reason = "the tests gave no coverage report; see `gatewright doctor`" if runs else "no code changed"
        return skipped(NAME, reason, _unmeasured(context, suites))
    files = _measured(context, runs, context.candidate, {file.path: file.added for file in context.changes})
    written = (file for file in context.changes if file.path in files)
    changed = {file.path: files[file.path].statements(file.added - inline_test_lines(file)) for file in written}
    missed = {(path, line) for path, lines in changed.items() for line in lines - files[path].covered}
    size, total = sum(map(len, changed.values())), _total(files)
    reported = partial(replace, figures={} if total is None else {"coverage_pct": total}, notes=_notes(context))
    is_low = total is not None and total < threshold
    falls_short = bool(missed) and percent(size - len(missed), size) < threshold
    before = _on_the_base(context, suites) if is_low or falls_short else {}
    fell = is_low and (_total(before) or 0) >= threshold
    excused = (
        Excuses(context, files, before).granted(missed, some_ran=len(missed) < size) if falls_short or fell else {}
    )
    let_through = set[Place]().union(*excused.values())
    unmeasured = _unmeasured(context, suites, files)
    if (falls_short or fell) and (ran := run_by_dependents(context, missed - let_through)):
        files |= {
            path: replace(files[path], covered=files[path].covered.union(own)) for path, own in grouped(ran).items()
        }
        missed, total = missed - ran, _total(files)
        fell &= (total or 0) < threshold
        unmeasured.append(f"Only other projects' tests run {_where(ran)}. Nothing measured how well they test that.")
    findings = list(_fallen_total(threshold, before, files, len(let_through))) if fell else []
    unloaded = [file for file in context.changes if file.path in files and not files[file.path].covered]
    findings += filter(None, map(new_syntax_error, unloaded))
    if missed and not findings:
        findings = _below_the_projects_own(context, runs, excused.get(Excuse.PLATFORM, set()))
    if not findings:
        findings, unchecked = newly_missed(context)
        unmeasured += unchecked
    if not size and not findings:
        return reported(skipped(NAME, "no measured code changed", unmeasured))
    size, missed = size - len(let_through), missed - let_through
    share = percent(size - len(missed), size) if size else None
    if share is not None and share < threshold:
        findings += [_uncovered(path, lines) for path, lines in grouped(sorted(missed)).items()]
    summary = (
        f"{share:g}% of {counted(size, 'changed line')} ran, and {total:g}% of all"
        if size
        else f"{total:g}% of all lines ran"
    )
    summary += f"; {threshold:g}% must" if fell or (share is not None and share < threshold) else ""
    tool = ", ".join(suite.toolchain.runner for suite, run in runs if run.coverage is not None)
    caveats = [*unmeasured, *(_caveat(excuse, places) for excuse, places in excused.items())]
    return reported(conclude(NAME, findings, summary, tool=tool, metric=share, threshold=threshold, caveats=caveats))


def _unmeasured(context: GateContext, suites: list[Suite], measured: Container[str] = ()) -> list[str]:
    written = [file.path for file in context.changes if file.added and file.path not in measured]
    paths = [path for path in written if any(suite.toolchain.role(path) is Role.SOURCE for suite in suites)]
    return [f"Nothing measured whether the tests run {one_line(', '.join(paths), 200)}."] if paths else []


def _notes(context: GateContext) -> tuple[str, ...]:
    tools = (suite.toolchain for suite in context.suites)
    is_edited = any(each.coverage_settings(context.base) != each.coverage_settings(context.candidate) for each in tools)
    return ("The change edits the coverage settings. They count from the next change on.",) if is_edited else ()


def _measured(
    context: GateContext, runs: list[tuple[Suite, TestRun]], tree: Tree, added: Mapping[str, Container[int]]
) -> Coverage:
    """A suppression is honoured, unless it stands in one of the `added` lines."""
    files = {}
    for suite, run in runs:
        coverage = {path: file for path, file in (run.coverage or {}).items() if not context.is_excluded(path)}
        for path, file in suite.toolchain.narrowed(coverage, tree).items():
            honoured = (lines for marker, lines in file.suppressed.items() if marker not in added.get(path, ()))
            files[path] = replace(file, executable=file.executable.difference(*honoured), by_test={})
    return files


def _on_the_base(context: GateContext, suites: list[Suite]) -> Coverage:
    return _measured(context, [(suite, suite.base_run()) for suite in suites], context.base, {})


def _size(files: Coverage) -> int:
    return sum(len(file.executable) for file in files.values())


def _not_run(files: Coverage) -> int:
    return sum(len(file.executable - file.covered) for file in files.values())


def _total(files: Coverage) -> float | None:
    return percent(size - _not_run(files), size) if (size := _size(files)) else None


def _fallen_total(threshold: float, before: Coverage, now: Coverage, excused: int) -> Iterator[Finding]:
    """Removing tested code lowers the total too, and leaves nothing more untested."""
    not_run, size = _not_run(now) - excused, _size(now) - excused
    if not_run > _not_run(before) and percent(size - not_run, size) < threshold:
        fall = f"from {_total(before):g}% to {_total(now):g}%"
        message = f"Total coverage fell {fall}. Add tests until it is back at {threshold:g}%."
        yield Finding(rule="total-coverage", message=message, subject="total")


def _below_the_projects_own(
    context: GateContext, runs: list[tuple[Suite, TestRun]], foreign: set[Place]
) -> list[Finding]:
    """Where the project's own command fails for its total. Every suppression counts, as it does for that command."""
    findings: list[Finding] = []
    for suite, run in runs:
        if floor := suite.toolchain.coverage_floor():
            before, now = _on_the_base(context, [suite]), _measured(context, [(suite, run)], context.candidate, {})
            if (_total(before) or 0) >= floor:
                findings += _fallen_total(floor, before, now, len(foreign))
    return findings


def _spans(lines: list[int]) -> str:
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
    return one_line(", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs), 200)


def _where(places: set[Place]) -> str:
    return one_line("; ".join(f"{path}:{_spans(lines)}" for path, lines in grouped(sorted(places)).items()), 200)


def _caveat(excuse: Excuse, places: set[Place]) -> str:
    return f"No test runs {counted(len(places), 'changed line')} ({excuse.value}): {_where(places)}"


def _uncovered(path: str, lines: list[int]) -> Finding:
    spans = _spans(lines)
    which = f"lines {spans}. Add a test that runs them" if len(lines) > 1 else f"line {spans}. Add a test that runs it"
    message = f"No test runs {which} and checks the result."
    return Finding(rule="uncovered-lines", message=message, file=path, line=lines[0], subject="changed lines")
