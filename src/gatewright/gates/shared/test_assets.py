"""The files that decide whether the tests pass, and trees in which they come from the other side of the change."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from gatewright.gates.context import GateContext
from gatewright.gates.shared.definitions import definition_of
from gatewright.gates.shared.edits import words
from gatewright.gates.shared.inline_tests import InlineTests
from gatewright.gates.suites.settings_above import with_old_settings_above
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Selection, TestCase, TestRun
from gatewright.languages.shared.failures import BUSY
from gatewright.languages.shared.test_ids import counterparts, with_ids_of
from gatewright.languages.shared.tools import is_recipe
from gatewright.languages.table import LANGUAGES
from gatewright.workspace.diff import ChangedFile
from gatewright.workspace.trees import Tree

_DATA = (".json", ".csv", ".tsv", ".txt", ".yaml", ".yml", ".xml", ".html")
# Tests also read a schema or a list of requirements, and must see the new one.
_SAYS_EXPECTED = re.compile(r"case|expect|fixture|golden|test|example|sample|vector|want", re.IGNORECASE)


@dataclass(frozen=True)
class TestAssets:
    """What one change did to one suite's tests and settings. `exclude` does not apply: a generated test counts."""

    context: GateContext
    suite: Suite

    @cached_property
    def _roles(self) -> dict[str, Role | None]:
        return {path: self._role(path) for path in self.context.changed_paths}

    def _role(self, path: str) -> Role | None:
        if is_recipe(path, words(str(self.context.policy.gates.tests.command))):
            return Role.SETTINGS
        if (role := self.context.classify(path).role) not in (None, Role.PROSE):
            return role
        return Role.TEST if self._is_a_tested_page(path) else self._role_of_data(path)

    def _is_a_tested_page(self, path: str) -> bool:
        """Whether the runner collects it, or its examples changed and the tests run such examples."""
        if syntax.grammar_of(path):
            return False
        if any(test.file == path for run in (self.suite.base_run(), self.suite.candidate_run()) for test in run.tests):
            return True
        before, after = self.context.base.text(path), self.context.candidate.text(path)
        return any(
            (old := each.examples_in(before)) and old != each.examples_in(after) for each in self.example_runners
        )

    @cached_property
    def example_runners(self) -> list[syntax.Syntax]:
        """The languages whose examples in documentation the base's tests run."""
        base = self.context.base
        paths = self.suite.files(base, Role.TEST, Role.SUPPORT, Role.SETTINGS)
        texts = [*base.read_many(paths).values(), str(self.context.policy.gates.tests.command).encode()]
        used = [each for each in LANGUAGES if any(map(each.is_code, base.paths))]
        known = [language.module("syntax").SYNTAX for language in used]
        return [each for each in known if any(map(re.compile(each.idioms.runs_examples.encode()).search, texts))]

    @cached_property
    def _sources(self) -> tuple[list[syntax.Source], list[syntax.Source]]:
        """Both versions of the changed code, if this suite runs tests that are written inside such files."""
        context, own = self.context, (self.suite.toolchain, None)
        paths = [path for path in self.paths(Role.SOURCE, None) if context.classify(path).toolchain in own]
        old, new = (syntax.sources_in(tree, paths) for tree in (context.base, context.candidate))
        if not (holding := [source for source in (*old, *new) if any(slot.spans for slot in source.slots)]):
            return [], []
        collected = {test.file for run in (self.suite.base_run(), self.suite.candidate_run()) for test in run.tests}
        are_run = any(path and context.classify(path).role in (Role.SOURCE, None) for path in collected) or any(
            source.syntax in self.example_runners or any(test.is_inline for test in source.tests) for source in holding
        )
        return (old, new) if are_run else ([], [])

    @cached_property
    def old_inline(self) -> InlineTests:
        return InlineTests(*self._sources)

    @cached_property
    def new_inline(self) -> InlineTests:
        return InlineTests(*reversed(self._sources))

    @cached_property
    def changed_source(self) -> list[str]:
        """Without the files in which only the inline tests changed."""
        old, new = ({each.path: each.without_tests for each in side} for side in self._sources)
        return [path for path in self.paths(Role.SOURCE) if path not in old or old[path] != new.get(path)]

    @cached_property
    def now(self) -> dict[str, TestCase]:
        """For each id of the base's run, that test in the candidate's."""
        return counterparts(self.suite.base_run(), self.suite.candidate_run(), self.context.is_unchanged)

    def is_verbatim(self, test: TestCase) -> bool:
        before, after = (definition_of(test, tree) for tree in (self.context.base, self.context.candidate))
        return before is not None and after is not None and before.code == after.code

    def _role_of_data(self, path: str) -> Role | None:
        """Wherever it lies, a data file is the tests' own if they name it and no source does."""
        base, name = self.context.base, PurePosixPath(path)
        if name.suffix not in _DATA or path not in base or not _SAYS_EXPECTED.search(name.stem):
            return None

        def is_named(tree: Tree, role: Role) -> bool:
            return any(os.fsencode(name.name) in code for code in tree.read_many(self.suite.files(tree, role)).values())

        is_in_source = (is_named(tree, Role.SOURCE) for tree in (base, self.context.candidate))
        return Role.SUPPORT if is_named(base, Role.TEST) and not any(is_in_source) else None

    def paths(self, *roles: Role | None) -> list[str]:
        return [path for path, role in self._roles.items() if role in roles]

    def files(self, *roles: Role) -> list[ChangedFile]:
        return [file for file in self.context.all_changes if self._roles[file.old_path or file.path] in roles]

    @cached_property
    def manifests(self) -> dict[str, bytes | None]:
        """The manifests whose test settings changed, with those settings put back."""
        base, candidate = self.context.base, self.context.candidate
        restored = {
            path: self.suite.toolchain.with_runner_settings(path, candidate.read(path), base.read(path))
            for path in self.paths(Role.MANIFEST)
            if self.suite.toolchain.role(path) is Role.MANIFEST
        }
        return {path: content for path, content in restored.items() if content != candidate.read(path)}

    @property
    def settings_changed(self) -> bool:
        return bool(self.manifests or self.paths(Role.SETTINGS))

    @property
    def anything_else_changed(self) -> bool:
        """Whether there is something that changed tests could be hiding."""
        return bool(self.changed_source or self.paths(Role.MANIFEST, None) or self.context.changed_around)

    def old_tests_on_new_source(self, *, old_settings: bool = True) -> Tree:
        tree = self.context.candidate.taking(self.paths(Role.TEST, Role.SUPPORT), self.context.base)
        tree = tree.with_files(self.old_inline.carried())
        if not old_settings:
            return tree
        tree = with_old_settings_above(self.context, self.suite.toolchain, tree)
        return tree.taking(self.paths(Role.SETTINGS), self.context.base).with_files(self.manifests)

    def tried(self, tree: Tree, tests: Iterable[TestCase], *, stop_at_failure: bool = False) -> TestRun:
        """Some of the candidate's tests on another tree, under the ids that they have on the candidate."""
        known = self.suite.candidate_run()
        selection = Selection(tests=tuple(tests), stop_at_failure=stop_at_failure, timeout=3 * known.seconds + 30)
        run = self.suite.run(tree, selection)
        # One that found its port busy may have met another experiment. Asked for with its failure, it runs alone.
        if busy := {test.id: test for test in run.failures if BUSY.search(test.message)}:
            again = tuple(busy.get(test.id, test) for test in selection.tests)
            run = self.suite.fresh(tree, replace(selection, tests=again))
        run = with_ids_of(known, run)
        return self.tried(tree, selection.tests) if run.stopped_short_of(selection) else run

    def new_tests_on_old_source(self) -> Tree:
        tree = self.context.base.taking(self.paths(Role.TEST, Role.SUPPORT, Role.SETTINGS), self.context.candidate)
        return tree.with_files(self.new_inline.carried())
