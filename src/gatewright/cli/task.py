"""`gatewright task`: the person's answers to a stuck task."""

from itertools import chain

import click

from gatewright.cli import options
from gatewright.cli.driving import record, report, run_loop
from gatewright.cli.terminal import say, tell
from gatewright.domain.errors import Exit, UsageError
from gatewright.domain.rules import Events, person
from gatewright.domain.rules.answers import Answer, check
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import STUCK
from gatewright.domain.sprint.phases import Pause
from gatewright.engine.loop import settle
from gatewright.engine.setup.configuration import at_its_line, check_agent_named, read_settings
from gatewright.engine.sprint import inbox, manual_edits
from gatewright.engine.sprint.history import read_sprint
from gatewright.engine.sprint.session import Session, open_session, refuse_an_agent
from gatewright.engine.views import hints, status
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock

_GO_ON = e.Paused(Pause.REQUESTED, "Your answer is recorded.")
task_id = click.argument("name", metavar="ID")


@click.group()
def task() -> None:
    """Answer a task that is stuck, or take one back. A sprint that runs takes only a retry."""


@task.command()
@task_id
@options.sprint
@click.option("--note", default="", help="Advice for its next agents.")
@click.option("--agent", metavar="NAME", help="The [agents.NAME] that writes it this time.")
def retry(name: str, note: str, agent: str | None) -> int:
    """Start the task afresh, with all its attempts."""
    repo, note = options.here(), note.encode(errors="replace").decode()
    if _retry_while_running(repo, name, note, agent):
        return Exit.OK
    with open_session(repo, options.named_sprint()) as session:
        if agent:
            with at_its_line(session.context.repo):
                check_agent_named(session.context.repo, read_settings(session.context.repo), agent)
        return _answer(session, person.retry(session.sprint, person.find_task(session.sprint, name), note, agent))


def _retry_while_running(repo: Repo, name: str, note: str, agent: str | None) -> bool:
    refuse_an_agent()
    if (
        not Lock(repo.state_dir).is_held()
        or not (sprint := read_sprint(repo, options.named_sprint()))
        or sprint.status != "running"
    ):
        return False
    check(sprint, Answer.RETRY, found := person.find_task(sprint, name))
    if agent and agent not in sprint.settings.agents:
        raise UsageError(f"the running sprint has no [agents.{agent}].", "pause it first; it then reads the settings.")
    if is_taken := inbox.hand_over(repo.state_dir, inbox.Retry(sprint.id, found.id, note, agent)):
        say(f"The running sprint has your answer: {found.id} starts afresh.")
    return is_taken


@task.command()
@task_id
@options.sprint
@click.option("--anyway", is_flag=True, help="Let the tasks that depend on it go on without it.")
@click.option("--with-dependents", is_flag=True, help="Skip those tasks too.")
def skip(name: str, anyway: bool, with_dependents: bool) -> int:
    """Go on without the task."""
    if anyway and with_dependents:
        raise UsageError("--anyway and --with-dependents contradict each other.", "give one of them.")
    with open_session(options.here(), options.named_sprint()) as session:
        sprint = session.sprint
        found = person.find_task(sprint, name)
        skipping = person.skip_with_dependents(sprint, found) if with_dependents else person.skip(sprint, found, anyway)
        return _answer(session, skipping)


@task.command()
@task_id
@options.sprint
@click.argument("findings", metavar="[FINDING]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every finding that blocks it.")
@click.option("--reason", required=True, help="Why they may stand. It shows at UAT and in the commit.")
def waive(name: str, findings: tuple[str, ...], every: bool, reason: str) -> int:
    """Let findings of the gates stand. The ID `review` means the gates on the whole branch."""
    if every and findings:
        raise UsageError("--all and a finding's id contradict each other.", "give one of them.")
    if not reason.strip():
        raise UsageError("the reason is empty.", "say why this finding may stand.")
    with open_session(options.here(), options.named_sprint()) as session:
        return _answer(session, person.waive(session.sprint, name, findings, reason, every=every))


@task.command("open")
@task_id
@options.sprint
def open_(name: str) -> None:
    """Print the path of a worktree with the task's work, for you to finish."""
    with open_session(options.here(), options.named_sprint()) as session:
        found = person.find_task(session.sprint, name)
        record(session, manual_edits.open_task(session.context, session.sprint, found))
        say(str(manual_edits.folder_of(session.context, found) / session.context.repo.prefix))
        tell(f"When it is ready, run `gatewright task submit {found.id}`.")


@task.command()
@task_id
@options.sprint
def submit(name: str) -> int:
    """Hand in your own fix from that worktree. It passes the same gates and checkers as a coder's."""
    with open_session(options.here(), options.named_sprint()) as session:
        found = person.find_task(session.sprint, name)
        return _answer(session, manual_edits.submit_task(session.context, session.sprint, found), then_run=[found.id])


@task.command()
@task_id
@options.sprint
def rollback(name: str) -> int:
    """Take the task and its dependents off the branch. Other tasks that landed later are gated again and put back."""
    with open_session(options.here(), options.named_sprint()) as session:
        sprint = session.sprint
        was_completed = [each.id for each in sprint.completed()]
        record(session, person.rollback(sprint, person.find_task(sprint, name)))
        again = [each for each in was_completed if sprint.tasks[each].route and sprint.tasks[each].state != "completed"]
        return _answer(session, iter(()), then_run=again if sprint.may_build else [])


def _answer(session: Session, events: Events, then_run: list[str] | None = None) -> int:
    if then_run:
        record(session, chain(events, session.resumption()))
        run_loop(session, only=then_run)
    else:
        record(session, chain(events, [_GO_ON]))
        settle(session.journal, session.context)
    sprint = session.sprint
    if not sprint.pause:  # its pull request turned out to be merged or closed
        return report(session)
    say([*status.board(sprint), "", *hints.lines(sprint)])
    if any(sprint.tasks[name].state in STUCK for name in then_run or ()):
        return Exit.FAILED
    return Exit.OK if sprint.pause.reason is Pause.REQUESTED else sprint.pause.reason.exit
