"""`gatewright log`."""

import time
from collections.abc import Iterator
from textwrap import indent

import click

from gatewright.cli import options
from gatewright.cli.terminal import say
from gatewright.domain.rules.person import find_task
from gatewright.domain.sprint import events as e
from gatewright.engine.check.formats import text
from gatewright.engine.sprint.history import NoSprint, read_sprint
from gatewright.engine.views import narration
from gatewright.store.blobs import Blobs
from gatewright.store.log import Log


@click.command()
@click.argument("names", metavar="[SPRINT] [TASK]", nargs=-1)
@click.option("--replies", is_flag=True, help="Show every reply and report in full, as for a TASK.")
@click.option("--prompts", is_flag=True, help="Show the prompts too.")
def log(names: tuple[str, ...], replies: bool, prompts: bool) -> None:
    """Show what each agent and gate said. The default is the latest sprint. A TASK is shown in full."""
    repo = options.here()
    stored = Log(repo.state_dir)
    if len(names) > 2:
        raise click.UsageError("give at most a sprint and a task.")
    names_sprint = len(names) == 2 or (len(names) == 1 and names[0] in stored.sprints())
    if (sprint := read_sprint(repo, names[0] if names_sprint else None)) is None:
        raise NoSprint
    task = find_task(sprint, names[-1]).id if names[names_sprint:] else None
    blobs = Blobs(repo.state_dir)
    for at, event in stored.history(sprint.id):
        if task in (None, narration.task_of(event)) and (said := _told(event)):
            details = _details(event, blobs, prompts) if task or replies or prompts else ()
            say(f"{time.strftime('%H:%M:%S', time.localtime(at))} {said}")
            for each in details:
                say(indent(each, "    | ", lambda _: True))


def _told(event: e.Event) -> str:
    match event:
        case e.Started():
            return f"Sprint {event.id} started from {event.base.commit[:8]}. {event.request}".strip()
        case e.Paused():
            return f"Paused: {event.message}"
        case e.Ended():
            return f"Ended as {event.status}: {event.message}"
    return narration.told(event)


def _details(event: e.Event, blobs: Blobs, with_prompt: bool) -> Iterator[str]:
    if isinstance(event, e.Answered):
        if with_prompt:
            yield f"--- prompt ---\n{blobs.get(event.prompt).strip()}\n--- reply ---"
        if event.text:
            yield blobs.get(event.text).strip()
    elif isinstance(event, e.Judged):
        yield click.unstyle(text.render(event.report))
