"""Decides, by experiment, which of the tagged tests prove their criteria."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Change, Evidence, Proof
from gatewright.domain.text import one_line
from gatewright.gates.proof import flaws, left_out, wording
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.faults import Fault, Reach
from gatewright.gates.proof.trials import Trials
from gatewright.gates.suites.suite import Suite
from gatewright.languages.mutants.mutator import mutator_for

_MOST_ASSERTIONS, _ASSERTION_LENGTH = 12, 200
_FEW = 8  # faults, where one would only add to the report
EARLIER = "the base has its test and its tag"


class Verdict(NamedTuple):
    """On one test for one criterion. With nothing set, it was not tried, as another test is proof."""

    is_proof: bool = False
    fault: Fault | None = None
    flaw: str = ""
    untried: str = ""  # why no experiment can tell


def is_asked_for(criterion: str, change: Change) -> bool:
    """Whether it was allowed, as a test change is, that old code meets this criterion."""
    return any(waiver.target.casefold() == criterion.casefold() for waiver in change.test_changes)


def prove(proofs: Mapping[Claim, Proof], change: Change) -> dict[Claim, Proof]:
    """Each of them with what the experiments showed."""
    claims = list(proofs)
    by_suite = grouped((test.suite, test) for test in dict.fromkeys(test for claim in claims for test in claim.tests))
    with ExitStack() as stack:
        trials = {suite: stack.enter_context(Trials(tests)) for suite, tests in by_suite.items()}
        prover = _Prover(claims, change, trials)
        return {claim: prover.tried(claim, proof) for claim, proof in proofs.items()}


class _Prover:
    def __init__(self, claims: Sequence[Claim], change: Change, trials: dict[Suite, Trials]) -> None:
        self._claims, self._change, self._trials = claims, change, trials
        self._waiting = [claim for claim in claims if not self._earlier(claim)]

    def tried(self, claim: Claim, proof: Proof) -> Proof:
        if claim in self._waiting:
            verdicts = self._verdicts(claim)
            self._waiting.remove(claim)
        else:
            verdicts = {test: Verdict(untried=EARLIER if test in self._earlier(claim) else "") for test in claim.tests}
        ranked = sorted(verdicts.items(), key=lambda each: (not each[1].is_proof, not each[1].untried))
        best = ranked[0][1]
        evidence = tuple(self._evidence(test, verdict) for test, verdict in ranked)
        if best.untried:
            return replace(proof, evidence=evidence, basis="tagged only", untried=best.untried)
        if best.is_proof and ranked[0][0].is_a_file_of_tests:
            untried = "its runner reports the whole file as one test"
            return replace(proof, evidence=evidence, basis="tagged only", untried=untried)
        if best.is_proof:
            return replace(proof, evidence=evidence, basis="experiment")
        return replace(proof, evidence=evidence, result="unproven")

    def _earlier(self, claim: Claim) -> list[TaggedTest]:
        """The tests that proved it before this change, which has left them alone."""
        old = ((test, self._trials[test.suite].old_source) for test in claim.old_tags)
        return [test for test, base in old if base.is_old(test) and base.outcome(test) == "passed"]

    def _verdicts(self, claim: Claim) -> dict[TaggedTest, Verdict]:
        verdicts, peers = dict[TaggedTest, Verdict](), self._peers(claim)
        for test in sorted(claim.tests, key=lambda each: self._trials[each.suite].old_source.is_old(each)):
            trials = self._trials[test.suite]
            if flaw := flaws.repeat_in(test, claim, peers, trials) or flaws.flaw_of(test, claim, trials):
                verdicts[test] = Verdict(flaw=flaw)
            elif any(each.is_proof for each in verdicts.values()):
                caught = next(iter(trials.seen[test].caught), None)
                verdicts[test] = Verdict(caught is not None, caught)
            elif not self._may_stay(claim) and trials.old_source.is_old(test) and trials.old_source.holds(test):
                verdicts[test] = Verdict(flaw=flaws.NOTHING_NEW)
            else:
                verdict = self._verdict(claim, test, trials)
                is_of_new_code = verdict.is_proof and not (self._may_stay(claim) or trials.faults.is_incomplete)
                flaw = left_out.flaw_of(test, claim, peers, trials) if is_of_new_code else ""
                verdicts[test] = Verdict(flaw=flaw) if flaw else verdict
        return verdicts

    def _peers(self, claim: Claim) -> list[Claim]:
        """A task that has landed is not held against another's tests."""
        landed = self._change.landed
        return [
            each for each in self._claims if each.task is claim.task or not {each.task.id, claim.task.id} & {*landed}
        ]

    def _may_stay(self, claim: Claim) -> bool:
        """Whether old code may be what meets it. A task that has landed was held to its own change."""
        change = self._change
        has_landed = claim.task.id in change.landed
        return has_landed or wording.may_stay(claim.task, claim.criterion) or is_asked_for(claim.criterion.id, change)

    def _pools(self, claim: Claim, test: TaggedTest, trials: Trials) -> Iterator[list[Fault]]:
        written = trials.faults.written
        if not self._may_stay(claim):
            yield written
        else:
            in_its_way = [fault for fault in written if trials.faults.reach(fault, test) is Reach.RAN]
            yield trials.faults.in_order(in_its_way, test, raises_first=False)[0][:_FEW]  # mutation needs these too
            yield [*trials.faults.in_what_it_runs(test), *written]

    def _verdict(self, claim: Claim, test: TaggedTest, trials: Trials) -> Verdict:
        seen, waiting = trials.seen[test], {each for other in self._waiting for each in other.tests}
        is_loose = test.checks_an_absence or wording.is_loose(claim.criterion)
        faults, are_all, raises_first = list[Fault](), True, wording.asks_for_an_error(claim.criterion)
        for pool in self._pools(claim, test, trials):
            faults, are_all = trials.faults.in_order(pool, test, raises_first=raises_first)
            for tried, fault in enumerate([*(each for each in faults if each in seen.caught), *faults], 1):
                trials.put_in(fault, test, waiting)
                if fault in seen.caught or (is_loose and fault in seen.stumbled):
                    return Verdict(True, fault)
                if trials.fails_by_itself(test):
                    return Verdict(untried="its test does not pass reliably on its own")
                if tried == _FEW and self._fails_without_it(test, trials):
                    return Verdict(True)
                if tried == 1 and test.is_hollow and not is_loose and trials.ignores_the_outcome(test):
                    return Verdict(flaw=flaws.ONLY_CRASHES)
        stumbled = next((each for each in faults if each in seen.stumbled), None)
        if stumbled and test.assertions and not trials.ignores_the_outcome(test):
            return Verdict(True, stumbled)
        return self._without_a_fault(claim, test, trials, are_all)

    def _fails_without_it(self, test: TaggedTest, trials: Trials) -> bool:
        return trials.old_source.outcome(test) == "failed" and trials.faults.runs_the_change(test)

    def _without_a_fault(self, claim: Claim, test: TaggedTest, trials: Trials, tried_all: bool) -> Verdict:
        faults, seen = trials.faults, trials.seen[test]
        if not (test.source and mutator_for(test.source)):
            return Verdict(untried="no faults are made for its language")
        trials.old_source.try_without_new_imports([test])
        on_base, runs_it = trials.old_source.outcome(test), faults.runs_the_change(test)
        is_declared = wording.is_about_a_declaration(claim.criterion) and not trials.ignores_the_outcome(test)
        if on_base == "failed" and (runs_it or is_declared or faults.is_incomplete):
            return Verdict(True)
        if on_base == "crashed" and runs_it and test.assertions and not trials.ignores_the_outcome(test):
            return Verdict(True)
        if verdict := _by_old_code(claim, test, trials):
            return verdict
        if on_base != "passed" or self._may_stay(claim):
            in_its_way = [each for each in seen.missed if faults.reach(each, test) is Reach.RAN]
            is_bare = not (in_its_way or seen.stumbled) if runs_it else not test.words.isdisjoint(faults.bare_classes)
            is_refused_too_early = runs_it and test.expects_an_error and faults.written and not self._may_stay(claim)
            if is_declared or (is_bare and test.assertions and not is_refused_too_early):
                return Verdict(untried="no fault can be put into the code that it is about")
            if faults.is_incomplete and not in_its_way:
                return Verdict(untried="the code that it may run lies in another project or language, or is excluded")
            if not tried_all:
                return Verdict(untried="its test noticed none of the likeliest faults, and there are too many to try")
        if seen.stumbled:
            return Verdict(flaw=flaws.ONLY_CRASHES)
        return Verdict(flaw=flaws.NOTICES_NOTHING if runs_it or self._may_stay(claim) else flaws.NO_NEW_CODE)

    def _evidence(self, test: TaggedTest, verdict: Verdict) -> Evidence:
        mutant, root = verdict.fault and verdict.fault.mutant, test.project.project.root
        return Evidence(
            test=test.name,
            assertions=tuple(one_line(each.text(), _ASSERTION_LENGTH) for each in test.assertions[:_MOST_ASSERTIONS]),
            on_base=self._trials[test.suite].old_source.outcome(test),
            fault=f"{root}{mutant.path}:{mutant.lines[0]}: {mutant.change}" if mutant else "",
            flaw=verdict.flaw,
        )


def _by_old_code(claim: Claim, test: TaggedTest, trials: Trials) -> Verdict | None:
    """For a test that uses a new name or option. Where something must not happen, old code may be what prevents it."""
    if not trials.old_source.lacks_what_it_uses(test):
        return None
    faults, seen, guards = trials.faults, trials.seen[test], list[Fault]()
    if wording.is_about_an_absence(claim.criterion):
        guards = faults.in_order(faults.in_what_it_runs(test), test, raises_first=False)[0]
    for fault in (*faults.bodies_undone(test), *guards):
        trials.put_in(fault, test, ())
        if fault in seen.caught:
            return Verdict(True, fault)
    if test.assertions and any(each in seen.stumbled for each in guards):
        return Verdict(untried="old code prevents what must not happen, and a fault in that only crashes its test")
    return None
