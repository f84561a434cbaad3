"""Delphi alone, on a design file or a diff, with no sprint and no log."""

import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from pathlib import Path

from gatewright.domain.delphi.material import Piece, pieces_of_diff
from gatewright.domain.delphi.review import Review, ReviewResult, Topic
from gatewright.domain.errors import UsageError
from gatewright.domain.rules.panels import expert_steps
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import usage_limits
from gatewright.domain.sprint.roles import EXPERT
from gatewright.domain.sprint.steps import Ask, WaitOut
from gatewright.domain.text import decoded, one_line
from gatewright.engine.review.hosted import HostTurn, SavedReview
from gatewright.engine.review.seating import seat_panel
from gatewright.engine.setup.configuration import load_settings, read_settings
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.asking import ask
from gatewright.engine.steps.context import StepContext
from gatewright.engine.steps.opening_review import open_review
from gatewright.engine.steps.waiting import wait_out
from gatewright.repo import commits, forks, process, secret_files, worktrees
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import split_nul
from gatewright.repo.saved_files import read_within
from gatewright.repo.scratch import left_out, persons_tree
from gatewright.store.blobs import Blobs
from gatewright.workspace.project import Progress

SIZE_LIMIT = 4 * 2**20
Outcome = ReviewResult | HostTurn


def review_file(repo: Repo, path: Path, progress: Progress, reply: HostTurn | None = None) -> Outcome:
    text = decoded(read_within(path, SIZE_LIMIT), str(path), SIZE_LIMIT)
    if not text.strip():
        raise UsageError("the file is empty.", "give a design or a spec to review.", file=str(path))
    head = repo.commit_named("HEAD")
    work, digest = e.Work(head, head, _tree(repo, progress)), sha256(text.encode()).hexdigest()
    if text.startswith("diff --git "):
        return _review(repo, Topic("code-walkthrough", digest), work, pieces_of_diff(text), progress, reply)
    return _review(repo, Topic("design", digest), work, [Piece(path.name, text)], progress, reply)


def review_changes(repo: Repo, base_ref: str, progress: Progress, reply: HostTurn | None = None) -> Outcome:
    if not (base := forks.merge_base(repo, repo.commit_named(base_ref), repo.commit_named("HEAD"))):
        fix = forks.DEEPEN if forks.is_shallow(repo) else "name an earlier commit of this branch with --base."
        raise UsageError(f"git finds no commit that {base_ref} and HEAD share.", fix)
    tree = _tree(repo, progress)
    if not (diff := commits.diff(repo, base, tree, [repo.prefix] if repo.prefix else [])):
        raise UsageError(f"nothing has changed since {base_ref}.", "name an earlier --base, or a design file.")
    if len(diff) > SIZE_LIMIT:
        raise UsageError(f"the diff is larger than {SIZE_LIMIT // 2**20} MiB.", "review it in steps, with --base.")
    return _review(
        repo, Topic("code-walkthrough", tree), e.Work(base, base, tree), pieces_of_diff(diff), progress, reply
    )


def _tree(repo: Repo, progress: Progress) -> str:
    """Experts read its files, and their providers get what they read."""
    untracked = split_nul(repo.git("ls-files", "-z", "--others", "--exclude-standard"))
    copied = secret_files.copied(repo.project, read_settings(repo).environment.copy)
    private = [path for path in untracked if secret_files.is_secret_file(path) or repo.top / path in copied]
    tree, huge = persons_tree(repo, without=private)
    if private:
        progress(f"Left out, as it may hold secrets: {one_line(', '.join(private), 300)}. `git add` what does not.")
    if huge:
        progress(left_out(huge))
    return tree


def _review(
    repo: Repo, topic: Topic, work: e.Work, pieces: Sequence[Piece], progress: Progress, reply: HostTurn | None
) -> Outcome:
    with_third = "C" in read_settings(repo).delphi.experts
    settings = load_settings(repo, with_third_expert=with_third, for_review_only=True)
    places = Places(repo, f"review-{process.RUN_MARK}")
    context = StepContext(places, settings, Blobs(places.records), waits=lambda _, text: progress(text))
    try:
        opened = open_review(context, topic, seat_panel(settings, with_third), (), pieces)
        review = Review(topic, opened.panel, opened.parts)
        saved = SavedReview(context, review)
        if turn := _deliberate(saved, work, progress, reply):
            return turn
    finally:
        for folder in places.home.glob("work-*"):
            worktrees.remove(repo, folder)
        shutil.rmtree(places.home, ignore_errors=True)
    saved.close()
    if review.error:
        raise UsageError(
            f"the review has no result: {review.error}.", "run it again, or choose another agent for that expert."
        )
    return review.conclude()


def _deliberate(saved: SavedReview, work: e.Work, progress: Progress, reply: HostTurn | None) -> HostTurn | None:
    """Goes on to the end, or until only the host can."""
    review, timeout = saved.review, saved.context.settings.role(EXPERT).timeout
    if reply:
        saved.take(reply, expert_steps(review, work, timeout))
    while due := expert_steps(review, work, timeout):
        if not (steps := [step for step in due if not saved.is_for_host(step)]):
            return saved.offer(due[0])
        _ask_side_by_side(saved, steps, progress)
    return None


def _ask_side_by_side(saved: SavedReview, steps: list[Ask], progress: Progress) -> None:
    seats, parts = [step.seat for step in steps if step.seat], saved.review.parts
    part = f"part {seats[0].part + 1} of {len(parts)}, " if parts[1:] else ""
    progress(f"{part}round {seats[0].round}: asking {', '.join(seat.expert for seat in seats)}")
    with ThreadPoolExecutor() as threads:
        answers = threads.map(partial(_ask_within_limits, saved.context), steps)
        for seat, last in zip(seats, answers, strict=True):
            if last.outage:
                problem = f"the agent `{last.agent}` cannot answer: {last.outage}"
                raise UsageError(problem, "try again later, or choose another agent.")
            saved.hear(last)
            progress(f"expert {seat.expert}: {last.opinion.verdict if last.opinion else 'no usable reply'}")


def _ask_within_limits(context: StepContext, step: Ask) -> e.Answered:
    limit = None
    while True:
        *_, last = (event for event in ask(context, step) if isinstance(event, e.Answered))
        limit = usage_limits.after(limit, last.until, time.time()) if last.until else None
        if not limit or limit.too_long(context.settings.sprint, time.time()):
            return last
        list(wait_out(context, WaitOut(agent=step.agent, until=limit.until)))
