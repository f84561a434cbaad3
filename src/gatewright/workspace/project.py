"""What a toolchain is told: the project that is judged, and a folder to run commands in."""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from gatewright.domain.settings.policy import Policy, ProjectSettings
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.repo.redaction import secrets_around
from gatewright.repo.sandbox import walls
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.trees import Tree

Progress = Callable[[str], None]
_ticks = count(1)


class CannotRun(Exception):
    """Something applies and could not run. The text gives the cause and the fix, and the gate becomes an ERROR."""

    def __init__(self, problem: str, fix: str = "") -> None:
        super().__init__(f"{problem} {fix}".rstrip())
        self.problem, self.fix = problem, fix


class NewToolMissing(CannotRun):
    """A tool that only the change configures is not installed."""


def silent(_: str) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Project:
    repo: Repo
    policy: Policy
    base: Tree
    candidate: Tree
    progress: Progress = silent
    # By the environment's key. An install may take minutes to fail, and each gate would try it again.
    failed_installs: dict[str, CannotRun] = field(default_factory=dict, compare=False)
    outer: "Project | None" = None  # for one of several projects, all of them as one
    own: ProjectSettings = field(default_factory=ProjectSettings)

    @property
    def whole(self) -> "Project":
        """The paths and the services under [environment] go by this one's folder."""
        return self.outer or self

    @property
    def root(self) -> str:
        return self.base.root

    def from_the_top(self, path: str) -> str:
        return posixpath.normpath(self.root + path) if self.root else path

    @cached_property
    def head(self) -> Tree:
        """The person's last commit."""
        tree_id = self.repo.resolve("HEAD", "tree") or self.candidate.id
        known = (tree for tree in (self.base, self.candidate) if tree.id == tree_id)
        return next(known, self.base.at(tree_id))

    @cached_property
    def secrets(self) -> set[str]:
        """What a test may come to print, and no result may hold."""
        return self.outer.secrets if self.outer else secrets_around(self.repo.project, self.policy.environment.copy)


@dataclass
class Checkout:
    """A checkout that one caller has to itself."""

    tree: Tree
    folder: Path  # the project's folder in the checkout
    scratch: Path  # outside the checkout, for reports; gone when the checkout is given back
    env: dict[str, str]  # a minimal environment, which each toolchain's `prepare` adds to
    installed: Path | None = None  # the project's folder in which `[environment] setup` ran, if there is one
    sandbox: Sandbox | None = None
    is_an_agents: bool = False  # a worktree, in which packages may be installed
    caveats: list[str] = field(default_factory=list)  # what `prepare` could not provide
    on_loan: Callable[[Path], None] | None = None  # is told of each file that gets a secret; None where none may

    @property
    def outer_folder(self) -> Path:
        """The one that holds all the projects."""
        return top_of(self.folder, self.tree.root)

    def run(
        self, command: str | Sequence[str], *, timeout: float, env: Mapping[str, str] | None = None, at: Path | str = ""
    ) -> process.Outcome:
        """`at` is the folder to start in. A relative one counts from the project's."""
        return walls.run(self.sandbox, command, cwd=self.folder / at, env={**self.env, **(env or {})}, timeout=timeout)

    def on_one_mount(self) -> "Checkout":
        """For tests that move files between the project and a temporary folder. The path is too long for a socket."""
        (near := top_of(self.folder, self.tree.repo.prefix) / ".git" / "tmp").mkdir(exist_ok=True)
        return replace(self, scratch=near, env=self.env | {"TMPDIR": str(near)})

    def relative(self, path: str) -> str | None:
        """A path from a tool's report as a path in the project, or None if it lies outside."""
        full = Path(os.path.normpath(self.folder / path))
        return full.relative_to(self.folder).as_posix() if full.is_relative_to(self.folder) else None

    @contextmanager
    def replaced(self, path: str, content: bytes) -> Iterator[None]:
        """Give a file other content, or add one, for a while."""
        file = self.folder / path
        before = file.read_bytes() if file.exists() else None
        _rewrite(file, content)
        try:
            yield
        finally:
            _rewrite(file, before)


def _rewrite(file: Path, content: bytes | None) -> None:
    mode = file.stat().st_mode if file.exists() else 0o644
    file.unlink(missing_ok=True)  # never write through a link
    if content is None:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(mode)
    # Compilers' caches go by size and whole seconds, which two mutants often share.
    moment = file.stat().st_mtime + next(_ticks)
    os.utime(file, (moment, moment))
