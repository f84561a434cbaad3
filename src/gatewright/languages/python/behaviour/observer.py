"""Puts inputs to one tree, through `inside/_gatewright/observing.py`."""

from collections.abc import Sequence
from contextlib import ExitStack

import msgspec

from gatewright.languages.behaviour import Observed, Watched
from gatewright.languages.python.interpreter import INSIDE
from gatewright.languages.shared.resident import Resident, resident
from gatewright.workspace.project import Checkout

_SECONDS = 600  # the forks have limits of their own, so this is for an import that never ends


class Forks(ExitStack):
    def __init__(self, checkout: Checkout, home: str, pythonpath: Sequence[str], watched: Sequence[Watched]) -> None:
        super().__init__()
        self._checkout, self._greeting = checkout, (home, pythonpath, watched)
        self._residents: dict[bool, Resident] = {}

    def observe(self, inputs: Sequence[str], *, alone: bool = False, chance: int = 0) -> list[Observed]:
        if not inputs:
            return []
        try:
            return msgspec.convert(self._resident(bool(chance)).ask((inputs, alone, chance), _SECONDS), list[Observed])
        except (EOFError, TimeoutError):
            self.close()
            return [Observed(has_died=True, is_untried=True)] * len(inputs)

    def _resident(self, is_shuffled: bool) -> Resident:
        """The order of a set is fixed when a process starts."""
        if is_shuffled not in self._residents:
            command = [self._checkout.env["GATEWRIGHT_PYTHON"], str(INSIDE / "_gatewright_inputs.py")]
            started = self.enter_context(resident(self._checkout, command, {"PYTHONHASHSEED": str(int(is_shuffled))}))
            self._residents[is_shuffled] = started
            self.callback(self._residents.pop, is_shuffled)
            started.ask(self._greeting, _SECONDS)
        return self._residents[is_shuffled]
