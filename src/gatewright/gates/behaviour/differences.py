"""Which trials differ in a way that matters, grouped so that each kind is shown once."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.domain.text import printable
from gatewright.gates.behaviour.exploring import Exploration, Trial, differs
from gatewright.gates.behaviour.targets import Target
from gatewright.gates.behaviour.variation import in_turns
from gatewright.languages.behaviour import Observed, Observer

_SHOWN, _COMPARED = 200, 5000
_PIECE = re.compile(r"[^\W\d]+|\d+(?:\.\d+)?")
_TELLING = ("true", "false", "none", "null", "undefined", "nan")
_MOST_CONFIRMED, _OF_A_FUNCTION = 12, 3
_CHANCES = (1, 2, 3)
_WHOLE_FRACTION = re.compile(r"(?<=\d)\.0\b")


class Kind(IntEnum):
    """In the order in which they are shown."""

    CRASH = 1  # it worked, and now fails by accident or never ends
    REFUSAL = 2  # it worked or was refused otherwise, and is now refused
    ACCEPTANCE = 3  # it was refused, and now works
    RESULT = 4
    NOTATION = 5  # the same number, as another type


class Group(NamedTuple):
    target: Target
    kind: Kind
    is_pinned: bool
    trials: list[Trial]  # those that differ alike, the best example first

    @property
    def is_tested(self) -> bool:
        """Whether a new test has just such a difference."""
        return any(trial.input.is_new and not trial.input.is_varied for trial in self.trials)


def kind_of(trial: Trial) -> Kind | None:
    """None for an error's wording, and for input that the base did not survive either."""
    _, before, after = trial
    if not differs(before, after) or before.has_died or after.is_misuse or (before.error and not before.is_refusal):
        return None
    if before.error and before.error[0] in after.error:  # whoever caught the old one catches this
        return None
    if after.has_died or after.error:
        return Kind.REFUSAL if after.is_refusal else Kind.CRASH
    if before.error:
        return Kind.ACCEPTANCE
    is_alike = _WHOLE_FRACTION.sub("", before.value) == _WHOLE_FRACTION.sub("", after.value)
    return (
        Kind.NOTATION
        if is_alike and before.printed == after.printed and not set("'\"") & set(after.value)
        else Kind.RESULT
    )


def groups_of(caused: Mapping[Trial, Target], pinned: Container[Trial]) -> list[Group]:
    """The trials come with the best example first."""
    groups: dict[object, Group] = {}
    for trial in caused:
        group = Group(caused[trial], kind_of(trial) or Kind.RESULT, trial in pinned, [])
        says_little = trial.after.value.lower() in _TELLING  # of its cause, as a yes or a no
        key = *group[:-1], _likeness(trial), trial.after.route if says_little else ""
        groups.setdefault(key, group).trials.append(trial)
    ordered = _most_surprising_first(list(groups.values()))
    queues = grouped(((group.target, group.trials[0].input.is_odd), group) for group in ordered)
    return list(islice(in_turns(own[:_OF_A_FUNCTION] for own in queues.values()), _MOST_CONFIRMED))


def _most_surprising_first(groups: list[Group]) -> list[Group]:
    """One that is like a test's difference, or like an earlier one, waits for the others."""
    tested, seen = {_likeness(each.trials[0]) for each in groups if each.is_tested}, Counter[object]()

    def rank(group: Group) -> tuple[int, ...]:
        likeness, is_odd = _likeness(group.trials[0]), group.trials[0].input.is_odd
        seen[place := (group.target, is_odd, likeness)] += 1
        repeats = seen[place] + (likeness in tested)
        if is_odd:  # there another answer is more of a surprise than an error, whatever a test pins
            return True, group.kind is not Kind.RESULT, group.is_pinned, repeats, group.kind
        return False, group.is_pinned, group.is_tested, repeats, group.kind

    return sorted(groups, key=rank)


def confirmed(groups: list[Group], exploration: Exploration, elsewhere: Observer) -> list[Group]:
    """Each group with an example that holds by itself, and on which the base agrees with itself.

    It must do so whatever the chance, and `elsewhere`, in another checkout: the two trees lie in different folders.
    """
    examples: list[tuple[int, Trial]] = []
    for rank in (0, 1):
        left = set(range(len(groups))) - {at for at, _ in examples}
        tried = [(at, exploration.shrunk(trial)) for at in sorted(left) for trial in groups[at].trials[rank : rank + 1]]
        examples += _holding(_holding(tried, exploration.base, "before", 0), exploration.candidate, "after", 0)
    for chance in _CHANCES:
        examples = _holding(examples, elsewhere, "before", chance)
    return [
        groups[at]._replace(trials=[trial, *groups[at].trials])
        for at, trial in sorted(examples, key=lambda each: each[0])
    ]


def _holding(examples: list[tuple[int, Trial]], observer: Observer, side: str, chance: int) -> list[tuple[int, Trial]]:
    again = observer.observe([trial.input.code for _, trial in examples], alone=True, chance=chance)
    return [each for each, now in zip(examples, again, strict=True) if not differs(getattr(each[1], side), now)]


def sides(trial: Trial) -> tuple[str, str]:
    """Both results in a line each. Of long ones, the part in which they differ."""
    before, after = _said(trial.before), _said(trial.after)
    shared = next(
        (at for at, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1),
        min(len(before), len(after)),
    )
    start = shared - _SHOWN // 3 if shared > _SHOWN // 2 and max(len(before), len(after)) > _SHOWN else 0
    return _piece(before, start), _piece(after, start)


def _piece(said: str, start: int) -> str:
    """Its spaces stay as they are, as they may be the difference."""
    piece = printable(said[start : start + _SHOWN]).replace("\n", " ")
    return "…" * bool(start) + piece + "…" * (len(said) > start + _SHOWN)


def _said(seen: Observed) -> str:
    if seen.has_died:
        return "does not end, or takes too much memory"
    if seen.error:
        return f"raises {seen.error[0]}: {seen.message}".removesuffix(": ")
    return f"{seen.value}, and prints {seen.printed!r}" if seen.printed else seen.value


def cause_of(trial: Trial, targets: Sequence[Target]) -> Target | None:
    """The first old function to come to another result, or else the last that ran."""
    before, after = dict(trial.before.reached), dict(trial.after.reached)
    old = [number for number in (after or before) if targets[number].had_behaviour] or list(before)
    # One that is only called more or less often has not come to another result.
    results = ((number, before[number], after.get(number, before[number])) for number in old if number in before)
    altered = (number for number, was, now in results if was - now and now - was)
    return targets[next(altered, old[-1])] if old else None


def _likeness(trial: Trial) -> object:
    """Equal for differences that most likely have one cause."""
    _, before, after = trial
    if before.error or after.error or after.has_died:
        return before.error[:1], after.error[:1]
    if after.value.lower() in _TELLING and any(results for _, results in after.reached):
        return before.reached, after.reached  # a caller may turn a yes into a no
    old, new = (Counter(_PIECE.findall(f"{each.value} {each.printed}"[:_COMPARED])) for each in (before, after))
    return frozenset(map(_sort_of, old - new)), frozenset(map(_sort_of, new - old)), trial.input.is_second_look


def _sort_of(piece: str) -> str:
    """All words are alike, apart from those for truth and for nothing."""
    return piece if piece.lower() in _TELLING else re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "w", piece))
