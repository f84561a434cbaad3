"""Excuses the findings that came into a change with other people's commits."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from gatewright.domain.policy import Policy
from gatewright.domain.report import Change, Depth, Finding, Report, Waiver
from gatewright.gates.table import GATES, Stage
from gatewright.repo import forks, objects
from gatewright.repo.git import Repo
from gatewright.repo.spans import Arrival

# Red tests are red whoever brought them, so only the gates that read the code have anything to excuse.
_READING = {gate.name for gate in GATES if gate.stage is Stage.CHEAP}


def waivers(
    repo: Repo, report: Report, arrivals: Sequence[Arrival], policy: Policy, judge: Callable[[Change, Policy], Report]
) -> list[Waiver]:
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
    off = {name: replace(getattr(policy.gates, name), enabled=False) for name in others}
    return replace(policy, gates=replace(policy.gates, **off))
