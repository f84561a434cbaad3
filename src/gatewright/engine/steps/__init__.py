"""Carries out each kind of step. Nothing here writes to the log: a step returns its events."""

import pkgutil
from collections.abc import Iterator

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.sprint import disk_space
from gatewright.engine.steps.context import StepContext
from gatewright.repo.process import Interrupted
from gatewright.workspace.services import NotReady

# These need only the step, and may run side by side.
_SELF_CONTAINED = {
    s.Isolate: "gating:isolate",
    s.Judge: "gating:judge",
    s.TryBlind: "blind_trial:try_blind",
    s.Enqueue: "queueing:enqueue",
    s.Prove: "queueing:prove",
    s.KeepWork: "cleaning:keep_work",
    s.Ask: "asking:ask",
    s.WaitOut: "waiting:wait_out",
    s.Offer: "hosting:offer",
    s.Convene: "opening_review:convene",
    s.CommitLearnings: "learning:commit_learnings",
}
# These run alone, and also read the sprint.
_CLOSING = {
    s.Ship: "shipping:ship",
    s.Look: "pull_requests:look",
    s.CheckLanding: "landing:check_landing",
    s.CleanUp: "cleaning:clean_up",
}


def carry_out(context: StepContext, sprint: Sprint | None, step: s.Step) -> list[e.Event]:
    """What came of the step. If it cannot go on, the last event says why the sprint must pause."""
    if full := disk_space.before(context.repo, step):
        return [pause_for(context, full)]
    events: list[e.Event] = []
    try:
        for event in _events(context, sprint, step):
            events.append(event)
    except Interrupted:
        pass
    except (UsageError, OSError) as error:
        events.append(pause_for(context, error))
    return disk_space.after(context.repo, events)


def pause_for(context: StepContext, error: UsageError | OSError) -> e.Paused:
    said = context.redact(str(error))
    if isinstance(error, disk_space.DiskFull):
        return e.Paused(Pause.ERROR, said)
    if full := disk_space.blamed(context.repo, said):
        return e.Paused(Pause.ERROR, f"{said}\n{full}")
    reason = Pause.UNAVAILABLE if isinstance(error, NotReady) else Pause.ERROR
    return e.Paused(reason, f"{said}\nThen run `gatewright resume`.")


def _events(context: StepContext, sprint: Sprint | None, step: s.Step) -> Iterator[e.Event]:
    if name := _SELF_CONTAINED.get(type(step)):
        yield from pkgutil.resolve_name(f"{__name__}.{name}")(context, step)
    else:
        yield from pkgutil.resolve_name(f"{__name__}.{_CLOSING[type(step)]}")(context, sprint, step)
