"""One language's tests, run on any tree."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from gatewright.domain.policy import TestsSettings
from gatewright.gates import environment, isolation, services
from gatewright.gates.cache import Cache, digest
from gatewright.gates.checkouts import first_free
from gatewright.gates.project import CannotRun, Project, Site
from gatewright.gates.prose import only_prose_differs
from gatewright.gates.runs import Problem, Result, Selection, TestRun
from gatewright.gates.toolchains.protocol import Role, Toolchain
from gatewright.gates.trees import Tree
from gatewright.repo.redaction import redacted, scrubbed

_WHOLE = Selection(coverage=True)
# More failures than this are no accident, and are not tried again.
_MOST_RETRIED = 50
_GRACE_SECONDS, _SLOWDOWN = 180, 10


@dataclass(frozen=True)
class Lab:
    """A prepared checkout for many runs. `lab.site.replaced(path, content)` changes a file for a while."""

    project: Project
    toolchain: Toolchain
    site: Site

    def run(self, selection: Selection) -> TestRun:
        repo, settings = self.project.repo, self.project.policy.environment
        with services.turn(repo, settings, self.site):
            started = time.monotonic()
            timeout = selection.timeout or self.project.policy.gates.tests.timeout
            run = self.toolchain.run_tests(self.site, selection, timeout)
            seconds = time.monotonic() - started
        if run.problem or run.having(Result.FAILED):
            services.ensure_ready(repo, settings)
        secrets = self.project.secrets
        tests = (replace(test, message=redacted(test.message, secrets)) if test.message else test for test in run.tests)
        problem = run.problem and scrubbed(run.problem, secrets)
        return replace(run, tests=tuple(tests), problem=problem, seconds=seconds)

    def run_twice_if_failing(self, selection: Selection) -> TestRun:
        """A test that passes the second time has passed, and is marked flaky."""
        run = self.run(selection)
        failed = tuple(test for test in run.having(Result.FAILED) if not test.unloadable)
        if run.problem or not 0 < len(failed) <= _MOST_RETRIED:
            return run
        again = self.run(Selection(tests=failed, timeout=selection.timeout))
        flaky = {test.id for test in again.having(Result.PASSED)} & {test.id for test in failed}
        tests = (replace(test, result=Result.PASSED, flaky=True) if test.id in flaky else test for test in run.tests)
        return replace(run, tests=tuple(tests))


class Suite:
    def __init__(self, project: Project, toolchain: Toolchain, toolchains: Sequence[Toolchain], cache: Cache) -> None:
        self.project, self.toolchain = project, toolchain
        self._toolchains, self._cache = toolchains, cache
        self._runs: dict[str, TestRun] = {}

    def files(self, tree: Tree, *roles: Role) -> list[str]:
        return [path for path in tree.paths if self.toolchain.role(path) in roles]

    def base_run(self) -> TestRun:
        """The whole suite on the base, with coverage."""
        return self._whole(self.project.base, "the base")

    def candidate_run(self) -> TestRun:
        """The whole suite on the candidate, with coverage."""
        if known := self.known(self.project.candidate):
            return known
        before = self.base_run()
        if self.unaffected:
            return self._keep(self.project.candidate, _WHOLE, before)
        return self._whole(self.project.candidate, "the change", self.patience())

    def patience(self) -> float:
        """How long a run on the candidate may take. Unless a timeout is set, that follows from the base's time."""
        limit, before = self.project.policy.gates.tests.timeout, self.known(self.project.base)
        if limit != TestsSettings().timeout or not before or before.problem or not before.tests:
            return limit
        return min(limit, _GRACE_SECONDS + _SLOWDOWN * before.seconds)

    @cached_property
    def unaffected(self) -> bool:
        """Whether the change is nothing that a test could notice."""
        return only_prose_differs(self.project.base, self.project.candidate, self.toolchain)

    @property
    def had_trouble(self) -> bool:
        return any(run.problem for run in self._runs.values())

    def known(self, tree: Tree, selection: Selection = _WHOLE) -> TestRun | None:
        """A run that has been made already."""
        key = self._key(tree, selection)
        if key not in self._runs and (run := self._cache.get(key, TestRun)):
            self._runs[key] = run
        return self._runs.get(key)

    def run(self, tree: Tree, selection: Selection, *, retry: bool = False) -> TestRun:
        """One cached run on a fresh checkout of any tree. With `retry`, flaky tests pass."""
        if known := self.known(tree, selection):
            return known
        # Two tasks that share a base wait for one run of it.
        with first_free(self.project.repo.work_dir / "runs", [self._key(tree, selection)[:3]]):
            return self.known(tree, selection) or self._keep(tree, selection, self._fresh(tree, selection, retry))

    @contextmanager
    def lab(self, tree: Tree) -> Iterator[Lab]:
        """Raises CannotRun if the tree's environment cannot be made. Nothing that runs here is cached."""
        with environment.site(self.project, tree, self._toolchains) as site:
            self.toolchain.prepare(site)
            yield Lab(self.project, self.toolchain, site)

    @cached_property
    def surroundings(self) -> str:
        """All that a result depends on apart from its tree."""
        toolchain, policy = self.toolchain, self.project.policy
        outside = environment.fingerprint(self.project.repo, policy.environment)
        rules = (policy.gates.tests, isolation.fingerprint(policy))
        return digest(toolchain.language, toolchain.runner, toolchain.fingerprint(), rules, outside)

    def _whole(self, tree: Tree, label: str, timeout: float | None = None) -> TestRun:
        if known := self.known(tree):
            return known
        self.project.progress(f"running {self.toolchain.runner} on {label}")
        return self.run(tree, replace(_WHOLE, timeout=timeout), retry=True)

    def _fresh(self, tree: Tree, selection: Selection, retry: bool) -> TestRun:
        try:
            with self.lab(tree) as lab:
                return lab.run_twice_if_failing(selection) if retry else lab.run(selection)
        except CannotRun as error:
            return TestRun(problem=Problem("tool", str(error)))

    def _keep(self, tree: Tree, selection: Selection, run: TestRun) -> TestRun:
        key = self._key(tree, selection)
        self._runs[key] = run
        # A run in which nothing passed may well be the machine's fault.
        if not run.problem and run.having(Result.PASSED) and not self._names_a_secret(run):
            self._cache.put(key, run)
        return run

    def _names_a_secret(self, run: TestRun) -> bool:
        """A test's parameters are part of its id, which must stay whole to select it by."""
        ids = "\n".join(test.id for test in run.tests)
        return any(secret in ids for secret in self.project.secrets)

    def _key(self, tree: Tree, selection: Selection) -> str:
        asked = (selection.files, [test.id for test in selection.tests], selection.stop_at_failure, selection.coverage)
        return digest("run", tree.id, self.surroundings, asked)
