"""Commands that serve on a fixed port take turns, and never meet a server of the person's there."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from gatewright.repo import ports
from gatewright.repo.git import Repo
from gatewright.workspace.checkouts import first_free


@contextmanager
def turn_at(repo: Repo, wanted: Iterable[int]) -> Iterator[list[int]]:
    """Yields those that another server has. Take it inside `services.turn`, never around it."""
    with ExitStack() as stack:
        for port in (in_order := sorted(set(wanted))):
            stack.enter_context(first_free(repo.work_dir / "slots", [f"port-{port}"]))
        yield list(filter(ports.answers, in_order))
