"""Gives a clean checkout what the project needs from outside git."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol, runtime_checkable

from gatewright.domain.policy import EnvironmentSettings, Policy
from gatewright.gates import isolation, variables
from gatewright.gates.cache import digest, is_old, stamp
from gatewright.gates.checkouts import borrowed, check_out, first_free, top_of
from gatewright.gates.project import CannotRun, Project, Site
from gatewright.gates.services import failure_of
from gatewright.gates.toolchains import detect_toolchains
from gatewright.gates.toolchains.protocol import Advice, Toolchain
from gatewright.gates.trees import Tree
from gatewright.repo.folders import remove
from gatewright.repo.git import Repo, call_git, git, split_nul
from gatewright.repo.redaction import is_provider_key
from gatewright.repo.snapshot import working_tree

INSTALL_SECONDS = 1800
# Of languages that have no toolchain to say what their dependencies are.
_OTHER_MANIFESTS = re.compile(
    r"(^|/)((Cargo|Gemfile|composer|mix|pubspec|packages|flake|conan|Podfile)\.lock(\.json)?|Cargo\.toml|Gemfile|pom\.xml"
    r"|composer\.json|Package\.resolved|(build|settings)\.gradle(\.kts)?|gradle\.lockfile|[^/]*\.[cf]sproj)$"
)
_DOTENV_FILES = (".env", ".env.local", ".env.test", ".env.test.local")


@runtime_checkable
class Isolating(Protocol):
    """A toolchain whose installers write outside the project's folder unless they are told otherwise."""

    def isolate(self, site: Site) -> None: ...


@contextmanager
def site(project: Project, tree: Tree, toolchains: Sequence[Toolchain]) -> Iterator[Site]:
    """A clean checkout with the `copy` files, and what `setup` made. No toolchain has prepared it yet."""
    with borrowed(tree) as folder, _furnished(project, tree, folder) as furnished:
        _bring_setup(project, furnished, toolchains)
        yield furnished


def built(project: Project, tree: Tree, key: str, build: Callable[[Site], None]) -> Path:
    """The project's folder in a lasting checkout, in which `build` has run once for this key."""
    home, name = project.repo.work_dir / "environments", digest(key)
    with first_free(home, [name]):
        done = home / name / "done"
        if not done.exists():
            _forget_unused(home)
            remove(home / name)
            with _furnished(project, tree, check_out(tree, home / name)) as fresh:
                fresh.env |= variables.for_installs()
                fresh.sandbox = fresh.sandbox and isolation.for_installs(fresh.sandbox)
                build(fresh)
                done.write_bytes(os.fsencode(fresh.folder))
        done.touch()
        return Path(os.fsdecode(done.read_bytes()))


def _forget_unused(home: Path) -> None:
    for done in home.glob("*/done"):
        with suppress(FileNotFoundError):  # another process is at it too
            if is_old(done):
                done.unlink()
                remove(done.parent)


def fingerprint(repo: Repo, settings: EnvironmentSettings) -> str:
    copied = [file for path in _copied(repo, settings) for file in (path, *sorted(path.glob("*")))]
    return digest(repo.prefix, settings, variables.passed_on(settings), stamp(*copied))


def equip(repo: Repo, folder: Path, policy: Policy, head: str) -> dict[str, str]:
    """Fit out the project's folder in a worktree at `head`. Returns the variables that its test runs need."""
    tree = Tree(repo, repo.tree_of(head))
    project = Project(repo, policy, tree, tree)
    toolchains = detect_toolchains(project)
    inherited = variables.minimal(EnvironmentSettings())
    try:
        with _furnished(project, tree, folder.resolve()) as worktree:
            worktree.is_an_agents = True
            _bring_setup(project, worktree, toolchains, only_ignored=True)
            for toolchain in toolchains:
                toolchain.prepare(worktree)
    except CannotRun:  # the agent may be there to mend this, and the gates will say what is wrong
        return variables.passed_on(policy.environment)
    return {name: value for name, value in worktree.env.items() if inherited.get(name) != value}


def detect(repo: Repo) -> EnvironmentSettings:
    """What `init` can tell. It names no `setup`, as the toolchains know how to install without one."""
    present = [name for name in _DOTENV_FILES if (repo.project / name).is_file()]
    return EnvironmentSettings(copy=tuple(name for name in present if _is_ignored(repo.project, name)))


def diagnose(repo: Repo, policy: Policy) -> list[Advice]:
    tree = Tree(repo, working_tree(repo.top))
    toolchains = detect_toolchains(Project(repo, policy, tree, tree))
    rows = [row for toolchain in toolchains for row in toolchain.diagnose()]
    if not toolchains:
        fix = "for a language without built-in support, set `command` and `junit` under [gates.tests]."
        rows.append(Advice("warning", "tests", "There is no code yet in a language that Gatewright knows.", fix))
    return [*rows, *_advice_on(repo, policy.environment)]


def _advice_on(repo: Repo, settings: EnvironmentSettings) -> Iterator[Advice]:
    for pattern in settings.copy:
        if not _matching(repo, pattern):
            yield Advice("warning", "copy", f"Nothing matches {pattern}.", "create it, or take it out of `copy`.")
    for name in detect(repo).copy:
        if repo.project / name not in _copied(repo, settings):
            fix = f'if they need it, set copy = ["{name}"] under [environment].'
            yield Advice("warning", "copy", f"{name} is ignored by git, so the tests will not see it.", fix)
    for name in (name for name in settings.pass_env if not name.startswith("!")):
        if is_provider_key(name) or f"!{name}" in settings.pass_env:
            fix = "give the tests a key of their own, under another name."
            yield Advice("warning", "pass_env", f"{name} is a model provider's key, and is never passed on.", fix)
        elif not variables.passed_on(EnvironmentSettings(pass_env=(name,))):
            yield Advice("warning", "pass_env", f"{name} is not set.", "export it before you run Gatewright.")


@contextmanager
def _furnished(project: Project, tree: Tree, folder: Path) -> Iterator[Site]:
    repo, settings = project.repo, project.policy.environment
    for source in _copied(repo, settings):
        bring(source, folder, os.path.relpath(source, repo.project), repo.prefix)
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        (reports := Path(scratch, "reports")).mkdir()
        writable = [top_of(folder, repo.prefix), reports]
        sandbox = isolation.sandbox_for(repo, project.policy, Path(scratch, "tmp"), writable)
        yield Site(tree, folder, reports, variables.minimal(settings), sandbox=sandbox)


def bring(source: Path, folder: Path, path: str, prefix: str, *, link: bool = False) -> None:
    """Copy a file or a folder into a checkout, but never over the tree's own files, nor out through its links."""
    target = Path(os.path.normpath(folder / path))
    if target.is_symlink() or not target.resolve().is_relative_to(top_of(folder, prefix)):
        return
    if source.is_dir() and not target.is_file():
        target.mkdir(parents=True, exist_ok=True)
        for child in source.iterdir():
            if not link:
                bring(child, folder, f"{path}/{child.name}", prefix)
            elif not os.path.lexists(target / child.name):
                (target / child.name).symlink_to(child)
    elif source.is_file() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _copied(repo: Repo, settings: EnvironmentSettings) -> list[Path]:
    return [path for pattern in settings.copy for path in _matching(repo, pattern)]


def _matching(repo: Repo, pattern: str) -> list[Path]:
    full = Path(os.path.normpath(repo.project / pattern))
    if repo.top not in full.parents:
        raise CannotRun(f"`copy` under [environment] names {pattern!r}. Give a path inside the repository.")
    return sorted(repo.top.glob(str(full.relative_to(repo.top))))


def _bring_setup(project: Project, target: Site, toolchains: Sequence[Toolchain], only_ignored: bool = False) -> None:
    if not (command := project.policy.environment.setup):
        return

    def set_up(fresh: Site) -> None:
        project.progress("running the `setup` command")
        for toolchain in toolchains:
            if isinstance(toolchain, Isolating):
                toolchain.isolate(fresh)
        if not (outcome := fresh.run(command, timeout=INSTALL_SECONDS)).ok:
            raise CannotRun(f"{failure_of('setup', command, outcome)} It must work in a clean checkout.")

    tree, words = target.tree, (command if isinstance(command, str) else " ".join(command)).split()
    named = {word.removeprefix("./") for word in words}
    inputs = [entry for path, entry in tree.entries.items() if path in named or _OTHER_MANIFESTS.search(path)]
    key = digest(project.repo.prefix, command, inputs, [toolchain.dependencies(tree) for toolchain in toolchains])
    target.installed = built(project, tree, key, set_up)
    if target.sandbox:
        prefix = project.repo.prefix
        target.sandbox = isolation.with_setup(target.sandbox, top_of(target.installed, prefix), prefix)
    ignored = ("--ignored", "--exclude-standard") if only_ignored else ()
    for path in split_nul(git(target.installed, "ls-files", "-z", "--others", "--directory", *ignored)):
        if Path(path).name not in (".venv", "__pycache__"):
            bring(target.installed / path, target.folder, path, project.repo.prefix, link=True)


def _is_ignored(folder: Path, path: str) -> bool:
    return call_git(folder, "check-ignore", "-q", "--", path, check=False).returncode == 0
