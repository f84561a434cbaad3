"""What the gates need from a language's tools."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from gatewright.domain.report import Finding
from gatewright.languages.runs import Coverage, Selection, TestRun
from gatewright.repo.process import Outcome
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace.cache import digest
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

Purpose = Literal["types", "lint"]


class Role(StrEnum):
    SOURCE = "source"  # code that is measured and mutated
    TEST = "test"  # a file that the runner collects tests from
    SUPPORT = "support"  # the tests' helpers, fixtures, snapshots and data
    SETTINGS = "settings"  # the test runner's own settings file
    MANIFEST = "manifest"  # dependencies or their lock; may hold the runner's settings too
    PROSE = "prose"  # documentation that no runner collects; only `classify` gives this


class Package(NamedTuple):
    """A folder with a manifest. Paths are from the top of the tree, which is "", and have no slash at the end.

    A language's `projects.py` offers `packages(tree, folders) -> Iterable[Package]`, which must be quick. `folders`
    hold one of its row's manifests and are no fixtures or examples; it may leave some out. Without that module, each
    outermost folder is a project that holds those inside it.
    """

    folder: str
    needs: tuple[str, ...] = ()  # the packages that it depends on directly
    holds: tuple[str, ...] = ()  # folders inside it that its own commands build and test, and that are no projects
    has_tests: bool = False  # known to, whatever its files are called
    imported_as: tuple[str, ...] = ()  # words by which code uses it, and so depends on it though no manifest says so


class Advice(NamedTuple):
    """A row of `gatewright doctor`."""

    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str
    fix: str = ""


class Build(NamedTuple):
    """One way in which a tree is built."""

    file: str  # the manifest that asks for it
    name: str
    run: Callable[[Checkout, float], Outcome]  # in a prepared checkout, with a timeout; may raise NoResults
    script: str = ""  # what it comes to, where a change can edit that
    variant: str = ""  # tells apart the builds of one manifest

    @property
    def key(self) -> tuple[str, str]:
        return self.file, self.variant


class OwnCommand(NamedTuple):
    purpose: Literal["tests", "types", "lint", "build"]  # the gate that asks the same
    command: str  # for a shell
    folder: str = ""  # from the project's


class Analyser(Protocol):
    """A type checker or a linter that the project configures.

    One that says the same of a tree whatever files it is asked about says so with `ignores_paths`.
    """

    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """All that decides what it says, apart from the tree and the environment."""

    @property
    def is_enforced(self) -> bool:
        """False if the project's commands run other checkers, and never this one."""

    @property
    def absence(self) -> str:
        """Why it is not run, if it is not."""

    def reads(self, path: str) -> bool:
        """Whether a change to this file can change what the tool says."""

    def settled(self, tree: Tree) -> Tree:
        """`tree` with this tool's settings as the base has them, or as the candidate has them if the base has none."""

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        """What the tool says, about at least `paths`: its own code as `rule`, its own words. Raises CannotRun."""


class Toolchain(Protocol):
    """A language's folder offers `detect(project: Project) -> Toolchain | None`, which must be quick.

    Its toolchain is a subclass, which need not write the methods that have an answer here.
    """

    @cached_property
    def language(self) -> str: ...

    @cached_property
    def runner(self) -> str:
        """Such as "pytest". The base chooses it; the candidate does only where the base has none."""

    def role(self, path: str) -> Role | None:
        """What a file of the base or the candidate is to this toolchain."""

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        """A MANIFEST's `content` with the test settings of another version of it; `content` itself if they agree."""
        return content

    def dependencies(self, tree: Tree) -> str:
        """A digest of what must be installed for `tree`. At best, a version bump or a test setting leaves it alone."""
        return digest([entry for path, entry in tree.entries.items() if self.role(path) is Role.MANIFEST])

    def fingerprint(self) -> str:
        """Changes when the person's installed tools or packages do. Part of every cache key, so it must be quick."""

    def prepare(self, checkout: Checkout) -> None:
        """Make the tree's dependencies usable in the checkout, by links and its `env`. Raises CannotRun.

        It also equips an agent's worktree, maybe more than once, so `env` must not refer to `scratch`.
        """

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        """Run tests in a prepared checkout, perhaps many times over. May raise NoResults, for the run's `problem`."""

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        """The test files that these changed files most likely concern, judged without running anything."""
        return []

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        return []

    def claims(self, path: str) -> bool:
        """Whether its runs also build or load this file, which it does not measure, such as a C extension."""
        return False

    def checks_prose(self) -> bool:
        """Whether the test script may run more than tests, such as a formatter or a spelling checker."""
        return False

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        """The builds that `tree` asks for, and that a change to these files may break while its tests pass."""
        return []

    def commands(self) -> Iterable[OwnCommand]:
        """The base's, for an agent in a prepared worktree. They end by themselves, and edit no source."""
        return ()

    def lend(self, worktree: Checkout, agents: Sandbox | None) -> Sandbox | None:
        """Add what those commands need beyond `prepare`. Returns the agent's sandbox with what it must show."""
        return agents

    def coverage_settings(self, tree: Tree) -> object:
        """Where a project tells its own coverage tool what is not measured."""
        return None

    def narrowed(self, coverage: Coverage, tree: Tree) -> Coverage:
        """By the base's coverage settings, whichever tree was measured."""
        return coverage

    def coverage_floor(self) -> float | None:
        """The total below which the base's own test command fails."""
        return None

    def has_thresholds(self, tree: Tree) -> bool:
        """Whether the project's own test command can fail for a coverage that only its own tool can judge."""
        return False

    def missed_thresholds(self, checkout: Checkout, timeout: float) -> list[str] | None:
        """In the tool's words, one for each threshold. None if the command failed otherwise. Raises NoResults."""
        return []

    def diagnose(self) -> list[Advice]: ...
