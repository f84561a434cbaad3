import random
from collections import Counter

import pytest
from msgspec.structs import replace

from gatewright.domain.report import Change, Status
from gatewright.domain.rules import person
from gatewright.domain.rules.agenda import Agenda
from gatewright.domain.rules.decide import with_consequences
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.schema import LimitsSettings, Settings
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.board import IllegalMove, State
from gatewright.engine.sprint.limits import Limits
from support.simulation import Simulation, report


def docs(name, *needs, **fields):
    return Requirement(name, "Write it", type="docs", depends_on=needs, **fields)


def until_only_gates_are_due(simulation):
    """Returns those steps, by task."""
    while True:
        simulation.record((agenda := Agenda()).draw_up(simulation.sprint))
        if not (step := next((step for step in agenda.steps if not isinstance(step, s.Prove)), None)):
            return {step.task: step for step in agenda.steps}
        for fact in simulation.result_of(step):
            simulation.record(with_consequences(simulation.sprint, fact))


def gates_say(simulation, step, status):
    judged = e.JudgedAhead(step.task, step.commit, report(step.change.candidate, status), "Mend it.")
    simulation.record(with_consequences(simulation.sprint, judged))


def landed(simulation):
    return [landing.requirement.id for landing in simulation.sprint.landings]


@pytest.fixture
def three():
    simulation = Simulation([docs("A"), docs("B"), docs("C")], jobs=3)
    return simulation, until_only_gates_are_due(simulation)


def test_each_commit_is_judged_on_the_one_before_and_waits_for_it(three):
    simulation, due = three
    assert [due[name].change.base for name in "ABC"] == ["commit-0", due["A"].commit, due["B"].commit]
    gates_say(simulation, due["C"], Status.PASS)
    gates_say(simulation, due["B"], Status.PASS)
    assert landed(simulation) == []
    gates_say(simulation, due["A"], Status.PASS)
    assert [landing.tip.commit for landing in simulation.sprint.landings] == [due[name].commit for name in "ABC"]


def test_a_refusal_voids_the_results_behind_it_good_or_bad(three):
    simulation, due = three
    gates_say(simulation, due["B"], Status.FAIL)
    gates_say(simulation, due["A"], Status.FAIL)
    gates_say(simulation, due["C"], Status.PASS)  # comes late
    assert landed(simulation) == []
    assert [task.effort.attempt for task in simulation.sprint.tasks.values()] == [2, 1, 1]
    again = until_only_gates_are_due(simulation)
    assert again.keys() == set("ABC")
    assert not {step.commit for step in again.values()} & {step.commit for step in due.values()}


def test_work_that_fails_on_top_of_another_is_told_which(three):
    simulation, due = three
    gates_say(simulation, due["B"], Status.FAIL)
    gates_say(simulation, due["A"], Status.PASS)
    second = simulation.sprint.tasks["B"]
    assert (landed(simulation), second.work.base) == (["A"], due["A"].commit)
    assert "since it began: A (Write it).\nMend it." in second.effort.feedback


def test_the_log_refuses_a_landing_out_of_turn(three):
    simulation, _ = three
    first, second, _ = simulation.sprint.queue
    simulation.record([e.Judged("A", report(first.tip.tree)), e.Judged("B", report(second.tip.tree))])
    for forged in (e.Landed("B", second.tip), e.Landed("A", e.Tip("another-commit", first.tip.tree))):
        with pytest.raises(IllegalMove):
            simulation.record([forged])


def test_after_a_rollback_the_rest_is_put_back_in_the_order_in_which_it_landed():
    simulation = Simulation([docs("A"), docs("D"), docs("B"), docs("C", "B")], jobs=3)
    simulation.record([e.TaskMoved("D", State.SKIPPED)])
    simulation.run().record(person.retry(simulation.sprint, simulation.sprint.tasks["D"], "", None))
    assert landed(simulation.run()) == list("ABCD")
    simulation.record(person.rollback(simulation.sprint, simulation.sprint.tasks["A"]))
    assert [name for name in landed(simulation.run()) if name != "A"] == list("BCD")


def test_in_random_sprints_each_commit_was_passed_on_its_own_parent():
    seen = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        tasks = [docs(f"R{n}", *(f"R{m}" for m in range(n) if rng.random() < 0.1)) for n in range(10)]
        simulation = Simulation(tasks, random=rng, trouble=0.2, jobs=rng.randint(2, 8)).run()
        head, reports = "commit-0", {}
        for event in simulation.history:
            seen[type(event)] += 1
            if isinstance(event, e.Judged):
                reports[event.task] = event.report
            elif isinstance(event, e.Landed):
                judged = reports[event.task]
                assert (judged.base, judged.tree, judged.verdict) == (head, event.tip.tree, Status.PASS)
                head = event.tip.commit
        completed = [task.id for task in simulation.sprint.tasks.values() if task.state is State.COMPLETED]
        assert sorted(landed(simulation)) == completed
    assert min(seen[e.JudgedAhead], seen[e.HeldBack], seen[e.Landed]) > 50


@pytest.mark.parametrize(
    ("jobs", "first"), [(1, ["urgent"]), (2, ["urgent", "long"]), (3, ["urgent", "long", "short"])]
)
def test_side_by_side_the_longest_chain_follows_priority(jobs, first):
    tasks = [docs("alone"), docs("short"), docs("s2", "short"), docs("long"), docs("l2", "long"), docs("l3", "l2")]
    history = Simulation([*tasks, docs("urgent", priority=1)], jobs=jobs).run().history
    started = [event.task for event in history if isinstance(event, e.TaskStarted)]
    assert started[:jobs] == first
    assert jobs > 1 or started[1:] == [task.id for task in tasks]


def test_agents_gates_and_providers_each_have_their_limit():
    agents = {name: AgentSettings(command=("true",), provider=name[:-1]) for name in ("kimi1", "kimi2", "glm1")}
    limits = Limits(Settings(agents=agents, limits=LimitsSettings(agents=2, providers={"Kimi": 1})), 2, usual_gates=1)

    def ask(agent):
        return s.Ask(role="coder", agent=agent, attempt=1, timeout=1, work=None, briefing=None)

    gates = s.Judge(change=Change(base="", candidate=""))
    assert not limits.allow(ask("kimi2"), [ask("kimi1")])
    assert limits.allow(ask("glm1"), [ask("kimi1"), gates])
    assert not limits.allow(ask("glm1"), [ask("kimi1"), ask("glm1")])
    assert limits.allow(gates, [ask("kimi1"), ask("glm1")])
    assert not limits.allow(s.Prove(commit="", change=gates.change), [gates])
    two_tasks = [replace(gates, task="A"), replace(ask("kimi1"), task="B")]
    assert not limits.allow(replace(ask("glm1"), task="C"), two_tasks)
    assert limits.allow(replace(ask("glm1"), task="B"), two_tasks)


@pytest.mark.parametrize(("jobs", "queued"), [(1, "A"), (2, "ABCD")])
def test_agents_go_on_while_the_queue_is_judged_but_it_stays_short(jobs, queued):
    simulation = Simulation(map(docs, "ABCDEF"), jobs=jobs)
    assert "".join(until_only_gates_are_due(simulation)) == queued


def test_a_failure_of_the_whole_branch_is_judged_again_after_a_pause():
    simulation = Simulation([Requirement("R", "Do it")]).run()
    sprint = simulation.sprint
    simulation.record([e.Judged("", report(sprint.head.tree, Status.FAIL))])
    sprint.options = e.Options()
    simulation.run()
    assert (sprint.is_reviewed, list(sprint.tasks)) == (True, ["R"])
