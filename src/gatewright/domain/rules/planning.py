"""ISOLATE, THINK and PLAN."""

from gatewright.domain.delphi.panel import needs_third_expert
from gatewright.domain.report import Report, Status
from gatewright.domain.rules import Events, Moves, issues
from gatewright.domain.rules.attempts import agent_for, attempts_for, why_it_failed
from gatewright.domain.rules.panels import deliberate
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.briefing import for_planning
from gatewright.domain.sprint.budget import spend
from gatewright.domain.sprint.gateways import INSPECTION, fewest_calls, route
from gatewright.domain.sprint.open_concerns import for_planner
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.roles import BRAINSTORMER, PLANNER
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Convene, Isolate
from gatewright.domain.text import counted


def isolate(sprint: Sprint) -> Moves:
    yield Isolate(base=sprint.start.base)


def cannot_start(report: Report) -> e.Ended:
    names: dict[str, list[str]] = {}  # one failed installation stops many gates
    for gate in (each for each in report.gates if each.status is Status.ERROR):
        names.setdefault(gate.summary, []).append(gate.name)
    causes = [f"{', '.join(gates)}: {summary}" for summary, gates in names.items()]
    return e.Ended("failed", "\n".join(["The gates cannot run on the base, so no agent was started.", *causes]))


def think(sprint: Sprint) -> Moves:
    if sprint.questions:
        yield e.Paused(Pause.QUESTIONS, f"The brainstormer asks:\n\n{sprint.questions}")
    else:
        yield from _ask(sprint, BRAINSTORMER)


def plan(sprint: Sprint) -> Moves:
    if sprint.spec is None or sprint.must_revise:
        yield from _ask(sprint, PLANNER)
        return
    yield from deliberate(
        sprint,
        Convene(
            topic=sprint.design_topic,
            work=e.Work.none_yet(sprint.head),
            requirements=sprint.spec.requirements,
            shared_criteria=sprint.spec.shared_criteria,
            request="\n\n".join(filter(None, [sprint.asked, sprint.brief])),
            concerns=for_planner(sprint),
            approved_before=sprint.approved_spec.requirements if sprint.approved_spec else (),
        ),
    )
    if not (result := sprint.result_of(sprint.design_topic)):
        return
    said = f"The design review says {result.headline}.\n{result.objections}"
    is_wanted = sprint.options.confirm or (sprint.start.must_confirm and sprint.by_planner)
    if result.verdict == "APPROVED" and (is_wanted or issues.to_be_granted(sprint)):
        yield e.Paused(Pause.CONFIRM, estimate(sprint))
    elif result.verdict == "APPROVED":
        yield e.PlanConfirmed(sprint.digest)
    elif result.verdict == "REQUEST_CHANGES" and sprint.by_planner:
        yield e.SetBack(task="", by="design review", reason=said, attempt=sprint.effort.attempt + 1)
    else:
        yield e.Paused(Pause.REFUSED, said)


def estimate(sprint: Sprint) -> str:
    requirements = [task.requirement for task in sprint.tasks.values() if not task.commit]
    experts = 3 if needs_third_expert(task.requirement for task in sprint.tasks.values()) else 2
    calls = sum(fewest_calls(route(each.type, each.tier)) for each in requirements)
    so_far = f" Spent so far: {spent}." if (spent := spend(sprint.usage)) else ""
    return (
        f"The plan has {counted(len(requirements), 'task')} to do, and needs at least "
        f"{counted(calls + experts, 'model call')} ({calls} to build, {experts} to review). "
        f"The budget is {sprint.budget}.{so_far} {issues.to_be_granted(sprint)}"
    ).rstrip()


def _ask(sprint: Sprint, role: str) -> Moves:
    limit = attempts_for(sprint.settings, role)
    if sprint.effort.attempt > limit:
        used = f"The {role} has used its {counted(limit, 'attempt')}. {sprint.effort.feedback}"
        more = f"To try again, raise `attempts` under [roles.{role}] before you resume."
        yield e.Paused(Pause.REFUSED, f"{used}\n{more}")
        return
    yield Ask(
        role=role,
        agent=agent_for(sprint.settings, role, sprint.effort, limit),
        attempt=sprint.effort.attempt,
        timeout=sprint.settings.role(role).timeout,
        work=e.Work.none_yet(sprint.head),
        briefing=for_planning(sprint),
    )


def after_answer(sprint: Sprint, answer: e.Answered) -> Events:
    if failure := why_it_failed(answer):
        earlier = f"{sprint.effort.feedback}\n" if sprint.spec else ""
        yield e.SetBack(task="", by=answer.role, reason=earlier + failure, attempt=sprint.effort.attempt + 1)
    elif answer.reply is None:
        return
    elif answer.role == BRAINSTORMER:
        said = answer.reply.sections["Brief"] or answer.reply.text
        yield e.Questioned(said) if answer.reply.verdict == "QUESTIONS" else e.Briefed(said)
    elif answer.spec is None or sprint.start.tier == INSPECTION:
        yield e.Inspected(answer.reply.sections["Plan"] or answer.reply.text)
    elif sprint.start.issue:
        yield e.SpecSet(issues.with_whole_gateways(answer.spec), by_planner=True)
    else:
        yield e.SpecSet(answer.spec, by_planner=True)
