import pytest

from gatewright.domain.delphi.issue_history import histories
from gatewright.domain.delphi.opinions import Issue, Opinion


def holding(*positions):
    return {
        expert: Opinion("APPROVED", positions={"I1": held} if held else {})
        for expert, held in zip("AB", positions, strict=True)
    }


RAISED = {"A": Opinion("REQUEST_CHANGES", (Issue("major", "Slow."),)), "B": Opinion("APPROVED")}
AGREED = holding("acceptable", "acceptable")


@pytest.mark.parametrize(
    ("later", "verdict", "closing"),
    [
        ([], None, ("open", None)),
        ([AGREED, AGREED], "APPROVED", ("accepted", 2)),
        ([AGREED, RAISED, AGREED], "APPROVED", ("accepted", 4)),
        ([holding("acceptable", None)], "REJECTED", ("open", None)),
        ([holding("must_fix", "acceptable")], "APPROVED", ("outvoted", None)),
    ],
)
def test_an_issue_is_closed_only_from_the_round_after_which_nobody_held_it(later, verdict, closing):
    [history] = histories([RAISED, *later], verdict)
    assert (history.closing, history.closed_in) == closing
    assert list(history.held) == list(range(1, len(later) + 2))
