"""Runs the blind tests on the real work, after taking out those that are dropped."""

from collections.abc import Sequence

from gatewright.domain.report import Change
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.blind import BlindTest
from gatewright.domain.sprint.steps import TryBlind
from gatewright.engine.steps.blindfold import interface_of, with_own_files
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.ticking import ticked
from gatewright.gates.blind_tests import run_blind, written_as
from gatewright.gates.context import GateContext
from gatewright.languages.syntax import parse
from gatewright.languages.syntax.pruning import without_tests
from gatewright.repo.redaction import scrubbed
from gatewright.workspace.trees import Tree


def try_blind(context: StepContext, step: TryBlind) -> Events:
    work, gone = step.work, [each.test for each in step.dropped]
    if gone:
        tree = Tree(context.repo, work.tree)
        rest = {test.file: _without(tree, test.file, gone) for test in gone}
        work = with_own_files(context, step.task, work, tree.with_files(rest))
    sound = [test for test in step.sound if test.file in work.blind and not any(map(test.goes_with, gone))]
    change = Change(base=work.base, candidate=ticked(context.repo, work.tree, step.ticks))
    policy = context.settings.policy
    with GateContext(context.repo, change, policy, progress=lambda text: context.progress(step.task, text)) as gates:
        tests = run_blind(gates, work.blind, step.criteria, sound, lambda: interface_of(context.repo, work))
    yield scrubbed(e.BlindTried(step.task, work, tests, step.dropped), context.secrets)


def _without(tree: Tree, path: str, gone: Sequence[BlindTest]) -> bytes | None:
    """None if all of the file must go."""
    names = {test.written_as for test in gone if test.file == path}
    source = parse(path, tree.read(path) or b"")
    tests = [test for test in source.tests if written_as(test) in names] if source and "" not in names else []
    text = without_tests(source, tests) if source and tests else None
    return text.encode() if text else None
