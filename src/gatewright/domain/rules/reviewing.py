"""REVIEW: the gates on the whole branch, the code walkthrough, and the fix tasks that come of them."""

from gatewright.domain.report import Status
from gatewright.domain.rules import Moves
from gatewright.domain.rules.fixes import fix_task
from gatewright.domain.rules.panels import deliberate
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.evidence import branch_change, completed_requirements
from gatewright.domain.sprint.open_concerns import for_walkthrough
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Convene, Judge

MAX_FIX_ROUNDS = 2


def review(sprint: Sprint) -> Moves:
    report = sprint.branch_report
    if report is None:
        yield Judge(change=branch_change(sprint, sprint.base, sprint.head.tree))
    elif report.verdict is Status.ERROR:
        yield e.Paused(Pause.ERROR, f"A gate could not run on the whole branch.\n{sprint.branch_findings}")
    elif report.verdict is Status.FAIL:
        yield _fix(sprint, "Fix what the gates found on the whole branch", sprint.branch_findings)
    else:
        yield from deliberate(
            sprint,
            Convene(
                topic=sprint.walkthrough_topic,
                work=e.Work(sprint.base, sprint.head.commit, sprint.head.tree),
                requirements=completed_requirements(sprint),
                shared_criteria=sprint.spec.shared_criteria if sprint.spec else (),
                request=sprint.asked,
                concerns=for_walkthrough(sprint),
                is_light=sprint.is_light,
            ),
        )
        result = sprint.result_of(sprint.walkthrough_topic)
        if result and result.verdict != "APPROVED":
            yield _fix(sprint, "Fix the issues of the code walkthrough", f"{result.headline}.\n{result.objections}")


def _fix(sprint: Sprint, title: str, findings: str) -> e.Event:
    added = [task for task in sprint.tasks.values() if task.origin != "spec"]
    since_the_person = next((n for n, task in enumerate(reversed(added)) if task.origin != "review"), len(added))
    if since_the_person < MAX_FIX_ROUNDS and not (added and added[-1].origin == "review" and not added[-1].commit):
        return fix_task(sprint, title, "review", details=findings)
    by_hand = "You may also edit the sprint's worktree before you resume."
    return e.Paused(Pause.REFUSED, f"REVIEW still does not pass.\n{findings}\n{by_hand}")
