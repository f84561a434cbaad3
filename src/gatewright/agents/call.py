"""The one interface of every back end: a prompt, a folder and limits in; a reply, its usage and the model out."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, field

from gatewright.domain.sprint.budget import used_up
from gatewright.domain.sprint.usage import Usage
from gatewright.domain.text import one_line
from gatewright.repo.pictures import Image
from gatewright.repo.sandbox.walls import Sandbox

GARBLED = "printed bytes that are not UTF-8, which were replaced."


class Call(Struct, frozen=True, kw_only=True):
    prompt: str
    folder: Path
    role: str
    images: tuple[tuple[str, Image], ...] = ()  # with their captions; the prompt names their files too
    task: str = ""
    attempt: int = 1
    timeout: float = 1800
    # Given a path relative to `folder`. None for a role that may change nothing.
    may_change: Callable[[str], bool] | None = None
    env: dict[str, str] = field(default_factory=dict)  # added to a child's environment: the project's own tools
    on_output: Callable[[str], None] = lambda text: None
    on_errors: Callable[[str], None] = lambda text: None  # a program's standard error, where many show their progress
    on_remark: Callable[[str], None] = lambda text: None  # about conduct that the call survived; it follows a name
    sandbox: Sandbox | None = None
    on_reply: Callable[["Answer"], None] = lambda answer: None  # for a back end that takes a while to close
    reply_file: Path | None = None  # where a program's output goes, so that it outlives Gatewright
    secrets: frozenset[str] = frozenset()  # to keep from the model and off the disk
    # Told what the call has used so far. Says which cap of the budget is reached, if one is.
    over_budget: Callable[[Usage], str | None] = lambda usage: None

    def note_leftovers(self, names: list[str]) -> None:
        if names:
            self.on_remark(f"left processes running, which were ended: {one_line(', '.join(sorted(set(names))))}.")


class Answer(Struct, frozen=True):
    reply: str
    usage: Usage = field(default_factory=Usage)
    model: str | None = None  # the model that really answered, where the back end says


class AgentError(Exception):
    """A call that brought no reply. A back end words it to follow the agent's name."""

    usage = Usage()  # it may still have cost something
    met_images = False  # they were sent, and no work was done, so they may be the cause


class AgentFailed(AgentError):
    """The agent crashed or ran out of time. This uses an attempt."""


class ProviderDown(AgentError):
    """An outage or a rate limit, whose end the message may quote. The step waits, and uses no attempt."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        from gatewright.agents.resets import reset_in_text  # slow to import, and seldom needed

        super().__init__(message)
        self.retry_after = reset_in_text(message) if retry_after is None else retry_after


class NeedsPerson(AgentError):
    """No retry can cure it: a refused key, no login, no credit. The sprint pauses, and uses no attempt."""


class BudgetSpent(NeedsPerson):
    """It was stopped in the middle of its work. The sprint pauses, and uses no attempt."""

    @classmethod
    def check(cls, call: Call, usage: Usage) -> None:
        if spent := call.over_budget(usage):
            raise cls(f"was stopped. {used_up(spent)}")
