"""Each guard, tripped by an event that every other guard would let pass."""

import pytest
from msgspec.structs import replace

from gatewright.domain.report import Depth, Status
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import guards
from gatewright.domain.sprint.board import IllegalMove, State
from gatewright.domain.sprint.fold import fold
from gatewright.domain.sprint.risks import Risk
from support.simulation import ONE_EXPERT, Simulation, report

BAD_REPORTS = {
    "failed": lambda tree: report(tree, Status.FAIL),
    "could not run": lambda tree: report(tree, Status.ERROR),
    "not every gate": lambda tree: report(tree, depth=Depth.SUITE),
    "of another tree": lambda _: report("another"),
}


def just_before(kind, light=False, **fields):
    """A sprint that went well as far as such an event, and that event, which the guards let pass."""
    requirements = [Requirement("R", "Do it"), Requirement("S", "Then this", depends_on=("R",))]
    history = Simulation(requirements, light=light).run().history
    at, event = next(
        (at, each) for at, each in enumerate(history) if isinstance(each, kind) and each == replace(each, **fields)
    )
    sprint = fold((0, each) for each in history[:at])
    guards.check(sprint, event)
    return sprint, event


def refuses(sprint, event):
    with pytest.raises(IllegalMove):
        guards.check(sprint, event)


def test_a_task_skips_no_state():
    sprint, moved = just_before(e.TaskMoved, state=State.TRIAGED)
    refuses(sprint, replace(moved, state=State.IN_TEST))


def test_a_task_waits_for_its_dependency():
    sprint, claimed = just_before(e.TaskMoved, task="S", state=State.CLAIMED)
    sprint.tasks["R"].state = State.FAILED
    refuses(sprint, claimed)


def test_a_task_is_completed_only_by_landing():
    sprint, _ = just_before(e.Landed)
    assert sprint.tasks["R"].state is State.IN_TEST
    refuses(sprint, e.TaskMoved("R", State.COMPLETED))


@pytest.mark.parametrize("kind", [e.TaskStarted, e.Landed])
def test_nothing_starts_or_lands_under_a_spec_that_was_not_approved(kind):
    sprint, event = just_before(kind)
    sprint.digest = "of another spec"
    refuses(sprint, event)


def test_a_commit_joins_the_queue_only_at_its_end():
    sprint, queued = just_before(e.Queued)
    refuses(sprint, replace(queued, work=replace(queued.work, base="another")))


@pytest.mark.parametrize(("field", "value"), [("cursor", 0), ("active", False), ("work", None), ("report", None)])
def test_a_task_lands_only_at_the_end_of_its_gateway_with_work_that_was_judged(field, value):
    sprint, landed = just_before(e.Landed)
    setattr(sprint.tasks["R"], field, value)
    refuses(sprint, landed)


def test_work_that_is_behind_the_branch_does_not_land():
    sprint, landed = just_before(e.Landed)
    sprint.head = e.Tip("newer", "newer")
    refuses(sprint, landed)


def test_only_the_first_commit_of_the_queue_lands():
    sprint, landed = just_before(e.Landed)
    refuses(sprint, replace(landed, tip=replace(landed.tip, commit="another")))
    sprint.queue.insert(0, replace(sprint.queue[0], task="S"))
    refuses(sprint, landed)


@pytest.mark.parametrize("flaw", BAD_REPORTS)
def test_a_tree_with_no_passing_gates_neither_lands_nor_is_merged(flaw):
    sprint, landed = just_before(e.Landed)
    merged = e.BaseMerged(landed.tip, "base", report(landed.tip.tree))
    guards.check(sprint, merged)
    sprint.tasks["R"].report = bad = BAD_REPORTS[flaw](landed.tip.tree)
    refuses(sprint, landed)
    refuses(sprint, replace(merged, report=bad))


@pytest.mark.parametrize("how", ["merge", "pr", "keep"])
@pytest.mark.parametrize("lacking", ["gates", "walkthrough", "acceptance"])
def test_only_a_reviewed_and_accepted_tree_ships(how, lacking):
    simulation = Simulation([Requirement("R", "Do it")])
    sprint = simulation.sprint
    sprint.options = e.Options()
    simulation.run().record([e.Accepted(sprint.built_tree, how)])
    guards.check(sprint, e.Shipped(how))
    if lacking == "gates":
        sprint.branch_report = report(sprint.built_tree, Status.FAIL)
    elif lacking == "walkthrough":
        del sprint.reviews[sprint.walkthrough_topic]
    else:
        sprint.acceptance = e.Accepted("an earlier tree", how)
    refuses(sprint, e.Shipped(how))
    guards.check(sprint, e.Shipped("discard"))


def test_only_the_persons_triage_of_harmless_work_opens_the_light_path():
    sprint, light = just_before(e.SpecSet, light=True)
    refuses(sprint, replace(light, by_planner=True))
    refuses(replace(sprint, start=replace(sprint.start, tier=None)), light)
    refuses(replace(sprint, spec=light.spec), light)
    for risky in (Requirement("R", "Do it", type="ops"), Requirement("R", "Hash the password")):
        refuses(sprint, replace(light, spec=replace(light.spec, requirements=(risky,))))


@pytest.mark.parametrize(
    "change",
    [
        {"files": (("code.py", 30),)},  # with the line of the task before
        {"files": (("a.py", 1), ("b.py", 1))},
        {"risk": Risk("it touches security")},
    ],
)
def test_only_small_and_harmless_work_lands_on_the_light_path(change):
    sprint, landed = just_before(e.Landed, light=True, task="S")
    sprint.tasks["S"].work = replace(sprint.tasks["S"].work, **change)
    refuses(sprint, landed)


def test_an_author_does_not_land_alone_what_needs_its_gateway():
    sprint, landed = just_before(e.Landed)
    task = sprint.tasks["R"]
    task.route, task.cursor = (task.route[0], task.route[-1]), 1
    refuses(sprint, landed)
    task.requirement = replace(task.requirement, tier=0)
    guards.check(sprint, landed)
    task.work = replace(task.work, files=(("code.py", 31),))
    refuses(sprint, landed)


@pytest.mark.parametrize("light", [False, True])
def test_one_expert_sits_only_for_the_walkthrough_of_the_light_path(light):
    sprint, _ = just_before(e.Landed, light=light)
    refuses(sprint, e.ReviewOpened(sprint.design_topic, ONE_EXPERT, ()))
    (guards.check if light else refuses)(sprint, e.ReviewOpened(sprint.walkthrough_topic, ONE_EXPERT, ()))


def test_a_sprint_that_has_left_the_light_path_ships_only_after_both_reviews():
    simulation = Simulation([Requirement("R", "Do it")], light=True)
    sprint, shipped = simulation.sprint, e.Shipped("merge")
    sprint.options = e.Options()
    simulation.run().record([e.Accepted(sprint.built_tree, "merge")])
    guards.check(sprint, shipped)
    refuses(replace(sprint, is_light=False), shipped)
    simulation.record([e.SpecSet(sprint.spec)])
    assert not sprint.is_reviewed
