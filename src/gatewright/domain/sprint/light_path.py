"""What may take the light path: the person's `--tier 0` stands for the design review, and one expert reviews."""

from msgspec.structs import replace

from gatewright.domain.files import Kind, kind_of
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.gateways import NEVER_ALONE, SMALL_DIFF_LINES, apart_from_tests, is_small
from gatewright.domain.sprint.risks import Risk, is_about_docs, is_prose, risk_in_request
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task


def risk_ahead(requirement: Requirement) -> Risk | None:
    """What can be told before any work is done."""
    if requirement.type in NEVER_ALONE:
        return Risk(f"its type is {requirement.type}")
    if requirement.tier > 1:
        return Risk(f"its tier is {requirement.tier}")
    return None if is_about_docs(requirement) else risk_in_request(requirement)


def risk_of_work(sprint: Sprint, task: Task) -> Risk | None:
    assert task.work
    if not is_small(task.work.files):
        return Risk(f"it changes more than one file or {SMALL_DIFF_LINES} lines, apart from tests")
    # Tasks that run side by side are all handed in before any has landed.
    works = (each.work for each in sprint.tasks.values() if each.work and each.state is not State.SKIPPED)
    if sum(sum(apart_from_tests(work.files).values()) for work in works) > SMALL_DIFF_LINES:
        return Risk(f"with it, the sprint changes more than {SMALL_DIFF_LINES} lines, apart from tests")
    changes_code = any(kind_of(path) is not Kind.TESTS and not is_prose(path) for path in task.files)
    return task.work.risk or (risk_in_request(task.requirement) if changes_code else None)


def opening(spec: Spec, files: tuple[str, ...], *, of_an_issue: bool = False) -> list[e.Event]:
    """For a spec that the person has triaged with `--tier 0`."""
    if risks := {each.id: risk for each in spec.requirements if (risk := risk_ahead(each))}:
        return leaving(spec, files, risks, of_an_issue=of_an_issue)
    small = tuple(replace(each, tier=0) for each in spec.requirements)
    return [e.SpecSet(replace(spec, requirements=small), files=files, light=True)]


def leaving(spec: Spec, files: tuple[str, ...], risks: dict[str, Risk], *, of_an_issue: bool) -> list[e.Event]:
    """The spec is set anew, as the design review is to see it. `risks` are by task."""

    def in_full(each: Requirement) -> Requirement:
        # Any other type than the default is the person's choice.
        gateway = risks[each.id].gateway if each.id in risks and each.type == "feature" else None
        if gateway == "ops" and of_an_issue:  # its coder may touch more, which an issue's words must not earn
            gateway = None
        return replace(each, tier=max(each.tier, 1), type=gateway or each.type)

    task, risk = next(iter(risks.items()))
    said = f"{task} is not for the light path: {risk.reason}. The sprint takes the whole gateway and both reviews."
    return [e.Noted(said), e.SpecSet(replace(spec, requirements=tuple(map(in_full, spec.requirements))), files=files)]
