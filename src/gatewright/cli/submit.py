"""`gatewright submit`."""

from typing import BinaryIO

import click

from gatewright.cli import options, watching
from gatewright.cli.driving import drive, record
from gatewright.domain.rules import Events, hosting
from gatewright.domain.rules.agenda import with_the_host
from gatewright.domain.rules.decide import with_consequences
from gatewright.engine.sprint.session import Session, open_session
from gatewright.engine.steps.hosting import take_back
from gatewright.store.log import Log


@click.command()
@click.argument("step")
@click.option(
    "--reply", type=click.File("rb"), default="-", help="The file with the reply. The default is standard input."
)
def submit(step: str, reply: BinaryIO) -> int:
    """Hand in the host agent's reply to STEP. The gates run, and the sprint goes on to the next step."""
    text = options.reply_in(reply)
    known = Log((repo := options.here()).state_dir).sprints()
    with open_session(repo, hosting.sprint_named_in(step, known)) as session:
        record(session, _submission(session, step, text))
        code = drive(session)
    return watching.await_ci(repo, session.sprint.id, code)


def _submission(session: Session, name: str, text: str) -> Events:
    sprint = session.sprint
    if not (found := [(ask, offered) for ask, offered in with_the_host(sprint) if offered.step == name]):
        raise hosting.refusal(sprint, name)
    ask, offered = found[0]
    yield from session.resumption(keep_settings=True)
    answered = take_back(session.context, ask, offered, sprint.offers[ask.key][1], text)
    yield from with_consequences(sprint, answered)
