"""Runs a sprint from a command: follows it, asks the person what a terminal can, and reports how it stands."""

import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import click

from gatewright.cli.following import PlainView
from gatewright.cli.main import INTERRUPTED
from gatewright.cli.terminal import has_person, say, tell, width
from gatewright.domain.errors import Exit
from gatewright.domain.report import Status
from gatewright.domain.rules import Events, hosting
from gatewright.domain.rules.planning import estimate
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.loop import Loop
from gatewright.engine.sprint.notifying import notify
from gatewright.engine.sprint.session import Session
from gatewright.engine.steps import carry_out
from gatewright.engine.views import hints, narration, status
from gatewright.engine.workers.coordinating import driver_for
from gatewright.repo import process
from gatewright.specs.writer import to_yaml


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Each step then ends its own children."""
    numbers = process.stop_signals()
    before = [signal.signal(number, lambda *_: process.stopping.set()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def record(session: Session, events: Events) -> None:
    for said in filter(None, map(narration.told, session.journal.record(events))):
        tell(said)


def run_loop(session: Session, only: Collection[str] = ()) -> None:
    view = PlainView(session.journal)
    if sys.stderr.isatty():
        from gatewright.cli.live import LiveView

        view = LiveView(session.journal)
    session.journal.listeners = [view.event]
    context = session.context
    context.progress, context.waits, context.on_output = view.progress, view.waits, view.output
    with stopping_on_signals(), view.shown(), driver_for(session.journal, session.context) as driver:
        Loop(session.journal, session.context, session.lock, view, driver or carry_out).run(only)
    session.journal.listeners = []


def drive(session: Session) -> int:
    while True:
        run_loop(session)
        is_news = not (session.sprint.waits_for_host or process.stopping.is_set())
        if is_news and (problem := notify(session.sprint, session.context.repo.project)):
            tell(problem)
        if not (has_person() and (answer := _ask_the_person(session.sprint))):
            return report(session)
        record(session, _then_resume(session, answer))


def _ask_the_person(sprint: Sprint) -> e.Event | None:
    reason = sprint.pause.reason if sprint.pause else None
    if reason is Pause.QUESTIONS:
        tell(f"\n{sprint.questions}\n")
        answer = click.prompt("Your answer (or nothing, to answer later)", default="", show_default=False, err=True)
        return e.QuestionsAnswered(answer) if answer.strip() else None
    if reason is Pause.CONFIRM and sprint.spec:
        tell(f"\n{to_yaml(sprint.spec.requirements)}" if sprint.by_planner else "\n".join(["", *status.board(sprint)]))
        tell(estimate(sprint))
        return e.PlanConfirmed(sprint.digest) if click.confirm("Build it?", default=True, err=True) else None
    return None


def _then_resume(session: Session, answer: e.Event) -> Events:
    yield answer
    yield from session.resumption()


def report(session: Session) -> int:
    sprint = session.sprint
    if sprint.baseline and sprint.baseline.verdict is Status.ERROR:
        tell(f"error: {sprint.ending}")
        return Exit.USAGE
    if sprint.pause and sprint.pause.reason is Pause.ERROR:
        tell("error: " + "\n".join(hints.lines(sprint)))
        return Exit.USAGE
    if sprint.pause and sprint.pause.reason is Pause.ACCEPTANCE:
        from gatewright.engine.views.account import terminal as account

        say([*account.lines(session.context.places, sprint, width()), "", *hints.lines(sprint)])
    elif sprint.waits_for_host:
        say(hosting.WAITING.message)
    elif sprint.inspection is not None:
        say(sprint.inspection)
    else:
        say(["", *status.lines(session.context.places, sprint)])
    if sprint.pause:
        return INTERRUPTED if sprint.pause.reason is Pause.INTERRUPTED else sprint.pause.reason.exit
    return Exit.FAILED if sprint.status == "failed" else Exit.OK
