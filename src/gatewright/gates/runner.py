"""The one way to the gates: a base and a candidate in, a report out."""

import importlib
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.pictures import one_by_one
from gatewright.domain.report import EMPTY_CHANGE, Change, Depth, Finding, GateResult, Report, Status, Waiver
from gatewright.domain.settings.gate_table import GATES, LAST_STAGE, Gate, Scope, Stage
from gatewright.domain.settings.policy import Policy
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.text import counted, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.early import EarlyStarts, Jobs
from gatewright.gates.merging import merged
from gatewright.gates.scopes import Check, in_scope
from gatewright.gates.shared.results import conclude, skipped, timed
from gatewright.gates.suites.suite import Suite
from gatewright.languages.shared import programs
from gatewright.repo import pictures
from gatewright.repo.git import Repo
from gatewright.workspace import isolation, services
from gatewright.workspace.cache import digest, forget_old
from gatewright.workspace.project import CannotRun, Progress, silent
from gatewright.workspace.side_by_side import at_most, side_by_side


class _Kept(Struct, frozen=True):
    report: Report
    trees_in_doubt: list[list[str]]  # for each suite


def judge(
    repo: Repo,
    change: Change,
    policy: Policy,
    *,
    use_cache: bool = True,
    progress: Progress = silent,
    start_services: bool = False,
    threads: int | None = None,
) -> Report:
    """Raises `services.NotReady`. With `start_services`, `up` and `down` run around the tests, if it comes to them.

    Independent work runs side by side, on up to `threads` cores.
    """
    with at_most(threads), GateContext(repo, change, policy, use_cache=use_cache, progress=progress) as context:
        if change.task_type and not context.all_changes:
            return _report(context, [_empty_change()])
        key = _key(context)
        if (kept := context.cache.get(key, _Kept)) and _still_holds(context, kept):
            return replace(kept.report, base=change.base)
        with EarlyStarts(context) as early:
            results = _run_stages(context, early, start_services)
        report = _report(context, results)
        if _is_settled(context, report):
            context.cache.put(key, _Kept(report, [suite.trees_in_doubt for suite in _suites(context)]))
        if change.task_type and change.depth is Depth.FULL:  # this tree may land
            for root in context.projects.judged.keys() - context.reached.keys():
                for suite in context.part(root).suites:
                    suite.carry_over()
        forget_old(context.cache.folder)
        return report


def baseline(
    repo: Repo, base_commit: str, policy: Policy, progress: Progress = silent, threads: int | None = None
) -> Report:
    """Where the base stands. It is an ERROR only if its tests, or a tool that it configures, cannot be run."""
    from gatewright.gates.baseline import CHECKS

    change = Change(base=base_commit, candidate=repo.tree_of(base_commit))
    with at_most(threads), GateContext(repo, change, policy, progress=progress) as context:
        enabled = [gate for gate in GATES if gate.name in CHECKS and getattr(policy.gates, gate.name).enabled]
        _suites(context)  # made once, before the threads ask for them
        return _report(context, side_by_side([partial(in_scope, context, gate, CHECKS[gate.name]) for gate in enabled]))


def _suites(context: GateContext) -> list[Suite]:
    """All that may be run. A criterion's tagged test may lie in a project that the change does not reach."""
    parts = map(context.part, context.projects.judged) if context.change.requirements else context.parts
    return [suite for part in parts for suite in part.suites]


def _still_holds(context: GateContext, kept: _Kept) -> bool:
    """Asking for a kept run tries again what failed in it."""
    pairs = zip(_suites(context), kept.trees_in_doubt, strict=True)
    return pictures.renew(context.repo, (each.hash for each in one_by_one(kept.report.screenshots))) and all(
        suite.known(tree) for suite, ids in pairs for tree in (context.candidate, context.base) if tree.id in ids
    )


def _is_settled(context: GateContext, report: Report) -> bool:
    """What the project's own commands did may be the machine's fault, so only their success is kept."""
    cheap = {gate.name for gate in GATES if gate.stage is Stage.CHEAP} - {"integrity"}
    is_open = any(
        gate.status is Status.ERROR
        or gate.out_of_time
        or (gate.status is Status.FAIL and gate.name not in cheap)
        or (gate.name in ("build", "browser") and gate.caveats)
        for gate in report.gates
    )
    return not is_open and not any(suite.had_trouble for suite in _suites(context))


def _key(context: GateContext) -> str:
    question = replace(context.change, base=context.base.id, candidate=context.candidate.id)
    try:
        surroundings = [suite.surroundings for suite in _suites(context)]
    except CannotRun as error:
        surroundings = [str(error)]
    machine = (programs.fingerprint(context.repo), isolation.fingerprint(context.policy))
    return digest("report", context.repo.prefix, question, context.policy, surroundings, machine)


def _checks(context: GateContext, stage: Stage) -> Iterator[tuple[Gate, Check | None]]:
    """Each gate of a stage, with its check if it is enabled."""
    settings = context.policy.gates
    for gate in GATES:
        if gate.stage is stage:
            yield gate, partial(_call, gate.function) if getattr(settings, gate.name).enabled else None
    for key, custom in settings.custom.items() if stage is Stage.PROOF else ():
        from gatewright.gates.custom import check

        gate = Gate(f"custom:{key}", stage, "custom:check", Scope.WHOLE)
        yield gate, partial(check, name=gate.name, settings=custom) if custom.enabled else None


def _jobs(context: GateContext, stage: Stage) -> Jobs:
    return {gate: partial(in_scope, context, gate, check) for gate, check in _checks(context, stage) if check}


def _call(function: str, context: GateContext) -> GateResult:
    """A gate is imported only when it runs, as the hooks must start fast."""
    module, _, name = function.partition(":")
    check: Check = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return check(context)


def _run_stages(context: GateContext, early: EarlyStarts, start_services: bool) -> list[GateResult]:
    results: dict[str, GateResult] = {}
    for stage in Stage:
        in_depth = stage <= LAST_STAGE[context.change.depth]
        obstacle = _obstacle(list(results.values())) if in_depth else "left for the full check"
        if stage is Stage.TESTS and start_services and not obstacle and _runs_commands(context):
            context.enter_context(services.services(context.repo, context.policy.environment))
        checks = dict(_checks(context, stage))
        jobs = {} if obstacle else _jobs(context, stage) | early.jobs_of(stage)
        if not obstacle and stage < LAST_STAGE[context.change.depth]:
            early.start(_jobs(context, Stage(stage + 1)))
        answers = dict(zip(jobs, side_by_side(list(jobs.values())), strict=True))
        for gate, check in checks.items():
            earlier = results.get(name := gate.name)
            if not check:
                results[name] = skipped(name, "turned off in the settings")
            elif not obstacle:
                answer = _with_waivers(answers[gate], context.change.waivers)
                results[name] = merged(answer, earlier) if earlier else answer
            elif not earlier or (earlier.status is Status.PASS and in_depth):
                kept = earlier or skipped(name, obstacle)
                results[name] = replace(skipped(name, obstacle, kept.caveats), findings=kept.findings)
    results["tests"] = replace(results["tests"], caveats=(*results["tests"].caveats, *_left_out(context)))
    return [timed(result, is_late=result.out_of_time) for result in results.values()]


def _left_out(context: GateContext) -> Iterator[str]:
    for root in sorted(context.reached.keys() - context.projects.judged.keys()):
        yield f"The change reaches {context.projects.name_of(root)}, which the settings leave out. None of it was run."


def _notes(context: GateContext, gates: list[GateResult]) -> Iterator[str]:
    yield from isolation.notes(context.policy, gates)
    projects = context.projects
    if names := [projects.name_of(root) for root in projects.judged if root and root not in context.reached]:
        yield f"The change does not reach {counted(len(names), 'project')}: {one_line(', '.join(names), 200)}."
    if any(file.path == SETTINGS_FILE for file in context.all_changes):
        yield f"The change edits {SETTINGS_FILE}. That counts from the next change on."
    yield from (note for gate in gates for note in gate.notes)


def _runs_commands(context: GateContext) -> bool:
    is_prose = context.all_changes and all(suite.unaffected for suite in _suites(context))
    return bool(not is_prose or context.change.requirements or context.policy.gates.custom)


def _obstacle(results: list[GateResult]) -> str:
    if failed := [result.name for result in results if result.status is Status.FAIL]:
        return f"not reached, as {' and '.join(failed)} failed"
    no_tests = any(result.name == "tests" and result.status is Status.ERROR for result in results)
    return "not reached, as the tests could not run" if no_tests else ""


def _with_waivers(result: GateResult, waivers: Sequence[Waiver]) -> GateResult:
    by_id = {waiver.target: waiver for waiver in waivers}
    findings = tuple(replace(finding, waived=finding.waived or by_id.get(finding.id)) for finding in result.findings)
    excused = any(finding.waived for finding in findings) and not any(finding.blocks for finding in findings)
    status = Status.PASS if result.status is Status.FAIL and excused else result.status
    return replace(result, status=status, findings=findings)


def _empty_change() -> GateResult:
    message = "No file changed. Do the task, or say what blocks it. Files that git ignores do not count."
    return conclude("integrity", [Finding(rule=EMPTY_CHANGE, message=message)], "the change is empty")


def _report(context: GateContext, gates: list[GateResult]) -> Report:
    figures = {name: figure for gate in gates for name, figure in gate.figures.items()}
    passed, failed = figures.get("tests_passed"), figures.get("tests_failed")
    return Report(
        base=context.change.base,
        tree=context.candidate.id,
        depth=context.change.depth,
        gates=tuple(replace(gate, figures={}, proofs=(), behaviour=(), screenshots=(), notes=()) for gate in gates),
        language=", ".join(dict.fromkeys(suite.toolchain.language for suite in _suites(context))),
        tests_passed=None if passed is None else int(passed),
        tests_failed=None if failed is None else int(failed),
        coverage_pct=figures.get("coverage_pct"),
        alignment_pct=figures.get("alignment_pct"),
        proofs=tuple(proof for gate in gates for proof in gate.proofs),
        behaviour=tuple(each for gate in gates for each in gate.behaviour),
        screenshots=tuple(each for gate in gates for each in gate.screenshots),
        notes=tuple(dict.fromkeys(_notes(context, gates))),
    )
