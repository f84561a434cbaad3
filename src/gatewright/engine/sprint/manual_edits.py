"""Takes up what a person has changed by hand: in a task's worktree, the sprint's, or on its branch."""

from pathlib import Path
from typing import NamedTuple

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import Events, person
from gatewright.domain.rules.answers import Answer, check
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.naming import own_message
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.engine.sprint.branch_sync import hand_over, handed_over, persons_tree
from gatewright.engine.steps.context import StepContext
from gatewright.languages.projects.equipping import equip
from gatewright.repo import branches, commits, objects, untracked
from gatewright.repo.git_calls import git


class Edit(NamedTuple):
    base: str  # what the person was handed
    commit: str  # what they are at
    tree: str  # what they have made


def folder_of(context: StepContext, task: Task) -> Path:
    return context.places.worktree if task.origin == "edit" else context.places.opened(task.id)


def open_task(context: StepContext, sprint: Sprint, task: Task) -> Events:
    """The person's edits there stay, unless an agent has worked on the task since, or they conflicted."""
    check(sprint, Answer.OPEN, task)
    top, work = folder_of(context, task), task.work or e.Work.none_yet(sprint.head)
    handed = handed_over(top)
    is_theirs = task.by_hand and (task.handed_in or task.origin == "edit")
    if not handed or (task.work and not is_theirs and handed != work.commit):
        yield from hand_over(context.places, sprint, top, work)
    (top / context.repo.prefix).mkdir(parents=True, exist_ok=True)
    tracked = objects.entries(context.repo, work.tree)
    before = untracked.found(top, tracked, of_a_person=True)
    equip(context.projects_at(work.base), top / context.repo.prefix, is_persons=True)
    untracked.note_given(
        top, untracked.given(top) | dict(untracked.found(top, tracked, of_a_person=True).items() - before.items())
    )


def submit_task(context: StepContext, sprint: Sprint, task: Task) -> Events:
    if task.origin == "edit":
        yield from take_edits(context, sprint)
        return
    top = folder_of(context, task)
    if not (handed := handed_over(top)):
        raise UsageError(f"{task.id} has not been opened.", f"run `gatewright task open {task.id}`, and edit there.")
    repo, head = context.repo, sprint.head.commit
    base = handed if handed in sprint.published else repo.git("rev-parse", f"{handed}^")
    # The person may have brought the branch in. A base that is ahead of the branch holds what was rolled back.
    if commits.is_ancestor(repo, head, git(top, "rev-parse", "HEAD")) and not commits.is_ancestor(repo, head, base):
        base = head
    yield from person.submit(sprint, task, context.save_work(task.id, base, persons_tree(context.places, sprint, top)))


def waiting_edit(context: StepContext, sprint: Sprint) -> Edit | None:
    """Only while the sprint waited for the person: after a crash, nobody can say who made a change."""
    waited = sprint.pause is not None and sprint.pause.reason not in (Pause.INTERRUPTED, Pause.HOST)
    is_built = sprint.phase > Phase.BUILD or len(sprint.completed()) == len(sprint.tasks) or sprint.pending_edit()
    return _edit(context, sprint) if waited and is_built and sprint.landings and not sprint.shipped else None


def take_edits(context: StepContext, sprint: Sprint) -> Events:
    if not (edit := waiting_edit(context, sprint)):
        return
    repo, commit = context.repo, edit.commit
    if not commits.is_ancestor(repo, edit.base, commit):  # amended or reset: only the files count
        commit = edit.base
    if edit.tree != repo.tree_of(commit):
        commit = commits.commit(repo, edit.tree, [commit], own_message(sprint, "Edit by hand"))
    target = branches.find(repo, sprint.start.target) if sprint.start.target else None
    shared = repo.git("merge-base", commit, target.commit) if target else edit.base
    merges = None if commits.is_ancestor(repo, shared, edit.base) else shared
    yield from person.take_edits(sprint, context.save_work("edit", edit.base, edit.tree, commit), merges)


def _edit(context: StepContext, sprint: Sprint) -> Edit | None:
    repo, folder, head = context.repo, context.places.worktree, sprint.head.commit
    found = []
    if handed := handed_over(folder):
        found.append(Edit(handed, git(folder, "rev-parse", "HEAD"), persons_tree(context.places, sprint, folder)))
    if (branch := branches.find(repo, sprint.branch)) and branch.commit not in sprint.published:
        found.append(Edit(head, branch.commit, repo.tree_of(branch.commit)))
    judged = {task.work.tree for task in sprint.tasks.values() if task.by_hand and task.work}
    news = {edit.tree: edit for edit in found if edit.tree not in {*judged, repo.tree_of(edit.base)}}
    if len(news) > 1:
        problem = f"there are edits both in {folder} and on the branch {sprint.branch}."
        raise UsageError(problem, "bring them together in one of the two.")
    return next(iter(news.values()), None)
