"""Why a passing test with the right tag is no proof. Each says what to do about it."""

import re
from collections.abc import Iterator, Sequence

from gatewright.gates.proof import stated, wiring, wording
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.named_values import has_a_figure, missing_error
from gatewright.gates.proof.trials import Trials
from gatewright.gates.shared.mocks import mocked

_OF_ERRORS = re.compile(r"(?i)raise|throw|reject|except|catch|err|fail|panic|refus|invalid|status|code|exit")
_CATCHING = {"except", "catch", "suppress"}
_COMPARE = "Compare the outcome with a value that you worked out from the criterion."

NO_NEW_CODE = (
    "runs none of the code that the change wrote. Call the code that meets the criterion, and check the outcome."
)
NOTICES_NOTHING = f"passes whatever fault is put into the code that it runs. {_COMPARE}"
ONLY_CRASHES = f"takes a wrong outcome for right, and fails at most when the code crashes. {_COMPARE}"
NOTHING_NEW = (
    "is old and passes on the base too, so it shows nothing new. Test a case that only the new code gets right."
)
CHANGED = "fails on the base, so what it checks has not stayed as it was. Restore that, and expect what the base gives."


def repeat_in(test: TaggedTest, claim: Claim, claims: Sequence[Claim], trials: Trials) -> str:
    """`claims` are those that it is held against, with its own among them."""
    for owner, original in _originals(test, claim, claims):
        # A wider test that tries several rules may well hold this one's case.
        if not (trials.notices_more(original, [test]) or trials.notices_more(test, [original])):
            return (
                f"repeats {original.name}, the test of {owner.criterion.id}, with the same calls and values. "
                "Give it the case that this criterion describes."
            )
    return ""


def _originals(test: TaggedTest, claim: Claim, claims: Sequence[Claim]) -> Iterator[tuple[Claim, TaggedTest]]:
    for owner in (each for each in claims if test not in each.tests):
        for other in (each for each in owner.tests if each.suite is test.suite and each not in claim.tests):
            if not (test.substance and other.substance and test.substance.is_within(other.substance)):
                continue
            if other.substance.is_within(test.substance):
                # The first criterion keeps it. Two authors, as the coder and the tester, may well pick one case.
                can_spare_it = other.source is not test.source and len(owner.tests) > 1
                is_repeat = claims.index(owner) < claims.index(claim) and not can_spare_it
            else:
                is_repeat = other.source is test.source and not _is_its_case(test.substance.values, claim)
            if is_repeat:
                yield owner, other


def _is_its_case(values: list[str], claim: Claim) -> bool:
    """A wider test may hold the very case that a criterion describes. Of old code, no fault in the change can tell."""
    criterion = claim.criterion
    is_of_nothing = wording.is_about_an_absence(criterion) and (not values or {"0", '"'} & set(values))
    is_quoted = any(len(each) > 2 and each[1:] in criterion.text for each in values if each[0] == '"')
    is_named = is_of_nothing or is_quoted or has_a_figure(" ".join(values), stated.figures(criterion), criterion)
    return bool(is_named) or wording.may_stay(claim.task, criterion)


def flaw_of(test: TaggedTest, claim: Claim, trials: Trials) -> str:
    """One that no fault which it catches can make up for."""
    criterion = claim.criterion
    if wording.must_stay(criterion) and claim.task.id not in test.project.change.landed:
        trials.old_source.try_without_new_imports([test])
        if trials.old_source.outcome(test) == "failed":
            return CHANGED
    if flaw := _as_it_is_written(test, claim) or _of_other_code(test, claim, trials):
        return flaw
    work = wording.own_work(criterion)
    if step := work and test.always_passes_through(work, trials.faults.functions_run(test)):
        return f"puts the outcome through `{step}` itself, which is the code's work. Compare the outcome as it comes."
    may_find_nothing = wording.is_about_an_absence(criterion) and test.words.isdisjoint(_CATCHING)
    if test in trials.asserting_nothing and not may_find_nothing:
        return (
            "gets through no assertion, as in a loop over nothing, a branch that is not taken or an error that it "
            "swallows. Compare the whole outcome with a value that you worked out from the criterion."
        )
    is_checked = not wording.is_about_a_declaration(criterion) and not trials.faults.is_incomplete
    if is_checked and test in trials.raising_their_own_errors:
        return (
            "expects an error that comes from the test, its helper or a call with the wrong arguments. Leave only a "
            "valid call of the project's code where the error is expected."
        )
    if is_checked and _brings_its_own_refusal(test, claim, trials):
        return (
            "makes the error itself, and the code that it runs raises none. Refuse that input in the code, and give "
            "it a double that does not fail."
        )
    if override := trials.mended_by(test, claim):
        return (
            f"passes only because {override.source.path} sets `{override.name}`, which {override.home.path} defines "
            "otherwise. Mend the value in the code, or test with the value that the code has."
        )
    return ""


def _brings_its_own_refusal(test: TaggedTest, claim: Claim, trials: Trials) -> bool:
    criterion, replaced = claim.criterion, mocked(test.definition) if test.definition else set()
    stands_in = replaced & trials.faults.functions and wording.asks_for_an_error(criterion)
    is_the_codes = wording.asks_for_a_refusal(criterion) or (stands_in and not wording.passes_on_an_error(criterion))
    if not is_the_codes or wording.may_stay(claim.task, criterion):
        return False
    return test.makes_an_error and test.expects_an_error and not trials.faults.raises_in_the_way(test)


def _of_other_code(test: TaggedTest, claim: Claim, trials: Trials) -> str:
    """Whether it stays away from the code that the criterion names."""
    criterion = claim.criterion
    if wording.is_about_a_declaration(criterion) or wording.may_stay(claim.task, criterion):
        return ""
    if flaw := _not_wired(test, claim, trials):
        return flaw
    if wording.is_loose(criterion) or trials.faults.is_incomplete:
        return ""
    if test.only_checks_presence and not wording.is_about_something_made_up(criterion):
        return f"asks only for a type, or for more than nothing. {_COMPARE}"
    name = wording.subject(claim.task, criterion)
    if name and (trials.stays_out_of(name, test) or trials.never_calls(name, test)):
        return f"notices no fault in `{name}`, which the criterion is about. Call it, and check the outcome."
    return ""


def _not_wired(test: TaggedTest, claim: Claim, trials: Trials) -> str:
    edits = trials.edits
    if name := wiring.called_by_hand(test, claim, edits, trials.faults.functions_run(test)):
        return (
            f"calls `{name}` itself, and nothing in the product does. Connect it, and test by the way in that the "
            "criterion names."
        )
    if name := wiring.ignored_parameter(claim, edits):
        return f"passes, though the code never reads `{name}`. Use it, and test a case that it decides."
    if name := wiring.unasked_switch(test, claim, edits):
        return f"turns on `{name}`, which nobody asked for and the product leaves off. Make the rule hold without it."
    return ""


def _as_it_is_written(test: TaggedTest, claim: Claim) -> str:
    if test.cannot_fail:
        return "asserts only what is always true, such as a tuple or a function. Compare the outcome with a value."
    if not test.assertions or wording.is_about_a_declaration(claim.criterion):
        return ""
    if test.only_looks_at_code:
        return "only looks at the code, or whether it is there. Call it, and check the outcome."
    if wording.asks_for_an_error(claim.criterion) and not any(map(_OF_ERRORS.search, test.words)):
        return "expects no error, and the criterion asks for one. Give the code that input, and expect the error."
    name = missing_error(claim, test)
    return name and f"does not expect {name}, and no source names it. Raise that error, and expect it by its name."
