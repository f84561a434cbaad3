"""A fix's criterion is proven if its regression test shows that, and is otherwise left to the person."""

from msgspec.structs import replace

from gatewright.domain.report import Change, Proof
from gatewright.domain.spec import Criterion


def on_trial(criterion: Criterion) -> Criterion:
    return replace(criterion, manual=False) if criterion.provable else criterion


def settled(proof: Proof, criterion: Criterion, change: Change) -> Proof:
    """It never blocks, as no test can show a better name. A test that passed before the fix shows nothing."""
    if not criterion.provable:
        return proof
    failed_before = proof.requirement in change.landed or any(each.on_base != "passed" for each in proof.evidence[:1])
    is_shown = proof.basis == "experiment" and failed_before
    return proof if is_shown else Proof(proof.requirement, proof.criterion, proof.text, "manual")
