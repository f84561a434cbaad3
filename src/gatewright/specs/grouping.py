"""Joins a checklist's sections into groups that can pass the gates."""

from dataclasses import dataclass

from gatewright.domain.spec import TaskType
from gatewright.specs.plan import Plan, Section, Step, walk
from gatewright.specs.wording import (
    Kind,
    builds,
    fails_first,
    kind_by_files,
    kind_of,
    kind_under,
    may_be_trial,
    outranks,
)

CHANGES_NOTHING = frozenset({Kind.CHECK, Kind.TRIAL})
_CANNOT_LAND_ALONE = CHANGES_NOTHING | {Kind.UNSURE}
_BUILDS = frozenset({Kind.CODE, Kind.OPS})
Kinds = dict[Step, Kind]


@dataclass(eq=False)
class Group:
    host: Section  # gives the id and the title
    sections: list[Section]

    @property
    def steps(self) -> list[Step]:
        return [step for section in self.sections for step in walk(section.steps)]

    @property
    def open(self) -> list[Step]:
        return [step for section in self.sections for step in section.open]


def kinds_in(plan: Plan) -> Kinds:
    kinds: Kinds = {}

    def judge(steps: list[Step], above: Kind) -> None:
        for step in steps:
            kinds[step] = _kind(step, above, plan.has_whole_tasks)
            judge(step.children, kind_under(step.title) if above is Kind.CODE else above)

    for section in plan.sections:
        judge(section.steps, Kind.CODE if plan.has_whole_tasks else kind_under(section.title))
        steps = list(walk(section.steps))
        if any(kinds[step] is Kind.TRIAL for step in steps):
            kinds.update((step, Kind.TRIAL) for step in steps if may_be_trial(step.title))
        if builds(section.title) and section.open and not any(kinds[step] in _BUILDS for step in steps):
            kinds[section.open[0]] = Kind.CODE  # the heading asks for code that none of its items writes
    built = {name for step, kind in kinds.items() if kind in _BUILDS for name in step.criteria}
    for step in (step for step, kind in kinds.items() if kind is Kind.UNSURE and not built.issuperset(step.criteria)):
        kinds[step] = Kind.CODE  # nothing else builds what it cites
    return kinds


def _kind(step: Step, above: Kind, is_whole_task: bool) -> Kind:
    if step.files is not None:
        return kind_by_files(step.title, step.files)
    own = kind_of(step.title, is_whole_task)
    is_vague = above is not Kind.CODE and own in (Kind.CODE, Kind.UNSURE)
    return above if above is Kind.TRIAL or (is_vague and not outranks(above, step.title, step.details)) else own


def open_groups(plan: Plan, kinds: Kinds) -> list[Group]:
    """Tests that must fail first join the next work. Checks join the work before them, or else the next."""
    groups: list[Group] = []
    waiting: list[Section] = []
    awaits_code = has_code = False
    building = [at for at, section in enumerate(plan.sections) if _BUILDS & {kinds[step] for step in section.open}]
    for at, section in enumerate(plan.sections):
        has_code = has_code or any(kinds[step] is Kind.CODE for step in walk(section.steps))
        if not section.open:
            continue
        work = [step for step in section.open if kinds[step] not in _CANNOT_LAND_ALONE]
        leads = bool(work and building) and at < building[-1] and _leads(section, work, kinds, has_code)
        if not work and groups and not waiting:
            groups[-1].sections.append(section)
        elif not work or leads or (awaits_code and not _BUILDS & {kinds[step] for step in work}):
            waiting.append(section)
            awaits_code |= leads
        else:
            groups.append(Group(section, [*waiting, section]))
            waiting, awaits_code = [], False
    return [*groups, Group(waiting[0], waiting)] if waiting else groups


def _leads(section: Section, work: list[Step], kinds: Kinds, has_code: bool) -> bool:
    """Whether it ends in tests of code that is still to come."""
    last = work[-1]
    if all(kinds[step] is Kind.TESTS for step in work) and not has_code:
        return True
    if not any(kinds[step] is Kind.CODE for step in walk(section.steps)) and kinds[last] is Kind.TESTS:
        return any(map(fails_first, (section.title, section.context, last.title, last.details)))
    return kinds[last] is Kind.TESTS and fails_first(last.title)


def type_of(steps: list[Step], kinds: Kinds) -> TaskType:
    work = [kinds[step] for step in steps if kinds[step] not in CHANGES_NOTHING]
    if not work or set(work) == {Kind.DOCS}:
        return "docs"
    if set(work) == {Kind.TESTS}:
        return "tests"
    # Only an ops task may change CI files, but its criteria need no tests.
    is_mostly_ops = work.count(Kind.OPS) >= work.count(Kind.CODE) or not any(step.criteria for step in steps)
    if Kind.OPS in work and is_mostly_ops:
        return "ops"
    return "feature" if Kind.CODE in work or Kind.UNSURE in work else "refactor"


def dependencies(plan: Plan, groups: list[Group]) -> dict[Group, tuple[str, ...]]:
    """A finished section is satisfied. Where there is only an order, what came before it is still waited for."""
    group_of = {section: group for group in groups for section in group.sections}
    stands_for: dict[str, list[str]] = {}
    needs: dict[Group, dict[str, None]] = {group: {} for group in groups}
    previous: tuple[str, ...] = ()
    for section in plan.sections:
        named = previous if section.needs is None else section.needs
        needed = dict.fromkeys(each for name in named for each in stands_for.get(name, ()))
        if group := group_of.get(section):
            needs[group].update(needed)
        stands_for[section.id] = [group.host.id] if group else [] if plan.has_graph else list(needed)
        previous = (section.id,)
    return {group: tuple(name for name in needed if name != group.host.id) for group, needed in needs.items()}
