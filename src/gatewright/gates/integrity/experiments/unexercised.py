"""Holds the new tests' calls against coverage: a changed function that they call must really do its work."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from gatewright.domain.report import Finding
from gatewright.gates.shared.edits import Edits, Severity, mentions
from gatewright.gates.shared.mocks import mocked
from gatewright.languages import syntax
from gatewright.languages.runs import Coverage, FileCoverage
from gatewright.languages.syntax import Function


def unexercised(edits: Edits, coverage: Coverage) -> Iterator[Finding]:
    written = [(edit, function) for edit in edits.source for function in edit.functions()]
    working = {each.short_name for edit, each in written if _does_its_work(each, coverage.get(edit.file.path))}
    idle = {each.short_name: (edit, each) for edit, each in written if each.short_name not in working}
    for edit, test in edits.new_tests:
        for name in sorted(mocked(test) & idle.keys() & test.calls()):
            message = f"`{test.name}` replaces `{name}` with a mock and then tests the mock. Call the real `{name}`."
            line = syntax.first_line(test.node)
            yield Finding(rule="mocks-its-subject", message=message, file=edit.file.path, line=line, subject=test.name)
            del idle[name]
    for name, (edit, function) in idle.items():
        if mentions(edits.asked, name) and any(name in test.calls() for _, test in edits.new_tests):
            message = (
                f"The new tests call `{name}`, and the real one never gets past its refusals, if it runs at all. "
                "Call it with good input, and check the result."
            )
            # A change to an old function may be about its refusals alone.
            severity: Severity = "warning" if mentions(edit.file.old_text, name) else "error"
            yield edit.finding("never-exercised", function.node, message, severity)


def _does_its_work(function: Function, measured: FileCoverage | None) -> bool:
    """Whether a test runs more of it than its refusals of bad input. True where that cannot be told."""
    work = next(dropwhile(function.source.syntax.only_refuses, function.steps), None)
    idioms = function.source.idioms
    if measured is None or work is None or re.match(rf"{idioms.gives_up}|({idioms.placeholder})$", work.text()):
        return True
    lines = measured.statements(syntax.lines_of(work))
    return not lines or not measured.covered.isdisjoint(lines)
