"""Ticks a task's items in a tree's copy of the spec."""

from functools import partial

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint.steps import Ticks
from gatewright.repo.git import Repo
from gatewright.specs.reader import read_spec_in, tick
from gatewright.specs.source import SIZE_LIMIT
from gatewright.workspace.trees import Tree


def ticked(repo: Repo, tree: str, ticks: Ticks | None) -> str:
    """That copy may be older than the spec that is being built, with other items under these ids."""
    if not ticks:
        return tree
    read = partial(repo.read, tree, limit=SIZE_LIMIT)
    try:
        there = {item.id: item.title for item in read_spec_in(read, repo.files(tree), ticks.checklist).items}
    except UsageError:
        return tree
    same = [item.id for item in ticks.items if there.get(item.id) == item.title]
    return Tree(repo, tree).with_files(tick(read, ticks.checklist, same)).id
