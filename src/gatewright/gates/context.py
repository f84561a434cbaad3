"""What every gate is given."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from msgspec.structs import replace

from gatewright.domain.report import Change, Finding, Waiver
from gatewright.domain.settings.policy import Policy
from gatewright.gates.merging import lifted_finding, lifted_test
from gatewright.gates.suites.suite import Suite
from gatewright.languages.projects.classify import Classified
from gatewright.languages.projects.listing import Projects
from gatewright.languages.protocol import Role
from gatewright.languages.runs import TestRun
from gatewright.repo.git import Repo
from gatewright.workspace import environment
from gatewright.workspace.cache import Cache
from gatewright.workspace.diff import ChangedFile, changed_files, within
from gatewright.workspace.project import Checkout, Progress, Project, silent
from gatewright.workspace.trees import Tree


class GateContext(ExitStack):
    """One change under judgement. Everything is worked out when first asked for. Use it in a `with` block."""

    def __init__(
        self, repo: Repo, change: Change, policy: Policy, *, use_cache: bool = True, progress: Progress = silent
    ) -> None:
        super().__init__()
        base, candidate = Tree(repo, repo.tree_of(change.base)), Tree(repo, repo.tree_of(change.candidate))
        self.projects = Projects(Project(repo, policy, base, candidate, progress))
        self.alone = threading.Lock()  # held by a gate whose commands may meet another's outside their checkouts
        self.whole = self
        self._begin(self.projects.whole, change, Cache(repo, reading=use_cache))

    def _begin(self, project: Project, change: Change, cache: Cache) -> None:
        self.project, self.change, self.cache = project, change, cache
        self.repo, self.policy, self.progress = project.repo, project.policy, project.progress
        self.base, self.candidate = project.base, project.candidate
        self.spec_path = change.spec_file.removeprefix(self.repo.prefix)
        # Changed files of other projects that can break this one, by paths that may start with `..`.
        self.changed_around: list[str] = []
        self._classified = lru_cache(maxsize=None)(self.projects.classify)
        self._parts: dict[tuple[str, frozenset[str]], GateContext] = {}

    @cached_property
    def reached(self) -> dict[str, list[str]]:
        """By root, the projects that the change can break, each with the files outside it that may do so."""
        paths = self.changed_paths
        found = self.projects.reached(sorted([path for path in paths if path != self.spec_path] or paths))
        return found or {root: [] for root in self.projects.roots}

    @property
    def parts(self) -> list["GateContext"]:
        """One for each project that is reached, and not left out. A lone project is its own."""
        return [self.part(root) for root in self.reached if root in self.projects.judged]

    def part(self, root: str, with_those_in: Iterable[str] = ()) -> "GateContext":
        if self.projects.is_single:
            return self
        if (key := (root, frozenset(with_those_in))) not in self._parts:
            project = self.projects.project(root, with_those_in=key[1]) if key[1] else self.projects.judged[root]
            self._parts.setdefault(key, self.enter_context(_ProjectContext(self, project)))
        return self._parts[key]

    def parts_with(self, paths: Iterable[str]) -> list["GateContext"]:
        """The projects that are reached, and those that own these files."""
        owners = () if self.projects.is_single else map(self.projects.root_of, paths)
        return list(map(self.part, sorted({*self.reached, *owners} & self.projects.judged.keys())))

    def candidate_runs(self, paths: Iterable[str]) -> list[TestRun]:
        """The candidate's tests in the projects that are reached, and in those that own these files."""
        runs = ((part.project, suite.candidate_run()) for part in self.parts_with(paths) for suite in part.suites)
        return [replace(run, tests=tuple(lifted_test(test, own) for test in run.tests)) for own, run in runs]

    @cached_property
    def all_changes(self) -> list[ChangedFile]:
        """Every changed file of the project, also the excluded ones."""
        return changed_files(self.base, self.candidate)

    @property
    def changed_paths(self) -> list[str]:
        """Theirs, and the old ones of those that moved."""
        return list(dict.fromkeys(path for file in self.all_changes for path in (file.path, file.old_path) if path))

    @cached_property
    def changes(self) -> list[ChangedFile]:
        """The changed files that are judged, deleted ones among them."""
        return [file for file in self.all_changes if not self.is_excluded(file.path)]

    @cached_property
    def is_excluded(self) -> Callable[[str], bool]:
        return self.matcher(self.policy.gates.exclude)

    @cached_property
    def suites(self) -> list[Suite]:
        """One for each of the project's languages."""
        toolchains, installers = self.projects.toolchains(self.project), self.projects.installers(self.project)
        return [Suite(self.project, each, installers, self.cache, self.changed_around) for each in toolchains]

    def classify(self, path: str) -> Classified:
        """Of a file in the base or the candidate."""
        return self._classified(self.project.root + path)

    def paths(self, tree: Tree, *roles: Role) -> list[str]:
        return [path for path in tree.paths if self.classify(path).role in roles]

    def is_unchanged(self, path: str) -> bool:
        return self.base.entries.get(path) == self.candidate.entries.get(path)

    def matcher(self, patterns: Iterable[str]) -> Callable[[str], bool]:
        """For patterns from the settings."""
        matches = path_matcher(patterns)
        return lambda path: matches(self.project.root + path)

    def waiver_of(self, finding: Finding) -> Waiver | None:
        whole = lifted_finding(finding, self.project).id
        return next((waiver for waiver in self.change.waivers if waiver.target == whole), None)

    def may_change(self, test_id: str) -> Waiver | None:
        """The permission, if there is one, for this old test to change or disappear."""
        whole = self.project.root + test_id
        return next((waiver for waiver in self.change.test_changes if names_test(waiver.target, whole)), None)

    @contextmanager
    def checkout(self, tree: Tree) -> Iterator[Checkout]:
        """A checkout of one's own in which the project's tools, of every language, can run."""
        with environment.checkout(self.project, tree, self.projects.installers(self.project)) as checkout:
            if self.project.outer:
                for suite in self.suites:
                    suite.toolchain.prepare(checkout)
            else:
                for project in self.projects.judged.values():
                    self.projects.prepare(project, checkout)
            yield checkout


class _ProjectContext(GateContext):
    """One of several projects, to which every path is relative."""

    def __init__(self, whole: GateContext, project: Project) -> None:
        ExitStack.__init__(self)
        self.whole, self.projects, self.alone = whole, whole.projects, whole.alone
        self._begin(project, whole.change, whole.cache)
        self.all_changes = list(within(whole.all_changes, self.base, self.candidate))
        self.changed_around = [self.base.path_to(path) for path in whole.reached.get(project.root, ())]


def path_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Patterns as in a .gitignore file."""
    if not (lines := list(patterns)):
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines).match_file


def names_test(pattern: str, test_id: str) -> bool:
    """A pattern names a test by its id, its name, or the group, file or folder around it. `*` and `?` are wild."""
    glob = pattern.removeprefix("./").rstrip("/").replace("[", "[[]")
    return any(fnmatchcase(test_id, start + glob + end) for start in ("", "*::") for end in ("", "::*", "[[]*", "/*"))
