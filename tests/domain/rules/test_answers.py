"""Wherever a sprint waits, the page and the terminal offer answers that it takes, and that lead to its end."""

import copy
import random
import re
import shlex

import click
import pytest

from gatewright.cli.main import gatewright
from gatewright.domain.errors import UsageError
from gatewright.domain.rules import person
from gatewright.domain.rules.answers import Answer, check, open_answers
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.holdups import needing_an_answer
from gatewright.domain.sprint.phases import Pause
from gatewright.engine.views import hints
from gatewright.web.actions import COMMANDS, Action
from gatewright.web.views import tasks
from support.simulation import Simulation
from support.waiting import waiting_states

SEEDS = range(150)
BUTTONS = set(COMMANDS)


def fork(journey):
    """The same state, from which nothing more goes wrong."""
    other = copy.copy(journey)
    other.sprint, other.history, other.trouble = copy.deepcopy(journey.sprint), [], 0
    other.random = random.Random(0)
    return other


def parse(command):
    """Raises unless the command line takes it, with and without what is optional."""
    for given in (re.sub(r" \[.*?]", "", command), re.sub(r"\|\w+|[][]", "", command)):
        found, (_, *words) = gatewright, shlex.split(given)
        while isinstance(found, click.Group):
            found = found.get_command(click.Context(found), words.pop(0))
        found.make_context(found.name, words)


@pytest.mark.parametrize("answer", COMMANDS)
def test_the_command_line_takes_what_each_button_sends(answer):
    action = Action(answer=answer, sprint="s", task="-t", concern="-c", findings=("-f",), ship="keep", text="--x y")
    parse(shlex.join(["gatewright", *action.arguments()]))


def check_what_is_shown(journey):
    sprint = journey.sprint
    subjects = (*needing_an_answer(sprint)[:1], None)
    on_the_page = {answer for task in subjects for answer in tasks.answers(sprint, task)["actions"]} & BUTTONS
    assert on_the_page - {Answer.ABORT} or sprint.pause.reason is Pause.HOST
    in_the_terminal = "\n".join(hints.lines(sprint))
    shown = [hint for task in subjects for hint in hints.of(sprint, task)]
    assert on_the_page <= {hint.answer for hint in shown if hint.command in in_the_terminal}
    return {hint.command for task in (*sprint.tasks.values(), None) for hint in hints.of(sprint, task)}


def follow_the_first_answer(journey):
    for _ in range(80):
        if journey.sprint.is_over:
            return journey.sprint.status
        journey.give(*journey.offered()[0])
    raise AssertionError(f"a dead end at {journey.sprint.pause}")


def test_every_wait_offers_answers_that_are_taken_and_lead_to_the_end():
    reasons, answers, commands, kinds = set(), set(), set(), set()
    for seed in SEEDS:
        for journey in waiting_states(seed):
            sprint, offered = journey.sprint, journey.offered()
            reasons.add(sprint.pause.reason)
            answers.update(answer for answer, _ in offered)
            commands |= check_what_is_shown(journey)
            kind = (sprint.pause.reason, sprint.phase, frozenset(answer for answer, _ in offered))
            for each in offered if kind not in kinds else offered[:1]:
                (other := fork(journey)).give(*each)
                assert follow_the_first_answer(other) != "failed" or each[0] is Answer.ABORT, (seed, each)
            kinds.add(kind)
    assert reasons == set(Pause), "a kind of pause needs a way into support/waiting.py"
    assert answers >= set(Answer) - {Answer.PAUSE}
    for command in commands:
        parse(command)


@pytest.fixture
def chain():
    """A has failed. B needs it, C needs B, and D needs nothing."""
    needs = {"A": (), "B": ("A",), "C": ("B",), "D": ()}
    simulation = Simulation([Requirement(name, "Do it", depends_on=each) for name, each in needs.items()])
    simulation.record([e.TaskMoved("A", State.BLOCKED, "It cannot be done.")])
    return simulation.run()


def test_a_task_far_behind_a_stuck_one_names_it(chain):
    sprint = chain.sprint
    assert sprint.tasks["C"].reason.startswith("It needs A ")
    with pytest.raises(UsageError, match="only waits for A"):
        check(sprint, Answer.RETRY, sprint.tasks["C"])


def test_a_skipped_task_needs_an_answer_while_others_wait_for_it(chain):
    sprint, skipped = chain.sprint, chain.sprint.tasks["A"]
    chain.record(person.skip(sprint, skipped, anyway=False))
    chain.run()
    assert needing_an_answer(sprint) == [skipped]
    assert open_answers(sprint, skipped) == [Answer.RELEASE, Answer.DROP, Answer.RETRY]
    chain.record(person.skip_with_dependents(sprint, skipped))
    assert needing_an_answer(sprint) == []
    assert [task.state for task in sprint.tasks.values()] == [*[State.SKIPPED] * 3, State.COMPLETED]


def test_a_running_sprint_takes_only_a_pause_and_the_retry_of_a_stuck_task(chain):
    sprint = chain.sprint
    chain.record([e.Resumed(sprint.settings, sprint.options)])
    offered = [open_answers(sprint, task) for task in (None, *sprint.tasks.values())]
    assert offered == [[Answer.PAUSE], [Answer.RETRY], [], [], []]
    for answer in set(Answer) - {Answer.PAUSE, Answer.RETRY}:
        with pytest.raises(UsageError, match="is running"):
            check(sprint, answer, sprint.tasks["A"])
