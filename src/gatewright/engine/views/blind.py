"""What came of the blind tests, in words."""

from collections import Counter

from gatewright.domain.replies.rulings import Fault
from gatewright.domain.report import Proof
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.blind import BlindTest, Outcome
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.test_ids import stem

_RULINGS = {
    Fault.CODE: "stands, as the code is wrong",
    Fault.TEST: "is wrong",
    Fault.BOTH: "asks for one of two answers that the criteria allow",
    Fault.UNRULED: "stands, as the reviewer did not rule on it",
}


def checked(sprint: Sprint, proof: Proof) -> str:
    """Whose tests speak for a criterion that has passed."""
    task = sprint.tasks.get(proof.requirement)
    if proof.result != "passed":
        return ""
    tagged = (test for test in (task.blind.having(Outcome.PASSED) if task else ()) if proof.criterion in test.criteria)
    flawed = {each.test for each in proof.evidence if each.flaw}
    if not (task and any(test.id in proof.tests and flawed.isdisjoint(_names(test)) for test in tagged)):
        return "only the coder's tests prove it"
    return f"also tested, but not blind: {task.blind.exposure}" if task.blind.exposure else "checked independently"


def _names(test: BlindTest) -> tuple[str, str]:
    """Its own, and that of its table of cases."""
    return test.id, stem(TestCase(id=test.id, file=test.file, result=Result.PASSED))


def told(event: e.Event) -> str:
    match event:
        case e.BlindTried():
            counts = Counter(test.outcome for test in event.tests)
            said = ", ".join(f"{counts[each]} {each}" for each in Outcome if counts[each]) or "none"
            gone = (f"\n    dropped {each.test.id}, as {one_line(each.reason, 300)}" for each in event.dropped)
            return f"blind tests: {said}{''.join(gone)}"
        case e.BlindRuled():
            return "\n    ".join(f"{test} {_RULINGS[ruling.fault]}" for test, ruling in event.rulings.items())
    return ""
