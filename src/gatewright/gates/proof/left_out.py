"""Signs that a part of a criterion was left out, though its test does notice a fault in the change."""

from collections.abc import Sequence

from gatewright.gates.proof import bounds
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.named_values import missing_case, missing_field, missing_value
from gatewright.gates.proof.trials import Trials

_ADD_THE_RULE = "Put that rule into the code, and test a case that it decides."


def flaw_of(test: TaggedTest, claim: Claim, claims: Sequence[Claim], trials: Trials) -> str:
    return _other_subject(test, claim, claims, trials) or _loose_bound(claim, trials)


def _other_subject(test: TaggedTest, claim: Claim, claims: Sequence[Claim], trials: Trials) -> str:
    """Whether that fault is another criterion's."""
    rivals = [each for other in claims if other is not claim for each in other.tests if each.suite is test.suite]
    lack = _lack(test, claim, trials, is_shared=test in rivals) if rivals else ""
    if not lack or trials.notices_more(test, rivals):
        return ""
    return f"notices only faults that other criteria's tests notice, and {lack}"


def _lack(test: TaggedTest, claim: Claim, trials: Trials, *, is_shared: bool) -> str:
    if missing := missing_value(claim, test, is_shared=is_shared):
        return f"the change has no {missing}, which the criterion names. {_ADD_THE_RULE}"
    if kind := missing_case(claim, test):
        return f"has no value of the kind that the criterion names: {kind}. Give it that case."
    if is_shared or not test.expects_an_error:
        return ""
    if field := missing_field(claim, trials.edits):
        return f"the change never looks at `{field}`, which the criterion names. {_ADD_THE_RULE}"
    if unreached := trials.faults.raises_never_run(test):
        place = f"{unreached[0].path}:{unreached[0].lines[0]}"
        return f"no test gets to the error at {place}. Give it a case that only this criterion refuses."
    return ""


def _loose_bound(claim: Claim, trials: Trials) -> str:
    if figure := bounds.missing(claim, trials.edits):
        return f"passes, though no code has the criterion's figure {figure}. {_ADD_THE_RULE}"
    if figure := trials.bound_never_met(claim):
        return f"passes with the criterion's bound of {figure} taken out of the code. Test a case beyond that bound."
    return ""
