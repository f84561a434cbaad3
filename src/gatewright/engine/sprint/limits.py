"""How many agents and gate runs may go on at once."""

from collections import Counter
from collections.abc import Collection

from gatewright.agents.presets import canonical_provider
from gatewright.agents.registry import provider_of
from gatewright.domain.settings.schema import Settings
from gatewright.domain.sprint import steps as s

_AGENTS, _GATES = object(), object()


def _holds_a_job(step: s.Step) -> bool:
    return bool(step.task) and isinstance(step, s.Ask | s.Judge | s.TryBlind)


class Limits:
    def __init__(self, settings: Settings, jobs: int, usual_gates: int | None) -> None:
        limits, self._jobs = settings.limits, jobs
        self._providers = {name: provider_of(agent) for name, agent in settings.agents.items()}
        self._most: dict[object, int | None] = {canonical_provider(name): n for name, n in limits.providers.items()}
        self._most |= {_AGENTS: limits.agents, _GATES: limits.gates or usual_gates}

    def allow(self, step: s.Step, under_way: Collection[s.Step]) -> bool:
        # A task that the queue sends back waits until another has come to the end of a step.
        if _holds_a_job(step) and len({each.task for each in (step, *under_way) if _holds_a_job(each)}) > self._jobs:
            return False
        used = Counter(kind for other in under_way for kind in self._uses(other))
        return all(used[kind] < most for kind in self._uses(step) if (most := self._most.get(kind)))

    def _uses(self, step: s.Step) -> tuple[object, ...]:
        if isinstance(step, s.Ask):
            return _AGENTS, self._providers.get(step.agent)
        return (_GATES,) if isinstance(step, s.Judge | s.TryBlind | s.Prove) else ()
