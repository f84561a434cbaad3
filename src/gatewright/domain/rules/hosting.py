"""Steps that the host agent carries out. The rules are the same; only who holds the step differs."""

from collections.abc import Iterable

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.roles import ROLES
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, Offer

WAITING = e.Paused(Pause.HOST, "A step waits for the host agent. `gatewright next` gives it.")


def is_for_host(sprint: Sprint, step: Ask) -> bool:
    agent = sprint.settings.agents.get(step.agent)
    return agent is not None and agent.host


def offer_of(sprint: Sprint, step: Ask) -> Offer:
    """Its name is never used twice, so a reply that comes late or again cannot be taken for another step's."""
    label = f"expert-{step.seat.expert}" if step.seat else step.role
    which = sprint.id if sprint.pull_request else ""  # from then on, other sprints may have steps too
    name = "-".join(filter(None, [which, str(sprint.offers_made + 1), step.task, label]))
    writing = (offered.task for offered, _ in sprint.offers.values() if ROLES[offered.role].access.changes)
    return Offer(task=step.task, ask=step, name=name, displaces=not step.seat and step.task in writing)


def sprint_named_in(step: str, known: Iterable[str]) -> str | None:
    return next((name for name in known if step.startswith(f"{name}-")), None)


def refusal(sprint: Sprint, name: str) -> UsageError:
    problem = "was submitted already" if name in sprint.submitted else "is not due"
    return UsageError(f"the step `{name}` {problem}.", "ask `gatewright next` for the one that is.")
