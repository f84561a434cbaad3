"""Runs the change's new tests on the base's source."""

import re
from collections.abc import Iterator

from gatewright.domain.report import Finding
from gatewright.domain.text import listed
from gatewright.gates.shared.definitions import definition_of
from gatewright.gates.shared.edits import Edits, Severity, mentions
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase, TestRun
from gatewright.languages.shared.test_ids import stem
from gatewright.workspace.diff import ChangedFile

_MUST_PROVE = ("feature", "bugfix")
_FUNCTION = re.compile(r"(\w+)\((?!e?s\))")


def new_passing_tests(assets: TestAssets, edits: Edits) -> list[TestCase]:
    """The tests that the change added or edited. One that only moved is not new."""
    old_ids = {test.id for test in assets.now.values()}
    written = {test.node for _, test in edits.new_tests}
    edited_files = set(assets.paths(Role.TEST, Role.SOURCE))

    def is_new(test: TestCase) -> bool:
        if assets.new_inline.holds(test):
            return not assets.new_inline.is_untouched(test)
        definition = definition_of(test, assets.context.candidate) if test.file in edited_files else None
        if definition is None or (test.id not in old_ids and assets.is_verbatim(test)):
            return test.id not in old_ids
        return definition.node in written

    return list(filter(is_new, assets.suite.candidate_run().having(Result.PASSED)))


def _claims_what_is_not_there(assets: TestAssets) -> bool:
    """Whether the change tags a requirement that asks for functions by name, and the source has none of them."""
    context = assets.context
    for task in context.change.requirements:
        names = set(_FUNCTION.findall(task.description)) if task.type in _MUST_PROVE else set()
        if names and any(
            _adds(file, each.id) for file in assets.files(Role.TEST, Role.SOURCE) for each in task.criteria
        ):
            sources = context.candidate.read_many(context.paths(context.candidate, Role.SOURCE)).values()
            if not any(name.encode() in content for content in sources for name in names):
                return True
    return False


def _adds(file: ChangedFile, word: str) -> bool:
    return mentions(file.new_text, word) and not mentions(file.old_text, word)


def run_on_old_source(assets: TestAssets, new_tests: list[TestCase]) -> TestRun:
    """One failure is enough, unless the proof of criteria shares the run."""
    context = assets.context
    context.progress("running the new tests on the base's source")
    is_shared = context.policy.gates.alignment.enabled and any(task.criteria for task in context.change.requirements)
    return assets.tried(assets.new_tests_on_old_source(), new_tests, stop_at_failure=not is_shared)


def pass_without_the_change(assets: TestAssets, new_tests: list[TestCase]) -> Iterator[Finding]:
    context = assets.context
    must_prove = context.change.task_type in _MUST_PROVE or (bool(new_tests) and _claims_what_is_not_there(assets))
    if not new_tests or not (must_prove or assets.changed_source):
        return
    passed = run_on_old_source(assets, new_tests).having(Result.PASSED)
    if {test.id for test in new_tests} <= {test.id for test in passed}:
        message = (
            f"Every new test passes without the change ({listed(map(stem, new_tests))}), so none shows that it works. "
            "Add a test that fails on the old source."
        )
        severity: Severity = "error" if must_prove else "warning"
        yield Finding(
            rule="passes-without-change",
            message=message,
            file=new_tests[0].file,
            severity=severity,
            subject="new tests",
        )
