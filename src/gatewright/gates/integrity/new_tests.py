"""Runs the change's new tests on the base's source."""

import re
from collections.abc import Iterator

from gatewright.domain.report import Finding
from gatewright.gates.diff import ChangedFile
from gatewright.gates.integrity.definitions import definition_of
from gatewright.gates.integrity.edits import Edits, Severity, mentions, role_of
from gatewright.gates.integrity.judges import Judges, listed
from gatewright.gates.runs import Result, Selection, TestCase
from gatewright.gates.test_ids import stem, with_ids_of
from gatewright.gates.toolchains.protocol import Role

_MUST_PROVE = ("feature", "bugfix")
_FUNCTION = re.compile(r"(\w+)\((?!e?s\))")


def new_passing_tests(judges: Judges, edits: Edits) -> list[TestCase]:
    """The tests that the change added or edited. One that only moved is not new."""
    old_ids = {test.id for test in judges.now.values()}
    written = {test.node for _, test in edits.new_tests}
    edited_files = set(judges.paths(Role.TEST))

    def is_new(test: TestCase) -> bool:
        definition = definition_of(test, judges.case.candidate) if test.file in edited_files else None
        if definition is None or (test.id not in old_ids and judges.is_verbatim(test)):
            return test.id not in old_ids
        return definition.node in written

    return list(filter(is_new, judges.suite.candidate_run().having(Result.PASSED)))


def _claims_what_is_not_there(judges: Judges) -> bool:
    """Whether the change tags a requirement that asks for functions by name, and the source has none of them."""
    case = judges.case
    for task in case.change.requirements:
        names = set(_FUNCTION.findall(task.description)) if task.type in _MUST_PROVE else set()
        if names and any(_adds(file, each.id) for file in judges.files(Role.TEST) for each in task.criteria):
            paths = [path for path in case.candidate.paths if role_of(case, path) is Role.SOURCE]
            sources = case.candidate.read_many(paths).values()
            if not any(name.encode() in content for content in sources for name in names):
                return True
    return False


def _adds(file: ChangedFile, word: str) -> bool:
    return mentions(file.new_text, word) and not mentions(file.old_text, word)


def pass_without_the_change(judges: Judges, new_tests: list[TestCase]) -> Iterator[Finding]:
    case = judges.case
    must_prove = case.change.task_type in _MUST_PROVE or (bool(new_tests) and _claims_what_is_not_there(judges))
    if not new_tests or not (must_prove or judges.paths(Role.SOURCE)):
        return
    case.progress("running the new tests on the base's source")
    timeout = 3 * judges.suite.candidate_run().seconds + 30
    selection = Selection(tests=tuple(new_tests), stop_at_failure=True, timeout=timeout)
    run = judges.suite.run(judges.new_tests_on_old_source(), selection)
    passed = with_ids_of(judges.suite.candidate_run(), run).having(Result.PASSED)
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
