"""Tries inputs on both trees, and varies those that lead somewhere new. No limit here is one of time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextvars import copy_context
from dataclasses import dataclass, field
from itertools import filterfalse, islice
from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.gates.behaviour.variation import Input, Variation, in_turns
from gatewright.languages.behaviour import Observed, Observer

_MOST_SEEDS, _MOST_VARIED, _OF_ONE_ROUTE = 600, 60, 12
_FAVOURITES = 6
_SIGN = re.compile(r"\W")
_ROUNDS = (1800, 500)  # what the variants of a generation's favourites may cost together, and those of the rest
_BATCH, _DEATH = 200, 100
_MOST_SECOND_LOOKS = 60
_MEMBERS = re.compile(r"(\.\w+|\[[^][]*\])+$")
_SHRINKINGS, _SHRINKING_COST = 3, 150


class Trial(NamedTuple):
    input: Input
    before: Observed
    after: Observed


@dataclass
class Exploration:
    base: Observer
    candidate: Observer
    variation: Variation
    beside: Executor  # it must outlive the observers' work, as a sandbox ends with the thread that started it
    trials: dict[str, Trial] = field(default_factory=dict)
    untried: int = 0

    def run(self, seeds: Iterable[Input]) -> None:
        latest = self._tried(seeds, 3 * _MOST_SEEDS, most=_MOST_SEEDS)
        alike = (given for given, before, after in latest if before.reached and not differs(before, after))
        self._tried(in_turns(map(self.variation.at_what_is_lost, alike)), _ROUNDS[-1], most=_BATCH)
        routes: set[tuple[str, str]] = set()
        for budget in _ROUNDS:
            chosen = list(islice(self._promising(latest, routes), _MOST_VARIED))
            routes |= {_route(trial) for trial in self.trials.values() if not trial.input.is_varied or trial in chosen}
            shares = (chosen[:_FAVOURITES], chosen)
            variants = (in_turns(self._variants(trial) for trial in share) for share in shares)
            latest = [trial for inputs in variants for trial in self._tried(inputs, budget, most=budget)]
        again = grouped(each for trial in self.plainest_first() for each in _second_looks(trial))
        self._tried(in_turns(again.values()), _ROUNDS[-1], most=_MOST_SECOND_LOOKS)

    def plainest_first(self) -> list[Trial]:
        """An input that is punctuated as those of the tests are is one that somebody may really give."""
        trials = self.trials.values()
        usual = set[str]().union(*(_punctuation(each.input.code) for each in trials if not each.input.is_varied))

        def strangeness(trial: Trial) -> tuple[object, ...]:
            code = trial.input.code
            return trial.input.is_odd, bool(_punctuation(_MEMBERS.sub("", code)) - usual), len(code), code

        return sorted((each for each in trials if each.before.reached or each.after.reached), key=strangeness)

    def shrunk(self, trial: Trial) -> Trial:
        """Without the lines that neither result depends on."""
        for _ in range(_SHRINKINGS):
            lines = trial.input.code.split("\n")
            if trial.after.has_died or len(lines) * trial.after.cost > _SHRINKING_COST:
                break
            idle = self._leaving_out(trial, [frozenset([at]) for at in range(len(lines) - 1)])
            if not idle:
                break
            # Two lines may each be needless only as long as the other stays.
            together = self._leaving_out(trial, [frozenset[int]().union(*idle)]) if len(idle) > 1 else {}
            *_, trial = (together or idle).values()
        return trial

    def _variants(self, trial: Trial) -> Iterator[Input]:
        """Odd ones only of an input on which the trees agree. Otherwise they would show its difference again."""
        agree = not differs(trial.before, trial.after)
        return (each for each in self.variation.of(trial.input) if agree or not each.is_odd)

    def _promising(self, trials: list[Trial], known: set[tuple[str, str]]) -> Iterator[Trial]:
        """Those that ran a changed function, each route and each form of input in turn.

        What differs or is new takes turns with the rest, as a regression often lies beside an old test.
        """
        by_route: dict[object, dict[object, Trial]] = {}
        for trial in trials:
            code, ran = trial.input.code, trial.before.reached or trial.after.reached
            is_broken = trial.before.is_misuse or all(_has_crashed(each) for each in (trial.before, trial.after))
            if ran and not (is_broken or trial.input.is_odd or _route(trial) in known):
                group = by_route.setdefault((_route(trial), frozenset(filter(_SIGN.match, code))), {})
                if len(group) < _OF_ONE_ROUTE:  # a case that is asserted in several ways is varied once
                    group.setdefault(self.variation.values_of(code) or code, trial)
        ordered = sorted(in_turns(each.values() for each in by_route.values()), key=_dullness)
        return in_turns([filter(_is_fresh, ordered), filterfalse(_is_fresh, ordered)])

    def _leaving_out(self, trial: Trial, choices: list[frozenset[int]]) -> dict[frozenset[int], Trial]:
        """Those sets of lines without which it comes to the same."""
        inputs = [trial.input._replace(code=_without(trial.input.code, each)) for each in choices]
        shorter = map(Trial, inputs, *self._on_both([each.code for each in inputs]))
        return {
            lines: each
            for lines, each in zip(choices, shorter, strict=True)
            if not (differs(each.before, trial.before) or differs(each.after, trial.after))
        }

    def _on_both(self, inputs: Sequence[str]) -> tuple[list[Observed], list[Observed]]:
        before = self.beside.submit(copy_context().run, self.base.observe, inputs)
        after = self.candidate.observe(inputs)
        return before.result(), after

    def _tried(self, inputs: Iterable[Input], budget: int, most: int) -> list[Trial]:
        waiting, done = islice(self._untried(inputs), most), list[Trial]()
        size = _BATCH // 10  # small at first, as nothing is known of what one costs
        while budget > 0 and (batch := list(islice(waiting, size))):
            before, after = self._on_both([each.code for each in batch])
            sent = list(map(Trial, batch, before, after))
            trials = [each for each in sent if not (each.before.is_untried or each.after.is_untried)]
            self.untried += len(sent) - len(trials)
            self.trials |= {trial.input.code: trial for trial in trials}
            spent = sum(
                _DEATH if one.has_died or other.has_died else max(one.cost, other.cost) for _, one, other in sent
            )
            budget, done = budget - spent, done + trials
            size = max(1, min(_BATCH, budget * len(batch) // spent))
        return done

    def _untried(self, inputs: Iterable[Input]) -> Iterator[Input]:
        seen = set(self.trials)
        for each in inputs:
            if each.code not in seen:
                seen.add(each.code)
                yield each


def _punctuation(code: str) -> set[str]:
    shape = re.sub(r"[a-zA-Z0-9_]+", "w", code).replace('"', "'")
    return {shape[at : at + 3] for at in range(len(shape))}


def _without(code: str, lines: frozenset[int]) -> str:
    return "\n".join(line for at, line in enumerate(code.split("\n")) if at not in lines)


def differs(one: Observed, other: Observed) -> bool:
    return (
        any(getattr(one, name) != getattr(other, name) for name in ("has_died", "value", "printed"))
        or one.error[:1] != other.error[:1]
    )


def _second_looks(trial: Trial) -> Iterator[tuple[str, Input]]:
    """The results may differ in another part than the one that the input looks at. Each comes after its sort."""
    given, before, after = trial
    now = dict(after.members)
    steps, newline, last = given.code.rpartition("\n")
    looks = (look for look, was in before.members if now.get(look, was) != was)
    others = {look: steps + newline + look.replace("{}", last) for look in looks}
    if _has_crashed(before) and before.reached:  # the result may only lack that member
        others = {"": _MEMBERS.sub("", given.code)}
    elif differs(before, after):
        others = {}
    for look, code in others.items():
        is_odd = given.is_odd or look.endswith(")")  # no property, but a use that the object may not be meant for
        yield look, given._replace(code=code, is_varied=True, is_second_look=True, is_odd=is_odd)


def _has_crashed(seen: Observed) -> bool:
    return bool(seen.error) and not seen.is_refusal


def _route(trial: Trial) -> tuple[str, str]:
    return trial.before.route, trial.after.route


def _is_fresh(trial: Trial) -> bool:
    return trial.input.is_new or differs(trial.before, trial.after)


def _dullness(trial: Trial) -> tuple[bool, int]:
    return not differs(trial.before, trial.after), len(trial.input.code) // 300
