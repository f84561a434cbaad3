"""Excuses the findings that came into a change with other people's commits."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import convert
from msgspec.structs import replace

from gatewright.domain.report import Change, Depth, Finding, Report, Status, Waiver
from gatewright.domain.settings.gate_table import GATES, Stage
from gatewright.domain.settings.policy import Policy
from gatewright.repo import commits, forks, objects
from gatewright.repo.git import Repo
from gatewright.repo.spans import Arrival, Span

# Red tests are red whoever brought them, so findings are excused only in the gates that read the code.
_READING = {gate.name for gate in GATES if gate.stage is Stage.CHEAP}
_MEASURING = {gate.name for gate in GATES if gate.measures}
Judge = Callable[[Change, Policy], Report]


def judged_as_own(repo: Repo, change: Change, policy: Policy, span: Span, judge: Judge) -> Report:
    """A change that passes as it is, or that holds nobody else's work, is judged once."""
    report = judge(change, policy)
    if theirs := _waivers(repo, report, span.arrivals, policy, judge):
        report = judge(change := replace(change, waivers=(*theirs, *change.waivers)), policy)
    if not span.sides or not any(gate.name in _MEASURING and gate.status is Status.FAIL for gate in report.gates):
        return report
    own = judge(replace(change, base=_merged(repo, span)), _only(policy, {"tests", *_MEASURING}))
    if any(gate.status in (Status.FAIL, Status.ERROR) for gate in own.gates if gate.name not in _MEASURING):
        return report  # nothing was measured
    again = {gate.name: gate for gate in own.gates if gate.name in _MEASURING}
    return replace(report, gates=tuple(again.get(gate.name, gate) for gate in report.gates))


def _merged(repo: Repo, span: Span) -> str:
    """What git makes of the sides by itself. A file in conflict stays as the base has it."""
    merged = span.base
    for side in span.sides:
        if forks.merge_base(repo, merged, side):
            merge = commits.merge(repo, merged, side)
            tree = commits.with_paths_from(repo, merge.tree, merged, merge.conflicts)
            merged = commits.draft(repo, tree, [merged, side], "merge")
    return merged


def _waivers(repo: Repo, report: Report, arrivals: Sequence[Arrival], policy: Policy, judge: Judge) -> list[Waiver]:
    """One for each finding that an arrival gets too, when it is judged alone: in the same words, and as often."""
    failing = {gate.name for gate in report.gates if gate.name in _READING and any(f.blocks for f in gate.findings)}
    left = [finding for gate in report.gates if gate.name in failing for finding in gate.findings if finding.blocks]
    found: list[Waiver] = []
    for old, new, how in arrivals:
        if not left or not (start := old or forks.merge_base(repo, report.base, new)):
            continue
        changed = objects.changed_lines(repo, start, new)
        if not any(finding.file is None or repo.prefix + finding.file in changed for finding in left):
            continue
        alone = judge(Change(base=start, candidate=repo.tree_of(new), depth=Depth.QUICK), _only(policy, failing))
        theirs = _counted([finding for gate in alone.gates for finding in gate.findings])
        own = {name for name, _ in _counted(left) - theirs}
        found += [Waiver(name, f"it came with {how}", "history") for name in sorted({f.id for f in left} - own)]
        left = [finding for finding in left if finding.id in own]
    return found


def _counted(findings: list[Finding]) -> Counter[tuple[str, str]]:
    return Counter((finding.id, finding.message) for finding in findings)


def _only(policy: Policy, names: set[str]) -> Policy:
    others = {gate.name for gate in GATES} - names
    off = {name: convert({"enabled": False}, type(getattr(policy.gates, name))) for name in others}
    return replace(policy, gates=replace(policy.gates, custom={}, **off))
