"""Opens a Delphi review: seats the experts, and lays out what they must read."""

from collections.abc import Iterable, Sequence

from gatewright.agents.presets import context_chars
from gatewright.agents.prompting import describe
from gatewright.domain.delphi.material import Piece, in_parts, pieces_of_diff
from gatewright.domain.delphi.panel import Panel, needs_third_expert
from gatewright.domain.delphi.review import Mode, Topic
from gatewright.domain.rules import Events
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.steps import Convene
from gatewright.engine.review.seating import seat_one, seat_panel
from gatewright.engine.steps.context import StepContext
from gatewright.repo import commits

QUESTIONS: dict[Mode, str] = {
    "design": (
        "## Design review\n\nNo code has been written for this yet, so do not report it as missing. If it were built "
        "exactly as it stands, would the result be right? Look for missing or contradictory requirements, criteria "
        "that no test could show, a wrong order, and existing tests that it allows to change without need."
    ),
    "code-walkthrough": (
        "## Code walkthrough\n\nThis is a finished change. Does it do what was asked, and would you maintain it? Look "
        "for wrong behaviour, tests that prove nothing, security holes, and parts that do not fit together."
    ),
    "test-changes": (
        "## A request to change existing tests\n\nA coder asks to change or remove tests that passed before. Approve "
        "only if the task cannot be done otherwise, the request is no wider than that, and no behaviour that should "
        "stay loses its test. A test that is changed to hide a regression is a critical issue. A request that names a "
        "criterion says that old code already meets it: approve only if that is so, and its tagged test checks it."
    ),
}
_ONLY_REVIEW = (
    " It was taken for small and harmless, so no tester, reviewer or other expert sees it. If it weakens security, or "
    "changes how the project is deployed or run, and that was not asked for, that is a major issue."
)
_ANSWER_CONCERNS = (
    "\n\nCheck the open concerns below. Add `answers` to your reply, which maps the id of each that you could check to "
    "one word and your evidence: FIXED (the work now deals with it), FINE (it is no fault) or STANDS (it is real). One "
    "that must be put right first is also an issue. One that is not answered goes to the person."
)
# The share of a model's context for the material. The rest is for the instructions and the other experts' replies.
_MATERIAL_SHARE = 0.7


def convene(context: StepContext, step: Convene) -> Events:
    background = [Piece("What the person asked for", step.request)] if step.request else []
    if shared := "\n".join(f"- {each.id}: {each.text}" for each in step.shared_criteria):
        background.append(Piece("Criteria for the change as a whole", shared))
    if noted := "\n".join(f"- {each}" for each in step.concerns):
        background.append(Piece("Open concerns, which others noted on the way", noted))
    if step.topic.mode == "design":
        unchanged, pieces = _design(step.requirements, step.approved_before)
        background += unchanged
    else:
        background += [Piece("The requirements", "\n\n".join(map(describe, step.requirements)))]
        if asked := "\n".join(f"{each.target}: {each.reason}" for each in step.test_changes):
            background.append(Piece("The request", asked))
        pieces = pieces_of_diff(commits.diff(context.repo, step.work.base, step.work.tree))
    settings = context.settings
    panel = seat_one(settings) if step.is_light else seat_panel(settings, needs_third_expert(step.requirements))
    yield open_review(context, step.topic, panel, background, pieces, _ANSWER_CONCERNS if noted else "")


def open_review(
    context: StepContext,
    topic: Topic,
    panel: Panel,
    background: Sequence[Piece],
    pieces: Sequence[Piece],
    asks_also: str = "",
) -> e.ReviewOpened:
    limit = min(context_chars(context.settings.agents[expert.agent]) for expert in panel.experts)
    question = QUESTIONS[topic.mode] + (_ONLY_REVIEW if panel.is_one_expert else "") + asks_also
    parts = in_parts(question, background, pieces, int(limit * _MATERIAL_SHARE))
    return e.ReviewOpened(topic, panel, tuple(context.blobs.put(context.redact(part)) for part in parts))


def _design(now: Iterable[Requirement], approved: Iterable[Requirement]) -> tuple[list[Piece], list[Piece]]:
    """Background and material. Of a spec that was approved before, only the difference is reviewed."""
    before = {each.id: each for each in approved}
    unchanged, pieces = [], []
    for requirement in now:
        old = before.pop(requirement.id, None)
        if old == requirement:
            unchanged.append(f"{requirement.id}: {requirement.title}")
        else:
            was = f"\n\nIt was approved as:\n\n{_in_full(old)}" if old else ""
            pieces.append(Piece(requirement.id, _in_full(requirement) + was))
    pieces += [Piece(f"{each.id}, now removed", _in_full(each)) for each in before.values()]
    return [Piece("Approved before, and unchanged", "\n".join(unchanged))] if unchanged else [], pieces


def _in_full(requirement: Requirement) -> str:
    facts = {
        "Tier": str(requirement.tier),
        "Depends on": ", ".join(requirement.depends_on),
        "Existing tests that it may change": ", ".join(requirement.changes_tests),
    }
    return "\n".join([describe(requirement), *(f"{name}: {value}" for name, value in facts.items() if value)])
