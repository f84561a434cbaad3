"""Tells an input that gives an option which the base did not have. Nobody can have relied on its old result."""

from collections.abc import Sequence

from gatewright.gates.behaviour.exploring import Trial
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edits, options_in


def with_new_options_last(trials: Sequence[Trial], context: GateContext) -> list[Trial]:
    """Each variant that gives one becomes odd, which makes its difference a warning at most."""
    given = {trial: options_in(trial.input.code) for trial in trials if trial.input.is_varied}
    new = set(filter(Edits(context).is_new_option, set[str]().union(*given.values())))
    marked = (
        trial._replace(input=trial.input._replace(is_odd=True)) if new & given.get(trial, set()) else trial
        for trial in trials
    )
    return sorted(marked, key=lambda trial: trial.input.is_odd)
