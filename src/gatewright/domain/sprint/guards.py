"""What must be true before an event is written, whichever rule, driver or person proposes it."""

from gatewright.domain.report import Depth, Report, Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import light_path
from gatewright.domain.sprint.blind import Outcome
from gatewright.domain.sprint.board import IllegalMove, State, check_move
from gatewright.domain.sprint.gateways import LAND
from gatewright.domain.sprint.state import Sprint


def check(sprint: Sprint, event: e.Event) -> None:
    match event:
        case e.TaskMoved():
            task = sprint.tasks[event.task]
            check_move(task.id, task.state, event.state, [each.id for each in sprint.unfinished_dependencies(task)])
            has_landed = task.commit == sprint.head.commit
            _require(event.state is not State.COMPLETED or has_landed, f"{task.id} has not landed")
        case e.SpecSet(light=True):
            is_the_persons = sprint.start.tier == 0 and sprint.spec is None and not event.by_planner
            _require(is_the_persons, "only the person's triage opens the light path")
            _require(not any(map(light_path.risk_ahead, event.spec.requirements)), "this spec is not light work")
        case e.ReviewOpened() if event.panel.is_one_expert:
            _require(sprint.is_light and event.topic == sprint.walkthrough_topic, "this review needs a whole panel")
        case e.TaskStarted():
            _require(sprint.may_build, "this exact spec has no approval")
        case e.StagePassed() if (task := sprint.tasks[event.task]).stage.is_blind:
            all_pass = all(test.outcome is Outcome.PASSED for test in task.blind.tests)
            _require(all_pass and not task.has_untried_tests, f"the blind tests have not passed the tree of {task.id}")
        case e.Queued():
            _require(event.work.base == sprint.end_of_queue.commit, f"{event.task} is not built on the queue's end")
        case e.Landed():
            task = sprint.tasks[event.task]
            _require(sprint.may_build, "this exact spec has no approval")
            _require(task.active and task.stage.name == LAND, f"{task.id} has not passed its gateway")
            _require(not sprint.owes_its_gateway(task), f"{task.id} needs its whole gateway")
            _require(task.work is not None and task.work.base == sprint.head.commit, f"{task.id} is behind the branch")
            _require(not (sprint.is_light and light_path.risk_of_work(sprint, task)), f"{task.id} is not light work")
            is_first = any((place.task, place.tip) == (task.id, event.tip) for place in sprint.queue[:1])
            _require(is_first, f"this commit of {task.id} is not first in the queue")
            _require(_proves(task.report, event.tip.tree), f"the gates have not passed the tree of {task.id}")
        case e.BaseMerged():
            _require(_proves(event.report, event.tip.tree), "the gates have not passed the merge")
        case e.Shipped() if event.how != "discard":
            _require(sprint.may_build, "this exact spec has no approval")
            _require(sprint.is_reviewed and sprint.is_accepted, "this tree has not been reviewed and accepted")


def _proves(report: Report | None, tree: str) -> bool:
    return report is not None and (report.tree, report.depth, report.verdict) == (tree, Depth.FULL, Status.PASS)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise IllegalMove(otherwise)
