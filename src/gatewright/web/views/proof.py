"""The sprint's account, from which the person accepts or rejects, with the keys of its diffs and pictures."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any

from msgspec import to_builtins

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Evidence
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.evidence import whole_change
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.check.formats import wording
from gatewright.engine.views import phrases
from gatewright.engine.views.account.drawing_up import account_of
from gatewright.engine.views.account.model import OldTest, Proven
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import diffs, texts


def proof(indexed: SprintIndex) -> dict[str, Any]:
    sprint = indexed.sprint
    account = account_of(indexed.places, sprint)
    whole = diffs.key(account.base, account.commit) if account.files else None
    edits = [to_builtins(each) | {"diff": diffs.key(each.base, each.tree)} for each in account.edits]
    pictures = texts.picture_keys(account.screenshots, account.pictures)
    fields: dict[str, Any] = to_builtins(account)
    del fields["criteria"]
    return fields | {
        "requirements": list(requirements(sprint, account.criteria)),
        "old_tests": [to_builtins(each) | _line_by_line(each) for each in account.old_tests],
        "edits": edits,
        "unseen": next((each for each in edits if not each["task"]), None),  # by any gate; Accept takes them up
        "diff": whole,
        "try": phrases.try_command(sprint),
        "keys": [*(each["diff"] for each in edits), whole, *pictures],
    }


def _line_by_line(test: OldTest) -> dict[str, list[tuple[str, bool]]]:
    """Each line of the two sides, with whether it differs."""
    before, after = test.before.splitlines(), test.after.splitlines()
    edits = SequenceMatcher(None, before, after).get_opcodes()
    return {
        "before": [(line, kind != "equal") for kind, start, end, _, _ in edits for line in before[start:end]],
        "after": [(line, kind != "equal") for kind, _, _, start, end in edits for line in after[start:end]],
    }


def requirements(sprint: Sprint, criteria: Iterable[Proven]) -> Iterator[dict[str, Any]]:
    """The account's criteria by task, and those of the tasks that have not landed."""
    landed = grouped((each.proof.requirement, each) for each in criteria)
    for owner in (*(task.requirement for task in sprint.tasks.values()), *whole_change(sprint)):
        task = sprint.tasks.get(owner.id)
        is_built = task.state is State.COMPLETED if task else sprint.branch_report is not None
        result, standing = ("skipped",) * 2 if task and task.state is State.SKIPPED else ("pending", "not landed")
        unproven = {"result": result, "standing": standing, "untried": "", "checked": "", "tests": []}
        yield {
            "id": owner.id,
            "title": owner.title,
            "is_task": task is not None,
            "commit": task.commit if task and is_built else None,
            "unbuilt": "" if is_built else standing,
            "criteria": list(map(_criterion, landed.get(owner.id, ())))
            if is_built
            else [{"id": each.id, "text": each.text} | unproven for each in owner.criteria],
        }


def _criterion(proven: Proven) -> dict[str, Any]:
    proof = proven.proof
    return {
        "id": proof.criterion,
        "text": proof.text,
        "result": proof.result,
        "standing": proven.standing,
        "untried": proof.untried,
        "checked": proven.checked,
        "tests": [
            {"name": each.test, "assertions": each.assertions, "shown": " ".join(wording.shown_by(each))}
            for each in proof.evidence or [Evidence(test=name) for name in proof.tests]
        ],
    }
