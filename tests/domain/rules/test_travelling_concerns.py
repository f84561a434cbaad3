"""Whom a concern reaches, and whose answer settles it."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from gatewright.agents.prompting import prompt
from gatewright.domain.errors import UsageError
from gatewright.domain.replies.reply import read_reply
from gatewright.domain.rules import fixes, person
from gatewright.domain.rules.decide import decide, with_consequences
from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.spec import Criterion, Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.briefing import for_planning
from gatewright.domain.sprint.open_concerns import open_concerns
from gatewright.domain.sprint.phases import Phase
from gatewright.engine.steps.reading_reply import with_reading
from support.scripted_agent import reply_of
from support.simulation import Simulation, report

DOUBT = "## Concerns\n- The rate of 17 is a guess."
FINE = "## Answers\n- C1: FINE. It is in the law."


class Scripted(Simulation):
    """`says` maps "role", "role:task" or "design:A" to what is added to each reply, or to a list of such turns."""

    def __init__(self, says, *requirements):
        super().__init__(requirements or [Requirement("T1", "Add tax")])
        self.says, self.sprint.options = says, e.Options()
        self.run()

    def answer(self, step):
        names = [f"{step.seat.topic.mode}:{step.seat.expert}"] if step.seat else [f"{step.role}:{step.task}", step.role]
        said = next((self.says[name] for name in names if name in self.says), {} if step.seat else "")
        said = (said.pop(0) if said[1:] else said[0]) if isinstance(said, list) else said
        if step.seat:
            text = json.dumps({"verdict": "APPROVED", **said})
        else:
            text = said if said.startswith("## Verdict") else reply_of(step.role) + said
        answered = super().answer(step)
        if answered.work:
            answered = replace(answered, work=replace(answered.work, files=((f"src/{step.task}.py", 1),)))
        return with_reading(answered, text, step.briefing)

    def give(self, events):
        self.record(events)
        return self.run()

    def open(self):
        return [each.text for each in open_concerns(self.sprint)]

    def prompts(self, role, task):
        steps = (step for step in self.asked if (step.role, step.task) == (role, task))
        return [prompt(step, None, GatesSettings(), folder=Path("here")) for step in steps]


def minor(text):
    return {"issues": [{"severity": "minor", "description": text}]}


@pytest.mark.parametrize("role", ["scout", "architect", "auditor", "coder", "tester"])
def test_what_any_role_notes_reaches_the_reviewer_and_silence_leaves_it_open(role):
    played = Scripted({role: DOUBT}, Requirement("T1", "Move tax", type="refactor"))
    assert "The rate of 17 is a guess." in played.prompts("reviewer", "T1")[0]
    assert played.open() == ["The rate of 17 is a guess."]


def test_the_blind_tester_hears_of_the_plan_and_never_of_the_code():
    says = {"design:A": minor("Rounding is unclear."), "coder": f"{DOUBT}\n## Answers\n- C1: FIXED. By floor()."}
    played = Scripted(says, Requirement("T1", "Add tax"), Requirement("T2", "Show it", depends_on=("T1",)))
    for told in (*played.prompts("tester", "T1"), *played.prompts("tester", "T2")):
        assert "Rounding is unclear." in told and "17" not in told and "floor()" not in told
    assert "floor()" in played.prompts("reviewer", "T1")[0] and "17" in played.prompts("coder", "T2")[0]


def test_a_briefs_assumption_reaches_the_planner_the_design_review_and_the_coder():
    played = Simulation([Requirement("T1", "Add tax")])
    brief = read_reply("brainstormer", reply_of("brainstormer", says="Add tax.\nAssumptions:\n- Prices are net."))
    played.record(with_consequences(played.sprint, e.Answered(role="brainstormer", agent="default", reply=brief)))
    played.record([e.Isolated(report("tree-0")), e.PhaseEntered(Phase.PLAN)])
    [opening] = decide(played.sprint)
    coder = next(step for step in played.run().asked if step.role == "coder")
    for told in (for_planning(played.sprint), opening, coder.briefing):
        assert [each.text for each in told.concerns] == ["Assumed: Prices are net."]


def test_an_experts_issue_travels_without_its_author():
    played = Scripted({"design:B": minor("As expert B, I find the rounding unclear.")})
    [concern] = open_concerns(played.sprint)
    assert "rounding unclear" in played.prompts("coder", "T1")[0] and "B" not in str(concern)


@pytest.mark.parametrize(
    ("says", "stays"),
    [
        ({"coder": DOUBT, "reviewer": FINE}, False),
        ({"coder": DOUBT, "reviewer": "## Answers\n- C1: STANDS. It is 19."}, True),
        ({"coder": DOUBT, "reviewer": "## Answers\n- C2: FINE. Whatever that is."}, True),
        ({"coder": DOUBT, "tester": FINE}, True),
        ({"coder": DOUBT, "reviewer": [reply_of("reviewer", "REJECT") + FINE, ""]}, True),
        ({"design:A": minor("The rate is a guess."), "coder": FINE}, True),
        ({"design:A": minor("The rate is a guess."), "reviewer": FINE}, False),
        ({"reviewer:T1": DOUBT, "reviewer:T2": FINE}, True),
    ],
    ids=["checker", "confirmed", "other id", "blind", "with a refusal", "author", "of the plan", "own role"],
)
def test_only_another_role_that_checks_the_work_settles_a_concern(says, stays):
    played = Scripted(says, Requirement("T1", "Add tax"), Requirement("T2", "Show it", depends_on=("T1",)))
    assert ("C1" in [each.id for each in open_concerns(played.sprint)]) is stays


@pytest.mark.parametrize(("second", "stays"), [("FINE. So it is.", False), ("", True), ("STANDS. It is 19.", True)])
def test_the_walkthrough_settles_a_concern_only_as_one(second, stays):
    answers = {
        f"code-walkthrough:{name}": {"answers": {"C1": said}}
        for name, said in zip("AB", ("FINE. Law.", second), strict=True)
    }
    assert bool(Scripted({"reviewer": DOUBT, **answers}).open()) is stays


def test_a_refusal_is_no_concern_and_a_repeated_doubt_is_one():
    played = Scripted({"coder": DOUBT, "reviewer": [reply_of("reviewer", "REJECT", "It is off by one."), ""]})
    assert played.open() == ["The rate of 17 is a guess."]


def test_what_was_said_goes_with_work_that_is_taken_back():
    played = Scripted({"design:A": minor("The rate is a guess."), "coder": [DOUBT, ""], "reviewer": [FINE, ""]})
    assert played.open() == ["The rate of 17 is a guess."]
    played.give(person.rollback(played.sprint, played.sprint.tasks["T1"]))
    assert played.open() == ["The rate is a guess."]


def two_tasks(says):
    tasks = (Requirement(f"T{n}", f"Part {n}", (Criterion(f"AC-{n}", f"Rule {n} holds."),)) for n in (1, 2))
    return Scripted(says, *tasks)


def test_a_concern_becomes_a_fix_that_knows_its_task_and_settles_it_by_landing():
    played = two_tasks({"reviewer:T2": DOUBT})
    played.record(fixes.from_concerns(played.sprint, ["c1"], "Use 19."))
    assert played.open()
    [told] = played.run().prompts("coder", "FIX-1")
    assert all(
        words in told for words in ("17 is a guess", "Use 19.", "Rule 2 holds.", "src/T2.py", "@covers AC-FIX-1")
    )
    assert "Rule 1" not in told and not played.open()
    for names in (["C1"], ["C9"]):
        with pytest.raises(UsageError):
            list(fixes.from_concerns(played.sprint, names))
    played.record(person.rollback(played.sprint, played.sprint.tasks["FIX-1"]))
    played.record(person.skip(played.sprint, played.sprint.tasks["FIX-1"], anyway=False))
    assert played.open()


@pytest.mark.parametrize(
    ("why", "meant"), [("It crashes.", [1, 2]), ("See T1.py, line 3.", [1]), ("AC-2 is not met.", [2])]
)
def test_a_rejection_gets_the_criteria_and_files_that_it_points_to_or_else_all(why, meant):
    played = two_tasks({})
    [told] = played.give(person.reject(played.sprint, why)).prompts("coder", "FIX-1")
    assert [n for n in (1, 2) if f"Rule {n} holds." in told] == [n for n in (1, 2) if f"src/T{n}.py" in told] == meant


def test_a_fix_that_the_walkthrough_asks_for_gets_them_too():
    refusal = {
        "verdict": "REQUEST_CHANGES",
        "issues": [{"severity": "major", "description": "No.", "where": "src/T2.py:3"}],
    }
    [told] = two_tasks({f"code-walkthrough:{name}": [refusal, {}] for name in "AB"}).prompts("coder", "FIX-1")
    assert "Rule 2 holds." in told and "Rule 1" not in told


def test_no_prompt_grows_with_the_concerns_of_other_tasks():
    played = Scripted({"coder": DOUBT}, *(Requirement(f"T{n}", "Add tax") for n in range(10, 40)))
    assert len(played.prompts("reviewer", "T39")[0]) <= len(played.prompts("reviewer", "T10")[0]) + 1
