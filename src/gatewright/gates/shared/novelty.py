"""Tells what a change adds from what the base already had."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from operator import attrgetter

from msgspec.structs import replace

from gatewright.domain.grouping import pair_up
from gatewright.domain.report import Finding
from gatewright.gates.context import GateContext
from gatewright.workspace.cache import digest
from gatewright.workspace.diff import ChangedFile
from gatewright.workspace.trees import Tree

# Given a tree, and the contents of the files to look at in place of the tree's own.
Scan = Callable[[Tree, Mapping[str, bytes]], list[Finding]]
_ALIKE = 0.6
_COMPARED_CHARACTERS = 300


@dataclass(frozen=True, eq=False)
class Spot:
    """A finding, and the code that it is about."""

    finding: Finding
    code: str


def only_new(
    files: Sequence[ChangedFile], before: Iterable[Spot], after: Iterable[Spot], *, through_edits: bool = True
) -> list[Finding]:
    """For our own rules and scanners, whose message does not tell two findings apart."""
    left = _unexcused(files, before, after, attrgetter("rule"), _is_edit if through_edits else lambda *_: False)
    # A digest, since the code may hold a secret.
    return [replace(spot.finding, subject=spot.finding.subject or digest(spot.code)) for spot in left]


def new_findings(context: GateContext, now: Sequence[Finding], before: Sequence[Finding]) -> list[Finding]:
    """For a project's tools. The same complaint about the same file is old, whatever became of its line."""

    def spots(findings: Sequence[Finding], tree: Tree) -> list[Spot]:
        return _spots(findings, tree.read_many(each.file for each in findings if each.file))

    def kind(finding: Finding) -> Hashable:  # messages often hold a line number or a length
        return finding.rule, finding.severity, re.sub(r"\b\d+\b", "", finding.subject or finding.message)

    left = _unexcused(context.all_changes, spots(before, context.base), spots(now, context.candidate), kind)
    return [spot.finding for spot in left]


def _unexcused(
    files: Sequence[ChangedFile],
    before: Iterable[Spot],
    after: Iterable[Spot],
    kind: Callable[[Finding], Hashable],
    is_edit: Callable[[Spot, Spot], bool] | None = None,
) -> list[Spot]:
    """Each old finding excuses one of its kind: on the same code wherever that went, or else on an edit of it."""
    renamed = {file.old_path: file.path for file in files if file.old_path}
    added = {(file.path, line) for file in files for line in file.added}
    former = ((old, renamed.get(old.finding.file or "", old.finding.file)) for old in before)
    excuses = [Spot(replace(old.finding, file=path), old.code) for old, path in former]
    found = sorted(after, key=lambda spot: (spot.finding.file, spot.finding.line) in added)
    excused: dict[Spot, Spot] = {}
    pair_up(excused, found, excuses, lambda spot: (kind(spot.finding), spot.finding.file, spot.code))
    pair_up(excused, found, excuses, lambda spot: (kind(spot.finding), spot.code))
    pair_up(excused, found, excuses, lambda spot: (kind(spot.finding), spot.finding.file), is_edit)
    return [spot for spot in found if spot not in excused]


def _is_edit(old: Spot, new: Spot) -> bool:
    shorter, longer = sorted((spot.code[:_COMPARED_CHARACTERS] for spot in (old, new)), key=len)
    # A formatter that wraps a long line leaves only its start where the finding is.
    return longer.startswith(shorter) or SequenceMatcher(None, shorter, longer).ratio() >= _ALIKE


def scan_change(
    context: GateContext, files: Sequence[ChangedFile], scan: Scan, suppression: bytes, *, through_edits: bool = True
) -> list[Finding]:
    """What `scan` newly finds in `files`. It is kept from seeing each `suppression` that the change adds."""
    written = {file.path: file.new for file in files if file.new is not None}
    bare = {file.path: _defaced(file.new, file.added, suppression) for file in files if file.new is not None}
    if not (found := scan(context.candidate, bare) if bare else []):
        return []
    former = {
        file.old_path: _defaced(file.old, file.removed, suppression) for file in files if file.old_path and file.old
    }
    before = _spots(scan(context.base, former) if former else [], former)
    fresh = only_new(files, before, _spots(found, bare), through_edits=through_edits)
    if not fresh or bare == written:
        return fresh
    visible = {(finding.place, finding.rule) for finding in scan(context.candidate, written)}
    return [finding if (finding.place, finding.rule) in visible else suppressed(context, finding) for finding in fresh]


def suppressed(context: GateContext, finding: Finding) -> Finding:
    """A person may silence a finding, and the report shows it. An agent cannot waive."""
    if context.change.task_type and finding.blocks:
        return replace(finding, message=f"{finding.message} A comment that suppresses this does not count in a task.")
    return replace(finding, severity="warning", message=f"Suppressed by a comment in this change: {finding.message}")


def _defaced(content: bytes, lines: frozenset[int], suppression: bytes) -> bytes:
    if not re.search(suppression, content):
        return content
    numbered = enumerate(content.split(b"\n"), 1)
    return b"\n".join(re.sub(suppression, b"note", line) if number in lines else line for number, line in numbered)


def _spots(findings: Iterable[Finding], contents: Mapping[str, bytes]) -> list[Spot]:
    lines = {path: content.decode("utf-8-sig", errors="replace").split("\n") for path, content in contents.items()}

    def code(finding: Finding) -> str:
        at = lines.get(finding.file or "", [])[finding.line - 1 : finding.line] if finding.line else []
        return "".join("".join(at).split()) or finding.message

    return [Spot(finding, code(finding)) for finding in findings]
