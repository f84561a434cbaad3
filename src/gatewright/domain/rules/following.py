"""An open pull request: what failed CI, comments, a conflict and other people's commits lead to."""

from collections.abc import Sequence

from msgspec.structs import replace

from gatewright.domain.delphi.material import fenced
from gatewright.domain.rules import Events, Moves
from gatewright.domain.rules.fixes import fix_task, next_id
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.board import SETTLED, STUCK, State
from gatewright.domain.sprint.forge import Comment, as_text, ci_in_words, ci_state, quoted, way_past
from gatewright.domain.sprint.gateways import BY_HAND
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Look
from gatewright.domain.text import counted, one_line


def is_up_to_date(sprint: Sprint) -> bool:
    """Whether the pull request holds all that there is to ship."""
    request, wanted = sprint.pull_request, sprint.acceptance and sprint.acceptance.ship
    return request is not None and request.pushed.commit == sprint.head.commit and wanted == "pr"


def has_ended(sprint: Sprint) -> bool:
    return bool(sprint.pull_request and sprint.pull_request.end)


def waits(sprint: Sprint) -> bool:
    """Whether only news from the forge takes the sprint further."""
    is_waiting = sprint.pause is not None and sprint.pause.reason in (Pause.PULL_REQUEST, Pause.UNAVAILABLE)
    return is_waiting and sprint.phase is Phase.LAND and sprint.open_request is not None


def comes_first(sprint: Sprint) -> Moves:
    """Before any more work on a fix: the pull request may be merged by now, or the task be of no use."""
    if not (request := sprint.open_request):
        return
    if not request.is_known_open:
        yield Look()
        return
    for task in sprint.tasks.values():
        if task.id in request.optional and task.state is State.BLOCKED and not task.has_work:
            yield e.TaskMoved(task.id, State.SKIPPED, task.reason)
        elif task.origin == "push" and task.state in STUCK and request.seen and request.seen.head != request.taken:
            for each in sprint.tasks.values():
                if task.id in (each.id, *each.requirement.depends_on) and each.state not in SETTLED:
                    yield e.TaskMoved(each.id, State.SKIPPED, "A later push takes its place.")


def follow(sprint: Sprint, request: PullRequest) -> Moves:
    if request.seen is None:
        yield Look(thorough=True)
    elif request.seen.comments or sprint.clash or request.newly_red(request.seen):
        yield from mend(sprint, request)
    else:
        yield _wait(sprint, request, request.seen)


def has_news(request: PullRequest, now: e.PullRequestSeen) -> bool:
    """One check of many that ends is no reason to take the lock and to notify the person."""
    if (before := request.seen) is None or request.newly_red(now) or (now.conflicts and not before.conflicts):
        return True
    return len({(s.state, s.head, ci_state(s.checks), s.comments, s.unheeded) for s in (before, now)}) > 1


def mend(sprint: Sprint, request: PullRequest) -> Events:
    """One round: a task for the base and CI, which may have one cause, and a task for the comments."""
    seen, clash = request.seen or e.PullRequestSeen("open", request.pushed.commit), sprint.clash
    red, target = request.newly_red(seen), sprint.start.target
    # Comments that turned out to ask for nothing have used none.
    rounds = sum(not task or sprint.tasks[task].state is not State.SKIPPED for task in request.rounds)
    if rounds >= sprint.settings.land.fix_rounds:
        left = [
            ci_in_words(red) if red else "",
            f"{target} has moved. {clash.reason}" if clash else "",
            f"It has {counted(len(seen.comments), 'new review comment')}." if seen.comments else "",
        ]
        used = f"{request.pushed.url} has had {counted(rounds, 'round')} of fixes: all that `fix_rounds` allows."
        yield e.Paused(Pause.REFUSED, "\n".join([f"The pull request {used}", *filter(None, left)]))
        return
    if red or clash:
        details = [
            quoted("CI failed, and this is what it said.", f"{ci_in_words(red)}\n\n{seen.log}") if red else "",
            "If the failure is not this change's doing, change nothing and answer BLOCKED." if red else "",
            f"{target} has moved, and is merged into your folder. {clash.reason}\n{clash.to_redo}" if clash else "",
        ]
        asked = "Make the pull request pass CI" if red else f"Bring {target} into the pull request"
        yield fix_task(sprint, asked, "forge", details="\n\n".join(filter(None, details)), clash=clash)
    for_comments = _for_comments(sprint, seen.comments) if seen.comments else None
    yield from filter(None, [for_comments])
    yield e.FixRoundBegan(
        red=request.pushed.commit if red else "",
        comments=tuple(comment.id for comment in seen.comments),
        for_comments=for_comments.requirement.id if for_comments else "",
    )


def _for_comments(sprint: Sprint, comments: Sequence[Comment]) -> e.TaskAdded:
    said = quoted("The pull request's author, or people with write access, have said this on it.", as_text(comments))
    way_out = "If none of it calls for a change, change nothing and answer BLOCKED, with what you would reply."
    return fix_task(sprint, "Make the changes that the review asks for", "forge", details=f"{said}\n\n{way_out}")


def take_push(sprint: Sprint, theirs: str, work: e.Work, base: str, to_redo: str) -> Events:
    """Other people's commits pass the gates as the person's own edits do, and no agent rewrites them.

    `to_redo` is the diff of our unpushed commits, if they had to give way.
    """
    pushed = Requirement(next_id(sprint, "PUSH"), f"Commits that others pushed, up to {theirs[:12]}")
    yield e.PushFound(theirs)
    yield e.TaskAdded(pushed, "push", base, work)
    yield e.TaskRouted(pushed.id, BY_HAND, 1, work, by_hand=True)
    if to_redo:
        why = f"Their push left no room for this change, which is whole in commit {sprint.head.commit[:12]}."
        details = f"{why}\n\n{fenced(to_redo, 'diff')}"
        again = fix_task(sprint, "Make a fix again on top of other people's commits", "forge", details=details)
        yield replace(again, requirement=replace(again.requirement, depends_on=(pushed.id,)))


def left_work_out(sprint: Sprint) -> bool:
    """Whether the pull request ended at another commit than the sprint's last, and so may lack some of its work."""
    request = sprint.pull_request
    return bool(request and request.end and request.end.head != sprint.head.commit)


def ending(sprint: Sprint, url: str, seen: e.PullRequestSeen) -> e.Ended:
    stays = f"The work stays on the branch {sprint.branch}."
    if seen.state == "closed":
        return e.Ended("failed", f"The pull request was closed without a merge: {url}\n{stays}")
    said = [f"The pull request was merged{f' as {seen.merged_as[:12]}' if seen.merged_as else ''}: {url}"]
    if left_work_out(sprint):
        which = "before the last fixes" if seen.head in sprint.published else "which the gates have not passed"
        said.append(f"It stood at {seen.head[:12]}, {which}. {stays}")
    return e.Ended("merged", "\n".join([*said, f"Pull {sprint.start.target} to get it."]))


def _wait(sprint: Sprint, request: PullRequest, seen: e.PullRequestSeen) -> e.Paused:
    state = ci_state(seen.checks)
    lines = [f"The pull request is open: {request.pushed.url}", ci_in_words(seen.checks)]
    for task in (sprint.tasks[name] for name in sorted(request.optional)):
        if task.state is State.SKIPPED:
            lines.append(f"{task.id} changed nothing, so its comments are yours: {one_line(task.reason, 400)}")
    if seen.unheeded:
        lines.append(f"Left to you: {counted(seen.unheeded, 'comment')} from people with no known write access.")
    if state == "failed":
        lines.append("The task that was to mend this was skipped.")
    lacks_result = state == "stopped" or (sprint.settings.land.wait_for_ci and state != "passed")
    if lacks_result or state in ("failed", "hidden"):
        lines += filter(None, [way_past(seen.checks)])
    reason = Pause.REFUSED if state == "failed" else Pause.UNAVAILABLE if lacks_result else Pause.PULL_REQUEST
    return e.Paused(reason, "\n".join(lines))
