"""`gatewright next`."""

from pathlib import Path

import click

from gatewright.cli import options
from gatewright.cli.terminal import say, say_json
from gatewright.domain.rules.agenda import with_the_host
from gatewright.domain.sprint.phases import Pause
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.sprint.history import others_with_pull_requests, read_sprint
from gatewright.engine.views import hints
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs


@click.command()
@options.as_json
def next(as_json: bool) -> None:
    """Give the host agent the step that is due. It comes with its prompt and its worktree."""
    repo = options.here()
    sprint = _with_a_step(repo)
    if sprint and _was_cut_short(sprint):
        sprint = _resumed(repo, sprint.id)
    if not (sprint and (due := with_the_host(sprint))):
        nothing = dict.fromkeys(("step", "role", "task", "worktree", "prompt"))
        say_json({**nothing, "message": _why_not(sprint)}) if as_json else say(f"No step is due. {_why_not(sprint)}")
        return
    _, offered = due[0]
    if not Path(offered.folder).is_dir():
        _, offered = with_the_host(_offered_again(repo, sprint.id))[0]
    prompt = Blobs(repo.state_dir).get(offered.prompt)
    message = f"Hand the reply in with `gatewright submit {offered.step} --reply FILE`, with FILE outside the worktree."
    if as_json:
        about = {"step": offered.step, "role": offered.role, "task": offered.task or None, "worktree": offered.folder}
        say_json({**about, "prompt": prompt, "message": message})
    else:
        say([f"Step: {offered.step}", f"Worktree: {offered.folder}", message, "", prompt])


def _with_a_step(repo: Repo) -> Sprint | None:
    """The sprint under way, unless only another has a step for the host: a fix for its pull request."""
    if not (sprint := read_sprint(repo)):
        return None
    sprints = [sprint, *others_with_pull_requests(repo, sprint)]
    running = [each for each in sprints if each.status == "running"]  # nothing can be handed in meanwhile
    return [*running, *(each for each in sprints if each.waits_for_host or _was_cut_short(each)), sprint][0]


def _resumed(repo: Repo, name: str) -> Sprint:
    """Mostly `next` only reads the log, so what runs a sprint is imported late."""
    from gatewright.cli.driving import record, run_loop
    from gatewright.engine.sprint.session import open_session

    with open_session(repo, name) as session:
        record(session, session.resumption(keep_settings=True))
        run_loop(session)
        return session.sprint


def _offered_again(repo: Repo, name: str) -> Sprint:
    from gatewright.cli.driving import record
    from gatewright.engine.sprint.session import open_session
    from gatewright.engine.steps.hosting import offer_again

    with open_session(repo, name) as session:
        record(session, offer_again(session.context, session.sprint))
        return session.sprint


def _was_cut_short(sprint: Sprint) -> bool:
    """Hosts kill a command that takes too long. A pause that the person asked for stays."""
    if sprint.waits_for_host and not with_the_host(sprint):
        return True  # another version laid the step out
    has_host = any(agent.host for agent in sprint.settings.agents.values())
    return has_host and sprint.pause is not None and sprint.pause.reason is Pause.INTERRUPTED


def _why_not(sprint: Sprint | None) -> str:
    if sprint is None:
        return "There is no sprint here yet. Start one with `gatewright run`."
    if sprint.status == "running":
        return "Gatewright is at work. Ask again shortly."
    return "\n".join(hints.lines(sprint))
