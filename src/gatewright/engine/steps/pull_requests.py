"""The steps of a pull request: open it, bring it up to date, and look at what has happened to it."""

from msgspec.structs import replace

from gatewright.domain.rules import Events, following
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import naming
from gatewright.domain.sprint.pull_request import PullRequest
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Look, Ship
from gatewright.domain.text import shortened
from gatewright.engine.recovery import claims
from gatewright.engine.shipping import news
from gatewright.engine.shipping.description import described
from gatewright.engine.shipping.forges import forge_for, with_remotes
from gatewright.engine.shipping.protocol import Forge
from gatewright.engine.steps import moved_base
from gatewright.engine.steps.conflicts import DIFF_LIMIT
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import pull_request
from gatewright.repo import commits


def open_request(context: StepContext, sprint: Sprint, step: Ship) -> Events:
    """After a crash, the branch and the pull request that are there already are found again."""
    repo, head, base = context.repo, step.head.commit, str(sprint.start.target)
    land = with_remotes(repo, context.settings.land, None)
    forge, there = forge_for(repo, land), claims.fetch_tip(repo, str(land.upstream), base)
    if caught_up := moved_base.catch_up(context, sprint, step, str(land.upstream), there):
        yield caught_up
        return
    title = sprint.start.issue.title if sprint.start.issue else pull_request.title(sprint)
    branch, tip = _own_branch(context, sprint, land.remote, title)
    if not (tip and commits.is_ancestor(repo, head, tip)):
        claims.push(repo, land.remote, head, branch)
    own = (each for each in forge.requests_from(branch, base) if each.state == "open" or each.head == head)
    if found := next(own, None):
        _describe(context, forge, sprint, found.number, found.body)
    else:
        title = naming.request_title(sprint, title)
        found = forge.create_request(branch, base, title, described(context.places, sprint, forge.target.path))
    yield e.PullRequestPushed(found.number, found.url, land.remote, str(land.upstream), branch, head)


def _own_branch(context: StepContext, sprint: Sprint, remote: str, title: str) -> tuple[str, str | None]:
    """The first name that is not somebody else's, and where it stands on the remote."""
    first = sprint.completed()[0].commit or sprint.head.commit
    tips = ((name, claims.fetch_tip(context.repo, remote, name)) for name in naming.pushed_names(sprint, title))
    return next((name, tip) for name, tip in tips if not tip or commits.is_ancestor(context.repo, first, tip))


def update_request(context: StepContext, sprint: Sprint, step: Ship, request: PullRequest) -> Events:
    repo, head, pushed = context.repo, step.head.commit, request.pushed
    forge = forge_for(repo, with_remotes(repo, context.settings.land, pushed))
    if (found := forge.request(pushed.number)).state != "open":  # a push would bring a deleted branch back
        yield news.standing(found)
        return
    tip, there = _tips(context, sprint, pushed)
    if tip and _was_moved_by_others(context, request, tip, head):
        yield from _take_push(context, sprint, pushed, tip, there)
    elif caught_up := moved_base.catch_up(context, sprint, step, pushed.upstream, there):
        yield caught_up
    else:
        if tip != head:
            claims.push(repo, pushed.remote, head, pushed.branch)
        _describe(context, forge, sprint, pushed.number, found.body)
        yield replace(pushed, commit=head)


def _was_moved_by_others(context: StepContext, request: PullRequest, tip: str, head: str) -> bool:
    """Also if they have only taken commits off it, which a plain push would put back."""
    repo, pushed = context.repo, request.pushed.commit
    was_wound_back = tip not in (pushed, request.taken) and commits.is_ancestor(repo, tip, pushed)
    return was_wound_back or not commits.is_ancestor(repo, tip, head)


def _describe(context: StepContext, forge: Forge, sprint: Sprint, number: int, present: str) -> None:
    if (body := described(context.places, sprint, forge.target.path, present)) != present:
        forge.describe(number, body)


def look(context: StepContext, sprint: Sprint, step: Look) -> Events:
    repo, request = context.repo, sprint.pull_request
    assert request
    land = with_remotes(repo, context.settings.land, pushed := request.pushed)
    forge = forge_for(repo, land)
    if not step.thorough:
        yield news.standing(forge.request(pushed.number))
        return
    if (seen := news.in_full(forge, land, request, context.redact)).state != "open":
        yield seen
        return
    tip, there = _tips(context, sprint, pushed)
    if tip and tip != pushed.commit:
        yield from _take_push(context, sprint, pushed, tip, there)
        return
    red = request.newly_red(seen)
    if there and (clash := moved_base.clash_with(context, sprint, there, is_red=bool(red))):
        yield clash
    yield replace(seen, log=news.failed_logs(forge, red, context.redact)) if red else seen


def _tips(context: StepContext, sprint: Sprint, pushed: e.PullRequestPushed) -> tuple[str | None, str | None]:
    """Of the branch and of its base. Git knows them sooner than the forge's API does."""
    tip = claims.fetch_tip(context.repo, pushed.remote, pushed.branch)
    return tip, claims.fetch_tip(context.repo, pushed.upstream, str(sprint.start.target))


def _take_push(
    context: StepContext, sprint: Sprint, pushed: e.PullRequestPushed, theirs: str, there: str | None
) -> Events:
    """Commits of ours that are not pushed yet are merged with theirs, and give way after a conflict or a rebase."""
    repo, head, commit, to_redo = context.repo, sprint.head.commit, theirs, ""
    if head != pushed.commit and not commits.is_ancestor(repo, head, theirs):
        merge = commits.merge(repo, head, theirs) if commits.is_ancestor(repo, pushed.commit, theirs) else None
        if merge and not merge.conflicts:
            commit = commits.commit(
                repo, merge.tree, [head, theirs], naming.own_message(sprint, f"Merge {pushed.branch}")
            )
        else:
            to_redo = context.redact(shortened(commits.diff(repo, pushed.commit, head), DIFF_LIMIT))
    # They may have brought the base in, which is then no part of the change.
    shared = repo.git("merge-base", commit, there, check=False) if there else ""
    keeps_base = commits.is_ancestor(repo, sprint.base, commit) and commits.is_ancestor(
        repo, shared or commit, sprint.base
    )
    work = context.save_work("push", head, repo.tree_of(commit), commit)
    yield from following.take_push(sprint, theirs, work, sprint.base if keeps_base else shared or sprint.base, to_redo)
