"""The first view: where the sprint stands, what needs the person, and why what landed can be trusted."""

from collections import Counter
from itertools import islice
from typing import Any

from gatewright.domain.report import GateResult
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.events import PhaseEntered
from gatewright.domain.text import one_line
from gatewright.engine.check.formats import wording
from gatewright.engine.views import narration, phrases, report, review, status
from gatewright.engine.views.account import decisions, excuses
from gatewright.engine.views.account.criteria import criteria
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import proof
from gatewright.web.views.waiting import waiting

_LISTED = 5
_RECENT = 8


def overview(indexed: SprintIndex) -> dict[str, Any]:
    """The JSON of `status`, which is what the sprint's widget shows, and more."""
    sprint = indexed.sprint
    fields = status.as_dict(indexed.places, sprint)
    del fields["tasks"]
    return (fields | waiting(indexed)) | {
        "learnings": [{"category": each.category, "summary": each.summary} for each in sprint.learnings()[-_LISTED:]],
        "project": indexed.places.repo.project.name,
        "title": phrases.title(sprint),
        "started": indexed.started_at,
        "estimated_usd": sprint.usage.estimated_usd,
        "budget": str(sprint.budget),
        "tree": sprint.built_tree,
        "target": sprint.start.target,
        "phases_entered": sorted(indexed.phases),
        "trust": _trust(indexed),
        "recent": _recent(indexed),
    }


def _trust(indexed: SprintIndex) -> dict[str, Any]:
    sprint = indexed.sprint
    gates, scope = report.shown_report(sprint)
    requirements = proof.requirements(sprint, criteria(sprint))
    skipped = sum(task.state is State.SKIPPED for task in sprint.tasks.values())
    refused = indexed.catches[::-1]
    latest = {(task, gate.name): gate for task, gate in indexed.catches}
    return {
        "gates": gates
        and {"verdict": wording.shown_verdict(gates), "summary": wording.conclusion(gates), "scope": scope},
        "criteria": Counter(
            "tagged" if each["untried"] else each["result"] for owner in requirements for each in owner["criteria"]
        ),
        "reviews": list(map(review.as_dict, review.results(sprint))),
        "exceptions": skipped + sum(waiver.by == "person" for _, _, waiver in excuses.waived_findings(sprint)),
        "concerns": len(decisions.noted(sprint)[0]),
        "caught": len(refused),
        "catches": [
            {"task": task, "gate": name, "message": _objection(latest[task, name]), "times": times}
            for (task, name), times in islice(Counter((task, gate.name) for task, gate in refused).items(), _LISTED)
        ],
    }


def _objection(gate: GateResult) -> str:
    said = next((finding.message for finding in wording.blocking(gate)), gate.summary)
    return one_line(phrases.first_sentence(said), 240)


def _recent(indexed: SprintIndex) -> list[dict[str, Any]]:
    told = (
        (at, f"{event.phase.name} began" if isinstance(event, PhaseEntered) else narration.told(event))
        for at, event in reversed(indexed.history)
    )
    return list(islice(({"at": at, "text": one_line(said, 200)} for at, said in told if said), _RECENT))
