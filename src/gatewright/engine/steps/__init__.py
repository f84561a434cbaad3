"""Carries out each kind of step. Nothing here writes to the log: a step returns its events."""

import pkgutil
from collections.abc import Iterator

from gatewright.domain import events as e
from gatewright.domain import steps as s
from gatewright.domain.errors import UsageError
from gatewright.domain.phases import Pause
from gatewright.domain.sprint import Sprint
from gatewright.engine import room
from gatewright.engine.workshop import Workshop
from gatewright.gates.services import NotReady
from gatewright.repo.process import Interrupted

# These need only the step, and may run side by side.
_SELF_CONTAINED = {
    s.Isolate: "gating:isolate",
    s.Judge: "gating:judge",
    s.Enqueue: "queueing:enqueue",
    s.Prove: "queueing:prove",
    s.KeepWork: "cleaning:keep_work",
    s.Ask: "asking:ask",
    s.Offer: "hosting:offer",
    s.Convene: "convening:convene",
    s.CommitLearnings: "learning:commit_learnings",
}
# These run alone, and also read the sprint.
_CLOSING = {
    s.Ship: "shipping:ship",
    s.CheckLanding: "landing:check_landing",
    s.CleanUp: "cleaning:clean_up",
}


def carry_out(shop: Workshop, sprint: Sprint | None, step: s.Step) -> list[e.Event]:
    """What came of the step. If it cannot go on, the last event says why the sprint must pause."""
    if full := room.before(shop.repo, step):
        return [full]
    events: list[e.Event] = []
    try:
        for event in _events(shop, sprint, step):
            events.append(event)
    except Interrupted:
        pass
    except (UsageError, OSError) as error:
        events.append(pause_for(shop, error))
    return room.after(shop.repo, events)


def pause_for(shop: Workshop, error: UsageError | OSError) -> e.Paused:
    said = shop.redact(str(error))
    if "gatewright resume" not in said and (full := room.blamed(shop.repo, said.encode())):
        return e.Paused(Pause.ERROR, f"{said}\n{full.message}")
    then = "" if "gatewright resume" in said else "\nThen run `gatewright resume`."
    return e.Paused(Pause.UNAVAILABLE if isinstance(error, NotReady) else Pause.ERROR, said + then)


def _events(shop: Workshop, sprint: Sprint | None, step: s.Step) -> Iterator[e.Event]:
    if name := _SELF_CONTAINED.get(type(step)):
        yield from pkgutil.resolve_name(f"{__name__}.{name}")(shop, step)
    else:
        yield from pkgutil.resolve_name(f"{__name__}.{_CLOSING[type(step)]}")(shop, sprint, step)
