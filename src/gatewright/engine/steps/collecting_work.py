"""Sorts what an agent leaves in its worktree: work, forbidden changes, leftovers, and work that git ignores."""

from collections.abc import Iterable, Mapping, Set
from fnmatch import fnmatch
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from gatewright.domain.files import Kind, kind_of
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import first_few
from gatewright.engine.steps import blindfold
from gatewright.engine.steps.context import StepContext
from gatewright.repo import commits, leftovers, objects, submodules, untracked, worktrees
from gatewright.repo.secret_files import is_secret_file
from gatewright.repo.snapshot import at_project, edited_tree, is_no_work, tree_of_files, write_files

_FILES_NAMED = 10
_MOST_FILES_KEPT, _MOST_BYTES_KEPT = 2000, 100 * 2**20
_OUTPUT_SUFFIXES = frozenset({"", ".txt", ".out", ".xml", ".json", ".html", ".csv", ".diff", ".patch", ".png", ".md"})
_SOURCE_SUFFIXES = frozenset({".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".go", ".yml", ".yaml", ".mk"})


class Taken(NamedTuple):
    work: e.Work | None = None  # if it differs from what the agent was given
    complaint: str = ""
    left_behind: tuple[str, ...] = ()


def lay_out(context: StepContext, step: Ask, top: Path) -> None:
    """Put back the ignored files of the work so far, and note which others were there before the agent."""
    if not step.changes:
        return
    tracked = _files(context, blindfold.given_tree(context, step))
    left_out = None if step.briefing.is_blind else step.work.left_out
    own = _files(context, left_out.commit).keys() - tracked.keys() if left_out else set()
    untracked.note_given(top, {path: at for path, at in untracked.found(top, tracked).items() if path not in own})
    if left_out and own:
        write_files(top, left_out.commit, own)


def agents_tree(context: StepContext, top: Path, before: str) -> str:
    """All that an agent has made of a checkout of `before`, allowed or not."""
    copied = at_project(context.repo.prefix, context.settings.environment.copy)
    return edited_tree(context.repo, top, before, copied, clones=True)


def take_work(context: StepContext, step: Ask, top: Path, shown: Set[str] = frozenset()) -> Taken:
    """The work with every forbidden change undone, and the complaint about those that are no tool's doing.

    `shown` are images that were made only for the reply.
    """
    if not worktrees.is_worktree(top):
        return Taken(complaint="it destroyed its worktree, so nothing that it changed was kept.")
    repo, before = context.repo, blindfold.given_tree(context, step)
    tree = agents_tree(context, top, before)
    old, changed = _files(context, before), objects.changed_lines(repo, before, tree) if tree != before else {}
    staged = {path for path in changed if path not in old and (is_no_work(top, path, old) or _is_copied(context, path))}
    staged |= changed.keys() & shown
    forbidden = [path for path in changed if path not in staged and not step.may_change(context.in_project(path))]
    if staged or forbidden:
        tree = commits.with_paths_from(repo, tree, before, [*staged, *forbidden])
    edits = [path for path in forbidden if not _is_a_tools_doing(context, step, top, path, old)]
    named = ", ".join(_first(context, edits))
    complaint = f"it changed what the {step.role} may not change, and that was undone: {named}."
    left_out, dropped = _strays(context, step, top, tree, shown) if step.changes else (None, [])
    if step.briefing.is_blind:
        work, unused = blindfold.with_tests_from(context, step, tree)
        dropped += [*unused, *(_files(context, left_out.commit) if left_out else ())]
    else:
        work = step.work if tree == before else context.save_work(step.task, step.work.base, tree)
        work = replace(work, left_out=left_out, blind=step.work.blind) if step.changes else work
    behind = sorted({*staged, *forbidden, *dropped}.difference(edits, shown))
    return Taken(None if work == step.work else work, complaint if edits else "", _first(context, behind))


def _is_a_tools_doing(context: StepContext, step: Ask, top: Path, path: str, old: Mapping[str, objects.Entry]) -> bool:
    """A checker runs tests and installs, and saves what they print. Its verdict does not rest on what that writes."""
    kind, whole = kind_of(context.in_project(path)), PurePosixPath(path)
    if context.in_project(path) in step.work.blind and step.briefing.is_author:
        return _is_only_formatted(context, top / path, old.get(path))
    if kind in (Kind.RULES, Kind.INFRASTRUCTURE) or context.in_project(path) in step.protected:
        return False
    if leftovers.is_lock_file(path) or leftovers.is_litter(top, path) or leftovers.is_compiled(path):
        return True
    if any(leftovers.is_tools_folder(top, str(folder)) for folder in whole.parents[:-1]):
        return True
    is_output = not step.changes and kind is not Kind.TESTS and whole.suffix in _OUTPUT_SUFFIXES
    return path not in old and (is_output or leftovers.seems_generated(top, path, old))


def _is_only_formatted(context: StepContext, file: Path, was: objects.Entry | None) -> bool:
    from gatewright.languages.syntax import squeezed

    texts = (file.read_bytes(), objects.blob(context.repo, was.blob)) if was and file.is_file() else ()
    return len({squeezed(text.decode(errors="replace")) for text in texts}) == 1


def _strays(
    context: StepContext, step: Ask, top: Path, tree: str, shown: Set[str]
) -> tuple[e.LeftOut | None, list[str]]:
    """The new files that look like work and cannot land, and those of which no copy is kept."""
    tracked = _files(context, tree)
    made = [
        *(untracked.found(top, tracked).keys() - untracked.given(top).keys()),
        *submodules.edited(context.repo, tree, top),
    ]
    new = [path for path in made if not (_is_copied(context, path) or path in shown)]
    dropped = {path for path in new if is_no_work(top, path, tracked) or is_secret_file(path)}
    earlier = step.work.left_out
    inherited = _files(context, earlier.commit) if earlier else {}
    own = (path for path in new if path in inherited or step.may_change(context.in_project(path)))
    files = {path for path in own if path not in dropped and (top / path).is_file()}
    generated = {path for path in files if leftovers.seems_generated(top, path, tracked)}
    work = sorted(files - generated | _relied_on(context, step, tree, generated))
    if not work:
        return None, list(dropped)
    kept = [path for path in _smallest(top, work) if not _holds_a_secret(context, top / path)]
    alone = tree_of_files(top, kept)
    if earlier and context.repo.tree_of(earlier.commit) == alone:
        commit = earlier.commit
    else:
        context.hold(commit := commits.draft(context.repo, alone, [], f"Ignored files of {step.task}\n"))
    return e.LeftOut(commit, _first(context, work)), [*dropped, *set(work).difference(kept)]


def _relied_on(context: StepContext, step: Ask, tree: str, paths: Iterable[str]) -> set[str]:
    """A source file under `build/` is work after all if the change's new lines name it."""
    if not (sources := [path for path in paths if PurePosixPath(path).suffix in _SOURCE_SUFFIXES]):
        return set()
    added = "\n".join(line for line in commits.diff(context.repo, step.work.base, tree).splitlines() if line[:1] == "+")
    stems = {path: PurePosixPath(context.in_project(path)).with_suffix("") for path in sources}
    return {path for path, stem in stems.items() if stem.parts[0] == "build" and _is_named_in(added, stem)}


def _is_named_in(text: str, stem: PurePosixPath) -> bool:
    return str(stem) in text or ".".join(stem.parts) in text


def _is_copied(context: StepContext, path: str) -> bool:
    inside = PurePosixPath(context.in_project(path))
    patterns = [str(PurePosixPath(pattern)) for pattern in context.settings.environment.copy]
    return any(fnmatch(str(each), pattern) for each in (inside, *inside.parents[:-1]) for pattern in patterns)


def _smallest(top: Path, paths: Iterable[str]) -> list[str]:
    """As many as the person's repository should have to hold."""
    sized = sorted(((top / path).stat().st_size, path) for path in paths)[:_MOST_FILES_KEPT]
    totals = accumulate(size for size, _ in sized)
    return [path for (_, path), total in zip(sized, totals, strict=True) if total <= _MOST_BYTES_KEPT]


def _holds_a_secret(context: StepContext, file: Path) -> bool:
    text = file.read_text(errors="replace")
    return context.redact(text) != text or "PRIVATE KEY-----" in text


def _files(context: StepContext, revision: str) -> Mapping[str, objects.Entry]:
    return objects.entries(context.repo, context.repo.tree_of(revision))


def _first(context: StepContext, paths: list[str]) -> tuple[str, ...]:
    return tuple(first_few([context.in_project(path) for path in paths], _FILES_NAMED))
