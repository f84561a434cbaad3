"""No replies reach `completed` without every step of the gateway, and passing gates on the tree that lands."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Depth, Status
from gatewright.domain.rules import person
from gatewright.domain.settings.schema import RoleSettings, Settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import STUCK, IllegalMove, State
from gatewright.domain.sprint.fold import fold
from support.simulation import Simulation, report

# Written out again here, so that a slip in the product's table cannot excuse itself.
GATEWAYS = {
    "feature": "coder tester reviewer",
    "security": "architect sec-coder tester reviewer",
    "refactor": "scout architect auditor coder tester reviewer",
    "ops": "architect ops-coder reviewer",
    "bugfix": "scout reviewer coder tester reviewer",
    "docs": "docmaster",
    "ui": "ui-coder tester reviewer",
    "tests": "tester reviewer",
}
PASSING = {"", "DONE", "PASS", "OKAY", "RECOMMENDED DIRECTION", "FAIL (LOW)"}


def required(requirement, is_small=True):
    roles = GATEWAYS[requirement.type].split()
    at = next(i for i, role in enumerate(roles) if role.endswith("coder") or role in ("docmaster", "tester"))
    before, writer, after = roles[:at], roles[at], roles[at + 1 :]
    if requirement.tier == 0 and is_small and requirement.type not in ("security", "ops"):
        return [], writer, []
    return before + (["auditor"] if requirement.tier == 2 and "auditor" not in before else []), writer, after


def in_order(wanted, roles):
    remaining = iter(roles)
    return all(role in remaining for role in wanted)


def check_history(history):
    """Returns how many completions it checked."""
    answers, reports, trees, requirements, completed, approved, digest, checked = {}, {}, {}, {}, set(), set(), None, 0
    for event in history:
        match event:
            case e.SpecSet():
                requirements, digest = {each.id: each for each in event.spec.requirements}, event.spec.digest
            case e.ReviewClosed() if event.result.verdict == "APPROVED":
                approved.add(event.result.subject)
            case e.TaskReset():
                answers[event.task] = []
                completed.discard(event.task)
            case e.Answered() if event.task and not event.seat:
                assert digest in approved
                assert completed.issuperset(requirements[event.task].depends_on)
                answers.setdefault(event.task, []).append(event)
            case e.Judged():
                reports[event.task] = event.report
            case e.Landed():
                trees[event.task] = event.tip.tree
            case e.TaskMoved(state=State.COMPLETED):
                judged = reports[event.task]
                assert (judged.tree, judged.depth, judged.verdict) == (trees[event.task], Depth.FULL, Status.PASS)
                check_gateway(requirements[event.task], answers[event.task])
                completed.add(event.task)
                checked += 1
    return checked


def check_gateway(requirement, answers):
    writer = required(requirement)[1]
    last = max(index for index, answer in enumerate(answers) if answer.role == writer)
    before, _, after = required(requirement, is_small=answers[last].work.files[0][1] <= 30)
    passed = [answer.role if answer.reply and answer.reply.verdict in PASSING else None for answer in answers]
    assert passed[last] == writer
    assert in_order(before, passed[:last])
    assert in_order(after, passed[last + 1 :])
    # No refusal stands unanswered: each checker's last word on this work is a pass.
    assert all(answer.reply is None or answer.reply.verdict in PASSING for answer in answers[last:])


def random_requirements(rng):
    return [
        Requirement(
            f"R{number}",
            "Do it",
            type=rng.choice(list(GATEWAYS)),
            tier=rng.randrange(3),
            priority=rng.randrange(3),
            depends_on=tuple(f"R{other}" for other in range(number) if rng.random() < 0.3),
        )
        for number in range(rng.randint(1, 5))
    ]


def persons_answer(rng, sprint):
    task = rng.choice(list(sprint.tasks.values()))
    changed = [
        replace(each, description=f"Do {rng.random()}") if each.id == task.id else each
        for each in sprint.spec.requirements
    ]
    return rng.choice(
        [
            person.retry(sprint, task, "", None),
            person.skip(sprint, task, anyway=False),
            person.rollback(sprint, task),
            person.waive(sprint, task.id, (), "it is fine"),
            person.change_spec(sprint, Spec("test", tuple(changed))),
        ]
    )


def test_whatever_agents_reply_and_whatever_the_person_does_between():
    seen = Counter()
    for seed in range(400):
        rng = random.Random(seed)
        coder = RoleSettings(attempts=rng.randint(1, 5), escalate_to=rng.choice([None, "second"]))
        simulation = Simulation(
            random_requirements(rng),
            random=rng,
            trouble=rng.choice([0.05, 0.2, 0.5]),
            jobs=rng.randint(1, 3),
            settings=Settings(roles={"coder": coder}),
        ).run()
        for _ in range(4):
            with suppress(UsageError):
                simulation.record(persons_answer(rng, simulation.sprint))
            simulation.run()
        seen["completed"] += check_history(simulation.history)
        seen.update(task.state for task in simulation.sprint.tasks.values() if task.state in STUCK)
        assert fold((0, event) for event in simulation.history) == simulation.sprint
    assert min(seen["completed"], seen[State.FAILED], seen[State.BLOCKED]) > 50


def test_whatever_happens_on_the_light_path_large_work_gets_its_gateway_and_an_approval():
    seen = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        types = [each for each in GATEWAYS if each not in ("security", "ops")]
        small = [replace(each, tier=1, type=rng.choice(types)) for each in random_requirements(rng)]
        simulation = Simulation(small, random=rng, trouble=rng.choice([0.05, 0.3]), jobs=2, light=True).run()
        for _ in range(2):
            with suppress(UsageError):
                simulation.record(persons_answer(rng, simulation.sprint))
            simulation.run()
        sprint = simulation.sprint
        for task in (task for task in sprint.completed() if task.work.files[0][1] > 30):
            answers = [each for each in simulation.history if isinstance(each, e.Answered) and each.task == task.id]
            check_gateway(replace(task.requirement, tier=1), answers)
            assert sprint.approved_spec
            seen["large"] += 1
        seen[sprint.is_light] += 1
    assert min(seen["large"], seen[True], seen[False]) > 10


@pytest.mark.parametrize("tier", [0, 1, 2])
@pytest.mark.parametrize("task_type", GATEWAYS)
def test_the_usual_way_asks_exactly_the_gateway(task_type, tier):
    requirement = Requirement("R", "Do it", type=task_type, tier=tier)
    simulation = Simulation([requirement]).run()
    before, writer, after = required(requirement)
    assert [step.role for step in simulation.asked if step.task] == [*before, writer, *after]
    assert simulation.sprint.tasks["R"].state is State.COMPLETED


def test_the_usual_way_across_the_board():
    history = Simulation([Requirement("R", "Do it")]).run().history
    states = " ".join(event.state for event in history if isinstance(event, e.TaskMoved))
    assert states == "triaged planned architecture_approved claimed in_progress in_test in_review in_test completed"


@pytest.mark.parametrize(
    "forged",
    [
        [e.TaskStarted("R")],
        [e.TaskMoved("R", State.COMPLETED)],
        [e.Judged("R", report("tree")), e.Landed("R", e.Tip("commit", "tree"))],
        [e.Shipped("merge")],
        [
            e.TaskMoved("S", state)
            for state in (State.TRIAGED, State.PLANNED, State.ARCHITECTURE_APPROVED, State.CLAIMED)
        ],
    ],
)
def test_the_log_refuses_events_that_skip_a_rule(forged):
    simulation = Simulation([Requirement("R", "Do it"), Requirement("S", "Then this", depends_on=("R",))])
    simulation.record(forged[:-1])
    with pytest.raises(IllegalMove):
        simulation.record(forged[-1:])
