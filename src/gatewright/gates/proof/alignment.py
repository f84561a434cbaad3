"""The alignment gate: each criterion has a tagged test that passed, and that experiments show to be proof."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial

from msgspec.structs import replace

from gatewright.domain.report import Change, Finding, GateResult, Proof
from gatewright.domain.spec import Criterion, Requirement
from gatewright.domain.text import counted, listed, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.proof import regression
from gatewright.gates.proof.claims import claims_of
from gatewright.gates.proof.flaws import NO_NEW_CODE, NOTHING_NEW, NOTICES_NOTHING
from gatewright.gates.proof.proving import EARLIER, is_asked_for, prove
from gatewright.gates.proof.tag_owners import Owners
from gatewright.gates.proof.tags import Tag, criteria_in_name, marks_in, tags_in_comments
from gatewright.gates.shared.results import conclude, percent, skipped
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.outline import Outline, bare_name
from gatewright.languages.syntax import grammar_of
from gatewright.workspace.project import CannotRun
from gatewright.workspace.trees import Tree

NAME = "alignment"
_ALIKE = 0.8  # two spellings of one word


def check(context: GateContext) -> GateResult:
    criteria = [(task, criterion) for task in context.change.requirements for criterion in task.criteria]
    testable = [criterion for task, criterion in criteria if not task.goes_to_uat(criterion)]
    tried = [*testable, *(criterion for _, criterion in criteria if criterion.provable)]
    criteria = [(task, regression.on_trial(criterion)) for task, criterion in criteria]
    tags = list(_tags(context, [criterion.id for criterion in tried])) if tried else []
    owners = Owners(context)
    proofs, valid, dodged = {}, {}, list(_left_behind(context))
    for task, criterion in criteria:
        own = [tag for tag in tags if tag.criterion == criterion.id and owners.is_for(tag, criterion)]
        if criterion in testable and owners.in_base(criterion) and (spec := _rewritten_in(context, criterion)):
            own = [tag for tag in own if not owners.is_new(tag)]
            dodged += [] if own else [_dodged(criterion, spec)]
        proofs[task, criterion], valid[task, criterion] = _proof(task, criterion, [tag.test for tag in own]), own
    passing = {key: valid[key] for key, proof in proofs.items() if proof.result == "passed"}
    claims = claims_of(context, passing, owners) if passing else []
    claimed = {claim: proofs[claim.task, claim.criterion] for claim in claims}
    proofs |= {(claim.task, claim.criterion): proof for claim, proof in prove(claimed, context.change).items()}
    proofs = {key: regression.settled(proof, key[1], context.change) for key, proof in proofs.items()}
    if not (testable := [criterion for (_, criterion), proof in proofs.items() if proof.result != "manual"]):
        reason = "a person judges each of these criteria" if criteria else "no criteria were given"
        return replace(skipped(NAME, reason), proofs=tuple(proofs.values()))
    gaps = {key: proof for key, proof in proofs.items() if proof.result not in ("passed", "manual")}
    threshold, proven = context.policy.gates.alignment.threshold, len(testable) - len(gaps)
    share = percent(proven, len(testable))
    named = {finding.subject for finding in dodged if not context.change.superseded}
    gap = partial(_gap, context.change, tags, blocks=share < threshold)
    findings = dodged + [gap(proof, valid[key]) for key, proof in gaps.items() if proof.criterion not in named]
    summary = f"{proven} of {counted(len(testable), 'criterion', 'criteria')} proven"
    if tagged_only := sum(proof.basis == "tagged only" for proof in proofs.values()):
        summary += f", {tagged_only} tagged only"
    caveats = _caveats(context.change, list(proofs.values()))
    result = conclude(NAME, findings, summary, metric=share, threshold=threshold, caveats=caveats)
    return replace(result, proofs=tuple(proofs.values()), figures={"alignment_pct": share})


def _caveats(change: Change, proofs: list[Proof]) -> Iterator[str]:
    for reason in dict.fromkeys(proof.untried for proof in proofs if proof.untried not in ("", EARLIER)):
        yield f"Tagged only: {listed(proof.criterion for proof in proofs if proof.untried == reason)} ({reason})."
    if asked := [each.criterion for each in proofs if each.result == "passed" and is_asked_for(each.criterion, change)]:
        yield f"Code that the base has was allowed to meet {listed(asked)}."


def _left_behind(context: GateContext) -> Iterator[Finding]:
    """The next spec may take over the file of one that has its tests, and not of one that is still owed them."""
    owed = [each for task in context.change.superseded for each in task.criteria if not task.goes_to_uat(each)]
    paths = (
        {*context.paths(context.base, Role.TEST, Role.SUPPORT), *_files_with(context.base, "@covers")} if owed else ()
    )
    for criterion in owed:
        if not any(marks_in(path, context.base.text(path), criterion.id) for path in paths):
            yield _dodged(criterion, context.spec_path)


def _rewritten_in(context: GateContext, criterion: Criterion) -> str | None:
    """The spec file from which the change takes this criterion, or in which it alters more than a spelling."""
    wanted = _words(criterion.text)
    prose = [file for file in context.all_changes if not grammar_of(file.path)]
    specs = [file for file in prose if criterion.id in file.old_text and _holds(_words(file.old_text), wanted)]
    return specs[0].path if specs and not any(_holds(_words(file.new_text), wanted) for file in prose) else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[<>=]+", text.lower())


def _holds(text: list[str], wanted: list[str]) -> bool:
    def is_alike(was: str, now: str) -> bool:
        return was == now or (was.isalpha() and was[0] == now[0] and SequenceMatcher(None, was, now).ratio() >= _ALIKE)

    starts = range(len(text) - len(wanted) + 1)
    return any(all(is_alike(word, text[start + at]) for at, word in enumerate(wanted)) for start in starts)


def _dodged(criterion: Criterion, spec: str) -> Finding:
    message = (
        f"The change removes or rewords {criterion.id} ({one_line(criterion.text, 80).rstrip('.')}), and no test "
        "proves it as the base has it. Put it back and meet it, or alter the spec in a change of its own."
    )
    return Finding(rule="rewritten-criterion", message=message, file=spec, subject=criterion.id)


def _tags(context: GateContext, ids: Sequence[str]) -> Iterator[Tag]:
    runs = context.candidate_runs(_tagged_files(context, ids))
    if problem := next((run.problem for run in runs if run.problem), None):
        raise CannotRun(problem.text)
    tests = [test for run in runs for test in run.tests if not test.unloadable]
    for path, content in context.candidate.read_many(_files_with(context.candidate, "@covers")).items():
        # A test that has no line may be defined elsewhere: in a mixin, or in a file that the runner does not name.
        here = [test for test in tests if test.file == path or not test.line]
        here = [test for test in here if test.file == path] or here
        yield from tags_in_comments(path, Outline(content.decode("utf-8-sig", errors="replace")), here, ids)
    for test in tests:
        for criterion in criteria_in_name(test, ids):
            file = test.file or next(iter(_files_with(context.candidate, bare_name(test))), None)
            line = Outline(context.candidate.text(file)).definition(test, file) if file else None
            yield Tag(criterion, test, file, None if line is None else line + 1)


def _tagged_files(context: GateContext, ids: Sequence[str]) -> Iterator[str]:
    tree = context.candidate
    for path in {*context.paths(tree, Role.TEST), *_files_with(tree, "@covers")}:
        if any(marks_in(path, tree.text(path), criterion) for criterion in ids):
            yield path


def _files_with(tree: Tree, text: str) -> list[str]:
    return [
        path for path in tree.files_with(text) if not path.endswith((".md", ".rst", ".txt", ".yaml", ".yml", ".json"))
    ]


def _proof(task: Requirement, criterion: Criterion, tests: list[TestCase]) -> Proof:
    results = {test.result for test in tests}
    ran = tuple(dict.fromkeys(test.id for test in tests if test.result is not Result.SKIPPED))
    if task.goes_to_uat(criterion):
        return Proof(task.id, criterion.id, criterion.text, "manual")
    if not ran:
        return Proof(task.id, criterion.id, criterion.text, "untested")
    return Proof(task.id, criterion.id, criterion.text, "failed" if Result.FAILED in results else "passed", ran)


def _gap(change: Change, tags: list[Tag], proof: Proof, valid: list[Tag], *, blocks: bool) -> Finding:
    name = proof.criterion
    own = valid or [tag for tag in tags if tag.criterion == name]
    worst = min(own, key=lambda tag: tag.test.result is not Result.FAILED, default=None)
    how = f"Write one, with `@test {proof.requirement}` and `@covers {name}` in a comment just above it."
    if worst is None:
        problem = f"has no tagged test that ran. {how}"
    elif not valid:
        problem = f"has no test yet: the tag on {worst.test.id} is older than this criterion, or another spec's. {how}"
        if change.spec_file and not change.task_type:
            problem += f" If that test does prove it, add `@spec {change.spec_file}` after its tag."
    elif proof.evidence:
        problem = f"is not proven: {proof.evidence[0].test} {proof.evidence[0].flaw} {_way_on(change, proof)}"
    else:
        outcome = "fails" if worst.test.result is Result.FAILED else "is skipped"
        problem = f"is not proven: its test {worst.test.id} {outcome}. Make it run and pass."
    return Finding(
        rule="unproven-criterion",
        severity="error" if blocks else "warning",
        message=f"{name} ({one_line(proof.text, 80).rstrip('.')}) {problem}",
        file=worst.file if worst else None,
        line=worst.line if worst else None,
        subject=name,
    )


def _way_on(change: Change, proof: Proof) -> str:
    way, best = "If the tag is on the wrong test, move it.", proof.evidence[0]
    if best.flaw not in (NO_NEW_CODE, NOTHING_NEW, NOTICES_NOTHING) or best.on_base == "failed":
        return way
    if change.task_type:
        return f"{way} If old code meets it, ask under `## Test Changes`: - `{proof.criterion}`: the reason."
    return f"{way} If old code meets it, mark it `unchanged: true`, or pass `--allow-test-change {proof.criterion}`."
