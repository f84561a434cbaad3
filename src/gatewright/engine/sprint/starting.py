"""Starts a sprint, once everything that can be checked for free has been."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from gatewright.domain.branch_names import BRANCH_PREFIX, DETACHED
from gatewright.domain.delphi.panel import needs_third_expert
from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import light_path
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.learnings import AGENTS_FILE, BLOCK_LIMIT, in_block, newest_within
from gatewright.engine.loop import settle
from gatewright.engine.setup.configuration import for_the_log, load_settings
from gatewright.engine.shipping.forges import forge_for
from gatewright.engine.sprint.order import Order, issue_of, what_to_build
from gatewright.engine.sprint.places import Places
from gatewright.engine.sprint.session import Session, locked
from gatewright.repo import branches, commits, readiness, remotes
from gatewright.repo.convention import learn
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import bubblewrap
from gatewright.specs.reader import read_spec_in
from gatewright.specs.source import SIZE_LIMIT
from gatewright.store.lock import Lock
from gatewright.store.log import Log


@contextmanager
def start(repo: Repo, order: Order) -> Iterator[Session]:
    readiness.check_version(repo)
    # Each of these starts a child. All but the first remember their answer for later.
    with ThreadPoolExecutor() as meanwhile:
        uncommitted = meanwhile.submit(repo.git, "status", "--porcelain", "--untracked-files=no")
        for question in (bubblewrap.obstacle, partial(commits.signs, repo), partial(commits.identity, repo)):
            meanwhile.submit(question)
        base, target = _base(repo, order.base or "HEAD")
        issue, notes = issue_of(repo, order)
        if issue and not order.request.strip():
            order = replace(order, request=issue.title)
        order, spec, prose = what_to_build(repo, base, order, issue)
        about = [order.request, str(order.spec or ""), target or "", prose.title if prose else ""]
        convention = meanwhile.submit(learn, repo, base.commit, order.ticket, about, issue.number if issue else None)
    Budget.parse(order.options.budget)
    third = bool(spec and needs_third_expert(spec.requirements))
    settings = load_settings(repo, with_third_expert=third, on_workers=bool(order.options.temporal))
    if settings.land.wait_for_ci:
        forge_for(repo, settings.land)
    elif settings.land.push:
        remotes.url_of(repo, settings.land.remote)
    if target == DETACHED and settings.land.pushes:
        target = None  # there is no branch to push to
    lacking = readiness.check_checkout(repo, base.tree)
    if uncommitted.result():
        lacking.append("Your uncommitted changes stay as they are, and are not part of the sprint.")
    readiness.check_commits(repo, base.tree)
    spec_files = files_of(repo, spec) if spec else ()
    notes += [*(prose.notes if prose else ()), *(_notes(repo, base, spec, spec_files) if spec else ())]
    if example := convention.result().lacks_ticket:
        notes.append(
            f"The project's commits name a ticket, such as {example}. These will not: `run --ticket` gives one."
        )
    known = in_block(commits.follow_link(repo, base.tree, AGENTS_FILE)[1].decode(errors="replace"))
    with locked(repo) as (lock, log):
        _make_way(repo, lock, log)
        started = e.Started(
            id=_new_id(repo, log),
            request=order.request.encode(errors="replace").decode(),
            base=base,
            target=target,
            prefix=repo.prefix,
            checkout=str(repo.top),
            settings=for_the_log(settings),
            options=order.options,
            tier=0 if order.is_light else order.tier or None,
            learnings=tuple(newest_within(known, BLOCK_LIMIT)),
            base_requirements=_as_committed(repo, base, spec_files),
            issue=issue,
            convention=convention.result().convention,
            must_confirm=prose is not None and not order.is_confirmed,
        )
        opening = _spec_set(order, spec, spec_files) if spec else []
        if prose and not order.is_triaged:
            opening.append(e.Briefed(prose.text))
        log.append(started.id, [started, *opening], time.time())
        session = Session.of(repo, lock, log, started.id)
        session.context.settings = settings
        session.journal.record(map(e.Noted, [*lacking, *notes]))
        yield session


def _spec_set(order: Order, spec: Spec, files: tuple[str, ...]) -> list[e.Event]:
    if order.is_light:
        return light_path.opening(spec, files, of_an_issue=order.issue is not None)
    return [e.SpecSet(spec, files=files)]


def files_of(repo: Repo, spec: Spec) -> tuple[str, ...]:
    """Those of the spec's files that are in the project."""
    paths = (Path(file).resolve() for file in spec.files)
    return tuple(path.relative_to(repo.project).as_posix() for path in paths if repo.project in path.parents)


def _base(repo: Repo, ref: str) -> tuple[e.Tip, str | None]:
    """The commit to start from, and the local branch that the result is for."""
    commit = repo.commit_named(ref)
    asked = ("--symbolic-full-name", "--verify", "-q", "--end-of-options", ref)
    name = repo.git("rev-parse", *asked, check=False)
    name = name.split("/", 3)[-1] if name.startswith("refs/remotes/") else name.removeprefix("refs/heads/")
    return e.Tip(commit, repo.tree_of(commit)), name if name and branches.find(repo, name) else None


def _as_committed(repo: Repo, base: e.Tip, files: tuple[str, ...]) -> tuple[Requirement, ...]:
    """What the tags in the base were written for. A spec that cannot be read there vouches for none."""
    with suppress(UsageError):
        read = partial(repo.read, base.tree, limit=SIZE_LIMIT)
        return read_spec_in(read, repo.files(base.tree), files[0]).whole if files else ()
    return ()


def _notes(repo: Repo, base: e.Tip, spec: Spec, files: tuple[str, ...]) -> Iterator[str]:
    yield from spec.notes
    if spec.checklist_digest and not (files and _is_committed(repo, base, files[0])):
        yield "The spec is not committed as it stands, so only items that are can be ticked on the sprint's branch."


def _is_committed(repo: Repo, base: e.Tip, file: str) -> bool:
    status = ("--literal-pathspecs", "status", "--porcelain", "--", repo.prefix + file)
    return bool(repo.read(base.tree, file)) and not repo.git(*status)


def _make_way(repo: Repo, lock: Lock, log: Log) -> None:
    """One sprint at a time, apart from those with a pull request. One that the person has merged by hand is over."""
    for earlier in (Session.of(repo, lock, log, name) for name in log.sprints()[-1:]):
        sprint = earlier.sprint
        if sprint.is_over or sprint.pull_request:
            return
        target = branches.find(repo, sprint.start.target) if sprint.start.target else None
        is_built = len(sprint.completed()) == len(sprint.tasks) > 0 and not sprint.shipped
        if not (is_built and target and commits.is_ancestor(repo, sprint.head.commit, target.commit)):
            raise UsageError(
                f"sprint {sprint.id} is not over: it stands in {sprint.phase.name}.",
                "go on with `gatewright resume`, or end it with `gatewright abort`, which keeps its branch.",
            )
        earlier.journal.record([e.Ended("merged", f"You merged it into {target.name}.")])
        settle(earlier.journal, earlier.context)


def _new_id(repo: Repo, log: Log) -> str:
    taken = log.sprints()
    names = (f"{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
    # A repository that was here before may have left its worktrees.
    free = (name for name in names if name not in taken and not Places(repo, name).home.exists())
    return next(name for name in free if not branches.find(repo, BRANCH_PREFIX + name))
