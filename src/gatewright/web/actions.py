"""The person's answers. Each runs the command of its name, in a process that outlives the page and the dashboard."""

import subprocess
import sys
import tempfile
import threading
import time
from typing import Annotated, ClassVar

from msgspec import Meta, Struct
from msgspec.structs import asdict

from gatewright.domain.errors import Exit, UsageError
from gatewright.domain.rules.answers import Answer, check
from gatewright.domain.rules.person import find_subject
from gatewright.domain.sprint.events import Shipping
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import printable
from gatewright.engine.sprint.history import NoSprint
from gatewright.store.lock import Lock
from gatewright.web.archive import Archive

Text = Annotated[str, Meta(max_length=10_000, pattern=r"^[^\x00]*$")]
_POLL_SECONDS = 0.05
_SETTLING_SECONDS = 40  # after it pauses, a sprint holds its lock while it tidies up and runs `notify`
_one_at_a_time = threading.Lock()


class Action(Struct, tag_field="action", tag=str.lower, forbid_unknown_fields=True):
    """Its name is that of an `Answer`."""

    # A person's text follows `=` or `--`, so it is never read as an option.
    command: ClassVar[str]
    sprint: Text  # the one that the page showed

    def arguments(self) -> list[str]:
        return [word.format_map(asdict(self)) for word in self.command.split()]


class Accept(Action):
    command = "accept --sprint={sprint} --ship={ship}"
    tree: Text  # that the page showed
    ship: Shipping
    edits: Text | None = None  # the tree of the person's own edits, if the page showed any


class Reject(Action):
    command = "reject --sprint={sprint} -- {why}"
    why: Text


class Fix(Action):
    command = "fix --sprint={sprint} --note={note} -- {concern}"
    concern: Text
    note: Text = ""


class Reply(Action):
    command = "resume --sprint={sprint} --attended --answer={text}"
    text: Text


class Confirm(Action):
    command = "resume --sprint={sprint} --yes"
    digest: Text  # of the plan that the page showed


class Respec(Action):
    command = "resume --sprint={sprint} --attended --spec={path}"
    path: Text


class Budget(Action):
    command = "resume --sprint={sprint} --attended --budget={amount}"
    amount: Text


class Pause(Action):
    command = "pause"


class Resume(Action):
    command = "resume --sprint={sprint} --attended"


class Abort(Action):
    command = "abort --sprint={sprint}"


class ForTask(Action):
    task: Text


class Retry(ForTask):
    command = "task retry --sprint={sprint} --note={note} -- {task}"
    note: Text = ""


class Skip(ForTask):
    command = "task skip --sprint={sprint} -- {task}"


class Release(ForTask):
    command = "task skip --sprint={sprint} --anyway -- {task}"


class Drop(ForTask):
    command = "task skip --sprint={sprint} --with-dependents -- {task}"


class Rollback(ForTask):
    command = "task rollback --sprint={sprint} -- {task}"


class Waive(ForTask):
    command = "task waive --sprint={sprint} --reason={reason} -- {task}"
    findings: Annotated[list[Text], Meta(min_length=1)]
    reason: Text

    def arguments(self) -> list[str]:
        return [*super().arguments(), *self.findings]


AnyAction = (
    Accept | Reject | Fix | Retry | Skip | Release | Drop | Rollback | Waive
    | Reply | Confirm | Respec | Budget | Pause | Resume | Abort
)  # fmt: skip


def take(archive: Archive, action: AnyAction) -> None:
    """Return once the log holds the answer. The sprint goes on from there on its own."""
    with _one_at_a_time:
        _let_it_settle(archive)
        sprint = _now(archive, action.sprint)
        if isinstance(action, Accept) and action.tree != sprint.built_tree:
            raise UsageError("the work has changed since you looked at it.", "look at its proof again.")
        if isinstance(action, Accept) and action.ship != "discard":
            _refuse_unseen_edits(archive, action)
        if isinstance(action, Confirm) and action.digest != sprint.digest:
            raise UsageError("the plan has changed since you looked at it.", "read it again.")
        task = find_subject(sprint, action.task) if isinstance(action, ForTask) else None
        check(sprint, Answer(type(action).__name__.lower()), task)
        _run(archive, action)


def _refuse_unseen_edits(archive: Archive, action: Accept) -> None:
    edits = archive.data("proof", action.sprint)["unseen"]
    if (edits["tree"] if edits else None) != action.edits:
        problem = "the files in the sprint's worktree have changed since you looked, and edits there would ship too."
        raise UsageError(problem, "close this, and read them in Proof, under Files.")


def _run(archive: Archive, action: Action) -> None:
    def has_resumed() -> bool:
        return _now(archive, action.sprint).resumed_at != resumed_before

    resumed_before = _now(archive, action.sprint).resumed_at
    with tempfile.TemporaryFile() as errors:  # a pipe would break when the dashboard ends
        command = subprocess.Popen(
            [sys.executable, "-P", "-m", "gatewright", *action.arguments()],
            cwd=archive.repo.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        threading.Thread(target=command.wait, daemon=True).start()
        while (status := command.returncode) is None and not has_resumed():
            time.sleep(_POLL_SECONDS)
        if status not in (None, Exit.OK, Exit.WAITING) and not has_resumed():
            errors.seek(0)
            said = printable(errors.read().decode(errors="replace")).strip().removeprefix("error: ")
            raise UsageError(said or f"the command ended with status {status}.")


def _now(archive: Archive, sprint_id: str | None = None) -> Sprint:
    if indexed := archive.indexed(sprint_id):
        return indexed.sprint
    raise NoSprint


def _let_it_settle(archive: Archive) -> None:
    lock, deadline = Lock(archive.repo.state_dir), time.monotonic() + _SETTLING_SECONDS
    while lock.is_held() and _now(archive).status != "running":
        if time.monotonic() > deadline:
            raise UsageError("another command holds the sprint.", "answer it in its terminal, or end it there.")
        time.sleep(_POLL_SECONDS)
