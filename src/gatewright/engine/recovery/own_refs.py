"""The refs that hold unfinished work against `git gc`. They are not synced, so a power cut may empty or drop some."""

import msgspec

from gatewright.domain import events as e
from gatewright.engine.workshop import Workshop
from gatewright.repo.git import Repo
from gatewright.store.log import History


def forget_empty(repo: Repo) -> None:
    """Git can neither read nor replace one, and `git gc` stops at it."""
    for ref in repo.common_dir.glob("refs/gatewright/**/*"):
        if ref.is_file() and ref.suffix != ".lock" and not ref.read_bytes().strip(b"\0"):
            ref.unlink()


def hold_again(shop: Workshop, history: History) -> None:
    fields = [field for _, event in history for field in msgspec.structs.astuple(event)]
    named = {field.commit for field in fields if isinstance(field, e.Work | e.Tip)}
    named |= {field.left_out.commit for field in fields if isinstance(field, e.Work) and field.left_out}
    held = shop.repo.git("for-each-ref", "--format=%(objectname)", shop.places.refs).split()
    for commit in filter(shop.repo.resolve, named.difference(held)):
        shop.hold(commit)
