"""Anybody can write an issue, so a plan that was made of one grants nothing without the person."""

from msgspec.structs import replace

from gatewright.domain.spec import Spec
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import first_few, one_line

_NAMED = 8


def with_whole_gateways(spec: Spec) -> Spec:
    """Only the person's own `--tier 0` spares an issue any step."""
    return replace(spec, requirements=tuple(replace(each, tier=max(1, each.tier)) for each in spec.requirements))


def to_be_granted(sprint: Sprint) -> str:
    """What the plan would let an agent do that it may not usually do, in words. Empty if there is nothing."""
    planned = sprint.spec.requirements if sprint.spec and sprint.start.issue and sprint.by_planner else ()
    grants = [
        *(f"{each.id} change CI and deployment files" for each in planned if each.type == "ops"),
        *(
            f"{each.id} change the tests {one_line(', '.join(each.changes_tests))}"
            for each in planned
            if each.changes_tests
        ),
    ]
    return f"The plan was made of an issue, and lets {'; '.join(first_few(grants, _NAMED))}." if grants else ""
