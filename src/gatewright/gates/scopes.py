"""Runs one gate where its scope says: on the whole change, or in the projects that the change reaches."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Finding, GateResult, Status
from gatewright.domain.settings.gate_table import GATES, Gate, Scope, Stage
from gatewright.domain.text import counted
from gatewright.gates.context import GateContext
from gatewright.gates.merging import combined, lifted
from gatewright.gates.shared.results import errored, skipped
from gatewright.gates.static.secrets import hiding
from gatewright.repo.redaction import scrubbed
from gatewright.workspace import checkouts, services
from gatewright.workspace.project import CannotRun
from gatewright.workspace.side_by_side import side_by_side

Check = Callable[[GateContext], GateResult]
_Results = dict[str, GateResult]  # by the project's root
_INCREMENTAL = "types"  # its tools are many times slower in a checkout that they have not seen


def in_scope(context: GateContext, gate: Gate, check: Check) -> GateResult:
    projects, name = context.projects, gate.name
    run = partial(_in_turn, gate=gate, check=check)
    if projects.is_single or gate.scope is Scope.WHOLE or (name == "build" and context.policy.gates.build.command):
        return run(context)
    if gate.scope is Scope.NEAREST:
        results = _in_the_nearest(context, gate, run)
    else:
        jobs = {part.project.root: partial(_in_project, part, gate, run) for part in context.parts}
        jobs |= {"": partial(run, context)} if gate.scope is Scope.BOTH else {}
        results = dict(zip(jobs, side_by_side(list(jobs.values())), strict=True))
    named = [
        (projects.name_of(root), lifted(result, projects.judged.get(root, projects.whole), projects.name_of(root)))
        for root, result in sorted(results.items())
    ]
    return combined(named) if named else skipped(name, "no project's code changed")


def _in_turn(context: GateContext, gate: Gate, check: Check) -> GateResult:
    place = checkouts.preferring(gate.name) if gate.name == _INCREMENTAL else nullcontext()
    with place, nullcontext() if _may_overlap(context, gate) else context.alone:
        return _guarded(context, gate.name, check)


def _may_overlap(context: GateContext, gate: Gate) -> bool:
    """Mutation takes every core by itself, a custom gate's command may do anything, and behaviour sees to its turn."""
    if gate.stage is Stage.MUTANTS or gate not in GATES:
        return gate.early
    if gate.stage is Stage.CHEAP or (gate.stage is Stage.TESTS and context.projects.is_single):
        return True
    parts = [context] if context.project.outer else context.parts
    return all(suite.may_overlap for part in parts for suite in part.suites)


def _in_the_nearest(context: GateContext, gate: Gate, check: Check) -> _Results:
    """The inner ones first. A workspace mostly keeps its linter's settings at the top."""
    results: _Results = {}
    left = set[str]()
    for root in sorted(context.projects.judged, reverse=True):
        inner = {each for each in left if each.startswith(root)}
        if inner or root in context.reached:
            results[root] = _in_project(context.part(root, inner), gate, check)
            if results[root].status is Status.SKIP and not results[root].caveats:
                left.add(root)
            else:
                left -= inner
    return results


def _in_project(context: GateContext, gate: Gate, check: Check) -> GateResult:
    projects, name = context.projects, gate.name
    if not context.candidate.entries and context.project.root and gate.stage is not Stage.TESTS:
        return skipped(name, "the project is deleted")
    if gate.measures and context.changes and (users := projects.testing(context.project.root)):
        whose = ", ".join(map(projects.name_of, users))
        caveat = f"It has no tests. Those of {whose} ran, and nothing measured how well they test"
        return skipped(name, "it has no tests", [f"{caveat} its {counted(len(context.changes), 'changed file')}."])
    return check(context)


def _guarded(context: GateContext, name: str, check: Check) -> GateResult:
    started = time.monotonic()
    try:
        result = check(context)
    except services.NotReady:
        raise
    except (CannotRun, UsageError, OSError) as error:
        result = errored(name, str(error))
    except Exception as error:  # the other gates still have something to say, and this one has not passed
        cause = f"This is a bug in Gatewright: {error!r}. `--format json` has the traceback."
        result = errored(name, cause, [Finding(rule="gatewright-bug", message=cause, detail=traceback.format_exc())])
    secrets = context.project.secrets | hiding.quoted_in("\n".join(_quoted_code(result)))
    return replace(scrubbed(result, secrets), seconds=round(time.monotonic() - started, 3))


def _quoted_code(result: GateResult) -> Iterator[str]:
    """What goes on to the reports and the pull request."""
    yield from (line for proof in result.proofs for each in proof.evidence for line in (*each.assertions, each.fault))
    yield from (text for each in result.behaviour for text in (each.input, each.before, each.after))
    yield from (each.message for each in result.findings)
