"""The person's answers. Each runs the command of its name, in a process that outlives the page and the dashboard."""

import subprocess
import sys
import tempfile
import threading
import time
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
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
# A person's text follows `=` or `--`, so it is never read as an option.
COMMANDS = {
    Answer.ACCEPT: "accept --sprint={sprint} --ship={ship}",
    Answer.REJECT: "reject --sprint={sprint} -- {text}",
    Answer.FIX: "fix --sprint={sprint} --note={text} -- {concern}",
    Answer.REPLY: "resume --sprint={sprint} --attended --answer={text}",
    Answer.CONFIRM: "resume --sprint={sprint} --yes",
    Answer.RESPEC: "resume --sprint={sprint} --attended --spec={text}",
    Answer.BUDGET: "resume --sprint={sprint} --attended --budget={text}",
    Answer.PAUSE: "pause",
    Answer.RESUME: "resume --sprint={sprint} --attended",
    Answer.ABORT: "abort --sprint={sprint}",
    Answer.RETRY: "task retry --sprint={sprint} --note={text} -- {task}",
    Answer.SKIP: "task skip --sprint={sprint} -- {task}",
    Answer.RELEASE: "task skip --sprint={sprint} --anyway -- {task}",
    Answer.DROP: "task skip --sprint={sprint} --with-dependents -- {task}",
    Answer.ROLLBACK: "task rollback --sprint={sprint} -- {task}",
    Answer.WAIVE: "task waive --sprint={sprint} --reason={text} -- {task}",
}


class Action(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a dialog sends. The command refuses it if something that it needs is empty."""

    answer: Answer = field(name="action")
    # What the page showed.
    sprint: Text
    tree: Text = ""
    edits: Text | None = None  # the tree of the person's own edits, if there were any
    digest: Text = ""  # of the plan
    # What the person chose or wrote.
    task: Text = ""
    concern: Text = ""
    findings: tuple[Text, ...] = ()
    ship: Shipping | Literal[""] = ""
    text: Text = ""

    def __post_init__(self) -> None:
        if self.answer not in COMMANDS:
            raise ValueError(f"only a terminal can give the answer `{self.answer}`")

    def arguments(self) -> list[str]:
        words = [word.format_map(asdict(self)) for word in COMMANDS[self.answer].split()]
        return [*words, *self.findings] if self.answer is Answer.WAIVE else words


def take(archive: Archive, action: Action) -> None:
    """Return once the log holds the answer. The sprint goes on from there on its own."""
    with _one_at_a_time:
        _let_it_settle(archive)
        sprint = _now(archive, action.sprint)
        if action.answer is Answer.ACCEPT and action.tree != sprint.built_tree:
            raise UsageError("the work has changed since you looked at it.", "look at its proof again.")
        if action.answer is Answer.ACCEPT and action.ship != "discard":
            _refuse_unseen_edits(archive, action)
        if action.answer is Answer.CONFIRM and action.digest != sprint.digest:
            raise UsageError("the plan has changed since you looked at it.", "read it again.")
        check(sprint, action.answer, find_subject(sprint, action.task) if action.task else None)
        _run(archive, action)


def _refuse_unseen_edits(archive: Archive, action: Action) -> None:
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
