"""CLEANUP: worktrees and merged branches go. Unmerged work stays."""

import shutil
from pathlib import Path

from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import CleanUp, KeepWork
from gatewright.engine.recovery.claims import DELETING_REFS, claimed
from gatewright.engine.recovery.worktrees import forget_broken
from gatewright.engine.sprint import unsaved_files
from gatewright.engine.sprint.branch_sync import (
    catch_up,
    handed_over,
    keep_left_out,
    own_files,
    rescue_edits,
    take_back,
    tell_of_kept,
)
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.context import StepContext
from gatewright.engine.workers.coordinating import wind_up
from gatewright.repo import branches, folders, refs, worktrees


def keep_work(context: StepContext, step: KeepWork) -> Events:
    for commit in step.conflicted:
        kept = branches.keep(context.repo, context.places.side_branch(f"{step.task}-conflicted"), commit)
        yield e.Noted(f"The work on {step.task} as it was before a conflict is kept on the branch {kept}.")
    yield e.WorkKept(step.task, branches.keep(context.repo, context.places.side_branch(step.task), step.work.commit))


def clean_up(context: StepContext, sprint: Sprint, step: CleanUp) -> Events:
    repo, places = context.repo, context.places
    if not step.delete_branch and sprint.status != "merged":  # nothing else will hold its commits
        yield from catch_up(places, sprint)
    for task in sprint.tasks.values():
        is_kept = task.kept_on and branches.find(repo, task.kept_on)
        if task.work and task.has_work and not task.commit and not is_kept:
            yield from keep_work(context, KeepWork(task=task.id, work=task.work, conflicted=task.conflicted))
    yield from keep_left_out(places, sprint)
    for folder in sorted({*places.home.glob("*"), *places.persons_home.glob("*")} - {places.records}):
        yield from _remove(places, sprint, folder)
    yield from tell_of_kept(places, unsaved_files.listed(places))
    folders.remove_empty(places.persons_home, up_to=folders.persons_dir(repo))
    forget_broken(repo)
    shutil.rmtree(places.deploys, ignore_errors=True)
    with claimed(repo, DELETING_REFS):
        refs.delete_under(repo, places.refs)
        branch = branches.find(repo, sprint.branch)
        if branch and step.delete_branch and branch.commit == sprint.head.commit and not branch.checked_out_in:
            branches.delete(repo, branch)
    yield from wind_up(context, sprint)
    yield e.CleanedUp()


def _remove(places: Places, sprint: Sprint, folder: Path) -> Events:
    if (folder / ".git").is_file() and not folder.is_symlink():
        offered = (Path(offered.folder).resolve() for offered, _ in sprint.offers.values())
        if handed_over(folder) or (worktrees.is_worktree(folder) and any(x.is_relative_to(folder) for x in offered)):
            yield from rescue_edits(places, sprint, folder)
            unsaved_files.set_aside(places, folder, own_files(places, sprint, folder))
        # First, or after a crash the missing files would pass for edits.
        take_back(folder)
        (folder / ".git").unlink()
    worktrees.remove(places.repo, folder)
