"""Learns how a project words its commits and names its branches. It runs none of the project's code."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.convention import Convention
from gatewright.domain.text import one_line, printable
from gatewright.repo import commits
from gatewright.repo.convention import branch_names, checkers, history
from gatewright.repo.git import Repo


class Learned(NamedTuple):
    convention: Convention
    lacks_ticket: str  # an example of the tickets that the commits name, if this work has none


def learn(repo: Repo, base: str, ticket: str = "", about: Sequence[str] = (), issue: int | None = None) -> Learned:
    """With no `ticket`, one of the project's is looked for in the texts `about` the work, or else it is the issue."""
    past = history.read(repo, base)
    convention = checkers.as_required(repo, base, history.convention_of(past.commits))
    if convention.signs_off:
        who = commits.identity(repo)
        convention = replace(convention, author=printable(f"{who['GIT_AUTHOR_NAME']} <{who['GIT_AUTHOR_EMAIL']}>"))
    names = branch_names.known(repo, past.merged_branches)
    form, types = branch_names.convention_of(names)
    # UTF-8 and REQ-001 look like tickets, so only a key that the project has used counts.
    used = history.tickets(past.commits)
    keys = {each.rstrip("0123456789") for each in (*used, *branch_names.tickets(names))}
    named = (each for text in about for each in re.findall(history.TICKET, text))
    ticket = one_line(ticket, 40) or next((each for each in named if each.rstrip("0123456789") in keys), "")
    needs_ticket = any("{ticket}" in piece for piece in convention.header)
    key = used[0].rstrip("0123456789") if needs_ticket and used else "#"
    if issue and not ticket and key.lower() in ("#", "gh-"):
        ticket = f"{key}{issue}"
    convention = replace(convention, ticket=ticket, branch=form, branch_types=types)
    return Learned(convention, used[0] if needs_ticket and used and not ticket else "")
