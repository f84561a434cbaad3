"""Which version of the spec `check --spec` holds a change to."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.likeness import is_same_criterion, is_same_feature
from gatewright.domain.report import Change
from gatewright.domain.spec import Spec
from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.specs.reader import holds_spec, read_spec, read_spec_in
from gatewright.specs.source import SIZE_LIMIT


def held_to(repo: Repo, path: Path, change: Change, notes: list[str]) -> Change:
    """The base's version, so that a change cannot ease its own task. But the next feature may take over the file."""
    whole, place = Repo(repo.top, repo.common_dir, ""), path.resolve()
    inside = place.relative_to(repo.top).as_posix() if place.is_relative_to(repo.top) else None

    def spec_in(revision: str) -> Spec | None:
        paths, read = whole.files(revision), partial(whole.read, revision, limit=SIZE_LIMIT)
        return read_spec_in(read, paths, inside) if inside and holds_spec(paths, inside) else None

    after = None
    with suppress(UsageError):
        after = spec_in(change.candidate)
    try:
        before = spec_in(change.base)
    except UsageError:
        if not after or after.files[0] in whole.files(change.base):
            raise
        before = None
    # The base may have the spec's folder, with a part that reads as a plan by itself, and the change bring its tasks.
    if before is None or (after and before.files[0] in after.files[1:]):
        after = after or spec_in(change.candidate)
        return replace(change, requirements=(after or read_spec(path)).whole, spec_file=after.files[0] if after else "")
    if after and _is_another(before, after) and _builds(repo, change, {*before.files, *after.files}):
        superseded = before.whole if before.requirements else ()
        return replace(change, requirements=after.whole, superseded=superseded, spec_file=after.files[0])
    if not after or after.digest != before.digest:
        notes.append(f"The change edits {path}. That counts from the next change on.")
    return replace(change, requirements=before.whole, base_requirements=before.whole, spec_file=before.files[0])


def _is_another(before: Spec, after: Spec) -> bool:
    """Most of what it asks for is new, and most of what it asked for is gone. "Tests pass" may stay."""
    old, new = ([each.text for each in spec.criteria if not each.manual] for spec in (before, after))
    alike = partial(is_same_criterion, of_one_feature=is_same_feature(before, after))
    kept = sum(text in new or any(alike(text, other) for other in new) for text in old)
    return bool(old and new) and 2 * kept <= min(len(old), len(new)) and kept < len(old)


def _builds(repo: Repo, change: Change, spec_files: set[str]) -> bool:
    return bool(objects.changed_lines(repo, change.base, change.candidate).keys() - spec_files)
