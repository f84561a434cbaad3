"""The toolchain itself, which puts the other modules of this package together."""

import os
import posixpath
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from msgspec.structs import replace

from gatewright.languages.behaviour import Explorer
from gatewright.languages.javascript import building, commands, lines, manifest, modules, siblings, thresholds
from gatewright.languages.javascript.checkers.linters import LINTERS, Linter
from gatewright.languages.javascript.checkers.tsc import Tsc
from gatewright.languages.javascript.imports import reached
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.script import Command
from gatewright.languages.javascript.session import NODE_FILES
from gatewright.languages.javascript.testing import ScriptRun
from gatewright.languages.proposals import table_for
from gatewright.languages.protocol import Advice, Analyser, Build, OwnCommand, Purpose, Role, Toolchain
from gatewright.languages.runs import Problem, Selection, TestRun
from gatewright.languages.shared.tables import with_keys
from gatewright.languages.warm import Plan, Worker
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_READS_ONLY_CODE = re.compile(r"(tsc|tsd|xo|standard|oxlint|rimraf|rm)\b")
_BUILT_IN = "node:test, Vitest, Jest, Mocha, AVA and Playwright"
_USE_A_COMMAND = (
    "Under {} in gatewright.toml, set `command` to one that runs the tests, `junit` to the JUnit XML file "
    "that it writes, and `coverage` to its LCOV file."
)


class JavaScript(Toolchain):
    runs_whole_files = True

    def __init__(self, project: Project) -> None:
        self._project = project
        self._layouts: dict[str, Layout] = {}

    def layout(self, tree: Tree) -> Layout:
        return self._layouts.setdefault(tree.id, Layout(tree, siblings.outputs_of(self._project)))

    @cached_property
    def language(self) -> str:
        typed = any(path.endswith(("ts", "tsx")) for path in self.layout(self._project.candidate).files(Role.SOURCE))
        return "typescript" if typed else "javascript"

    @cached_property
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
        return with_keys(path, content, settings_from, manifest.RUNNER_KEYS)

    def dependencies(self, tree: Tree) -> str:
        return modules.dependencies(tree)

    def fingerprint(self) -> str:
        programs = map(shutil.which, ("node", "vitest", "jest", "tsc", "eslint"))
        return digest(stamp(*programs, *sorted(NODE_FILES.iterdir())), modules.fingerprint(self._project))

    def prepare(self, checkout: Checkout) -> None:
        modules.link(self._project, checkout)
        around = (checkout.folder, *checkout.folder.parents[: self._project.repo.prefix.count("/")])
        folders = [*(str(folder / "node_modules/.bin") for folder in around), *checkout.env["PATH"].split(os.pathsep)]
        checkout.env["PATH"] = os.pathsep.join(dict.fromkeys(folders))

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        layout = self.layout(checkout.tree)
        if problem := _unsupported(layout):
            return TestRun(problem=problem)
        chosen = {*selection.files, *(test.file for test in selection.tests)}
        if layout.browser_tests and (selection.is_whole or chosen & layout.browser_tests):
            from gatewright.languages.projects.running_app import bring_other_languages

            bring_other_languages(self._project, checkout, ("javascript", "typescript"))
        script = ScriptRun(checkout, layout, selection, time.monotonic() + timeout)
        script.run()
        run = TestRun(tests=tuple(script.tests.values()), commands=tuple(script.commands))
        if not (selection.coverage and script.is_measured):
            return run
        sources = [path for path in checkout.tree.paths if self.role(path) is Role.SOURCE]
        if script.is_partly_seen:
            seen = {checkout.relative(path) for record in script.records for path in record.lines}
            sources = [path for path in sources if path in seen]
        return replace(run, coverage=lines.coverage(checkout, sources, script.records, run.tests))

    def warm(self, checkout: Checkout, plan: Plan) -> AbstractContextManager[Worker | None]:
        from gatewright.languages.javascript.warm import LiveRunner, can_be_kept

        layout = self.layout(checkout.tree)
        return LiveRunner(checkout, layout) if can_be_kept(layout) else nullcontext()

    def explorer(self, tree: Tree) -> Explorer:
        from gatewright.languages.javascript.behaviour.explorer import JavaScriptExplorer

        return JavaScriptExplorer(self.layout(tree))

    def has_thresholds(self, tree: Tree) -> bool:
        return bool(thresholds.enforcing(tree))

    def missed_thresholds(self, checkout: Checkout, timeout: float) -> list[str] | None:
        answers = [thresholds.missed(checkout, folder, timeout) for folder in thresholds.enforcing(checkout.tree)]
        missed = [said for answer in answers for said in answer or ()]
        return None if None in answers and not missed else missed

    def checks_prose(self) -> bool:
        commands = (step for step in self.layout(self._project.candidate).steps if isinstance(step, Command))
        return any(
            each.kind != "build" and not each.file and not _READS_ONLY_CODE.match(each.text) for each in commands
        )

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        return building.builds(tree, changed)

    def commands(self) -> Iterator[OwnCommand]:
        return commands.commands(self.layout(self._project.base), self.analysers("types"), self.analysers("lint"))

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        return sorted(reached(tree, paths).intersection(self.layout(tree).files(Role.TEST)))

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        linters = [Linter(kind, self._project) for kind in LINTERS]
        known: Sequence[Tsc | Linter] = [Tsc(self._project)] if purpose == "types" else linters
        return [analyser for analyser in known if analyser.applies()]

    def diagnose(self) -> list[Advice]:
        if not shutil.which("node"):
            return [Advice("problem", "node", "Node.js is not on PATH.", "install Node.js 20 or later.")]
        layout = self.layout(self._project.candidate)
        if _unsupported(layout):
            fix = _USE_A_COMMAND.format(table_for(layout.tree))
            return [Advice("problem", "tests", f"The test runner is none of {_BUILT_IN}.", fix)]
        if not layout.launches:
            return [
                Advice("warning", "tests", "There are no tests yet.", "new ones may use node:test, Vitest or Jest.")
            ]
        return [Advice("ok", "tests", f"{self.runner} runs the tests, and Gatewright measures their coverage.")]


def _unsupported(layout: Layout) -> Problem | None:
    if layout.launches or not layout.files(Role.TEST) or (layout.runs_its_own and not layout.other_runner):
        return None
    if layout.browser_tests:
        return Problem(
            "tool", "Playwright's tests have no server. Give its settings a `webServer`, or run it in `npm test`."
        )
    runner = layout.other_runner or "this project's test runner"
    fix = _USE_A_COMMAND.format(table_for(layout.tree))
    return Problem("tool", f"Gatewright runs {_BUILT_IN} by itself, but not {runner}. {fix}")
