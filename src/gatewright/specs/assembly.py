"""Makes a spec of a checklist: its groups as requirements, each with its criteria and its brief for a coder."""

import hashlib
import re
from collections.abc import Iterator
from textwrap import indent

import msgspec

from gatewright.domain.grouping import grouped
from gatewright.domain.spec import Criterion, Item, Requirement, Spec
from gatewright.domain.text import shortened
from gatewright.specs.grouping import CHANGES_NOTHING, Group, Kinds, dependencies, kinds_in, open_groups, type_of
from gatewright.specs.plan import Plan, Step, walk
from gatewright.specs.wording import Kind

CONTEXT_LIMIT = 6000
_PROVES = {"feature": 2, "tests": 1, "refactor": 1}
_ONLY_CHECKS = (
    "Only checks are left. Run those that can be run here, and write down in docs/verification.md "
    "what each showed, and which are left for a person."
)
_WITH_CHECKS = (
    "These items land as one commit, so every test must pass at the end, also one that is to fail first. "
    "Leave to a person what needs one, and do not stop to ask."
)


def assemble(name: str, plan: Plan, tier: int) -> Spec:
    kinds = kinds_in(plan)
    groups = open_groups(plan, kinds)
    closed = [Group(section, [section]) for section in plan.sections if not section.open]
    finished = [group for group in closed if not group.host.set_aside]
    owners, needs = _owners(groups, finished, kinds), dependencies(plan, groups)
    owned = grouped((owners.get(criterion.id), criterion) for criterion in plan.criteria)
    settled = {
        cited
        for group in (*groups, *closed)
        for step in group.steps
        if group.host.set_aside or (step.done and kinds[step] not in CHANGES_NOTHING)
        for cited in step.criteria
    }

    def requirement(group: Group) -> Requirement:
        trials = [Criterion(f"TRY-{step.id}", step.title, True) for step in group.open if kinds[step] is Kind.TRIAL]
        return Requirement(
            id=group.host.id,
            description=_description(plan, group, kinds) if group.open else group.host.title,
            criteria=(*owned.get(group, ()), *trials),
            type=type_of(group.open or group.steps, kinds),
            tier=tier,
            priority=group.host.priority,
            depends_on=needs.get(group, ()),
        )

    items = [(step, group) for group in (*groups, *closed) for step in group.steps if step.is_item]
    return Spec(
        format=name,
        requirements=tuple(map(requirement, sorted(groups, key=lambda group: group.host.steps[0].offset))),
        shared_criteria=tuple(each for each in owned.get(None, ()) if each.id not in settled),
        finished=tuple(map(requirement, finished)),
        items=tuple(
            Item(step.id, step.title, group.host.id, step.done, step.needs, step.criteria)
            for step, group in sorted(items, key=lambda pair: pair[0].offset)
        ),
        criteria=tuple(plan.criteria),
        files=tuple(plan.files),
        notes=tuple(plan.notes),
        checklist_digest=_digest(plan),
    )


def _owners(groups: list[Group], finished: list[Group], kinds: Kinds) -> dict[str, Group]:
    """A criterion is proven by the last group that builds towards it, as no earlier one can show all of it."""
    owners = {name: group for group in finished for step in group.steps for name in step.criteria}
    for group in sorted(groups, key=lambda group: _PROVES.get(type_of(group.open, kinds), 0)):
        citing = (step for step in group.steps if not step.done and kinds[step] not in CHANGES_NOTHING)
        owners.update((name, group) for step in citing for name in step.criteria)
    return owners


def _description(plan: Plan, group: Group, kinds: Kinds) -> str:
    parts = [group.host.title]
    for section in group.sections:
        is_headed = len(group.sections) > 1 and section.title != section.steps[0].title
        parts += [f"{section.title}:" if is_headed else "", shortened(section.context, CONTEXT_LIMIT)]
        parts.append("\n".join(_listed(section.steps)))
    checks = [step for step in group.open if kinds[step] in CHANGES_NOTHING]
    if any(step.done for step in group.steps):
        parts.append("Items marked [x] are already done. Do not do them again.")
    if len(checks) == len(group.open):
        parts.append(_ONLY_CHECKS)
    elif checks or len(group.sections) > 1:
        parts.append(_WITH_CHECKS)
    if plan.context:
        parts.append(f"For context, the whole change:\n{shortened(plan.context, CONTEXT_LIMIT)}")
    return "\n\n".join(filter(None, parts))


def _listed(steps: list[Step]) -> Iterator[str]:
    for step in steps:
        yield f"- [{'x' if step.done else ' '}] {step.id} {step.title}"
        if not all(each.done for each in walk([step])):
            yield from (indent(text, "  ") for text in (step.details, *_listed(step.children)) if text)


def _digest(plan: Plan) -> str:
    sections = [
        (each.id, each.title, each.context, each.needs, each.priority, each.set_aside) for each in plan.sections
    ]
    steps = [[(step.id, step.title, step.details, step.criteria) for step in walk(s.steps)] for s in plan.sections]
    content = msgspec.json.encode((sections, steps, plan.criteria, plan.context))
    return hashlib.sha256(re.sub(rb"\[[xX-]\]", b"[ ]", content)).hexdigest()
