"""Makes the sprint's branch and worktree follow the log. What anyone else put there is kept, on a branch of its own."""

from pathlib import Path

from gatewright.agents.prompting import LEARNINGS_FILE
from gatewright.domain.rules import Events
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.sprint import unsaved_files
from gatewright.engine.sprint.places import HANDED, Places
from gatewright.engine.views.status import OUTPUT_FILES
from gatewright.repo import branches, commits, worktrees
from gatewright.repo.git_calls import git
from gatewright.repo.snapshot import at_project, edited_tree, git_dir


def publish(places: Places, sprint: Sprint) -> Events:
    repo, branch, pending = places.repo, branches.find(places.repo, sprint.branch), sprint.pending_edit()
    wanted = (sprint.head.commit, pending.work.commit if pending and pending.work else None)
    if branch and branch.commit in wanted:
        return
    if not branch and sprint.phase is Phase.CLEANUP and not repo.resolve(sprint.head.commit):
        return  # it was discarded before a crash, and git has pruned it since
    is_foreign = branch and branch.commit not in sprint.published
    kept = branch and is_foreign and branches.keep(repo, places.side_branch("moved"), branch.commit)
    branches.move(repo, sprint.branch, sprint.head.commit, branch)
    if kept:
        said = f"Something other than Gatewright moved {sprint.branch}. It was put back; see the branch {kept}."
        yield e.Noted(said, branch=kept)


def catch_up(places: Places, sprint: Sprint) -> Events:
    """Publish a landing that a crash left only in the log. A branch that the person has taken over stays theirs."""
    if sprint.cleaned:
        return
    branch = branches.find(places.repo, sprint.branch)
    if branch is None or (branch.commit in sprint.published and not branch.checked_out_in):
        yield from publish(places, sprint)


def present(places: Places, sprint: Sprint) -> Events:
    """Edits on top of the head stay where they are, for `accept` or `resume` to take up."""
    handed = handed_over(places.worktree)
    is_behind = not handed or (handed != sprint.head.commit and not sprint.pending_edit())
    if is_behind and sprint.phase is not Phase.CLEANUP:
        yield from hand_over(places, sprint, places.worktree, e.Work.none_yet(sprint.head))


def hand_over(places: Places, sprint: Sprint, folder: Path, work: e.Work) -> Events:
    """Set a worktree up for the person, and remember with what, so that their edits can be told from it."""
    yield from rescue_edits(places, sprint, folder)
    own, kept_before = (
        own_files(places, sprint, folder) if handed_over(folder) else [],
        unsaved_files.listed(places),
    )
    with unsaved_files.spared(places, folder, own):
        take_back(folder)
        worktrees.set_up(places.repo, folder, work.base, work.tree, keep_ignored=True)
    if entry := git_dir(folder):  # git's own folder for the worktree, which comes and goes with it
        (entry / HANDED).write_text(work.commit)
    yield from tell_of_kept(places, [path for path in unsaved_files.listed(places) if path not in kept_before])


def take_back(folder: Path) -> None:
    """From now on, what happens to its files is no edit of the person's."""
    if entry := git_dir(folder):
        (entry / HANDED).unlink(missing_ok=True)


def own_files(places: Places, sprint: Sprint, folder: Path) -> list[str]:
    return unsaved_files.made_by_hand(places, folder, persons_tree(places, sprint, folder))


def tell_of_kept(places: Places, paths: list[str]) -> Events:
    if paths:
        yield e.Noted(
            f"Files of yours that git does not hold are kept in {places.kept}: {one_line(', '.join(paths), 600)}"
        )


def keep_left_out(places: Places, sprint: Sprint) -> Events:
    """An agent's files that git ignores, once it can no longer put that right."""
    for name, left_out in list(sprint.left_out.items()):
        if name not in sprint.tasks or not sprint.tasks[name].active or sprint.is_over:
            kept = branches.keep(places.repo, places.side_branch(f"{name}-ignored"), left_out.commit)
            said = f"{name} made files that git ignores, and that do not land: {', '.join(left_out.names)}."
            yield e.Noted(f"{said} They are on the branch {kept}.", kept=left_out.commit, is_warning=True)


def handed_over(folder: Path) -> str | None:
    """None also for a worktree that a crash left half set up, whose files must not pass for the person's edits."""
    if (entry := git_dir(folder)) and (entry / HANDED).exists():
        return (entry / HANDED).read_text() or None
    return None


def rescue_edits(places: Places, sprint: Sprint, folder: Path) -> Events:
    if not (entry := git_dir(folder)) or not (entry / "index").exists():
        return
    at, tree = git(folder, "rev-parse", "HEAD"), persons_tree(places, sprint, folder)
    is_untouched = at in sprint.published and tree == places.repo.tree_of(at)
    if not is_untouched and not handed_over(folder):  # a crash came between its HEAD and its files
        works = (task.work.tree for task in sprint.tasks.values() if task.work)
        tips = (sprint.start.base, sprint.head, *(landing.tip for landing in sprint.landings))
        is_untouched = at in sprint.published and tree in {*works, *(tip.tree for tip in tips)}
    if not is_untouched and tree not in sprint.trees_seen:
        kept = keep_tree(places, "edits", tree, at, "Edits that were left in a worktree\n")
        yield e.Noted(f"The edits in {folder} are kept on the branch {kept}.", branch=kept)


def keep_tree(places: Places, name: str, tree: str, parent: str, message: str) -> str:
    """Returns the branch, which is the same one if a crash makes this happen twice."""
    repo, stem = places.repo, places.side_branch(name)
    rows = repo.git("for-each-ref", "--format=%(tree) %(parent):%(refname:lstrip=2)", f"refs/heads/{stem}*").split("\n")
    known = dict(row.split(":") for row in rows if row).get(f"{tree} {parent}")
    return known or branches.keep(repo, stem, commits.draft(repo, tree, [parent], message))


def persons_tree(places: Places, sprint: Sprint, folder: Path) -> str:
    """Without Gatewright's own exports, also where the repository tracks files of those names."""
    repo = places.repo
    handed = handed_over(folder) or sprint.head.commit
    tree = edited_tree(repo, folder, repo.tree_of(handed), at_project(repo.prefix, sprint.settings.environment.copy))
    exported = [repo.prefix + file for file in (*OUTPUT_FILES.values(), LEARNINGS_FILE)]
    return commits.with_paths_from(repo, tree, handed, exported)
