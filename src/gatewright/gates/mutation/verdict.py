"""What the mutants' fates say about the tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb

from gatewright.domain.report import Finding
from gatewright.gates.mutation.subjects import is_called, is_command, is_inner_step, only_edited
from gatewright.gates.mutation.trials import Fate, Fates
from gatewright.gates.shared.edits import Edits, Severity, mentions
from gatewright.languages.mutants.mutator import Mutant

# One or two survivors may be equivalent to the original, and no test could kill them.
_FEWEST_SURVIVORS = 3
# A sample fails only if tests at the threshold would do this badly less than one time in ten.
_CHANCE = 0.1
# So do more mutants than this: they are a sample of all possible faults, and some are bound to be equivalent.
_MANY = 20


def survivors(fates: Fates) -> list[Mutant]:
    return [mutant for mutant, fate in fates.items() if fate is not Fate.KILLED]


def percent_killed(fates: Fates) -> float:
    return round(100 * (1 - len(survivors(fates)) / len(fates)), 1)


def low_score(
    fates: Fates, threshold: float, *, subject: str, sampled: bool, strict: bool = False
) -> Iterator[Finding]:
    if not fates or percent_killed(fates) >= threshold:
        return
    alive = survivors(fates)
    weighty = fates if strict or threshold == 100 else _weighty(fates)
    is_sure = _is_surely_low(weighty, threshold, sampled=sampled or (len(fates) > _MANY and not strict))
    message = (
        f"The tests notice {len(fates) - len(alive)} of {len(fates)} faults put into {subject}, and {threshold:g}% is "
        "needed. "
    ) + ("Add assertions for the surviving mutants." if is_sure else "Those missed are too few or too slight to fail.")
    severity: Severity = "error" if is_sure else "warning"
    first = alive[0]
    yield Finding(
        rule="weak-tests", message=message, file=first.path, line=first.lines[0], severity=severity, subject=subject
    )


def _weighty(fates: Fates) -> Fates:
    """Without slight survivors. A statement that stands in several places, such as a clean-up, is one gap."""
    kept = (each for each, fate in fates.items() if fate is Fate.KILLED or not each.is_slight)
    distinct = {(_edit(each), fates[each]) if each.is_effect else each: each for each in kept}
    return {mutant: fates[mutant] for mutant in distinct.values()}


def _edit(mutant: Mutant) -> tuple[str, ...]:
    """The whole statement and what it becomes, however they are laid out. `change` has only a part of a long one."""
    ((start, end, text),) = mutant.patch.splices
    return tuple(" ".join(each.split()) for each in (mutant.patch.original[start:end], text))


def _is_surely_low(fates: Fates, threshold: float, *, sampled: bool) -> bool:
    alive, rate = len(survivors(fates)), threshold / 100
    if alive < (1 if threshold == 100 else _FEWEST_SURVIVORS) or percent_killed(fates) >= threshold:
        return False
    chance = sum(comb(len(fates), k) * rate**k * (1 - rate) ** (len(fates) - k) for k in range(len(fates) - alive + 1))
    return not sampled or chance < _CHANCE


def unnoticed(fates: Fates, edits: Edits, untried: Sequence[Mutant] = ()) -> Iterator[Finding]:
    undecided = {mutant.function for mutant in untried if mutant.is_effect or mutant.witness}
    by_function: dict[tuple[str, str], Fates] = defaultdict(dict)
    for mutant, fate in fates.items():
        by_function[mutant.path, mutant.function][mutant] = fate
    for (_, function), own in by_function.items():
        alive = sorted(survivors(own), key=lambda mutant: mutant.lines)
        if function not in undecided and _works_unwatched(own, edits):
            message = f"The new tests call `{function}`, and none notices when it does nothing. Assert on its effect."
            yield _finding("effect-unchecked", alive[0], message, "error", function)
        else:
            yield from (_survivor(mutant, fates, edits) for mutant in alive if own[mutant] is Fate.SURVIVED)


def _name(mutant: Mutant) -> str:
    return mutant.function.rpartition(".")[2]


def _works_unwatched(own: Fates, edits: Edits) -> bool:
    """Whether a function with no result is called, and at most its refusals are noticed."""
    name = _name(next(iter(own)))
    effects = [fate for mutant, fate in own.items() if mutant.is_effect]
    if not effects or Fate.KILLED in effects or any(mutant.witness for mutant in own):
        return False
    return is_called(edits, name) and (Fate.KILLED not in own.values() or mentions(edits.asked, name))


def _is_checked_otherwise(mutant: Mutant, fates: Fates, edits: Edits) -> bool:
    """Whether the tests hold the function to account by its effect, or by the work of the code that uses it."""
    noticed = {
        each.function for each, fate in fates.items() if fate is Fate.KILLED and (each.is_effect or each.witness)
    }
    if mutant.function in noticed and is_command(edits, _name(mutant)):
        return True
    return bool(noticed) and is_inner_step(edits, _name(mutant))


def _survivor(mutant: Mutant, fates: Fates, edits: Edits) -> Finding:
    if mutant.witness:
        message = (
            f"The tests run `{mutant.function}`, and none notices when {mutant.change}. "
            "Compare its result with a value that you worked out yourself."
        )
        is_owed = mutant.rewritten and not ((old := only_edited(edits, mutant)) and old.results())
        blocks = is_owed and not _is_checked_otherwise(mutant, fates, edits)
        return _finding("result-unchecked", mutant, message, "error" if blocks else "warning", mutant.function)
    message = f"No test notices when {mutant.change}."
    return _finding("mutant-survived", mutant, message, "warning", f"{mutant.function} {mutant.change}")


def _finding(rule: str, mutant: Mutant, message: str, severity: Severity, subject: str) -> Finding:
    return Finding(
        rule=rule, message=message, file=mutant.path, line=mutant.lines[0], severity=severity, subject=subject
    )
