"""Gives a clean checkout what the project needs from outside git."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from gatewright.domain.files import OTHER_MANIFESTS
from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.repo import cache_folder
from gatewright.repo.folders import remove
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import GitError, succeeds
from gatewright.workspace import copies, isolation, setup_output, variables
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import borrowed, check_out, first_free, top_of
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.services import failure_of
from gatewright.workspace.trees import Tree

INSTALL_SECONDS = 1800
_LAYOUT = 2  # of a built environment. An earlier one has no home of its own, and still holds the copied files.
_DOTENV_FILES = (".env", ".env.local", ".env.test", ".env.test.local")


class Installing(Protocol):
    """What `setup` needs to know of a toolchain."""

    def dependencies(self, tree: Tree) -> str: ...


@runtime_checkable
class Isolating(Protocol):
    """A toolchain whose installers write outside the project's folder unless they are told otherwise."""

    def isolate(self, checkout: Checkout) -> None: ...


@contextmanager
def checkout(project: Project, tree: Tree, toolchains: Sequence[Installing]) -> Iterator[Checkout]:
    """A clean checkout with the `copy` files, and what `setup` made. No toolchain has prepared it yet.

    Its home, its temporary folder and its copy of what `setup` made hold nothing from another checkout.
    """
    repo = project.whole.repo
    cache_folder.use(repo)
    secrets = copies.secrets_in(repo, project.policy.environment)
    with borrowed(tree.outer) as folder:
        try:
            with _furnished(project, tree.outer, folder) as furnished:
                if not project.own.setup:
                    _bring_setup(project.whole, furnished, toolchains)
                with inside(project, furnished, toolchains) as own:
                    yield own
        finally:
            if secrets:  # a build or a log may hold them now
                with suppress(GitError, OSError):
                    check_out(tree, top_of(folder, repo.prefix).parents[1])


@contextmanager
def inside(project: Project, outer: Checkout, toolchains: Sequence[Installing]) -> Iterator[Checkout]:
    """One project's folder in a checkout of all of them. What it comes to need, the whole checkout gets."""
    if not project.outer:
        yield outer
        return
    tree, installed = outer.tree.inside(project.root, project.base.hidden), outer.installed
    own = replace(
        outer, tree=tree, folder=outer.folder / project.root, installed=installed and installed / project.root
    )
    if own.folder.resolve() != own.folder:
        raise CannotRun(f"{project.root} is a symbolic link, and was a project's folder. Put the folder back.")
    own.folder.mkdir(parents=True, exist_ok=True)
    if project.own.setup:
        _bring_setup(project, own, toolchains)
    yield own
    outer.sandbox = own.sandbox


def built(project: Project, tree: Tree, key: str, build: Callable[[Checkout], None]) -> Path:
    """The project's folder in a lasting checkout, in which `build` has run once for this key."""
    cache_folder.use(project.repo)
    home, name = project.repo.work_dir / "environments", digest(key, _LAYOUT)
    with first_free(home, [name]):
        if key in project.failed_installs:
            raise project.failed_installs[key]
        done = home / name / "done"
        if not done.exists():
            remove(home / name)
            with _furnished(project, tree, check_out(tree, home / name), home / name / "home") as fresh:
                try:
                    build(online(fresh))
                except CannotRun as error:
                    project.failed_installs[key] = error
                    raise
            setup_output.note_sources(tree, home / name)
            done.write_bytes(os.fsencode(fresh.folder))
        done.touch()
        return Path(os.fsdecode(done.read_bytes()))


def online(checkout: Checkout) -> Checkout:
    """For a package client, which must reach its registry and log in there."""
    sandbox = checkout.sandbox and isolation.for_installs(checkout.sandbox)
    return replace(checkout, env=checkout.env | variables.for_installs(), sandbox=sandbox)


def copies_of(tree: Tree, paths: Sequence[str]) -> Iterator[Path]:
    """Where lasting checkouts hold these files: all of one that was built from them, and else their other versions."""
    for done in tree.repo.work_dir.glob("environments/*/done"):
        if setup_output.was_built_from(done.parent, tree, paths):
            yield done.parent
        else:
            yield from (Path(os.fsdecode(done.read_bytes()), path) for path in paths)


def fingerprint(project: Project) -> str:
    repo, settings = project.whole.repo, project.policy.environment
    copied = [file for path in copies.sources(repo, settings) for file in (path, *sorted(path.glob("*")))]
    return digest(project.repo.prefix, project.base.hidden, settings, variables.passed_on(settings), stamp(*copied))


@contextmanager
def worktree(
    project: Project, folder: Path, toolchains: Sequence[Installing], *, is_persons: bool
) -> Iterator[Checkout]:
    """The project's folder in a worktree, with the `copy` files and what `setup` made. They stay there."""
    copies.give(project.repo, folder, project.policy.environment, is_persons=is_persons)
    with _enclosed(project, project.base, folder) as enclosed:
        enclosed.is_an_agents = True
        enclosed.on_loan = (lambda _: None) if is_persons else None
        _bring_setup(project, enclosed, toolchains)
        yield enclosed


def detect(repo: Repo) -> EnvironmentSettings:
    """What `init` can tell. It names no `setup`, as the toolchains know how to install without one."""
    present = [name for name in _DOTENV_FILES if (repo.project / name).is_file()]
    ignored = (name for name in present if succeeds(repo.project, "check-ignore", "-q", "--", name))
    return EnvironmentSettings(copy=tuple(ignored))


@contextmanager
def _furnished(project: Project, tree: Tree, folder: Path, home: Path | None = None) -> Iterator[Checkout]:
    repo, policy = project.whole.repo, project.policy
    with (
        _enclosed(project, tree, folder, home) as furnished,
        copies.lent(repo, furnished.outer_folder, policy.environment) as on_loan,
    ):
        # One that is given no `copy` files must not get their secrets from a `setup` that all projects share.
        furnished.on_loan = on_loan if policy.environment.copy else None
        if furnished.sandbox:
            isolation.link_caches(repo, furnished.sandbox)
        else:
            scratch = furnished.scratch.parent
            furnished.env |= isolation.own_folders(repo, policy, scratch / "tmp", home or scratch / "home")
        yield furnished


@contextmanager
def _enclosed(project: Project, tree: Tree, folder: Path, home: Path | None = None) -> Iterator[Checkout]:
    with cache_folder.scratch(project.repo) as scratch:
        (reports := scratch / "reports").mkdir()
        writable = [top_of(folder, tree.repo.prefix), reports]
        sandbox = isolation.sandbox_for(project.whole.repo, project.policy, scratch / "tmp", writable, home)
        yield Checkout(tree, folder, reports, variables.minimal(project.policy.environment), sandbox=sandbox)


def _bring_setup(project: Project, target: Checkout, toolchains: Sequence[Installing]) -> None:
    """Runs `setup` once for this tree's dependencies, and gives `target` what it made."""
    if not (command := project.policy.environment.setup):
        return
    secrets = sorted(copies.secrets_in(project.whole.repo, project.policy.environment))

    def set_up(fresh: Checkout) -> None:
        project.progress("running the `setup` command")
        for toolchain in toolchains:
            if isinstance(toolchain, Isolating):
                toolchain.isolate(fresh)
        if not (outcome := fresh.run(command, timeout=INSTALL_SECONDS)).ok:
            raise CannotRun(f"{failure_of('setup', command, outcome)} It must work in a clean checkout.")
        setup_output.seal(fresh.folder, secrets)

    tree, words = target.tree, (command if isinstance(command, str) else " ".join(command)).split()
    named = {word.removeprefix("./") for word in words}
    inputs = [entry for path, entry in tree.entries.items() if path in named or OTHER_MANIFESTS.search(path)]
    key = digest(project.repo.prefix, command, inputs, [toolchain.dependencies(tree) for toolchain in toolchains])
    target.installed = built(project, tree, digest(key, secrets), set_up)
    top = top_of(target.installed, project.repo.prefix)
    target.sandbox = target.sandbox and isolation.with_setup(target.sandbox, top, project.repo.prefix)
    setup_output.date_changes(target, top.parents[1])
    setup_output.bring_files(target, target.installed, secrets)
    if not target.is_an_agents:
        setup_output.bring_home(top.parents[1], target.scratch.parent)
