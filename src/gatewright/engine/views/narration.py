"""Events and steps in words, for the terminal and for `gatewright log`."""

from gatewright.domain.report import Report, Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.board import STUCK, State
from gatewright.domain.sprint.budget import duration, spend
from gatewright.domain.text import counted, first_few, one_line
from gatewright.engine.check.formats import wording
from gatewright.engine.views import blind, review

_FINDINGS_SHOWN = 3
_STEP_NAMES = {
    s.Isolate: "gates on the base",
    s.Offer: "laying out a step for the host",
    s.WaitOut: "a usage limit",
    s.Convene: "convening the experts",
    s.Judge: "gates",
    s.TryBlind: "blind tests",
    s.Prove: "gates on the commit that lands",
    s.Enqueue: "joining the merge queue",
    s.KeepWork: "keeping the work",
    s.CommitLearnings: "committing the learnings",
    s.Ship: "shipping",
    s.Look: "looking at the pull request",
    s.CleanUp: "cleaning up",
}


def step_name(step: s.Step) -> str:
    if isinstance(step, s.Ask):
        who = f"expert {step.seat.expert}, round {step.seat.round}" if step.seat else step.role
        return f"{who} ({step.agent}{f', attempt {step.attempt}' if step.attempt > 1 and not step.seat else ''})"
    return step.check if isinstance(step, s.CheckLanding) else _STEP_NAMES[type(step)]


def task_of(event: e.Event) -> str:
    return getattr(event, "task", "")


def told(event: e.Event) -> str:
    """Empty for bookkeeping that would tell a person nothing."""
    said = _of_work(event) or blind.told(event) or _of_person(event) or _of_sprint(event)
    return f"{task_of(event)} {said}".lstrip() if said else ""


def _of_work(event: e.Event) -> str:
    match event:
        case e.Answered():
            return _answer(event)
        case e.Judged():
            return f"gates: {_gates(event.report)}"
        case e.ConcernRaised(concern=concern) if not concern.by.review:  # those stand under the review's result
            return f"concern {concern.id}, from {concern.by}: {one_line(concern.text, 300)}"
        case e.ConcernAnswered():
            return f"concern {event.concern}: {one_line(str(event.remark), 300)}"
        case e.Landed():
            return f"landed as {event.tip.commit[:8]}"
        case e.TaskMoved(state=state) if state in {*STUCK, State.SKIPPED}:
            return f"{state}: {one_line(event.reason, 200)}"
        case e.Rebased(conflicts=conflicts) if conflicts:
            return one_line(conflicts.partition("\n")[0], 300)
        case e.WorkKept():
            return f"work kept on the branch {event.branch}"
    return ""


def _of_person(event: e.Event) -> str:
    match event:
        case e.TaskReset():
            return "starts afresh" + (f": {one_line(event.note, 200)}" if event.note else "")
        case e.TaskRouted(by_hand=True):
            return f"takes your work: {one_line(', '.join(path for path, _ in event.work.files), 400) or 'no change'}"
        case e.Waived(findings=findings, test_changes=tests) if findings or tests:
            return "; ".join(f"{each.shown} ({wording.excuse(each)})" for each in (*findings, *tests))
        case e.Accepted():
            return f"Accepted; ship: {event.ship}"
        case e.QuestionsAnswered():
            return f"You answered: {one_line(event.answer, 300)}"
        case e.TaskAdded():
            return f"{event.requirement.id} added: {event.requirement.title}"
    return ""


def _of_sprint(event: e.Event) -> str:
    match event:
        case e.PhaseEntered():
            return f"== {event.phase.name}"
        case e.Isolated(report=report):
            counts = f"{counted(report.tests_passed or 0, 'test')} passed and {report.tests_failed or 0} failed"
            said = f"On the base, {counts}." if report.tests_passed or report.tests_failed else "The base has no tests."
            return "" if report.verdict is Status.ERROR else said
        case e.SpecSet():
            return f"The spec has {counted(len(event.spec.requirements), 'requirement')}."
        case e.ReviewClosed():
            return "\n".join(
                [review.title(event.result), *(f"    {one_line(str(i), 300)}" for i in event.result.issues)]
            )
        case e.BaseMerged(rebased=rebased) if rebased:
            return (
                f"The base had been rewritten. With the sprint put on top of it, the gates say {_gates(event.report)}"
            )
        case e.BaseMerged():
            return f"The base had moved. With it merged in, the gates say {_gates(event.report)}"
        case e.PullRequestPushed():
            return f"The pull request {event.url} is at {event.commit[:8]}, on the branch {event.branch}."
        case e.Noted(is_warning=True):
            return f"Warning: {event.message}"
        case e.LandChecked(detail=message) | e.Noted(message=message):
            return message
    return ""


def _answer(event: e.Answered) -> str:
    who = f"expert {event.seat.expert}, round {event.seat.round}" if event.seat else event.role
    attempt = f", attempt {event.attempt}" if event.attempt > 1 and not event.seat else ""
    reply = event.reply or event.opinion
    problem = event.outage or event.failure or f"the reply could not be read: {event.unreadable}"
    outcome = (reply.verdict or "reported") if reply else one_line(problem, 300)
    cost = ", ".join(filter(None, [event.model, duration(event.seconds), spend(event.usage)]))
    behind = f"\n    left behind: {one_line(', '.join(event.left_behind), 600)}" if event.left_behind else ""
    return f"{who}{attempt}: {outcome} ({cost}){behind}"


def _tests(report: Report) -> str:
    tests = "" if report.tests_passed is None else f", {counted(report.tests_passed, 'test')}"
    return tests + ("" if report.coverage_pct is None else f", coverage {report.coverage_pct:.0f}%")


def _gates(report: Report) -> str:
    if report.verdict is Status.PASS:
        passed = f"{wording.shown_verdict(report)} ({counted(len(wording.applied(report)), 'gate')}{_tests(report)})"
        return "\n    ".join([passed, *(one_line(caveat, 400) for caveat in report.caveats)])
    lines = [str(report.verdict)]
    for gate in wording.gates_with(report, Status.FAIL, Status.ERROR):
        said = [each.placed for each in wording.blocking(gate)] or [gate.summary]
        lines += [f"    {gate.name}: {one_line(text, 400)}" for text in first_few(said, _FINDINGS_SHOWN)]
    return "\n".join(lines)
