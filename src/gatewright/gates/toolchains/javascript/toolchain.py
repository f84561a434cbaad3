"""The toolchain itself, which puts the other modules of this package together."""

import os
import posixpath
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from gatewright.gates.cache import digest, stamp
from gatewright.gates.project import Project, Site
from gatewright.gates.reports.junit import with_unique_ids
from gatewright.gates.runs import Problem, Result, Selection, TestCase, TestRun
from gatewright.gates.toolchains.javascript import analysers, jest_like, lines, manifest, modules, node_test
from gatewright.gates.toolchains.javascript.imports import reached
from gatewright.gates.toolchains.javascript.layout import Layout
from gatewright.gates.toolchains.javascript.script import Launch, Runner
from gatewright.gates.toolchains.javascript.session import NODE_FILES, Session
from gatewright.gates.toolchains.protocol import Advice, Analyser, Purpose, Role
from gatewright.gates.toolchains.running import NoResults
from gatewright.gates.trees import Tree

_RUNNERS: dict[Runner, Callable[[Session], list[TestCase]]] = {
    "node:test": node_test.run,
    "vitest": jest_like.run_vitest,
    "jest": jest_like.run_jest,
}
_USE_A_COMMAND = (
    "Under [gates.tests] in gatewright.toml, set `command` to one that runs the tests, `junit` to the JUnit XML file "
    "that it writes, and `coverage` to its LCOV file."
)


class JavaScript:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._layouts: dict[str, Layout] = {}

    def layout(self, tree: Tree) -> Layout:
        return self._layouts.setdefault(tree.id, Layout(tree))

    @property
    def language(self) -> str:
        typed = any(path.endswith(("ts", "tsx")) for path in self.layout(self._project.candidate).files(Role.SOURCE))
        return "typescript" if typed else "javascript"

    @property
    def runner(self) -> str:
        base, candidate = self.layout(self._project.base), self.layout(self._project.candidate)
        runners = dict.fromkeys(launch.runner for launch in base.launches or candidate.launches)
        return ", ".join(runners) or base.other_runner or candidate.other_runner or "node:test"

    def role(self, path: str) -> Role | None:
        """The base decides, so that a change cannot pass source off as a helper, or a test as source."""
        before = self.layout(self._project.base).role(path) if path in self._project.base else None
        return before or self.layout(self._project.candidate).role(path)

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        if posixpath.basename(path) != manifest.NAME or content is None:
            return content
        return manifest.with_keys(content, settings_from, manifest.RUNNER_KEYS)

    def dependencies(self, tree: Tree) -> str:
        return modules.dependencies(tree)

    def fingerprint(self) -> str:
        programs = map(shutil.which, ("node", "vitest", "jest", "tsc", "eslint"))
        return digest(stamp(*programs, *sorted(NODE_FILES.iterdir())), modules.fingerprint(self._project))

    def prepare(self, site: Site) -> None:
        modules.link(self._project, site)
        around = (site.folder, *site.folder.parents[: self._project.repo.prefix.count("/")])
        folders = [*(str(folder / "node_modules/.bin") for folder in around), *site.env["PATH"].split(os.pathsep)]
        site.env["PATH"] = os.pathsep.join(dict.fromkeys(folders))

    def run_tests(self, site: Site, selection: Selection, timeout: float) -> TestRun:
        layout, deadline = self.layout(site.tree), time.monotonic() + timeout
        if problem := _unsupported(layout):
            return TestRun(problem=problem)
        chosen = dict.fromkeys([*selection.files, *(test.file for test in selection.tests if test.file)])
        present = [path for path in chosen if (site.folder / path).is_file()]
        tests: dict[str, TestCase] = {}
        records: list[lines.Record] = []
        for launch in layout.launches:
            files = [path for path in present if _serves(layout, launch, path)]
            if not files and not selection.is_whole:
                continue
            with tempfile.TemporaryDirectory(dir=site.scratch) as scratch:
                session = Session(site, layout, launch, selection, files, Path(scratch), deadline)
                try:
                    for test in with_unique_ids(_run(session)):
                        tests[test.id] = max(tests.get(test.id, test), test, key=_weight)
                except NoResults as failure:
                    return TestRun(problem=failure.problem)
                records += lines.records(session.lines)
        cases = tuple(tests.values())
        if not selection.coverage:
            return TestRun(tests=cases)
        sources = [path for path in site.tree.paths if self.role(path) is Role.SOURCE]
        return TestRun(tests=cases, coverage=lines.coverage(site, sources, records, cases))

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        return sorted(reached(tree, paths).intersection(self.layout(tree).files(Role.TEST)))

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        return analysers.configured(self._project, purpose)

    def diagnose(self) -> list[Advice]:
        if not shutil.which("node"):
            return [Advice("problem", "node", "Node.js is not on PATH.", "install Node.js 20 or later.")]
        layout = self.layout(self._project.candidate)
        if _unsupported(layout):
            return [Advice("problem", "tests", "The test runner is not node:test, Vitest or Jest.", _USE_A_COMMAND)]
        if not layout.launches:
            return [
                Advice("warning", "tests", "There are no tests yet.", "new ones may use node:test, Vitest or Jest.")
            ]
        return [Advice("ok", "tests", f"{self.runner} runs the tests, and Gatewright measures their coverage.")]


def _weight(test: TestCase) -> int:
    """A script may run one test several times, as in two time zones. It has failed if it failed once."""
    return (Result.SKIPPED, Result.PASSED, Result.FAILED).index(test.result)


def _unsupported(layout: Layout) -> Problem | None:
    if layout.launches or not layout.files(Role.TEST):
        return None
    runner = layout.other_runner or "this project's test runner"
    return Problem("tool", f"Gatewright runs node:test, Vitest and Jest by itself, but not {runner}. {_USE_A_COMMAND}")


def _serves(layout: Layout, launch: Launch, path: str) -> bool:
    """Whether this start of a runner is the one for a test file. Jest and Vitest pass over what is not theirs."""
    near = [each for each in layout.launches if Path(path).is_relative_to(each.folder)]
    if len({each.runner for each in near}) > 1:
        near = [each for each in near if (each.runner == "node:test") == ("node:test" in layout.tree.text(path))]
    return launch in near


def _run(session: Session) -> list[TestCase]:
    session.lines.mkdir()
    for build in session.launch.builds:
        if not (outcome := session.run(build)).ok:
            text = f"`{build}`, which the test script runs first, failed. Run it yourself, and correct what it reports."
            raise NoResults(Problem("report", text, outcome.tail()))
    return _RUNNERS[session.launch.runner](session)
