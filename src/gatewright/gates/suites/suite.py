"""One language's tests, run on any tree."""

import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from gatewright.domain.settings.gates import TestsSettings
from gatewright.gates.suites.overlap import may_overlap
from gatewright.gates.suites.prose import only_prose_differs
from gatewright.gates.suites.retries import doubtful, retried, still_holds
from gatewright.languages.protocol import Role, Toolchain
from gatewright.languages.runs import OUTSIDE_TESTS, Problem, Result, Selection, TestCase, TestRun
from gatewright.languages.shared.failures import BUSY, CROSS_DEVICE
from gatewright.languages.shared.running import NoResults
from gatewright.languages.warm import Patch
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import scrubbed
from gatewright.workspace import environment, isolation, services
from gatewright.workspace.cache import Cache, digest
from gatewright.workspace.checkouts import first_free
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.side_by_side import side_by_side
from gatewright.workspace.trees import Tree

WHOLE = Selection(coverage=True, commands=True)
_GRACE_SECONDS, _SLOWDOWN = 180, 10


class Suite:
    def __init__(
        self,
        project: Project,
        toolchain: Toolchain,
        installers: Sequence[environment.Installing],
        cache: Cache,
        changed_around: Sequence[str] = (),
    ) -> None:
        self.project, self.toolchain = project, toolchain
        self._installers, self._cache, self._changed_around = installers, cache, changed_around
        self._runs: dict[str, TestRun] = {}
        self._remembered: set[str] = set()
        self.kills: dict[Patch, list[TestCase]] = {}  # faults that one gate saw caught, for the next

    def files(self, tree: Tree, *roles: Role) -> list[str]:
        return [path for path in tree.paths if self.toolchain.role(path) in roles]

    def base_run(self) -> TestRun:
        """The whole suite on the base, with coverage."""
        return self._whole(self.project.base, "the base")

    def candidate_run(self) -> TestRun:
        """The whole suite on the candidate, with coverage."""
        if known := self.known(self.project.candidate):
            return known
        if not self.unaffected and not self.known(self.project.base) and self.may_overlap:
            side_by_side([self.base_run, self._beside_the_base])
        before = self.base_run()
        if self.unaffected:
            return self._keep(self.project.candidate, WHOLE, before)
        return self._whole(self.project.candidate, "the change", self.patience())

    def _beside_the_base(self) -> TestRun | None:
        """The time that is due follows from the base's. A run that needs more than the least is made again."""
        if self.known(self.project.base):
            return None
        run = self._whole(self.project.candidate, "the change", min(_GRACE_SECONDS, self.patience()))
        if run.problem and run.problem.kind == "timeout":
            self.forget(self.project.candidate, WHOLE)
        return run

    @cached_property
    def may_overlap(self) -> bool:
        return may_overlap(self.project, self.toolchain)

    def patience(self) -> float:
        """How long a run on the candidate may take. Unless a timeout is set, that follows from the base's time."""
        limit, before = self.project.policy.gates.tests.timeout, self.guide
        if limit != TestsSettings().timeout or not before or before.problem or not before.tests:
            return limit
        return min(limit, _GRACE_SECONDS + _SLOWDOWN * before.seconds)

    @cached_property
    def unaffected(self) -> bool:
        """Whether the change is nothing that a test could notice."""
        return not self._changed_around and only_prose_differs(
            self.project.base, self.project.candidate, self.toolchain
        )

    @property
    def has_other_packages(self) -> bool:
        return self.toolchain.dependencies(self.project.base) != self.toolchain.dependencies(self.project.candidate)

    @property
    def had_trouble(self) -> bool:
        return any(run.problem or run.caveats for run in self._runs.values())

    @property
    def trees_in_doubt(self) -> list[str]:
        """Those whose whole run may have another result later."""
        runs = {tree.id: self._runs.get(self._key(tree, WHOLE)) for tree in (self.project.base, self.project.candidate)}
        return [tree for tree, run in runs.items() if run and doubtful(run)]

    @property
    def guide(self) -> TestRun | None:
        """The base's run as it was kept, to choose tests and time by. Nothing in it is tried again, or may judge."""
        return self._runs.get(self._key(self.project.base, WHOLE)) or self._kept_of_the_base

    @cached_property
    def _kept_of_the_base(self) -> TestRun | None:
        return self._cache.get(self._key(self.project.base, WHOLE), TestRun)

    def carry_over(self) -> None:
        """The change does not reach this project, so the base's run will do as that of the next change's base."""
        if self.guide and not self._runs.get(self._key(self.project.candidate, WHOLE)):
            self._keep(self.project.candidate, WHOLE, self.guide)

    def known(self, tree: Tree, selection: Selection = WHOLE) -> TestRun | None:
        """A run that has been made already. What failed in a cached one may have been an outage, and is tried again."""
        key = self._key(tree, selection)
        if key not in self._runs and (run := self._cache.get(key, TestRun)):
            if not still_holds(run, partial(self.fresh, tree)):
                self._cache.drop(key)
                return None
            self._runs[key] = run
            self._remembered.add(key)
        return self._runs.get(key)

    def is_remembered(self, tree: Tree, selection: Selection) -> bool:
        """Whether this run comes from the cache, and so from another time."""
        return self._key(tree, selection) in self._remembered

    def forget(self, tree: Tree, selection: Selection) -> None:
        key = self._key(tree, selection)
        self._runs.pop(key, None)
        self._remembered.discard(key)
        self._cache.drop(key)

    def run(self, tree: Tree, selection: Selection, *, retry: bool = False) -> TestRun:
        """One cached run on a fresh checkout of any tree. With `retry`, flaky tests pass."""
        if known := self.known(tree, selection):
            return known
        # Two tasks that share a base wait for one run of it.
        with first_free(self.project.repo.work_dir / "runs", [self._key(tree, selection)[:3]]):
            if known := self.known(tree, selection):
                return known
            run = self.fresh(tree, selection)
            return self._keep(tree, selection, retried(run, selection, partial(self.fresh, tree)) if retry else run)

    def fresh(self, tree: Tree, selection: Selection) -> TestRun:
        """A run that nothing from an earlier one can help or hurt. It is not cached."""
        if tree.root and not tree.entries:  # the change adds this project, or deletes it
            return TestRun()
        try:
            with self.checkout(tree) as checkout:
                run = self.run_in(checkout, selection)
            if not self._met_our_mounts(run):
                return run
            with self.checkout(tree) as checkout:
                again = self.run_in(checkout.on_one_mount(), selection)
            return again if not again.problem and len(again.failures) <= len(run.failures) else run
        except CannotRun as error:
            return TestRun(problem=Problem("tool", str(error)))

    def _met_our_mounts(self, run: TestRun) -> bool:
        """Whether a test could not move a file to or from the temporary folder, as it can in the person's own run."""
        is_one_disk = Path(tempfile.gettempdir()).stat().st_dev == self.project.repo.top.stat().st_dev
        return is_one_disk and any(CROSS_DEVICE.search(test.message) for test in run.failures)

    @contextmanager
    def checkout(self, tree: Tree) -> Iterator[Checkout]:
        """Raises CannotRun if the tree's environment cannot be made. Nothing that runs here is cached."""
        with environment.checkout(self.project, tree, self._installers) as checkout:
            self.toolchain.prepare(checkout)
            yield checkout

    def run_in(self, checkout: Checkout, selection: Selection) -> TestRun:
        # A test that found its port busy may have met another run of ours.
        alone = any(BUSY.search(test.message) for test in selection.tests)
        if selection.is_cut_off and checkout.sandbox:
            checkout.sandbox = checkout.sandbox.cut_off()
        with services.turn(self.project, checkout, alone=alone):
            started = time.monotonic()
            timeout = selection.timeout or self.project.policy.gates.tests.timeout
            run = results_of(self.toolchain, checkout, selection, timeout)
            seconds = time.monotonic() - started
        if run.problem or run.having(Result.FAILED):
            services.ensure_ready(self.project.whole.repo, self.project.policy.environment)
        elsewhere = self.project.base.hidden  # a runner may also collect the tests of a project inside this one
        tests = tuple(test for test in run.tests if not (test.file or "").startswith(elsewhere))
        caveats = (*run.caveats, *checkout.caveats)
        return without_secrets(replace(run, tests=tests, seconds=seconds, caveats=caveats), self.project.secrets)

    @cached_property
    def surroundings(self) -> str:
        """All that a result depends on apart from its tree."""
        toolchain, policy = self.toolchain, self.project.policy
        outside = environment.fingerprint(self.project)
        rules = (policy.gates.tests, isolation.fingerprint(policy))
        return digest(toolchain.language, toolchain.runner, toolchain.fingerprint(), rules, outside)

    def _whole(self, tree: Tree, label: str, timeout: float | None = None) -> TestRun:
        if known := self.known(tree):
            return known
        self.project.progress(f"running {self.toolchain.runner} on {label}")
        return self.run(tree, replace(WHOLE, timeout=timeout), retry=True)

    def _keep(self, tree: Tree, selection: Selection, run: TestRun) -> TestRun:
        key = self._key(tree, selection)
        self._runs[key] = run
        # A run in which nothing passed may well be the machine's fault, and one outside any test cannot be tried alone.
        is_sound = run.having(Result.PASSED) and not (run.problem or run.caveats or OUTSIDE_TESTS in run.by_id())
        if is_sound and (selection.commands or not run.failures) and not self._names_a_secret(run):
            self._cache.put(key, run)
        return run

    def _names_a_secret(self, run: TestRun) -> bool:
        """A test's parameters are part of its id, which must stay whole to select it by."""
        ids = "\n".join(test.id for test in run.tests)
        return any(secret in ids for secret in self.project.secrets)

    def _key(self, tree: Tree, selection: Selection) -> str:
        asked = (selection.files, [test.id for test in selection.tests], selection.stop_at_failure, selection.coverage)
        return digest("run", tree.id, self.surroundings, asked, selection.commands, selection.is_cut_off)


def results_of(toolchain: Toolchain, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
    try:
        return toolchain.run_tests(checkout, selection, timeout)
    except NoResults as failure:
        return TestRun(problem=failure.cause)


def without_secrets(run: TestRun, secrets: Collection[str]) -> TestRun:
    """Ids stay as they are, as tests are selected by them."""

    def hidden(tests: tuple[TestCase, ...]) -> tuple[TestCase, ...]:
        return tuple(replace(each, message=redacted(each.message, secrets)) if each.message else each for each in tests)

    problem = run.problem and scrubbed(run.problem, secrets)
    caveats = tuple(redacted(caveat, secrets) for caveat in run.caveats)
    return replace(run, tests=hidden(run.tests), commands=hidden(run.commands), problem=problem, caveats=caveats)
