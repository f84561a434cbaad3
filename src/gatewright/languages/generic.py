"""Any language: `[gates.tests] command`, and the reports that it writes."""

import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from gatewright.domain.files import SOURCE_CODE, Kind, kind_of
from gatewright.domain.settings.section import Command
from gatewright.languages.protocol import Advice, Analyser, Build, OwnCommand, Purpose, Role, Toolchain
from gatewright.languages.reports import BadReport
from gatewright.languages.reports.junit import read_junit, with_unique_ids
from gatewright.languages.reports.lines import read_coverage
from gatewright.languages.runs import Coverage, FileCoverage, Problem, Selection, TestRun
from gatewright.languages.shared.running import agreeing_with_exit, run_runner
from gatewright.languages.table import LANGUAGES
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_SOURCE = re.compile(rf"{SOURCE_CODE.pattern}|\.(sh|bash|vue|svelte)$", re.IGNORECASE)
_RUNNERS = "|".join(runner for language in LANGUAGES for runner in language.runners)
_BESIDE = [language for language in LANGUAGES if language.runs_beside_a_command]
_NAME_JUNIT = "set `junit` under [gates.tests] to the JUnit XML file that the command writes."


class AnyCommand(Toolchain):
    """In a built-in language the command replaces only the runner; `known` does the rest."""

    language: str
    runner: str

    def __init__(self, project: Project, command: Command, known: Toolchain | None) -> None:
        self._settings, self._command, self._known = project.policy.gates.tests, command, known
        self.language = known.language if known else "other"
        self.runner = command if isinstance(command, str) else shlex.join(command)
        self._words = [word.strip("'\"").removeprefix("./") for word in self.runner.split()]

    def role(self, path: str) -> Role | None:
        if self._known and (role := self._known.role(path)):
            return role
        is_test = kind_of(path) is Kind.TESTS or path.startswith("spec/")
        if path in self._words and not is_test and (path.endswith(".sh") or not self._is_source(path)):
            return Role.SETTINGS  # the script that runs the tests
        if is_test:
            return Role.TEST if self._is_source(path) else Role.SUPPORT
        return Role.SOURCE if not self._known and self._is_source(path) and kind_of(path) is Kind.CODE else None

    def claims(self, path: str) -> bool:
        """The command answers for every language, unless all it does is start the runner of one."""
        is_product = SOURCE_CODE.search(path) and kind_of(path) is Kind.CODE
        return bool(is_product) and not re.fullmatch(rf"(\S*/|npx |c8 .*|nyc .*)?({_RUNNERS})\b[^&;]*", self.runner)

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        return self._known.builds(tree, changed) if self._known else []

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        return self._known.with_runner_settings(path, content, settings_from) if self._known else content

    def dependencies(self, tree: Tree) -> str:
        return self._known.dependencies(tree) if self._known else ""

    def fingerprint(self) -> str:
        return digest(stamp(shutil.which(self._words[0])), self._known and self._known.fingerprint())

    def prepare(self, checkout: Checkout) -> None:
        if self._known:
            self._known.prepare(checkout)

    def lend(self, worktree: Checkout, agents: Sandbox | None) -> Sandbox | None:
        return self._known.lend(worktree, agents) if self._known else agents

    def commands(self) -> list[OwnCommand]:
        known = self._known.commands() if self._known else ()
        return [OwnCommand("tests", self.runner), *(each for each in known if each.purpose != "tests")]

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        """Every test runs, whatever is selected."""
        if not self._settings.junit:
            return TestRun(problem=Problem("tool", f"An exit status does not show that tests ran: {_NAME_JUNIT}"))
        # A report that was committed, or that an earlier run left, says nothing about this run.
        for stale in (*_reports(checkout, self._settings.junit), *_reports(checkout, self._settings.coverage)):
            stale.unlink(missing_ok=True)
        outcome = run_runner(checkout, self._command, timeout)
        pattern: str | None = self._settings.junit
        try:
            tests = with_unique_ids(
                test for data in _read(checkout, pattern) for test in read_junit(data, checkout.relative)
            )
            tests = agreeing_with_exit(tests, f"`{self.runner}`", outcome)
            pattern = self._settings.coverage
            # Many tools write no coverage after a failure, and the failure is what the person needs to see.
            wanted = selection.coverage and pattern and (outcome.ok or _reports(checkout, pattern))
            return TestRun(tests=tuple(tests), coverage=self._coverage(checkout) if wanted else None)
        except BadReport as error:
            text = f"`{self.runner}` exited with {outcome.code}, and {pattern} cannot be read: {error}."
            return TestRun(problem=Problem("report", f"{text} Make the command write it.", outcome.tail()))

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        return self._known.analysers(purpose) if self._known else []

    def diagnose(self) -> list[Advice]:
        if not self._settings.junit:
            return [Advice("problem", "tests", "The test command names no report.", _NAME_JUNIT)]
        rows = [Advice("ok", "tests", f"`{self.runner}` runs the tests.")]
        if not self._settings.coverage:
            fix = "set `coverage` under [gates.tests] to an LCOV or Cobertura file that the command writes."
            rows.append(Advice("warning", "coverage", "Coverage is not measured.", fix))
        return rows

    def _is_source(self, path: str) -> bool:
        """Not that of a language whose own runner goes on beside the command."""
        return bool(_SOURCE.search(path)) and not any(language.is_code(path) for language in _BESIDE)

    def _coverage(self, checkout: Checkout) -> Coverage:
        merged: Coverage = {}
        for data in _read(checkout, self._settings.coverage):
            for path, lines in read_coverage(data, checkout.relative, checkout.tree.entries).items():
                earlier = merged.get(path, lines)
                merged[path] = FileCoverage(earlier.executable | lines.executable, earlier.covered | lines.covered)
        return {
            path: lines for path, lines in merged.items() if path in checkout.tree and self.role(path) is Role.SOURCE
        }


def _reports(checkout: Checkout, pattern: str | None) -> list[Path]:
    """The files that a path or a glob names, as far as they are inside the checkout."""
    inside = checkout.relative(pattern) if pattern else None
    found = checkout.folder.glob(inside) if inside and inside != "." else ()
    return sorted(path for path in found if path.is_file() and path.parent.resolve().is_relative_to(checkout.folder))


def _read(checkout: Checkout, pattern: str | None) -> list[bytes]:
    if not (files := _reports(checkout, pattern)):
        raise BadReport("there is no such file in the project's folder")
    return [file.read_bytes() for file in files]
