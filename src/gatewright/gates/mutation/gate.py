"""The mutation gate."""

from collections.abc import Iterator
from contextlib import ExitStack

from gatewright.domain.report import GateResult, Status
from gatewright.domain.settings.gates import MutationSettings
from gatewright.domain.text import counted, listed
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.new_tests import new_passing_tests
from gatewright.gates.mutation.plan import planned, sample
from gatewright.gates.mutation.subjects import only_edited
from gatewright.gates.mutation.trials import Fate, Fates, Trials
from gatewright.gates.mutation.verdict import low_score, percent_killed, survivors, unnoticed
from gatewright.gates.shared.edits import Edit, Edits
from gatewright.gates.shared.restated import Comparison
from gatewright.gates.shared.results import conclude, errored, skipped, timed
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.gates.suites.suite import Suite
from gatewright.languages.mutants.mutator import Mutant, mutator_for
from gatewright.languages.protocol import Role
from gatewright.languages.syntax import sources_in
from gatewright.workspace.diff import ChangedFile

NAME = "mutation"


def check(context: GateContext) -> GateResult:
    edits, budget = Edits(context), context.policy.gates.mutation.budget
    mutants: list[Mutant] = []
    trials: list[Trials] = []
    with ExitStack() as stack:
        for suite in context.suites:
            if not _own(edits, suite) or suite.unaffected:
                continue
            if problem := suite.candidate_run().problem:
                return errored(NAME, f"Mutants need a test run. {problem.text}")
            every, few = mutants_of(edits, suite)
            if chosen := every if budget else few:
                mutants += every
                trials.append(stack.enter_context(Trials(suite, chosen, new_tests_of(edits, suite), budget)))
                trials[-1].run()
        # No change fails over a mutant that has not met all its tests.
        if (result := _result(context, edits, mutants, trials)).status is Status.FAIL:
            for each in trials:
                each.decide(each.undecided)
            result = _result(context, edits, mutants, trials)
    written = [file.path for file in _sources(context) if file.added]
    if not mutants and written and not any(map(mutator_for, sources_in(context.candidate, written))):
        return skipped(NAME, "no mutants are made for this language")
    return result


def mutants_of(edits: Edits, suite: Suite) -> tuple[list[Mutant], list[Mutant]]:
    """All of them, and those that are tried by default."""
    own, code = _own(edits, suite), Comparison(_sources(edits.context))
    every = planned(own, code, suite.candidate_run().coverage)
    return every, sample(own, code, every)


def new_tests_of(edits: Edits, suite: Suite) -> set[str]:
    return {test.id for test in new_passing_tests(TestAssets(edits.context, suite), edits)}


def _sources(context: GateContext) -> list[ChangedFile]:
    return [file for file in context.changes if context.classify(file.path).role is Role.SOURCE]


def _own(edits: Edits, suite: Suite) -> list[Edit]:
    return [edit for edit in edits.source if suite.toolchain.role(edit.file.path) is Role.SOURCE]


def _result(context: GateContext, edits: Edits, mutants: list[Mutant], trials: list[Trials]) -> GateResult:
    tried = {mutant: fate for each in trials for mutant, fate in each.fates.items()}
    fates = {mutant: tried[mutant] for mutant in mutants if tried.get(mutant, Fate.VOID) is not Fate.VOID}
    untried = [mutant for mutant in mutants if mutant not in tried]
    caveats = list(_caveats(context, fates, untried, trials))
    is_late = bool(untried and context.policy.gates.mutation.budget)
    if not fates:
        nothing = "no changed line that the tests run has a mutant that alters its behaviour"
        return timed(skipped(NAME, "out of time" if is_late else nothing, caveats), is_late=is_late)
    settings, sampled = context.policy.gates.mutation, bool(untried)
    is_critical = context.matcher(settings.critical)
    critical = {mutant: fate for mutant, fate in fates.items() if is_critical(mutant.path)}
    # A few edited lines are a sample of their function's tests. Who raises the threshold wants old gaps closed too.
    has_old_gaps_only = settings.threshold <= MutationSettings().threshold and all(
        only_edited(edits, mutant) for mutant in survivors(fates)
    )
    findings = [
        *low_score(fates, settings.threshold, subject="the changed lines", sampled=sampled or has_old_gaps_only),
        *low_score(critical, settings.critical_threshold, subject="critical paths", sampled=sampled, strict=True),
        *unnoticed(fates, edits, untried),
    ]
    summary = f"{len(fates) - len(survivors(fates))} of {counted(len(fates), 'mutant')} killed"
    if sampled:
        summary += f"; {'out of time' if is_late else 'a sample'}, with {len(untried)} untried"
    if unchecked := [each for each in findings if each.rule == "result-unchecked" and not each.blocks]:
        places = [f"{each.subject} ({each.place})" for each in unchecked]
        caveats.append(f"No test checks a result of {listed(places)}.")
    metric = percent_killed(fates)
    result = conclude(NAME, findings, summary, metric=metric, threshold=settings.threshold, caveats=caveats)
    return timed(result, is_late=is_late)


def _caveats(context: GateContext, fates: Fates, untried: list[Mutant], trials: list[Trials]) -> Iterator[str]:
    share = f"{len(fates)} of {len(fates) + len(untried)} mutants"
    if untried and context.policy.gates.mutation.budget:
        yield f"Mutation ran out of time after {share}, and has not passed. Raise `budget` under [gates.mutation]."
    elif untried:
        yield f"Mutation judged a sample: {share}."
    if undecided := sum(len(each.undecided) for each in trials):
        yield f"Mutation counts {counted(undecided, 'mutant')} as alive that met only the likeliest of many tests."
    if unreliable := sorted(test for each in trials for test in each.lessons.unreliable):
        yield f"Mutation did without tests that fail on their own, or at any edit: {listed(unreliable)}."
