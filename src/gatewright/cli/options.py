"""What several commands take."""

from pathlib import Path
from typing import BinaryIO

import click

from gatewright.domain.replies.reply import REPLY_LIMIT
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.text import decoded
from gatewright.languages.projects.around import project_around
from gatewright.repo.git import Repo
from gatewright.store.format import refuse_if_newer

MAX_JOBS = 64


def here() -> Repo:
    repo = project_around(Path.cwd())
    refuse_if_newer(repo.state_dir)
    return repo


def named_sprint() -> str | None:
    """What `--sprint` was given."""
    return click.get_current_context().meta.get("sprint")


def reply_in(file: BinaryIO) -> str:
    return decoded(file.read(REPLY_LIMIT + 1), getattr(file, "name", "<stdin>"), REPLY_LIMIT)


stop_at = click.option(
    "--stop-at",
    type=click.Choice([phase.name.lower() for phase in Phase], case_sensitive=False),
    callback=lambda _context, _option, name: Phase[name.upper()] if name else None,
    metavar="PHASE",
    help="Stop after this phase, such as plan or build, with exit 0.",
)
jobs = click.option("--jobs", type=click.IntRange(1, MAX_JOBS), metavar="N", help="Work on up to N tasks at once.")
budget = click.option("--budget", metavar="X", help='Pause at this spend: "20 USD", "2M tokens" or "90 min".')
sprint = click.option(
    "--sprint",
    metavar="ID",
    expose_value=False,
    callback=lambda context, _option, name: context.meta.update(sprint=name),
    help="An older sprint that still follows its pull request.",
)
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask to confirm the plan.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
