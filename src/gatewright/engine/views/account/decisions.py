"""What wants the person's judgement."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from gatewright.domain.replies.concerns import Stance
from gatewright.domain.report import Difference, Status
from gatewright.domain.sprint.concerns import Concern
from gatewright.domain.sprint.open_concerns import concerns, fix_of, settlement
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import first_few
from gatewright.engine.check.formats import wording
from gatewright.engine.views import phrases, review
from gatewright.engine.views.account.excuses import gist
from gatewright.engine.views.account.model import Decision, Edits, Noted, Proven


def noted(sprint: Sprint) -> tuple[tuple[Noted, ...], tuple[Noted, ...]]:
    """The open concerns, first the confirmed and those from roles that have seen the code, and the settled ones."""

    def shown(concern: Concern, *remarks: str) -> Noted:
        by, fix = concern.by, fix_of(sprint, concern)
        return Noted(
            id=concern.id, by=str(by), task=by.task, text=concern.text, remarks=remarks, fix=fix.id if fix else ""
        )

    every = [(each, settlement(sprint, each)) for each in concerns(sprint)]
    still_open = [each for each, how in every if not how]
    still_open.sort(
        key=lambda each: (all(one.stance is not Stance.STANDS for one in each.remarks), each.by.precedes_the_code)
    )
    return (
        tuple(shown(each, *map(str, each.remarks)) for each in still_open),
        tuple(replace(shown(each, how), is_settled=True) for each, how in every if how),
    )


def decisions(
    sprint: Sprint, behaviour: Iterable[Difference], criteria: Iterable[Proven], edits: Iterable[Edits]
) -> Iterator[Decision]:
    yield from _failures(sprint)
    for name in dict.fromkeys(each.function for each in behaviour if not each.intended):
        yield Decision("behaviour", f"`{name}` behaves otherwise, and no new test says that it should.")
    for each in criteria:
        said = f"{each.proof.criterion}: {each.proof.text}"
        if each.proof.result == "manual":
            yield Decision("by hand", said, each.proof.requirement)
        elif each.proof.result != "passed":
            yield Decision("unproven", f"{said} ({each.standing})", each.proof.requirement)
    for paths in ([file.path for file in each.files] for each in edits if not each.has_landed):
        yield Decision(
            "edits",
            f"Your edits to {', '.join(first_few(paths, 8))} would ship too. They have not passed the gates yet.",
        )


def _failures(sprint: Sprint) -> Iterator[Decision]:
    for task in sprint.stuck():
        yield Decision("stuck", f"{task.id} is {task.state}: {phrases.short_reason(task)}", task.id)
    report = sprint.whole_report
    for gate in wording.gates_with(report, Status.FAIL, Status.ERROR) if report else ():
        for said in list(map(gist, wording.blocking(gate))) or [gate.summary]:
            yield Decision("gates", f"{gate.name} says {gate.status}: {said}")
    for result in review.results(sprint):
        if result.verdict != "APPROVED":
            yield Decision("review", f"{review.title(result)}\n{result.objections}")
