"""What a coder is given of a merge that conflicts, in the queue or with a base that has moved."""

from typing import NamedTuple

from gatewright.domain.delphi.material import fenced
from gatewright.domain.text import shortened
from gatewright.engine.steps.context import StepContext
from gatewright.repo import commits

DIFF_LIMIT = 12_000


class Remainder(NamedTuple):
    tree: str
    named: str = ""  # the files in conflict
    to_redo: str = ""


def without_conflicts(context: StepContext, merge: commits.Merge, theirs: str, old: str, new: str) -> Remainder:
    """Files in conflict stay as in `theirs`, so that no conflict marker can land."""
    if not merge.conflicts:
        return Remainder(merge.tree)
    merge = commits.in_their_favour(context.repo, merge, old, new, theirs)
    lost = fenced(shortened(commits.diff(context.repo, old, new, merge.conflicts), DIFF_LIMIT), "diff")
    to_redo = f"Those files now lack this change, so make it again. It is whole in commit {new[:12]}.\n{lost}"
    return Remainder(merge.tree, ", ".join(map(context.in_project, merge.conflicts)), context.redact(to_redo))
