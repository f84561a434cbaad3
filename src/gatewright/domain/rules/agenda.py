"""Sorts what `decide` yields into events to record, steps to carry out, and a reason to pause."""

from collections.abc import Collection

from msgspec import Struct, field

from gatewright.domain.rules import Events, hosting
from gatewright.domain.rules.decide import decide
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Step, WaitOut


class Agenda(Struct):
    steps: list[Step] = field(default_factory=list)
    pause: e.Paused | None = None  # counts only if no step is due or under way

    def draw_up(self, sprint: Sprint, only: Collection[str] = ()) -> Events:
        """Yield the bookkeeping that is due, until there is none. The caller applies each event."""
        settled = False
        while not settled and sprint.status == "running":
            self.steps, self.pause, settled = [], None, True
            for move in decide(sprint, only):
                if isinstance(move, Step):
                    self._add(sprint, move)
                elif isinstance(move, e.Paused):
                    self.pause = self.pause or move
                else:
                    settled = False
                    yield move

    def _add(self, sprint: Sprint, step: Step) -> None:
        if isinstance(step, Ask) and (limit := sprint.limit_on(step.agent)):
            if reason := limit.too_long(sprint.settings.sprint, sprint.last_at):
                self.pause = e.Paused(Pause.UNAVAILABLE, f"The agent `{step.agent}` {reason}. No attempt was used.")
            else:
                self.steps.append(WaitOut(agent=step.agent, until=limit.until))
        elif not (isinstance(step, Ask) and hosting.is_for_host(sprint, step)):
            self.steps.append(step)
        elif step.key in sprint.offers:
            self.pause = hosting.WAITING
        else:
            self.steps.append(hosting.offer_of(sprint, step))


def with_the_host(sprint: Sprint) -> list[tuple[Ask, e.Offered]]:
    """The steps that are due and have been laid out for the host."""
    if not sprint.waits_for_host:
        return []
    asks = (move for move in decide(sprint) if isinstance(move, Ask))
    return [(ask, sprint.offers[ask.key][0]) for ask in asks if ask.key in sprint.offers]
