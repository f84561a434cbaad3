"""The clean context that an agent starts with. Nothing in it grows with the sprint."""

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.delphi.anonymity import EarlierRound
from gatewright.domain.delphi.panel import Expert
from gatewright.domain.pictures import Picture
from gatewright.domain.report import Waiver
from gatewright.domain.spec import Criterion, Requirement, Spec
from gatewright.domain.sprint import open_concerns, showing
from gatewright.domain.sprint.blind import BlindTest, Dropped, Mistake
from gatewright.domain.sprint.concerns import Concern
from gatewright.domain.sprint.fix_context import FixContext, fix_context
from gatewright.domain.sprint.gateways import INSPECTION, Stage
from gatewright.domain.sprint.learnings import Learning, newest_within
from gatewright.domain.sprint.roles import Sight
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import first_few

_CONTEXTUAL_SHOWN = 3
_NEW_PERMANENT_CHARACTERS = 500
_DEPENDENCIES_SHOWN = 12
_FILES_SHOWN = 12


class Dependency(Struct, frozen=True):
    id: str
    title: str
    files: tuple[str, ...]
    more_files: int
    skipped: bool


class Briefing(Struct, frozen=True, kw_only=True):
    feedback: str = ""
    unreadable: str = ""
    learnings: tuple[Learning, ...] = ()
    other_learnings: tuple[Learning, ...] = ()  # those that did not fit, for a file in the worktree
    concerns: tuple[Concern, ...] = ()
    # For a task.
    requirement: Requirement | None = None
    fix: FixContext | None = None
    spec_files: tuple[str, ...] = ()
    documents: tuple[tuple[str, str], ...] = ()
    shared_criteria: tuple[Criterion, ...] = ()
    dependencies: tuple[Dependency, ...] = ()
    more_dependencies: int = 0
    reports: tuple[tuple[str, str], ...] = ()  # by role: what the steps before this one found
    test_changes: tuple[Waiver, ...] = ()
    note: str = ""
    phase: str = ""
    before_coding: bool = False
    is_author: bool = False
    sees: tuple[Sight, ...] = ()
    gates: tuple[str, ...] = ()
    disputed: tuple[BlindTest, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    pictures: tuple[Picture, ...] = ()
    # For the blind tester.
    is_blind: bool = False
    mistakes: tuple[Mistake, ...] = ()
    to_renew: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()  # its earlier files, whose tests stay as they are
    # For the brainstormer and the planner.
    request: str = ""
    interview: tuple[tuple[str, str], ...] = ()
    brief: str = ""
    earlier_spec: Spec | None = None
    inspection: bool = False
    # For an expert.
    expert: Expert | None = None
    material: str = ""  # by hash
    earlier_round: EarlierRound | None = None


def for_planning(sprint: Sprint) -> Briefing:
    return Briefing(
        feedback=sprint.effort.feedback,
        unreadable=sprint.effort.unreadable,
        learnings=sprint.start.learnings,
        concerns=open_concerns.for_planner(sprint),
        request=sprint.asked,
        interview=tuple(sprint.interview),
        brief=sprint.brief,
        earlier_spec=sprint.spec,
        inspection=sprint.start.tier == INSPECTION,
    )


def for_task(sprint: Sprint, task: Task, stage: Stage) -> Briefing:
    learned = [each for each in sprint.learnings() if each not in sprint.start.learnings]
    permanent = [each for each in learned if each.permanent]
    shown = newest_within(permanent, _NEW_PERMANENT_CHARACTERS)
    contextual = [each for each in learned if not each.permanent][-_CONTEXTUAL_SHOWN:]
    needed = [sprint.tasks[name] for name in task.requirement.depends_on]
    sees = stage.access.sees
    briefers = dict.fromkeys(each.name for each in task.route[: task.cursor] if each.role.briefs_author)
    reports = tuple((role, task.replies[role].text) for role in briefers if role in task.replies)
    briefing = Briefing(
        feedback=task.effort.feedback if Sight.FEEDBACK in sees or task.effort.failed_by == stage.name else "",
        unreadable=task.effort.unreadable,
        learnings=(*sprint.start.learnings, *shown, *contextual),
        other_learnings=tuple(permanent[: len(permanent) - len(shown)]),
        concerns=open_concerns.for_stage(sprint, task, stage) if stage == task.stage else (),
        requirement=task.requirement,
        fix=fix_context(sprint, sprint.added[task.id]) if task.origin != "spec" else None,
        spec_files=sprint.spec_files,
        documents=sprint.spec.documents if sprint.spec and not stage.is_blind else (),
        shared_criteria=sprint.spec.shared_criteria if sprint.spec else (),
        dependencies=tuple(map(_dependency, needed[-_DEPENDENCIES_SHOWN:])),
        more_dependencies=max(0, len(needed) - _DEPENDENCIES_SHOWN),
        reports=reports if Sight.REPORTS in sees else (),
        test_changes=task.test_changes,
        note=task.note,
        phase=task.stage.phase,
        before_coding=not task.has_author_started,
        is_author=stage.is_author,
        sees=sees,
        gates=_gate_results(task) if task.has_author_started and Sight.GATES in sees else (),
        disputed=tuple(task.blind.disputed) if task.stage.is_blind and not stage.is_blind else (),
        dropped=tuple(task.blind.dropped[-_FILES_SHOWN:]) if Sight.GATES in sees else (),
        pictures=tuple(showing.of_task(task)) if Sight.GATES in sees else (),
    )
    return _for_blind(briefing, task) if stage.is_blind else briefing


def _for_blind(briefing: Briefing, task: Task) -> Briefing:
    mistakes = tuple(task.blind.mistakes)
    settled = {test.file for test in task.blind.tests}.difference(each.file for each in mistakes)
    to_renew = () if mistakes else task.to_renew
    return replace(briefing, is_blind=True, mistakes=mistakes, to_renew=to_renew, settled=tuple(sorted(settled)))


def _dependency(task: Task) -> Dependency:
    files = task.files if task.commit else []
    more = max(0, len(files) - _FILES_SHOWN)
    return Dependency(task.id, task.requirement.title, tuple(files[:_FILES_SHOWN]), more, not task.commit)


def _gate_results(task: Task) -> tuple[str, ...]:
    """With what was let through or not seen, which is where a reviewer is needed most."""
    gates = task.report.gates if task.report else ()
    results = [f"{gate.name}: {gate.shown_status} {gate.summary}".strip() for gate in gates if gate.status != "SKIP"]
    findings = [each for gate in gates for each in gate.findings]
    waived = [f"let through ({each.waived.reason}): {each.placed}" for each in findings if each.waived]
    warnings = [f"warning: {each.placed}" for each in findings if not each.waived]
    unseen = [f"not seen: {caveat}" for gate in gates for caveat in gate.caveats]
    return (*results, *(line for lines in (waived, warnings, unseen) for line in first_few(lines, _FILES_SHOWN)))
