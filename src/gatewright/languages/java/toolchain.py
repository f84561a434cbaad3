"""The toolchain itself, which puts the other modules of this package together."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from threading import Lock

from gatewright.languages.java import downloads, jacoco, lines, results
from gatewright.languages.java.gradle import Gradle
from gatewright.languages.java.layout import Classes, Layout, has_tests, stem
from gatewright.languages.java.maven import Maven
from gatewright.languages.java.tool import BuildTool, Request, output
from gatewright.languages.protocol import Advice, OwnCommand, Role, Toolchain
from gatewright.languages.reports import BadReport
from gatewright.languages.reports.junit import with_unique_ids
from gatewright.languages.runs import Problem, Result, Selection, TestCase, TestRun, has_failed
from gatewright.languages.shared.running import NoResults, no_report, outside_tests
from gatewright.repo.process import Outcome
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace import environment
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import FILE, Tree


def tool_of(tree: Tree) -> BuildTool | None:
    """A project with both builds uses the one that it has a wrapper for."""
    has_gradle = any(f"{name}.gradle{ending}" in tree for name in ("build", "settings") for ending in ("", ".kts"))
    if "pom.xml" in tree and not (has_gradle and Gradle.wrapper in tree and Maven.wrapper not in tree):
        return Maven()
    return Gradle() if has_gradle else None


class Java(Toolchain):
    language = "java"
    runner: str

    def __init__(self, project: Project, tool: BuildTool) -> None:
        self._project, self._tool, self._layout = project, tool, Layout(project.base, project.candidate)
        self.runner = f"{tool.program} test"
        self._linking, self._is_linked = Lock(), False

    def role(self, path: str) -> Role | None:
        return self._layout.role(path)

    def claims(self, path: str) -> bool:
        """The build packs these as they are."""
        return "src/main/resources/" in path

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        return self._tool.with_settings(path, content, settings_from) if content and settings_from else content

    def fingerprint(self) -> str:
        return digest(stamp(jacoco.jdk("java"), shutil.which(self._tool.program)), self._jacocos)

    @cached_property
    def _jacocos(self) -> object:
        return jacoco.installed()

    def prepare(self, checkout: Checkout) -> None:
        if checkout.is_an_agents:  # its sandbox is another; see `lend`
            return
        downloads.lend(checkout, self._project.repo)
        with self._linking:
            if not self._is_linked:
                downloads.link(checkout, self._project.repo)
                self._is_linked = True

    def lend(self, worktree: Checkout, agents: Sandbox | None) -> Sandbox | None:
        downloads.lend(theirs := replace(worktree, sandbox=agents), self._project.repo)
        downloads.link(theirs, self._project.repo)
        return theirs.sandbox

    def commands(self) -> Iterator[OwnCommand]:
        tool, wrapper = self._tool, self._project.base.entries.get(self._tool.wrapper)
        start = f"{'sh ' if wrapper.mode == FILE else './'}{tool.wrapper}" if wrapper else tool.program
        yield OwnCommand("tests", f"{start} {tool.unattended} test")
        yield OwnCommand("build", f"{start} {tool.unattended} {tool.compiles}")

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        tree, data = checkout.tree, checkout.scratch / "jacoco.exec"
        tests, sources = (Classes(tree, self._layout.files(tree, role)) for role in (Role.TEST, Role.SOURCE))
        request = Request(_left_out(tree, tests, selection), checks_style=selection.commands)
        if meter := selection.coverage and jacoco.provided(self._project, checkout, self._tool):
            data.unlink(missing_ok=True)
            prefixes = (".".join(package.split(".")[:3]) for package in sources.by_package)
            request = request._replace(agent=meter.agent(data, prefixes))
        cases = self._cases(checkout, self._tested(checkout, request, timeout), tests)
        if meter and cases and all(test.unloadable and not test.file for test in cases):
            # The project may start an agent of its own, or forbid ours.
            meter, request = None, request._replace(agent="")
            cases = self._cases(checkout, self._tested(checkout, request, timeout), tests)
        # Tests that run in the build tool's own JVM get no agent.
        is_measured = data.exists() or all(test.result is not Result.PASSED for test in cases)
        rows = meter.rows(checkout, data, checkout.folder) if meter and is_measured else None
        return TestRun(tests=tuple(cases), coverage=None if rows is None else lines.coverage(rows, sources, tree))

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        """The changed tests, and those that name a changed class or resource."""
        names = [re.escape(stem(path)) for path in paths if self.role(path) or self.claims(path)]
        naming = re.compile(rf"\b({'|'.join(names)})(Tests?)?\b" if names else "(?!)")
        return [path for path in self._layout.files(tree, Role.TEST) if naming.search(tree.text(path))]

    def diagnose(self) -> list[Advice]:
        tool = self._tool
        if not shutil.which(jacoco.jdk("javac")):
            return [Advice("problem", "java", "There is no JDK on PATH or in JAVA_HOME.", "install one.")]
        if tool.wrapper not in self._project.candidate and not shutil.which(tool.program):
            fix = f"install it, or commit {tool.wrapper}."
            return [Advice("problem", "java", f"{tool.name} is not on PATH.", fix)]
        if self._jacocos:
            return [Advice("ok", "tests", f"{tool.name} runs the tests, and JaCoCo measures their coverage.")]
        text = "JaCoCo is not on this machine. The first check fetches it, or else measures no coverage."
        fix = "without a network, install the system's package, such as libjacoco-java."
        return [Advice("ok", "tests", f"{tool.name} runs the tests."), Advice("warning", "coverage", text, fix)]

    def _tested(self, checkout: Checkout, request: Request, timeout: float) -> Outcome:
        """Offline at first: a sandbox that lacks the person's mirrors must not ask elsewhere for private packages."""
        for stale in results.reports(checkout):
            stale.unlink()
        outcome = self._tool.test(checkout, request, timeout)
        if outcome.ok or not self._tool.lacks.search(output(outcome)):
            return outcome
        self._fetch(checkout.tree)
        return self._tool.test(checkout, request._replace(offline=False), timeout)

    def _fetch(self, tree: Tree) -> None:
        """With the person's logins, and so in a checkout in which no test runs."""
        self._project.progress(f"fetching what {self._tool.name} lacks")
        with environment.checkout(self._project, tree, [self]) as offline:
            self.prepare(fresh := environment.online(offline))
            outcome = self._tool.test(fresh, Request(only_fetches=True, offline=False), environment.INSTALL_SECONDS)
            downloads.link(fresh, self._project.repo)
        if self._tool.lacks.search(output(outcome)):
            text = (
                f"{self._tool.name} could not get a dependency or a plugin. Make `{self.runner}` work, then try again."
            )
            raise NoResults(Problem("tool", text, self._tool.failure(outcome).stdout))

    def _cases(self, checkout: Checkout, outcome: Outcome, classes: Classes) -> list[TestCase]:
        try:
            cases = with_unique_ids(results.reported(checkout, classes))
        except BadReport:
            raise no_report(self.runner, self._tool.failure(outcome)) from None
        if errors := results.not_compiled(checkout, outcome):
            return [*cases, *errors]
        if (outcome.ok or has_failed(cases)) and not self._tool.broke.search(output(outcome)):
            return cases
        return [*cases, outside_tests(self.runner, self._tool.failure(outcome))]


def _left_out(tree: Tree, tests: Classes, selection: Selection) -> list[str]:
    """Patterns for the class files of the tests that were not chosen."""
    names = tests.names()
    # Source that does not compile, or a test of no known file, is met again only by the whole suite.
    if selection.is_whole or any(test.file not in names for test in selection.tests):
        return []
    chosen = {names.get(path or "") for path in (*selection.files, *(test.file for test in selection.tests))}
    others = {name for path, name in names.items() if name not in chosen and has_tests(tree, path)}
    return [f"{name}{inner}.class" for name in sorted(others) for inner in ("", "$*")]
