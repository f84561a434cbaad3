"""The sprint's order of phases. The phase is the first whose end has not been reached, so none can be skipped."""

from collections.abc import Callable, Collection, Iterable

from gatewright.domain.report import Status
from gatewright.domain.rules import (
    Events,
    Moves,
    building,
    concerns,
    finishing,
    following,
    planning,
    queueing,
    reviewing,
    task_results,
)
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import SETTLED
from gatewright.domain.sprint.budget import used_up
from gatewright.domain.sprint.gateways import INSPECTION
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Step

# Each phase, when it has ended, and what is due until then.
PHASES: tuple[tuple[Phase, Callable[[Sprint], object], Callable[[Sprint], Moves]], ...] = (
    (Phase.ISOLATE, lambda s: s.baseline, planning.isolate),
    (Phase.THINK, lambda s: s.brief or s.spec or s.start.tier == INSPECTION, planning.think),
    (Phase.PLAN, lambda s: s.is_light or (s.may_build and s.confirmed == s.digest), planning.plan),
    (Phase.BUILD, lambda s: all(task.state in SETTLED for task in s.tasks.values()), building.build),
    (Phase.REVIEW, lambda s: s.is_reviewed, reviewing.review),
    (Phase.UAT, lambda s: s.is_accepted, finishing.acceptance),
    (Phase.FEEDBACK, lambda s: s.learnings_committed, finishing.feedback),
    (Phase.SHIP, lambda s: s.shipped or following.is_up_to_date(s), finishing.ship),
    (Phase.LAND, lambda s: s.shipped and not finishing.next_land_check(s), finishing.land),
    (Phase.CLEANUP, lambda s: s.is_over, finishing.clean_up),
)


def decide(sprint: Sprint, only: Collection[str] = ()) -> Moves:
    """Bookkeeping to record, steps that are due, and why to pause if no step is. `only` names the tasks to work on."""
    phase, _, rule = PHASES[-1] if _is_called_off(sprint) else _current(sprint)
    if phase < Phase.SHIP and (first := list(following.comes_first(sprint))):
        moves: Iterable[e.Event | Step] = first
    elif only and sprint.phase is Phase.BUILD and phase >= Phase.BUILD:
        moves = building.build(sprint, only)
    elif phase == sprint.phase:
        moves = rule(sprint)
    else:
        yield _towards(sprint, phase)
        return
    for move in moves:
        if isinstance(move, Ask) and (spent := sprint.budget.spent(sprint.usage, sprint.seconds)):
            yield e.Paused(Pause.BUDGET, used_up(spent))
        else:
            yield move


def stop_is_spent(sprint: Sprint) -> bool:
    """Whether the sprint has stopped where it was told to, and has had no new work for that phase since."""
    stop = sprint.options.stop_at
    return stop is not None and stop == sprint.stopped_at and stop < _current(sprint)[0]


def _is_called_off(sprint: Sprint) -> bool:
    """Whether only CLEANUP is left, whatever phase it stands in."""
    return finishing.has_nothing_to_ship(sprint) or following.has_ended(sprint)


def _current(sprint: Sprint) -> tuple[Phase, Callable[[Sprint], object], Callable[[Sprint], Moves]]:
    return next(row for row in PHASES if not row[1](sprint))


def _towards(sprint: Sprint, phase: Phase) -> e.Event:
    if phase < sprint.phase or _is_called_off(sprint):
        return e.PhaseEntered(phase)
    if sprint.phase == sprint.options.stop_at:
        done = f"The work is on the branch {sprint.branch}. " if sprint.landings else ""
        return e.Paused(Pause.STOP_AT, f"Stopped after {sprint.phase.name}. {done}".strip())
    return e.PhaseEntered(Phase(sprint.phase + 1))


def with_consequences(sprint: Sprint, fact: e.Event) -> Events:
    """What to record for the result of a step. The caller applies each event as it comes."""
    if isinstance(fact, e.JudgedAhead):
        yield from queueing.after_gates(sprint, fact)
    elif not (isinstance(fact, e.Queued) and fact.work.base != sprint.end_of_queue.commit):
        yield fact
        yield from _consequences(sprint, fact)


def _consequences(sprint: Sprint, fact: e.Event) -> Events:
    if isinstance(fact, e.Answered) and fact.reply:
        yield from concerns.after_reply(sprint, fact, fact.reply)
    match fact:
        case e.Answered() if fact.outage or fact.seat:
            return
        case e.Answered() if not fact.task:
            yield from planning.after_answer(sprint, fact)
        case e.Answered():
            yield from task_results.after_answer(sprint, sprint.tasks[fact.task], fact)
        case e.Isolated() if fact.report.verdict is Status.ERROR:
            yield planning.cannot_start(fact.report)
        case e.Judged() if fact.task:
            yield from task_results.after_gates(sprint, sprint.tasks[fact.task], fact)
        case e.Rebased():
            yield from task_results.after_rebase(sprint, sprint.tasks[fact.task], fact.conflicts)
