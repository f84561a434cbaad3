"""The open answers in words, each with the command that gives it."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.domain.rules import following
from gatewright.domain.rules.answers import WHOLE_BRANCH, Answer, open_answers, ways_to_ship
from gatewright.domain.sprint import holdups
from gatewright.domain.sprint.open_concerns import to_fix
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import counted, listed

_TASKS_SHOWN = 3
_NAMED = 4
# A button's label, the command, and what it does. A word in capitals stands for the person's own.
_WORDS = {
    Answer.PAUSE: ("Pause", "pause", "Stop when the current steps have ended."),
    Answer.RESUME: ("Resume", "resume{watch}", "{go_on}"),
    Answer.NEXT: ("Next", "next", "Give the host agent its step."),
    Answer.REPLY: ("Answer", 'resume --answer "TEXT"', "Answer the questions."),
    Answer.CONFIRM: ("Confirm", "resume --yes", "Build this plan."),
    Answer.RESPEC: ("Change the spec", "resume --spec PATH", "Go on with a spec that you have changed."),
    Answer.BUDGET: ("Raise the budget", "resume --budget AMOUNT", "Go on with a larger budget."),
    Answer.ACCEPT: ("Accept", "accept [--ship {ways}]", "{accept}"),
    Answer.REJECT: ("Reject", 'reject "WHY"', "Have a coder mend what you name."),
    Answer.FIX: ("Make it a fix task", "fix {concern}", "Have a coder mend this concern, or those that you name."),
    Answer.ABORT: ("Abort", "abort", "End the sprint. Its work stays on branches."),
    Answer.RETRY: ("Retry", 'task retry {task} [--note "TEXT"]', "Start it afresh."),
    Answer.SKIP: ("Skip", "task skip {task}", "Go on without it.{would_wait}"),
    Answer.RELEASE: ("Go on without it", "task skip {task} --anyway", "Build {waiting} without it."),
    Answer.DROP: ("Skip them too", "task skip {task} --with-dependents", "Skip {waiting} too."),
    Answer.WAIVE: ("Waive", 'task waive {task} --all --reason "WHY"', "Let {findings} stand."),
    Answer.OPEN: ("Open", "task open {task}", "Finish it yourself."),
    Answer.ROLLBACK: ("Roll back", "task rollback {task}", "Take its earlier work off the branch."),
}


class Hint(NamedTuple):
    answer: Answer
    task: str | None
    label: str
    command: str
    does: str


def of(sprint: Sprint, task: Task | None = None) -> list[Hint]:
    """For the sprint as a whole, or for one task."""
    if not (answers := open_answers(sprint, task)):
        return []
    waiting = listed((each.id for each in holdups.waiting_for(sprint, task)), _NAMED) if task else ""
    count = len(holdups.waivable(sprint, task))
    blanks = {
        "task": shlex.quote(task.id) if task else WHOLE_BRANCH,
        "ways": "|".join(ways_to_ship(sprint)),
        "watch": " [--watch]" if sprint.open_request else "",
        "go_on": "Take up what has happened to the pull request." if following.waits(sprint) else "Go on from here.",
        "accept": _what_accepting_does(sprint),
        "concern": to_fix(sprint)[0] if Answer.FIX in answers else "",
        "waiting": waiting,
        "would_wait": waiting and f" {waiting} would wait for your answer.",
        "findings": "the finding" if count == 1 else f"all {count:,} findings, or those whose ids you give,",
    }
    # Once it has a pull request, another sprint may be the one that a bare command means.
    which = f" --sprint {sprint.id}" if sprint.pull_request else ""
    return [
        Hint(answer, task.id if task else None, label, f"gatewright {command}", does.format(**blanks))
        for answer in answers
        for label, words, does in [_WORDS[answer]]
        for command in [words.format(**blanks) + ("" if answer in (Answer.PAUSE, Answer.NEXT) else which)]
    ]


def _what_accepting_does(sprint: Sprint) -> str:
    if not sprint.is_accepted:
        return "Accept the work, and ship it."
    return "With `keep`, stop following the pull request." if sprint.pull_request else "Choose again how it ships."


def foremost(sprint: Sprint) -> list[Hint]:
    """Those of the first tasks that need an answer, then the sprint's own."""
    return [hint for task in (*holdups.needing_an_answer(sprint)[:_TASKS_SHOWN], None) for hint in of(sprint, task)]


def lines(sprint: Sprint) -> Iterator[str]:
    """Why the sprint waits or how it ended, and what the person can do."""
    if said := sprint.pause.message if sprint.pause else sprint.ending:
        yield said
    elif sprint.status == "running":
        yield "It pauses when its current steps have ended." if sprint.is_pausing else "It is running."
    hints = foremost(sprint)
    width = max((len(hint.command) for hint in hints), default=0)
    yield from (f"  {hint.command:{width}}  {hint.does}" for hint in hints)
    if others := holdups.needing_an_answer(sprint)[_TASKS_SHOWN:]:
        yield f"  Likewise for {counted(len(others), 'more task')}: {listed((task.id for task in others), _NAMED)}."
