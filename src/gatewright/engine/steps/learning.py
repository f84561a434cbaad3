"""FEEDBACK: commits the permanent learnings, behind the gates like any other change."""

from gatewright.domain.report import Change, Status
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.learnings import AGENTS_FILE, with_block
from gatewright.domain.sprint.steps import CommitLearnings
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.engine.steps.context import StepContext
from gatewright.repo import commits
from gatewright.workspace.trees import Tree


def commit_learnings(context: StepContext, step: CommitLearnings) -> Events:
    repo, tip = context.repo, step.head
    path, old = commits.follow_link(repo, tip.tree, AGENTS_FILE)
    new = with_block(old.decode(errors="surrogateescape"), step.learnings).encode(errors="surrogateescape")
    if path is None:
        yield e.Noted(f"The learnings were not committed: {AGENTS_FILE} is a link that leads out of the repository.")
    elif new != old:
        tree = Tree(repo, tip.tree).whole.with_files({path: new}).id
        report = context.judge(Change(base=tip.commit, candidate=tree, waivers=step.waivers))
        if report.verdict is Status.PASS:
            tip = e.Tip(commits.commit(repo, tree, [tip.commit], step.message), tree)
            context.hold(tip.commit)
        else:
            yield e.Noted(f"The learnings were not committed, as the gates refused them.\n{findings_for_agent(report)}")
    yield e.LearningsCommitted(tip)
